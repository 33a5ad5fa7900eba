package content

import (
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// A Door is a door as it stands when it is shut.
type Door struct {
	terrain.Place
	Graphic, Hue uint16
	Facing       terrain.DoorFacing
	OpenSound    uint16
	// Partner is the index of the other leaf of a double door, or -1.
	Partner int
}

// ShutSound returns the sound with which the door shuts.
func (d Door) ShutSound() uint16 { return d.OpenSound + 7 }

// Opened returns where the open door stands, and its graphic there.
func (d Door) Opened() (terrain.Point, uint16) {
	swing := doorSwings[d.Facing]
	return terrain.Point{X: d.X + swing.dx, Y: d.Y + swing.dy, Z: d.Z}, d.Graphic + 1
}

// doorSwings holds how far a door of each facing moves as it opens.
var doorSwings = [...]struct{ dx, dy int }{{-1, 1}, {1, 1}, {-1, 0}, {1, -1}, {1, 1}, {1, -1}, {0, 0}, {0, -1}}

// The doors in the map's own frames are all of dark wood.
const (
	darkWoodDoor  = 0x6a5
	woodDoorSound = 0xea
)

// Doors lists the doors of the maps in the atlas: those of the operator's
// decorations, and one in each frame of the map's statics that these leave empty.
func (c *Content) Doors(atlas terrain.Atlas) []Door {
	var doors []Door
	byTile := make(map[terrain.Place][]int) // with a height of 0
	indexNear := func(p terrain.Place) int {
		z := p.Z
		p.Z = 0
		for _, i := range byTile[p] {
			if max(doors[i].Z-z, z-doors[i].Z) < terrain.PersonHeight {
				return i
			}
		}
		return -1
	}
	add := func(door Door) {
		if atlas.Contains(door.Place) && indexNear(door.Place) < 0 {
			tile := door.Place
			tile.Z = 0
			door.Partner = -1
			byTile[tile] = append(byTile[tile], len(doors))
			doors = append(doors, door)
		}
	}

	for _, door := range c.doors {
		add(door)
	}
	for number, m := range atlas {
		if m == nil {
			continue
		}
		for _, way := range m.Doorways() {
			add(Door{
				Place:   terrain.Place{Map: uo.Map(number), Point: way.Point},
				Graphic: darkWoodDoor + 2*uint16(way.Facing), Facing: way.Facing, OpenSound: woodDoorSound,
			})
		}
	}

	for i, door := range doors {
		next, ok := door.nextLeaf()
		if j := indexNear(next); ok && j >= 0 && doors[j].Facing == door.Facing^1 {
			doors[i].Partner, doors[j].Partner = j, i
		}
	}
	return doors
}

// nextLeaf returns where the other half of a double door would stand, if this is its west or north half.
func (d Door) nextLeaf() (next terrain.Place, ok bool) {
	next = d.Place
	switch d.Facing {
	case terrain.DoorWestCW, terrain.DoorWestCCW:
		next.X++
	case terrain.DoorNorthCCW, terrain.DoorNorthCW:
		next.Y++
	default:
		return next, false
	}
	return next, true
}
