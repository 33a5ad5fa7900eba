package terrain

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/retrowire/retrowire/protocol/uo"
)

// A Tile is what the tile data says of one graphic of items.
type Tile struct {
	Name   string // in the singular, without an article
	Flags  TileFlags
	Weight uint8    // in stones
	Layer  uo.Layer // if it is Wearable
	Height uint8
}

// TileFlags are the properties of a graphic, by their bits in the file.
type TileFlags uint32

// The flags that the shard goes by.
const (
	Impassable  TileFlags = 0x40
	Wet         TileFlags = 0x80
	Surface     TileFlags = 0x200
	Bridge      TileFlags = 0x400 // stairs
	Stackable   TileFlags = 0x800
	BlocksSight TileFlags = 0x3000 // a window, or what cannot be shot through
	Container   TileFlags = 0x200000
	Wearable    TileFlags = 0x400000
	Door        TileFlags = 0x20000000
)

// Is reports whether the tile has any of the flags.
func (t Tile) Is(flags TileFlags) bool { return t.Flags&flags != 0 }

func (t Tile) traits() (all traits) {
	for _, pair := range [...]struct {
		flags TileFlags
		trait traits
	}{{Impassable, impassable}, {Surface, surface}, {Bridge, bridge}, {BlocksSight, opaque}} {
		if t.Is(pair.flags) {
			all |= pair.trait
		}
	}
	return all
}

// tiledata.mul holds the kinds of land and then those of items, in groups
// behind a header. An entry begins with its flags, which newer files have twice
// as wide.
const (
	landKinds    = 0x4000
	mostItems    = 0x10000
	groupHeader  = 4
	groupEntries = 32

	wideFlagsFrom = 3_188_736 // bytes in the file

	// These count from the end of the flags.
	landEntrySize = 22
	itemEntrySize = 33
	itemWeightAt  = 0
	itemLayerAt   = 1
	itemHeightAt  = 12
	itemNameAt    = 13
)

type tileData struct {
	land   [landKinds]landKind
	items  []Tile
	solids []solid // each item as a static at height 0
}

func (t *tileData) item(graphic uint16) Tile {
	if int(graphic) >= len(t.items) {
		return Tile{}
	}
	return t.items[graphic]
}

func (t *tileData) solid(graphic uint16) solid {
	if int(graphic) >= len(t.solids) {
		return solid{}
	}
	return t.solids[graphic]
}

// readTileData takes a function that says which textures the client has.
func readTileData(f file, hasTexture func(id uint16) bool) (*tileData, error) {
	flagsSize := 4
	if f.Size() >= wideFlagsFrom {
		flagsSize = 8
	}
	land := entries{size: flagsSize + landEntrySize}
	items := entries{start: land.end(landKinds), size: flagsSize + itemEntrySize}

	if f.Size() > int64(items.end(mostItems)) && f.Size() < wideFlagsFrom {
		return nil, f.need(wideFlagsFrom) // Too long for an old file, so a new one cut short.
	}
	// The file does not count its items, but they fill whole groups.
	itemCount := groupEntries
	for itemCount < mostItems && int64(items.end(itemCount)) < f.Size() {
		itemCount += groupEntries
	}
	if err := f.need(int64(items.end(itemCount))); err != nil {
		return nil, err
	}
	data := make([]byte, items.end(itemCount))
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, f.errorf("%w", err)
	}

	t := &tileData{items: make([]Tile, itemCount), solids: make([]solid, itemCount)}
	for id := range t.land {
		entry := data[land.at(id):]
		flags, texture := TileFlags(binary.LittleEndian.Uint32(entry)), binary.LittleEndian.Uint16(entry[flagsSize:])
		switch {
		case id == 2 || id == 0x1db || 0x1ae <= id && id <= 0x1b5:
			t.land[id] = landAbsent
		case flags&Impassable != 0 && flags&Wet != 0:
			t.land[id] = landWater
		case flags&Impassable != 0:
			t.land[id] = landImpassable
		case !hasTexture(texture) || texture == 0 && flags&Wet != 0:
			t.land[id] = landOpenFlat
		}
	}
	for id := range t.items {
		entry := data[items.at(id):]
		fields := entry[flagsSize:][:itemEntrySize]
		tile := Tile{
			Name:   tileName(fields[itemNameAt:]),
			Flags:  TileFlags(binary.LittleEndian.Uint32(entry)),
			Weight: fields[itemWeightAt], Layer: uo.Layer(fields[itemLayerAt]), Height: fields[itemHeightAt],
		}
		t.items[id] = tile
		t.solids[id] = solid{height: tile.Height, traits: tile.traits() | frameSides[uint16(id)]}
	}
	return t, nil
}

// tileName returns the singular of a name. The file gives a plural's ending
// between per cent signs, and the singular's after a slash: "loa%ves/f%".
func tileName(field []byte) string {
	field, _, _ = bytes.Cut(field, []byte{0})
	if len(field) == 0 {
		return ""
	}
	name, _ := charmap.Windows1252.NewDecoder().String(string(field)) // Every byte has a character.
	stem, rest, _ := strings.Cut(name, "%")
	endings, rest, _ := strings.Cut(rest, "%")
	_, singular, _ := strings.Cut(endings, "/")
	return strings.TrimSpace(stem + singular + rest)
}

// entries locates the entries of one half of the file.
type entries struct{ start, size int }

func (e entries) at(id int) int     { return e.start + (id/groupEntries+1)*groupHeader + id*e.size }
func (e entries) end(count int) int { return e.at(count-1) + e.size }
