package golang

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// maskingMethods writes the methods that keep a type's secrets from package fmt and from logs.
// A method gives way to a field of its name.
func (g *generator) maskingMethods(name string, block schema.Block) {
	if !g.holdsSecret(block, map[*schema.Group]bool{}) {
		return
	}
	isFree := func(method string) bool {
		return !slices.ContainsFunc(block.Fields(), func(f *schema.Field) bool { return g.exported(f.Name) == method })
	}
	// The local type has no methods, so printing it does not come back here.
	masked := "type masked " + name
	switch {
	case isFree("Format"):
		g.line("\n// Format prints m with its secrets masked.")
		g.line("func (m %s) Format(f %s, verb rune) {\n%s", name, g.from("fmt", "State"), masked)
		g.line("_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), wire.Masked(masked(m)))\n}")
	case isFree("String"):
		g.line("\n// String returns m with its secrets masked.")
		g.line("func (m %s) String() string {\n%s", name, masked)
		g.line("return %s(\"%%+v\", wire.Masked(masked(m)))\n}", g.from("fmt", "Sprintf"))
	}
	if isFree("LogValue") {
		g.line("\n// LogValue returns m with its secrets masked.")
		g.line("func (m %s) LogValue() %s {\n%s", name, g.from("log/slog", "Value"), masked)
		g.line("return slog.AnyValue(wire.Masked(masked(m)))\n}")
	}
}

// holdsSecret reports whether a layout may hold a secret, in a struct or a nested message too.
func (g *generator) holdsSecret(block schema.Block, seen map[*schema.Group]bool) bool {
	for stmt := range block.All() {
		field, ok := stmt.(*schema.Field)
		if ok && (field.Secret != nil || g.typeHoldsSecret(schema.Innermost(field.Type), seen)) {
			return true
		}
	}
	return false
}

func (g *generator) typeHoldsSecret(t schema.Type, seen map[*schema.Group]bool) bool {
	switch t := t.(type) {
	case *schema.StructRef:
		return g.holdsSecret(t.Struct.Body, seen)
	case *schema.GroupRef:
		if seen[t.Group] {
			return false
		}
		seen[t.Group] = true
		return slices.ContainsFunc(g.protocol.Messages, func(m *schema.Message) bool {
			return g.plan.Messages[m].Entry(t.Group, t.Tag != nil) != nil && g.holdsSecret(plan.Statements(m), seen)
		})
	default:
		return false
	}
}
