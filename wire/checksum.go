package wire

import (
	"fmt"
	"hash/crc32"
)

// A Checksum is a field that holds the low Bits of the CRC-32 (IEEE 802.3, as in zlib) of the
// rest of its frame.
type Checksum struct {
	Bits   int
	Little bool
	// Trailing puts the field at the end of the frame, after what it covers.
	Trailing bool
	Field    string
}

func (c Checksum) of(s span) uint64 {
	mask := uint64(1)<<c.Bits - 1
	if s.shift == 0 {
		return uint64(crc32.ChecksumIEEE(s.buf[:s.len])) & mask
	}
	// Package crc32 would need these bytes shifted into a buffer, which costs an allocation.
	crc := ^uint32(0)
	for i := range s.len {
		crc = crc32.IEEETable[byte(crc)^s.at(i)] ^ crc>>8
	}
	return uint64(^crc) & mask
}

// Verify fails if a checksum is wrong. Until [Reader.Leave] it confines reading to the bytes
// that the checksum covers.
func (r *Reader) Verify(c Checksum) Frame {
	start := r.pos
	f, found, right := r.Checksum(c)
	if found != right {
		if c.Trailing {
			start = r.end
		}
		r.failAt(start, c.Field, fmt.Errorf("%w: it is %#x, and should be %#x", ErrChecksum, found, right))
	}
	return f
}

// Checksum is [Reader.Verify] for a caller that reads on after a wrong checksum. During a look
// ahead it computes nothing.
func (r *Reader) Checksum(c Checksum) (f Frame, found, right uint64) {
	if !r.has(c.Bits/8, 8, c.Field) {
		return r.Limit(0, c.Field), 0, 0
	}
	size, field := r.Left()/8-c.Bits/8, *r
	if c.Trailing {
		field.pos += size * 8
	} else {
		r.pos += c.Bits
	}
	f = r.Limit(size, c.Field)
	if c.Trailing {
		f.resume += c.Bits
	}
	if r.scouting {
		return f, 0, 0
	}
	return f, field.ordered(c.Bits, c.Little, c.Field), c.of(r.ahead())
}

// A PendingChecksum is a checksum whose bytes a Writer has yet to finish.
type PendingChecksum struct {
	checksum Checksum
	slot     Slot
	start    int
}

// BeginChecksum starts the part that a checksum covers, which [Writer.EndChecksum] ends.
func (w *Writer) BeginChecksum(c Checksum) PendingChecksum {
	p := PendingChecksum{checksum: c}
	if !c.Trailing {
		p.slot = w.Reserve(c.Bits, c.Field)
	}
	p.start = w.Pos()
	return p
}

// EndChecksum pads the part to whole bytes, and writes its checksum.
func (w *Writer) EndChecksum(p PendingChecksum) { w.PutChecksum(p, w.Sum(p)) }

// Sum pads the part to whole bytes, and returns its checksum.
func (w *Writer) Sum(p PendingChecksum) uint64 {
	w.EndFrame(p.start)
	return p.checksum.of(w.since(p.start))
}

// PutChecksum writes a value, right or wrong, as the checksum of a part that Sum has ended.
func (w *Writer) PutChecksum(p PendingChecksum, v uint64) {
	c := p.checksum
	if c.Trailing {
		p.slot = w.Reserve(c.Bits, c.Field)
	}
	p.slot.little = c.Little
	w.fill(p.slot, v)
}
