package reliable

import (
	"cmp"
	"maps"
	"slices"

	"github.com/retrowire/retrowire/internal/raknetwire"
)

// This file serves an observer of a connection, who cannot have a missed frame sent again.

// Join is called before Add by one who has missed the start of the connection. The
// first frame of a channel is taken to be due.
func (r *Receiver) Join(f *raknetwire.Frame) {
	if r.seen.next == 0 && r.seen.tooFar(f.Number) {
		r.seen.next = f.Number
	}
	if next := &r.channels[f.Channel].ordered; *next == 0 && f.Reliability == raknetwire.ReliabilityReliableOrdered {
		*next = f.Index
	}
}

// Early returns how many whole messages wait for an earlier one.
func (r *Receiver) Early() int { return len(r.early) }

// SkipMissing delivers the messages that wait, and returns how many before them
// never came.
func (r *Receiver) SkipMissing(deliver func(Message)) (missing int) {
	ahead := func(at orderSlot) uint32 { return at.index - r.channels[at.channel].ordered }
	inTurn := func(a, b orderSlot) int {
		return cmp.Or(cmp.Compare(a.channel, b.channel), cmp.Compare(ahead(a), ahead(b)))
	}
	for _, at := range slices.SortedFunc(maps.Keys(r.early), inTurn) {
		missing += int(ahead(at))
		r.channels[at.channel].ordered = at.index + 1
		payload, _ := r.release(at)
		deliver(Message{payload, raknetwire.ReliabilityReliableOrdered, at.channel})
	}
	return missing
}
