package terrain

import "github.com/retrowire/retrowire/protocol/uo"

// Float returns the surface of the water on p's tile, if that is open water with nothing built on it.
// Level ground cannot tell water from land, and lets anything float.
func (m *Map) Float(p Point) (Point, bool) {
	if on := m.Contains(p.X, p.Y); !on || m.IsLevel() {
		return p, on
	}
	g := m.groundAt(p.X, p.Y)
	return Point{p.X, p.Y, g.centre}, g.kind == landWater && len(m.staticsAt(p.X, p.Y)) == 0
}

// Swim is [Map.Step] for what lives in the water.
func (m *Map) Swim(from Point, direction uo.Direction) (to Point, ok bool) {
	dx, dy := direction.Offset()
	return m.Float(Point{from.X + dx, from.Y + dy, from.Z})
}
