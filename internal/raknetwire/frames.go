package raknetwire

import (
	"fmt"

	"github.com/retrowire/retrowire/wire"
)

// The most bytes that each piece of a datagram takes.
const (
	stampSize       = 5  // an empty Receipt and a Stamp
	acksSize        = 7  // Acks, less its ranges
	rangeSize       = 9  // a Range
	frameHeaderSize = 12 // a Frame, less its Split and its payload
	splitSize       = 11 // a Split
)

// minFrameBits is the least that RakNet takes for the start of another frame.
const minFrameBits = 32

// IsOffline reports whether a datagram is a bare message, with no frames.
func IsOffline(datagram []byte) bool { return len(datagram) <= 2 }

// IsOwn reports whether a message's id is one that RakNet keeps for connections.
func IsOwn(id byte) bool { return id < 0x19 }

// IsReliable reports whether such frames are acknowledged.
func (v Reliability) IsReliable() bool { return v >= ReliabilityReliable }

// IsSequenced reports whether such a message is dropped once a newer one is delivered.
func (v Reliability) IsSequenced() bool {
	return v == ReliabilityUnreliableSequenced || v == ReliabilityReliableSequenced
}

// Last returns the highest number in the range.
func (m Range) Last() uint32 {
	if m.Single {
		return m.Low
	}
	return m.High
}

// Size returns the most bytes that the frame takes in a datagram.
func (m *Frame) Size() int {
	if m.Split.Present {
		return frameHeaderSize + splitSize + len(m.Payload.Data)
	}
	return frameHeaderSize + len(m.Payload.Data)
}

// MaxPayload returns how many bytes of a message any frame can carry in a
// datagram of the given size.
func MaxPayload(size int) int { return size - stampSize - frameHeaderSize - splitSize }

// MaxRanges returns how many ranges fit in a datagram of the given size.
func MaxRanges(size int) int { return max(size-stampSize-acksSize, 0) / rangeSize }

// HeaderSize returns the most bytes that come before the first frame.
func HeaderSize(ranges int) int {
	if ranges == 0 {
		return stampSize
	}
	return stampSize + acksSize + ranges*rangeSize
}

// A Reader takes a [Framed] datagram apart frame by frame, so that, as in RakNet, the
// frames before a damaged one still count.
type Reader struct {
	Receipt
	Stamp
	r wire.Reader
}

// Open reads what comes before a datagram's frames.
func (d *Reader) Open(datagram []byte) error {
	*d = Reader{r: *wire.NewReader(datagram, wire.Context{})}
	if len(datagram) > MaxRead {
		d.r.Fail("datagram", fmt.Errorf("%w: %d bytes, where the limit is %d", wire.ErrTooLong, len(datagram), MaxRead))
	}
	d.Receipt.read(&d.r)
	if d.r.Left() > 0 {
		d.Stamp.read(&d.r)
	}
	return d.Err()
}

// Next reads a frame, whose payload is a copy. It returns false at the end, and
// after an error.
func (d *Reader) Next(f *Frame) bool {
	if d.r.Left() < minFrameBits {
		return false
	}
	*f = Frame{}
	d.r.Enter()
	f.read(&d.r)
	switch {
	case f.Reliability > ReliabilityReliableSequenced:
		d.r.Fail("reliability", wire.NoLayout(f.Reliability))
	case f.Payload.Len == 0:
		d.r.Fail("length", fmt.Errorf("%w: the frame is empty", wire.ErrMalformed))
	}
	d.r.Exit("frame")
	return d.Err() == nil
}

// Err returns the [*wire.Error] that ended reading early, or nil.
func (d *Reader) Err() error { return d.r.Err() }

// A Writer puts a [Framed] datagram together frame by frame.
type Writer struct {
	w wire.Writer
}

// Open begins a datagram at the end of b.
func (d *Writer) Open(b []byte, receipt Receipt, stamp Stamp) {
	d.w = *wire.NewWriter(b, wire.Context{})
	receipt.write(&d.w)
	stamp.write(&d.w)
}

// Add writes a frame.
func (d *Writer) Add(f *Frame) { f.write(&d.w) }

// Len returns the number of bytes written.
func (d *Writer) Len() int { return d.w.BytesSince(0) }

// Finish returns the buffer with the datagram.
func (d *Writer) Finish() []byte { return must(d.w.Finish()) }

// Encode returns the bytes of one of RakNet's own messages.
func Encode(m wire.Message) []byte { return must(m.Append(nil, wire.Context{})) }

// must is for values that this module has made or checked, which always fit.
func must(b []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return b
}
