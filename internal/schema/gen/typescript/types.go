package typescript

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// isBig reports whether a type is an integer that a number cannot hold.
func isBig(t schema.Type) bool {
	base := schema.IntOf(t)
	return base != nil && base.Bits > 53
}

// convert turns an integer of one type into one of another.
func convert(code string, from, to schema.Type) string {
	switch {
	case isBig(from) == isBig(to):
		return code
	case isBig(to):
		return "BigInt(" + code + ")"
	}
	return "Number(" + code + ")"
}

// countType is the type of the variables that hold counts and sizes, whatever their width on the wire.
var countType = &schema.Int{Bits: 53}

func (m *module) typeName(t schema.Type) string {
	switch t := t.(type) {
	case *schema.Named, *schema.Enum, *schema.Extern, *schema.StructRef:
		return m.useType(t.String())
	case *schema.GroupRef:
		if t.Tag != nil {
			return m.useType(t.String())
		}
		return m.useType(t.String()) + " | " + m.wire("Unknown")
	case *schema.Bool:
		return "boolean"
	case *schema.IPv4, *schema.Text:
		return "string"
	case *schema.Bytes:
		if t.UUID {
			return "string"
		}
		return "Uint8Array"
	case *schema.Bits:
		return m.wire("Bits")
	case *schema.Optional:
		return m.typeName(t.Elem) + " | undefined"
	case *schema.List:
		return grouped(m.typeName(t.Elem), " | ") + "[]"
	case *schema.Int, *schema.Float:
	}
	if isBig(t) {
		return "bigint"
	}
	return "number"
}

// orUndefined returns the type of what may not have been read.
func (m *module) orUndefined(t schema.Type) string {
	return strings.TrimSuffix(m.typeName(t), " | undefined") + " | undefined"
}

// grouped puts code in parentheses if it has the operator.
func grouped(code, operator string) string {
	if strings.Contains(code, operator) {
		return "(" + code + ")"
	}
	return code
}

// value spells a default or a preset.
func (m *module) value(t schema.Type, v schema.Value) string {
	switch v := v.(type) {
	case uint64:
		return m.integer(t, v)
	case float64:
		return float(t.(*schema.Float), v)
	case string:
		return quote(v)
	case []schema.Value:
		var properties []string
		for i, f := range t.(*schema.StructRef).Struct.Body.Fields() {
			properties = append(properties, camel(f.Name)+": "+m.value(f.Type, v[i]))
		}
		return "{ " + strings.Join(properties, ", ") + " }"
	}
	return fmt.Sprint(v)
}

// float spells exactly the number that a reader gives.
func float(t *schema.Float, v float64) string {
	if t.Bits == 32 {
		v = float64(float32(v))
	}
	if math.IsInf(v, 0) {
		return strconv.FormatFloat(v, 'g', -1, 64) + "inity"
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// integer spells an integer or a truth, by its name if it has one.
func (m *module) integer(t schema.Type, v uint64) string {
	if schema.IntOf(t) == nil {
		return strconv.FormatBool(v != 0)
	}
	if enum, ok := t.(*schema.Enum); ok {
		for _, member := range enum.Members {
			if member.Value == v {
				return m.use(enum.Name) + "." + pascal(member.Name)
			}
		}
	}
	return decimal(t, v)
}

func decimal(t schema.Type, v uint64) string { return schema.IntOf(t).Format(v) + bigSuffix(t) }

// hexadecimal spells a tag or a mask.
func hexadecimal(t schema.Type, v uint64) string {
	if schema.IntOf(t).Signed {
		return decimal(t, v)
	}
	return fmt.Sprintf("0x%02x%s", v, bigSuffix(t))
}

func bigSuffix(t schema.Type) string {
	if isBig(t) {
		return "n"
	}
	return ""
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// literal spells bytes as a string, which unlike an array costs nothing at run time.
func literal(bytes string) string {
	var out strings.Builder
	for _, b := range []byte(bytes) {
		fmt.Fprintf(&out, `\x%02x`, b)
	}
	return `"` + out.String() + `"`
}

func literals(all []string) string {
	spelled := make([]string, len(all))
	for i, bytes := range all {
		spelled[i] = literal(bytes)
	}
	return listed("[", spelled, "]")
}

func ranges(rs schema.Ranges) string {
	pairs := make([]string, len(rs))
	for i, r := range rs {
		pairs[i] = fmt.Sprintf("[0x%02x, 0x%02x]", r.Low, r.High)
	}
	return listed("[", pairs, "]")
}

func side(s wire.Side) string { return quote(s.String()) }

// call spells a call, without the empty arguments, and without an empty name at its end.
func call(function string, args ...string) string {
	var given []string
	for _, arg := range args {
		if arg != "" {
			given = append(given, arg)
		}
	}
	if len(given) > 0 && given[len(given)-1] == noName {
		given = given[:len(given)-1]
	}
	return function + "(" + strings.Join(given, ", ") + ")"
}

const noName = `""`

// when returns code if a condition holds, and otherwise nothing.
func when(condition bool, code string) string {
	if condition {
		return code
	}
	return ""
}

// scalarMethod returns the method of the run time that codes a scalar, and its arguments before and
// after the field's name.
func scalarMethod(t schema.Type) (method, width, order string) {
	switch t := t.(type) {
	case *schema.Bool, *schema.Float:
		return t.String(), "", ""
	case *schema.IPv4:
		return "ipv4", "", when(t.Reversed, "true")
	default:
	}
	base := schema.IntOf(t)
	switch width = strconv.Itoa(base.Bits); {
	case base.Coding == schema.LEB:
		return "leb", width, ""
	case base.Coding == schema.Compact:
		return "compact", width, ""
	case base.Bits == schema.StorageBits(base):
		return base.String(), "", ""
	}
	return when(!base.Signed, "u") + "int", width, when(base.Little, "true")
}

func checksum(c *schema.Checksum) string {
	return fmt.Sprintf("{ field: %s, bits: %d%s%s }",
		quote(c.Name), c.Type.Bits, when(c.Type.Little, ", little: true"), when(c.Trailing, ", trailing: true"))
}
