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
	dst = slices.Grow(dst, len(packet)+len(packet)/2+16)
	return dst[:len(dst)+compress(dst[len(dst):cap(dst)], packet)]
}

// compress is apart from Compress so that it makes no call, and keeps its state
// in registers.
func compress(out, packet []byte) (size int) {
	var w codeWriter
	out[0] = 0 // A store leaves the unfinished byte zeroed, and storeEightZeros counts on that.
	i := 0
	for ; i < len(packet)-7; i += 8 {
		word := binary.LittleEndian.Uint64(packet[i : i+8])
		if word == 0 { // Packets are full of padding.
			w = w.storeEightZeros(out)
			continue
		}
		w = w.add(pairCodes[uint16(word)]).add(pairCodes[uint16(word>>16)])
		third, fourth := pairCodes[uint16(word>>32)], pairCodes[word>>48]
		if uint8(w.bits+uint32(third+fourth)) > mostPending {
			w = w.store(out)
		}
		w = w.add(third).add(fourth).store(out)
	}
	if i < len(packet)-3 {
		word := binary.LittleEndian.Uint32(packet[i : i+4])
		w, i = w.add(pairCodes[uint16(word)]).add(pairCodes[word>>16]).store(out), i+4
	}
	if i < len(packet)-1 {
		w, i = w.add(pairCodes[binary.LittleEndian.Uint16(packet[i:i+2])]), i+2
	}
	if i < len(packet) {
		w = w.add(codes[packet[i]].packed())
	}
	w = w.add(codes[endOfPacket].packed()).store(out)
	return int(w.at) + int(w.bits+7)/8
}

// A packedCode is a run of bits, above a byte that counts them.
type packedCode uint32

func (c code) packed() packedCode { return packedCode(c.value)<<8 | packedCode(c.bits) }

// pairCodes has the codes of any two bytes, the first in the low half of the
// index. It takes 256 KB, of which real packets touch little.
var pairCodes [1 << 16]packedCode

func init() {
	for i := range pairCodes {
		first, second := codes[byte(i)], codes[i>>8]
		pairCodes[i] = packedCode(first.value)<<(8+second.bits) + packedCode(first.bits) + second.packed()
	}
}

const mostPending = 63

// A codeWriter gathers up to mostPending bits between stores.
type codeWriter struct {
	pending uint64 // in its low bits
	bits    uint32 // how many, in its low byte; add leaves junk above that
	at      uint
}

func (w codeWriter) add(c packedCode) codeWriter {
	return codeWriter{w.pending<<(c&63) | uint64(c>>8), w.bits + uint32(c), w.at}
}

// store writes eight bytes however many are ready, which costs less than to
// branch, and moves past the whole ones.
func (w codeWriter) store(out []byte) codeWriter {
	binary.BigEndian.PutUint64(out[w.at:w.at+8], w.pending<<(-w.bits&63))
	return codeWriter{w.pending, w.bits % 8, w.at + uint(uint8(w.bits)/8)}
}

// storeEightZeros must follow a store, which has filled up the unfinished byte
// with zero bits. A zero byte's code is two more of those.
func (w codeWriter) storeEightZeros(out []byte) codeWriter {
	binary.BigEndian.PutUint16(out[w.at+1:w.at+3], 0)
	return codeWriter{0, w.bits, w.at + 2}
}
