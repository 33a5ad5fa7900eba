package traffic

import "github.com/retrowire/retrowire/wire"

// A stateFramer is the [Stream] of a protocol whose schema has states, a prelude or compression.
type stateFramer struct{ *wire.StateStream }

func (f stateFramer) Skip(from wire.Side, _ int) bool {
	f.Discard(from)
	return true // Each frame is compressed by itself, and has a plain length.
}

func (stateFramer) Assumed() bool { return false }

// newStates returns a stream that asks the schema each time, since that may have been reloaded.
func (r *Reader) newStates() *wire.StateStream {
	p := r.conn.Protocol
	rules := p.Codec.Rules()
	rules.Size = r.frameSize
	rules.Follow = func(b []byte, ctx wire.Context, phase *wire.Phase) {
		r.handler.scratch.decoder.Follow(r.conn.Protocol.Codec, b, ctx, phase)
	}
	states := wire.NewStateStream(rules)
	states.Version = p.Version
	if p.State != 0 {
		states.Phase.Enter(wire.Both, p.State)
	}
	return states
}

// contextOf returns the context of the frame with which one side's next bytes start.
func (r *Reader) contextOf(from wire.Side, next []byte) wire.Context {
	ctx := wire.Context{From: from, State: r.conn.Protocol.State, Version: r.Version()}
	if r.states != nil {
		_, ctx.State, _ = r.states.Size(from, next)
	}
	return ctx
}

// unwrap returns the plain message in one side's next whole frame.
func (r *Reader) unwrap(from wire.Side, frame []byte) ([]byte, error) {
	if r.states == nil {
		return frame, nil
	}
	return r.states.Unwrap(from, frame)
}

// pass moves the states on over a message that was not cut by the stream.
func (r *Reader) pass(m *Message) {
	if r.states != nil {
		r.states.Pass(m.From, m.Bytes)
	}
}

// carryStates keeps each side in the state of the same name when the schema is reloaded.
func (r *Reader) carryStates(latest *Protocol) {
	if r.states == nil {
		return
	}
	phase := &r.states.Phase
	for _, from := range []wire.Side{wire.Client, wire.Server} {
		phase.Enter(from, latest.sameState(r.conn.Protocol, phase.State(from)))
	}
}
