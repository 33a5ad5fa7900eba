package csharp

import (
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
	"github.com/retrowire/retrowire/wire"
)

func (g *generator) groupInterface(group *schema.Group) {
	if typeName(group) == "" {
		return
	}
	g.doc(group.Doc, "It is the interface of the messages that have this header.")
	g.block("public interface "+interfaceName(group), func() {
		for _, field := range group.Header.Fields() {
			g.doc(field.Doc)
			g.Line("%s %s { get; set; }", g.propertyType(field.Type), property("", field.Name))
		}
	})
}

// groupMethods prints the static methods that tell a group's members apart, and nest them.
func (g *generator) groupMethods(group *plan.Group) {
	g.identify(group)
	if group.Nested {
		g.readNested(group)
		g.writeMember(group, false)
	}
	if group.Given {
		g.readGiven(group)
		g.writeMember(group, true)
	}
}

func (g *generator) identify(group *plan.Group) {
	r := g.reader("", group.Header, nil)
	r.identify = func(op *plan.Select) { r.selectMember(op) }
	g.doc(group.Doc, "Returns a new message of the kind that the header of "+group.Name+" names.")
	g.block(fmt.Sprintf("private static %s Identify%s(%s)", g.wire("Message"), group.Name, r.signature(nil)), func() {
		for op := range group.Identify.All() {
			if _, chooses := op.(*plan.Select); chooses && !holdsGroups(group) {
				break // The rest of the header is read only on the way to a further group.
			}
			if field, ok := op.(*plan.Field); ok && r.variables[field.Name] == "" {
				r.declare(r.fields[field.Name])
			}
		}
		r.ops(group.Identify)
	})
}

func holdsGroups(group *plan.Group) bool {
	return slices.ContainsFunc(group.Members, func(m *schema.Member) bool { return m.Group != nil })
}

// declare keeps a field in a variable, where there is no object for it yet.
func (r *reader) declare(field *schema.Field) {
	r.variables[field.Name] = r.locals.take(field.Name)
	initializer := r.initializer(field)
	if initializer == "" {
		initializer = "default"
	}
	r.Line("%s %s = %s;", r.propertyType(field.Type), r.variables[field.Name], initializer)
}

func (r *reader) selectMember(op *plan.Select) {
	tag, unknown := op.Group.Tag, "return new "+r.wire("Unknown")+"();"
	var tagStart string
	if slices.ContainsFunc(op.Group.Members, func(m *schema.Member) bool { return m.ReadsTag() && m.Group != nil }) {
		tagStart = r.locals.take("tag_start")
		r.Line("var %s = r.Here;", tagStart)
	}
	found := func(m *schema.Member) {
		if m.Message != nil {
			r.Line("return new %s();", m.Name())
			return
		}
		if m.ReadsTag() {
			r.Line("r.Rewind(%s);", tagStart)
		}
		r.next = func() { r.Line("return Identify%s(ref r);", m.Name()) }
		r.ops(op.After)
	}
	arms, others := op.Arms, []*schema.Member(nil)
	if last := len(arms) - 1; last >= 0 && arms[last].Tags == nil {
		arms, others = arms[:last], arms[last].Members
	}
	r.block("switch ("+switchValue(readInt(tag.Type, tag.Name), tag.Type, len(op.Group.Tags()))+")", func() {
		for _, arm := range arms {
			label := "case " + tagPattern(tag.Type, arm.Tags)
			for _, m := range arm.Members {
				r.Line("%s%s:", label, r.whenSentBy(m.From, op.Senders, "r.Context"))
				r.Indented(func() { found(m) })
			}
			if others != nil && !allSend(arm.Members, op.Senders) {
				r.Line("%s:", label)
				r.Indented(func() { r.Line("%s", unknown) })
			}
		}
		r.Line("default:")
		r.Indented(func() {
			for _, m := range others {
				if m.From == op.Senders {
					found(m)
					return
				}
				r.block("if (r.Context.From == "+r.side(m.From)+")", func() { found(m) })
			}
			r.Line("%s", unknown)
		})
	})
}

// allSend reports whether a tag needs no test of the sender.
func allSend(members []*schema.Member, senders wire.Side) bool { return members[0].From == senders }

// switchValue returns a tag as a switch takes it. C# refuses a default after every value of the
// type has a case, so a byte is then widened.
func switchValue(raw typed, t *schema.Int, cases int) string {
	const valuesOfAByte = 256
	code := raw.as(intType(t)).code
	if cases >= valuesOfAByte && t.Bits < 32 {
		return "(int)" + code
	}
	return code
}

// tagPattern matches the tags of an arm, which are one or a range.
func tagPattern(t *schema.Int, tags []uint64) string {
	if len(tags) == 1 {
		return gen.TagValue(t, tags[0])
	}
	return ">= " + gen.TagValue(t, tags[0]) + " and <= " + gen.TagValue(t, tags[len(tags)-1])
}

// whenSentBy returns the guard of a case that only some of the senders reach.
func (g *generator) whenSentBy(from, senders wire.Side, context string) string {
	if from == senders {
		return ""
	}
	return " when " + context + ".From == " + g.side(from)
}

// eachMember calls visit for the messages that a field of the group's type can hold.
func (g *generator) eachMember(group *plan.Group, given bool, visit func(*schema.Message, *plan.Entry)) {
	for _, m := range g.protocol.Messages {
		if e := g.plan.Messages[m].Entry(group.Group, given); e != nil {
			visit(m, e)
		}
	}
}

func (g *generator) readNested(group *plan.Group) {
	message, reader := g.wire("Message"), g.wire("Reader")
	g.gap()
	g.block(fmt.Sprintf("internal static %s ReadNested%s(ref %s r)", message, group.Name, reader), func() {
		g.Line("r.Nest();\nvar start = r.Scout();\nvar message = Identify%s(ref r);\nr.Rewind(start);", group.Name)
		g.readMember(group, false, "message.ReadFrom(ref r);")
	})
}

func (g *generator) readGiven(group *plan.Group) {
	message, reader := g.wire("Message"), g.wire("Reader")
	g.gap()
	g.block(fmt.Sprintf("internal static %s ReadGiven%s(ref %s r, ulong tag)", message, group.Name, reader), func() {
		g.Line("r.Nest();\n%s message = tag switch\n{", message)
		for _, m := range group.Members {
			guard := g.whenSentBy(m.From, group.Select.Senders, "r.Context")
			g.Line("%s%s => new %s(),", gen.TagValue(group.Tag.Type, m.Tag), guard, m.Name())
		}
		g.Line("_ => new %s(),\n};", g.wire("Unknown"))
		g.readMember(group, true, `r.NoLayout(tag, "");`)
	})
}

// readMember ends a method that has identified a nested message. The statement otherwise is for
// those that have no method of their own for this group.
func (g *generator) readMember(group *plan.Group, given bool, otherwise string) {
	g.block("switch (message)", func() {
		g.Line("case var _ when r.Error is not null: break;")
		g.eachMember(group, given, func(m *schema.Message, e *plan.Entry) {
			if e.Group != nil {
				g.Line("case %s m: m.%s(ref r); break;", m.Name, entryMethod("Read", e))
			}
		})
		g.Line("default: %s break;", otherwise)
	})
	g.Line("r.Unnest();\nreturn message;")
}

func (g *generator) writeMember(group *plan.Group, given bool) {
	name, params := "WriteNested", fmt.Sprintf("ref %s w, %s? message", g.wire("Writer"), g.wire("Message"))
	if given {
		name, params = "WriteGiven", params+", scoped ref "+g.wire("Writer")+".Slot tag"
	}
	g.gap()
	g.block("internal static void "+name+group.Name+"("+params+")", func() {
		g.block("if (!w.Nest())", func() { g.Line("return;") })
		g.block("switch (message)", func() {
			g.eachMember(group, given, func(m *schema.Message, e *plan.Entry) {
				way, calls := e.Ways[0], "m."+entryMethod("Write", e)+"(ref w);"
				if given {
					calls = "w.Share(ref tag, " + gen.TagValue(group.Tag.Type, way.Steps[0].Member.Tag) + "); " + calls
				}
				if way.Open {
					calls += " w.Seal();"
				}
				g.Line("case %s m: %s break;", m.Name, calls)
			})
			if !given {
				g.Line("case %s m: m.WriteTo(ref w); w.Seal(); break;", g.wire("Unknown"))
			}
			g.Line("default: w.NotInGroup(message, %q); break;", group.Name)
		})
		g.Line("w.Unnest();")
	})
}
