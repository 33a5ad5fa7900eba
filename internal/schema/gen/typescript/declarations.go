package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
	"github.com/retrowire/retrowire/wire"
)

// declarations prints all of a file but its groups.
func (m *module) declarations(file *schema.File) {
	for _, declared := range file.Decls {
		switch d := declared.(type) {
		case *schema.Const:
			m.begin(d.Doc)
			m.line("export const %s = %s;", constName(d), constValue(d))
		case *schema.Feature:
			m.begin(d.Doc)
			m.line("export const %s = %s(%s);", featureName(d), m.wire("parseVersion"), quote(d.Since.String()))
		case *schema.Named:
			m.begin(d.Doc, validity(d.Base))
			m.line("export type %s = %s;", d.Name, m.typeName(d.Base))
		case *schema.Enum:
			m.enum(d)
		case *schema.Extern:
			m.begin(d.Doc, "It is bytes, unless `ExternTypes` gives it a type.")
			m.line("export type %[1]s = %[2]s extends { %[1]s: infer T } ? T : Uint8Array;",
				d.Name, m.useType("ExternTypes"))
		case *schema.Struct:
			if !d.IncludedOnly {
				m.structure(d)
			}
		case *schema.Message:
			m.message(m.plan.Messages[d])
		}
	}
}

func constValue(c *schema.Const) string {
	const safeDigits = 15 // Any number of so many digits is below 2**53.
	return c.Decimal() + when(len(strings.TrimPrefix(c.Decimal(), "-")) > safeDigits, "n")
}

func (m *module) enum(e *schema.Enum) {
	m.begin(e.Doc)
	m.line("export const %s = {", e.Name)
	for _, member := range e.Members {
		spell := decimal
		if member.Flag {
			spell = hexadecimal
		}
		m.doc(member.Doc)
		m.line("%s: %s,", pascal(member.Name), spell(e, member.Value))
	}
	m.line("} as const;")
	m.doc("One of the constants of that name, or a value that has no name.")
	m.line("export type %s = %s;", e.Name, m.typeName(e.Base))
}

func (m *module) structure(s *schema.Struct) {
	shape, ops := m.structShape(s), m.plan.Structs[s]
	m.begin(s.Doc)
	m.object(s.Name, "", shape, s.Body)
	m.function(shape, s.Params).reader(s.Name, s.Name, "", ops)
	m.function(shape, s.Params).writer(s.Name, s.Name, ops)
}

func (m *module) message(message *plan.Message) {
	shape, discriminant := messageShape(message), "$type: "+quote(message.Name)
	m.begin(message.Doc, gen.Summary(message.Message))
	m.object(message.Name, discriminant, shape, message.Statements)
	for _, e := range message.Entries {
		name, ops := entryName(message.Message, e), layoutOf(message, e)
		m.function(shape, nil).reader(name, message.Name, discriminant, ops)
		m.function(shape, nil).writer(name, message.Name, ops)
	}
}

// layoutOf joins an entry's ways into one list of ops. A way for each sender becomes an If without a
// condition, which the body follows unless it lies within a frame of the headers.
func layoutOf(m *plan.Message, e *plan.Entry) plan.Ops {
	if len(e.Ways) == 1 {
		return withBody(e.Ways[0].Ops, m.Body)
	}
	client, server := withBody(e.Ways[0].Ops, m.Body), withBody(e.Ways[1].Ops, m.Body)
	if e.Ways[0].From == wire.Server {
		client, server = server, client
	}
	endsInBody := func(ops plan.Ops) bool { return slices.Equal(ops[max(len(ops)-len(m.Body), 0):], m.Body) }
	if !endsInBody(client) || !endsInBody(server) {
		return plan.Ops{&plan.If{Then: client, Else: server}}
	}
	headers := &plan.If{Then: client[:len(client)-len(m.Body)], Else: server[:len(server)-len(m.Body)]}
	return append(plan.Ops{headers}, m.Body...)
}

// withBody puts a body in the place of the Continue that ends headers, within any frames that they open.
func withBody(headers, body plan.Ops) plan.Ops {
	if len(headers) == 0 {
		return nil
	}
	last := len(headers) - 1
	end := headers[last:]
	switch op := headers[last].(type) {
	case *plan.Continue:
		end = body
	case *plan.Sized:
		end = plan.Ops{&plan.Sized{Bound: op.Bound, Lengths: op.Lengths, Name: op.Name, Body: withBody(op.Body, body)}}
	case *plan.Checksum:
		end = plan.Ops{&plan.Checksum{Checksum: op.Checksum, Body: withBody(op.Body, body)}}
	case *plan.Guard:
		end = plan.Ops{&plan.Guard{Tag: op.Tag, Allowed: op.Allowed, Refused: op.Refused, Body: withBody(op.Body, body)}}
	default:
	}
	return slices.Concat(headers[:last], end)
}

// object prints the interface of a struct or a message, and a function that fills in its defaults.
func (m *module) object(name, discriminant string, s shape, statements schema.Block) {
	conditions := statements.Conditions()
	m.line("export interface %s {", name)
	if discriminant != "" {
		m.line("%s;", discriminant)
	}
	for _, f := range s.fields {
		if s.hasFlag(f) {
			m.doc("Whether the part that starts with `" + camel(f.Name) + "` is there.")
			m.line("%s?: boolean | undefined;", flagName(f))
		}
		notes := []string{f.Doc, validity(f.Type), fixedLength(f.Type), onlyIf(conditions[f.Name])}
		m.doc(strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " "))
		if s.mayLack(f) {
			m.line("%s?: %s;", camel(f.Name), m.orUndefined(f.Type))
		} else {
			m.line("%s: %s;", camel(f.Name), m.typeName(f.Type))
		}
	}
	m.line("}")
	m.constructor(name, discriminant, s)
}

func onlyIf(condition string) string { return when(condition != "", "Only if "+condition+".") }

func validity(t schema.Type) string {
	if base, ok := t.(*schema.Int); ok && base.Valid != nil {
		return "Valid: " + base.Valid.Format(base) + "."
	}
	return ""
}

// fixedLength says what a type of TypeScript's cannot.
func fixedLength(t schema.Type) string {
	sequence, ok := t.(schema.Sequence)
	if !ok || sequence.Span().Kind != schema.FixedCount {
		return ""
	}
	return "On the wire: `" + t.String() + "`."
}

func (m *module) constructor(name, discriminant string, s shape) {
	var optional, properties []string
	for _, f := range s.fields {
		if f.Initial() != nil {
			optional = append(optional, quote(camel(f.Name)))
			properties = append(properties, camel(f.Name)+": "+m.value(f.Type, f.Initial()))
		}
	}
	if optional == nil {
		return
	}
	if discriminant != "" {
		properties = slices.Insert(properties, 0, discriminant)
	}
	parameter := fmt.Sprintf("fields: %s<%s, %s>", m.wire("Fields"), name, strings.Join(optional, " | "))
	m.begin("Fills in the fields that have a default or a preset.")
	m.line("%s {", listed("export function create"+name+"(", []string{parameter}, "): "+name))
	m.line("%s\n}", listed("return { ", append(properties, "...fields"), " };"))
}

// externs prints the module into which users plug their code.
func (m *module) externs() {
	externs := gen.Externs(m.protocol)
	if len(externs) == 0 {
		return
	}
	m.begin("Add a property to this interface, with `declare module`, for each extern whose code you plug in.")
	m.line("export interface ExternTypes {}")
	m.line("\nexport const externs = {")
	for _, extern := range externs {
		m.line("%[1]s: new %[2]s<%[1]s>(%[3]s),", m.useType(extern.Name), m.wire("Extern"), quote(extern.Name))
	}
	m.line("};")
}
