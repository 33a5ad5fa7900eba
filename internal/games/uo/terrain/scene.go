package terrain

import (
	"math"
	"slices"
)

// EyeHeight is how far above their feet people see from.
const EyeHeight = 14

// An Obstacle is an item that lies on a tile. The tile data says whether it is in the way.
type Obstacle struct {
	Graphic uint16
	Z       int
	Movable bool // It can block a step, but bears nobody.
}

// A Scene is a map with the items that lie on it. It keeps its buffers between
// calls, so only one goroutine may use it at a time.
type Scene struct {
	m       *Map
	itemsAt func(x, y int, into []Obstacle) []Obstacle
	items   []Obstacle
	solids  []solid
}

// NewScene takes a function that appends the items on a tile to a slice.
func NewScene(m *Map, itemsAt func(x, y int, into []Obstacle) []Obstacle) *Scene {
	return &Scene{m: m, itemsAt: itemsAt}
}

// solidsAt returns the statics of a tile and then its items, in a slice that the next call reuses.
func (s *Scene) solidsAt(x, y int) []solid {
	statics := s.m.staticsAt(x, y)
	if s.itemsAt == nil {
		return statics
	}
	s.items = s.itemsAt(x, y, s.items[:0])
	if len(s.items) == 0 {
		return statics
	}
	s.solids = append(s.solids[:0], statics...)
	for _, item := range s.items {
		solid := s.m.tiles.solid(item.Graphic)
		solid.z = int8(item.Z)
		if item.Movable && solid.has(surface) {
			solid.traits |= impassable
		}
		s.solids = append(s.solids, solid)
	}
	return s.solids
}

// LineOfSight reports whether nothing hides one point from the other. The answer
// is the same both ways. Add [EyeHeight] to the height of whoever looks or is looked at.
func (s *Scene) LineOfSight(from, to Point) bool {
	if s.m.IsLevel() {
		return true
	}
	if from.X > to.X || from.X == to.X && from.Y > to.Y {
		from, to = to, from
	}
	steps := from.Distance(to)
	if steps == 0 {
		return !s.hides(from.X, from.Y, min(from.Z, to.Z), max(from.Z, to.Z), from, to)
	}
	// The line is measured in half steps, since it enters and leaves each tile half a step from its middle.
	along := func(a, b, halves int) int {
		halves = min(max(halves, 0), 2*steps)
		return a + int(math.Round(float64((b-a)*halves)/float64(2*steps)))
	}
	for step := range steps + 1 {
		x, y := along(from.X, to.X, 2*step), along(from.Y, to.Y, 2*step)
		enters, leaves := along(from.Z, to.Z, 2*step-1), along(from.Z, to.Z, 2*step+1)
		if s.hides(x, y, min(enters, leaves), max(enters, leaves), from, to) {
			return false
		}
	}
	return true
}

// hides reports whether something on a tile stops a line that crosses it between
// two heights. What an end of the line rests on or is part of does not.
func (s *Scene) hides(x, y, low, high int, from, to Point) bool {
	stops := func(bottom, top int) bool {
		touches := func(end Point) bool { return end.X == x && end.Y == y && bottom <= end.Z+1 && top >= end.Z }
		return bottom <= high+1 && top >= low && !touches(from) && !touches(to)
	}
	if g := s.m.groundAt(x, y); g.kind != landAbsent && stops(g.low, g.top) {
		return true
	}
	return slices.ContainsFunc(s.solidsAt(x, y), func(s solid) bool { return s.has(opaque) && stops(s.bottom(), s.stand()) })
}

// DropPoint returns where an item comes to lie when someone who stands at height z
// puts it on a tile: on the highest surface that they can reach, above what is there.
func (s *Scene) DropPoint(x, y, z int) (Point, bool) {
	if on := s.m.Contains(x, y); !on || s.m.IsLevel() {
		return Point{x, y, z}, on
	}
	reach := min(z+PersonHeight, math.MaxInt8)
	rest := math.MinInt
	if g := s.m.groundAt(x, y); g.kind.isOpen() && g.centre <= reach {
		rest = g.centre
	}
	solids := s.solidsAt(x, y)
	for _, table := range solids {
		if table.has(surface) && table.stand() <= reach {
			rest = max(rest, table.stand())
		}
	}
	surrounds := func(s solid) bool { return s.has(impassable|surface) && s.bottom() <= rest && rest < s.stand() }
	if rest == math.MinInt || slices.ContainsFunc(solids, surrounds) {
		return Point{}, false
	}
	top := rest
	for _, item := range s.items {
		if item.Movable && rest <= item.Z && item.Z <= reach {
			top = max(top, item.Z+max(int(s.m.tiles.solid(item.Graphic).height), 1))
		}
	}
	return Point{x, y, min(top, reach)}, true
}
