package uo

import (
	"encoding/binary"
	"slices"
)

// Compress appends one packet to dst as a server sends it on the game
// connection, before any cipher. The result depends on the packet alone, so a
// broadcast needs compressing only once.
//
// It may overwrite any of dst's spare capacity, and does not allocate if that is
// at least 16 bytes more than 1.5 times the packet's length.
func Compress(dst, packet []byte) []byte {
	at := len(dst)
	dst = slices.Grow(dst, len(packet)+len(packet)/2+16)
	dst = dst[:cap(dst)]

	// The low n bits of pending are not yet part of a whole byte. Four codes fit
	// above them, and then eight bytes are stored whether or not all are ready,
	// which costs less than a branch would.
	var pending uint64
	var n uint
	put := func(value uint64, bits uint) {
		pending, n = pending<<(bits&63)|value, n+bits
		binary.BigEndian.PutUint64(dst[at:at+8], pending<<(-n&63))
		at, n = at+int(n/8), n%8
	}
	for ; len(packet) >= 8; packet = packet[8:] {
		if binary.LittleEndian.Uint64(packet) == 0 { // Padding, of which packets are full.
			put(0, 8*uint(codes[0].bits))
			continue
		}
		put(fourCodes(packet[0], packet[1], packet[2], packet[3]))
		put(fourCodes(packet[4], packet[5], packet[6], packet[7]))
	}
	if len(packet) >= 4 {
		put(fourCodes(packet[0], packet[1], packet[2], packet[3]))
		packet = packet[4:]
	}
	for _, b := range packet {
		pending, n = pending<<(codes[b].bits&63)|uint64(codes[b].value), n+uint(codes[b].bits)
	}
	put(uint64(codes[endOfPacket].value), uint(codes[endOfPacket].bits))
	return dst[:at+int(n+7)/8]
}

func fourCodes(a, b, c, d byte) (value uint64, bits uint) {
	value = uint64(codes[a].value)<<(codes[b].bits&63) | uint64(codes[b].value)
	value = value<<(codes[c].bits&63) | uint64(codes[c].value)
	value = value<<(codes[d].bits&63) | uint64(codes[d].value)
	return value, uint(codes[a].bits + codes[b].bits + codes[c].bits + codes[d].bits)
}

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
			if r = &firstSymbol[window]; uint(r.bits) > n {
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
