package path

import (
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// parse reads a plan in which # is a wall, S the start and G the goal. All round it is open ground.
func parse(plan string) (start, goal terrain.Point, step StepFunc) {
	marks := make(map[terrain.Point]rune)
	for y, row := range strings.Fields(plan) {
		for x, mark := range row {
			at := terrain.Point{X: x, Y: y}
			marks[at] = mark
			switch mark {
			case 'S':
				start = at
			case 'G':
				goal = at
			}
		}
	}
	return start, goal, func(from terrain.Point, direction uo.Direction) (terrain.Point, bool) {
		dx, dy := direction.Offset()
		to := terrain.Point{X: from.X + dx, Y: from.Y + dy}
		return to, marks[to] != '#'
	}
}

func TestFindTakesAShortestWayOrNone(t *testing.T) {
	var finder Finder
	for name, c := range map[string]struct {
		plan  string
		steps int
	}{
		"open ground":       {"S...G", 4},
		"round a wall":      {"..#.. ..#.. S.#.G ..#.. ..#..", 6},
		"out of a pocket":   {"####. ..S#G ####.", 9},
		"a walled-in goal":  {"..### S.#G# ..###", 0},
		"beyond the window": {"S" + strings.Repeat(".", side) + "G", 0},
	} {
		at, goal, step := parse(c.plan)
		steps := finder.Find(at, goal, step)
		if len(steps) != c.steps {
			t.Errorf("%s: got %v, want %d steps", name, steps, c.steps)
		}
		for _, direction := range steps {
			next, ok := step(at, direction)
			if !ok {
				t.Errorf("%s: the way goes through the wall at %v", name, next)
			}
			at = next
		}
		if steps != nil && at != goal {
			t.Errorf("%s: the way ends at %v", name, at)
		}
	}
}

func TestTowardKeepsStraightUntilTheGoalIsWellToOneSide(t *testing.T) {
	for to, want := range map[terrain.Point]uo.Direction{
		{X: 9, Y: 1}: uo.DirectionEast, {X: 9, Y: 4}: uo.DirectionSoutheast, {X: -1, Y: -1}: uo.DirectionNorthwest,
		{X: 1, Y: -3}: uo.DirectionNorth,
	} {
		if got := Toward(terrain.Point{}, to); got != want {
			t.Errorf("toward %v is %v, want %v", to, got, want)
		}
	}
}
