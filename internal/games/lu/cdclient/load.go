package cdclient

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	fileName    = "cdclient.fdb"
	maxFileSize = 512 << 20
)

// places are where the database may be, within the folder that the operator names.
var places = [][]string{{fileName}, {"res", fileName}, {"client", "res", fileName}}

// Load reads the database of the client in dir. That may also be the folder above the
// client's, its folder res, or the database itself.
func Load(dir string) (*Database, error) {
	path, err := find(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s is not a file of at most %d MiB", path, maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	tables, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return New(tables), nil
}

func find(dir string) (string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return dir, err
	}
	for _, place := range places {
		if path, err := descend(dir, place); path != "" || err != nil {
			return path, err
		}
	}
	return "", fmt.Errorf("there is no %s in %s, nor in res or client/res within it; name the folder of an unpacked client", fileName, dir)
}

// descend follows names from dir, in any letter case. It returns "" if one is missing.
func descend(dir string, names []string) (string, error) {
	if len(names) == 0 {
		return dir, nil
	} else if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), names[0]) {
			if path, err := descend(filepath.Join(dir, entry.Name()), names[1:]); path != "" || err != nil {
				return path, err
			}
		}
	}
	return "", err
}
