package golang

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

func (g *generator) group(group *schema.Group) {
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

func (g *generator) identify(group *schema.Group) {
	at := slices.Index(group.Header, schema.Stmt(group.Tag))
	before, after := group.Header[:at], group.Header[at+1:]
	holdsGroups := slices.ContainsFunc(group.Members, func(m *schema.Member) bool { return m.Group != nil })

	g.line("func identify%s(r *wire.Reader) wire.Message {", group.Name)
	if len(before.Fields()) > 0 || holdsGroups && len(after.Fields()) > 0 {
		g.line("var m struct {")
		for _, field := range group.Header.Fields() {
			g.line("%s %s", g.exported(field.Name), g.goType(field.Type))
		}
		for _, s := range presences(group.Header) {
			g.line("%s bool", g.presence(s))
		}
		g.line("}")
	}
	f := g.reader(group.Header, nil)
	f.scoutHeader(before, !holdsGroups)
	var mark string
	if slices.ContainsFunc(group.Members, func(m *schema.Member) bool { return m.Else }) {
		mark = f.locals.take("tagStart")
		g.line("%s := r.Scout()", mark)
	}
	raw := readInt(group.Tag.Type, group.Tag.Name)
	exhaustive := g.members(group, convert(raw.expr, raw.goType, intType(group.Tag.Type)), func(m *schema.Member) {
		if m.Else {
			g.line("r.Rewind(%s)", mark)
		}
		if m.Message != nil {
			g.line("return new(%s)", m.Name())
			return
		}
		f.scoutHeader(after, false)
		g.line("return identify%s(r)", m.Name())
	})
	if !exhaustive {
		g.line("return new(wire.Unknown)")
	}
	g.line("}")
}

// scoutHeader reads part of a header, and stays within the frames that it opens.
// If the rest of the header is not read, its lengths may go unused.
func (f *function) scoutHeader(part schema.Block, last bool) {
	for _, stmt := range part {
		m, isMeasure := stmt.(*schema.Measure)
		if isMeasure && m.Frames() {
			f.line("r.Limit(%s, %q)", f.readLength(m.Type, m.Scale, m.Offset, m.Name), m.Name)
			continue
		}
		if f.readStmt(stmt); last && isMeasure && !m.Untrusted {
			f.line("_ = %s", f.measures[m])
		}
	}
}

// members writes a switch on a tag, in which found writes what to do with each
// member. It reports whether every tag and sender has one.
func (g *generator) members(group *schema.Group, tag string, found func(*schema.Member)) (exhaustive bool) {
	var reach wire.Side
	for _, route := range group.Routes {
		reach |= route.From
	}
	choose := func(keep func(*schema.Member) bool) {
		for _, m := range group.Members {
			switch {
			case !keep(m):
			case m.From == reach:
				found(m)
			default:
				g.line("if r.Context().From == %s {", sideName(m.From))
				found(m)
				g.line("}")
			}
		}
	}
	g.line("switch %s {", tag)
	for _, value := range group.Tags() {
		g.line("case %s:", tagValue(group.Tag.Type, value))
		choose(func(m *schema.Member) bool { return !m.Else && m.Tag == value })
	}
	if isElse := func(m *schema.Member) bool { return m.Else }; slices.ContainsFunc(group.Members, isElse) {
		g.line("default:")
		choose(isElse)
		exhaustive = !slices.ContainsFunc(group.Members, func(m *schema.Member) bool { return m.From != reach })
	}
	g.line("}")
	return exhaustive
}

// eachMessage writes a case of a type switch for each message below an entry.
// Calls through an interface would move the reader or writer to the heap.
func (g *generator) eachMessage(e entry, body func(m *schema.Message, w way)) {
	for _, m := range g.protocol.Messages {
		if ways := e.ways(m); ways != nil {
			g.line("case *%s:", m.Name)
			body(m, ways[0])
		}
	}
}

func (g *generator) writeMember(e entry, m *schema.Message, w way) {
	if g.line("m.write%s(w)", e.suffix); slices.Concat(w.header, m.Body).Open() {
		g.line("w.Seal()")
	}
}

const (
	nestReader = "r.Nest()\ndefer r.Unnest()"
	nestWriter = "if !w.Nest() {\nreturn\n}\ndefer w.Unnest()"
)

func (g *generator) nested(group *schema.Group) {
	e := g.nestedEntry(group)
	g.line("\nfunc readNested%s(r *wire.Reader) wire.Message {\n%s", group.Name, nestReader)
	g.line("start := r.Scout()\nmessage := identify%s(r)\nif r.Rewind(start); r.Err() != nil {\nreturn nil\n}", group.Name)
	g.line("switch m := message.(type) {")
	g.eachMessage(e, func(*schema.Message, way) { g.line("m.read%s(r)", e.suffix) })
	g.line("case *wire.Unknown:\nm.Data = r.Bytes(r.Left()/8, \"data\")\n}\nreturn message\n}")

	g.line("\nfunc writeNested%s(w *wire.Writer, message wire.Message) {\n%s", group.Name, nestWriter)
	g.line("switch m := message.(type) {")
	g.eachMessage(e, func(m *schema.Message, w way) { g.writeMember(e, m, w) })
	g.line("case *wire.Unknown:\nw.Bytes(m.Data)\nw.Seal()")
	g.line("default:\nw.Fail(\"\", wire.NotInGroup(message, %q))\n}\n}", group.Name)
}

func (g *generator) given(group *schema.Group) {
	e := givenEntry(group)
	g.line("\nfunc readGiven%s(r *wire.Reader, tag %s) wire.Message {\n%s", group.Name, readInt(group.Tag.Type, "").goType, nestReader)
	g.line("if r.Err() != nil {\nreturn nil\n}")
	g.members(group, "tag", func(m *schema.Member) { g.line("m := new(%s)\nm.read%s(r)\nreturn m", m.Name(), e.suffix) })
	g.line("r.Fail(\"\", wire.NoLayout(tag))\nreturn nil\n}")

	g.line("\nfunc writeGiven%s(w *wire.Writer, message wire.Message, tag *wire.Slot) {\n%s", group.Name, nestWriter)
	if len(group.Members) > 0 {
		g.line("switch m := message.(type) {")
	} else {
		g.line("switch {")
	}
	g.eachMessage(e, func(m *schema.Message, w way) {
		g.line("w.Share(tag, %s)", tagValue(group.Tag.Type, w.steps[0].Member.Tag))
		g.writeMember(e, m, w)
	})
	g.line("default:\nw.Fail(\"\", wire.NotInGroup(message, %q))\n}\n}", group.Name)
}
