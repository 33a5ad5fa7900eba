package world

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

// What the client waits after a step. It halves both at mounted speed.
const (
	walkWait = 400 * time.Millisecond
	runWait  = 200 * time.Millisecond
)

// What the throttle forgives.
const (
	maxEarly      = 200 * time.Millisecond
	slowLinkBonus = 150 * time.Millisecond // at most, on top of maxEarly
	maxBehind     = 200 * time.Millisecond // so that standing still does not save up steps
	maxQueued     = 10                     // twice what an honest client has pending
)

// A throttle puts one player's requests in order and in time. Lag delivers
// honest ones in bursts, so it delays what comes early, and refuses only what no
// honest client would send. It has no clock.
type throttle struct {
	early   time.Duration
	next    time.Time // when the next step is due
	queue   []uo.MovementRequest
	started bool // whether a request has been admitted since the last reset
}

func newThrottle(roundTrip time.Duration) throttle {
	return throttle{early: maxEarly + min(roundTrip/2, slowLinkBonus)}
}

// admit queues a request, unless it must be rejected. After a reset only number
// 0 is taken, which discards the steps that were on their way by then.
func (t *throttle) admit(request uo.MovementRequest) bool {
	if !t.started && request.Sequence != 0 || len(t.queue) == maxQueued {
		return false
	}
	t.queue, t.started = append(t.queue, request), true
	return true
}

// take returns the oldest request if it is a turn or is due. If it is not, wait
// tells when to ask again.
func (t *throttle) take(now time.Time, facing uo.Direction) (request uo.MovementRequest, wait time.Duration, ok bool) {
	if len(t.queue) == 0 {
		return request, 0, false
	}
	request = t.queue[0]
	wait = t.next.Add(-t.early).Sub(now)
	if wait > 0 && request.Direction.Facing() == facing {
		return request, wait, false
	}
	t.queue = slices.Delete(t.queue, 0, 1)
	return request, 0, true
}

// stepped charges for a step.
func (t *throttle) stepped(now time.Time, running, mounted bool) {
	wait := walkWait
	if running {
		wait = runWait
	}
	if mounted {
		wait /= 2
	}
	if earliest := now.Add(-maxBehind); t.next.Before(earliest) {
		t.next = earliest
	}
	t.next = t.next.Add(wait)
}

// reset forgets the pending requests, as the client does. It keeps the time of
// the next step, so that a cheat gains nothing by provoking a reset.
func (t *throttle) reset() { t.queue, t.started = t.queue[:0], false }

// runs reports whether a request in this direction is for a run that the speed
// mode allows.
func runs(d uo.Direction, mode uo.SpeedMode) bool {
	return d&uo.DirectionRunning != 0 && mode != uo.SpeedModeNoRunning && mode != uo.SpeedModeMountedNoRunning
}
