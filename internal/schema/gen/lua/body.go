package lua

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/internal/schema"
)

func block(b schema.Block) code {
	var t table
	for _, stmt := range b {
		t = append(t, statement(stmt))
	}
	return t.lines()
}

func kind(name string) table { return table{}.with("kind", name) }

func declared(name string, d schema.Decl, t schema.Type) table {
	return slices.Concat(kind(name), described(d)).with("type", typeOf(t))
}

func statement(stmt schema.Stmt) string {
	switch s := stmt.(type) {
	case *schema.Field:
		return field(s).String()
	case *schema.Measure:
		t := declared("measure", s.Decl, s.Type).with("frames", s.Frames())
		if !s.Untrusted && s.Kind != schema.TagOf {
			t = append(t, scaled(s.Scale, s.Offset))
		}
		return t.String()
	case *schema.Constant:
		return declared("constant", s.Decl, s.Type).with("value", number(s.Type, s.Value)).String()
	case *schema.Tag:
		return declared("tag", s.Decl, s.Type).String()
	case *schema.Pad:
		return kind("pad").with("bits", code(strconv.Itoa(s.Bits))).with("up_to", s.UpTo).String()
	case *schema.Align:
		return kind("align").String()
	case *schema.Remember:
		return slices.Concat(kind("remember"), lookup(&s.Lookup)).with("value", s.Value.Name).String()
	}
	return string(branch(stmt).lines())
}

// branch gives every kind of choice as arms, of which the first that holds is taken.
func branch(stmt schema.Stmt) table {
	t := kind("branch")
	arm := func(when string, body schema.Block) {
		t = append(t, table{}.with("when", function(when)).with("body", block(body)).String())
	}
	switch s := stmt.(type) {
	case *schema.If:
		if arm(condition(s.Cond), s.Then); len(s.Else) > 0 {
			arm("true", s.Else)
		}
	case *schema.IfRemaining:
		arm(fmt.Sprintf("d:left() >= %d", s.Bits), s.Then)
	case *schema.Switch:
		t = t.with("on", s.On.Name)
		for _, c := range s.Cases {
			if c.Values == nil {
				arm("true", c.Body)
			} else {
				arm(condition(&schema.In{Ref: s.On, Values: c.Values}), c.Body)
			}
		}
	}
	return t
}

func field(f *schema.Field) table {
	t := declared("field", f.Decl, f.Type).with("inflated", f.Inflated).with("omissible", f.Omissible)
	if f.Default != nil {
		t = t.with("default", value(f.Type, f.Default))
	}
	if f.Secret != nil {
		t = t.with("secret", function(condition(f.Secret)))
	}
	if f.Recall != nil {
		t = t.with("recall", lookup(f.Recall).with("default", value(f.Recall.Table.Type, f.Recall.Table.Default)))
	}
	for _, bound := range []schema.MeasureKind{schema.Size, schema.Packed} {
		if m := f.Bound(bound); m != nil {
			t = t.with(bound.String(), m.Name)
		}
	}
	return t
}

func lookup(l *schema.Lookup) table {
	return table{}.with("table", l.Table.Name).with("key", l.Key.Name)
}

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

func typeOf(t schema.Type) table {
	switch t := t.(type) {
	case *schema.Int:
		return kind("int").with("bits", t.Bits).with("signed", t.Signed).with("little", t.Little).with("coding", codings[t.Coding])
	case *schema.Named:
		return typeOf(t.Base)
	case *schema.Enum:
		return typeOf(t.Base).with("enum", t.Name)
	case *schema.Bool:
		return kind("bool").with("bits", t.Bits)
	case *schema.Float:
		return kind("float").with("bits", t.Bits).with("little", t.Little)
	case *schema.IPv4:
		return kind("ipv4").with("little", t.Reversed)
	case *schema.Optional:
		return kind("optional").with("of", typeOf(t.Elem))
	case *schema.List:
		return sequence("list", t).with("of", typeOf(t.Elem))
	case *schema.Text:
		return sequence("text", t).with("encoding", t.EncodingName())
	case schema.Sequence:
		return sequence("bytes", t)
	case *schema.StructRef:
		return structRef(t)
	case *schema.GroupRef:
		if t.Tag != nil {
			return kind("group").with("name", t.Group.Name).with("tag", t.Tag.Name)
		}
		return kind("group").with("name", t.Group.Name)
	}
	return kind("extern").with("name", t.String())
}

func structRef(ref *schema.StructRef) table {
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

func sequence(name string, s schema.Sequence) table {
	e := s.Span()
	t := kind(name).with("unit", schema.UnitBits(s)).with("max", e.Max).with("sentinel", e.Sentinel).with("or_end", e.OrEnd)
	switch e.Kind {
	case schema.FixedCount:
		return t.with("fixed", code(strconv.Itoa(e.N)))
	case schema.Prefixed:
		return t.with("prefix", typeOf(e.Prefix))
	case schema.Counted:
		return t.with("count", e.Count.Name)
	}
	return t
}
