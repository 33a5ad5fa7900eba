package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// A State says which messages one side of a connection may send now. A protocol that has
// states declares a constant for each.
type State uint8

// Unreadable is the state of a side whose further bytes the schema cannot read, such as after
// encryption has begun. Whatever arrives of them is one [*Unknown].
const Unreadable State = math.MaxUint8

// A Phase is what the messages so far have made of a connection: the state of each side, and
// whether it compresses. It is a plain value, which may be copied and compared.
type Phase struct{ client, server sidePhase }

type sidePhase struct {
	state      State
	compresses bool
	threshold  int
}

func (p *Phase) side(from Side) *sidePhase {
	if from == Client {
		return &p.client
	}
	return &p.server
}

// State returns the state in which the next message from one side is read.
func (p *Phase) State(from Side) State { return p.side(from).state }

// Enter puts one side, or both, into a state.
func (p *Phase) Enter(sides Side, state State) {
	for _, from := range [...]Side{Client, Server} {
		if sides.Has(from) {
			p.side(from).state = state
		}
	}
}

// Compress makes one side, or both, compress the messages that have at least threshold bytes
// after their length. A threshold that is negative as a 32-bit number ends compression.
func (p *Phase) Compress(sides Side, threshold uint64) {
	for _, from := range [...]Side{Client, Server} {
		if s := p.side(from); sides.Has(from) {
			s.compresses, s.threshold = threshold <= math.MaxInt32, int(int32(threshold))
		}
	}
}

// Threshold returns the size from which one side compresses its messages, and whether it does so at all.
func (p *Phase) Threshold(from Side) (threshold int, compresses bool) {
	s := p.side(from)
	return s.threshold, s.compresses && s.state != Unreadable
}

// Rules are what a [StateStream] must know of a protocol.
type Rules struct {
	Size SizeFunc
	// Follow changes the phase as one whole, plain message asks. It leaves the phase alone if
	// the message is malformed.
	Follow func(message []byte, c Context, p *Phase)
	// The sides PreludeFrom start in the state Prelude. They go on to the first state after one
	// message, or at once if their bytes have no id of the prelude.
	Prelude     State
	PreludeFrom Side
}

// A StateStream is the [Stream] of a protocol that has states, a prelude or compression. Every
// message moves its phase on, whether that message is read with Next or written with Wrap.
//
// A compressed frame is a varint length, then a varint size, and then a zlib stream that holds
// that many bytes. A size of 0 means that the bytes follow as they are. The plain message is
// the frame as it would be without compression.
type StateStream struct {
	Framer
	// Phase may be changed between messages, as for a connection whose start was missed.
	Phase Phase

	rules  Rules
	latest struct{ client, server handedOut }
}

// handedOut describes the message that Next has returned last.
type handedOut struct {
	frame []byte // nil if Next has returned no message
	state State
}

// NewStateStream returns a stream at the start of a connection.
func NewStateStream(rules Rules) *StateStream {
	s := &StateStream{rules: rules}
	s.Phase.Enter(rules.PreludeFrom, rules.Prelude)
	return s
}

func (s *StateStream) handedOut(from Side) *handedOut {
	if from == Client {
		return &s.latest.client
	}
	return &s.latest.server
}

// Context implements [Stream]. After Next has returned a message, the state is the one in
// which that message is read, until the next call of Next or Pass for that side.
func (s *StateStream) Context(from Side) Context {
	if latest := s.handedOut(from); latest.frame != nil {
		return s.contextIn(from, latest.state)
	}
	return s.contextIn(from, s.Phase.State(from))
}

func (s *StateStream) contextIn(from Side, state State) Context {
	c := s.Framer.Context(from)
	c.State = state
	return c
}

// Size is a [SizeFunc] for the next frame from one side, and also gives the state in which
// that frame is read. It changes nothing.
func (s *StateStream) Size(from Side, b []byte) (size int, state State, err error) {
	state = s.Phase.State(from)
	size, err = s.rules.Size(b, s.contextIn(from, state))
	if s.isPrelude(state) && (errors.Is(err, ErrUnknownID) || errors.Is(err, ErrWrongMagic)) {
		size, err = s.rules.Size(b, s.contextIn(from, 0))
		return size, 0, err
	}
	return size, state, err
}

func (s *StateStream) isPrelude(state State) bool {
	return s.rules.PreludeFrom != 0 && state == s.rules.Prelude
}

// Next implements [Stream].
func (s *StateStream) Next(from Side) ([]byte, error) {
	*s.handedOut(from) = handedOut{}
	size, _, err := s.Size(from, s.Pending(from))
	frame, err := s.cut(from, size, err)
	if frame == nil {
		return nil, err
	}
	message, err := s.Unwrap(from, frame)
	if err != nil {
		return nil, err
	}
	state := s.Pass(from, message)
	*s.handedOut(from) = handedOut{frame, state}
	return message, nil
}

// Frame returns the bytes that carried the message which Next has just returned. A proxy sends
// these on for a message that it leaves alone, since no two compressors give the same bytes.
func (s *StateStream) Frame(from Side) []byte { return s.handedOut(from).frame }

// Pass moves the phase on over a whole, plain message that has gone by in some other way than
// Next or Wrap. It returns the state in which that message is read.
func (s *StateStream) Pass(from Side, message []byte) State {
	*s.handedOut(from) = handedOut{}
	_, state, _ := s.Size(from, message)
	if s.isPrelude(s.Phase.State(from)) {
		s.Phase.Enter(from, 0)
	}
	if state != Unreadable {
		c := s.contextIn(from, state)
		c.Session = nil // The message is decoded again by whoever uses it.
		s.rules.Follow(message, c, &s.Phase)
	}
	return state
}

func (s *StateStream) compresses(from Side) bool {
	_, compresses := s.Phase.Threshold(from)
	return compresses
}

// Unwrap returns the plain message in the next whole frame from one side. It changes nothing.
func (s *StateStream) Unwrap(from Side, frame []byte) ([]byte, error) {
	if !s.compresses(from) {
		return frame, nil
	}
	r := NewReader(frame, Context{})
	r.LEB(32, "")
	size := r.LEB(32, "")
	body := frame[r.Pos()/8:]
	switch {
	case r.err != nil:
		return nil, fmt.Errorf("the size of a compressed message: %w", r.err.Err)
	case size > MaxFrame:
		return nil, fmt.Errorf("%w: a compressed message of %d bytes, where the limit is %d",
			ErrTooLong, size, MaxFrame)
	case size > 0:
		var err error
		body, err = inflate(span{buf: body, len: len(body)}, int(size))
		if err != nil {
			return nil, fmt.Errorf("a compressed message: %w", err)
		}
		if len(body) < int(size) {
			return nil, fmt.Errorf("%w: a compressed message has %d of its %d bytes", ErrMalformed, len(body), size)
		}
	}
	message := make([]byte, 0, binary.MaxVarintLen32+len(body))
	return append(binary.AppendUvarint(message, uint64(len(body))), body...), nil
}

// Wrap implements [Stream].
func (s *StateStream) Wrap(b []byte, from Side, message []byte) ([]byte, error) {
	out := b
	if s.compresses(from) {
		var err error
		out, err = appendCompressed(b, message, s.Phase.side(from).threshold)
		if err != nil {
			return b, err
		}
	} else {
		out = append(out, message...)
	}
	s.Pass(from, message)
	return out, nil
}

func appendCompressed(b, message []byte, threshold int) ([]byte, error) {
	size, header := binary.Uvarint(message)
	if header <= 0 || size != uint64(len(message)-header) {
		return b, fmt.Errorf("%w: the message does not start with its length", ErrMalformed)
	}
	body := message[header:]
	w := NewWriter(b, Context{})
	length := w.ReserveLEB(32, 1, "length")
	start := w.Pos()
	if len(body) == 0 || len(body) < threshold {
		w.LEB(0)
		w.Bytes(body)
	} else {
		w.LEB(size)
		part := w.BeginDeflate()
		w.Bytes(body)
		w.EndDeflate(part, MaxFrame, "")
	}
	w.Patch(length, w.BytesSince(start))
	return w.Finish()
}
