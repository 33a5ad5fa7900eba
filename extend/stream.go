package extend

import (
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/wire"
)

// A tracker gives a game's [Stream] to those who read its traffic, and to those who send it.
type tracker struct{ newStream func() Stream }

func (tracker) Ports() []uint16         { return nil }
func (tracker) Opens([]byte) bool       { return false }
func (tracker) AddressFields() []string { return nil }

func (t tracker) Track(*traffic.Connection) traffic.Session {
	return &reading{stream: t.newStream()}
}

func (t tracker) NewStream(link.Options, link.Stream) link.Stream { return end{t.newStream()} }

// A reading is the [traffic.Stream] of a connection that is only watched.
type reading struct {
	stream Stream
	sides  [2]readSide
}

type readSide struct {
	plain  []byte // whole messages that Pending has taken from the stream
	broken bool   // Next has failed
}

func (r *reading) side(from wire.Side) *readSide { return &r.sides[from-wire.Client] }

func (*reading) Observe(*traffic.Message)              {}
func (*reading) Assumed() bool                         { return false }
func (r *reading) Context(from wire.Side) wire.Context { return r.stream.Context(from) }
func (r *reading) Holds(from wire.Side) int            { return len(r.stream.Pending(from)) }

func (r *reading) Feed(from wire.Side, data []byte) {
	if !r.side(from).broken {
		r.stream.Feed(from, data)
	}
}

func (r *reading) Next(from wire.Side) ([]byte, error) {
	message, err := r.stream.Next(from)
	if err != nil {
		r.side(from).broken = true
		r.stream.Discard(from)
		return nil, fmt.Errorf("the rest of what the %s sends: %w", from, err)
	}
	return message, nil
}

// Pending is empty unless bytes have gone missing. The reader then no longer calls Next, and
// looks for messages in these bytes by trial.
func (r *reading) Pending(from wire.Side) []byte {
	s := r.side(from)
	for {
		message, err := r.stream.Next(from)
		if err != nil {
			// No message will be found in them, so the reader counts these bytes as lost.
			s.plain = append(s.plain, r.stream.Pending(from)...)
			r.stream.Discard(from)
		}
		if message == nil {
			return s.plain
		}
		s.plain = append(s.plain, message...)
	}
}

func (r *reading) Skip(from wire.Side, n int) (exact bool) {
	r.side(from).plain = nil
	if n > 0 {
		r.stream.Discard(from)
	}
	return false
}

// An end is the [link.Stream] of a proxy or a replay.
type end struct{ Stream }

func (e end) Drain(from wire.Side) ([]byte, link.Form) {
	defer e.Discard(from)
	return slices.Clone(e.Pending(from)), link.Raw
}

// Follow wraps the messages for nothing, since that is how a stream learns of them.
func (e end) Follow(from wire.Side, frames []link.Frame, _ int) {
	for _, frame := range frames {
		if frame.Form == link.Whole {
			_, _ = e.Wrap(nil, from, frame.Bytes) // The message has been sent whatever the stream thinks of it.
		}
	}
}
