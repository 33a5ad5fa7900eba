package terrain

import "github.com/retrowire/retrowire/protocol/uo"

// A Point is a tile, and a height on it.
type Point struct{ X, Y, Z int }

// Distance counts the steps between two tiles, whatever their heights.
func (p Point) Distance(q Point) int { return max(abs(p.X-q.X), abs(p.Y-q.Y)) }

func abs(n int) int { return max(n, -n) }

// A Place is a point on one of the maps.
type Place struct {
	Map uo.Map
	Point
}

// A Rect is a rectangle of tiles, by its north-west corner and its size.
type Rect struct{ X, Y, Width, Height int }

// Square returns the tiles that are at most radius steps from a point.
func Square(middle Point, radius int) Rect {
	return Rect{middle.X - radius, middle.Y - radius, 2*radius + 1, 2*radius + 1}
}

// Contains reports whether the tile is in the rectangle.
func (r Rect) Contains(x, y int) bool {
	return r.X <= x && x < r.X+r.Width && r.Y <= y && y < r.Y+r.Height
}

// Distance counts the steps between the nearest tiles of two rectangles.
func (r Rect) Distance(s Rect) int {
	return max(0, r.X-(s.X+s.Width-1), s.X-(r.X+r.Width-1), r.Y-(s.Y+s.Height-1), s.Y-(r.Y+r.Height-1))
}
