package terrain

import (
	"math"
	"slices"

	"github.com/retrowire/retrowire/protocol/uo"
)

// The client predicts each step with these figures and the rule in this file,
// and an acknowledgment holds no height. A server that differs drifts unseen.
const (
	PersonHeight = 16
	climb        = 2
)

// Step returns where one step from a point leads, if it can be taken. It knows
// the land and the statics alone; [Scene.Step] also knows the items.
func (m *Map) Step(from Point, direction uo.Direction) (to Point, ok bool) {
	return (&Scene{m: m}).Step(from, direction)
}

// Settle is [Scene.Settle] on a map with no items.
func (m *Map) Settle(p Point) (Point, bool) { return (&Scene{m: m}).Settle(p) }

// Ground returns the place to stand on a tile that is nearest to its land, and so
// is neither a roof nor a cellar.
func (m *Map) Ground(x, y int) (Point, bool) {
	p := Point{X: x, Y: y}
	if !m.IsLevel() {
		p.Z = m.groundAt(x, y).centre
	}
	return m.Settle(p)
}

// Step returns where one step from a point on the map leads, if it can be taken.
func (s *Scene) Step(from Point, direction uo.Direction) (to Point, ok bool) {
	footing := s.footingAt(from)
	toward := func(direction uo.Direction) (Point, bool) {
		dx, dy := direction.Offset()
		return s.enter(Point{from.X + dx, from.Y + dy, from.Z}, footing)
	}
	to, ok = toward(direction)
	if diagonal := direction%2 == 1; ok && diagonal {
		_, left := toward(direction - 1)
		_, right := toward(direction + 1)
		ok = left && right
	}
	return to, ok
}

// Settle returns the place to stand on p's tile that is nearest to p, for
// someone who arrives there without walking.
func (s *Scene) Settle(p Point) (Point, bool) {
	return s.enter(p, footing{base: math.MinInt8, reach: math.MaxInt8})
}

// SettleLow is [Scene.Settle] for someone who must be on p's floor or on the land. The place nearest to
// the foot of a wall is the floor or the roof above it, which may have no way down.
func (s *Scene) SettleLow(p Point) (Point, bool) {
	at, ok := s.Settle(p)
	if !ok || s.m.IsLevel() {
		return at, ok
	}
	return at, abs(at.Z-p.Z) < PersonHeight || abs(at.Z-s.m.groundAt(p.X, p.Y).centre) < PersonHeight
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
	if cell.kind == landOpenFlat {
		flatter = 2 * north
	}
	return ground{
		kind:   cell.kind,
		low:    min(north, east, south, west),
		centre: flatter >> 1, // Rounds down, where division would round to zero.
		top:    max(north, east, south, west),
	}
}

func (s solid) bottom() int { return int(s.z) }
func (s solid) top() int    { return int(s.z) + int(s.height) }

// stand is the height of someone on the solid: halfway up, on stairs.
func (s solid) stand() int {
	if s.has(bridge) {
		return s.bottom() + int(s.height)/2
	}
	return s.top()
}

// edge is the height that one must climb to get onto the solid.
func (s solid) edge() int {
	if s.has(bridge) {
		return s.bottom()
	}
	return s.top()
}

// bears reports whether one can stand on the solid.
func (s solid) bears() bool { return s.has(surface) && !s.has(impassable) }

// buries reports whether the land covers the solid, for someone whose head would be so high.
func (g ground) buries(s solid, head int) bool {
	if g.kind == landAbsent || s.stand() >= g.centre || g.low >= head {
		return false
	}
	// A ramp whose foot is nearly level with a shore still leads over the water.
	return g.kind.isOpen() || s.bottom()+min(int(s.height), climb) < g.centre
}

// A footing spans what someone stands on, from its lowest to its highest.
type footing struct{ base, reach int }

func (s *Scene) footingAt(p Point) footing {
	f, level := footing{base: p.Z, reach: p.Z}, math.MinInt
	if s.m.IsLevel() {
		return f
	}
	if g := s.m.groundAt(p.X, p.Y); g.kind.isOpen() && g.centre <= p.Z {
		f, level = footing{base: g.low, reach: max(g.top, p.Z)}, g.centre
	}
	for _, under := range s.solidsAt(p.X, p.Y) {
		if under.has(surface) && level <= under.stand() && under.stand() <= p.Z {
			f, level = footing{base: under.bottom(), reach: max(f.reach, under.top())}, under.stand()
		}
	}
	return f
}

// enter picks, of the heights on p's tile that can be reached from the footing,
// the nearest to p.
func (s *Scene) enter(p Point, from footing) (best Point, found bool) {
	if on := s.m.Contains(p.X, p.Y); !on || s.m.IsLevel() {
		return p, on
	}
	g, solids := s.m.groundAt(p.X, p.Y), s.solidsAt(p.X, p.Y)
	head := func(z int) int { return max(from.base, z) + PersonHeight }
	offer := func(z int) {
		inTheWay := func(s solid) bool { return s.has(impassable|surface) && s.stand() > z && s.bottom() < head(z) }
		// Packets have no room for a greater height.
		if z <= math.MaxInt8 && (!found || nearer(z, best.Z, p.Z)) && !slices.ContainsFunc(solids, inTheWay) {
			best, found = Point{p.X, p.Y, z}, true
		}
	}
	for _, floor := range solids {
		if floor.bears() && !g.buries(floor, head(floor.stand())) && from.reach+climb >= floor.edge() {
			offer(floor.stand())
		}
	}
	if g.kind.isOpen() && from.reach+climb >= g.low {
		offer(g.centre)
	}
	return best, found
}

// nearer reports whether a is nearer to z than b is, or as near and lower.
func nearer(a, b, z int) bool { return abs(a-z) < abs(b-z) || abs(a-z) == abs(b-z) && a < b }
