// Package terraintest writes map files for tests, since the real ones are not
// ours to ship. It shares no code with their reader.
package terraintest

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// The kinds of land. Whatever a test leaves alone is Grass at height 0.
const (
	Grass = 0
	Hole  = 2
	Water = 0xa8 // impassable
)

// The kinds of static.
const (
	Wall    = iota + 30 // impassable, 20 high
	Floor               // a surface, 0 high
	Step                // a surface, 2 high
	Crate               // a surface, 3 high
	Stairs              // a surface and a bridge, 5 high
	Table               // a surface and impassable, 2 high
	Flowers             // 20 high, with no flags
)

var items = map[int]struct {
	flags  uint32
	height byte
}{
	Wall: {0x40, 20}, Floor: {0x200, 0}, Step: {0x200, 2}, Crate: {0x200, 3},
	Stairs: {0x600, 5}, Table: {0x240, 2}, Flowers: {0, 20},
}

// A Tile is land or a static of some kind, at some place.
type Tile struct{ X, Y, Z, Kind int }

// A Map is what a test wants in the files of one map.
type Map struct {
	Number, Width, Height int
	Land, Statics         []Tile
}

// Write puts the map's three MUL files into dir. They are sparse, so that their
// size costs nothing.
func (m Map) Write(t testing.TB, dir string) {
	t.Helper()
	blocks := m.Width / 8 * (m.Height / 8)
	blockOf := func(tile Tile) int { return (tile.X>>3)*(m.Height>>3) + tile.Y>>3 }

	land := make(map[int][]byte)
	for _, tile := range m.Land {
		land[blockOf(tile)*196+4+((tile.Y&7)*8+tile.X&7)*3] = []byte{byte(tile.Kind), byte(tile.Kind >> 8), byte(tile.Z)}
	}
	writeSparse(t, dir, fmt.Sprintf("map%d.mul", m.Number), blocks*196, land)

	byBlock := make(map[int][]byte)
	for _, tile := range m.Statics {
		byBlock[blockOf(tile)] = append(byBlock[blockOf(tile)],
			byte(tile.Kind), byte(tile.Kind>>8), byte(tile.X&7), byte(tile.Y&7), byte(tile.Z), 0xee, 0xee)
	}
	index := map[int][]byte{(blocks - 1) * 12: {0xff, 0xff, 0xff, 0xff, 7}} // The other way to say "none".
	var statics []byte
	for block, records := range byBlock {
		entry := binary.LittleEndian.AppendUint32(nil, uint32(len(statics)))
		index[block*12] = binary.LittleEndian.AppendUint32(entry, uint32(len(records)))
		statics = append(statics, records...)
	}
	writeSparse(t, dir, fmt.Sprintf("staidx%d.mul", m.Number), blocks*12, index)
	writeSparse(t, dir, fmt.Sprintf("statics%d.mul", m.Number), len(statics), map[int][]byte{0: statics})
}

// WriteTileData puts tiledata.mul into dir, with flags of 4 or 8 bytes.
func WriteTileData(t testing.TB, dir string, flagsSize int) {
	t.Helper()
	landEntry, itemEntry := flagsSize+22, flagsSize+33
	landSize := 512 * (4 + 32*landEntry)
	parts := map[int][]byte{Water/32*(4+32*landEntry) + 4 + Water%32*landEntry: {0xc0}}
	for id, item := range items {
		at := landSize + id/32*(4+32*itemEntry) + 4 + id%32*itemEntry
		parts[at] = binary.LittleEndian.AppendUint32(nil, item.flags)
		parts[at+itemEntry-21] = []byte{item.height}
	}
	writeSparse(t, dir, "tiledata.mul", map[int]int{4: 1_036_288, 8: 3_188_736}[flagsSize], parts)
}

func writeSparse(t testing.TB, dir, name string, size int, parts map[int][]byte) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	f, err := os.Create(filepath.Join(dir, name))
	check(err)
	check(f.Truncate(int64(size)))
	for offset, part := range parts {
		_, err := f.WriteAt(part, int64(offset))
		check(err)
	}
	check(f.Close())
}
