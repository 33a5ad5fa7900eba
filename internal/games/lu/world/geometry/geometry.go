// Package geometry has the arithmetic of LEGO Universe's zones: vectors, the shapes of
// volumes, and a grid that finds what is near a point. Y is up.
package geometry

import (
	"math"

	"github.com/retrowire/retrowire/protocol/lu"
)

// Add returns a + b.
func Add(a, b lu.Vec3) lu.Vec3 { return lu.Vec3{X: a.X + b.X, Y: a.Y + b.Y, Z: a.Z + b.Z} }

// Sub returns a - b.
func Sub(a, b lu.Vec3) lu.Vec3 { return lu.Vec3{X: a.X - b.X, Y: a.Y - b.Y, Z: a.Z - b.Z} }

// Scale returns v times a factor.
func Scale(v lu.Vec3, factor float32) lu.Vec3 {
	return lu.Vec3{X: v.X * factor, Y: v.Y * factor, Z: v.Z * factor}
}

func dot(a, b lu.Vec3) float64 {
	return float64(a.X)*float64(b.X) + float64(a.Y)*float64(b.Y) + float64(a.Z)*float64(b.Z)
}

func cross(a, b lu.Vec3) lu.Vec3 {
	return lu.Vec3{X: a.Y*b.Z - a.Z*b.Y, Y: a.Z*b.X - a.X*b.Z, Z: a.X*b.Y - a.Y*b.X}
}

// Distance returns the length of the line from a to b.
func Distance(a, b lu.Vec3) float32 {
	line := Sub(a, b)
	return float32(math.Sqrt(dot(line, line)))
}

// Toward returns the point that lies step along the way from a to b, and not beyond b.
func Toward(a, b lu.Vec3, step float32) lu.Vec3 {
	distance := Distance(a, b)
	if distance <= step {
		return b
	}
	return Add(a, Scale(Sub(b, a), step/distance))
}

// Facing returns the upright rotation of one who stands at a and looks at b.
func Facing(a, b lu.Vec3) lu.Rotation {
	sin, cos := math.Sincos(math.Atan2(float64(b.X-a.X), float64(b.Z-a.Z)) / 2)
	return lu.Rotation{Y: float32(sin), W: float32(cos)}
}

// Finite reports whether every coordinate is a number, and not infinite.
func Finite(vectors ...lu.Vec3) bool {
	var sum float64 // A sum of float32s cannot overflow it.
	for _, v := range vectors {
		sum += float64(v.X) + float64(v.Y) + float64(v.Z)
	}
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

// Ahead returns the point that lies a distance in front of a placement. If the rotation is not
// a true one, that is the placement's own position.
func Ahead(at lu.Placement, distance float32) lu.Vec3 {
	point := Add(at.Position, rotate(lu.Vec3{Z: distance}, at.Rotation))
	if !(Distance(point, at.Position) <= 2*max(distance, -distance)) {
		return at.Position
	}
	return point
}

// unrotate turns v back by the rotation.
func unrotate(v lu.Vec3, by lu.Rotation) lu.Vec3 {
	return rotate(v, lu.Rotation{X: -by.X, Y: -by.Y, Z: -by.Z, W: by.W})
}

func rotate(v lu.Vec3, by lu.Rotation) lu.Vec3 {
	axis := lu.Vec3{X: by.X, Y: by.Y, Z: by.Z}
	twice := Scale(cross(axis, v), 2)
	return Add(v, Add(Scale(twice, by.W), cross(axis, twice)))
}
