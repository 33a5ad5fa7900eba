package lu

import (
	"sync"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
)

// Files are what a client needs of the game's own files. Any number of clients may share them.
type Files struct {
	db     *cdclient.Database
	skills *skill.Trees

	mu      sync.Mutex
	layouts map[uint16]*cdclient.Layouts // by map
}

// LoadFiles reads the database in a game client's folder, packed or not. A zone's files are
// read when a client first enters it.
func LoadFiles(dir string) (*Files, error) {
	db, err := cdclient.Load(dir)
	if err != nil {
		return nil, err
	}
	return &Files{db: db, skills: skill.NewTrees(db), layouts: make(map[uint16]*cdclient.Layouts)}, nil
}

func (f *Files) layoutsOf(mapID uint16) *cdclient.Layouts {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.layouts[mapID] == nil {
		f.layouts[mapID] = f.db.LoadLayouts(mapID)
	}
	return f.layouts[mapID]
}
