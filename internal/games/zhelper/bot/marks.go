package bot

import (
	"fmt"
	"math/rand/v2"

	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// A cell is a screen of the overworld, or a room of a dungeon.
type cell struct {
	dungeon uint8 // zhelper.None for the overworld
	index   uint8
}

// A mark is an icon in a cell. 0 is blank.
type mark struct {
	cell
	icon uint8
}

// shareOf returns cells that no other slot has, so that no bot overwrites
// another's mark. The overworld comes first, as it does in a game.
func shareOf(slot int) (cells []cell) {
	add := func(dungeon uint8, size int) {
		for _, index := range rand.Perm(size) {
			if (index+index/zhelper.MaxPlayers*3)%zhelper.MaxPlayers == slot { // The rows are staggered, so that a share is no column.
				cells = append(cells, cell{dungeon, uint8(index)})
			}
		}
	}
	add(zhelper.None, zhelper.Screens)
	for dungeon := range uint8(zhelper.Dungeons) {
		add(dungeon, zhelper.Rooms)
	}
	return cells
}

func (c cell) outdoors() bool { return c.dungeon == zhelper.None }

func (c cell) on(b *zhelper.Board) uint8 {
	if c.outdoors() {
		return uint8(b.OverworldIcons[c.index])
	}
	return uint8(b.DungeonIcons[c.dungeon][c.index])
}

// lastIcon ends the range that bots choose from.
func (c cell) lastIcon() uint8 {
	if c.outdoors() {
		return uint8(zhelper.OverworldIconCleared)
	}
	return uint8(zhelper.DungeonIconUnknownStair)
}

func (c cell) location() zhelper.Location {
	l := zhelper.Nowhere()
	if c.outdoors() {
		l.Area, l.Screen = zhelper.AreaOverworld, c.index
	} else {
		l.Area, l.Map, l.Room = zhelper.AreaDungeon, c.dungeon, c.index
	}
	return l
}

func (m mark) packet() wire.Message {
	if m.outdoors() {
		return &zhelper.SetOverworldIcon{Screen: m.index, Icon: zhelper.OverworldIcon(m.icon)}
	}
	return &zhelper.SetDungeonIcon{Map: m.dungeon, Room: m.index, Icon: zhelper.DungeonIcon(m.icon)}
}

func markIn(m wire.Message) (mark, bool) {
	switch m := m.(type) {
	case *zhelper.SetOverworldIcon:
		return mark{cell{zhelper.None, m.Screen}, uint8(m.Icon)}, true
	case *zhelper.SetDungeonIcon:
		return mark{cell{m.Map, m.Room}, uint8(m.Icon)}, true
	}
	return mark{}, false
}

func (m mark) String() string {
	if m.outdoors() {
		return fmt.Sprintf("the mark %v on screen %d", zhelper.OverworldIcon(m.icon), m.index)
	}
	return fmt.Sprintf("the mark %v in room %d of map %d", zhelper.DungeonIcon(m.icon), m.index, m.dungeon)
}
