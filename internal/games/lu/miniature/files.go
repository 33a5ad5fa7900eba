package miniature

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/assets"
	"github.com/retrowire/retrowire/internal/games/lu/filewire"
)

// Files are a client's files, by their paths within its folder res.
type Files map[string][]byte

// ReadFile lets the files be read without a disk, in any letter case.
func (f Files) ReadFile(name string, limit int) ([]byte, error) {
	for path, data := range f {
		if !strings.EqualFold(path, name) {
			continue
		}
		if len(data) > limit {
			return nil, fmt.Errorf("the file has more than %d bytes", limit)
		}
		return data, nil
	}
	return nil, fs.ErrNotExist
}

// Loose returns the folder of an unpacked client with these files.
func (f Files) Loose(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	f.write(t, filepath.Join(dir, "res"))
	return dir
}

// Packed returns the folder above a packed client with these files. They go into two packs
// by turns, and only those of the first are compressed.
func (f Files) Packed(t testing.TB) string {
	t.Helper()
	catalog := filewire.Catalog{Packs: []filewire.PackName{{Path: `client\res\pack\one.pk`}, {Path: `client\res\pack\two.pk`}}}
	packs := [][]byte{encode(new(filewire.PackHeader)), encode(new(filewire.PackHeader))}
	directories := make([]filewire.PackDirectory, len(packs))
	byKey := func(a, b string) int { return cmp.Compare(assets.Key(a), assets.Key(b)) }
	for i, name := range slices.SortedFunc(maps.Keys(f), byKey) {
		p := i % len(packs)
		plain, stored := f[name], f[name]
		if p == 0 {
			stored = Segmented(plain)
		}
		// The links of the tree are left empty, since the entries are sorted.
		directories[p].Files = append(directories[p].Files, filewire.PackEntry{
			Key: assets.Key(name), Left: -1, Right: -1, Size: uint32(len(plain)), MD5: digest(plain),
			PackedSize: uint32(len(stored)), PackedMD5: digest(stored), Offset: uint32(len(packs[p])), Compressed: p == 0,
		})
		catalog.Files = append(catalog.Files, filewire.CatalogEntry{
			Key: assets.Key(name), Left: -1, Right: -1, Pack: uint32(p), Compressed: p == 0,
		})
		packs[p] = append(append(packs[p], stored...), encode(new(filewire.PackDivider))...)
	}
	for p := range packs {
		packs[p] = append(packs[p], encode(&directories[p], &filewire.PackTrailer{Directory: uint32(len(packs[p]))})...)
	}

	dir := t.TempDir()
	Files{
		"versions/primary.pki": encode(&catalog), "client/res/pack/one.pk": packs[0], "client/res/pack/two.pk": packs[1],
	}.write(t, dir)
	return dir
}

func (f Files) write(t testing.TB, dir string) {
	t.Helper()
	if err := f.Write(dir); err != nil {
		t.Fatal(err)
	}
}

// Write puts the files into a folder, such as a client's res.
func (f Files) Write(dir string) error {
	for name, data := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Segmented returns a file in the form sd0. Its segments are small, so that there are several.
func Segmented(plain []byte) []byte {
	var file filewire.Segmented
	for part := range slices.Chunk(plain, 16<<10) {
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		_, _ = w.Write(part) // A buffer takes every write.
		_ = w.Close()
		file.Segments = append(file.Segments, filewire.Segment{Data: packed.Bytes()})
	}
	return encode(&file)
}

func digest(data []byte) (text [36]byte) {
	sum := md5.Sum(data)
	hex.Encode(text[:], sum[:])
	return text
}

// encode panics on parts that cannot be written, which is a mistake in a test.
func encode(parts ...filewire.Part) []byte {
	data, err := filewire.Append(nil, parts...)
	if err != nil {
		panic(err)
	}
	return data
}
