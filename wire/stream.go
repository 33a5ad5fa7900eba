package wire

import (
	"errors"
	"fmt"
	"math"
)

// A Stream is the layer between one connection's bytes and its messages:
// framing and, where a game has them, compression and ciphers. It has no socket
// and no clock, so a server, a client, a proxy and a capture reader can all use
// it. It is not safe for concurrent use.
type Stream interface {
	// Feed takes a copy of bytes, or of one datagram, that from has sent.
	Feed(from Side, data []byte)

	// Next returns the next whole, plain message that from has sent, or nil if
	// it needs more input. The message is valid until the next Feed from that
	// side. After an error that direction cannot be read any further.
	Next(from Side) (message []byte, err error)

	// Wrap appends to b the bytes that carry a whole, plain message.
	Wrap(b []byte, from Side, message []byte) ([]byte, error)

	// Context returns the context in which from's messages are coded now.
	Context(from Side) Context
}

// A SizeFunc returns the size of the message at the start of b, which may be
// more than len(b), or 0 if b is too short to tell. For an id that has no size
// its error is [ErrUnknownID].
type SizeFunc func(b []byte, c Context) (int, error)

// A LengthField is a length, at a fixed place in a message, of all that follows
// it. It holds that many bytes times Scale, plus Offset.
type LengthField struct {
	At, Width int // in bytes
	Little    bool
	// Varint makes it a LEB128 number, whose value fits in Width bytes.
	Varint        bool
	Scale, Offset int
}

// FrameSize gives the size of the message at the start of b, as a [SizeFunc] does.
func (f LengthField) FrameSize(b []byte) (int, error) {
	if f.Varint {
		return f.varintFrameSize(b)
	}
	header := f.At + f.Width
	if len(b) < header {
		return 0, nil
	}
	r := NewReader(b[f.At:header], Context{})
	value := r.Uint(f.Width*8, "")
	if f.Little {
		value = reverse(value, f.Width*8)
	}
	return f.sizeAfter(header, value, r)
}

func (f LengthField) varintFrameSize(b []byte) (int, error) {
	r := NewReader(b[min(f.At, len(b)):], Context{})
	value := r.LEB(f.Width*8, "")
	if errors.Is(r.Err(), ErrShort) {
		return 0, nil
	}
	return f.sizeAfter(f.At+r.Pos()/8, value, r)
}

// sizeAfter adds to a header the bytes that the value of its length stands for.
func (f LengthField) sizeAfter(header int, value uint64, r *Reader) (int, error) {
	rest := r.Length(value, f.Width*8, f.Scale, f.Offset, "")
	if r.err != nil {
		return 0, r.err.Err // An *Error would say that reading may go on, and this ends the stream.
	}
	return header + min(rest, math.MaxInt32-header), nil
}

// Contradicts reports whether b, as far as it goes, has other bytes than magic at an offset.
func Contradicts(b []byte, at int, magic string) bool {
	found := b[min(at, len(b)):min(at+len(magic), len(b))]
	return string(found) != magic[:len(found)]
}

// MaxFrame is the size of the largest message that a [Framer] will wait for.
const MaxFrame = 16 << 20

// A Framer is the [Stream] of a protocol that has nothing but framing.
//
// An unknown id has no size. The Framer hands it out as one message together
// with all the bytes behind it, and starts afresh with the next Feed.
type Framer struct {
	// Version selects the layouts. It may be changed between messages.
	Version Version

	size                   SizeFunc
	session                Session
	fromClient, fromServer backlog
}

// A backlog holds bytes that are not yet handed out.
type backlog struct {
	data  []byte
	taken int
}

// shrink lets go of the room that a large message or burst has needed, so that an idle
// connection does not keep it.
func (b *backlog) shrink() {
	const maxIdle = 16 << 10
	if b.taken == len(b.data) && cap(b.data) > maxIdle {
		*b = backlog{}
	}
}

// NewFramer returns a Framer that cuts messages to the sizes that size gives.
func NewFramer(size SizeFunc) *Framer { return &Framer{size: size} }

func (f *Framer) backlog(from Side) *backlog {
	if from == Client {
		return &f.fromClient
	}
	return &f.fromServer
}

// Feed implements [Stream].
func (f *Framer) Feed(from Side, data []byte) {
	b := f.backlog(from)
	if b.taken > 0 {
		b.data, b.taken = b.data[:copy(b.data, b.data[b.taken:])], 0
	}
	b.data = append(b.data, data...)
}

// Next implements [Stream].
func (f *Framer) Next(from Side) ([]byte, error) {
	size, err := f.size(f.Pending(from), f.Context(from))
	return f.cut(from, size, err)
}

// cut hands out the next message, given what a [SizeFunc] says of the pending bytes.
func (f *Framer) cut(from Side, size int, err error) ([]byte, error) {
	pending := f.Pending(from)
	switch {
	case errors.Is(err, ErrUnknownID):
		size = len(pending)
	case err != nil:
		return nil, err
	case size > MaxFrame:
		return nil, fmt.Errorf("%w: a message of %d bytes, where the limit is %d", ErrTooLong, size, MaxFrame)
	case size == 0 || size > len(pending):
		f.backlog(from).shrink()
		return nil, nil
	}
	f.backlog(from).taken += size
	return pending[:size:size], nil
}

// Pending returns the bytes from one side that Next has not handed out.
func (f *Framer) Pending(from Side) []byte {
	b := f.backlog(from)
	return b.data[b.taken:]
}

// Discard drops the pending bytes from one side, so that the next Feed starts a
// message.
func (f *Framer) Discard(from Side) {
	b := f.backlog(from)
	b.taken = len(b.data)
	b.shrink()
}

// Wrap implements [Stream].
func (f *Framer) Wrap(b []byte, _ Side, message []byte) ([]byte, error) {
	return append(b, message...), nil
}

// Context implements [Stream].
func (f *Framer) Context(from Side) Context {
	return Context{From: from, Version: f.Version, Session: &f.session}
}
