package transport

import (
	"slices"
	"sync"
	"time"
)

// To wake a thread costs about as much as a write. So a round of busyRound writes or more
// is followed by a pause, in which the writes of the next round gather.
const busyRound = 4

// RoundPause is what a busy server may add to each [Protocol.WriteGap].
const RoundPause = 4 * time.Millisecond

// A flusher makes the writes of all TCP clients, in rounds, and never waits for any of
// them. Between rounds it has no goroutine. Its zero value is ready.
type flusher struct {
	mu         sync.Mutex // taken after a writer's
	pending    []pendingWrite
	soonest    time.Time // of the pending writes, if there are any
	timer      *time.Timer
	inRound    bool
	pauseUntil time.Time

	// These belong to the round that is under way.
	due    []*writer
	buffer []byte
}

// A pendingWrite is a time at which to flush a writer, which by then may have nothing left.
type pendingWrite struct {
	writer *writer
	at     time.Time
}

func (f *flusher) add(p pendingWrite) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending = append(f.pending, p)
	if len(f.pending) == 1 || p.at.Before(f.soonest) {
		f.soonest = p.at
		f.setTimer()
	}
}

func (f *flusher) setTimer() {
	if f.inRound || len(f.pending) == 0 {
		return
	}
	wait := time.Until(later(f.soonest, f.pauseUntil))
	if f.timer == nil {
		f.timer = time.AfterFunc(wait, f.round)
	} else {
		f.timer.Reset(wait)
	}
}

func (f *flusher) round() {
	now := time.Now()
	if !f.beginRound(now) {
		return
	}
	writes := 0
	for _, w := range f.due {
		for w.flush(now, &f.buffer) {
			writes++
		}
	}
	f.due = slices.Delete(f.due, 0, len(f.due))

	f.mu.Lock()
	defer f.mu.Unlock()
	f.inRound = false
	if writes >= busyRound {
		f.pauseUntil = now.Add(RoundPause)
	}
	f.setTimer()
}

// beginRound moves the writers whose time has come to f.due. A few thousand writes are
// pending at most, so to look at each is cheaper than to keep them in order.
func (f *flusher) beginRound(now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.inRound { // The timer was set again just as it fired.
		return false
	}
	f.inRound, f.soonest = true, now.Add(time.Hour)
	f.pending = slices.DeleteFunc(f.pending, func(p pendingWrite) bool {
		due := !p.at.After(now)
		if due {
			f.due = append(f.due, p.writer)
		} else if p.at.Before(f.soonest) {
			f.soonest = p.at
		}
		return due
	})
	return true
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
