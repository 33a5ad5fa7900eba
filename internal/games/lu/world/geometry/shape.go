package geometry

import (
	"math"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A Shape is a solid that a player can walk into.
type Shape struct {
	at     lu.Placement
	lift   float32 // from the placement up to the shape's centre
	half   lu.Vec3 // of the size along each axis
	round  bool
	radius float32 // about the placement, of a sphere that holds the whole shape
}

// Box returns a box that stands on its placement.
func Box(at lu.Placement, size lu.Vec3) Shape {
	s := CenteredBox(at, size)
	s.lift = s.half.Y
	s.radius += s.lift
	return s
}

// CenteredBox returns a box whose centre is its placement.
func CenteredBox(at lu.Placement, size lu.Vec3) Shape {
	half := Scale(size, 0.5)
	return Shape{at: at, half: half, radius: Distance(half, lu.Vec3{})}
}

// Sphere returns a ball about a point.
func Sphere(center lu.Vec3, radius float32) Shape {
	return Shape{at: lu.Placement{Position: center}, round: true, radius: radius}
}

// A Ball is all that is within a radius of a point.
type Ball struct {
	Center lu.Vec3
	Radius float32
}

// Overlaps reports whether the two have a point in common.
func (b Ball) Overlaps(other Ball) bool {
	apart, reach := Sub(b.Center, other.Center), float64(b.Radius)+float64(other.Radius)
	return dot(apart, apart) <= reach*reach
}

// Bounds returns a ball that holds the whole shape.
func (s *Shape) Bounds() Ball { return Ball{s.at.Position, s.radius} }

// Contains reports whether the point is in the shape.
func (s *Shape) Contains(point lu.Vec3) bool { return s.Meets(point, point) }

// Meets reports whether any part of the line from a to b is in the shape. To test only
// the two ends would let a falling player pass through a thin one.
func (s *Shape) Meets(a, b lu.Vec3) bool {
	a, b = Sub(a, s.at.Position), Sub(b, s.at.Position)
	if !passesWithin(a, b, s.radius) {
		return false
	}
	if s.round {
		return true
	}
	a, b = unrotate(a, s.at.Rotation), unrotate(b, s.at.Rotation)
	// The line is in the box where its parts between each two opposite faces overlap.
	enter, leave := 0.0, 1.0
	for _, axis := range [...][3]float32{
		{a.X, b.X, s.half.X},
		{a.Y - s.lift, b.Y - s.lift, s.half.Y},
		{a.Z, b.Z, s.half.Z},
	} {
		start, run, half := float64(axis[0]), float64(axis[1])-float64(axis[0]), float64(axis[2])
		if run == 0 {
			if math.Abs(start) > half {
				return false
			}
			continue
		}
		near, far := (-half-start)/run, (half-start)/run
		enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
	}
	return enter <= leave
}

// passesWithin reports whether the line from a to b comes that near to the origin.
func passesWithin(a, b lu.Vec3, radius float32) bool {
	line, nearest := Sub(b, a), a
	if length := dot(line, line); length > 0 {
		nearest = Add(a, Scale(line, float32(min(max(-dot(a, line)/length, 0), 1))))
	}
	return dot(nearest, nearest) <= float64(radius)*float64(radius)
}
