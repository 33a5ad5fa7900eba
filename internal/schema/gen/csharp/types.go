package csharp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// The integer types, from the narrowest on.
var (
	unsignedTypes = []string{"byte", "ushort", "uint", "ulong"}
	signedTypes   = []string{"sbyte", "short", "int", "long"}
)

func intType(t *schema.Int) string {
	rank := slices.Index([]int{8, 16, 32, 64}, schema.StorageBits(t))
	if t.Signed {
		return signedTypes[rank]
	}
	return unsignedTypes[rank]
}

// A typed is an expression, with its C# type.
type typed struct{ code, csType string }

// as returns the expression as another type, with a cast unless C# widens it by itself.
func (v typed) as(csType string) typed {
	widens := func(from, to []string, by int) bool {
		rank := slices.Index(from, v.csType)
		return rank >= 0 && slices.Index(to, csType) >= rank+by
	}
	if v.csType == csType || widens(unsignedTypes, unsignedTypes, 0) || widens(signedTypes, signedTypes, 0) ||
		widens(unsignedTypes, signedTypes, 1) {
		return typed{v.code, csType}
	}
	return typed{"(" + csType + ")" + v.code, csType}
}

// storedAs returns an integer as what a variable of the type takes.
func (v typed) storedAs(t schema.Type) string {
	if enum, ok := t.(*schema.Enum); ok {
		return v.as(enum.Name).code
	}
	return v.as(intType(schema.IntOf(t))).code
}

// operand returns a variable as what operators and casts take: a named integer is unwrapped.
func (g *generator) operand(code string, t schema.Type) typed {
	if named, ok := t.(*schema.Named); ok {
		return typed{code + "." + property(named.Name, "value"), intType(named.Base)}
	}
	return typed{code, g.csType(t)}
}

func (g *generator) csType(t schema.Type) string {
	switch t := t.(type) {
	case *schema.Int:
		return intType(t)
	case *schema.Bool:
		return "bool"
	case *schema.Float:
		return map[int]string{32: "float", 64: "double"}[t.Bits]
	case *schema.IPv4:
		return g.imported("System.Net", "IPAddress")
	case *schema.Text:
		return "string"
	case *schema.Bits:
		return g.wire("BitString")
	case *schema.Bytes:
		if t.UUID {
			return g.imported("System", "Guid")
		}
		return "byte[]"
	case *schema.List:
		return g.csType(t.Elem) + "[]"
	case *schema.Optional:
		return g.csType(t.Elem) + "?"
	case *schema.GroupRef:
		return g.wire("Message")
	case *schema.Named, *schema.Enum, *schema.StructRef, *schema.Extern:
	}
	return t.String()
}

// propertyType is csType, but for a nested message, which a new object lacks.
func (g *generator) propertyType(t schema.Type) string {
	if _, nested := t.(*schema.GroupRef); nested {
		return g.csType(t) + "?"
	}
	return g.csType(t)
}

// maxRecordNumbers is how many numbers a struct may hold and still be copied rather than shared.
const maxRecordNumbers = 8

// isRecord reports whether a type is a struct that becomes a C# record struct.
func isRecord(t schema.Type) bool {
	_, isStruct := t.(*schema.StructRef)
	return isStruct && numbersIn(t) <= maxRecordNumbers
}

// numbersIn counts the numbers and truths of a type. It is too many if a record struct cannot hold
// the type: C# makes one out of zeros without a constructor, and prints all that is in it.
func numbersIn(t schema.Type) (count int) {
	const tooMany = maxRecordNumbers + 1
	switch t := t.(type) {
	case *schema.Int, *schema.Named, *schema.Enum, *schema.Bool, *schema.Float:
		return 1
	case *schema.StructRef:
		for stmt := range t.Struct.Body.All() {
			field, ok := stmt.(*schema.Field)
			if ok && (field.Secret != nil || !isZero(initialValue(field))) {
				return tooMany
			}
		}
		for _, field := range t.Struct.Body.Fields() {
			count += numbersIn(field.Type)
		}
		return count
	default:
		return tooMany
	}
}

func initialValue(field *schema.Field) schema.Value {
	if field.Recall != nil {
		return field.Recall.Table.Default
	}
	return field.Initial()
}

func isZero(v schema.Value) bool {
	if parts, ok := v.([]schema.Value); ok {
		return !slices.ContainsFunc(parts, func(part schema.Value) bool { return !isZero(part) })
	}
	return v == nil || v == uint64(0) || v == 0.0 || v == false || v == ""
}

// initializer returns what a field starts as, or "" if that is C#'s default.
func (g *generator) initializer(field *schema.Field) string {
	if v := initialValue(field); !isZero(v) {
		return g.value(field.Type, v)
	}
	return g.blank(field.Type)
}

// blank returns the empty value of a type, or "" if that is C#'s default.
func (g *generator) blank(t schema.Type) string {
	switch t := t.(type) {
	case *schema.Text:
		return `""`
	case *schema.IPv4:
		return g.csType(t) + ".Any"
	case *schema.StructRef, *schema.Extern:
		if !isRecord(t) {
			return "new()"
		}
	case *schema.Bits:
		if t.Kind == schema.FixedCount {
			return fmt.Sprintf("new(new byte[%d], %s)", (t.N+7)/8, g.fixedCount(&t.Extent))
		}
	case *schema.Bytes:
		if !t.UUID {
			return g.blankArray("byte", "", &t.Extent)
		}
	case *schema.List:
		return g.blankArray(g.csType(t.Elem), g.blank(t.Elem), &t.Extent)
	default:
	}
	return ""
}

func (g *generator) blankArray(itemType, item string, e *schema.Extent) string {
	switch {
	case e.Kind != schema.FixedCount:
		return "[]"
	case item == "":
		return "new " + itemType + "[" + g.fixedCount(e) + "]"
	}
	return fmt.Sprintf("%s.Of<%s>(%s, () => %s)", g.wire("Arrays"), itemType, g.fixedCount(e), item)
}

func (g *generator) fixedCount(e *schema.Extent) string {
	if e.Const != nil {
		return g.static(pascal(e.Const.Name))
	}
	return strconv.Itoa(e.N)
}

// static returns the name of a member of the class Protocol.
func (g *generator) static(name string) string {
	if g.inProtocol {
		return name
	}
	return g.own("Protocol") + "." + name
}

// value spells a default or a preset.
func (g *generator) value(t schema.Type, v schema.Value) string {
	switch v := v.(type) {
	case uint64:
		return g.number(t, v)
	case float64:
		bits := t.(*schema.Float).Bits
		return strconv.FormatFloat(v, 'g', -1, bits) + map[int]string{32: "f", 64: "d"}[bits]
	case string:
		return quote(v)
	case []schema.Value:
		var parts []string
		for i, field := range t.(*schema.StructRef).Struct.Body.Fields() {
			if !isZero(v[i]) {
				parts = append(parts, property(t.String(), field.Name)+" = "+g.value(field.Type, v[i]))
			}
		}
		return construct(t, parts)
	}
	return fmt.Sprint(v)
}

// construct returns a new struct with some properties set.
func construct(t schema.Type, assignments []string) string {
	if len(assignments) == 0 {
		return "new " + t.String() + "()"
	}
	const longestLine = 64
	if line := strings.Join(assignments, ", "); len(line) <= longestLine {
		return "new " + t.String() + " { " + line + " }"
	}
	return "new " + t.String() + "\n{\n" + strings.Join(assignments, ",\n") + ",\n}"
}

// number spells a constant of an integer type, by its name if it has one.
func (g *generator) number(t schema.Type, v uint64) string {
	digits := schema.IntOf(t).Format(v)
	enum, isEnum := t.(*schema.Enum)
	if !isEnum {
		return digits
	}
	if i := slices.IndexFunc(enum.Members, func(m *schema.EnumMember) bool { return m.Value == v }); i >= 0 {
		return g.own(enum.Name) + "." + pascal(enum.Members[i].Name)
	}
	return "(" + enum.Name + ")" + grouped(digits, "-")
}

// grouped puts code in parentheses if it holds an operator that binds too weakly.
func grouped(code, weak string) string {
	if strings.Contains(code, weak) {
		return "(" + code + ")"
	}
	return code
}

// quote spells text as a C# string, in ASCII alone.
func quote(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '"' || unit == '\\':
			out.WriteString(`\` + string(rune(unit)))
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&out, `\u%04x`, unit)
		default:
			out.WriteByte(byte(unit))
		}
	}
	return `"` + out.String() + `"`
}

// span spells bytes as a collection, which C# turns into a span without allocating.
func span(bytes string) string {
	return "[" + strings.ReplaceAll(fmt.Sprintf("% #x", bytes), " ", ", ") + "]"
}

func (g *generator) charset(e wire.Encoding) string {
	return g.wire("Charset") + "." + [...]string{
		wire.UTF8: "Utf8", wire.Latin1: "Latin1", wire.UTF16LE: "Utf16LE", wire.UTF16BE: "Utf16BE",
		wire.ModifiedUTF8: "ModifiedUtf8",
	}[e]
}

func (g *generator) side(s wire.Side) string { return g.wire("Side") + "." + pascal(s.String()) }
