// Package assets finds the files of a LEGO Universe client, whether they lie loose or in
// packs, and in whatever letter case. It has been tried on folders that the tests write,
// and on no real one.
package assets

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Database is the name of the game's database, by which a client's folder is recognised.
const Database = "cdclient.fdb"

// A Folder is a client's folder res. It is safe for concurrent use.
type Folder struct {
	res     string
	catalog func() (catalog, error)
}

// At returns the folder res at that path.
func At(res string) *Folder {
	return &Folder{res: res, catalog: sync.OnceValues(func() (catalog, error) { return readCatalog(res) })}
}

// Open finds the folder res of the client in dir. That may also be the folder above the
// client's, or res itself.
func Open(dir string) (*Folder, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	for _, mark := range []string{Database, "pack"} {
		for _, place := range []string{".", "res", "client/res"} {
			found, err := find(dir, path.Join(place, mark))
			if err == nil {
				return At(filepath.Dir(found)), nil
			}
			if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	return nil, fmt.Errorf("there is no %s in %s, nor in res or client/res within it, and no folder pack either; "+
		"name the folder of a client", Database, dir)
}

// ReadFile returns the file of that path within res, which may have either kind of slash.
// A loose file wins over a packed one. The error is fs.ErrNotExist if there is neither.
func (f *Folder) ReadFile(name string, limit int) ([]byte, error) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	found, err := find(f.res, name)
	if errors.Is(err, fs.ErrNotExist) {
		return f.readPacked(name, limit)
	}
	if err != nil {
		return nil, err
	}
	return ReadLoose(found, limit)
}

// ReadLoose returns the file at that path of the system, if it has at most limit bytes.
func ReadLoose(name string, limit int) ([]byte, error) {
	if err := checkFile(name, int64(limit)); err != nil {
		return nil, err
	}
	return os.ReadFile(name)
}

// checkFile comes before opening, which would wait for ever on a named pipe.
func checkFile(name string, limit int64) error {
	info, err := os.Stat(name)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > limit) {
		return fmt.Errorf("%s is not a file of at most %d MiB", name, limit>>20)
	}
	return err
}

// find follows a path from dir in any letter case. It goes only by what folders list, so
// that no name in a game's file can lead out of dir.
func find(dir, name string) (string, error) {
	first, rest, deeper := strings.Cut(name, "/")
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fs.ErrNotExist
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name(), first) {
			continue
		}
		found := filepath.Join(dir, entry.Name())
		if !deeper {
			return found, nil
		}
		// Two folders may differ only in case, as when a client was unpacked over itself.
		if found, err := find(found, rest); !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return "", fs.ErrNotExist
}

// Text returns a text file as UTF-8. A byte order mark says which encoding it has; without
// one it is UTF-8 if it can be, and otherwise the Western encoding of Windows.
func Text(data []byte) string {
	fallback := unicode.UTF8.NewDecoder()
	if !utf8.Valid(data) {
		fallback = charmap.Windows1252.NewDecoder()
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(fallback), data) // These decoders replace what is wrong.
	return string(text)
}
