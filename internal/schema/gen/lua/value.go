package lua

import (
	"fmt"
	"strconv"

	"github.com/retrowire/retrowire/internal/schema"
)

// value prints a default.
func value(t schema.Type, v schema.Value) code {
	switch v := v.(type) {
	case uint64:
		return number(schema.IntOf(t), v)
	case string:
		return code(quote(v))
	case bool:
		return map[bool]code{false: "0", true: "1"}[v]
	case []schema.Value:
		var parts table
		for i, f := range t.(*schema.StructRef).Struct.Body.Fields() {
			parts = parts.with(index(f.Name), value(f.Type, v[i]))
		}
		return code(parts.String())
	}
	return code(fmt.Sprint(v))
}

var codings = map[schema.IntCoding]string{schema.LEB: "leb", schema.Compact: "compact"}

func integer(t *schema.Int) table {
	return kind("int").with("bits", t.Bits).with("signed", t.Signed).with("little", t.Little).
		with("coding", codings[t.Coding]).with("display", t.Display.String())
}

func scalar(t schema.Type) table {
	switch t := t.(type) {
	case *schema.Enum:
		return integer(t.Base).with("enum", t.Name)
	case *schema.Bool:
		return kind("bool").with("bits", t.Bits)
	case *schema.Float:
		return kind("float").with("bits", t.Bits).with("little", t.Little)
	case *schema.IPv4:
		return kind("ipv4").with("little", t.Reversed)
	default:
		return integer(schema.IntOf(t))
	}
}

func units(s schema.Sequence) table {
	if text, ok := s.(*schema.Text); ok {
		return sequence("text", s).with("encoding", text.EncodingName())
	}
	if bytes, ok := s.(*schema.Bytes); ok && bytes.UUID {
		return kind("uuid")
	}
	return sequence("bytes", s)
}

func sequence(name string, s schema.Sequence) table {
	e := s.Span()
	t := kind(name).with("unit", schema.UnitBits(s)).with("max", e.Max)
	switch e.Kind {
	case schema.FixedCount:
		t = t.with("fixed", code(strconv.Itoa(e.N)))
	case schema.Prefixed:
		t = t.with("prefix", integer(e.Prefix))
	case schema.Counted:
		t = t.with("count", e.Count.Name)
	case schema.Until:
		t = t.with("sentinel", e.Sentinel).with("or_end", e.OrEnd)
	case schema.Rest:
	}
	return t
}

func call(ref *schema.StructRef) table {
	t := kind("struct").with("name", ref.Struct.Name)
	if len(ref.Args) == 0 {
		return t
	}
	var arguments table
	for i, arg := range ref.Args {
		arguments = arguments.with(index(ref.Struct.Params[i].Name), code(operand(arg)))
	}
	return t.with("arguments", function(arguments.String()))
}
