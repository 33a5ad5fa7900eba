package level

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A Config is an object's settings, as lines of key=type:value. It never changes, and its
// zero value has no keys. Levels give one key different types, so each method converts
// from the value's text, and treats a value that it cannot convert as absent.
//
// It is searched as text, since a zone has hundreds of thousands of settings and the
// server asks for few of them.
type Config struct{ text string }

// NewConfig returns the config with those lines.
func NewConfig(lines ...string) Config { return Config{strings.Join(lines, "\n")} }

// String returns the lines.
func (c Config) String() string { return c.text }

// Over returns a config with the keys of both, in which c's values win.
func (c Config) Over(base Config) Config { return NewConfig(c.text, base.text) }

// lookup returns the type and the value of the first line that has the key.
func (c Config) lookup(key string) (kind, value string, found bool) {
	for from := 0; key != ""; {
		i := strings.Index(c.text[from:], key)
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(key)
		rest, isKey := strings.CutPrefix(c.text[from:], "=")
		if isKey && (start == 0 || c.text[start-1] == '\n') {
			line, _, _ := strings.Cut(rest, "\n")
			return strings.Cut(strings.TrimRight(line, "\r\x00"), ":")
		}
	}
	return "", "", false
}

// Has reports whether the key is there.
func (c Config) Has(key string) bool {
	_, _, found := c.lookup(key)
	return found
}

// Text returns the key's value, or "".
func (c Config) Text(key string) string {
	_, value, _ := c.lookup(key)
	return value
}

// List returns the names in a value that ends each with a semicolon, as groupID does.
func (c Config) List(key string) []string {
	return strings.FieldsFunc(c.Text(key), func(r rune) bool { return r == ';' })
}

// Bool returns whether the key's value is true or a number other than 0.
func (c Config) Bool(key string, absent bool) bool {
	text := c.Text(key)
	if text == "" { // Most keys are absent, and strconv allocates for each error.
		return absent
	}
	if value, err := strconv.ParseBool(text); err == nil {
		return value
	}
	if value, ok := parseNumber(text); ok {
		return value != 0
	}
	return absent
}

// Int returns the key's value if that is a whole number. One of type u32 wraps round, since
// levels write -1 so.
func (c Config) Int(key string, absent int32) int32 {
	value, ok := parseNumber(c.Text(key))
	if !ok || value != math.Trunc(value) || value < math.MinInt32 || value > math.MaxUint32 {
		return absent
	}
	return int32(int64(value))
}

// Float returns the key's value if that is a number.
func (c Config) Float(key string, absent float32) float32 {
	if value, ok := parseNumber(c.Text(key)); ok {
		return float32(value)
	}
	return absent
}

// Seconds returns a length of time, which a u32 gives in milliseconds and a float in seconds.
func (c Config) Seconds(key string, absent time.Duration) time.Duration {
	kind, text, _ := c.lookup(key)
	value, ok := parseNumber(text)
	switch {
	case !ok || value < 0 || value > math.MaxUint32:
		return absent
	case kind == strconv.Itoa(int(lu.LDFTypeUint32)):
		return time.Duration(value * float64(time.Millisecond))
	}
	return time.Duration(value * float64(time.Second))
}

// Vec3 returns a value of three numbers.
func (c Config) Vec3(key string) (lu.Vec3, bool) {
	n, ok := c.numbers(key, 3)
	if !ok {
		return lu.Vec3{}, false
	}
	return lu.Vec3{X: n[0], Y: n[1], Z: n[2]}, true
}

// Rotation returns a value of four numbers, of which w is the first.
func (c Config) Rotation(key string) (lu.Rotation, bool) {
	n, ok := c.numbers(key, 4)
	if !ok {
		return lu.Rotation{W: 1}, false
	}
	return lu.Rotation{W: n[0], X: n[1], Y: n[2], Z: n[3]}, true
}

// Separator stands between the numbers of a vector.
const Separator = "\x1f"

func (c Config) numbers(key string, count int) (numbers []float32, ok bool) {
	for text := range strings.SplitSeq(strings.TrimSuffix(c.Text(key), Separator), Separator) {
		value, ok := parseNumber(text)
		if !ok {
			return nil, false
		}
		numbers = append(numbers, float32(value))
	}
	return numbers, len(numbers) == count
}

// parseNumber accepts what fits a float32, and so neither NaN nor infinity.
func parseNumber(text string) (float64, bool) {
	if text == "" { // This is the usual case, and ParseFloat would allocate an error for it.
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil && math.Abs(value) <= math.MaxFloat32
}
