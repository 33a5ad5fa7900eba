//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
)

var slack = flag.Duration("slack", 2*time.Second,
	"what a busy machine may add to the second within which positions are saved")

// A workload is one player, who makes numbered changes to one thing on the server.
type workload struct {
	name string
	// periodic says that the server promises only to save within a second, and not before it answers.
	periodic bool
	pause    time.Duration // between changes
	// state is what join finds after n changes.
	state func(n int) string
	// join logs in until ctx ends. Its change returns once the server has confirmed it.
	join func(ctx context.Context, s *process) (found string, change func(n int) error, err error)
}

// A ledger records which of a workload's changes the server has confirmed. After a crash, the server
// must still have them.
type ledger struct {
	workload
	mu           sync.Mutex
	found, tried int
	confirmed    []time.Time // of the changes after those found
	mayLoseAfter time.Time
	oldestLost   time.Duration // before a crash
	total        int
	ended        error // why it has stopped changing, if not for being told to
}

// verify finds how many of the changes the server has, and goes on from there.
func (l *ledger) verify(found string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := l.tried
	for n >= l.found && l.state(n) != found {
		n--
	}
	if n < l.found {
		return fmt.Errorf("%s: the server has %q, which is nothing from %q to %q",
			l.name, found, l.state(l.found), l.state(l.tried))
	}
	if lost := l.confirmed[min(n-l.found, len(l.confirmed)):]; len(lost) > 0 {
		if !lost[0].After(l.mayLoseAfter) {
			return fmt.Errorf("%s: the server has %q, and has lost %d confirmed changes", l.name, found, len(lost))
		}
		l.oldestLost = max(l.oldestLost, l.mayLoseAfter.Add(time.Second+*slack).Sub(lost[0]))
	}
	l.found, l.tried, l.confirmed, l.ended = n, n, nil, nil
	return nil
}

func (l *ledger) keepChanging(ctx context.Context, change func(n int) error) {
	for n, err := l.found+1, error(nil); err == nil && ctx.Err() == nil; n++ {
		l.tried = n
		err = change(n)
		l.mu.Lock()
		if err == nil {
			l.confirmed, l.total = append(l.confirmed, time.Now()), l.total+1
		} else if ctx.Err() == nil {
			l.ended = err
		}
		l.mu.Unlock()
		time.Sleep(l.pause)
	}
}

func (l *ledger) progress() (confirmed int, ended error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.confirmed), l.ended
}

// A playerSet has one player for each workload, with a ledger each.
type playerSet struct {
	t       *testing.T
	ledgers []*ledger
}

// play checks that the server has what the ledgers say, and then has all the players make changes until stop.
func (c playerSet) play(s *process) (stop func()) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), 4*testutil.Timeout)
	var joining, playing sync.WaitGroup
	stop = func() {
		cancel()
		playing.Wait()
	}
	c.t.Cleanup(stop)
	for _, l := range c.ledgers {
		joining.Go(func() {
			found, change, err := l.join(ctx, s)
			if err != nil {
				c.t.Errorf("%s: cannot join: %v", l.name, err)
			} else if err := l.verify(found); err != nil {
				c.t.Error(err)
			} else {
				playing.Go(func() { l.keepChanging(ctx, change) })
			}
		})
	}
	joining.Wait()
	if c.t.Failed() {
		c.t.Fatalf("the server's log:\n%s", s.log())
	}
	return stop
}

// awaitProgress waits until each player has had some more changes confirmed.
func (c playerSet) awaitProgress(changes int) {
	c.t.Helper()
	var goals []int
	for _, l := range c.ledgers {
		confirmed, _ := l.progress()
		goals = append(goals, confirmed+changes)
	}
	for i, l := range c.ledgers {
		testutil.Eventually(c.t, "the changes of "+l.name+" are confirmed", func() bool {
			confirmed, ended := l.progress()
			if ended != nil {
				c.t.Fatalf("%s: %v", l.name, ended)
			}
			return confirmed >= goals[i]
		})
	}
}

// awaitPromisedChanges waits until each player has a change so old that a crash must not lose it.
func (c playerSet) awaitPromisedChanges() {
	c.t.Helper()
	c.awaitProgress(2)
	for _, l := range c.ledgers {
		testutil.Eventually(c.t, "a change of "+l.name+" must be on the disk", func() bool {
			l.mu.Lock()
			defer l.mu.Unlock()
			return !l.periodic || time.Since(l.confirmed[1]) > time.Second+*slack
		})
	}
}

// crash kills the server, and notes what it may lose by that.
func (c playerSet) crash(s *process, stop func()) {
	killed := time.Now()
	s.kill()
	stop()
	for _, l := range c.ledgers {
		l.mayLoseAfter = time.Now()
		if l.periodic {
			l.mayLoseAfter = killed.Add(-time.Second - *slack)
		}
	}
}

// mayLoseAfter allows the loss of all that was confirmed after a time, and nothing else.
func (c playerSet) mayLoseAfter(at time.Time) {
	for _, l := range c.ledgers {
		l.mayLoseAfter = at
	}
}
