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
	"strings"
	"time"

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

// CreatePrivate opens an empty file that only its owner can read, for what is written over a long
// time. An earlier file that holds anything is first moved aside in its folder, and its new path is
// returned. A device is opened as it is.
func CreatePrivate(path string) (f *os.File, earlier string, err error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		path, earlier, err = moveAside(path, info.ModTime())
		if err != nil {
			return nil, "", err
		}
	}
	f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, earlier, fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	info, err := f.Stat()
	if err == nil && info.Mode().IsRegular() {
		err = f.Chmod(0o600)
	}
	if err != nil {
		_ = f.Close()
		return nil, earlier, fmt.Errorf("cannot make %s private: %w", path, Cause(err))
	}
	return f, earlier, nil
}

// moveAside puts a time into the name of a file, or of the file that a link leads to.
func moveAside(path string, at time.Time) (from, to string, err error) {
	from, err = filepath.EvalSymlinks(path)
	if err != nil {
		return "", "", err
	}
	ext := filepath.Ext(from)
	to = Timestamped(strings.TrimSuffix(from, ext), at, ext)
	if err := os.Rename(from, to); err != nil {
		return "", "", fmt.Errorf("cannot move the earlier %s aside: %w", path, errors.Unwrap(err))
	}
	return from, to, nil
}

// timeLayout is how [Timestamped] spells a time, in UTC. Such names sort by their times.
const timeLayout = "-20060102-150405.000"

// Timestamped returns a path that is not taken: prefix, then that time or a little later, then ext.
func Timestamped(prefix string, at time.Time, ext string) string {
	for ; ; at = at.Add(time.Millisecond) {
		path := prefix + at.UTC().Format(timeLayout) + ext
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

// Cause strips the system call and path from err, for a message that names the
// file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
