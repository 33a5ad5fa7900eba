package wire

import (
	"fmt"
	"math/bits"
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
		if v |= b & 0x7f << shift; b < 0x80 {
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
