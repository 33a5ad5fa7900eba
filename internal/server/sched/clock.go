package sched

import (
	"slices"
	"sync"
	"time"
)

// A Clock tells the time, and wakes a [Scheduler].
type Clock interface {
	Now() time.Time
	// AfterFunc calls f once d has passed, and never before it has returned itself.
	AfterFunc(d time.Duration, f func()) Alarm
}

// An Alarm is a clock's promise of a call. Its methods are those of a [time.Timer].
type Alarm interface {
	Reset(d time.Duration) bool
	Stop() bool
}

// WallClock is the machine's own [Clock].
type WallClock struct{}

// Now implements [Clock].
func (WallClock) Now() time.Time { return time.Now() }

// AfterFunc implements [Clock].
func (WallClock) AfterFunc(d time.Duration, f func()) Alarm { return time.AfterFunc(d, f) }

// A ManualClock is a [Clock] that stands still until it is advanced, so that a test
// can play an hour at once. It is safe for concurrent use, and schedulers may share it.
type ManualClock struct {
	advancing sync.Mutex

	mu     sync.Mutex
	now    time.Time
	alarms []*manualAlarm // those that are set, in the order in which they were
}

// NewManualClock returns a clock that shows noon of 1 January 2000, in UTC.
func NewManualClock() *ManualClock {
	return &ManualClock{now: time.Date(2000, time.January, 1, 12, 0, 0, 0, time.UTC)}
}

// Now implements [Clock].
func (c *ManualClock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// AfterFunc implements [Clock].
func (c *ManualClock) AfterFunc(d time.Duration, f func()) Alarm {
	alarm := &manualAlarm{clock: c, call: f}
	alarm.Reset(d)
	return alarm
}

// Advance lets d pass. It stops at each alarm on the way, and makes that call on the
// caller's goroutine. So the caller must not hold the lock of a world.
func (c *ManualClock) Advance(d time.Duration) {
	c.advancing.Lock()
	defer c.advancing.Unlock()
	end := c.Now().Add(d)
	for alarm := c.next(end); alarm != nil; alarm = c.next(end) {
		alarm.call()
	}
}

// next moves to the first alarm up to end and returns it, or else moves to end.
func (c *ManualClock) next(end time.Time) *manualAlarm {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.alarms) > 0 {
		first := slices.MinFunc(c.alarms, func(a, b *manualAlarm) int { return a.when.Compare(b.when) })
		if !first.when.After(end) {
			c.now = first.when
			c.remove(first)
			return first
		}
	}
	c.now = end
	return nil
}

func (c *ManualClock) remove(alarm *manualAlarm) (wasSet bool) {
	i := slices.Index(c.alarms, alarm)
	if i >= 0 {
		c.alarms = slices.Delete(c.alarms, i, i+1)
	}
	return i >= 0
}

type manualAlarm struct {
	clock *ManualClock
	when  time.Time
	call  func()
}

func (a *manualAlarm) Reset(d time.Duration) bool {
	c := a.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	wasSet := c.remove(a)
	a.when = c.now.Add(max(d, 0))
	c.alarms = append(c.alarms, a)
	return wasSet
}

func (a *manualAlarm) Stop() bool {
	a.clock.mu.Lock()
	defer a.clock.mu.Unlock()
	return a.clock.remove(a)
}
