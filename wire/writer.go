package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"net/netip"
)

// A Writer appends a message to a buffer, as the [Reader] reads it. It keeps
// its first error, so callers check once, with [Writer.Finish]. The writes that
// can fail take the field's name for that error.
type Writer struct {
	trail
	buf     []byte
	base    int   // where the message starts in buf
	free    uint8 // unused low bits of the last byte
	nesting uint8
	sealed  bool
	context Context
}

// NewWriter returns a Writer that appends to b.
func NewWriter(b []byte, c Context) *Writer {
	return &Writer{buf: b, base: len(b), context: c}
}

// Context returns the context that the Writer was made with.
func (w *Writer) Context() Context { return w.context }

// Finish returns the buffer, its last byte filled with zeros. After an error it
// returns the buffer as it was given.
func (w *Writer) Finish() ([]byte, error) {
	if w.err != nil {
		return w.buf[:w.base], w.err
	}
	return w.buf, nil
}

// Pos returns the number of bits written.
func (w *Writer) Pos() int { return (len(w.buf)-w.base)*8 - int(w.free) }

// Fail records an error at the cursor, unless there is one already.
func (w *Writer) Fail(field string, err error) { w.fail(field, w.Pos(), err) }

// put writes the low n bits of v, the most significant first.
func (w *Writer) put(v uint64, n int) {
	for n > 0 {
		if w.free == 0 {
			w.buf, w.free = append(w.buf, 0), 8
		}
		step := min(n, int(w.free))
		n, w.free = n-step, w.free-uint8(step)
		w.buf[len(w.buf)-1] |= byte(v>>n) & (1<<step - 1) << w.free
	}
}

func reverse(v uint64, n int) uint64 { return bits.ReverseBytes64(v) >> (64 - n) }

// Uint writes v in n bits, the most significant first.
func (w *Writer) Uint(v uint64, n int, field string) { w.put(w.Fit(v, n, field), n) }

// UintLE writes v little-endian in n bits, a multiple of 8.
func (w *Writer) UintLE(v uint64, n int, field string) { w.put(reverse(w.Fit(v, n, field), n), n) }

// Int writes v as two's complement in n bits, the most significant first.
func (w *Writer) Int(v int64, n int, field string) { w.put(w.fitInt(v, n, field), n) }

// IntLE writes v as little-endian two's complement in n bits, a multiple of 8.
func (w *Writer) IntLE(v int64, n int, field string) { w.put(reverse(w.fitInt(v, n, field), n), n) }

// Fit returns v, and fails if it needs more than n bits.
func (w *Writer) Fit(v uint64, n int, field string) uint64 {
	if bits.Len64(v) > n {
		w.Fail(field, overflow(v, n))
	}
	return v
}

func (w *Writer) fitInt(v int64, n int, field string) uint64 {
	if v<<(64-n)>>(64-n) != v {
		w.Fail(field, overflow(v, n))
	}
	return uint64(v)
}

func overflow(v any, n int) error {
	return fmt.Errorf("%w: %d does not fit in %d bits", ErrTooLong, v, n)
}

// Bit writes one bit.
func (w *Writer) Bit(v bool) {
	if w.free == 0 {
		w.buf, w.free = append(w.buf, 0), 8
	}
	w.free--
	if v {
		w.buf[len(w.buf)-1] |= 1 << (w.free & 7)
	}
}

// Bool writes a byte, 0 or 1.
func (w *Writer) Bool(v bool) { w.U8(BoolByte(v)) }

// BoolByte returns 1 for true and 0 for false.
func BoolByte(v bool) byte {
	if v {
		return 1
	}
	return 0
}

// U8 writes a byte.
func (w *Writer) U8(v uint8) {
	if w.free != 0 {
		w.buf[len(w.buf)-1] |= v >> (8 - w.free)
	}
	w.buf = append(w.buf, v<<(w.free&7))
}

// U16BE writes a big-endian uint16.
func (w *Writer) U16BE(v uint16) {
	if w.free != 0 {
		w.buf[len(w.buf)-1] |= byte(v >> (16 - w.free))
	}
	w.buf = binary.BigEndian.AppendUint16(w.buf, v<<(w.free&7))
}

// U32BE writes a big-endian uint32.
func (w *Writer) U32BE(v uint32) {
	if w.free != 0 {
		w.buf[len(w.buf)-1] |= byte(v >> (32 - w.free))
	}
	w.buf = binary.BigEndian.AppendUint32(w.buf, v<<(w.free&7))
}

// U64BE writes a big-endian uint64.
func (w *Writer) U64BE(v uint64) {
	if w.free != 0 {
		w.buf[len(w.buf)-1] |= byte(v >> (64 - w.free))
	}
	w.buf = binary.BigEndian.AppendUint64(w.buf, v<<(w.free&7))
}

// U16LE writes a little-endian uint16.
func (w *Writer) U16LE(v uint16) { w.U16BE(bits.ReverseBytes16(v)) }

// U32LE writes a little-endian uint32.
func (w *Writer) U32LE(v uint32) { w.U32BE(bits.ReverseBytes32(v)) }

// U64LE writes a little-endian uint64.
func (w *Writer) U64LE(v uint64) { w.U64BE(bits.ReverseBytes64(v)) }

// F32BE writes a big-endian float32.
func (w *Writer) F32BE(v float32) { w.U32BE(math.Float32bits(v)) }

// F32LE writes a little-endian float32.
func (w *Writer) F32LE(v float32) { w.U32LE(math.Float32bits(v)) }

// F64BE writes a big-endian float64.
func (w *Writer) F64BE(v float64) { w.U64BE(math.Float64bits(v)) }

// F64LE writes a little-endian float64.
func (w *Writer) F64LE(v float64) { w.U64LE(math.Float64bits(v)) }

// IPv4 writes an address in network order. The zero Addr is 0.0.0.0.
func (w *Writer) IPv4(addr netip.Addr, field string) { w.U32BE(w.addrBits(addr, field)) }

// IPv4LE writes an address with its bytes reversed. The zero Addr is 0.0.0.0.
func (w *Writer) IPv4LE(addr netip.Addr, field string) { w.U32LE(w.addrBits(addr, field)) }

func (w *Writer) addrBits(addr netip.Addr, field string) uint32 {
	if addr.Unmap().Is4() {
		b := addr.As4()
		return binary.BigEndian.Uint32(b[:])
	}
	if addr.IsValid() {
		w.Fail(field, fmt.Errorf("%w: %s is not an IPv4 address", ErrMalformed, addr))
	}
	return 0
}

// Pad writes n zero bits.
func (w *Writer) Pad(n int) {
	for range n / 8 {
		w.buf = append(w.buf, 0)
	}
	w.put(0, n%8)
}

// Align fills the current byte with zeros.
func (w *Writer) Align() { w.free = 0 }

// Literal writes the bytes of a string as they are.
func (w *Writer) Literal(literal string) {
	start := len(w.buf)
	w.buf = append(w.buf, literal...)
	if w.free != 0 {
		w.settle(start)
	}
}

// Bytes writes b as it is.
func (w *Writer) Bytes(b []byte) {
	start := len(w.buf)
	w.buf = append(w.buf, b...)
	w.settle(start)
}

// settle slides the bytes appended since start up into the free bits.
func (w *Writer) settle(start int) {
	for i := start; w.free != 0 && i < len(w.buf); i++ {
		w.buf[i-1] |= w.buf[i] >> (8 - w.free)
		w.buf[i] <<= w.free
	}
}

// Bits writes a run of bits.
func (w *Writer) Bits(b Bits, field string) {
	if b.Len < 0 || b.Len > len(b.Data)*8 {
		w.Fail(field, fmt.Errorf("%w: %d bytes cannot hold %d bits", ErrMalformed, len(b.Data), b.Len))
		return
	}
	w.Bytes(b.Data[:b.Len/8])
	if odd := b.Len % 8; odd != 0 {
		w.put(uint64(b.Data[b.Len/8]>>(8-odd)), odd)
	}
}
