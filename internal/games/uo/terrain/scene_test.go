package terrain

import (
	"slices"
	"testing"

	tt "github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/protocol/uo"
)

// sceneWith puts items on tile 8, 7.
func sceneWith(m *Map, items ...Obstacle) *Scene {
	return NewScene(m, func(x, y int, into []Obstacle) []Obstacle {
		if x != 8 || y != 7 {
			return into
		}
		return append(into, items...)
	})
}

func TestItemsBlockOrBearAStep(t *testing.T) {
	const blocked = 999
	m := loadTiny(t, nil, nil)
	for name, c := range map[string]struct {
		item Obstacle
		want int
	}{
		"a door":          {Obstacle{Graphic: tt.Door}, blocked},
		"a door upstairs": {Obstacle{Graphic: tt.Door, Z: 20}, 0},
		"bread":           {Obstacle{Graphic: tt.Bread, Movable: true}, 0},
		"a fixed step":    {Obstacle{Graphic: tt.Step}, 2},
		"a movable step":  {Obstacle{Graphic: tt.Step, Movable: true}, blocked},
	} {
		to, ok := sceneWith(m, c.item).Step(Point{7, 7, 0}, uo.DirectionEast)
		if ok != (c.want != blocked) || ok && to.Z != c.want {
			t.Errorf("%s: got %v, %t", name, to, ok)
		}
	}
}

func TestASceneDoesNotAllocate(t *testing.T) {
	m := loadTiny(t, nil, []tt.Tile{there(0, tt.Floor)})
	s := sceneWith(m, Obstacle{Graphic: tt.Bread, Movable: true})
	allocations := testing.AllocsPerRun(10, func() {
		m.Step(Point{7, 7, 0}, uo.DirectionSoutheast)
		s.Step(Point{7, 7, 0}, uo.DirectionSoutheast)
		s.LineOfSight(Point{5, 7, 14}, Point{10, 7, 14})
		s.DropPoint(8, 7, 0)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestLineOfSight(t *testing.T) {
	type tiles = []tt.Tile
	eye, across := Point{6, 7, EyeHeight}, Point{10, 7, EyeHeight}
	for name, c := range map[string]struct {
		land, statics tiles
		items         []Obstacle
		to            Point
		want          bool
	}{
		"over grass":            {to: across, want: true},
		"to the ground":         {to: Point{10, 9, 0}, want: true},
		"to one's feet":         {to: Point{6, 7, 0}, want: true},
		"through a wall":        {statics: tiles{there(0, tt.Wall)}, to: across},
		"past a wall":           {statics: tiles{there(0, tt.Wall)}, to: Point{10, 11, EyeHeight}, want: true},
		"at a wall":             {statics: tiles{there(0, tt.Wall)}, to: Point{8, 7, 5}, want: true},
		"through a fence":       {statics: tiles{there(0, tt.Fence)}, to: across, want: true},
		"through a door":        {items: []Obstacle{{Graphic: tt.Door}}, to: across},
		"through a hill":        {land: corners(0, 30, 30, 30, 30), to: across},
		"through the ceiling":   {statics: tiles{at(6, 7, 20, tt.Floor)}, to: Point{6, 7, 34}},
		"under the upper floor": {statics: tiles{there(20, tt.Floor)}, to: across, want: true},
	} {
		s := sceneWith(loadTiny(t, c.land, c.statics), c.items...)
		if there, back := s.LineOfSight(eye, c.to), s.LineOfSight(c.to, eye); there != c.want || back != c.want {
			t.Errorf("%s: got %t, and %t the other way", name, there, back)
		}
	}
}

func TestDropPoint(t *testing.T) {
	const refused = 999
	type tiles = []tt.Tile
	for name, c := range map[string]struct {
		land, statics tiles
		items         []Obstacle
		want          int
	}{
		"on grass":             {},
		"on water":             {land: tiles{there(0, tt.Water)}, want: refused},
		"in a wall":            {statics: tiles{there(0, tt.Wall)}, want: refused},
		"on a table":           {statics: tiles{there(0, tt.Table)}, want: 2},
		"under a ceiling":      {statics: tiles{there(20, tt.Floor)}},
		"on a hat":             {items: []Obstacle{{Graphic: tt.Hat, Movable: true}}, want: 1},
		"on a pile too high":   {items: []Obstacle{{Graphic: tt.Hat, Z: 16, Movable: true}}, want: 16},
		"under a hat upstairs": {items: []Obstacle{{Graphic: tt.Hat, Z: 20, Movable: true}}},
	} {
		p, ok := sceneWith(loadTiny(t, c.land, c.statics), c.items...).DropPoint(8, 7, 0)
		if ok != (c.want != refused) || ok && p != (Point{8, 7, c.want}) {
			t.Errorf("%s: got %v, %t", name, p, ok)
		}
	}
}

func TestDoorwaysAreFoundBetweenFrames(t *testing.T) {
	m := loadTiny(t, nil, []tt.Tile{
		at(1, 1, 0, tt.WestFrame), at(3, 1, 1, tt.EastFrame),
		at(6, 1, 0, tt.WestFrame), at(9, 1, 0, tt.EastFrame),
		at(12, 6, 0, tt.NorthFrame), at(12, 9, 0, tt.SouthFrame),
		at(1, 4, 0, tt.WestFrame), at(2, 4, 0, tt.Table), at(3, 4, 0, tt.EastFrame), // The gap is filled.
		at(1, 6, 0, tt.WestFrame), at(3, 6, 20, tt.EastFrame), // They are on different floors.
		at(23, 15, 0, tt.WestFrame),
	})
	want := []Doorway{
		{Point{2, 1, 0}, DoorWestCW},
		{Point{7, 1, 0}, DoorWestCW}, {Point{8, 1, 0}, DoorEastCCW},
		{Point{12, 7, 0}, DoorNorthCCW}, {Point{12, 8, 0}, DoorSouthCW},
	}
	if got := m.Doorways(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
