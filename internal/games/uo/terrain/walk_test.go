package terrain

import (
	"testing"

	tt "github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/protocol/uo"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var tinyFacet = facet{name: "Tiny", width: 24, height: 16}

// loadTiny reads a map of six blocks from files.
func loadTiny(t testing.TB, land, statics []tt.Tile) *Map {
	t.Helper()
	dir := t.TempDir()
	tt.WriteTileData(t, dir, 4)
	tt.Map{Width: tinyFacet.width, Height: tinyFacet.height, Land: land, Statics: statics}.Write(t, dir)
	atlas, err := Load(dir, Size{0, tinyFacet.width, tinyFacet.height})
	check(t, err)
	return atlas[0]
}

func at(x, y, z, kind int) tt.Tile { return tt.Tile{X: x, Y: y, Z: z, Kind: kind} }

// The steps of these tests lead from tile 7, 7 to tile 8, 7 in the next block.
func here(z, kind int) tt.Tile  { return at(7, 7, z, kind) }
func there(z, kind int) tt.Tile { return at(8, 7, z, kind) }

// corners shapes the land there. The first and the last are shared with here.
func corners(kind, north, east, south, west int) []tt.Tile {
	return []tt.Tile{there(north, kind), at(9, 7, east, 0), at(9, 8, south, 0), at(8, 8, west, 0)}
}

func TestAStepEast(t *testing.T) {
	const blocked = 999
	type tiles = []tt.Tile
	for name, c := range map[string]struct {
		land, statics tiles
		from, want    int
	}{
		"grass":                            {},
		"water":                            {land: tiles{there(0, tt.Water)}, want: blocked},
		"a hole":                           {land: tiles{there(0, tt.Hole)}, want: blocked},
		"land 0x1ae is a hole":             {land: tiles{there(0, 0x1ae)}, want: blocked},
		"land 0x1b5 is a hole":             {land: tiles{there(0, 0x1b5)}, want: blocked},
		"land 0x1b6 is none":               {land: tiles{there(0, 0x1b6)}},
		"land 0x1db is a hole":             {land: tiles{there(0, 0x1db)}, want: blocked},
		"a pier over water":                {land: tiles{there(0, tt.Water)}, statics: tiles{there(1, tt.Floor)}, want: 1},
		"a slope":                          {land: corners(0, 0, 11, 11, 0), want: 5},
		"a slope down rounds down":         {land: corners(0, 0, -11, -11, 0), want: -6},
		"the flatter diagonal, north":      {land: corners(0, 0, 20, 4, 0), want: 2},
		"the flatter diagonal, east":       {land: corners(0, 0, 6, 20, 0), want: 3},
		"a tie takes the north diagonal":   {land: corners(0, 0, 20, 10, 10), want: 5},
		"a slope reaches to its top":       {land: corners(0, 20, 20, 20, 20), from: 10, want: 20},
		"land out of reach":                {land: corners(0, 20, 20, 20, 20), want: blocked},
		"land without a texture is flat":   {land: corners(tt.Bare, 1, 11, 11, 0), want: 1},
		"a ramp half sunk in a slope":      {land: corners(0, 0, 6, 6, 0), statics: tiles{there(1, tt.Ramp)}, want: 3},
		"a wall":                           {statics: tiles{there(0, tt.Wall)}, want: blocked},
		"a wall on the next tile":          {statics: tiles{at(9, 7, 0, tt.Wall), at(8, 6, 0, tt.Wall)}},
		"a wall overhead":                  {statics: tiles{there(16, tt.Wall)}},
		"a wall at the forehead":           {statics: tiles{there(15, tt.Wall)}, want: blocked},
		"a wall that ends underfoot":       {statics: tiles{there(-20, tt.Wall)}},
		"flowers":                          {statics: tiles{there(0, tt.Flowers)}},
		"an item that has no tile data":    {statics: tiles{there(0, 0xfff0)}},
		"a step":                           {statics: tiles{there(0, tt.Step)}, want: 2},
		"a crate is too high":              {statics: tiles{there(0, tt.Crate)}, want: blocked},
		"a table is no surface to walk on": {statics: tiles{there(0, tt.Table)}, want: blocked},
		"stairs lift halfway":              {statics: tiles{there(0, tt.Stairs)}, want: 2},
		"stairs out of reach":              {statics: tiles{there(3, tt.Stairs)}, want: blocked},
		"from stairs to stairs":            {statics: tiles{here(0, tt.Stairs), there(5, tt.Stairs)}, from: 2, want: 7},
		"from stairs to a landing":         {statics: tiles{here(0, tt.Stairs), there(7, tt.Floor)}, from: 2, want: 7},
		"a landing out of reach":           {statics: tiles{here(0, tt.Stairs), there(8, tt.Floor)}, from: 2, want: blocked},
		"under an upper floor":             {statics: tiles{here(20, tt.Floor), there(20, tt.Floor)}},
		"on an upper floor":                {statics: tiles{here(20, tt.Floor), there(20, tt.Floor)}, from: 20, want: 20},
		"off a roof":                       {statics: tiles{here(100, tt.Floor)}, from: 100},
		"off a roof into a wall":           {statics: tiles{here(40, tt.Floor), there(40, tt.Wall)}, from: 40, want: blocked},
		"a floor buried in rock":           {land: corners(tt.Water, 0, 10, 10, 0), statics: tiles{there(0, tt.Floor)}, want: blocked},
		"a cave floor under a hole":        {land: corners(tt.Hole, 0, 10, 10, 0), statics: tiles{there(0, tt.Floor)}},
		"a cellar deep under the land":     {statics: tiles{here(-20, tt.Floor), there(-20, tt.Floor)}, from: -20, want: -20},
		"a cellar too shallow":             {statics: tiles{here(-15, tt.Floor), there(-15, tt.Floor)}, from: -15, want: blocked},
		"a height that no packet holds":    {land: tiles{there(0, tt.Water)}, statics: tiles{there(127, tt.Step)}, from: 127, want: blocked},
	} {
		t.Run(name, func(t *testing.T) {
			to, ok := loadTiny(t, c.land, c.statics).Step(Point{7, 7, c.from}, uo.DirectionEast)
			if want := (Point{8, 7, c.want}); ok != (c.want != blocked) || ok && to != want {
				t.Errorf("got %v, %t; want %v", to, ok, want)
			}
		})
	}
}

func TestADiagonalStepNeedsBothSides(t *testing.T) {
	m := loadTiny(t, nil, []tt.Tile{at(7, 6, 0, tt.Wall)})
	for direction, want := range []bool{false, false, true, true, true, true, true, false} {
		if _, ok := m.Step(Point{7, 7, 0}, uo.Direction(direction)|uo.DirectionRunning); ok != want {
			t.Errorf("%v: got %t", uo.Direction(direction), ok)
		}
	}
}

func TestEdgesBlock(t *testing.T) {
	for _, m := range []*Map{loadTiny(t, nil, nil), Level()[0]} {
		for direction := range uo.Direction(8) {
			_, fromFirst := m.Step(Point{}, direction)
			_, fromLast := m.Step(Point{m.Width - 1, m.Height - 1, 0}, direction+4)
			if want := uo.DirectionEast <= direction && direction <= uo.DirectionSouth; fromFirst != want || fromLast != want {
				t.Errorf("%s, %v: got %t and %t", m.Name, direction, fromFirst, fromLast)
			}
		}
	}
}

func TestLevelGroundKeepsTheHeight(t *testing.T) {
	want := []Point{{5, 4, 9}, {6, 4, 9}, {6, 5, 9}, {6, 6, 9}, {5, 6, 9}, {4, 6, 9}, {4, 5, 9}, {4, 4, 9}}
	for direction := range want {
		if to, ok := Level()[0].Step(Point{5, 5, 9}, uo.Direction(direction)); !ok || to != want[direction] {
			t.Errorf("%v: got %v, %t", uo.Direction(direction), to, ok)
		}
	}
}

func TestSettleFindsTheNearestPlaceToStand(t *testing.T) {
	m := loadTiny(t, nil, []tt.Tile{here(0, tt.Wall), there(40, tt.Floor)})
	for z, want := range map[int]int{-100: 0, 20: 0, 21: 40, 127: 40} {
		if p, ok := m.Settle(Point{8, 7, z}); !ok || p.Z != want {
			t.Errorf("from %d: got %v, %t", z, p, ok)
		}
	}
	if p, ok := m.Settle(Point{7, 7, 0}); ok {
		t.Errorf("settled in a wall, at %v", p)
	}
}
