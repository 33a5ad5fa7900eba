package link

import (
	"slices"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// A Stream is the stream layer of one end. It is fed what the peer sends, and wraps what
// is sent to the peer.
type Stream interface {
	wire.Stream
	// Pending returns the bytes that Next has not handed out.
	Pending(from wire.Side) []byte
	// Drain removes the pending bytes and any error, so that the next Feed starts a message.
	// The form says how those bytes are passed on.
	Drain(from wire.Side) ([]byte, Form)
	// Follow takes the place of Wrap for frames that the caller has sent on itself, as the
	// size bytes in which they came.
	Follow(from wire.Side, frames []Frame, size int)
}

// A StreamMaker is the [traffic.Tracker] of a game whose stream does more than its schema says.
type StreamMaker interface {
	// NewStream returns the stream of one end. For a proxy's end that speaks for the client,
	// facingClient is the stream that reads that client. Otherwise it is nil.
	NewStream(o Options, facingClient Stream) Stream
}

func newStream(p *traffic.Protocol, o Options, facingClient Stream) Stream {
	if maker, ok := p.Tracker.(StreamMaker); ok {
		return maker.NewStream(o, facingClient)
	}
	if p.Latest().Schema().HasStates() {
		return newStateStream(p, o.Version)
	}
	framer := wire.NewFramer(frameSize(p))
	framer.Version = o.Version
	return plainStream{framer}
}

func frameSize(p *traffic.Protocol) wire.SizeFunc {
	return func(b []byte, ctx wire.Context) (int, error) { return p.Latest().Schema().FrameSize(b, ctx) }
}

// A plainStream is the [Stream] of a protocol that has nothing but framing.
type plainStream struct{ *wire.Framer }

func (s plainStream) Drain(from wire.Side) ([]byte, Form) {
	defer s.Discard(from)
	return slices.Clone(s.Pending(from)), Raw
}

func (plainStream) Follow(wire.Side, []Frame, int) {}
