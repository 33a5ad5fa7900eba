package world

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	walk = uo.DirectionEast
	run  = uo.DirectionEast | uo.DirectionRunning
)

// answers counts what has come since the last call.
func (c *fakeClient) answers(t *testing.T) (accepted, rejected int) {
	synctest.Wait()
	for _, m := range c.take(t) {
		switch m.(type) {
		case *uo.MovementAcknowledgment:
			accepted++
		case *uo.MovementRejection:
			rejected++
		}
	}
	return accepted, rejected
}

func TestABurstIsLetThroughAtThePaceOfItsSpeedMode(t *testing.T) {
	for name, c := range map[string]struct {
		direction uo.Direction
		mode      uo.SpeedMode
		roundTrip time.Duration
		want      []int // milliseconds
	}{
		"walking":            {walk, uo.SpeedModeNormal, 0, []int{0, 0, 400, 800, 1200, 1600}},
		"running":            {run, uo.SpeedModeNormal, 0, []int{0, 0, 0, 200, 400, 600}},
		"mounted walking":    {walk, uo.SpeedModeMounted, 0, []int{0, 0, 0, 200, 400, 600}},
		"mounted running":    {run, uo.SpeedModeMounted, 0, []int{0, 0, 0, 0, 0, 100}},
		"no running":         {run, uo.SpeedModeNoRunning, 0, []int{0, 0, 400, 800, 1200, 1600}},
		"mounted no running": {run, uo.SpeedModeMountedNoRunning, 0, []int{0, 0, 0, 200, 400, 600}},
		"a slow link":        {walk, uo.SpeedModeNormal, 200 * time.Millisecond, []int{0, 0, 300, 700, 1100, 1500}},
		"a dreadful link":    {walk, uo.SpeedModeNormal, time.Minute, []int{0, 0, 250, 650, 1050, 1450}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := alone(t, Link{RoundTrip: c.roundTrip})
				p.order("[speed %v", c.mode)
				time.Sleep(time.Hour) // This saves up nothing.
				for sequence := range c.want {
					p.request(c.direction, sequence)
				}
				var got []int
				for ms := range 2000 {
					accepted, _ := p.answers(t)
					got = append(got, slices.Repeat([]int{ms}, accepted)...)
					time.Sleep(time.Millisecond)
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("acknowledged at %v, want %v", got, c.want)
				}
			})
		})
	}
}

func TestALaggyPlayerIsNeverRejected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := alone(t, Link{})
		const steps = 600
		for step := range steps {
			if step%5 == 0 { // Each second, all five steps of that second arrive.
				time.Sleep(time.Second)
			}
			p.request(run, min(step, (step-1)%255+1))
		}
		time.Sleep(time.Second)
		if accepted, rejected := p.answers(t); accepted != steps || rejected != 0 || p.character.X != 1000+steps {
			t.Errorf("%d accepted, %d rejected, at %v", accepted, rejected, p.character.Point)
		}
	})
}

func TestASpeedHackGainsNothing(t *testing.T) {
	for name, cheat := range map[string]func(*fakeClient){
		"by asking faster":    func(p *fakeClient) { p.request(run, 0) },
		"by resynchronizing":  func(p *fakeClient) { p.Handle(&uo.Resynchronize{}); p.request(run, 0) },
		"by turning":          func(p *fakeClient) { p.request(uo.DirectionNorth, 0); p.request(run, 0); p.request(run, 0) },
		"by its direction id": func(p *fakeClient) { p.request(run|0x78, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := alone(t, Link{})
				for range 1000 {
					cheat(p)
					time.Sleep(10 * time.Millisecond)
				}
				p.answers(t)
				if tiles := p.character.X - 1000; tiles < 45 || tiles > 53 {
					t.Errorf("%d tiles in ten seconds, where running makes 50", tiles)
				}
			})
		})
	}
}

func TestTenAreQueuedAndTheNextIsRejected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := alone(t, Link{})
		for sequence := range 12 {
			p.request(walk, sequence)
		}
		if accepted, rejected := p.answers(t); accepted != 2 || rejected != 0 {
			t.Fatalf("%d accepted, %d rejected", accepted, rejected)
		}
		p.request(walk, 12)
		want := uo.MovementRejection{Sequence: 12, X: 1002, Y: 1000, Direction: uo.DirectionEast}
		if got := p.take(t); len(got) != 1 || *got[0].(*uo.MovementRejection) != want {
			t.Fatalf("got %v", got)
		}

		// Number 0 has to wait, and number 1 is in order behind it.
		p.request(walk, 0)
		p.request(walk, 1)
		time.Sleep(time.Minute)
		if accepted, rejected := p.answers(t); accepted != 2 || rejected != 0 {
			t.Errorf("then %d accepted, %d rejected", accepted, rejected)
		}
	})
}

func TestQueuedStepsEndWithATeleportOrALogout(t *testing.T) {
	for name, end := range map[string]func(*fakeClient){
		"teleport": func(p *fakeClient) { p.order("[go 1002 1000") },
		"logout":   func(p *fakeClient) { p.Leave() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := enter(t, New(terrain.Level()), 1, 1000, 1000, Link{})
				for sequence := range 5 {
					p.request(walk, sequence)
				}
				end(p)
				time.Sleep(time.Minute)
				if accepted, _ := p.answers(t); accepted != 2 || p.character.X != 1002 {
					t.Errorf("%d accepted, at %v", accepted, p.character.Point)
				}
			})
		})
	}
}
