package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
)

// decayTime is how long a loose item lies on the ground after its last move.
const decayTime = time.Hour

// A decayQueue has the loose items on the ground, in the order in which they came there. Since all
// last equally long that is the order in which they go, and one timer does for a whole world of them.
type decayQueue struct {
	entries []decayEntry
	timer   *sched.Timer
}

// A decayEntry is void if its item has moved since, which has changed the item's expiry.
type decayEntry struct {
	item   *item
	expiry time.Duration // from the world's start
}

func (w *World) age() time.Duration { return w.now().Sub(w.started) }

// startDecay comes after an item has arrived on the ground, so that every move gives it a new hour.
func (w *World) startDecay(it *item) {
	switch {
	case it.kind == w.kinds.corpse:
		w.sched.After(corpseTime, func() { w.rot(it) })
	case !it.fixed && !it.transient:
		it.expiry = w.age() + decayTime
		w.decay.entries = append(w.decay.entries, decayEntry{it, it.expiry})
		if !w.decay.timer.Pending() {
			w.decay.timer.Reset(decayTime)
		}
	}
}

// decayDue destroys a few items at a time, so that no action is long when many are due at once, as an hour after a start.
func (w *World) decayDue() {
	const batch, pause = 500, 20 * time.Millisecond
	q := &w.decay
	for range batch {
		if len(q.entries) == 0 {
			q.entries = nil
			return
		}
		first := q.entries[0]
		if wait := first.expiry - w.age(); wait > 0 {
			q.timer.Reset(wait)
			return
		}
		q.entries[0] = decayEntry{}
		q.entries = q.entries[1:]
		if first.item.expiry == first.expiry {
			w.destroy(first.item)
		}
	}
	q.timer.Reset(pause)
}
