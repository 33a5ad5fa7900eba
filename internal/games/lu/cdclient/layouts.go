package cdclient

import (
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Layouts tell one who watches a zone how its objects are laid out, as the game's client
// works that out. They never change.
type Layouts struct {
	db      *Database
	paths   *level.Zone
	configs map[level.SpawnPoint]level.Config
}

// LayoutsByLOT returns the layouts for an unknown zone, which go by objects' LOTs alone.
func (d *Database) LayoutsByLOT() *Layouts { return &Layouts{db: d} }

// LoadLayouts reads a map's files. If that fails, it is [Database.LayoutsByLOT].
func (d *Database) LoadLayouts(id uint16) *Layouts {
	zone, err := d.loadLevels(id)
	if err != nil {
		return d.LayoutsByLOT()
	}
	return &Layouts{db: d, paths: &level.Zone{Paths: zone.Paths}, configs: zone.SpawnConfigs()}
}

// ComponentSet returns the components of a constructed object, or 0 if they are not known.
func (l *Layouts) ComponentSet(lot lu.LOT, from level.SpawnPoint) lu.ComponentSet {
	set, _ := l.db.ComponentSet(lot, l.configs[from], l.paths)
	return set
}

// Unpack reads an object's components, and returns the set that fits its bits: the one given, or
// that without the trigger's bit, with which not every server ends an object. It is 0 if neither does.
func Unpack(into *lu.Components, bits wire.Bits, set lu.ComponentSet, constructing bool) lu.ComponentSet {
	for _, set := range []lu.ComponentSet{set, set &^ lu.ComponentSetTrigger} {
		if into.Unpack(bits, set, constructing) == nil {
			return set
		}
	}
	return 0
}
