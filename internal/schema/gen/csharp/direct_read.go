package csharp

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// directDecode prints a DecodeFrom that needs no Reader. It leaves bytes that are wrong to the
// one that it overrides, which names the field.
func (g *generator) directDecode(m *plan.Message) {
	const general = "base.DecodeFrom(b, context)"
	r, d := g.reader(m.Name, m.Statements, nil), m.Direct
	wrong := []string{fmt.Sprintf("b.Length < %d", d.Size)}
	for _, c := range d.Cells {
		for _, part := range literalParts(c) {
			wrong = append(wrong, load("b", part.at, part.word).code+" != "+part.digits)
		}
	}
	separator := " || "
	if len(wrong) > 3 {
		separator = "\n    || "
	}
	g.gap()
	g.keepApart(d)
	g.block("internal override "+g.wire("WireException")+"? DecodeFrom("+g.bytesAndContext()+")", func() {
		g.block("if ("+strings.Join(wrong, separator)+")", func() { g.Line("return %s;", general) })
		r.cells("b", d.Cells)
		if d.Tail == nil {
			g.Line("return null;")
			return
		}
		bits := r.locals.take("bits")
		g.Line("var %s = new %s(b, %d);", bits, g.wire("Unpacker"), d.Size)
		r.assign(r.words(bits, d.Tail))
		g.Line("return %s.IsWhole ? null : %s;", bits, general)
	})
}

// A reading is an expression that reads the value of a place.
type reading struct {
	place *plan.Place
	code  string
}

// load returns the expression for a scalar of whole bytes at an offset.
func load(b string, at int, t *schema.Int) typed {
	if t.Bits == 8 {
		return typed{fmt.Sprintf("%s[%d]", b, at), "byte"}
	}
	return typed{"Read" + primitive(t) + "(" + from(b, at) + ")", intType(t)}
}

func (r *reader) cells(b string, cells []plan.Cell) {
	var readings []reading
	flush := func() {
		r.assign(readings)
		readings = nil
	}
	for _, c := range cells {
		switch {
		case c.Place == nil:
		case c.Item != nil:
			flush()
			r.eachItem(b, "ReadOnlySpan<byte>", c, func(item string) { r.cells(item, c.Cells) })
		case isByteArray(c.Place.Type):
			flush()
			r.Line("%s.Slice(%d, %d).CopyTo(%s);", b, c.At, c.Place.Type.(*schema.Bytes).N, r.at(c.Place))
		default:
			readings = append(readings, reading{c.Place, r.cell(b, c)})
		}
	}
	flush()
}

func isByteArray(t schema.Type) bool {
	_, isBytes := t.(*schema.Bytes)
	return isBytes && !isUUID(t)
}

func (r *reader) cell(b string, c plan.Cell) string {
	switch t := c.Place.Type.(type) {
	case *schema.Text:
		return r.charset(t.Encoding) + ".Padded(" + textRoom(b, c, t.N) + ")"
	case *schema.Bytes:
		return fmt.Sprintf("new(%s.Slice(%d, %d), bigEndian: true)", b, c.At, t.N)
	case *schema.Bool:
		return fmt.Sprintf("%s[%d] != 0", b, c.At)
	case *schema.Float:
		return "Read" + primitive(t) + "(" + from(b, c.At) + ")"
	default:
		return load(b, c.At, schema.IntOf(t)).storedAs(t)
	}
}

func (r *reader) words(bits string, words []plan.Word) (readings []reading) {
	for _, word := range words {
		p := word.Place
		flagged := func(t schema.Type, other string) string {
			return bits + ".Bit() ? " + assemble(p, t, r.words(bits, word.Parts)) + " : " + other
		}
		var code string
		switch t := schema.IntOf(p.Type); {
		case word.Optional:
			code = flagged(p.Type.(*schema.Optional).Elem, "null")
		case word.Default != nil:
			code = flagged(p.Type, r.fallback(p.Type, word.Default))
		case t != nil:
			code = typed{bits + "." + wordMethod(t) + "()", wordType(t)}.storedAs(p.Type)
		default:
			code = bits + "." + wordMethod(p.Type) + "()"
		}
		readings = append(readings, reading{p, code})
	}
	return readings
}

// assign stores readings. A property gives a copy of its record, so a record is stored whole.
func (r *reader) assign(readings []reading) {
	whole := func(p *plan.Place) *plan.Place {
		for p.Of != nil && isRecord(p.Of.Type) {
			p = p.Of
		}
		return p
	}
	eachRun(readings, whole, func(p *plan.Place, run []reading) { r.store(p, assemble(p, p.Type, run)) })
}

// assemble returns the expression for a value of type t at a place, given the readings within it.
func assemble(p *plan.Place, t schema.Type, readings []reading) string {
	// An optional's value stands for the optional itself.
	isAt := func(q *plan.Place) bool { return q == p || q.Kind == plan.InOptional && q.Of == p }
	if len(readings) == 1 && isAt(readings[0].place) {
		return readings[0].code
	}
	field := func(q *plan.Place) *plan.Place {
		for !isAt(q.Of) {
			q = q.Of
		}
		return q
	}
	var assignments []string
	eachRun(readings, field, func(q *plan.Place, run []reading) {
		assignments = append(assignments, property(t.String(), q.Field.Name)+" = "+assemble(q, q.Type, run))
	})
	return construct(t, assignments)
}

// eachRun visits the readings in a row that have the same key.
func eachRun(readings []reading, key func(*plan.Place) *plan.Place, visit func(*plan.Place, []reading)) {
	for len(readings) > 0 {
		shared, n := key(readings[0].place), 1
		for n < len(readings) && key(readings[n].place) == shared {
			n++
		}
		visit(shared, readings[:n])
		readings = readings[n:]
	}
}
