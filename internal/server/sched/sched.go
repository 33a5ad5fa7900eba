// Package sched gives a world its time, its random numbers and its timers. Rules that
// take all three from a [Scheduler] run the same way again from the same seed, and as
// fast as a test advances the clock.
//
// There is no tick. A scheduler has one alarm, set for its first timer, so a world in
// which nothing is due costs nothing.
package sched

import (
	"container/heap"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxBatch bounds the calls under one hold of the lock, so that thousands of timers
// that are due together do not keep the players' requests waiting.
const maxBatch = 256

// Config is what a [Scheduler] is made from.
type Config struct {
	Clock Clock
	Seed  uint64
	Log   *slog.Logger // for a panic in a timer
}

// A Scheduler makes a world's timed calls, with that world's lock held. Whoever uses
// the Scheduler or one of its timers must hold the lock too.
type Scheduler struct {
	// Rand is the world's source of chance. It is not for secrets.
	Rand *rand.Rand

	lock   sync.Locker
	clock  Clock
	log    *slog.Logger
	panics rate.Sometimes

	timers   timerHeap
	sequence uint64 // of the timer that was set last
	alarm    Alarm
	alarmAt  time.Time // zero while the alarm is not set
	running  bool      // a batch is under way, and will set the alarm when it ends
	closed   bool
}

// New returns a scheduler for the world that lock guards.
func New(lock sync.Locker, config Config) *Scheduler {
	return &Scheduler{
		Rand:   rand.New(rand.NewPCG(config.Seed, 0)),
		lock:   lock,
		clock:  config.Clock,
		log:    config.Log,
		panics: rate.Sometimes{First: 10, Interval: time.Minute},
	}
}

// Now returns the world's time.
func (s *Scheduler) Now() time.Time { return s.clock.Now() }

// NewTimer returns a timer that is not set. [Timer.Reset] sets it.
func (s *Scheduler) NewTimer(call func()) *Timer {
	return &Timer{scheduler: s, call: call, index: notSet}
}

// After makes the call once, when d has passed. Calls that are due at the same time
// are made in the order in which they were set.
func (s *Scheduler) After(d time.Duration, call func()) *Timer {
	t := s.NewTimer(call)
	t.Reset(d)
	return t
}

// Every makes the call once in each period, until the timer is stopped. The periods
// that a busy machine misses are not made up for.
func (s *Scheduler) Every(period time.Duration, call func()) *Timer {
	if period <= 0 {
		panic("sched: the period must be above zero")
	}
	t := s.After(period, call)
	t.period = period
	return t
}

// Len returns the number of timers that are set.
func (s *Scheduler) Len() int { return len(s.timers) }

// Close stops every timer, and those that are set later never fire.
func (s *Scheduler) Close() {
	s.closed = true
	for _, t := range s.timers {
		t.index = notSet
	}
	s.timers = nil
	if s.alarm != nil {
		s.alarm.Stop()
	}
}

func (s *Scheduler) set(t *Timer, when time.Time) {
	if s.closed {
		return
	}
	s.sequence++
	t.when, t.sequence = when, s.sequence
	if t.index == notSet {
		heap.Push(&s.timers, t)
	} else {
		heap.Fix(&s.timers, t.index)
	}
	if !s.running {
		s.setAlarm()
	}
}

// setAlarm leaves an alarm that is too early as it is, since waking for nothing costs
// less than moving the alarm each time that a timer is put off.
func (s *Scheduler) setAlarm() {
	if len(s.timers) == 0 {
		return
	}
	first := s.timers[0].when
	if !s.alarmAt.IsZero() && !first.Before(s.alarmAt) {
		return
	}
	s.alarmAt = first
	if wait := first.Sub(s.Now()); s.alarm == nil {
		s.alarm = s.clock.AfterFunc(wait, s.runDue)
	} else {
		s.alarm.Reset(wait)
	}
}

func (s *Scheduler) runDue() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.running = true
	now := s.Now()
	for range maxBatch {
		if len(s.timers) == 0 || s.timers[0].when.After(now) {
			break
		}
		t := s.timers[0]
		if t.period > 0 {
			missed := now.Sub(t.when) / t.period
			s.set(t, t.when.Add((missed+1)*t.period))
		} else {
			t.Stop()
		}
		s.run(t.call)
	}
	s.running, s.alarmAt = false, time.Time{}
	s.setAlarm()
}

// run keeps a panic from ending the process, and with it every other world.
func (s *Scheduler) run(call func()) {
	defer func() {
		if value := recover(); value != nil {
			s.panics.Do(func() {
				s.log.Error("a timer panicked; please report this", "panic", value, "stack", string(debug.Stack()))
			})
		}
	}()
	call()
}
