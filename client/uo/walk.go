package uo

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// ErrRejected means that the server refused a step, or moved the player, during a
// walk. [Client.Self] then has the true position, and walking may go on.
var ErrRejected = errors.New("the server did not accept the walk")

// The pace of ClassicUO, which servers enforce.
const (
	turnTime   = 80 * time.Millisecond
	walkTime   = 400 * time.Millisecond // halved by running, and again by riding
	maxPending = 5
)

// maxPushes is how many of the server's pushes may wait. More are dropped.
const maxPushes = 256

// Step is one press of a direction key: it turns the player that way or, if they
// face it already, moves them a tile. Add [uo.DirectionRunning] to run.
//
// It waits for the last step to end, as a player must, but not for the server's
// answer: [Client.Self] moves at once, and moves back if the server refuses.
func (c *Client) Step(ctx context.Context, d uo.Direction) error {
	return c.step(ctx, d, func(*view) error { return nil })
}

// Walk faces the given way, goes that many tiles, and returns once the server has
// accepted every step. It stops with [ErrRejected] at the first that is refused.
func (c *Client) Walk(ctx context.Context, d uo.Direction, tiles int) error {
	c.shared.Lock()
	corrections, facing, playing := c.shared.corrections, c.shared.predicted().Direction.Facing(), c.shared.playing
	c.shared.Unlock()
	if !playing {
		return errNotPlaying
	}
	uncorrected := func(v *view) error {
		if v.corrections != corrections {
			return ErrRejected
		}
		return nil
	}

	steps := max(tiles, 0)
	if facing != d.Facing() {
		steps++
	}
	for range steps {
		if err := c.step(ctx, d, uncorrected); err != nil {
			return err
		}
	}
	return c.await(ctx, func(v *view) (bool, error) { return len(v.pending) == 0 && !v.lost, uncorrected(v) })
}

// step sends a request when its time has come, unless check fails by then.
func (c *Client) step(ctx context.Context, d uo.Direction, check func(*view) error) error {
	if !c.playing() {
		return errNotPlaying
	}
	return c.steps.do(ctx, func() (takes time.Duration, err error) {
		var request *uo.MovementRequest
		err = c.await(ctx, func(v *view) (bool, error) {
			if err := check(v); err != nil || v.lost || len(v.pending) == maxPending {
				return false, err
			}
			request, takes = v.step(d)
			return true, nil
		})
		if err != nil {
			return 0, err
		}
		return takes, c.Send(request)
	})
}

// obeyPushes takes a step for each [uo.MovePlayer].
func (c *Client) obeyPushes() {
	ctx := c.session.Context()
	for {
		select {
		case d := <-c.pushes:
			_ = c.Step(ctx, d) // It fails only outside the world, or at the end.
		case <-ctx.Done():
			return
		}
	}
}

// A walker is the state of the player's own steps.
type walker struct {
	pending     []pendingStep // sent and not answered, the oldest first
	sequence    uint8         // of the next request
	speed       uo.SpeedMode
	lost        bool // a Resynchronize is out, and no step is sent until its answer
	corrections int  // counts the times that the prediction proved wrong
}

type pendingStep struct {
	sequence uint8
	to       Position
}

func (v *view) predicted() Position {
	if len(v.pending) == 0 {
		return v.self.Position
	}
	return v.pending[len(v.pending)-1].to
}

// step predicts a turn or a step, and returns its request and how long it takes.
func (v *view) step(d uo.Direction) (*uo.MovementRequest, time.Duration) {
	if v.speed == uo.SpeedModeNoRunning || v.speed == uo.SpeedModeMountedNoRunning {
		d = d.Facing()
	}
	to, takes := v.predicted(), turnTime
	if to.Direction.Facing() == d.Facing() {
		dx, dy := d.Offset()
		to.X, to.Y, takes = to.X+dx, to.Y+dy, walkTime
		if d&uo.DirectionRunning != 0 {
			takes /= 2
		}
		if v.speed == uo.SpeedModeMounted || v.speed == uo.SpeedModeMountedNoRunning || v.riding() {
			takes /= 2
		}
	}
	to.Direction = d

	request := &uo.MovementRequest{Direction: d, Sequence: v.sequence}
	v.pending = append(v.pending, pendingStep{v.sequence, to})
	v.sequence = max(v.sequence+1, 1) // Zero comes only after a reset.
	return request, takes
}

func (v *view) acknowledge(m *uo.MovementAcknowledgment) []wire.Message {
	v.self.Notoriety = m.Notoriety
	i := slices.IndexFunc(v.pending, func(s pendingStep) bool { return s.sequence == m.Sequence })
	if i >= 0 {
		v.self.Position = v.pending[i].to
		v.pending = slices.Delete(v.pending, 0, i+1)
		v.forgetDistant()
	} else if !v.lost {
		v.lost = true
		return []wire.Message{new(uo.Resynchronize)}
	}
	return nil
}

// place puts the player where the server says, and starts the sequence again.
func (v *view) place(p Position) {
	if was := v.predicted(); len(v.pending) > 0 || was.Distance(p) > 0 || was.Direction.Facing() != p.Direction.Facing() {
		v.corrections++
	}
	v.self.Position, v.pending, v.sequence, v.lost = p, v.pending[:0], 0, false
	v.forgetDistant()
}
