package endless

import (
	"fmt"
	"math"

	"github.com/retrowire/retrowire/wire"
)

// A number is written in base 253, the lowest digit first. Each byte is its digit plus 1, and
// a leading zero is noDigit.
const (
	base    = 253
	noDigit = 0xfe
)

// The schema's numbers. Their pointers are each a [wire.Extern].
type (
	// A Char has one digit.
	Char int
	// A Short has two digits.
	Short int
	// A Three has three digits.
	Three int
)

// Externs makes the schema's extern types.
var Externs = map[string]func() wire.Extern{
	"Char":  func() wire.Extern { return new(Char) },
	"Short": func() wire.Extern { return new(Short) },
	"Three": func() wire.Extern { return new(Three) },
}

// ReadWire implements [wire.Extern].
func (n *Char) ReadWire(r *wire.Reader) { *n = Char(readNumber(r, 1)) }

// WriteWire implements [wire.Extern].
func (n *Char) WriteWire(w *wire.Writer) { writeNumber(w, int(*n), 1) }

// Report implements [wire.Extern].
func (n *Char) Report() any { return float64(*n) }

// Assign implements [wire.Extern].
func (n *Char) Assign(value any) error { return assign(n, value) }

// ReadWire implements [wire.Extern].
func (n *Short) ReadWire(r *wire.Reader) { *n = Short(readNumber(r, 2)) }

// WriteWire implements [wire.Extern].
func (n *Short) WriteWire(w *wire.Writer) { writeNumber(w, int(*n), 2) }

// Report implements [wire.Extern].
func (n *Short) Report() any { return float64(*n) }

// Assign implements [wire.Extern].
func (n *Short) Assign(value any) error { return assign(n, value) }

// ReadWire implements [wire.Extern].
func (n *Three) ReadWire(r *wire.Reader) { *n = Three(readNumber(r, 3)) }

// WriteWire implements [wire.Extern].
func (n *Three) WriteWire(w *wire.Writer) { writeNumber(w, int(*n), 3) }

// Report implements [wire.Extern].
func (n *Three) Report() any { return float64(*n) }

// Assign implements [wire.Extern].
func (n *Three) Assign(value any) error { return assign(n, value) }

func readNumber(r *wire.Reader, digits int) (n int) {
	weight := 1
	for range digits {
		switch b := r.U8(""); b {
		case 0, 0xff:
			r.Fail("", fmt.Errorf("%w: %#02x is no digit", wire.ErrMalformed, b))
		case noDigit:
			weight = 0 // Whatever follows does not count.
		default:
			n, weight = n+int(b-1)*weight, weight*base
		}
	}
	return n
}

func writeNumber(w *wire.Writer, n, digits int) {
	if limit := int(math.Pow(base, float64(digits))); n < 0 || n >= limit {
		w.Fail("", fmt.Errorf("%w: %d is not from 0 to %d", wire.ErrTooLong, n, limit-1))
		return
	}
	for i := range digits {
		if i > 0 && n == 0 {
			w.U8(noDigit)
		} else {
			w.U8(byte(n%base + 1))
		}
		n /= base
	}
}

func assign[N ~int](n *N, value any) error {
	number, ok := value.(float64)
	if !ok || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
		return fmt.Errorf("%v is not a small whole number", value)
	}
	*n = N(number)
	return nil
}
