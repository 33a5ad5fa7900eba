package golang

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

func intType(t *schema.Int) string {
	if t.Signed {
		return fmt.Sprintf("int%d", schema.StorageBits(t))
	}
	return fmt.Sprintf("uint%d", schema.StorageBits(t))
}

func (g *generator) goType(t schema.Type) string {
	switch t := t.(type) {
	case *schema.Int:
		return intType(t)
	case *schema.Bool:
		return "bool"
	case *schema.Float:
		return fmt.Sprintf("float%d", t.Bits)
	case *schema.IPv4:
		return g.from("net/netip", "Addr")
	case *schema.Text:
		return "string"
	case *schema.Bits:
		return "wire.Bits"
	case *schema.Bytes:
		if t.UUID {
			return "wire.UUID"
		}
		return "[" + g.arrayLength(&t.Extent) + "]byte"
	case *schema.List:
		return "[" + g.arrayLength(&t.Extent) + "]" + g.goType(t.Elem)
	case *schema.Optional:
		return "wire.Optional[" + g.goType(t.Elem) + "]"
	case *schema.GroupRef:
		return "wire.Message"
	case *schema.Named, *schema.Enum, *schema.StructRef, *schema.Extern:
	}
	return t.String()
}

func (g *generator) arrayLength(e *schema.Extent) string {
	switch {
	case e.Const != nil:
		return g.exported(e.Const.Name)
	case e.Kind == schema.FixedCount:
		return strconv.Itoa(e.N)
	}
	return ""
}

func encodingName(e wire.Encoding) string {
	return "wire." + [...]string{
		wire.UTF8: "UTF8", wire.Latin1: "Latin1", wire.UTF16LE: "UTF16LE", wire.UTF16BE: "UTF16BE", wire.ModifiedUTF8: "ModifiedUTF8",
	}[e]
}

// convert wraps an expression of one Go type as another.
func convert(expr, from, to string) string {
	if from == to {
		return expr
	}
	return to + "(" + expr + ")"
}

// hexString spells bytes as a Go string.
func hexString(bytes string) string {
	var text strings.Builder
	for i := range len(bytes) {
		fmt.Fprintf(&text, `\x%02x`, bytes[i])
	}
	return `"` + text.String() + `"`
}

// number spells a constant of an integer type, by its name if it has one.
func (g *generator) number(t schema.Type, v uint64) string {
	if enum, ok := t.(*schema.Enum); ok {
		if i := slices.IndexFunc(enum.Members, func(m *schema.EnumMember) bool { return m.Value == v }); i >= 0 {
			return g.member(enum, enum.Members[i])
		}
	}
	return schema.IntOf(t).Format(v)
}

func (g *generator) value(t schema.Type, v schema.Value) string {
	switch v := v.(type) {
	case uint64:
		return g.number(t, v)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, t.(*schema.Float).Bits)
	case []schema.Value:
		var parts []string
		for i, f := range t.(*schema.StructRef).Struct.Body.Fields() {
			if !isZero(v[i]) {
				parts = append(parts, g.exported(f.Name)+": "+g.value(f.Type, v[i]))
			}
		}
		return t.String() + "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprintf("%#v", v)
}

func isZero(v schema.Value) bool {
	if parts, ok := v.([]schema.Value); ok {
		return !slices.ContainsFunc(parts, func(part schema.Value) bool { return !isZero(part) })
	}
	return v == nil || v == uint64(0) || v == 0.0 || v == false || v == ""
}

// inRanges returns the test of whether x is among the values.
func (g *generator) inRanges(x string, t schema.Type, ranges schema.Ranges) string {
	limits := schema.IntOf(t).Limits()
	tests := make([]string, len(ranges))
	for i, r := range ranges {
		switch low, high := g.number(t, r.Low), g.number(t, r.High); {
		case r.Low == r.High:
			tests[i] = x + " == " + low
		case r.Low == limits.Low && schema.StorageBits(schema.IntOf(t)) == schema.IntOf(t).Bits,
			r.Low == 0 && limits.Low == 0:
			tests[i] = x + " <= " + high
		default:
			tests[i] = low + " <= " + x + " && " + x + " <= " + high
		}
	}
	return strings.Join(tests, " || ")
}

// outsideRanges returns the opposite of inRanges.
func (g *generator) outsideRanges(x string, t *schema.Int) string {
	tests := make([]string, len(t.Valid))
	for i, r := range t.Valid {
		switch low, high := t.Format(r.Low), t.Format(r.High); {
		case r.Low == r.High:
			tests[i] = x + " != " + low
		case r.Low == 0 && !t.Signed:
			tests[i] = x + " > " + high
		default:
			tests[i] = x + " < " + low + " || " + x + " > " + high
			if len(tests) > 1 {
				tests[i] = "(" + tests[i] + ")"
			}
		}
	}
	return strings.Join(tests, " && ")
}

func (g *generator) constants(decls []schema.Declared) {
	opened := false
	for _, decl := range decls {
		var code string
		switch d := decl.(type) {
		case *schema.Const:
			code = g.exported(d.Name) + " = " + d.Literal
		case *schema.Feature:
			part := strings.Split(d.Since.String(), ".")
			code = fmt.Sprintf("%s %s = %s<<48 | %s<<32 | %s<<16 | %s",
				g.feature(d), g.from(wirePackage, "Version"), part[0], part[1], part[2], part[3])
		default:
			continue
		}
		if !opened {
			g.line("\n// The schema's constants.\nconst (")
			opened = true
		}
		g.documented(code, decl.Declaration().Doc)
	}
	if opened {
		g.line(")")
	}
}

func (g *generator) named(t *schema.Named) {
	g.line("")
	g.doc(t.Doc)
	g.line("type %s %s", t.Name, intType(t.Base))
	if t.Base.Valid != nil {
		g.line("\n// Valid reports whether v is in %s.", t.Base.Valid.Format(t.Base))
		g.line("func (v %s) Valid() bool { return %s }", t.Name, g.inRanges("v", t.Base, t.Base.Valid))
	}
}

func (g *generator) enum(t *schema.Enum) {
	g.line("")
	g.doc(cmp.Or(t.Doc, t.Name+" is an enum. Values without a name are kept."))
	g.line("type %s %s", t.Name, intType(t.Base))
	g.line("\n// The members of %s.\nconst (", t.Name)
	for _, m := range t.Members {
		value := t.Base.Format(m.Value)
		if m.Flag {
			value = fmt.Sprintf("%#02x", m.Value)
		}
		g.documented(fmt.Sprintf("%s %s = %s", g.member(t, m), t.Name, value), m.Doc)
	}
	g.line(")")

	g.line("\nvar %s = wire.Names[%s]{", g.nameTable(t), t.Name)
	g.nameList(t, "Values", t.Names.Values)
	g.nameList(t, "Flags", t.Names.Flags)
	g.line("}")
	g.line("\n// String returns v as the schema names it, or else as a number.")
	g.line("func (v %s) String() string { return %s.Format(v) }", t.Name, g.nameTable(t))
	if t.Checked {
		g.line("\n// Valid reports whether v has a name.")
		g.line("func (v %s) Valid() bool { return %s.Cover(v) }", t.Name, g.nameTable(t))
	}
}

func (g *generator) nameList(t *schema.Enum, field string, list []wire.Name[uint64]) {
	if list == nil {
		return
	}
	g.line("%s: []wire.Name[%s]{", field, t.Name)
	for _, name := range list {
		g.line("{Value: %s%s, Name: %q},", t.Name, g.exported(name.Name), name.Name)
	}
	g.line("},")
}
