package reliable

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/wire"
)

// maxOutOfTurn is how much a Receiver holds besides the parts of one message of
// the largest size. RakNet's sender has no window, and waits a second between
// resends, so this is generous.
const maxOutOfTurn = 4 << 20

// A Receiver nextIndexes the frames of one direction into whole messages: each once,
// and in its turn.
type Receiver struct {
	// MaxMessage is the size of the largest message, in bytes.
	MaxMessage int

	seen      seen
	joiner    joiner
	channels  [raknetwire.Channels]nextIndexes
	early     map[orderSlot]wire.Bits // ordered messages that wait for a gap to fill
	earlyCost int
}

// nextIndexes holds a channel's next index of each kind.
type nextIndexes struct{ ordered, sequenced uint32 }

// An orderSlot is a message's position in the order of its channel.
type orderSlot struct {
	channel uint8
	index   uint32
}

// Held returns the cost of the parts and messages that cannot be delivered yet.
func (r *Receiver) Held() int { return r.joiner.cost + r.earlyCost }

// maxHeld allows for the overhead of parts down to 512 bytes.
func (r *Receiver) maxHeld() int { return r.MaxMessage + r.MaxMessage/4 + maxOutOfTurn }

// Add takes a frame, whose payload it keeps, and delivers the messages that
// become due. After an error, which wraps [ErrLimit], messages have been lost.
func (r *Receiver) Add(f *raknetwire.Frame, deliver func(Message)) error {
	if r.seen.tooFar(f.Number) || !r.seen.add(f.Number) {
		return nil
	}
	payload := f.Payload
	if f.Split.Present {
		var err error
		payload, err = r.joiner.add(f, r.MaxMessage)
		if err != nil {
			return err
		}
	} else if len(payload.Data) > r.MaxMessage {
		return tooLarge(r.MaxMessage)
	}
	if payload.Len > 0 {
		r.route(Message{payload, f.Reliability, f.Channel}, f.Index, deliver)
	}
	for r.Held() > r.maxHeld() {
		if !r.joiner.dropUnreliable() {
			return fmt.Errorf("%w: over %d bytes wait for parts or earlier messages that have not come",
				ErrLimit, r.maxHeld())
		}
	}
	return nil
}

func tooLarge(limit int) error {
	return fmt.Errorf("%w: a message of more than %d bytes", ErrLimit, limit)
}

func (r *Receiver) route(m Message, index uint32, deliver func(Message)) {
	next := &r.channels[m.Channel]
	switch {
	case m.Reliability.IsSequenced():
		if !before(index, next.sequenced) {
			next.sequenced = index + 1
			deliver(m)
		}
	case m.Reliability != raknetwire.ReliabilityReliableOrdered:
		deliver(m)
	case index == next.ordered:
		for due := true; due; m.Payload, due = r.release(orderSlot{m.Channel, next.ordered}) {
			next.ordered++
			deliver(m)
		}
	case before(next.ordered, index):
		r.hold(orderSlot{m.Channel, index}, m.Payload)
	}
}

func (r *Receiver) hold(at orderSlot, payload wire.Bits) {
	if _, taken := r.early[at]; taken {
		return
	}
	if r.early == nil {
		r.early = make(map[orderSlot]wire.Bits)
	}
	r.early[at] = payload
	r.earlyCost += Cost(payload)
}

func (r *Receiver) release(at orderSlot) (wire.Bits, bool) {
	payload, held := r.early[at]
	if held {
		r.earlyCost -= Cost(payload)
		delete(r.early, at)
		if len(r.early) == 0 {
			r.early = nil // A map never shrinks.
		}
	}
	return payload, held
}
