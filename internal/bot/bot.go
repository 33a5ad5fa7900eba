package bot

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// A Bot is one visit of one bot, from its login to its logout.
type Bot struct {
	Name, Password string
	Address        string
	Dialer         Dialer
	// Number counts the bots of one server from 0. Those of one Group, which holds
	// up to GroupSize, keep together.
	Number, Group, GroupSize int

	run       *run
	audiences []*Audience
	nextLine  time.Time
	lines     int
	movesSeen []time.Duration // latencies that the tally has yet to get

	mu       sync.Mutex
	expected []expectation // the oldest first
	arrived  chan struct{} // closed when the next of them comes; nil if nobody waits
}

// An expectation is something that the server owes a bot.
type expectation struct {
	Event
	key any
	due time.Time
}

// Sent counts a request.
func (b *Bot) Sent() { b.run.tally.requests.Add(1) }

// Received counts a message from the server.
func (b *Bot) Received() { b.run.tally.received.Add(1) }

// Fault counts a fault.
func (b *Bot) Fault(cause Cause, format string, args ...any) {
	b.run.tally.fault(cause, fmt.Errorf("%s: %w", b.Name, fmt.Errorf(format, args...)))
}

// Adventurous reports whether the bot is to shop, hunt or smash, if its game has shops and creatures.
func (b *Bot) Adventurous() bool { return b.run.Adventure }

// Files returns [Options.Files].
func (b *Bot) Files() string { return b.run.Files }

// Timeout returns how long the server has to answer.
func (b *Bot) Timeout() time.Duration { return b.run.Timeout }

// Measure records the time since a request was due, for one whose answer the bot has waited for itself.
func (b *Bot) Measure(name string, due time.Time) { b.run.tally.measure(name, due) }

// measureMove gathers a few latencies before it takes the lock that all bots share, since
// moves are nearly all that a bot is told.
func (b *Bot) measureMove(due time.Time) {
	const gathered = 32
	if b.run.tally.inPlay(due) {
		b.movesSeen = append(b.movesSeen, time.Since(due))
	}
	if len(b.movesSeen) == gathered {
		b.recordMoves()
	}
}

func (b *Bot) recordMoves() {
	if len(b.movesSeen) > 0 {
		b.run.tally.record(MoveSeen, b.movesSeen...)
		b.movesSeen = b.movesSeen[:0]
	}
}

// Expect notes that a request, which was due at that time, must lead to a call
// of [Bot.Got] with an equal key. Call it before the request is sent. The key is
// printed if that never happens.
func (b *Bot) Expect(event Event, key any, due time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expected = append(b.expected, expectation{event, key, due})
}

// Got notes that something has come. It need not have been expected: there may
// be other players.
func (b *Bot) Got(key any) {
	if e, ok := b.take(key); ok {
		b.run.tally.measure(e.Name, e.due)
	}
}

// GotAs is [Bot.Got] for an answer whose latency has another label.
func (b *Bot) GotAs(name string, key any) {
	if e, ok := b.take(key); ok {
		b.run.tally.measure(name, e.due)
	}
}

func (b *Bot) take(key any) (e expectation, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := b.find(key)
	if i >= 0 {
		e = b.expected[i]
		b.expected = slices.Delete(b.expected, i, i+1)
		if b.arrived != nil {
			close(b.arrived)
			b.arrived = nil
		}
	}
	return e, i >= 0
}

func (b *Bot) find(key any) int {
	return slices.IndexFunc(b.expected, func(e expectation) bool { return e.key == key })
}

// Await returns once the key is no longer expected: it has come, or is counted
// as missing.
func (b *Bot) Await(ctx context.Context, key any) error {
	return b.waitUntil(ctx, func() bool { return b.find(key) < 0 })
}

// awaitAll is [Bot.Await] for all that has been due so far.
func (b *Bot) awaitAll(ctx context.Context) error {
	now := time.Now()
	return b.waitUntil(ctx, func() bool {
		return !slices.ContainsFunc(b.expected, func(e expectation) bool { return !e.due.After(now) })
	})
}

// waitUntil calls done with b.mu held. That must be true if nothing is expected.
func (b *Bot) waitUntil(ctx context.Context, done func() bool) error {
	for {
		b.mu.Lock()
		b.expire()
		if done() {
			b.mu.Unlock()
			return nil
		}
		arrived, oldest := make(chan struct{}), b.expected[0].due
		b.arrived = arrived
		b.mu.Unlock()
		select {
		case <-arrived:
		case <-time.After(b.Timeout() - time.Since(oldest)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// countOverdue counts what should have come by now as missing.
func (b *Bot) countOverdue() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expire()
}

func (b *Bot) expire() {
	b.expected = slices.DeleteFunc(b.expected, func(e expectation) bool {
		overdue := time.Since(e.due) >= b.Timeout()
		if overdue {
			b.Fault(e.Missing, "waited %v for %v", b.Timeout(), e.key)
		}
		return overdue
	})
}

// Line returns what the bot has to say, if its time to speak has come. It goes
// through the phrases in turn, so that its text tells a line from the last few.
func (b *Bot) Line(now time.Time, phrases []string) (text string, ok bool) {
	period := b.run.ChatPeriod
	if b.nextLine.IsZero() { // Even the shortest run is to have some chat.
		b.nextLine = now.Add(rand.N(min(period, b.run.Duration/2) + 1))
		b.lines = rand.N(len(phrases))
	}
	if now.Before(b.nextLine) {
		return "", false
	}
	b.nextLine = now.Add(about(period))
	b.lines++
	return phrases[b.lines%len(phrases)], true
}

// A Speech is the key of a line of chat.
type Speech struct {
	Speaker any // as the game tells them apart
	Text    string
}

func (s Speech) String() string { return fmt.Sprintf("the line %q of %v", s.Text, s.Speaker) }

// about returns from half of d to one and a half.
func about(d time.Duration) time.Duration { return d/2 + rand.N(d) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
