// Package files reads text as people save it, and writes files whole or not at
// all.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads all of r as UTF-8 or, after a byte order mark, as UTF-16. It
// refuses more than limit bytes without reading on.
func ReadText(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d KiB", limit>>10)
	}
	return io.ReadAll(Text(bytes.NewReader(data)))
}

// Text is [ReadText] for input that is read as it comes.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Rewrite is [Write] for a file of the user's: it keeps its permissions, and a
// link to it stays a link.
func Rewrite(path string, data []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	return Replace(target, func(f *os.File) error {
		_, err := f.Write(data)
		return errors.Join(err, f.Chmod(info.Mode().Perm()))
	})
}

// Write is [Replace] for contents that are at hand.
func Write(path string, data []byte) error {
	return Replace(path, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

// Replace has fill write a temporary file, which then takes path's place in one
// step. Only its owner can read it. On failure path is as it was.
func Replace(path string, fill func(*os.File) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is a folder or a device; name a file", path)
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	defer func() { _ = os.Remove(f.Name()) }() // Nothing is there after the rename.

	if err := fill(f); err != nil {
		_ = f.Close()
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	// The new name outlasts a power cut once its folder is synced, where that can be done.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}

// Publish writes a file that holds no secret, and makes its folder if need be.
func Publish(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// Regenerate is [Publish], but replaces only a file that begins with the generator's banner.
func Regenerate(path string, data []byte, banner string) error {
	if old, _ := os.ReadFile(path); len(old) > 0 && !bytes.HasPrefix(old, []byte(banner)) {
		return fmt.Errorf("%s was not generated, and would be lost; move it, or choose another --out", path)
	}
	return Publish(path, data)
}

// CreatePrivate opens an empty file that only its owner can read, for what is written
// over a long time. A named pipe is opened as it is.
func CreatePrivate(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	info, err := f.Stat()
	if err == nil && info.Mode().IsRegular() {
		if err = f.Chmod(0o600); err == nil {
			err = f.Truncate(0)
		}
	}
	if err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("cannot make %s private: %w", path, Cause(err))
	}
	return f, nil
}

// Cause strips the system call and path from err, for a message that names the
// file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
