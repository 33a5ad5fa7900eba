package sched_test

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
)

// A world notes the calls that its scheduler makes, each with its time.
type world struct {
	sync.Mutex
	*sched.Scheduler
	start time.Time
	calls []string
	log   strings.Builder
}

func newWorld(clock sched.Clock, seed uint64) *world {
	w := &world{start: clock.Now()}
	w.Scheduler = sched.New(w, sched.Config{Clock: clock, Seed: seed, Log: slog.New(slog.NewTextHandler(&w.log, nil))})
	return w
}

func (w *world) note(name string) func() {
	return func() { w.calls = append(w.calls, fmt.Sprint(name, " at ", w.Now().Sub(w.start))) }
}

func (w *world) want(t *testing.T, calls ...string) {
	t.Helper()
	w.Lock()
	defer w.Unlock()
	if !slices.Equal(w.calls, calls) {
		t.Errorf("got %q\nwant %q", w.calls, calls)
	}
}

func TestTimersFireByTimeAndThenInTheOrderOfSetting(t *testing.T) {
	clock := sched.NewManualClock()
	w := newWorld(clock, 1)
	w.After(time.Hour, w.note("last"))
	w.After(time.Second, w.note("first"))
	w.After(time.Second, func() { w.After(0, w.note("nested")) })
	w.After(time.Second, w.note("second"))
	clock.Advance(time.Hour - 1)
	w.want(t, "first at 1s", "second at 1s", "nested at 1s")
	clock.Advance(1)
	w.want(t, "first at 1s", "second at 1s", "nested at 1s", "last at 1h0m0s")
}

func TestStopAndReset(t *testing.T) {
	clock := sched.NewManualClock()
	w := newWorld(clock, 1)
	var cancelled *sched.Timer
	cancelled.Stop()
	w.After(time.Second, func() { cancelled.Stop() })
	cancelled = w.After(time.Second, w.note("cancelled"))
	w.After(time.Millisecond, w.note("put off")).Reset(3 * time.Second)
	w.After(time.Minute, w.note("brought forward")).Reset(2 * time.Second)
	clock.Advance(time.Hour)
	w.want(t, "brought forward at 2s", "put off at 3s")
	if cancelled.Pending() || w.Len() != 0 {
		t.Errorf("%d timers are left", w.Len())
	}
}

func TestEveryRepeatsUntilItIsStopped(t *testing.T) {
	clock := sched.NewManualClock()
	w := newWorld(clock, 1)
	w.After(2500*time.Millisecond, w.Every(time.Second, w.note("tick")).Stop)
	clock.Advance(time.Minute)
	w.want(t, "tick at 1s", "tick at 2s")
}

func TestAPanicEndsOnlyItsOwnCall(t *testing.T) {
	clock := sched.NewManualClock()
	w := newWorld(clock, 1)
	w.After(time.Second, func() { panic("a broken rule") })
	w.After(time.Second, w.note("next"))
	clock.Advance(time.Second)
	w.want(t, "next at 1s")
	if !strings.Contains(w.log.String(), "a broken rule") {
		t.Errorf("the log has %q", w.log.String())
	}
}

func TestNothingFiresAfterClose(t *testing.T) {
	clock := sched.NewManualClock()
	w := newWorld(clock, 1)
	w.After(time.Second, w.Close)
	earlier := w.Every(time.Second, w.note("earlier"))
	clock.Advance(time.Second)
	earlier.Stop()
	w.After(time.Second, w.note("later"))
	clock.Advance(time.Minute)
	w.want(t)
}

func TestMoreTimersThanOneBatchAllFire(t *testing.T) {
	clock := sched.NewManualClock()
	w, fired := newWorld(clock, 1), 0
	for range 1000 {
		w.After(time.Second, func() { fired++ })
	}
	clock.Advance(time.Second)
	if fired != 1000 {
		t.Errorf("%d fired", fired)
	}
}

func TestTheSeedDecidesTheRandomNumbers(t *testing.T) {
	draw := func(seed uint64) uint64 { return newWorld(sched.NewManualClock(), seed).Rand.Uint64() }
	first := draw(7)
	if draw(7) != first || draw(8) == first {
		t.Error("the numbers do not follow from the seed")
	}
}

func TestTheWallClockCallsUnderTheLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(sched.WallClock{}, 1)
		w.Lock()
		w.After(time.Minute, w.note("late"))
		w.After(time.Second, func() {
			if w.TryLock() {
				t.Error("the lock was free")
			}
			w.note("early")()
		})
		w.Unlock()
		time.Sleep(time.Hour)
		w.want(t, "early at 1s", "late at 1m0s")
	})
}
