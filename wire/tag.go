package wire

import "fmt"

// A message that stands for a range of tags reads and writes those bits as fields of its own.
// These checks keep it from being taken for another. Their bounds are the low and the high end
// of each range in turn.

// PeekTag fails unless the next n bits are a number within the bounds. It does not move the cursor.
func (r *Reader) PeekTag(n int, little bool, field string, bounds ...uint64) {
	start := r.pos
	tag := r.ordered(n, little, field)
	switch {
	case r.err != nil:
	case isWithin(tag, bounds):
		r.pos = start
	default:
		r.failAt(start, field, otherTag(tag))
	}
}

// CheckTag fails unless the n bits written from the position start on are a number within the bounds.
func (w *Writer) CheckTag(start, n int, little bool, field string, bounds ...uint64) {
	r := Reader{buf: w.buf[w.base:], pos: start, end: w.Pos()}
	if r.Left() < n {
		w.fail(field, start, fmt.Errorf("%w: the message is shorter than its tag", ErrMalformed))
	} else if tag := r.ordered(n, little, field); !isWithin(tag, bounds) {
		w.fail(field, start, otherTag(tag))
	}
}

// ordered reads an unsigned number of n bits in either byte order.
func (r *Reader) ordered(n int, little bool, field string) uint64 {
	if little {
		return r.UintLE(n, field)
	}
	return r.Uint(n, field)
}

func isWithin(v uint64, bounds []uint64) bool {
	for ; len(bounds) >= 2; bounds = bounds[2:] {
		if bounds[0] <= v && v <= bounds[1] {
			return true
		}
	}
	return false
}

func otherTag(tag uint64) error {
	return fmt.Errorf("%w: %#x is not a tag of this message", ErrMalformed, tag)
}
