package cdclient

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/assets"
	"github.com/retrowire/retrowire/protocol/lu"
)

const maxNamesSize = 1 << 20

// Names are the three lists of words from which a player can put a name together.
type Names [3][]string

// LoadNames reads the lists from the client's folder.
func (d *Database) LoadNames() (names Names, err error) {
	if d.files == nil {
		return names, errNoFolder
	}
	for i, part := range []string{"first", "middle", "last"} {
		file := "names/minifigname_" + part + ".txt"
		data, err := d.files.ReadFile(file, maxNamesSize)
		if err != nil {
			return Names{}, fmt.Errorf("%s: %w", file, err)
		}
		// The client sends line numbers, so blank lines keep their places.
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(assets.Text(data))
		for line := range strings.Lines(text) {
			names[i] = append(names[i], strings.TrimSpace(line))
		}
	}
	return names, nil
}

// Join returns the name made of those three lines, counted from 0, if the lists have them.
func (n Names) Join(first, middle, last uint32) (name string, found bool) {
	for i, line := range []uint32{first, middle, last} {
		if int64(line) >= int64(len(n[i])) || n[i][line] == "" {
			return "", false
		}
		name += n[i][line]
	}
	return name, true
}

// Shirt returns the item that a new character gets for the shirt that was chosen.
func (d *Database) Shirt(color, style uint32) (lu.LOT, bool) {
	return d.clothing("character create shirt", func(it Item) bool {
		return it.Color == int32(color) && it.Decal == int32(style)
	})
}

// Pants returns the item that a new character gets for the pants that were chosen.
func (d *Database) Pants(color uint32) (lu.LOT, bool) {
	return d.clothing("cc pants", func(it Item) bool { return it.Color == int32(color) })
}

// clothing goes by the notes of the game's makers, which alone mark these items.
func (d *Database) clothing(notes string, fits func(Item) bool) (lu.LOT, bool) {
	for _, object := range d.tables.Objects {
		if !strings.EqualFold(object.Notes, notes) {
			continue
		}
		if item, found := d.Item(object.LOT); found && fits(item) {
			return object.LOT, true
		}
	}
	return 0, false
}
