package wire

import (
	"fmt"
	"math"
)

// MaxNesting is how deep messages may lie within messages.
const MaxNesting = 8

// Length turns the value of a length field into what it counts:
// (value - offset) / scale. The field was the last width bits read.
func (r *Reader) Length(value uint64, width, scale, offset int, field string) int {
	const endless = math.MaxInt / 64 // more than any input, yet safe to turn into bits
	start := r.pos - width
	switch n := int64(value) - int64(offset); {
	case value > endless:
		return endless
	case n < 0:
		r.failAt(start, field, fmt.Errorf("%w: a length of %d, where the least is %d", ErrMalformed, value, offset))
	case n%int64(scale) != 0:
		r.failAt(start, field,
			fmt.Errorf("%w: a length of %d, which is not %d plus a multiple of %d", ErrMalformed, value, offset, scale))
	default:
		return int(n / int64(scale))
	}
	return 0
}

// AtMost returns n, or fails and returns 0 if n is above the limit.
func (r *Reader) AtMost(n, limit int, field string) int {
	if uint(n) > uint(limit) {
		r.Fail(field, overLimit(n, limit))
		return 0
	}
	return n
}

func overLimit(n, limit int) error {
	return fmt.Errorf("%w: %d, where the limit is %d", ErrTooLong, n, limit)
}

// Room returns how many items to allocate for a list that claims n, each of at
// least minBits. If the input cannot hold them, that is just enough to reach
// the item at which it ends, so that the error names it.
func (r *Reader) Room(n, minBits int) int {
	if r.err != nil {
		return 0
	}
	return int(min(uint(n), uint(r.Left()/minBits+1)))
}

// MakeList returns a list of n zero items, or nil.
func MakeList[T any](n int) []T {
	if n == 0 {
		return nil
	}
	return make([]T, n)
}

// GrowList adds a zero item to a list. The first one allocates for room items.
func GrowList[T any](list []T, room int) []T {
	if list == nil {
		list = make([]T, 0, room)
	}
	var item T
	return append(list, item)
}

// Until reports whether a list goes on. If the sentinel is next, it reads that.
func (r *Reader) Until(sentinel string) bool {
	if r.Sees(sentinel) {
		r.pos += len(sentinel) * 8
		return false
	}
	return r.err == nil
}

// A Frame is what a Reader needs to get back out of a part of the message.
type Frame struct {
	outer   []byte // set if the part is read from another buffer
	start   int
	resume  int
	end     int
	missing int // bytes that the length promised and the input lacks
	field   string
}

// Limit confines reading to the next n bytes, until [Reader.Leave]. If fewer
// are left, the fields that are there are still read, so that the error names
// the first one missing, or else this length field.
func (r *Reader) Limit(n int, field string) Frame {
	f := Frame{start: r.pos, resume: r.end, end: r.end, field: field}
	if left := r.Left() / 8; uint(n) > uint(left) {
		f.missing = n - left
	} else {
		r.end = r.pos + n*8
		f.resume = r.end
	}
	return f
}

// Leave passes over the rest of the frame, and returns to the one around it.
func (r *Reader) Leave(f Frame) {
	if f.outer != nil {
		r.buf = f.outer
		if r.err != nil {
			r.err.Bit = f.start // an offset into inflated bytes would mislead
		}
	}
	r.pos, r.end = f.resume, f.end
	if f.missing != 0 {
		r.Fail(f.field, fmt.Errorf("%w: %d of the bytes that its length counts are missing", ErrShort, f.missing))
	}
	if r.err != nil {
		r.pos = r.end
	}
}

// A Mark is a place to which a Reader can go back.
type Mark struct {
	pos, end int
	scouting bool
}

// Scout marks the place, for a look ahead that [Reader.Rewind] ends. Until
// then text and bytes are passed over without being copied.
func (r *Reader) Scout() Mark {
	m := Mark{r.pos, r.end, r.scouting}
	r.scouting = true
	return m
}

// Rewind goes back to a mark, unless reading has failed.
func (r *Reader) Rewind(m Mark) {
	r.pos, r.end, r.scouting = m.pos, m.end, m.scouting
	if r.err != nil {
		r.pos = r.end
	}
}

// Nest begins a message within a message, which [Reader.Unnest] ends. Past
// [MaxNesting] it fails.
func (r *Reader) Nest() {
	r.nesting++
	if r.nesting > MaxNesting {
		r.Fail("", errTooDeep)
	}
}

// Unnest ends what Nest began.
func (r *Reader) Unnest() { r.nesting-- }

var errTooDeep = fmt.Errorf("%w: messages nest more than %d deep", ErrTooLong, MaxNesting)

// A span is a run of bytes that may start in the middle of one.
type span struct {
	buf   []byte
	shift uint
	len   int
}

func (s span) at(i int) byte {
	if s.shift == 0 {
		return s.buf[i]
	}
	return s.buf[i]<<s.shift | s.buf[i+1]>>(8-s.shift)
}

func (s span) hasAt(i int, literal string) bool {
	if s.shift == 0 {
		return string(s.buf[i:i+len(literal)]) == literal
	}
	for k := range len(literal) {
		if s.at(i+k) != literal[k] {
			return false
		}
	}
	return true
}

// index returns the offset of the first whole unit that equals unit, or -1.
func (s span) index(unit string) int {
	for i := 0; i+len(unit) <= s.len; i += len(unit) {
		if s.at(i) == unit[0] && s.hasAt(i, unit) {
			return i
		}
	}
	return -1
}

func (s span) copyTo(dst []byte) {
	if s.shift == 0 {
		copy(dst, s.buf[:s.len])
		return
	}
	for i := range s.len {
		dst[i] = s.at(i)
	}
}

// ahead returns the whole bytes between the cursor and the end of the frame.
func (r *Reader) ahead() span {
	return span{r.buf[r.pos>>3:], uint(r.pos & 7), r.Left() >> 3}
}

// take reads n units of the given size in bytes.
func (r *Reader) take(n, size int, field string) span {
	if !r.has(n, size*8, field) {
		return span{}
	}
	s := r.ahead()
	s.len = n * size
	r.pos += s.len * 8
	if r.scouting {
		return span{}
	}
	return s
}

// Before returns how many units of the sentinel's size come before it.
func (r *Reader) Before(sentinel, field string) int {
	i := r.ahead().index(sentinel)
	if i < 0 {
		r.Fail(field, fmt.Errorf("%w: the closing % x is missing", ErrShort, sentinel))
		return 0
	}
	return i / len(sentinel)
}

// Bytes reads a copy of n bytes, or nil if n is 0.
func (r *Reader) Bytes(n int, field string) []byte {
	s := r.take(n, 1, field)
	if s.len == 0 {
		return nil
	}
	b := make([]byte, s.len)
	s.copyTo(b)
	return b
}

// Fill reads len(dst) bytes into dst.
func (r *Reader) Fill(dst []byte, field string) { r.take(len(dst), 1, field).copyTo(dst) }

// Bits reads a copy of n bits.
func (r *Reader) Bits(n int, field string) Bits {
	if n == 0 || !r.has(n, 1, field) {
		return Bits{}
	}
	data := make([]byte, (n+7)/8)
	r.Fill(data[:n/8], field)
	if odd := n % 8; odd != 0 {
		data[n/8] = byte(r.Uint(odd, field) << (8 - odd))
	}
	return Bits{Data: data, Len: n}
}

// Text reads exactly n units of text, NULs included.
func (r *Reader) Text(e Encoding, n int, field string) string {
	start := r.pos
	return r.decodeText(e, r.take(n, e.UnitSize(), field), start, field)
}

// PaddedText reads n units, of which the text is all before the first NUL, and
// at most longest.
func (r *Reader) PaddedText(e Encoding, n, longest int, field string) string {
	start := r.pos
	s := r.take(n, e.UnitSize(), field)
	s.len = min(s.len, max(longest, 0)*e.UnitSize())
	return r.decodeText(e, e.cutAtNUL(s), start, field)
}

func (r *Reader) decodeText(e Encoding, s span, start int, field string) string {
	text, err := e.decode(s)
	if err != nil {
		r.failAt(start, field, err)
	}
	return text
}
