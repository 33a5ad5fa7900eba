package wire

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"sync"
)

// A zlib coder is hundreds of kilobytes, far more than most messages.
var inflaters, deflaters sync.Pool

type inflater struct {
	packed bytes.Reader
	stream io.ReadCloser
	bound  io.LimitedReader
	plain  bytes.Buffer
}

// Inflate reads a zlib stream of n bytes. Until [Reader.Leave] the Reader then
// reads what the stream holds, which may be up to limit bytes.
func (r *Reader) Inflate(n, limit int, field string) Frame {
	f := Frame{start: r.pos, end: r.end}
	packed := r.take(n, 1, field)
	f.resume = r.pos
	if r.err != nil {
		return f
	}
	plain, err := inflate(packed, limit)
	if err != nil {
		r.failAt(f.start, field, err)
		return f
	}
	f.outer = r.buf
	r.buf, r.pos, r.end = plain, 0, len(plain)*8
	return f
}

func inflate(s span, limit int) (plain []byte, err error) {
	z, _ := inflaters.Get().(*inflater)
	if z == nil {
		z = new(inflater)
	}
	defer inflaters.Put(z)

	// The copy aligns the stream, and keeps the pool from holding the input.
	z.plain.Reset()
	z.plain.Grow(s.len)
	packed := z.plain.AvailableBuffer()[:s.len]
	s.copyTo(packed)
	z.plain.Write(packed)
	z.packed.Reset(packed)

	if z.stream == nil {
		z.stream, err = zlib.NewReader(&z.packed)
	} else {
		err = z.stream.(zlib.Resetter).Reset(&z.packed, nil)
	}
	if err == nil {
		z.bound = io.LimitedReader{R: z.stream, N: int64(limit) + 1}
		_, err = z.plain.ReadFrom(&z.bound)
	}
	switch plain = z.plain.Bytes()[s.len:]; {
	case err != nil:
		return nil, fmt.Errorf("%w: cannot inflate it: %w", ErrMalformed, err)
	case len(plain) > limit:
		return nil, fmt.Errorf("%w: it inflates to more than %d bytes", ErrTooLong, limit)
	}
	return bytes.Clone(plain), nil
}

// A Deflation is the part of a message that a Writer is about to compress.
type Deflation struct {
	start int
	free  uint8
}

// BeginDeflate starts a part that [Writer.EndDeflate] will compress.
func (w *Writer) BeginDeflate() Deflation {
	d := Deflation{start: len(w.buf), free: w.free}
	w.free = 0
	return d
}

// Withdraw takes back what was written since BeginDeflate and returns it. The
// result is valid until the next write.
func (w *Writer) Withdraw(d Deflation) []byte {
	plain := w.buf[d.start:]
	w.buf, w.free, w.sealed = w.buf[:d.start], d.free, false
	return plain
}

type deflater struct {
	stream *zlib.Writer
	packed bytes.Buffer
}

// EndDeflate replaces what was written since BeginDeflate with its zlib stream,
// and returns the stream's size. It fails if that was more than limit bytes.
func (w *Writer) EndDeflate(d Deflation, limit int, field string) int {
	plain := w.Withdraw(d)
	w.AtMost(len(plain), limit, field)

	z, _ := deflaters.Get().(*deflater)
	if z == nil {
		z = &deflater{stream: zlib.NewWriter(nil)}
	}
	defer deflaters.Put(z)
	z.packed.Reset()
	z.stream.Reset(&z.packed)
	_, _ = z.stream.Write(plain) // a bytes.Buffer cannot fail
	_ = z.stream.Close()
	w.Bytes(z.packed.Bytes())
	return z.packed.Len()
}
