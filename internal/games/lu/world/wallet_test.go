package world

import (
	"math"
	"testing"
)

func TestScaledIsExact(t *testing.T) {
	for _, c := range []struct {
		n      int64
		scalar float32
		want   int64
	}{
		{10, 0.7, 7},
		{1000, 0.01, 10},
		{125, 1.5, 187},
		{1<<24 + 1, 1, 1<<24 + 1}, // A float32 rounds it down, so buying back would cost less than the sale paid.
		{1 << 62, 1e-18, 4},
		{1 << 62, math.MaxFloat32, math.MaxInt64},
		{-1, 1, 0},
		{1 << 62, -3, 0},
	} {
		if got := scaled(c.n, c.scalar); got != c.want {
			t.Errorf("%d × %g is %d, want %d", c.n, c.scalar, got, c.want)
		}
	}
}
