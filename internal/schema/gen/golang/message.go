package golang

import (
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
	"github.com/retrowire/retrowire/wire"
)

// sharedHeader returns the header fields that a message has getters for.
func sharedHeader(m *schema.Message) []*schema.Field {
	all := plan.Statements(m)
	return all[:len(all)-len(m.Body)].Fields()
}

// suffix returns what follows "read" and "write" in the names of an entry's methods.
func suffix(e *plan.Entry) string {
	switch {
	case e.Group == nil:
		return ""
	case e.Given:
		return "Given" + e.Group.Name
	}
	return "In" + e.Group.Name
}

func sideName(s wire.Side) string {
	return "wire." + strings.ToUpper(s.String()[:1]) + s.String()[1:]
}

func (g *generator) message(m *plan.Message) {
	all := m.Statements
	g.line("")
	g.doc(m.Doc, gen.Summary(m.Message))
	g.structType(m.Name, all)
	if needsConstructor(all) {
		g.constructor(m.Name, "*", all)
	}
	g.line("\n// WireInfo implements [wire.Message].")
	g.line("func (*%s) WireInfo() wire.Info {\nreturn wire.Info{Name: %q, From: %s}\n}",
		m.Name, m.Name, sideName(m.From))
	for _, field := range sharedHeader(m.Message) {
		name, goType := g.exported(field.Name), g.goType(field.Type)
		g.line("\n// Get%[2]s returns m.%[2]s.\nfunc (m *%[1]s) Get%[2]s() %[3]s { return m.%[2]s }",
			m.Name, name, goType)
		g.line("\n// Set%[2]s sets m.%[2]s.\nfunc (m *%[1]s) Set%[2]s(v %[3]s) { m.%[2]s = v }", m.Name, name, goType)
	}

	g.maskingMethods(m.Name, all)
	g.terminateMethod(m.Name, all)
	g.appendMethod(m)
	g.decodeMethod(m)
	g.validateMethod(m)

	isNested := slices.ContainsFunc(m.Routes, func(r schema.Route) bool { return r.Root().Nested })
	for i, e := range m.Entries {
		g.entryMethod(m, e, true)
		if i > 0 || m.Direct == nil || m.Direct.HasText || isNested {
			g.entryMethod(m, e, false)
		}
	}
	if m.SharesBody {
		g.bodyMethods(m)
	}
}

// fixSender lets a one-way message that nests others do without Context.From.
func (g *generator) fixSender(m *plan.Message) {
	if m.From != wire.Both && anyField(m.Message.Body, isGroup) {
		g.line("c.From = %s", sideName(m.From))
	}
}

const (
	writeCall = "w := wire.NewWriter(b, c)\nm.write(w)\nreturn w.Finish()"
	readCall  = "r := wire.NewReader(b, c)\nm.read(r)\nreturn r.Err()"
)

func (g *generator) appendMethod(m *plan.Message) {
	g.line("\n// Append implements [wire.Message].")
	g.line("func (m *%s) Append(b []byte, c wire.Context) ([]byte, error) {", m.Name)
	g.fixSender(m)
	if m.Direct != nil {
		g.directAppend(m.Direct)
	} else {
		g.line(writeCall)
	}
	g.line("}")
}

func (g *generator) decodeMethod(m *plan.Message) {
	g.line("\n// Decode implements [wire.Message].")
	g.line("func (m *%s) Decode(b []byte, c wire.Context) error {", m.Name)
	g.fixSender(m)
	if m.Direct != nil {
		g.directDecode(m.Name, m.Direct)
	} else {
		g.line("*m = %s{}\n%s", m.Name, readCall)
	}
	g.line("}")
}

func (g *generator) validateMethod(m *plan.Message) {
	g.line("\n// Validate implements [wire.Message].")
	if !hasRanges(m.Statements) {
		g.line("func (*%s) Validate(wire.Context) error { return nil }", m.Name)
		return
	}
	g.line("func (m *%s) Validate(c wire.Context) error {", m.Name)
	g.fixSender(m)
	f, ways := g.function("c", m.Statements, nil), m.Entries[0].Ways
	for _, way := range ways {
		if len(ways) > 1 && checksRanges(way.Header) {
			g.line("if c.From == %s {", sideName(way.From))
			f.validate(way.Header)
			g.line("}")
		} else {
			f.validate(way.Header)
		}
	}
	f.validate(m.Body)
	g.line("return nil\n}")
}

// method opens a read or a write method, and returns what writes its statements.
func (g *generator) method(m *plan.Message, suffix string, reading bool) (cursor string, emit func(plan.Ops)) {
	if reading {
		g.line("\nfunc (m *%s) read%s(r *wire.Reader) {", m.Name, suffix)
		f := g.reader(m.Statements, nil)
		f.continuation = "m.readBody(r)"
		return "r", f.read
	}
	g.line("\nfunc (m *%s) write%s(w *wire.Writer) {", m.Name, suffix)
	f := g.writer(m.Statements, nil)
	f.continuation = "m.writeBody(w)"
	return "w", f.write
}

func (g *generator) bodyMethods(m *plan.Message) {
	for _, reading := range []bool{true, false} {
		_, emit := g.method(m, "Body", reading)
		emit(m.Body)
		g.line("}")
	}
}

func (g *generator) entryMethod(m *plan.Message, e *plan.Entry, reading bool) {
	cursor, emit := g.method(m, suffix(e), reading)
	defer g.line("}")
	if len(e.Ways) == 1 {
		emit(e.Ways[0].Ops)
		return
	}
	g.line("switch %s.Context().From {", cursor)
	for _, way := range e.Ways {
		g.line("case %s:", sideName(way.From))
		emit(way.Ops)
	}
	g.line("default:\n%s.Fail(\"\", wire.ErrNoSender)\n}", cursor)
}
