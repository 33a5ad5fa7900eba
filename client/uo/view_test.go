package uo

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/protocol/uo"
)

func TestAViewForgetsExactlyWhatTheStepsLeaveOutOfSight(t *testing.T) {
	const sight, firstItem = 5, 0x4000_0000
	random := rand.New(rand.NewPCG(1, 2))
	v := newView()
	v.apply(&uo.LoginConfirmation{Serial: 1, X: 1000, Y: 1000})
	v.apply(&uo.ChangeUpdateRange{Range: sight})
	want := make(map[uo.Serial]Position)
	for turn := range 5000 {
		near := func(at int) uint16 { return uint16(at - sight + random.IntN(2*sight+1)) }
		serial, x, y := uo.Serial(2+random.IntN(4)), near(v.self.X), near(v.self.Y)
		switch random.IntN(12) {
		case 0:
			v.apply(&uo.MobileIncoming{Serial: serial, X: x, Y: y})
			want[serial] = position(x, y, 0, 0)
		case 1:
			v.apply(&uo.MobileMoving{Serial: serial, X: x, Y: y})
			if _, known := want[serial]; known {
				want[serial] = position(x, y, 0, 0)
			}
		case 2:
			v.apply(&uo.WorldEntity{Serial: firstItem + serial, X: x, Y: y})
			want[firstItem+serial] = position(x, y, 0, 0)
		default:
			request, _ := v.step(uo.Direction(turn / 3 * 5 % 7))
			v.apply(&uo.MovementAcknowledgment{Sequence: request.Sequence})
			maps.DeleteFunc(want, func(_ uo.Serial, at Position) bool { return v.self.Distance(at) > sight })
		}

		got := slices.Collect(maps.Keys(v.items.bySerial))
		for m := range v.others.Values() {
			got = append(got, m.Serial)
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("turn %d: at %v it knows %v, want %v", turn, v.self.Position, got, want)
		}
	}
}
