package cdclient

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/retrowire/retrowire/internal/games/lu/assets"
)

const maxFileSize = 512 << 20

// Load reads the database of the client in dir, packed or not. That may also be the folder
// above the client's, its folder res, or the database itself.
func Load(dir string) (*Database, error) {
	folder, data, err := read(dir)
	if err != nil {
		return nil, err
	}
	tables, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("the game's database in %s: %w", dir, err)
	}
	return New(tables, folder), nil
}

func read(dir string) (*assets.Folder, []byte, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		data, err := assets.ReadLoose(dir, maxFileSize)
		return assets.At(filepath.Dir(dir)), data, err
	}
	folder, err := assets.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	data, err := folder.ReadFile(assets.Database, maxFileSize)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", assets.Database, err)
	}
	return folder, data, nil
}
