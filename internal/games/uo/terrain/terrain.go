// Package terrain reads the map files of an Ultima Online installation, and
// decides where a player can walk. None of it has been tried on real files.
package terrain

import (
	"cmp"
	"slices"
)

// A Point is a tile, and a height on it.
type Point struct{ X, Y, Z int }

// Distance counts the steps between two tiles, whatever their heights.
func (p Point) Distance(q Point) int { return max(abs(p.X-q.X), abs(p.Y-q.Y)) }

func abs(n int) int { return max(n, -n) }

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
	return Atlas{{Name: facets[0].name, Width: facets[0].width, Height: facets[0].height}}
}

// A Map holds all that walking needs in memory, so that a step never waits for
// the disk. It does not change, and is safe for concurrent use.
type Map struct {
	Name          string
	Width, Height int // in tiles

	blocks  []block     // by columns; nil on level ground
	land    []landBlock // each only once, since much of a map is the same sea
	statics []static    // by block, then by cell, then as in the file
}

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
	landOpen landKind = iota
	landImpassable
	landAbsent // a hole, as at the mouth of a cave
)

// A static is a fixed item that can be stood on or is in the way.
type static struct {
	cell uint8
	z    int8
	item
}

// An item is what the tile data says of one kind of static.
type item struct {
	height                      uint8
	impassable, surface, bridge bool
}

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

func (m *Map) staticsAt(x, y int) []static {
	b, cell := m.locate(x, y)
	inBlock := m.statics[b.firstStatic:b.endStatic]
	byCell := func(s static, cell uint8) int { return cmp.Compare(s.cell, cell) }
	first, _ := slices.BinarySearchFunc(inBlock, cell, byCell)
	end, _ := slices.BinarySearchFunc(inBlock, cell+1, byCell)
	return inBlock[first:end]
}
