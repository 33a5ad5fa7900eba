package account

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// An address that has failed too often is slowed, and never refused: it may be
// a LAN party or a tunnel, with the account's owner behind it too.
const (
	failureWindow = time.Minute
	slowPace      = time.Second // between the attempts of a slowed address
	longestDelay  = 5 * time.Second
)

// A gate decides when a password may be hashed.
type gate struct {
	freeFailures int
	hashing      *semaphore.Weighted
	// slowLane lets one slowed login at a time wait for a hasher, so that however many are
	// guessing, an honest login has at most one of them ahead of it.
	slowLane *semaphore.Weighted

	mu        sync.Mutex
	addresses map[netip.Prefix]*failures
	swept     time.Time
}

type failures struct {
	latest   []time.Time // oldest first; no more than it takes to be slowed
	lastTurn time.Time
}

func newGate(hashers, freeFailures int) *gate {
	return &gate{
		freeFailures: freeFailures,
		hashing:      semaphore.NewWeighted(int64(hashers)),
		slowLane:     semaphore.NewWeighted(1),
		addresses:    make(map[netip.Prefix]*failures),
	}
}

// run does work that needs a hasher's memory, once one is free.
func (g *gate) run(ctx context.Context, work func()) error {
	if err := g.hashing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer g.hashing.Release(1)
	work()
	return nil
}

// try runs a guess from an address in its turn. A right guess waits as long as
// a wrong one, or the wait itself would be the answer.
func (g *gate) try(ctx context.Context, from netip.Addr, guess func() (right bool)) error {
	source := sourceOf(from)
	check := func() {
		if !guess() {
			g.fail(source)
		}
	}
	// The delay is decided at the head of the queue, so that guesses that were sent
	// all at once count against each other.
	var delay time.Duration
	err := g.run(ctx, func() {
		delay = g.delay(source)
		if delay == 0 {
			check()
		}
	})
	if err != nil || delay == 0 {
		return err
	}
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	if err := g.slowLane.Acquire(ctx, 1); err != nil {
		return err
	}
	defer g.slowLane.Release(1)
	return g.run(ctx, check)
}

// sourceOf takes an IPv6 network as one address, since one household has it all.
func sourceOf(address netip.Addr) netip.Prefix {
	address = address.Unmap()
	source, _ := address.Prefix(min(address.BitLen(), 64)) // It cannot fail, since the length is within the address.
	return source
}

func (g *gate) delay(source netip.Prefix) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	f := g.addresses[source]
	if f == nil || len(f.latest) < g.freeFailures || time.Since(f.latest[0]) >= failureWindow {
		return 0
	}
	delay := min(max(time.Until(f.lastTurn), 0)+slowPace, longestDelay)
	f.lastTurn = time.Now().Add(delay)
	return delay
}

func (g *gate) fail(source netip.Prefix) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.swept) >= failureWindow {
		g.swept = time.Now()
		maps.DeleteFunc(g.addresses, func(_ netip.Prefix, f *failures) bool {
			return time.Since(f.latest[len(f.latest)-1]) >= failureWindow
		})
	}
	f := g.addresses[source]
	if f == nil {
		f = new(failures)
		g.addresses[source] = f
	}
	if len(f.latest) == g.freeFailures {
		f.latest = slices.Delete(f.latest, 0, 1)
	}
	f.latest = append(f.latest, time.Now())
}
