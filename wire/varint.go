package wire

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
)

// LEB reads an unsigned LEB128 number that must fit in n bits: seven bits a
// byte, the lowest first, with the top bit set on all bytes but the last.
func (r *Reader) LEB(n int, field string) uint64 {
	start := r.pos
	var v uint64
	for shift := 0; shift < n; shift += 7 {
		b := r.Uint(8, field)
		if bits.Len64(b&0x7f)+shift > n {
			break
		}
		v |= b & 0x7f << shift
		if b < 0x80 {
			return v
		}
	}
	r.failAt(start, field, fmt.Errorf("%w: the number does not fit in %d bits", ErrTooLong, n))
	return 0
}

// LEB writes what [Reader.LEB] reads, in as few bytes as it can.
func (w *Writer) LEB(v uint64) {
	for ; v >= 0x80; v >>= 7 {
		w.U8(byte(v) | 0x80)
	}
	w.U8(byte(v))
}

// ReserveLEB leaves room for a LEB128 length that must fit in n bits, and takes at least the
// given number of bytes. If it needs more, [Writer.Patch] moves what follows it, so no position
// or slot after it may be in use by then.
func (w *Writer) ReserveLEB(n, bytes int, field string) Slot {
	s := Slot{pos: w.Pos(), width: n, lebBytes: uint8(bytes), field: field}
	w.Pad(bytes * 8)
	return s
}

func (w *Writer) fillLEB(s Slot, v uint64) {
	size := max((bits.Len64(v)+6)/7, int(s.lebBytes))
	// The slot is all zeros, so zero bytes can go in after the byte in which it starts.
	var room [binary.MaxVarintLen64]byte
	w.buf = slices.Insert(w.buf, w.base+s.pos/8+1, room[:size-int(s.lebBytes)]...)
	for i := range size {
		b := v >> (7 * i) & 0x7f
		if i < size-1 {
			b |= 0x80
		}
		w.fill(Slot{pos: s.pos + 8*i, width: 8}, b)
	}
}

// Compact reads a number of n bits, a multiple of 8, whose leading zeros are
// squeezed: a 1 bit for each zero byte from the top, then a 0 bit and the other
// bytes in little-endian order. If only the lowest byte is left, a 1 bit stands
// for its top four bits.
func (r *Reader) Compact(n int, field string) uint64 {
	for ; n > 8; n -= 8 {
		if !r.Bit(field) {
			return r.UintLE(n, field)
		}
	}
	if r.Bit(field) {
		n = 4
	}
	return r.Uint(n, field)
}

// Compact writes what [Reader.Compact] reads, in as few bits as it can.
func (w *Writer) Compact(v uint64, n int) {
	for ; n > 8 && v>>(n-8) == 0; n -= 8 {
		w.Bit(true)
	}
	w.Bit(v < 16)
	if v < 16 {
		w.put(v, 4)
	} else {
		w.put(reverse(v, n), n)
	}
}
