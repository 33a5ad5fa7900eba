package world

import (
	"iter"
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
)

const (
	// sectorSide is near the range of sight: smaller sectors would be more to visit,
	// and larger ones would hold more that is too far away.
	sectorSide = 16
	// wakeDistance is how many sectors round a player's own have creatures that think.
	wakeDistance = 2
)

// A facet is one map with all that is on it. It finds what is near a point at a
// cost to which the rest of the map adds nothing.
type facet struct {
	*terrain.Map
	// The scenes are the map with the items on it. That of ghosts has no doors.
	scene, ghostScene *terrain.Scene

	columns, rows int
	sectors       []*sector // nil where there is nothing
	playersNear   []int32   // by sector: the players who keep it awake

	teleporters map[tile][]teleporter
	dormant     map[tile][]*spawner // by area; see addDormant
}

type tile struct{ x, y int }

type sector struct {
	players, creatures []*mobile
	items              []*item
}

func newFacet(m *terrain.Map) *facet {
	columns, rows := (m.Width+sectorSide-1)/sectorSide, (m.Height+sectorSide-1)/sectorSide
	f := &facet{
		Map: m, columns: columns, rows: rows,
		sectors:     make([]*sector, columns*rows),
		playersNear: make([]int32, columns*rows),
		teleporters: make(map[tile][]teleporter),
		dormant:     make(map[tile][]*spawner),
	}
	f.scene = terrain.NewScene(m, f.obstacles(true))
	f.ghostScene = terrain.NewScene(m, f.obstacles(false))
	return f
}

func (f *facet) obstacles(withDoors bool) func(x, y int, into []terrain.Obstacle) []terrain.Obstacle {
	return func(x, y int, into []terrain.Obstacle) []terrain.Obstacle {
		if !f.Contains(x, y) {
			return into
		}
		s := f.sectors[f.index(terrain.Point{X: x, Y: y})]
		if s == nil {
			return into
		}
		for _, it := range s.items {
			if it.at.X == x && it.at.Y == y && (withDoors || !it.isDoor()) {
				into = append(into, terrain.Obstacle{Graphic: it.graphic, Z: it.at.Z, Movable: !it.fixed})
			}
		}
		return into
	}
}

func (f *facet) index(at terrain.Point) int { return at.Y/sectorSide*f.columns + at.X/sectorSide }

func (f *facet) sectorAt(at terrain.Point) *sector {
	i := f.index(at)
	if f.sectors[i] == nil {
		f.sectors[i] = new(sector)
	}
	return f.sectors[i]
}

// freeIfEmpty keeps memory from growing with all the ground that was ever walked.
func (f *facet) freeIfEmpty(at terrain.Point) {
	if s := f.sectorAt(at); len(s.players)+len(s.creatures)+len(s.items) == 0 {
		f.sectors[f.index(at)] = nil
	}
}

func without[T comparable](list []T, member T) []T {
	if i := slices.Index(list, member); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}

func (f *facet) addItem(it *item) {
	s := f.sectorAt(it.at.Point)
	s.items = append(s.items, it)
}

func (f *facet) removeItem(it *item) {
	s := f.sectorAt(it.at.Point)
	s.items = without(s.items, it)
	f.freeIfEmpty(it.at.Point)
}

// addMobile wakes the creatures round a player.
func (f *facet) addMobile(m *mobile) {
	s := f.sectorAt(m.Point)
	if m.creature != nil {
		s.creatures = append(s.creatures, m)
		return
	}
	s.players = append(s.players, m)
	for i := range f.indexesNear(m.Point, wakeDistance*sectorSide) {
		f.playersNear[i]++
		if near := f.sectors[i]; near != nil && f.playersNear[i] == 1 {
			for _, sleeper := range near.creatures {
				sleeper.wake()
			}
		}
	}
}

func (f *facet) removeMobile(m *mobile) {
	s := f.sectorAt(m.Point)
	if m.creature != nil {
		s.creatures = without(s.creatures, m)
	} else {
		s.players = without(s.players, m)
		for i := range f.indexesNear(m.Point, wakeDistance*sectorSide) {
			f.playersNear[i]--
		}
	}
	f.freeIfEmpty(m.Point)
}

// moveMobile changes the mobile's point, and reports whether that is in another sector.
func (f *facet) moveMobile(m *mobile, to terrain.Point) (crossed bool) {
	if f.index(m.Point) == f.index(to) {
		m.Point = to
		return false
	}
	f.removeMobile(m)
	m.Point = to
	f.addMobile(m)
	return true
}

func (f *facet) awakeAt(at terrain.Point) bool { return f.playersNear[f.index(at)] > 0 }

// indexesNear yields the index of each sector that has a tile within the distance.
func (f *facet) indexesNear(at terrain.Point, distance int) iter.Seq[int] {
	return func(yield func(int) bool) {
		left, right := max(at.X-distance, 0)/sectorSide, min((at.X+distance)/sectorSide, f.columns-1)
		top, bottom := max(at.Y-distance, 0)/sectorSide, min((at.Y+distance)/sectorSide, f.rows-1)
		for row := top; row <= bottom; row++ {
			for column := left; column <= right; column++ {
				if !yield(row*f.columns + column) {
					return
				}
			}
		}
	}
}

// sectorsNear yields the sectors that hold anything and have a tile within the distance.
// A loop over it, or over one of the three below, must not move anything.
func (w *World) sectorsNear(at Place, distance int) iter.Seq[*sector] {
	return func(yield func(*sector) bool) {
		f := w.facets[at.Map]
		for i := range f.indexesNear(at.Point, distance) {
			if s := f.sectors[i]; s != nil && !yield(s) {
				return
			}
		}
	}
}

func (w *World) playersNear(at Place, distance int) iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for s := range w.sectorsNear(at, distance) {
			for _, m := range s.players {
				if m.Distance(at.Point) <= distance && !yield(m.player) {
					return
				}
			}
		}
	}
}

// mobilesNear yields both creatures and players.
func (w *World) mobilesNear(at Place, distance int) iter.Seq[*mobile] {
	return func(yield func(*mobile) bool) {
		for s := range w.sectorsNear(at, distance) {
			for _, list := range [...][]*mobile{s.creatures, s.players} {
				for _, m := range list {
					if m.Distance(at.Point) <= distance && !yield(m) {
						return
					}
				}
			}
		}
	}
}

func (w *World) itemsNear(at Place, distance int) iter.Seq[*item] {
	return func(yield func(*item) bool) {
		for s := range w.sectorsNear(at, distance) {
			for _, it := range s.items {
				if it.at.Distance(at.Point) <= distance && !yield(it) {
					return
				}
			}
		}
	}
}

// nearest returns the nearest other mobile within the distance that suits, or nil.
func (m *mobile) nearest(distance int, suits func(*mobile) bool) (found *mobile) {
	for other := range m.world.mobilesNear(m.Place, distance) {
		if other != m && (found == nil || m.Distance(other.Point) < m.Distance(found.Point)) && suits(other) {
			found = other
		}
	}
	return found
}

// sameFloor reports whether two heights on one tile are near enough for a person to span both.
// Without map files the heights mean nothing, and every two are.
func (f *facet) sameFloor(a, b int) bool { return f.IsLevel() || max(a-b, b-a) < terrain.PersonHeight }

// occupied reports whether a living mobile stands at the place.
func (w *World) occupied(at Place) bool {
	for m := range w.mobilesNear(at, 0) {
		if !m.dead() && w.facets[at.Map].sameFloor(m.Z, at.Z) {
			return true
		}
	}
	return false
}

// standingPlace returns the place to stand on a tile that is nearest to the height given.
func (w *World) standingPlace(at Place) (Place, bool) {
	if !w.config.Atlas.Contains(at) {
		return at, false
	}
	point, ok := w.facets[at.Map].scene.Settle(at.Point)
	if !ok {
		return at, false
	}
	return Place{Map: at.Map, Point: point}, true
}
