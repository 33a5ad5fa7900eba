package world

import (
	"slices"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	walk = uo.DirectionEast
	run  = uo.DirectionEast | uo.DirectionRunning
)

// alone returns the only player of a world, an admin who faces east.
func alone(t *testing.T, link Link) *tester {
	s := newShard(t)
	link.Version = modern
	return s.login(s.create(warrior("Root"), at(0, 0)), link)
}

func (p *tester) ask(direction uo.Direction, sequence int) {
	p.Handle(&uo.MovementRequest{Direction: direction, Sequence: uint8(sequence)})
}

// answers counts what has come since the last call.
func (p *tester) answers() (accepted, rejected int) {
	accepted, rejected = len(all[*uo.MovementAcknowledgment](p)), len(all[*uo.MovementRejection](p))
	p.conn.messages = nil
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
			p := alone(t, Link{RoundTrip: c.roundTrip})
			p.say("[speed %v", c.mode)
			p.shard.wait(time.Hour) // This saves up nothing.
			for sequence := range c.want {
				p.ask(c.direction, sequence)
			}
			var got []int
			for ms := range 2000 {
				accepted, _ := p.answers()
				got = append(got, slices.Repeat([]int{ms}, accepted)...)
				p.shard.wait(time.Millisecond)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("acknowledged at %v, want %v", got, c.want)
			}
		})
	}
}

func TestALaggyPlayerIsNeverRejected(t *testing.T) {
	p := alone(t, Link{})
	const steps = 600
	for step := range steps {
		if step%5 == 0 { // Each second, all five steps of that second arrive.
			p.shard.wait(time.Second)
		}
		p.ask(run, min(step, (step-1)%255+1))
	}
	p.shard.wait(time.Second)
	if accepted, rejected := p.answers(); accepted != steps || rejected != 0 || p.Place != at(steps, 0) {
		t.Errorf("%d accepted, %d rejected, at %v", accepted, rejected, p.Point)
	}
}

func TestASpeedHackGainsNothing(t *testing.T) {
	for name, cheat := range map[string]func(*tester){
		"by asking faster": func(p *tester) { p.ask(run, 0) },
		"by resynchronizing": func(p *tester) {
			p.Handle(&uo.Resynchronize{})
			p.ask(run, 0)
		},
		"by turning": func(p *tester) {
			p.ask(uo.DirectionNorth, 0)
			p.ask(run, 0)
			p.ask(run, 0)
		},
		"by its direction id": func(p *tester) { p.ask(run|0x78, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			p := alone(t, Link{})
			for range 1000 {
				cheat(p)
				p.shard.wait(10 * time.Millisecond)
			}
			p.answers()
			if tiles := p.X - at(0, 0).X; tiles < 45 || tiles > 53 {
				t.Errorf("%d tiles in ten seconds, where running makes 50", tiles)
			}
		})
	}
}

func TestTenAreQueuedAndTheNextIsRejected(t *testing.T) {
	p := alone(t, Link{})
	for sequence := range 12 {
		p.ask(walk, sequence)
	}
	if accepted, rejected := p.answers(); accepted != 2 || rejected != 0 {
		t.Fatalf("%d accepted, %d rejected", accepted, rejected)
	}
	p.ask(walk, 12)
	want := uo.MovementRejection{Sequence: 12, X: 66, Y: 64, Z: aboveAllGround, Direction: uo.DirectionEast}
	if got := p.conn.messages; len(got) != 1 || *last[*uo.MovementRejection](p) != want {
		t.Fatalf("got %v", got)
	}

	p.answers()

	// Number 0 has to wait, and number 1 is in order behind it.
	p.ask(walk, 0)
	p.ask(walk, 1)
	p.shard.wait(time.Minute)
	if accepted, rejected := p.answers(); accepted != 2 || rejected != 0 {
		t.Errorf("then %d accepted, %d rejected", accepted, rejected)
	}
}

func TestQueuedStepsEndWithATeleportOrALogout(t *testing.T) {
	for name, end := range map[string]func(*tester){
		"teleport": func(p *tester) { p.Handle(&uo.UnicodeSpeech{Text: "[go 66 64"}) },
		"logout":   func(p *tester) { p.Leave() },
	} {
		t.Run(name, func(t *testing.T) {
			p := alone(t, Link{})
			for sequence := range 5 {
				p.ask(walk, sequence)
			}
			end(p)
			p.shard.wait(time.Minute)
			if accepted, _ := p.answers(); accepted != 2 || p.Place != at(2, 0) {
				t.Errorf("%d accepted, at %v", accepted, p.Point)
			}
		})
	}
}

func TestAStepMayComeAsPacket0xF0(t *testing.T) {
	p := alone(t, Link{})
	request := &uo.NewStepRequest{HasStep: true}
	request.Step.Direction = walk
	p.Handle(request)
	if accepted, _ := p.answers(); accepted != 1 || p.Place != at(1, 0) {
		t.Errorf("%d accepted, at %v", accepted, p.Point)
	}
}
