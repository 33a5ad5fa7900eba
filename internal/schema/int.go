package schema

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// IntCoding says how an integer's bits are laid out.
type IntCoding uint8

// The codings. See wire.Reader for the last two.
const (
	Fixed IntCoding = iota
	LEB
	Compact
)

// An Int is an integer. Throughout the model its values are held in a uint64,
// those of a signed one as two's complement.
type Int struct {
	Bits    int
	Signed  bool
	Little  bool // only for two or more whole bytes
	Coding  IntCoding
	Valid   Ranges // nil if every value is
	Display Display
}

func (t *Int) String() string {
	switch {
	case t.Coding == LEB:
		return fmt.Sprintf("leb%d", t.Bits)
	case t.Coding == Compact:
		return fmt.Sprintf("c%d", t.Bits)
	case t.Signed:
		return fmt.Sprintf("i%d%s", t.Bits, orderSuffix(t.Bits, t.Little))
	}
	return fmt.Sprintf("u%d%s", t.Bits, orderSuffix(t.Bits, t.Little))
}

func orderSuffix(bits int, little bool) string {
	switch {
	case bits%8 != 0 || bits == 8:
		return ""
	case little:
		return "le"
	}
	return "be"
}

// Format returns v in decimal.
func (t *Int) Format(v uint64) string {
	if t.Signed {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatUint(v, 10)
}

// Parse reads a number in Go's syntax that must fit the type.
func (t *Int) Parse(text string) (uint64, error) {
	n, ok := parseNumber(text)
	if !ok {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	if !t.holds(n) {
		return 0, fmt.Errorf("%s is outside %s", text, t.span())
	}
	return n.bits(), nil
}

// Less reports whether a is below b.
func (t *Int) Less(a, b uint64) bool {
	if t.Signed {
		return int64(a) < int64(b)
	}
	return a < b
}

// Limits returns the least and the greatest value.
func (t *Int) Limits() Range {
	if t.Signed {
		return Range{Low: ^uint64(0) << (t.Bits - 1), High: 1<<(t.Bits-1) - 1}
	}
	return Range{High: ^uint64(0) >> (64 - t.Bits)}
}

func (t *Int) span() string { return Ranges{t.Limits()}.Format(t) }

func (t *Int) holds(n number) bool {
	if n.negative {
		return t.Signed && n.magnitude <= -t.Limits().Low
	}
	return n.magnitude <= t.Limits().High
}

// WholeBytes reports whether every value takes the same number of whole bytes.
func (t *Int) WholeBytes() bool { return t.Coding == Fixed && t.Bits%8 == 0 }

// Literal returns the bytes of v, or "" if values of the type need not fill whole bytes.
func (t *Int) Literal(v uint64) string {
	switch {
	case t.Coding == LEB:
		return string(binary.AppendUvarint(nil, v))
	case !t.WholeBytes():
		return ""
	case t.Little:
		return string(binary.LittleEndian.AppendUint64(nil, v)[:t.Bits/8])
	}
	return string(binary.BigEndian.AppendUint64(nil, v)[8-t.Bits/8:])
}

// Read reads a value of the type.
func (t *Int) Read(r *wire.Reader, field string) uint64 {
	switch {
	case t.Coding == LEB:
		return r.LEB(t.Bits, field)
	case t.Coding == Compact:
		return r.Compact(t.Bits, field)
	case t.Signed && t.Little:
		return uint64(r.IntLE(t.Bits, field))
	case t.Signed:
		return uint64(r.Int(t.Bits, field))
	case t.Little:
		return r.UintLE(t.Bits, field)
	}
	return r.Uint(t.Bits, field)
}

// Write writes a value of the type.
func (t *Int) Write(w *wire.Writer, v uint64, field string) {
	switch {
	case t.Coding == LEB:
		w.LEB(v)
	case t.Coding == Compact:
		w.Compact(v, t.Bits)
	case t.Signed && t.Little:
		w.IntLE(int64(v), t.Bits, field)
	case t.Signed:
		w.Int(int64(v), t.Bits, field)
	case t.Little:
		w.UintLE(v, t.Bits, field)
	default:
		w.Uint(v, t.Bits, field)
	}
}

// A number is a literal before it has a type.
type number struct {
	negative  bool
	magnitude uint64
}

func parseNumber(text string) (number, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	if len(digits) > 1 && digits[0] == '0' && (isDigit(digits[1]) || digits[1] == '_') {
		return number{}, false // octal to Go, and decimal or hex to a person
	}
	magnitude, err := strconv.ParseUint(digits, 0, 64)
	return number{negative && magnitude != 0, magnitude}, err == nil
}

func (n number) bits() uint64 {
	if n.negative {
		return -n.magnitude
	}
	return n.magnitude
}

// A Range includes both its ends.
type Range struct{ Low, High uint64 }

// Ranges is a set of integers.
type Ranges []Range

// Contain reports whether v, of type t, is in the set.
func (rs Ranges) Contain(t *Int, v uint64) bool {
	for _, r := range rs {
		if !t.Less(v, r.Low) && !t.Less(r.High, v) {
			return true
		}
	}
	return false
}

// Bounds returns the low and the high end of each range in turn.
func (rs Ranges) Bounds() []uint64 {
	var bounds []uint64
	for _, r := range rs {
		bounds = append(bounds, r.Low, r.High)
	}
	return bounds
}

// Format spells the set as a schema does.
func (rs Ranges) Format(t *Int) string {
	parts := make([]string, len(rs))
	for i, r := range rs {
		parts[i] = t.Format(r.Low)
		if r.High != r.Low {
			parts[i] += ".." + t.Format(r.High)
		}
	}
	return strings.Join(parts, ", ")
}

// IntOf returns the integer under an *Int, *Named or *Enum, and otherwise nil.
func IntOf(t Type) *Int {
	switch t := t.(type) {
	case *Int:
		return t
	case *Named:
		return t.Base
	case *Enum:
		return t.Base
	default:
		return nil
	}
}
