package transport

import (
	"slices"
	"sync"
	"time"
)

// To wake a thread costs about as much as a write. So a round of busyRound writes
// or more is followed by a pause, in which those of the next one gather.
const busyRound = 4

// RoundPause is what a busy server may add to each [Protocol.WriteGap].
const RoundPause = 4 * time.Millisecond

// A courier makes the writes of all TCP clients, in rounds, and never waits for
// any of them. Between rounds it has no goroutine. Its zero value is ready.
type courier struct {
	mu       sync.Mutex // taken after a writer's
	errands  []errand
	soonest  time.Time // of the errands, if there are any
	timer    *time.Timer
	underWay bool // a round is
	restsTo  time.Time

	// These belong to the round that is under way.
	due    []*writer
	buffer []byte
}

// An errand is a time to call on a writer, which by then may need nothing.
type errand struct {
	writer *writer
	at     time.Time
}

func (c *courier) add(e errand) {
	c.mu.Lock()
	defer c.mu.Unlock()
	sooner := len(c.errands) == 0 || e.at.Before(c.soonest)
	if c.errands = append(c.errands, e); sooner {
		c.soonest = e.at
		c.plan()
	}
}

func (c *courier) plan() {
	switch wait := time.Until(later(c.soonest, c.restsTo)); {
	case c.underWay || len(c.errands) == 0:
	case c.timer == nil:
		c.timer = time.AfterFunc(wait, c.round)
	default:
		c.timer.Reset(wait)
	}
}

func (c *courier) round() {
	now := time.Now()
	if !c.begin(now) {
		return
	}
	writes := 0
	for _, w := range c.due {
		for w.deliver(now, &c.buffer) {
			writes++
		}
	}
	c.due = slices.Delete(c.due, 0, len(c.due))

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.underWay = false; writes >= busyRound {
		c.restsTo = now.Add(RoundPause)
	}
	c.plan()
}

// begin moves the errands whose time has come to c.due. There are a few thousand
// at most, so to look at each is cheaper than to keep them in order.
func (c *courier) begin(now time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.underWay { // The timer was set again just as it rang.
		return false
	}
	c.underWay, c.soonest = true, now.Add(time.Hour)
	c.errands = slices.DeleteFunc(c.errands, func(e errand) bool {
		due := !e.at.After(now)
		if due {
			c.due = append(c.due, e.writer)
		} else if e.at.Before(c.soonest) {
			c.soonest = e.at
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
