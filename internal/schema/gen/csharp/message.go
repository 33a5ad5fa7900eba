package csharp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

func (g *generator) message(m *plan.Message) {
	bases, groups := []string{g.wire("Message")}, interfacesOf(m)
	for _, group := range groups {
		bases = append(bases, interfaceName(group))
	}
	g.doc(m.Doc, gen.Summary(m.Message))
	g.block("public sealed partial class "+m.Name+" : "+strings.Join(bases, ", "), func() {
		g.properties(m.Name, m.Statements)
		g.gap()
		g.Line("public override %s WireInfo => new(%q, %s);", g.wire("MessageInfo"), m.Name, g.side(m.From))
		g.gap()
		g.Line("public static %s Decode(ReadOnlySpan<byte> bytes, in %s context = default) =>",
			m.Name, g.wire("Context"))
		g.Indented(func() { g.Line("Decode(new %s(), bytes, context);", m.Name) })
		if m.Direct != nil {
			g.directEncode(m)
			g.directDecode(m)
		}
		for _, e := range m.Entries {
			g.entry(m, e)
		}
		if len(m.Transitions) > 0 {
			g.transitions(m)
		}
		if m.SharesBody {
			g.messageMethods(m, "private void ReadBody", "private void WriteBody", func(_ *method, ops func(plan.Ops)) {
				ops(m.Body)
			})
		}
	})
}

// interfacesOf returns the groups whose header fields a message has as they are declared there:
// under the same name, and no wider.
func interfacesOf(m *plan.Message) (groups []*schema.Group) {
	own := m.Statements.Fields()
	differs := func(field *schema.Field) bool {
		mine := own[slices.IndexFunc(own, func(other *schema.Field) bool { return other.Name == field.Name })]
		a, b := schema.IntOf(mine.Type), schema.IntOf(field.Type)
		return pascal(field.Name) == m.Name || a != nil && intType(a) != intType(b)
	}
	for _, route := range m.Routes {
		for _, step := range route.Steps {
			fields := step.Group.Header.Fields()
			if len(fields) > 0 && !slices.ContainsFunc(fields, differs) && !slices.Contains(groups, step.Group) {
				groups = append(groups, step.Group)
			}
		}
	}
	return groups
}

// messageMethods prints a method that reads and one that writes. For each, body gets what prints ops.
func (g *generator) messageMethods(m *plan.Message, read, write string, body func(*method, func(plan.Ops))) {
	r := g.reader(m.Name, m.Statements, nil)
	r.next = func() { g.Line("ReadBody(ref r);") }
	g.gap()
	g.block(read+"("+r.signature(nil)+")", func() { body(r.method, r.ops) })

	w := g.writer(m.Name, m.Statements, nil)
	g.gap()
	g.block(write+"("+w.signature(nil)+")", func() { body(w.method, w.ops) })
}

func (g *generator) entry(m *plan.Message, e *plan.Entry) {
	kind := "internal void "
	if e.Group == nil {
		kind = "internal override void "
	}
	g.messageMethods(m, kind+entryMethod("Read", e), kind+entryMethod("Write", e), func(f *method, ops func(plan.Ops)) {
		if len(e.Ways) == 1 {
			ops(e.Ways[0].Ops)
			return
		}
		g.block("switch ("+f.context+".From)", func() {
			for _, way := range e.Ways {
				g.section("case "+g.side(way.From), func() { ops(way.Ops) })
			}
			g.Line("default:")
			g.Indented(func() { g.Line("throw %s.NoSender();", g.wire("Trail")) })
		})
	})
}

func (g *generator) transitions(m *plan.Message) {
	f := g.method(m.Name, "w", m.Statements, nil)
	f.context = "context"
	g.gap()
	heading := fmt.Sprintf("internal override void ChangeState(%s connection, in %s context)",
		g.wire("Connection"), g.wire("Context"))
	g.block(heading, func() {
		for _, t := range m.Transitions {
			change := fmt.Sprintf("connection.Enter(%s, %s);", g.side(t.Sides), g.state(t.State))
			if t.Threshold != nil {
				threshold := f.ref(t.Threshold).as("long")
				change = fmt.Sprintf("connection.Compress(%s, %s);", g.side(t.Sides), threshold.code)
			}
			if t.If == nil {
				g.Line("%s", change)
			} else {
				g.block("if ("+f.expr(t.If)+")", func() { g.Line("%s", change) })
			}
		}
	})
}
