package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
	"github.com/retrowire/retrowire/wire"
)

// groups prints what tells messages apart. It is a module of its own, since its tables name the
// functions of all others while it is loaded.
func (m *module) groups() {
	var names, members []string
	for _, message := range m.protocol.Messages {
		names = append(names, m.useType(message.Name))
		members = append(members, m.member(message, m.plan.Messages[message].Entries[0], false))
	}
	m.begin("Any message of the protocol. Its `$type` tells which.")
	m.union(m.anyMessage, append(names, m.wire("Unknown")))
	for _, file := range m.protocol.Files {
		for _, declared := range file.Decls {
			if group, ok := declared.(*schema.Group); ok {
				m.group(m.plan.Groups[group])
			}
		}
	}
	m.table("allMessages", "Group", m.anyMessage, m.protocol.Name, members)
}

func (m *module) union(name string, types []string) {
	if line := strings.Join(types, " | "); len(name+line) < lineWidth {
		m.line("export type %s = %s;", name, line+when(line == "", "never"))
		return
	}
	m.line("export type %s =", name)
	m.out.Indented(func() { m.line("| %s;", strings.Join(types, "\n| ")) })
}

func (m *module) group(g *plan.Group) {
	var messages []*schema.Message
	var names []string
	for _, message := range m.protocol.Messages {
		if slices.ContainsFunc(message.Routes, func(r schema.Route) bool { return r.Below(g.Group) != nil }) {
			messages, names = append(messages, message), append(names, message.Name)
		}
	}
	m.begin(g.Doc)
	m.union(g.Name, names)
	m.identify(g)

	members := func(given bool) (members []string) {
		for _, message := range messages {
			members = append(members, m.member(message, m.plan.Messages[message].Entry(g.Group, given), true))
		}
		return members
	}
	if g.Nested {
		m.table(tableName(g.Group, false), "Group", g.Name, g.Name, members(false))
	}
	if g.Given {
		m.table(tableName(g.Group, true), "SharedTagGroup", g.Name, g.Name, members(true))
	}
}

func (m *module) table(variable, class, union, name string, members []string) {
	m.line("\nexport const %s = new %s<%s>(%s, {", variable, m.wire(class), union, quote(name))
	for _, member := range members {
		m.line("%s,", member)
	}
	m.line("});")
}

// member returns a message's property in a table.
func (m *module) member(message *schema.Message, e *plan.Entry, nested bool) string {
	name, way := entryName(message, e), e.Ways[0]
	properties := []string{"read: " + m.use("read"+name), "write: " + m.use("write"+name)}
	if len(e.Ways) == 1 && way.From != wire.Both {
		properties = append(properties, "from: "+side(way.From))
	}
	if nested && way.Open {
		properties = append(properties, "open: true")
	}
	if e.Given {
		properties = append(properties, fmt.Sprintf("tag: %d", way.Steps[0].Member.Tag))
	}
	return listed(message.Name+": { ", properties, " }")
}

// identify prints the function that reads a group's header, and returns the name of the message.
func (m *module) identify(g *plan.Group) {
	run := func(needed map[string]bool) (used map[string]bool) {
		f := m.function(newShape(g.Header, g.Identify), nil)
		r := f.reading(g.Identify)
		r.needed = needed
		f.define("identify"+g.Name, []string{"r: " + m.wire("Reader")}, "string", func() {
			r.declareEarly()
			r.statements(g.Identify)
		})
		return f.used
	}
	// A first run finds the variables that are read, so that no others are declared.
	var needed map[string]bool
	m.capture("", func() { needed = run(map[string]bool{}) })
	run(needed)
}

// selection reads a tag, and returns the message that it names or that a further header does.
func (r *reading) selection(op *plan.Select) {
	tag, start := op.Group.Tag, ""
	if slices.ContainsFunc(op.Group.Members, func(m *schema.Member) bool { return m.Group != nil && m.ReadsTag() }) {
		start = r.local("tag_start")
		r.line("const %s = r.position;", start)
	}
	r.line("switch (%s) {", readScalar(tag.Type, tag.Name))
	for _, arm := range op.Arms {
		r.labels(tag.Type, arm.Tags)
		r.out.Indented(func() { r.arm(op, arm, start) })
	}
	if len(op.Arms) == 0 || op.Arms[len(op.Arms)-1].Tags != nil {
		r.line("default:\n\treturn \"Unknown\";")
	}
	r.line("}")
}

// labels prints the cases of an arm of a switch, or its default if there are no tags.
func (m *module) labels(t *schema.Int, tags []uint64) {
	const perLine = 8
	if tags == nil {
		m.line("default:")
	}
	for row := range slices.Chunk(tags, perLine) {
		cases := make([]string, len(row))
		for i, tag := range row {
			cases[i] = "case " + hexadecimal(t, tag) + ":"
		}
		m.line("%s", strings.Join(cases, " "))
	}
}

func (r *reading) arm(op *plan.Select, arm plan.Arm, tagStart string) {
	for _, member := range arm.Members {
		body := r.capture("", func() {
			if member.Message != nil {
				r.line("return %s;", quote(member.Name()))
				return
			}
			if member.ReadsTag() {
				r.line("r.position = %s;", tagStart)
			}
			r.continuation = "return identify" + member.Name() + "(r);"
			r.statements(op.After)
		})
		if strings.Contains(body, "const ") || member.From != op.Senders && strings.Contains(body, "\n") {
			body = "{\n" + body + "\n}"
		}
		if member.From == op.Senders {
			r.line("%s", body)
			return
		}
		r.line("if (r.from === %s) %s", side(member.From), body)
	}
	r.line(`return "Unknown";`)
}
