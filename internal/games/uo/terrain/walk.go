package terrain

import (
	"math"
	"slices"

	"github.com/retrowire/retrowire/protocol/uo"
)

// The client predicts each step with these figures and the rule in this file,
// and an acknowledgment holds no height. A server that differs drifts unseen.
const (
	playerHeight = 16
	climb        = 2
)

// Step returns where one step from a point on the map leads, if it can be taken.
func (m *Map) Step(from Point, direction uo.Direction) (to Point, ok bool) {
	footing := m.footingAt(from)
	toward := func(direction uo.Direction) (Point, bool) {
		dx, dy := direction.Offset()
		return m.enter(Point{from.X + dx, from.Y + dy, from.Z}, footing)
	}
	to, ok = toward(direction)
	if diagonal := direction%2 == 1; ok && diagonal {
		_, left := toward(direction - 1)
		_, right := toward(direction + 1)
		ok = left && right
	}
	return to, ok
}

// Settle returns the place to stand on p's tile that is nearest to p, for a
// player who arrives there without walking.
func (m *Map) Settle(p Point) (Point, bool) {
	return m.enter(p, footing{base: math.MinInt8, reach: math.MaxInt8})
}

// A ground is the land of one tile, which slopes between its four corners.
type ground struct {
	kind             landKind
	low, centre, top int
}

func (m *Map) groundAt(x, y int) ground {
	cell := m.landAt(x, y)
	north, south := int(cell.z), int(m.landAt(x+1, y+1).z)
	east, west := int(m.landAt(x+1, y).z), int(m.landAt(x, y+1).z)
	flatter := north + south
	if abs(east-west) < abs(north-south) {
		flatter = east + west
	}
	return ground{
		kind:   cell.kind,
		low:    min(north, east, south, west),
		centre: flatter >> 1, // Rounds down, where division would round to zero.
		top:    max(north, east, south, west),
	}
}

func (s static) bottom() int { return int(s.z) }
func (s static) top() int    { return int(s.z) + int(s.height) }

// stand is the height of a player on the static: halfway up, on stairs.
func (s static) stand() int {
	if s.bridge {
		return s.bottom() + int(s.height)/2
	}
	return s.top()
}

// edge is the height that a player must climb to get onto the static.
func (s static) edge() int {
	if s.bridge {
		return s.bottom()
	}
	return s.top()
}

// A footing spans what the player stands on, from its lowest to its highest.
type footing struct{ base, reach int }

func (m *Map) footingAt(p Point) footing {
	f, level := footing{base: p.Z, reach: p.Z}, math.MinInt
	if m.blocks == nil {
		return f
	}
	if g := m.groundAt(p.X, p.Y); g.kind == landOpen && g.centre <= p.Z {
		f, level = footing{base: g.low, reach: max(g.top, p.Z)}, g.centre
	}
	for _, s := range m.staticsAt(p.X, p.Y) {
		if s.surface && level <= s.stand() && s.stand() <= p.Z {
			f, level = footing{base: s.bottom(), reach: max(f.reach, s.top())}, s.stand()
		}
	}
	return f
}

// enter picks, of the heights on p's tile that can be reached from the footing,
// the nearest to p.
func (m *Map) enter(p Point, from footing) (best Point, found bool) {
	if on := m.Contains(p.X, p.Y); !on || m.blocks == nil {
		return p, on
	}
	g, statics := m.groundAt(p.X, p.Y), m.staticsAt(p.X, p.Y)
	head := func(z int) int { return max(from.base, z) + playerHeight }
	offer := func(z int) {
		inTheWay := func(s static) bool { return s.stand() > z && s.bottom() < head(z) }
		// Packets have no room for a greater height.
		if z <= math.MaxInt8 && (!found || nearer(z, best.Z, p.Z)) && !slices.ContainsFunc(statics, inTheWay) {
			best, found = Point{p.X, p.Y, z}, true
		}
	}
	for _, s := range statics {
		buried := g.kind != landAbsent && s.bottom()+min(int(s.height), climb) < g.centre &&
			s.stand() < g.centre && g.low < head(s.stand())
		if s.surface && !s.impassable && !buried && from.reach+climb >= s.edge() {
			offer(s.stand())
		}
	}
	if g.kind == landOpen && from.reach+climb >= g.low {
		offer(g.centre)
	}
	return best, found
}

// nearer reports whether a is nearer to z than b is, or as near and lower.
func nearer(a, b, z int) bool { return abs(a-z) < abs(b-z) || abs(a-z) == abs(b-z) && a < b }
