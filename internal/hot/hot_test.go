package hot

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAMapBehavesAsGosDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var m Map[uint16, int]
	plain := make(map[uint16]int)
	for step := range 100_000 {
		key := uint16(random.IntN(4)*slots + random.IntN(3)) // Four keys share each slot.
		switch random.IntN(4) {
		case 0:
			m.Set(key, step)
			plain[key] = step
		case 1:
			m.Delete(key)
			delete(plain, key)
		default:
			got, found := m.Get(key)
			if want, there := plain[key]; got != want || found != there {
				t.Fatalf("step %d: key %d has %d, %v; want %d, %v", step, key, got, found, want, there)
			}
		}
	}
	if got, want := slices.Sorted(m.Values()), slices.Sorted(maps.Values(plain)); !slices.Equal(got, want) {
		t.Errorf("the values are %v, want %v", got, want)
	}
}
