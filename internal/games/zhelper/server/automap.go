package server

// ZHelper's description gives only the outline of automatic dungeon maps. The
// rules in this file fill it in, and are all unconfirmed.

import (
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// answerMapRequest tells p which map shows a dungeon, and assigns one if the
// dungeon is new.
func (b *board) answerMapRequest(p player, request *zhelper.DungeonMapRequest) error {
	response := zhelper.NewDungeonMapResponse()
	response.Map = zhelper.None
	err := request.Validate(wire.Context{})
	if err == nil {
		response.Map = b.mapFor(request)
	}
	send(p, response)
	return err
}

func (b *board) mapFor(key *zhelper.DungeonMapRequest) uint8 {
	for dungeon, palette := range b.state.AutoPalettes {
		if palette == key.Palette && b.state.entrances[dungeon] == key.Start {
			return uint8(dungeon)
		}
	}
	dungeon := b.state.unusedMap()
	if dungeon == zhelper.None {
		return dungeon
	}
	b.state.setKey(dungeon, key)
	b.state.DungeonColors[dungeon] = dungeonColor(key.Palette)
	if key.Start < zhelper.Rooms {
		b.state.DungeonStarts[dungeon] = key.Start
	}
	b.unsaved.Store(true)

	palettes := zhelper.NewSyncAutoPalettes()
	palettes.Palettes = b.state.AutoPalettes
	b.broadcast(latestPalettes, palettes)
	b.broadcast(nil, b.state.Summary())
	b.showCells(nil, cellAt("color", dungeon), cellAt("start", dungeon+1))
	return dungeon
}

// unusedMap returns the lowest map without a key, or None. It passes over maps
// that players have begun by hand, while there are others.
func (c *contents) unusedMap() uint8 {
	begun := uint8(zhelper.None)
	for dungeon := range uint8(zhelper.Dungeons) {
		if c.hasKey(dungeon) {
			continue
		}
		if c.DungeonIcons[dungeon] == [zhelper.Rooms]zhelper.DungeonIcon{} {
			return dungeon
		}
		begun = min(begun, dungeon)
	}
	return begun
}

func (c *contents) hasKey(dungeon uint8) bool { return c.AutoPalettes[dungeon][0] != zhelper.None }

func (c *contents) setKey(dungeon uint8, key *zhelper.DungeonMapRequest) {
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
