package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"net/netip"
)

// A Reader reads a message through one bit cursor. Bits are taken from the top
// of each byte down, and a number may start at any bit.
//
// It keeps its first error, after which every read gives zero, so callers check
// once at the end. Each read takes the field's name for that error.
type Reader struct {
	trail
	buf      []byte
	pos, end int // in bits
	context  Context
	scouting bool
	nesting  uint8
}

// NewReader returns a Reader at the start of b.
func NewReader(b []byte, c Context) *Reader {
	return &Reader{buf: b, end: len(b) * 8, context: c}
}

// Context returns the context that the Reader was made with.
func (r *Reader) Context() Context { return r.context }

// Pos returns the number of bits read.
func (r *Reader) Pos() int { return r.pos }

// Left returns the number of bits left in the innermost frame.
func (r *Reader) Left() int { return r.end - r.pos }

// More reports whether a whole byte is left. Fewer bits only fill the last byte.
func (r *Reader) More() bool { return r.end-r.pos >= 8 }

// Fail records an error at the cursor, unless there is one already.
func (r *Reader) Fail(field string, err error) { r.failAt(r.pos, field, err) }

func (r *Reader) failAt(bit int, field string, err error) {
	r.fail(field, bit, err)
	r.pos = r.end
}

// has reports whether n units of the given width are left, and fails if not.
func (r *Reader) has(n, width int, field string) bool {
	if r.err == nil && uint(n) <= uint(r.Left()/width) {
		return true
	}
	r.short(int64(n)*int64(width), field)
	return false
}

func (r *Reader) short(need int64, field string) {
	if r.err != nil {
		return
	}
	left, unit := int64(r.Left()), "bit"
	if need%8 == 0 && left%8 == 0 {
		need, left, unit = need/8, left/8, "byte"
	}
	if need != 1 {
		unit += "s"
	}
	r.Fail(field, fmt.Errorf("%w: needs %d %s, has %d", ErrShort, need, unit, left))
}

// Uint reads n bits, the most significant first. n is 1 to 64.
func (r *Reader) Uint(n int, field string) uint64 {
	pos := r.pos
	if r.end-pos < n {
		r.short(int64(n), field)
		return 0
	}
	r.pos = pos + n
	rest, shift := r.buf[pos>>3:], uint(pos&7)
	var v uint64
	switch {
	case len(rest) > 8:
		v = binary.BigEndian.Uint64(rest)<<shift | uint64(rest[8])<<shift>>8
	case len(r.buf) >= 8: // near the end: load the last eight bytes instead
		v = binary.BigEndian.Uint64(r.buf[len(r.buf)-8:]) << ((uint(8-len(rest))*8 + shift) & 63)
	default:
		for i, b := range rest {
			v |= uint64(b) << (uint(56-8*i) & 63)
		}
		v <<= shift
	}
	return v >> (uint(64-n) & 63)
}

// UintLE reads a little-endian number of n bits, a multiple of 8.
func (r *Reader) UintLE(n int, field string) uint64 {
	return bits.ReverseBytes64(r.Uint(n, field)) >> (64 - n)
}

// Int reads a two's complement number of n bits, the most significant first.
func (r *Reader) Int(n int, field string) int64 {
	return int64(r.Uint(n, field)<<(64-n)) >> (64 - n)
}

// IntLE reads a little-endian two's complement number of n bits, a multiple of 8.
func (r *Reader) IntLE(n int, field string) int64 {
	return int64(bits.ReverseBytes64(r.Uint(n, field))) >> (64 - n)
}

// Bit reads one bit.
func (r *Reader) Bit(field string) bool {
	pos := r.pos
	if pos >= r.end {
		r.short(1, field)
		return false
	}
	r.pos++
	return r.buf[pos>>3]<<(pos&7)&0x80 != 0
}

// Bool reads a byte, which is true unless it is zero.
func (r *Reader) Bool(field string) bool { return r.Uint(8, field) != 0 }

// U8 reads a byte.
func (r *Reader) U8(field string) uint8 { return uint8(r.Uint(8, field)) }

// U16BE reads a big-endian uint16.
func (r *Reader) U16BE(field string) uint16 { return uint16(r.Uint(16, field)) }

// U16LE reads a little-endian uint16.
func (r *Reader) U16LE(field string) uint16 { return bits.ReverseBytes16(uint16(r.Uint(16, field))) }

// U32BE reads a big-endian uint32.
func (r *Reader) U32BE(field string) uint32 { return uint32(r.Uint(32, field)) }

// U32LE reads a little-endian uint32.
func (r *Reader) U32LE(field string) uint32 { return bits.ReverseBytes32(uint32(r.Uint(32, field))) }

// U64BE reads a big-endian uint64.
func (r *Reader) U64BE(field string) uint64 { return r.Uint(64, field) }

// U64LE reads a little-endian uint64.
func (r *Reader) U64LE(field string) uint64 { return bits.ReverseBytes64(r.Uint(64, field)) }

// F32BE reads a big-endian float32.
func (r *Reader) F32BE(field string) float32 { return math.Float32frombits(uint32(r.Uint(32, field))) }

// F32LE reads a little-endian float32.
func (r *Reader) F32LE(field string) float32 {
	return math.Float32frombits(bits.ReverseBytes32(uint32(r.Uint(32, field))))
}

// F64BE reads a big-endian float64.
func (r *Reader) F64BE(field string) float64 { return math.Float64frombits(r.U64BE(field)) }

// F64LE reads a little-endian float64.
func (r *Reader) F64LE(field string) float64 { return math.Float64frombits(r.U64LE(field)) }

// IPv4 reads an address in network order.
func (r *Reader) IPv4(field string) netip.Addr { return addrOf(r.U32BE(field)) }

// IPv4LE reads an address whose bytes are reversed.
func (r *Reader) IPv4LE(field string) netip.Addr { return addrOf(r.U32LE(field)) }

func addrOf(v uint32) netip.Addr {
	var b [4]byte
	binary.BigEndian.PutUint32(b[:], v)
	return netip.AddrFrom4(b)
}

// Skip passes over n bits.
func (r *Reader) Skip(n int, field string) {
	if r.end-r.pos < n {
		r.short(int64(n), field)
		return
	}
	r.pos += n
}

// SkipUpTo passes over n bytes, or over as many as are left.
func (r *Reader) SkipUpTo(n int) { r.pos += min(n, r.Left()/8) * 8 }

// Align passes over the rest of the current byte.
func (r *Reader) Align() { r.pos = min((r.pos+7)&^7, r.end) }

// Remember stores a value in the context's session, unless reading has failed.
func (r *Reader) Remember(table string, key uint16, value int64) {
	if r.err == nil {
		r.context.Session.Remember(table, key, value)
	}
}

// Recall returns a value from the context's session, or else fallback.
func (r *Reader) Recall(table string, key uint16, fallback int64) int64 {
	if value, known := r.context.Session.Recall(table, key); known {
		return value
	}
	return fallback
}

// Sees reports whether the next bytes are these. It does not move the cursor.
func (r *Reader) Sees(literal string) bool {
	return len(literal)*8 <= r.Left() && r.ahead().hasAt(0, literal)
}

// Expect reads bytes that must be these.
func (r *Reader) Expect(literal, field string) {
	if r.Sees(literal) {
		r.pos += len(literal) * 8
	} else if r.has(len(literal), 8, field) {
		r.Fail(field, fmt.Errorf("%w: expected the bytes % x", ErrMalformed, literal))
	}
}

// ExpectUint reads n bits that must be this number.
func (r *Reader) ExpectUint(want uint64, n int, field string) {
	start := r.pos
	if got := r.Uint(n, field); got != want {
		r.failAt(start, field, fmt.Errorf("%w: expected %d, found %d", ErrMalformed, want, got))
	}
}

// Refuse fails if the next bytes are these, which belong to another message.
func (r *Reader) Refuse(literal, field string) {
	if r.Sees(literal) {
		r.Fail(field, fmt.Errorf("%w: the bytes % x begin another message", ErrMalformed, literal))
	}
}
