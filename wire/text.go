package wire

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An Encoding says how text is stored.
//
// Decoding loses nothing that Go can hold: bytes that are not UTF-8 stay in a
// UTF8 string as they are, and half a surrogate pair becomes its three-byte
// form (as in WTF-8). Both are written back as they came.
type Encoding uint8

// The encodings.
const (
	UTF8 Encoding = iota
	Latin1
	UTF16LE
	UTF16BE
	// ModifiedUTF8 is Java's: U+0000 takes two bytes, and a character above
	// U+FFFF is two surrogates of three bytes each.
	ModifiedUTF8
)

var errBadModifiedUTF8 = fmt.Errorf("%w: the text is not modified UTF-8", ErrMalformed)

// UnitSize returns the number of bytes in one unit, in which lengths count.
func (e Encoding) UnitSize() int {
	if e == UTF16LE || e == UTF16BE {
		return 2
	}
	return 1
}

func (e Encoding) nul() string { return "\x00\x00"[:e.UnitSize()] }

// Units returns the number of units that text takes.
func (e Encoding) Units(text string) int {
	if e == UTF8 {
		return len(text)
	}
	return e.countUnits(text)
}

func (e Encoding) countUnits(text string) int {
	var scratch [6]byte
	size := 0
	for text != "" {
		r, width := nextRune(text)
		text = text[width:]
		size += len(e.appendRune(scratch[:0], max(r, 0)))
	}
	return size / e.UnitSize()
}

// Prefix returns as many of the first characters of text as fit into n units.
func (e Encoding) Prefix(text string, n int) string {
	for end := 0; end < len(text); {
		_, width := nextRune(text[end:])
		n -= e.Units(text[end : end+width])
		if n < 0 {
			return text[:end]
		}
		end += width
	}
	return text
}

// Terminate makes room for the NUL in each terminated text of a message that came without one.
// Decoding keeps such text whole, and encoding refuses it, so a server calls this before it passes
// a client's text on. Messages within m are left alone.
func Terminate(m Message) {
	if t, ok := m.(interface{ WireTerminate() }); ok {
		t.WireTerminate()
	}
}

// Append appends text to b. It fails on a character that e cannot hold.
func (e Encoding) Append(b []byte, text string) ([]byte, error) {
	if e == UTF8 {
		return append(b, text...), nil
	}
	out := b
	for text != "" {
		r, width := nextRune(text)
		// The errors do not quote the text, which may be a password.
		if r < 0 {
			return b, fmt.Errorf("%w: the text is not UTF-8", ErrMalformed)
		}
		if e == Latin1 && r > 0xff {
			return b, fmt.Errorf("%w: the text has a character that Latin-1 lacks", ErrMalformed)
		}
		out, text = e.appendRune(out, r), text[width:]
	}
	return out, nil
}

// PutPadded writes text to the start of dst, which must be all zeros. It reports
// false for what [Writer.PaddedText] would refuse.
func (e Encoding) PutPadded(dst []byte, text string) bool {
	if e == UTF8 {
		return copy(dst, text) == len(text) && strings.IndexByte(text, 0) < 0
	}
	_, err := e.AppendPadded(dst[:0:len(dst)], text, 0, len(dst)/e.UnitSize())
	return err == nil
}

// AppendPadded appends text of at most longest units, and NULs up to n units.
func (e Encoding) AppendPadded(b []byte, text string, n, longest int) ([]byte, error) {
	if e != ModifiedUTF8 && strings.IndexByte(text, 0) >= 0 {
		return b, holdsSentinel(e.nul())
	}
	out, err := e.Append(b, text)
	if err != nil {
		return b, err
	}
	size := len(out) - len(b)
	if size > longest*e.UnitSize() {
		return b, overLimit(size/e.UnitSize(), longest)
	}
	for pad := n*e.UnitSize() - size; pad > 0; pad -= len(zeros) {
		out = append(out, zeros[:min(pad, len(zeros))]...)
	}
	return out, nil
}

var zeros [128]byte

// nextRune is utf8.DecodeRuneInString, but lets surrogates through and gives -1
// for bytes that are no character.
func nextRune(text string) (r rune, width int) {
	r, width = utf8.DecodeRuneInString(text)
	if r != utf8.RuneError || width > 1 {
		return r, width
	}
	if len(text) >= 3 && text[0] == 0xed && text[1]&0xe0 == 0xa0 && text[2]&0xc0 == 0x80 {
		return 0xd000 | rune(text[1]&0x3f)<<6 | rune(text[2]&0x3f), 3
	}
	return -1, 1
}

func (e Encoding) appendRune(b []byte, r rune) []byte {
	switch {
	case e == Latin1:
		return append(b, byte(r))
	case e != UTF8 && r > 0xffff:
		high, low := utf16.EncodeRune(r)
		return e.appendRune(e.appendRune(b, high), low)
	case e == UTF16LE:
		return append(b, byte(r), byte(r>>8))
	case e == UTF16BE:
		return append(b, byte(r>>8), byte(r))
	case e == ModifiedUTF8 && r == 0:
		return append(b, 0xc0, 0x80)
	case utf16.IsSurrogate(r):
		return append(b, 0xe0|byte(r>>12), 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
	}
	return utf8.AppendRune(b, r)
}

// Decode returns the text in b. Only modified UTF-8 can be wrong; then U+FFFD
// stands for each bad byte, and there is an error as well.
func (e Encoding) Decode(b []byte) (string, error) { return e.decode(span{buf: b, len: len(b)}) }

// Padded returns the text in b before the first NUL, as Decode does, but for
// its error.
func (e Encoding) Padded(b []byte) string {
	if e == UTF8 {
		if i := bytes.IndexByte(b, 0); i >= 0 {
			b = b[:i]
		}
		return string(b)
	}
	text, _ := e.decode(e.cutAtNUL(span{buf: b, len: len(b)}))
	return text
}

func (e Encoding) cutAtNUL(s span) span {
	if i := s.index(e.nul()); i >= 0 {
		s.len = i
	}
	return s
}

// decode measures the text first, so that it allocates once.
func (e Encoding) decode(s span) (string, error) {
	ascii := e != UTF8 && s.shift == 0 && e.isASCII(s.buf[:s.len]) // Nearly all text is, and takes a shorter way.
	if e == UTF8 && s.shift == 0 || ascii && e.UnitSize() == 1 {
		return string(s.buf[:s.len]), nil
	}
	var text strings.Builder
	if ascii {
		text.Grow(s.len / 2)
		for i := 0; i+1 < s.len; i += 2 {
			text.WriteByte(s.buf[i] | s.buf[i+1]) // One of the two is zero.
		}
		return text.String(), nil
	}
	if e == UTF8 {
		text.Grow(s.len)
		for i := range s.len {
			text.WriteByte(s.at(i))
		}
		return text.String(), nil
	}
	var scratch [utf8.UTFMax]byte
	var err error
	s.len -= s.len % e.UnitSize()
	size := 0
	for i := 0; i < s.len; {
		var r rune
		r, i = e.runeAt(s, i)
		size += len(UTF8.appendRune(scratch[:0], r))
	}
	text.Grow(size)
	for i := 0; i < s.len; {
		var r rune
		r, i = e.runeAt(s, i)
		if r < 0 {
			err = errBadModifiedUTF8
		}
		text.Write(UTF8.appendRune(scratch[:0], r))
	}
	return text.String(), err
}

// isASCII reports whether b holds only ASCII characters.
func (e Encoding) isASCII(b []byte) bool {
	var even, odd byte // all the bits that are set at such offsets
	for ; len(b) >= 2; b = b[2:] {
		even, odd = even|b[0], odd|b[1]
	}
	if len(b) > 0 {
		even |= b[0]
	}
	highByteSet := e == UTF16LE && odd != 0 || e == UTF16BE && even != 0
	return even|odd < utf8.RuneSelf && !highByteSet
}

// runeAt joins a surrogate pair, and gives -1 for a bad byte.
func (e Encoding) runeAt(s span, i int) (r rune, next int) {
	r, next = e.unitAt(s, i)
	if utf16.IsSurrogate(r) && next < s.len {
		low, after := e.unitAt(s, next)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, after
		}
	}
	return r, next
}

func (e Encoding) unitAt(s span, i int) (unit rune, next int) {
	first := rune(s.at(i))
	continues := func(k int) bool { return i+k < s.len && s.at(i+k)&0xc0 == 0x80 }
	switch {
	case e == UTF16LE:
		return first | rune(s.at(i+1))<<8, i + 2
	case e == UTF16BE:
		return first<<8 | rune(s.at(i+1)), i + 2
	case e == Latin1 || first < 0x80:
		return first, i + 1
	case first&0xe0 == 0xc0 && continues(1):
		return first&0x1f<<6 | rune(s.at(i+1)&0x3f), i + 2
	case first&0xf0 == 0xe0 && continues(1) && continues(2):
		return first&0x0f<<12 | rune(s.at(i+1)&0x3f)<<6 | rune(s.at(i+2)&0x3f), i + 3
	}
	return -1, i + 1
}
