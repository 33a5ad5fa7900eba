package geometry

import (
	"iter"
	"math"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	cellSize = 64
	// edge bounds a coordinate, so that any float has a cell. No zone comes near it.
	edge = 1 << 20
)

type cell struct{ x, z int32 }

func cellAt(x, z float32) cell {
	index := func(v float32) int32 { return int32(math.Floor(float64(min(max(v, -edge), edge)) / cellSize)) }
	return cell{index(x), index(z)}
}

// A Grid files things by where they are on the ground. The zero Grid is empty.
type Grid[T comparable] struct {
	cells map[cell][]T
}

// Add files a thing at a point.
func (g *Grid[T]) Add(thing T, at lu.Vec3) {
	if g.cells == nil {
		g.cells = make(map[cell][]T)
	}
	c := cellAt(at.X, at.Z)
	g.cells[c] = append(g.cells[c], thing)
}

// Remove takes out a thing that was filed at the point.
func (g *Grid[T]) Remove(thing T, at lu.Vec3) {
	c := cellAt(at.X, at.Z)
	if i := slices.Index(g.cells[c], thing); i >= 0 {
		g.cells[c] = slices.Delete(g.cells[c], i, i+1)
	}
}

// Near yields all that is filed within the radius, and some that is a little further.
// The order depends only on the calls so far. The grid must not change meanwhile.
func (g *Grid[T]) Near(at lu.Vec3, radius float32) iter.Seq[T] {
	return func(yield func(T) bool) {
		first, last := cellAt(at.X-radius, at.Z-radius), cellAt(at.X+radius, at.Z+radius)
		for x := first.x; x <= last.x; x++ {
			for z := first.z; z <= last.z; z++ {
				for _, thing := range g.cells[cell{x, z}] {
					if !yield(thing) {
						return
					}
				}
			}
		}
	}
}
