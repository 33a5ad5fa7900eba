package schema

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxSourceSize is the size in bytes of the largest schema file.
const MaxSourceSize = 1 << 20

// Parse checks the protocol that one or more sources make up. Mistakes come as
// [Diagnostics].
func Parse(sources ...*Source) (*Protocol, error) {
	var ds Diagnostics
	files := make([]*fileSyntax, len(sources))
	for i, source := range sources {
		files[i] = parse(source, &ds)
	}
	return check(files, ds)
}

// LoadFS checks the protocol that the .wire files at the top of fsys make up.
func LoadFS(fsys fs.FS) (*Protocol, error) {
	names, err := fs.Glob(fsys, "*.wire")
	if err != nil || len(names) == 0 {
		return nil, errors.Join(err, errors.New("there is no .wire file"))
	}
	sources := make([]*Source, len(names))
	for i, name := range names {
		text, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, err
		}
		sources[i] = NewSource(name, string(text))
	}
	return Parse(sources...)
}

// Load checks the protocol that a file belongs to. As in a Go package, the
// other .wire files of its folder that name the same protocol are part of it.
// A file with a header of its own is no part of another that has one.
func Load(path string) (*Protocol, error) {
	source, err := ReadSource(path)
	if err != nil {
		return nil, err
	}
	return check(gather(source, ReadSource))
}

// gather parses a source, and the files beside it that are of the same protocol.
func gather(source *Source, read func(path string) (*Source, error)) ([]*fileSyntax, Diagnostics) {
	var ds Diagnostics
	first := parse(source, &ds)
	files := []*fileSyntax{first}
	for _, sibling := range Siblings(source.Name) {
		source, err := read(sibling)
		if err != nil {
			continue // not known to be ours; if it is, the checker misses its names
		}
		var own Diagnostics
		file := parse(source, &own)
		if file.protocol.given() && file.protocol.text == first.protocol.text && (!file.header || !first.header) {
			files = append(files, file)
			for _, d := range own {
				ds.Add(d.Pos, d.Message, d.Advice)
			}
		}
	}
	return files, ds
}

// Siblings returns the other .wire files in the folder of one.
func Siblings(path string) []string {
	self, err := os.Stat(path)
	if err != nil || !self.Mode().IsRegular() {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be listed offers no siblings
	var paths []string
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".wire") || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		sibling := filepath.Join(filepath.Dir(path), entry.Name())
		if info, err := os.Stat(sibling); err == nil && info.Mode().IsRegular() && !os.SameFile(self, info) {
			paths = append(paths, sibling)
		}
	}
	return paths
}

// ReadSource reads one schema file.
func ReadSource(path string) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, MaxSourceSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxSourceSize {
		return nil, fmt.Errorf("%s is larger than %d bytes, the limit for one schema file; split it",
			path, MaxSourceSize)
	}
	return NewSource(path, string(text)), nil
}

// headerFirst puts the files in an order that does not depend on which of them
// was named.
func headerFirst(files []*fileSyntax) {
	slices.SortFunc(files, func(a, b *fileSyntax) int {
		if a.header != b.header {
			return int(truth(b.header)) - int(truth(a.header))
		}
		return strings.Compare(filepath.Base(a.source.Name), filepath.Base(b.source.Name))
	})
}
