package geometry

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
)

func TestALineMeetsAShape(t *testing.T) {
	upright := lu.Placement{Position: lu.Vec3{X: 100}, Rotation: lu.Rotation{W: 1}}
	// An eighth of a turn about Y takes the X axis to (1, 0, -1).
	turned := lu.Placement{Rotation: Facing(lu.Vec3{}, lu.Vec3{X: 1, Z: 1})}
	plane, wall := Box(upright, lu.Vec3{X: 50, Y: 1, Z: 50}), Box(turned, lu.Vec3{X: 20, Y: 5, Z: 1})
	cube, ball := CenteredBox(upright, lu.Vec3{X: 4, Y: 4, Z: 4}), Sphere(lu.Vec3{Y: 10}, 2)
	for name, c := range map[string]struct {
		shape    Shape
		from, to lu.Vec3
		want     bool
	}{
		"a fall through a thin box":  {plane, lu.Vec3{X: 100, Y: 30}, lu.Vec3{X: 110, Y: -30}, true},
		"a fall beside it":           {plane, lu.Vec3{X: 126, Y: 30}, lu.Vec3{X: 126, Y: -30}, false},
		"a fall that ends above it":  {plane, lu.Vec3{X: 100, Y: 30}, lu.Vec3{X: 100, Y: 1.1}, false},
		"a walk under a box":         {plane, lu.Vec3{X: 90, Y: -0.1}, lu.Vec3{X: 110, Y: -0.1}, false},
		"a centred box's lower half": {cube, lu.Vec3{X: 100, Y: -1}, lu.Vec3{X: 100, Y: -1}, true},
		"a line past its corner":     {cube, lu.Vec3{X: 105}, lu.Vec3{X: 100, Z: 5}, false},
		"a point in a turned wall":   {wall, lu.Vec3{X: 5, Y: 1, Z: -5}, lu.Vec3{X: 5, Y: 1, Z: -5}, true},
		"its mirror image":           {wall, lu.Vec3{X: 5, Y: 1, Z: 5}, lu.Vec3{X: 5, Y: 1, Z: 5}, false},
		"a line through a ball":      {ball, lu.Vec3{X: -9, Y: 11}, lu.Vec3{X: 9, Y: 11}, true},
		"a line that stops short":    {ball, lu.Vec3{X: -9, Y: 10}, lu.Vec3{X: -3, Y: 10}, false},
	} {
		if got := c.shape.Meets(c.from, c.to); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAGridFindsAllThatIsNear(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anywhere := func() lu.Vec3 { return lu.Vec3{X: random.Float32()*800 - 400, Z: random.Float32()*800 - 400} }
	var grid Grid[int]
	points := []lu.Vec3{{X: math.MaxFloat32}}
	for range 500 {
		points = append(points, anywhere())
	}
	for i, point := range points {
		grid.Add(i, point)
		if i%2 == 1 {
			grid.Remove(i, point)
		}
	}
	for _, center := range points {
		found := slices.Collect(grid.Near(center, 100))
		for i, point := range points {
			if Distance(center, point) <= 100 && slices.Contains(found, i) != (i%2 == 0) {
				t.Fatalf("point %d is found wrongly from %v", i, center)
			}
		}
	}
}
