package assets_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/assets"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
)

const limit = 1 << 20

var files = miniature.Files{
	"CDClient.fdb":      []byte("database"),
	"Maps/Zone/a.luz":   bytes.Repeat([]byte("several segments "), 3000),
	"Maps/Zone/b.lvl":   bytes.Repeat([]byte("and so has this "), 3000),
	"Maps/Zone/nothing": {},
}

func open(t testing.TB, dir string) *assets.Folder {
	t.Helper()
	folder, err := assets.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func change(t testing.TB, name string, edit func([]byte) []byte) {
	t.Helper()
	data, _ := os.ReadFile(name) // A file that is not there yet is empty.
	if err := os.WriteFile(name, edit(data), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestKeyOfTheDatabase(t *testing.T) {
	if got := assets.Key("CDClient.fdb"); got != 0xdefca9e5 {
		t.Errorf("got %08x", got)
	}
}

func TestFilesAreFoundFromAnyOfTheClientsFoldersInAnyCase(t *testing.T) {
	loose, packed := files.Loose(t), files.Packed(t)
	for _, dir := range []string{loose, loose + "/res", packed, packed + "/client", packed + "/client/res"} {
		folder := open(t, dir)
		for name, want := range files {
			for _, spelling := range []string{name, strings.ToUpper(name), strings.ReplaceAll(name, "/", `\`), "x/../" + name} {
				if got, err := folder.ReadFile(spelling, limit); err != nil || !bytes.Equal(got, want) {
					t.Errorf("%s in %s: got %d bytes, %v", spelling, dir, len(got), err)
				}
			}
		}
		if _, err := folder.ReadFile("maps/other.luz", limit); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing file in %s: got %v", dir, err)
		}
		if _, err := folder.ReadFile("maps/zone/a.luz", 100); err == nil || !strings.Contains(err.Error(), "at most") {
			t.Errorf("a file over the limit in %s: got %v", dir, err)
		}
	}
}

func TestALooseFileWinsOverAPackedOne(t *testing.T) {
	dir := files.Packed(t)
	change(t, dir+"/client/res/cdclient.FDB", func([]byte) []byte { return []byte("newer") })
	if got, err := open(t, dir).ReadFile(assets.Database, limit); string(got) != "newer" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNoNameLeadsOutOfTheFolder(t *testing.T) {
	dir := files.Loose(t)
	outside := filepath.Join(dir, "outside")
	change(t, outside, func([]byte) []byte { return []byte("private") })
	for _, name := range []string{"../outside", `maps\..\..\outside`, outside} {
		if got, err := open(t, dir).ReadFile(name, limit); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestDamageToAPackedClientIsNamed(t *testing.T) {
	one := miniature.Files{assets.Database: []byte(strings.Repeat("database", 10))}
	const catalog, pack = "/versions/primary.pki", "/client/res/pack/one.pk"
	const entry = 8 + 100 // from the end of the pack
	flip := func(fromEnd int) func([]byte) []byte {
		return func(b []byte) []byte {
			b[len(b)-fromEnd] ^= 0x10
			return b
		}
	}
	for _, c := range []struct {
		file string
		edit func([]byte) []byte
		want string
	}{
		{catalog, func(b []byte) []byte { return b[:len(b)-1] }, "cut short"},
		{catalog, flip(8), "a file is in pack 16, and there are only 2"},
		{catalog, func(b []byte) []byte { return bytes.Replace(b, []byte("one.pk"), []byte("six.pk"), 1) },
			`"pack/six.pk", which is missing`},
		{pack, func(b []byte) []byte { return b[:3] }, "cut short or is no pack"},
		{pack, flip(5), "its directory"},
		{pack, flip(entry), "not in the pack's directory"},
		{pack, flip(entry - 12), "does not have the 64 bytes"},
		{pack, flip(entry + 4 + 5 + 2), "segment 1"},
	} {
		dir := one.Packed(t)
		change(t, dir+c.file, c.edit)
		_, err := open(t, dir).ReadFile(assets.Database, limit)
		if err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzPackedClient(f *testing.F) {
	dir := miniature.Files{assets.Database: []byte("database")}.Packed(f)
	catalogName, packName := dir+"/versions/primary.pki", dir+"/client/res/pack/one.pk"
	catalog, catalogErr := os.ReadFile(catalogName)
	pack, packErr := os.ReadFile(packName)
	if err := errors.Join(catalogErr, packErr); err != nil {
		f.Fatal(err)
	}
	f.Add(catalog, pack)
	f.Fuzz(func(t *testing.T, catalog, pack []byte) {
		change(t, catalogName, func([]byte) []byte { return catalog })
		change(t, packName, func([]byte) []byte { return pack })
		if data, _ := open(t, dir).ReadFile(assets.Database, limit); len(data) > limit {
			t.Errorf("got %d bytes", len(data))
		}
	})
}
