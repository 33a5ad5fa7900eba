package link

import (
	"bytes"
	"slices"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// A stateStream is the [Stream] of a protocol whose schema has states, a prelude or compression.
//
// Each end of a proxy has its own, which knows only what its peer has sent and been sent. So
// both peers are understood even if a rule has changed the message that begins compression.
type stateStream struct {
	*wire.StateStream
	protocol *traffic.Protocol
}

// newStateStream returns a stream that asks the schema each time, since that may have been reloaded.
func newStateStream(p *traffic.Protocol, version wire.Version) stateStream {
	var decoder dynamic.Decoder
	rules := p.Latest().Codec.Rules()
	rules.Size = frameSize(p)
	rules.Follow = func(b []byte, ctx wire.Context, phase *wire.Phase) { decoder.Follow(p.Latest().Codec, b, ctx, phase) }
	s := stateStream{wire.NewStateStream(rules), p}
	s.Version = version
	if p.State != 0 {
		s.Phase.Enter(wire.Both, p.State)
	}
	return s
}

func (s stateStream) Drain(from wire.Side) ([]byte, Form) { return plainStream{&s.Framer}.Drain(from) }

func (s stateStream) Follow(from wire.Side, frames []Frame, _ int) {
	for _, frame := range frames {
		if frame.Form == Whole {
			s.Pass(from, frame.Bytes)
		}
	}
}

// A compressed is a message as it came. It is sent on in the same bytes if it can be, since no two
// compressors give the same.
type compressed struct {
	plain, frame []byte
	threshold    int
}

// nextFrame is Next with all that a [Frame] tells.
func (s stateStream) nextFrame(from wire.Side) (Frame, error) {
	pending := s.Pending(from)
	threshold, compresses := s.Phase.Threshold(from)
	message, err := s.Next(from)
	frame := Frame{Bytes: message, Context: withoutSession(s.Context(from))}
	taken := pending[:len(pending)-len(s.Pending(from))]
	switch {
	case err != nil && len(taken) > 0: // It does not inflate, but the next frame is known to start behind it.
		frame.Bytes, frame.Form = taken, Raw
		return frame, nil
	case message != nil && compresses:
		frame.compressed = &compressed{message, slices.Clone(taken), threshold}
	}
	return frame, err
}

// wrapFrame is Wrap for a frame that may have come compressed.
func (s stateStream) wrapFrame(b []byte, from wire.Side, frame Frame) ([]byte, error) {
	threshold, compresses := s.Phase.Threshold(from)
	if c := frame.compressed; c != nil && compresses && c.threshold == threshold && bytes.Equal(c.plain, frame.Bytes) {
		s.Pass(from, frame.Bytes)
		return append(b, c.frame...), nil
	}
	return s.Wrap(b, from, frame.Bytes)
}

// pendingIsKnownMessages tries the pending bytes on a copy of the stream.
func (s stateStream) pendingIsKnownMessages(from wire.Side) bool {
	trial := newStateStream(s.protocol, s.Version)
	trial.Phase = s.Phase
	trial.Feed(from, s.Pending(from))
	for len(trial.Pending(from)) > 0 {
		message, _ := trial.Next(from)
		if message == nil || !isKnown(s.protocol, message, trial.Context(from)) {
			return false
		}
	}
	return true
}
