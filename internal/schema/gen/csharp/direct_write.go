package csharp

import (
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// directEncode prints an Encode that needs no Writer. It leaves a value that does not fit to
// the one that it overrides, which names the field.
func (g *generator) directEncode(m *plan.Message) {
	w, d := g.writer(m.Name, m.Statements, nil), m.Direct
	g.gap()
	g.keepApart(d)
	heading := "public override void Encode(IBufferWriter<byte> output, in " + g.wire("Context") + " context = default)"
	g.block(heading, func() {
		g.Line("Span<byte> b = output.GetSpan(%[1]d)[..%[1]d];", d.Size+(mostBits(d.Tail)+7)/8)
		if bytesSet(d.Cells) < d.Size {
			g.Line("b.Clear();")
		}
		w.cells("b", d.Cells)
		if d.Tail == nil {
			g.Line("output.Advance(%d);", d.Size)
			return
		}
		bits := w.locals.take("bits")
		g.Line("var %s = new %s(%s);", bits, g.wire("Packer"), from("b", d.Size))
		w.words(bits, d.Tail)
		g.Line("output.Advance(%d + %s.Finish());", d.Size, bits)
	})
}

func mostBits(words []plan.Word) (bits int) {
	for _, word := range words {
		if word.Optional || word.Default != nil {
			bits += 1 + mostBits(word.Parts)
		} else {
			bits += plan.WordOf(word.Place.Type).Bits
		}
	}
	return bits
}

// bytesSet returns how many bytes the cells always write. Padding and the ends of text are the rest.
func bytesSet(cells []plan.Cell) (size int) {
	for _, c := range cells {
		switch {
		case c.Bytes != "":
			size += len(c.Bytes)
		case c.Count != nil:
			size += c.Count.Type.Bits / 8
		case c.Item != nil:
			size += c.Place.Type.(*schema.List).N * bytesSet(c.Cells)
		case textOf(c) == nil:
			size += int(schema.MinBits(c.Place.Type) / 8)
		}
	}
	return size
}

func textOf(c plan.Cell) *schema.Text {
	if c.Place == nil {
		return nil
	}
	text, _ := c.Place.Type.(*schema.Text)
	return text
}

// giveUpIf leaves the message to the general Encode, which will fail.
func (w *writer) giveUpIf(condition string) {
	w.block("if ("+condition+")", func() { w.Line("base.Encode(output, context);\nreturn;") })
}

func (w *writer) cells(b string, cells []plan.Cell) {
	for _, c := range cells {
		switch {
		case c.Bytes != "":
			for _, part := range literalParts(c) {
				w.put(b, part.at, part.word, part.digits)
			}
		case c.Count != nil: // It is written after its text, which saves measuring that twice.
		case c.Item != nil:
			t := c.Place.Type.(*schema.List)
			w.giveUpIf(w.at(c.Place) + ".Length != " + w.fixedCount(&t.Extent))
			w.eachItem(b, "Span<byte>", c, func(item string) { w.cells(item, c.Cells) })
		case textOf(c) != nil:
			w.textCell(b, c, cells)
		default:
			w.cell(b, c)
		}
	}
}

func (w *writer) textCell(b string, c plan.Cell, all []plan.Cell) {
	t, text := textOf(c), w.at(c.Place)
	counts := slices.DeleteFunc(slices.Clone(all), func(other plan.Cell) bool {
		return other.Count == nil || w.at(other.Count.Counted) != text
	})
	units, declaration := "", "_"
	if len(counts) > 0 {
		units = w.locals.take("units")
		declaration = "int " + units
	}
	room := textRoom(b, c, t.Longest(t.N))
	w.giveUpIf(fmt.Sprintf("!%s.TryPut(%s, %s, out %s)", w.charset(t.Encoding), text, room, declaration))
	for _, count := range counts {
		m := count.Count
		value := typed{grouped(scaled(units, m.Scale, m.Offset), " "), "long"}
		w.put(b, count.At, m.Type, value.as(intType(m.Type)).code)
	}
}

func (w *writer) cell(b string, c plan.Cell) {
	v := w.operand(w.at(c.Place), c.Place.Stored)
	switch t := c.Place.Type.(type) {
	case *schema.Bytes:
		if t.UUID {
			w.Line("%s.TryWriteBytes(%s, bigEndian: true, out _);", v.code, from(b, c.At))
			return
		}
		w.giveUpIf(v.code + ".Length != " + w.fixedCount(&t.Extent))
		w.Line("%s.AsSpan().CopyTo(%s);", v.code, from(b, c.At))
	case *schema.Bool:
		w.put(b, c.At, t, v.code+" ? (byte)1 : (byte)0")
	case *schema.Float:
		w.put(b, c.At, t, v.code)
	default:
		word := schema.IntOf(t)
		if word.Bits == 8 {
			word = &schema.Int{Bits: 8}
		}
		w.put(b, c.At, word, v.as(intType(word)).code)
	}
}

// put writes a scalar of whole bytes at an offset.
func (w *writer) put(b string, at int, t schema.Type, value string) {
	if plan.WordOf(t).Bits == 8 {
		w.Line("%s[%d] = %s;", b, at, value)
	} else {
		w.Line("Write%s(%s, %s);", primitive(t), from(b, at), value)
	}
}

func (w *writer) words(bits string, words []plan.Word) {
	for _, word := range words {
		p, parts := word.Place, func() { w.words(bits, word.Parts) }
		switch {
		case word.Optional:
			w.optional(p, bits, parts)
		case word.Default != nil:
			w.block("if ("+bits+".Bit("+w.differs(p, word.Default)+"))", parts)
		default:
			v := w.operand(w.at(p), p.Stored)
			if t := schema.IntOf(p.Type); t != nil {
				v = v.as(wordType(t))
			}
			w.Line("%s.%s(%s);", bits, wordMethod(p.Type), v.code)
		}
	}
}
