package bot

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"
	"time"
)

const (
	// trailLength covers the default timeout at five moves a second.
	trailLength = 64
	// historyLength is how many moves are still known to be true. A server that has stalled passes on
	// old moves, and a bot that has stalled sends all its overdue ones at once. It covers over three
	// minutes of either, by which time the connection has ended.
	historyLength = 1024
)

var fingerprintSeed = maphash.MakeSeed()

// fingerprint stands for a position in four bytes, since thousands of bots each keep a history.
func fingerprint[P comparable](at P) uint32 { return uint32(maphash.Comparable(fingerprintSeed, at)) }

// Tracks tell where the bots of one server have been, so that each can check
// what it is told of the others. K is what the game knows a player by, and P is a
// position.
type Tracks[K, P comparable] struct {
	trails Index[K, Trail[P]]
	ids    sync.Map // K by the bot's number
}

// A Trail is one bot's latest positions.
type Trail[P comparable] struct {
	mu      sync.Mutex
	name    string
	moves   int
	ring    [trailLength]sentMove[P]
	history [historyLength]uint32
}

type sentMove[P comparable] struct {
	at  P
	due time.Time
}

// Follow begins the trail of a bot that has come into the game, or goes on with
// that of its last visit.
func (t *Tracks[K, P]) Follow(b *Bot, id K, start P) *Trail[P] {
	trail := t.trails.At(id)
	trail.mu.Lock()
	trail.name = b.Name
	trail.mu.Unlock()
	trail.Add(start, time.Time{})
	t.ids.Store(b.Number, id)
	return trail
}

// Add notes a move that is about to be sent, and when it was due. The time is
// zero for a position that the bot did not ask for.
func (t *Trail[P]) Add(at P, due time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ring[t.moves%trailLength] = sentMove[P]{at, due}
	t.history[t.moves%historyLength] = fingerprint(at)
	t.moves++
}

func (t *Trail[P]) last() P {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ring[(t.moves-1)%trailLength].at
}

// Saw checks the server's word that a player has moved, if that is one of the bots. The
// server may skip moves, but not make any up. It is for the client's callbacks, which run one at a time.
func (t *Tracks[K, P]) Saw(b *Bot, id K, at P) {
	trail := t.trails.find(id)
	if trail == nil {
		return
	}
	trail.mu.Lock()
	defer trail.mu.Unlock()
	for move := trail.moves - 1; move >= max(trail.moves-trailLength, 0); move-- {
		if f := &trail.ring[move%trailLength]; f.at == at {
			b.measureMove(f.due)
			return
		}
	}
	if slices.Contains(trail.history[:min(trail.moves, historyLength)], fingerprint(at)) {
		// It is true, and at least as late as the oldest move whose time is kept.
		b.measureMove(trail.ring[trail.moves%trailLength].due)
	} else if trail.moves > 0 {
		b.Fault(WrongPosition, "was told that %s is at %v, which is not on its way", trail.name, at)
	}
}

// Compare waits until the bot's view shows each of an audience where that one
// stands, and counts a fault if it never does.
func (t *Tracks[K, P]) Compare(ctx context.Context, b *Bot, c *Audience, view func() map[K]P) error {
	deadline := time.Now().Add(b.Timeout())
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		difference := t.difference(b, c, view())
		if difference == nil {
			return nil
		}
		if time.Now().After(deadline) {
			b.Fault(WrongPosition, "%w", difference)
			return nil
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (t *Tracks[K, P]) difference(b *Bot, c *Audience, view map[K]P) error {
	for _, other := range c.all() {
		if other == b {
			continue
		}
		id, _ := t.ids.Load(other.Number)
		want := t.trails.find(id.(K)).last()
		if got, seen := view[id.(K)]; !seen {
			return fmt.Errorf("does not see %s, who stands at %v", other.Name, want)
		} else if got != want {
			return fmt.Errorf("sees %s at %v, who stands at %v", other.Name, got, want)
		}
	}
	return nil
}
