package wire

import (
	"encoding/binary"
	"math/bits"
)

// A Packer and an Unpacker code a short run of flags and whole numbers several
// times faster than a Writer and a Reader, by checking nothing along the way.
// Generated code uses them where that is all a message holds.

// A Packer appends bits to a buffer. It is passed by value, so that it can stay
// in registers.
type Packer struct {
	buf     []byte
	pending byte  // the bits of an unfinished byte, at its top
	used    uint8 // how many those are
}

// NewPacker returns a Packer that appends to b.
func NewPacker(b []byte) Packer { return Packer{buf: b} }

// Bit adds one bit.
func (p Packer) Bit(v bool) Packer {
	if v {
		p.pending |= 0x80 >> (p.used & 7)
	}
	p.used++
	if p.used == 8 {
		return Packer{buf: append(p.buf, p.pending)}
	}
	return p
}

// U8 adds a byte.
func (p Packer) U8(v uint8) Packer {
	return Packer{append(p.buf, p.pending|v>>(p.used&7)), v << (8 - p.used), p.used}
}

// U16BE adds a big-endian uint16.
func (p Packer) U16BE(v uint16) Packer {
	return Packer{binary.BigEndian.AppendUint16(p.buf, uint16(p.pending)<<8|v>>(p.used&7)),
		byte(v << ((8 - p.used) & 15)), p.used}
}

// U32BE adds a big-endian uint32.
func (p Packer) U32BE(v uint32) Packer {
	return Packer{binary.BigEndian.AppendUint32(p.buf, uint32(p.pending)<<24|v>>(p.used&7)),
		byte(v << ((8 - p.used) & 15)), p.used}
}

// U64BE adds a big-endian uint64.
func (p Packer) U64BE(v uint64) Packer {
	return Packer{binary.BigEndian.AppendUint64(p.buf, uint64(p.pending)<<56|v>>(p.used&7)),
		byte(v << ((8 - p.used) & 15)), p.used}
}

// U16LE adds a little-endian uint16.
func (p Packer) U16LE(v uint16) Packer { return p.U16BE(bits.ReverseBytes16(v)) }

// U32LE adds a little-endian uint32.
func (p Packer) U32LE(v uint32) Packer { return p.U32BE(bits.ReverseBytes32(v)) }

// U64LE adds a little-endian uint64.
func (p Packer) U64LE(v uint64) Packer { return p.U64BE(bits.ReverseBytes64(v)) }

// Bytes returns the buffer, its last byte filled with zeros.
func (p Packer) Bytes() []byte {
	if p.used == 0 {
		return p.buf
	}
	return append(p.buf, p.pending)
}

// MaxUnpacked is the most bytes that an Unpacker can read.
const MaxUnpacked = 64

// An Unpacker reads bits from a copy that is padded with zeros, so that only the
// end needs a check: [Unpacker.Short].
type Unpacker struct {
	buf       [MaxUnpacked + 8]byte
	pos, size uint // in bits
}

// Load puts the start of b into a new Unpacker.
func (u *Unpacker) Load(b []byte) { u.size = 8 * uint(copy(u.buf[:MaxUnpacked], b)) }

// Short reports whether more was read than there is.
func (u *Unpacker) Short() bool { return u.pos > u.size }

// next returns n bits, at most 56, at the top of a word.
func (u *Unpacker) next(n uint) uint64 {
	at := u.pos
	u.pos += n
	return binary.BigEndian.Uint64(u.buf[at/8%MaxUnpacked:]) << (at % 8)
}

// Bit reads one bit.
func (u *Unpacker) Bit() bool { return int64(u.next(1)) < 0 }

// U8 reads a byte.
func (u *Unpacker) U8() uint8 { return uint8(u.next(8) >> 56) }

// U16BE reads a big-endian uint16.
func (u *Unpacker) U16BE() uint16 { return uint16(u.next(16) >> 48) }

// U32BE reads a big-endian uint32.
func (u *Unpacker) U32BE() uint32 { return uint32(u.next(32) >> 32) }

// U64BE reads a big-endian uint64.
func (u *Unpacker) U64BE() uint64 {
	at, shift := u.pos/8%MaxUnpacked, u.pos%8
	u.pos += 64
	return binary.BigEndian.Uint64(u.buf[at:])<<shift | uint64(u.buf[at+8])<<shift>>8
}

// U16LE reads a little-endian uint16.
func (u *Unpacker) U16LE() uint16 { return uint16(bits.ReverseBytes64(u.next(16))) }

// U32LE reads a little-endian uint32.
func (u *Unpacker) U32LE() uint32 { return uint32(bits.ReverseBytes64(u.next(32))) }

// U64LE reads a little-endian uint64.
func (u *Unpacker) U64LE() uint64 { return bits.ReverseBytes64(u.U64BE()) }
