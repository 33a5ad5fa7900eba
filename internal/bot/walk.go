package bot

import (
	"math"
	"math/rand/v2"
)

// A RandomWalk wanders about a point, for a game in which players move freely.
type RandomWalk struct {
	Radius, Stride float64
	// X and Y are measured from that point. Heading is in radians, from the X axis
	// towards the Y axis.
	X, Y, Heading float64
}

// Step goes one stride, on a curve that turns home at the edge.
func (s *RandomWalk) Step() {
	const sway = 0.3 // radians, to either side
	if math.Hypot(s.X, s.Y) > s.Radius {
		s.Heading = math.Atan2(-s.Y, -s.X)
	}
	s.Heading = math.Mod(s.Heading+sway*(2*rand.Float64()-1)+2*math.Pi, 2*math.Pi)
	s.advance()
}

// StepTowards goes one stride straight to a point, which may lie past the edge.
func (s *RandomWalk) StepTowards(x, y float64) {
	s.Heading = math.Atan2(y-s.Y, x-s.X)
	s.advance()
}

func (s *RandomWalk) advance() {
	s.X += s.Stride * math.Cos(s.Heading)
	s.Y += s.Stride * math.Sin(s.Heading)
}
