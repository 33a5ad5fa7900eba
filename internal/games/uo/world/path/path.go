// Package path finds a creature's way round walls, by A* within a small window of the map.
package path

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// side bounds the search to a square that is centered between its two ends.
const side = 38

// A diagonal step takes no longer than a straight one. It costs a little more so that a way does not zigzag.
const straightCost, diagonalCost = 10, 11

// A StepFunc returns where one step leads, if it can be taken.
type StepFunc func(from terrain.Point, direction uo.Direction) (to terrain.Point, ok bool)

// Toward returns the direction that leads most directly from one tile to another.
func Toward(from, to terrain.Point) uo.Direction {
	dx, dy := to.X-from.X, to.Y-from.Y
	switch width, height := max(dx, -dx), max(dy, -dy); {
	case width >= 3*height:
		dy = 0
	case height >= 3*width:
		dx = 0
	}
	for direction := range uo.Direction(8) {
		if x, y := direction.Offset(); x == cmp.Compare(dx, 0) && y == cmp.Compare(dy, 0) {
			return direction
		}
	}
	return uo.DirectionSouth
}

// A Finder keeps its memory from one search to the next. The zero Finder is
// ready, and is not safe for concurrent use.
type Finder struct {
	tiles [side * side]tile
	open  queue
}

// A tile holds the best way to it that is known so far.
type tile struct {
	at       terrain.Point
	cost     int
	previous *tile
	arrival  uo.Direction
	seen     bool
	done     bool
}

// Find returns the steps of a shortest way to the goal's tile, or nil if the window holds none.
func (f *Finder) Find(from, goal terrain.Point, step StepFunc) []uo.Direction {
	window := terrain.Rect{X: (from.X + goal.X - side) / 2, Y: (from.Y + goal.Y - side) / 2, Width: side, Height: side}
	tileAt := func(x, y int) *tile {
		if !window.Contains(x, y) {
			return nil
		}
		return &f.tiles[(y-window.Y)*side+x-window.X]
	}
	start, end := tileAt(from.X, from.Y), tileAt(goal.X, goal.Y)
	if start == nil || end == nil {
		return nil
	}
	clear(f.tiles[:])
	*start = tile{at: from, seen: true}
	f.open = append(f.open[:0], candidate{tile: start})

	for len(f.open) > 0 {
		current := heap.Pop(&f.open).(candidate).tile
		if current == end {
			return end.steps()
		}
		if current.done {
			continue
		}
		current.done = true
		for direction := range uo.Direction(8) {
			dx, dy := direction.Offset()
			next, cost := tileAt(current.at.X+dx, current.at.Y+dy), current.cost+straightCost
			if dx != 0 && dy != 0 {
				cost = current.cost + diagonalCost
			}
			if next == nil || next.seen && next.cost <= cost {
				continue
			}
			if at, ok := step(current.at, direction); ok {
				*next = tile{at: at, cost: cost, previous: current, arrival: direction, seen: true}
				heap.Push(&f.open, candidate{next, cost + straightCost*at.Distance(goal)})
			}
		}
	}
	return nil
}

func (t *tile) steps() (steps []uo.Direction) {
	for ; t.previous != nil; t = t.previous {
		steps = append(steps, t.arrival)
	}
	slices.Reverse(steps)
	return steps
}

// A candidate is a tile to go on from, with the least that a whole way through it can cost.
type candidate struct {
	tile     *tile
	estimate int
}

// A queue is a heap with the most promising candidate at its top.
type queue []candidate

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].estimate < q[j].estimate }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(c any)        { *q = append(*q, c.(candidate)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
