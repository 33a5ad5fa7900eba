package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// allRoutes returns every statement that a message has on any of its routes.
func allRoutes(m *schema.Message) schema.Block {
	var block schema.Block
	for _, route := range m.Routes {
		block = append(block, schema.Headers(route.Steps)...)
	}
	return append(block, m.Body...)
}

// sharedHeader returns the header fields that a message has getters for.
func sharedHeader(m *schema.Message) []*schema.Field {
	all := allRoutes(m)
	return all[:len(all)-len(m.Body)].Fields()
}

// An entry is a way into a message's bytes: from the root, or from a group that
// a field has as its type.
type entry struct {
	suffix string // of its read and write methods
	group  *schema.Group
	given  bool // the tag is not in the header
}

func (g *generator) nestedEntry(group *schema.Group) entry {
	if group == g.protocol.Root {
		return entry{group: group}
	}
	return entry{suffix: "In" + group.Name, group: group}
}

func givenEntry(group *schema.Group) entry { return entry{"Given" + group.Name, group, true} }

func (g *generator) entries(m *schema.Message) []entry {
	entries := []entry{g.nestedEntry(g.protocol.Root)}
	add := func(wanted bool, e entry) {
		if wanted && !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	for _, route := range m.Routes {
		for _, step := range route.Steps {
			add(step.Group.Nested, g.nestedEntry(step.Group))
			add(step.Group.Given, givenEntry(step.Group))
		}
	}
	return entries
}

// A way is the header that a message has at an entry, for some senders.
type way struct {
	from   wire.Side
	steps  []schema.Step
	header schema.Block
}

func (e entry) ways(m *schema.Message) []way {
	var ways []way
	for _, route := range m.Routes {
		steps := route.Below(e.group)
		if steps == nil {
			continue
		}
		if len(ways) == 1 && slices.Equal(ways[0].steps, steps) {
			ways[0].from |= route.From
			continue
		}
		header := schema.Headers(steps)
		if e.given {
			header = header.WithoutTags()
		}
		ways = append(ways, way{route.From, steps, header})
	}
	return ways
}

func sideName(s wire.Side) string {
	return "wire." + strings.ToUpper(s.String()[:1]) + s.String()[1:]
}

func (g *generator) message(m *schema.Message) {
	all := allRoutes(m)
	g.line("")
	g.doc(m.Doc, summary(m))
	g.structType(m.Name, all)
	if needsConstructor(all) {
		g.constructor(m.Name, "*", all)
	}
	g.line("\n// WireInfo implements [wire.Message].")
	g.line("func (*%s) WireInfo() wire.Info {\nreturn wire.Info{Name: %q, From: %s}\n}", m.Name, m.Name, sideName(m.From))
	for _, field := range sharedHeader(m) {
		name, goType := g.exported(field.Name), g.goType(field.Type)
		g.line("\n// Get%[2]s returns m.%[2]s.\nfunc (m *%[1]s) Get%[2]s() %[3]s { return m.%[2]s }", m.Name, name, goType)
		g.line("\n// Set%[2]s sets m.%[2]s.\nfunc (m *%[1]s) Set%[2]s(v %[3]s) { m.%[2]s = v }", m.Name, name, goType)
	}

	layout := direct(m)
	g.appendMethod(m, layout)
	g.decodeMethod(m, layout)
	g.validateMethod(m)

	entries := g.entries(m)
	body := m.Body
	if (len(entries) > 1 || len(m.Routes) > 1) && len(body) > 1 {
		body = schema.Block{bodyCall{}}
		defer g.bodyMethods(m)
	}
	for i, e := range entries {
		g.entryMethod(m, e, body, true)
		if i > 0 || layout == nil || hasText(layout.flat) || g.protocol.Root.Nested {
			g.entryMethod(m, e, body, false)
		}
	}
}

// summary says who sends a message, under which ids, and how large it is.
func summary(m *schema.Message) string {
	var lines []string
	for _, route := range m.Routes {
		var tags []string
		for _, step := range route.Steps {
			if tag := step.Group.Tag; !step.Member.Else {
				tags = append(tags, tag.Name+" "+tagValue(tag.Type, step.Member.Tag))
			}
		}
		line := "Sent by the " + route.From.String()
		if route.From == wire.Both {
			line = "Sent both ways"
		}
		if tags != nil {
			line += ": " + strings.Join(tags, ", ")
		}
		if length := m.Layout(route.Steps).Length(); length.Exact && length.Bytes() > 1 {
			line += fmt.Sprintf("; %d bytes", length.Bytes())
		}
		lines = append(lines, line+".")
	}
	return strings.Join(lines, "\n")
}

// fixSender lets a one-way message that nests others do without Context.From.
func (g *generator) fixSender(m *schema.Message) {
	if m.From != wire.Both && anyField(m.Body, isGroup) {
		g.line("c.From = %s", sideName(m.From))
	}
}

const (
	writeCall = "w := wire.NewWriter(b, c)\nm.write(w)\nreturn w.Finish()"
	readCall  = "r := wire.NewReader(b, c)\nm.read(r)\nreturn r.Err()"
)

func (g *generator) appendMethod(m *schema.Message, layout *directLayout) {
	g.line("\n// Append implements [wire.Message].")
	g.line("func (m *%s) Append(b []byte, c wire.Context) ([]byte, error) {", m.Name)
	if g.fixSender(m); layout != nil {
		g.directAppend(layout)
	} else {
		g.line(writeCall)
	}
	g.line("}")
}

func (g *generator) decodeMethod(m *schema.Message, layout *directLayout) {
	g.line("\n// Decode implements [wire.Message].")
	g.line("func (m *%s) Decode(b []byte, c wire.Context) error {", m.Name)
	if g.fixSender(m); layout != nil {
		g.directDecode(m.Name, layout)
	} else {
		g.line("*m = %s{}\n%s", m.Name, readCall)
	}
	g.line("}")
}

func (g *generator) validateMethod(m *schema.Message) {
	all := allRoutes(m)
	g.line("\n// Validate implements [wire.Message].")
	if !hasRanges(all) {
		g.line("func (*%s) Validate(wire.Context) error { return nil }", m.Name)
		return
	}
	g.line("func (m *%s) Validate(c wire.Context) error {", m.Name)
	g.fixSender(m)
	f := g.function("c", all, nil)
	for _, route := range m.Routes {
		if header := schema.Headers(route.Steps); len(m.Routes) > 1 && hasRanges(header) {
			g.line("if c.From == %s {", sideName(route.From))
			f.validateBlock(header)
			g.line("}")
		} else {
			f.validateBlock(header)
		}
	}
	f.validateBlock(m.Body)
	g.line("return nil\n}")
}

// method opens a read or a write method, and returns what writes its statements.
func (g *generator) method(m *schema.Message, suffix string, reading bool) (cursor string, emit func(schema.Block)) {
	if reading {
		g.line("\nfunc (m *%s) read%s(r *wire.Reader) {", m.Name, suffix)
		return "r", g.reader(allRoutes(m), nil).readBlock
	}
	g.line("\nfunc (m *%s) write%s(w *wire.Writer) {", m.Name, suffix)
	return "w", g.writer(allRoutes(m), nil).writeBlock
}

func (g *generator) bodyMethods(m *schema.Message) {
	for _, reading := range []bool{true, false} {
		_, emit := g.method(m, "Body", reading)
		emit(m.Body)
		g.line("}")
	}
}

func (g *generator) entryMethod(m *schema.Message, e entry, body schema.Block, reading bool) {
	cursor, emit := g.method(m, e.suffix, reading)
	defer g.line("}")
	ways := e.ways(m)
	if len(ways) == 1 {
		emit(slices.Concat(ways[0].header, body))
		return
	}
	g.line("switch %s.Context().From {", cursor)
	for _, way := range ways {
		g.line("case %s:", sideName(way.from))
		emit(slices.Concat(way.header, body))
	}
	g.line("default:\n%s.Fail(\"\", wire.ErrNoSender)\n}", cursor)
}
