// Package terraintest writes map files for tests, since the real ones are not
// ours to ship. It shares no code with their reader.
package terraintest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// The kinds of land. Whatever a test leaves alone is Grass at height 0.
// ClassicUO does not draw that, and so there is also Lawn.
const (
	Grass = 0
	Hole  = 2
	Lawn  = 3
	Bare  = 9    // It has no texture.
	Water = 0xa8 // impassable
)

// The kinds of static and item.
const (
	Wall    = iota + 0x600 // impassable, blocks sight, 20 high
	Floor                  // a surface that blocks sight, 0 high
	Step                   // a surface, 2 high
	Crate                  // a surface, 3 high
	Stairs                 // a surface and a bridge, 5 high
	Ramp                   // a surface and a bridge, 2 high
	Table                  // a surface and impassable, 2 high
	Flowers                // 20 high, with no flags
	Fence                  // impassable, 20 high, and can be seen through
	Bread                  // It stacks.
	Hat                    // It can be worn.

	// These are walls that a door may hang from, by their ids in the game.
	WestFrame  = 0x0c
	EastFrame  = 0x0a
	NorthFrame = 0x0d
	SouthFrame = 0x0b

	// Door is the first of the sixteen graphics of a door of dark wood.
	Door = 0x6a5
)

// An Item is the tile data of one graphic.
type Item struct {
	Name                  string
	Flags                 uint32
	Weight, Layer, Height byte
	Animation             uint16
}

// Items returns the tile data of the kinds above, by graphic.
func Items() map[int]Item {
	wall := Item{Name: "wall", Flags: 0x2050, Weight: 255, Height: 20}
	items := map[int]Item{
		Wall: wall, WestFrame: wall, EastFrame: wall, NorthFrame: wall, SouthFrame: wall,
		Floor:   {Name: "floor", Flags: 0x2201, Weight: 255},
		Step:    {Name: "step", Flags: 0x200, Height: 2},
		Crate:   {Name: "crate", Flags: 0x200, Height: 3},
		Stairs:  {Name: "stairs", Flags: 0x600, Weight: 255, Height: 5},
		Ramp:    {Name: "ramp", Flags: 0x600, Weight: 255, Height: 2},
		Table:   {Name: "table", Flags: 0x240, Weight: 255, Height: 2},
		Flowers: {Name: "flowers", Height: 20},
		Fence:   {Name: "fence", Flags: 0x40, Weight: 255, Height: 20},
		Bread:   {Name: "loa%ves/f% of bread", Flags: 0x800, Weight: 2},
		Hat:     {Name: "hat", Flags: 0x400000, Weight: 1, Layer: 6, Height: 1},
	}
	for graphic := range 16 {
		items[Door+graphic] = Item{Name: "door", Flags: 0x20002040, Weight: 255, Height: 20}
	}
	return items
}

// A Tile is land or a static of some kind, at some place.
type Tile struct{ X, Y, Z, Kind int }

// A Map is what a test wants in the files of one map.
type Map struct {
	Number, Width, Height int
	// Plain is the kind of all the land that is not listed.
	Plain         int
	Land, Statics []Tile
}

// Write puts the map's three MUL files into dir. They are sparse, so that their
// size costs nothing.
func (m Map) Write(t testing.TB, dir string) {
	t.Helper()
	if err := m.Save(dir); err != nil {
		t.Fatal(err)
	}
}

// Save is [Map.Write] outside a test.
func (m Map) Save(dir string) error {
	blocks := m.Width / 8 * (m.Height / 8)
	blockOf := func(tile Tile) int { return (tile.X>>3)*(m.Height>>3) + tile.Y>>3 }

	plain := append(make([]byte, 4), bytes.Repeat([]byte{byte(m.Plain), byte(m.Plain >> 8), 0}, 64)...)
	land := make(map[int][]byte) // columns of blocks, by their offsets
	for block := 0; m.Plain != Grass && block < blocks; block += m.Height / 8 {
		land[block*196] = bytes.Repeat(plain, m.Height/8)
	}
	for _, tile := range m.Land {
		column := blockOf(Tile{X: tile.X}) * 196
		if land[column] == nil {
			land[column] = bytes.Repeat(plain, m.Height/8)
		}
		cell := (tile.Y>>3)*196 + 4 + ((tile.Y&7)*8+tile.X&7)*3
		copy(land[column][cell:], []byte{byte(tile.Kind), byte(tile.Kind >> 8), byte(tile.Z)})
	}

	byBlock := make(map[int][]byte)
	for _, tile := range m.Statics {
		byBlock[blockOf(tile)] = append(byBlock[blockOf(tile)],
			byte(tile.Kind), byte(tile.Kind>>8), byte(tile.X&7), byte(tile.Y&7), byte(tile.Z), 0, 0)
	}
	index := map[int][]byte{(blocks - 1) * 12: {0xff, 0xff, 0xff, 0xff, 7}} // This is the other way to say "none".
	statics := make([]byte, 7)                                              // ClassicUO ignores a block at offset 0.
	for block, records := range byBlock {
		entry := binary.LittleEndian.AppendUint32(nil, uint32(len(statics)))
		index[block*12] = binary.LittleEndian.AppendUint32(entry, uint32(len(records)))
		statics = append(statics, records...)
	}
	return errors.Join(
		writeSparse(dir, fmt.Sprintf("map%d.mul", m.Number), blocks*196, land),
		writeSparse(dir, fmt.Sprintf("staidx%d.mul", m.Number), blocks*12, index),
		writeSparse(dir, fmt.Sprintf("statics%d.mul", m.Number), len(statics), map[int][]byte{0: statics}),
	)
}

// WriteTileData puts tiledata.mul into dir, with flags of 4 or 8 bytes.
func WriteTileData(t testing.TB, dir string, flagsSize int) {
	t.Helper()
	if err := SaveTileData(dir, flagsSize, Items()); err != nil {
		t.Fatal(err)
	}
}

// SaveTileData is [WriteTileData] outside a test, and for any items.
func SaveTileData(dir string, flagsSize int, items map[int]Item) error {
	landEntry, itemEntry := flagsSize+22, flagsSize+33
	landAt := func(id int) int { return id/32*(4+32*landEntry) + 4 + id%32*landEntry }
	land := make([]byte, landAt(0x4000)-4)
	for id := range 0x4000 {
		if id != Bare && id != Water {
			land[landAt(id)+flagsSize] = 1 // the texture
		}
	}
	land[landAt(Water)] = 0xc0

	parts := map[int][]byte{0: land}
	for id, item := range items {
		entry := make([]byte, itemEntry)
		binary.LittleEndian.PutUint32(entry, item.Flags)
		fields := entry[flagsSize:]
		fields[0], fields[1], fields[12] = item.Weight, item.Layer, item.Height
		binary.LittleEndian.PutUint16(fields[6:], item.Animation)
		copy(fields[13:], item.Name)
		parts[len(land)+id/32*(4+32*itemEntry)+4+id%32*itemEntry] = entry
	}
	return writeSparse(dir, "tiledata.mul", map[int]int{4: 1_036_288, 8: 3_188_736}[flagsSize], parts)
}

func writeSparse(dir, name string, size int, parts map[int][]byte) error {
	f, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	failures := []error{f.Truncate(int64(size))}
	for offset, part := range parts {
		_, err := f.WriteAt(part, int64(offset))
		failures = append(failures, err)
	}
	return errors.Join(append(failures, f.Close())...)
}
