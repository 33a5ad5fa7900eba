package golang

import (
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

func (g *generator) group(group *plan.Group) {
	doc := group.Doc
	if fields := group.Header.Fields(); len(fields) > 0 {
		g.line("")
		g.doc(doc, "It is the interface of the messages that have this header.")
		g.line("type %s interface {\nwire.Message", group.Name)
		for _, field := range fields {
			g.line("Get%[1]s() %[2]s\nSet%[1]s(%[2]s)", g.exported(field.Name), g.goType(field.Type))
		}
		g.line("}")
		doc = ""
	}
	g.line("")
	g.doc("identify"+group.Name+" returns an empty message of the kind that the header names.", doc)
	g.identify(group)
	if group.Nested {
		g.nested(group)
	}
	if group.Given {
		g.given(group)
	}
}

func (g *generator) identify(group *plan.Group) {
	g.line("func identify%s(r *wire.Reader) wire.Message {", group.Name)
	if group.KeepsFields {
		g.line("var m struct {")
		for _, field := range group.Header.Fields() {
			g.line("%s %s", g.exported(field.Name), g.goType(field.Type))
		}
		for _, first := range presences(group.Header) {
			g.line("%s bool", g.presence(first))
		}
		g.line("}")
	}
	f := g.reader(group.Header, nil)
	f.identifying = true
	f.read(group.Identify)
	g.line("}")
}

// identifyMember reads a tag, and returns the message that it names or that a further header does.
func (f *function) identifyMember(op *plan.Select) {
	var mark string
	if slices.ContainsFunc(op.Group.Members, (*schema.Member).ReadsTag) {
		mark = f.locals.take("tagStart")
		f.line("%s := r.Scout()", mark)
	}
	tag := op.Group.Tag
	raw := readInt(tag.Type, tag.Name)
	exhaustive := f.members(op, convert(raw.expr, raw.goType, intType(tag.Type)), func(m *schema.Member) {
		if m.ReadsTag() {
			f.line("r.Rewind(%s)", mark)
		}
		if m.Message != nil {
			f.line("return new(%s)", m.Name())
			return
		}
		f.continuation = "return identify" + m.Name() + "(r)"
		f.read(op.After)
	})
	if !exhaustive {
		f.line("return new(wire.Unknown)")
	}
}

// members writes a switch on a tag, in which found writes what to do with each
// member. It reports whether every tag and sender has one.
func (g *generator) members(op *plan.Select, tag string, found func(*schema.Member)) (exhaustive bool) {
	isPartial := func(m *schema.Member) bool { return m.From != op.Senders }
	g.line("switch %s {", tag)
	for _, arm := range op.Arms {
		if arm.Tags == nil {
			g.line("default:")
			exhaustive = !slices.ContainsFunc(op.Group.Members, isPartial)
		} else {
			g.line("case %s:", tagList(op.Group.Tag.Type, arm.Tags))
		}
		for _, m := range arm.Members {
			if !isPartial(m) {
				found(m)
				continue
			}
			g.line("if r.Context().From == %s {", sideName(m.From))
			found(m)
			g.line("}")
		}
	}
	g.line("}")
	return exhaustive
}

func tagList(t *schema.Int, tags []uint64) string {
	const perLine = 16
	var lines []string
	for row := range slices.Chunk(tags, perLine) {
		values := make([]string, len(row))
		for i, tag := range row {
			values[i] = gen.TagValue(t, tag)
		}
		lines = append(lines, strings.Join(values, ", "))
	}
	return strings.Join(lines, ",\n")
}

// eachMessage writes a case of a type switch for each message below a group.
// Calls through an interface would move the reader or writer to the heap.
func (g *generator) eachMessage(group *plan.Group, given bool, body func(*plan.Entry)) {
	for _, m := range g.protocol.Messages {
		if e := g.plan.Messages[m].Entry(group.Group, given); e != nil {
			g.line("case *%s:", m.Name)
			body(e)
		}
	}
}

func (g *generator) writeMember(e *plan.Entry) {
	g.line("m.write%s(w)", suffix(e))
	if e.Ways[0].Open {
		g.line("w.Seal()")
	}
}

const (
	nestReader = "r.Nest()\ndefer r.Unnest()"
	nestWriter = "if !w.Nest() {\nreturn\n}\ndefer w.Unnest()"
)

func (g *generator) nested(group *plan.Group) {
	g.line("\nfunc readNested%s(r *wire.Reader) wire.Message {\n%s", group.Name, nestReader)
	g.line("start := r.Scout()\nmessage := identify%s(r)\nif r.Rewind(start); r.Err() != nil {\nreturn nil\n}",
		group.Name)
	g.line("switch m := message.(type) {")
	g.eachMessage(group, false, func(e *plan.Entry) { g.line("m.read%s(r)", suffix(e)) })
	g.line("case *wire.Unknown:\nm.Data = r.Bytes(r.Left()/8, \"data\")\n}\nreturn message\n}")

	g.line("\nfunc writeNested%s(w *wire.Writer, message wire.Message) {\n%s", group.Name, nestWriter)
	g.line("switch m := message.(type) {")
	g.eachMessage(group, false, g.writeMember)
	g.line("case *wire.Unknown:\nw.Bytes(m.Data)\nw.Seal()")
	g.line("default:\nw.Fail(\"\", wire.NotInGroup(message, %q))\n}\n}", group.Name)
}

func (g *generator) given(group *plan.Group) {
	g.line("\nfunc readGiven%s(r *wire.Reader, tag %s) wire.Message {\n%s",
		group.Name, readInt(group.Tag.Type, "").goType, nestReader)
	g.line("if r.Err() != nil {\nreturn nil\n}")
	g.members(group.Select, "tag", func(m *schema.Member) {
		g.line("m := new(%s)\nm.readGiven%s(r)\nreturn m", m.Name(), group.Name)
	})
	g.line("r.Fail(\"\", wire.NoLayout(tag))\nreturn nil\n}")

	g.line("\nfunc writeGiven%s(w *wire.Writer, message wire.Message, tag *wire.Slot) {\n%s", group.Name, nestWriter)
	if len(group.Members) > 0 {
		g.line("switch m := message.(type) {")
	} else {
		g.line("switch {")
	}
	g.eachMessage(group, true, func(e *plan.Entry) {
		g.line("w.Share(tag, %s)", gen.TagValue(group.Tag.Type, e.Ways[0].Steps[0].Member.Tag))
		g.writeMember(e)
	})
	g.line("default:\nw.Fail(\"\", wire.NotInGroup(message, %q))\n}\n}", group.Name)
}
