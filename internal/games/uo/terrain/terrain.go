// Package terrain reads the map files of an Ultima Online installation, and
// decides where one can walk, see and put things down. None of it has been tried
// on real files.
package terrain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/protocol/uo"
)

// facets lists the maps by their numbers in file names and in packets.
var facets = [...]facet{
	{name: "Felucca", width: 7168, height: 4096, oldWidth: 6144},
	{name: "Trammel", width: 7168, height: 4096, oldWidth: 6144},
	{name: "Ilshenar", width: 2304, height: 1600},
	{name: "Malas", width: 2560, height: 2048},
	{name: "Tokuno", width: 1448, height: 1448},
	{name: "Ter Mur", width: 1280, height: 4096},
}

type facet struct {
	name          string
	width, height int
	oldWidth      int // in the files of older clients, if it has grown since
}

// MapName returns the name of a map by its number, or "" if there is no such map.
func MapName(number int) string {
	if number >= len(facets) {
		return ""
	}
	return facets[number].name
}

// An Atlas holds the maps by number. Map 0 is always there, and any other may
// be nil.
type Atlas [len(facets)]*Map

// Level returns the world that needs no files: map 0 alone, on which every step
// succeeds and keeps its height.
func Level() Atlas {
	return Atlas{{Name: facets[0].name, Width: facets[0].width, Height: facets[0].height, tiles: new(tileData)}}
}

// Contains reports whether the place is on a map that the atlas has.
func (a Atlas) Contains(p Place) bool {
	return int(p.Map) < len(a) && a[p.Map] != nil && a[p.Map].Contains(p.X, p.Y)
}

// Tile returns what the tile data says of an item's graphic. It is the zero Tile
// for a graphic that the file lacks, and for all when there are no files.
func (a Atlas) Tile(graphic uint16) Tile { return a[uo.MapFelucca].tiles.item(graphic) }

// Report describes what was loaded, in a line for each map.
func (a Atlas) Report() []string {
	if a[uo.MapFelucca].IsLevel() {
		return []string{"no map files: the world is level ground, with no walls or doors"}
	}
	var lines []string
	for number, m := range a {
		if m != nil {
			lines = append(lines, fmt.Sprintf("map %d, %s: %d by %d tiles; statics that bear or block: %d; doors in them: %d",
				number, m.Name, m.Width, m.Height, len(m.statics), len(m.Doorways())))
		}
	}
	if a[uo.MapFelucca].Radar() == nil {
		lines = append(lines, "no "+radarFile+": the console's map does not show the land")
	}
	return lines
}

// A Map holds all that walking needs in memory, so that a step never waits for
// the disk. It does not change, and is safe for concurrent use.
type Map struct {
	Name          string
	Width, Height int // in tiles

	tiles   *tileData
	blocks  []block     // by columns; nil on level ground
	land    []landBlock // each only once, since much of a map is the same sea
	statics []solid     // by block, then by cell, then as in the file
	radar   *radar      // nil without the radar's colours
}

// IsLevel reports whether the map has no files behind it, and so knows no heights.
func (m *Map) IsLevel() bool { return m.blocks == nil }

// The files cut a map into square blocks of cells.
const (
	blockSide  = 8
	blockCells = blockSide * blockSide
)

type block struct {
	land                   uint32
	firstStatic, endStatic uint32
}

type landBlock [blockCells]landCell

type landCell struct {
	z    int8
	kind landKind
}

type landKind uint8

const (
	landOpen     landKind = iota
	landOpenFlat          // It has no texture, so ClassicUO does not slope it.
	landImpassable
	landWater
	landAbsent // a hole, as at the mouth of a cave
)

func (k landKind) isOpen() bool { return k == landOpen || k == landOpenFlat }

// A solid is a static or an item, reduced to what walking, sight and doors ask of it.
type solid struct {
	cell   uint8 // of a static, in its block
	z      int8
	height uint8
	traits traits
}

type traits uint8

const (
	impassable traits = 1 << iota
	surface
	bridge
	opaque
	westFrame
	eastFrame
	northFrame
	southFrame
)

// has reports whether the solid has any of the traits.
func (s solid) has(t traits) bool { return s.traits&t != 0 }

// Contains reports whether the tile is on the map.
func (m *Map) Contains(x, y int) bool { return x >= 0 && y >= 0 && x < m.Width && y < m.Height }

func (m *Map) locate(x, y int) (b block, cell uint8) {
	return m.blocks[x/blockSide*(m.Height/blockSide)+y/blockSide], uint8(y%blockSide*blockSide + x%blockSide)
}

// landAt gives height 0 past the edge, where the last tiles have corners.
func (m *Map) landAt(x, y int) landCell {
	if !m.Contains(x, y) {
		return landCell{kind: landAbsent}
	}
	b, cell := m.locate(x, y)
	return m.land[b.land][cell]
}

// staticsAt returns a part of the map's own slice, which must not be changed.
func (m *Map) staticsAt(x, y int) []solid {
	if m.IsLevel() || !m.Contains(x, y) {
		return nil
	}
	b, cell := m.locate(x, y)
	inBlock := m.statics[b.firstStatic:b.endStatic]
	byCell := func(s solid, cell uint8) int { return cmp.Compare(s.cell, cell) }
	first, _ := slices.BinarySearchFunc(inBlock, cell, byCell)
	end, _ := slices.BinarySearchFunc(inBlock, cell+1, byCell)
	return inBlock[first:end]
}
