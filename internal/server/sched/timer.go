package sched

import (
	"container/heap"
	"time"
)

// notSet is the index of a timer that is not in its scheduler's heap.
const notSet = -1

// A Timer is a call that a [Scheduler] is to make. It is used only under the world's
// lock, so unlike a [time.Timer] it can never fire after it was stopped.
type Timer struct {
	scheduler *Scheduler
	call      func()
	period    time.Duration // zero unless it repeats

	when     time.Time
	sequence uint64
	index    int
}

// Reset sets the timer to fire when d has passed, whether or not it was set.
func (t *Timer) Reset(d time.Duration) { t.scheduler.set(t, t.scheduler.Now().Add(d)) }

// Stop cancels the call. The timer may be nil, or not set.
func (t *Timer) Stop() {
	if t.Pending() {
		heap.Remove(&t.scheduler.timers, t.index)
	}
}

// Pending reports whether the timer is set. It may be nil.
func (t *Timer) Pending() bool { return t != nil && t.index != notSet }

// A timerHeap has the timer that is due first at its top.
type timerHeap []*Timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	if order := h[i].when.Compare(h[j].when); order != 0 {
		return order < 0
	}
	return h[i].sequence < h[j].sequence
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(timer any) {
	t := timer.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	t.index = notSet
	return t
}
