package lua

import (
	"fmt"
	"strings"
)

// A table is the entries of a Lua table's constructor.
type table []string

// with adds a key, unless its value is zero. Other values than code are quoted or
// formatted.
func (t table) with(key string, value any) table {
	switch v := value.(type) {
	case string:
		if v != "" {
			return append(t, key+" = "+quote(v))
		}
	case bool, int:
		if v != false && v != 0 {
			return append(t, fmt.Sprintf("%s = %v", key, v))
		}
	default:
		return append(t, fmt.Sprintf("%s = %s", key, v))
	}
	return t
}

// code is Lua that is written as it is.
type code string

// String returns the constructor on one line.
func (t table) String() string {
	if len(t) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(t, ", ") + " }"
}

// lines returns the constructor with an entry on each line.
func (t table) lines() code {
	if len(t) == 0 {
		return "{}"
	}
	return code("{\n\t" + strings.ReplaceAll(strings.Join(t, ",\n"), "\n", "\n\t") + ",\n}")
}

// index returns a key that may be any text, a Lua keyword too.
func index(key string) string { return "[" + quote(key) + "]" }

// quote returns a Lua string of plain ASCII.
func quote(text string) string {
	out := []byte{'"'}
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\':
			out = append(out, '\\', b)
		case b < ' ' || b > '~':
			out = fmt.Appendf(out, `\%03d`, b)
		default:
			out = append(out, b)
		}
	}
	return string(append(out, '"'))
}
