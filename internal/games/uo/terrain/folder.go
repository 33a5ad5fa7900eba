package terrain

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A folder opens files in any letter case, since they come from Windows.
type folder struct {
	dir    string
	names  map[string]string // by their lower case
	opened []*os.File
}

func openFolder(dir string) (*folder, error) {
	found, err := os.ReadDir(dir)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the folder %s: %w", dir, failure.Err)
	}
	f := &folder{dir: dir, names: make(map[string]string)}
	for _, entry := range found {
		f.names[strings.ToLower(entry.Name())] = entry.Name()
	}
	return f, err
}

func (f *folder) has(name string) bool { return f.names[strings.ToLower(name)] != "" }

// open returns a file that stays open until the folder is closed.
func (f *folder) open(name string) (file, error) {
	if !f.has(name) {
		return file{}, fmt.Errorf("%s is missing from %s", name, f.dir)
	}
	path := filepath.Join(f.dir, f.names[strings.ToLower(name)])
	info, err := os.Stat(path)
	if err != nil {
		return file{}, err
	}
	if !info.Mode().IsRegular() {
		return file{}, fmt.Errorf("%s is not a file", path)
	}
	opened, err := os.Open(path)
	if err != nil {
		return file{}, err
	}
	f.opened = append(f.opened, opened)
	return file{path, io.NewSectionReader(opened, 0, info.Size())}, nil
}

// readAll returns the bytes of a small file, or nil if the folder lacks it.
func (f *folder) readAll(name string) ([]byte, error) {
	const limit = 4 << 20
	if !f.has(name) {
		return nil, nil
	}
	opened, err := f.open(name)
	if err != nil {
		return nil, err
	}
	if opened.Size() > limit {
		return nil, fmt.Errorf("%s is too long: it has %d bytes, and the limit is %d", opened.path, opened.Size(), limit)
	}
	data, err := io.ReadAll(opened)
	if err != nil {
		return nil, opened.errorf("%w", err)
	}
	return data, nil
}

func (f *folder) close() {
	for _, opened := range f.opened {
		_ = opened.Close() // It was only read.
	}
}

// A file names itself in its errors.
type file struct {
	path string
	*io.SectionReader
}

func (f file) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.path, fmt.Errorf(format, args...))
}

// need fails unless the file has so many bytes.
func (f file) need(size int64) error {
	if f.Size() < size {
		return fmt.Errorf("%s is too short: it has %d bytes, and needs %d", f.path, f.Size(), size)
	}
	return nil
}

// section returns a part of the file that other data has pointed to.
func (f file) section(offset, size int64) (*io.SectionReader, error) {
	if offset < 0 || size < 0 || offset+size < 0 {
		return nil, f.errorf("damaged: it points to %d bytes at offset %d", size, offset)
	}
	return io.NewSectionReader(f, offset, size), f.need(offset + size)
}
