package uo

import (
	"encoding/binary"
	"slices"
)

// A Decompressor undoes [Compress], on bytes that may be split and joined
// anywhere. The zero value is ready for a connection's first byte.
type Decompressor struct {
	pending uint64 // the start of a code, at the top
	n       uint   // how many bits of it there are
}

// Append appends to dst all the plain bytes that src completes. It may overwrite
// any of dst's spare capacity.
func (d *Decompressor) Append(dst, src []byte) []byte {
	at := len(dst)
	dst = slices.Grow(dst, 4*len(src)+16) // The shortest code has two bits.
	dst = dst[:cap(dst)]

	pending, n := d.pending, d.n
	for {
		if n < longestCode {
			if len(src) >= 4 {
				pending, n, src = pending|uint64(binary.BigEndian.Uint32(src))<<((32-n)&63), n+32, src[4:]
			} else {
				for ; len(src) > 0; src = src[1:] {
					pending, n = pending|uint64(src[0])<<((56-n)&63), n+8
				}
			}
		}
		window := pending >> (64 - longestCode)
		r := &allSymbols[window]
		if uint(r.bits) > n {
			r = &firstSymbol[window]
			if uint(r.bits) > n {
				break
			}
		}
		*(*[4]byte)(dst[at:]) = r.plain
		at += int(r.count)
		pending, n = pending<<(r.bits&63), n-uint(r.bits)
		if r.ends {
			pending, n = pending<<(n%8), n-n%8
		}
	}
	d.pending, d.n = pending, n
	return dst[:at]
}

// A run is what the first bits of a window decode to.
type run struct {
	plain [4]byte
	count uint8 // of the bytes in plain
	bits  uint8 // that they take, with the end of the packet if it follows
	ends  bool
	_     byte // so that indexing is a shift
}

// The runs for each window of input: as many symbols as it holds, and only the
// first, for when the input ends within the window.
var allSymbols, firstSymbol = decodingTables()

func decodingTables() (all, first [1 << longestCode]run) {
	for symbol, c := range codes {
		r := run{plain: [4]byte{byte(symbol)}, count: 1, bits: c.bits}
		if symbol == endOfPacket {
			r.count, r.ends = 0, true
		}
		spare := longestCode - c.bits
		for rest := range uint16(1) << spare {
			first[c.value<<spare|rest] = r
		}
	}
	for window, r := range &first {
		for !r.ends && int(r.count) < len(r.plain) {
			next := first[window<<r.bits%len(first)]
			if r.bits+next.bits > longestCode {
				break
			}
			r.plain[r.count] = next.plain[0]
			r.count, r.bits, r.ends = r.count+next.count, r.bits+next.bits, next.ends
		}
		all[window] = r
	}
	return all, first
}
