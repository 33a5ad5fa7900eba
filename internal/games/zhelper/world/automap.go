package world

// ZHelper's description gives only the outline of automatic dungeon maps. The
// rules in this file fill it in, and are all unconfirmed.

import (
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// answerMapRequest tells c which map shows a dungeon, and assigns one if the dungeon is new.
func (b *Board) answerMapRequest(c *Client, request *zhelper.DungeonMapRequest) error {
	response := zhelper.NewDungeonMapResponse()
	response.Map = zhelper.None
	err := request.Validate(wire.Context{})
	if err == nil {
		response.Map = b.mapFor(request, unknownLevel)
	}
	c.send(response)
	return err
}

// mapOfSighting returns the map of a dungeon that a follower sees, or None, and gives it its level.
func (b *Board) mapOfSighting(d DungeonSighting) uint8 {
	key := zhelper.NewDungeonMapRequest()
	key.Palette, key.Start = d.Palette, d.Start
	if key.Validate(wire.Context{}) != nil || d.Level > zhelper.Dungeons {
		return zhelper.None
	}
	dungeon := b.mapFor(key, d.Level)
	if dungeon != zhelper.None && d.Level != unknownLevel && b.state.AutoLevels[dungeon] != d.Level {
		_ = b.setAutoLevel(&zhelper.SetAutoLevel{Map: dungeon, Level: d.Level}) // Both are in range.
	}
	return dungeon
}

const unknownLevel = 0

// mapFor finds or assigns the map of a key, or returns None. Two dungeons can have one
// key. A follower also knows the level, which then tells them apart.
func (b *Board) mapFor(key *zhelper.DungeonMapRequest, level uint8) uint8 {
	c := &b.state
	for dungeon, known := range c.AutoLevels {
		sameKey := c.AutoPalettes[dungeon] == key.Palette && c.entrances[dungeon] == key.Start
		if sameKey && (known == level || known == unknownLevel || level == unknownLevel) {
			return uint8(dungeon)
		}
	}
	dungeon := c.unusedMap(level)
	if dungeon == zhelper.None {
		return dungeon
	}
	c.setKey(dungeon, key)
	c.DungeonColors[dungeon] = dungeonColor(key.Palette)
	if key.Start < zhelper.Rooms {
		c.DungeonStarts[dungeon] = key.Start
	}

	palettes := zhelper.NewSyncAutoPalettes()
	palettes.Palettes = c.AutoPalettes
	b.broadcast(latestPalettes, palettes)
	b.broadcast(nil, c.Summary())
	b.showCell(cellAt("color", dungeon))
	b.showCell(cellAt("start", dungeon+1))
	return dungeon
}

// unusedMap returns a map without a key, or None. That is the one which players have given
// the level's number, if there is one. Otherwise it is the lowest, but those that they
// have begun by hand come last.
func (c *Contents) unusedMap(level uint8) uint8 {
	blank, begun := uint8(zhelper.None), uint8(zhelper.None)
	for dungeon := range uint8(zhelper.Dungeons) {
		numbered := level != unknownLevel && c.DungeonNumbers[dungeon] > 0
		switch {
		case c.hasKey(dungeon):
		case numbered && uint8(c.DungeonNumbers[dungeon]) == level:
			return dungeon
		case numbered || c.DungeonIcons[dungeon] != [zhelper.Rooms]zhelper.DungeonIcon{}:
			begun = min(begun, dungeon)
		default:
			blank = min(blank, dungeon)
		}
	}
	if blank == zhelper.None {
		return begun
	}
	return blank
}

func (b *Board) setAutoLevel(m *zhelper.SetAutoLevel) error {
	if err := b.state.Apply(m); err != nil {
		return err
	}
	b.broadcast(latestLevels, b.autoLevels())
	b.showCell(cellAt("auto_level", m.Map))
	return nil
}

func (b *Board) autoLevels() *zhelper.SyncAutoLevels {
	levels := zhelper.NewSyncAutoLevels()
	levels.Levels = b.state.AutoLevels
	return levels
}

func (c *Contents) hasKey(dungeon uint8) bool { return c.AutoPalettes[dungeon][0] != zhelper.None }

func (c *Contents) setKey(dungeon uint8, key *zhelper.DungeonMapRequest) {
	c.AutoPalettes[dungeon], c.entrances[dungeon] = key.Palette, key.Start
}

// dungeonColor averages the three wall colours, and brightens a dark result
// until its strongest channel is at half.
func dungeonColor(palette [4]uint8) zhelper.Color {
	const half = 128
	var r, g, b uint32
	for _, wall := range palette[:3] {
		rgb := nesColors[wall]
		r, g, b = r+rgb>>16, g+rgb>>8&0xff, b+rgb&0xff
	}
	r, g, b = r/3, g/3, b/3

	switch v := max(r, g, b); {
	case v == 0:
		r, g, b = half, half, half
	case v < half:
		r, g, b = (r*half+v/2)/v, (g*half+v/2)/v, (b*half+v/2)/v
	}
	return zhelper.Color(b<<16 | g<<8 | r)
}

// nesColors is the NES palette as 0xRRGGBB, from nes/palette.go in
// github.com/fogleman/nes. The one that ZHelper uses is not known.
var nesColors = [64]uint32{
	0x666666, 0x002a88, 0x1412a7, 0x3b00a4, 0x5c007e, 0x6e0040, 0x6c0600, 0x561d00,
	0x333500, 0x0b4800, 0x005200, 0x004f08, 0x00404d, 0x000000, 0x000000, 0x000000,
	0xadadad, 0x155fd9, 0x4240ff, 0x7527fe, 0xa01acc, 0xb71e7b, 0xb53120, 0x994e00,
	0x6b6d00, 0x388700, 0x0c9300, 0x008f32, 0x007c8d, 0x000000, 0x000000, 0x000000,
	0xfffeff, 0x64b0ff, 0x9290ff, 0xc676ff, 0xf36aff, 0xfe6ecc, 0xfe8170, 0xea9e22,
	0xbcbe00, 0x88d800, 0x5ce430, 0x45e082, 0x48cdde, 0x4f4f4f, 0x000000, 0x000000,
	0xfffeff, 0xc0dfff, 0xd3d2ff, 0xe8c8ff, 0xfbc2ff, 0xfec4ea, 0xfeccc5, 0xf7d8a5,
	0xe4e594, 0xcfef96, 0xbdf4ab, 0xb3f3cc, 0xb5ebf2, 0xb8b8b8, 0x000000, 0x000000,
}
