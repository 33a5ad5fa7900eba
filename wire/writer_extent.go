package wire

import (
	"fmt"
	"math/bits"
)

// Length returns the value n of a length field of the given width, and fails if
// it does not fit: a length never wraps around.
func (w *Writer) Length(n, width int, field string) uint64 {
	if n < 0 || bits.Len(uint(n)) > width {
		w.Fail(field, lengthOverflow(n, width))
		return 0
	}
	return uint64(n)
}

func lengthOverflow(n, width int) error {
	return fmt.Errorf("%w: a length of %d does not fit in %d bits", ErrTooLong, n, width)
}

// AtMost fails if n is above the limit.
func (w *Writer) AtMost(n, limit int, field string) {
	if n > limit {
		w.Fail(field, overLimit(n, limit))
	}
}

// Exactly fails unless n is the count that the layout has.
func (w *Writer) Exactly(n, want int, field string) {
	if n != want {
		w.Fail(field, fmt.Errorf("%w: it has %d, where the layout has %d", ErrMalformed, n, want))
	}
}

// A Slot is a field that is filled in once its subject is written.
type Slot struct {
	pos, width int
	lebBytes   uint8 // not 0 for a varint: the bytes that are reserved
	little     bool
	shared     bool
	tag        uint64
	field      string
}

// Reserve leaves room for a length of n bits, the most significant first.
func (w *Writer) Reserve(n int, field string) Slot {
	s := Slot{pos: w.Pos(), width: n, field: field}
	w.Pad(n)
	return s
}

// LittleEndian returns the slot, to be filled in that byte order.
func (s Slot) LittleEndian() Slot {
	s.little = true
	return s
}

// Patch fills in a slot, and fails if n does not fit.
func (w *Writer) Patch(s Slot, n int) {
	if n < 0 || bits.Len(uint(n)) > s.width {
		w.fail(s.field, s.pos, lengthOverflow(n, s.width))
		return
	}
	if s.lebBytes != 0 {
		w.fillLEB(s, uint64(n))
	} else {
		w.fill(s, uint64(n))
	}
}

// Share fills in a slot with the tag of a nested message, and fails if an
// earlier one has put another tag there.
func (w *Writer) Share(s *Slot, tag uint64) {
	switch {
	case !s.shared:
		s.shared, s.tag = true, tag
		w.fill(*s, tag)
	case s.tag != tag:
		w.Fail("", fmt.Errorf("%w: the messages share one %s, so they must be of one kind", ErrMalformed, s.field))
	}
}

func (w *Writer) fill(s Slot, v uint64) {
	if s.little {
		v = reverse(v, s.width)
	}
	for ; v != 0; v &= v - 1 {
		bit := s.pos + s.width - 1 - bits.TrailingZeros64(v)
		w.buf[w.base+bit/8] |= 0x80 >> (bit % 8)
	}
}

// BytesSince returns how many bytes it takes to hold what was written since the
// position start.
func (w *Writer) BytesSince(start int) int { return (w.Pos() - start + 7) / 8 }

// EndFrame pads what was written since the position start to whole bytes, as
// [Reader.Limit] expects, and returns their number.
func (w *Writer) EndFrame(start int) int {
	w.put(0, (start-w.Pos())&7)
	w.sealed = false
	return w.BytesSince(start)
}

// since returns the whole bytes written since the position start.
func (w *Writer) since(start int) span {
	return span{w.buf[w.base+start/8:], uint(start % 8), (w.Pos() - start) / 8}
}

// Refuse fails if what was written since the position start begins with these
// bytes, which a reader would take for a sentinel or for another message.
func (w *Writer) Refuse(start int, literal, field string) {
	if s := w.since(start); s.len >= len(literal) && s.hasAt(0, literal) {
		w.fail(field, start, fmt.Errorf("%w: it cannot begin with % x, which means something else there", ErrMalformed, literal))
	}
}

// Close writes the sentinel that ends the text or bytes written since the
// position start. It fails if they hold the sentinel themselves.
func (w *Writer) Close(start int, sentinel, field string) {
	if w.since(start).index(sentinel) >= 0 {
		w.fail(field, start, holdsSentinel(sentinel))
	}
	w.Literal(sentinel)
}

func holdsSentinel(sentinel string) error {
	return fmt.Errorf("%w: it holds % x, which would end it early", ErrMalformed, sentinel)
}

// Text writes text with nothing after it.
func (w *Writer) Text(e Encoding, text, field string) {
	start := len(w.buf)
	b, err := e.Append(w.buf, text)
	w.settleText(start, b, err, field)
}

// PaddedText writes text of at most longest units, and NULs up to n units.
func (w *Writer) PaddedText(e Encoding, text string, n, longest int, field string) {
	start := len(w.buf)
	b, err := e.AppendPadded(w.buf, text, n, longest)
	w.settleText(start, b, err, field)
}

func (w *Writer) settleText(start int, b []byte, err error, field string) {
	if err != nil {
		w.Fail(field, err)
		return
	}
	w.buf = b
	w.settle(start)
}

// Extend adds n zero bytes to b, and returns all of it and the new part.
func Extend(b []byte, n int) (all, added []byte) {
	if cap(b)-len(b) < n {
		b = append(b, make([]byte, n)...)[:len(b)]
	}
	added = b[len(b):][:n]
	clear(added)
	return b[:len(b)+n], added
}

// Nest begins a message within a message, which [Writer.Unnest] ends. It fails
// and returns false past [MaxNesting], and after [Writer.Seal].
func (w *Writer) Nest() bool {
	switch {
	case w.nesting == MaxNesting:
		w.Fail("", errTooDeep)
	case w.sealed:
		w.Fail("", fmt.Errorf("%w: the message before this one runs to the end of the frame, so it must come last", ErrMalformed))
	default:
		w.nesting++
		return true
	}
	return false
}

// Seal notes that the message just written runs to the end of its frame.
func (w *Writer) Seal() { w.sealed = true }

// Unnest ends what a successful Nest began.
func (w *Writer) Unnest() { w.nesting-- }
