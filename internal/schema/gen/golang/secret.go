package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// maskingMethods writes the methods that keep a type's secrets from package fmt and from logs.
// A method gives way to a field of its name.
func (g *generator) maskingMethods(name string, block schema.Block) {
	if !g.holdsSecret(block, map[*schema.Group]bool{}) {
		return
	}
	// The local type has no methods, so printing it does not come back here.
	masked := "type masked " + name
	switch {
	case g.isFree(block, "Format"):
		g.line("\n// Format prints m with its secrets masked.")
		g.line("func (m %s) Format(f %s, verb rune) {\n%s", name, g.from("fmt", "State"), masked)
		g.line("_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), masked(wire.Masked(m)))\n}")
	case g.isFree(block, "String"):
		g.line("\n// String returns m with its secrets masked.")
		g.line("func (m %s) String() string {\n%s", name, masked)
		g.line("return %s(\"%%+v\", masked(wire.Masked(m)))\n}", g.from("fmt", "Sprintf"))
	}
	if g.isFree(block, "LogValue") {
		g.line("\n// LogValue returns m with its secrets masked.")
		g.line("func (m %s) LogValue() %s {\n%s", name, g.from("log/slog", "Value"), masked)
		g.line("return slog.AnyValue(masked(wire.Masked(m)))\n}")
	}
	if g.isFree(block, "WireSecret") {
		g.secretMethod(name, block)
	}
}

func (g *generator) isFree(block schema.Block, method string) bool {
	return !slices.ContainsFunc(block.Fields(), func(f *schema.Field) bool { return g.exported(f.Name) == method })
}

// secretMethod writes the method that tells [wire.Masked] whether a field is a secret just now.
// A condition that needs more than the fields of m is taken to hold.
func (g *generator) secretMethod(name string, block schema.Block) {
	f := g.function("", block, nil)
	var cases []string
	for _, first := range block.Fields() {
		var tests []string
		always := false
		for stmt := range block.All() {
			if field, ok := stmt.(*schema.Field); ok && field.Name == first.Name && field.Secret != nil {
				always = always || !testsFieldsAlone(field.Secret)
				if !always {
					tests = append(tests, f.expr(field.Secret))
				}
			}
		}
		if !always && tests != nil {
			test := strings.Join(slices.Compact(tests), " || ")
			cases = append(cases, fmt.Sprintf("case %q:\nreturn %s", g.exported(first.Name), test))
		}
	}
	if cases != nil {
		g.line("\n// WireSecret is for [wire.Masked].\nfunc (m %s) WireSecret(field string) bool {", name)
		g.line("switch field {\n%s\n}\nreturn true\n}", strings.Join(cases, "\n"))
	}
}

func testsFieldsAlone(e schema.Expr) bool {
	switch e := e.(type) {
	case *schema.Ref:
		return !e.Param
	case *schema.Compare:
		return !e.Ref.Param
	case *schema.In:
		return !e.Ref.Param
	case *schema.Not:
		return testsFieldsAlone(e.Cond)
	case *schema.Logic:
		return testsFieldsAlone(e.Left) && testsFieldsAlone(e.Right)
	case *schema.Feature, *schema.Number:
	}
	return false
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
