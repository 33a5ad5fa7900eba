package follow

import "slices"

// A scene is what the game has in memory at one moment. Its addresses are written out, so
// that a mistake in the constants cannot hide by being made twice.
type scene map[int]uint8

func overworldScene(screen uint8) scene { return scene{0x10: 0, 0xeb: screen, 0x12: 5} }

// dungeonScene has walls from dark to light, and then the liquid's colour.
func dungeonScene(level uint8, colors [4]uint8, mapOffset, start, room uint8) scene {
	return scene{
		0x10: level, 0xeb: room, 0x12: 5,
		0x6b8a: colors[0], 0x6b8b: colors[1], 0x6b8c: colors[2], 0x6b8e: colors[3],
		0x6bac: mapOffset, 0x6bad: start, 0x6bb1: level,
	}
}

var (
	teal = [4]uint8{0x0c, 0x1c, 0x2c, 0x12}
	blue = [4]uint8{0x02, 0x12, 0x22, 0x16}

	// tour has two dungeons. The second lies at the right of the game's grid, and is shifted onto its map.
	tour = []scene{
		overworldScene(0x37),
		dungeonScene(1, teal, 0, 0x73, 0x73),
		dungeonScene(1, teal, 0, 0x73, 0x63),
		overworldScene(0x3c),
		dungeonScene(7, blue, 0xb0, 0x7d, 0x7e),
	}
)

// assembleROM returns an iNES file whose program plays the scenes for half a second each, over and over.
func assembleROM(scenes []scene) []byte {
	const (
		origin, bankSize, patternSize = 0xc000, 16 << 10, 8 << 10
		gameMode, loading, frames     = 0x12, 2, 30
	)
	var code []byte
	store := func(address int, value uint8) {
		code = append(code, 0xa9, value, 0x8d, byte(address), byte(address>>8)) // LDA #value; STA address
	}
	for _, s := range scenes {
		store(gameMode, loading) // As in the game, the mode is that of play only once all else is in place.
		for address, value := range s {
			if address != gameMode {
				store(address, value)
			}
		}
		store(gameMode, s[gameMode])
		code = append(code,
			0xa2, frames, //     LDX #frames
			0x2c, 0x02, 0x20, // wait: BIT $2002
			0x10, 0xfb, //       BPL wait, until the picture has ended
			0xca,       //       DEX
			0xd0, 0xf8, //       BNE wait
		)
	}
	code = append(code, 0x4c, origin&0xff, origin>>8) // JMP origin

	// With interrupts on, the sound chip's would restart the tour.
	code = slices.Concat([]byte{0x78}, code) // SEI
	bank := make([]byte, bankSize)
	copy(bank, code)
	copy(bank[bankSize-6:], slices.Repeat([]byte{origin & 0xff, origin >> 8}, 3)) // the three vectors

	// One bank of program and one of patterns, on the board that the game has: mapper 1, with a battery's RAM at $6000.
	header := append([]byte("NES\x1a\x01\x01\x12"), make([]byte, 9)...)
	return slices.Concat(header, bank, make([]byte, patternSize))
}
