package golang

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// This file prints the cells of a [plan.Direct]. Their code indexes a slice, after one check
// of its length.

// A spot is an offset into a slice of the generated code.
type spot struct {
	slice  string
	offset int
}

func (s spot) byte() string { return fmt.Sprintf("%s[%d]", s.slice, s.offset) }

func (s spot) bytes(n int) string { return fmt.Sprintf("%s[%d:%d]", s.slice, s.offset, s.offset+n) }

func (s spot) onward() string {
	if s.offset == 0 {
		return s.slice
	}
	return fmt.Sprintf("%s[%d:]", s.slice, s.offset)
}

// eachCell calls leaf for each cell that is no list, within the loops over those that are.
func (f *function) eachCell(cells []plan.Cell, slice string, leaf func(plan.Cell, spot)) {
	for _, c := range cells {
		if c.Item == nil {
			leaf(c, spot{slice, c.At})
			continue
		}
		f.loop(func(i string) {
			f.indexes[c.Item] = i
			item := f.locals.take("item")
			f.line("for %s := range %s {", i, f.at(c.Place).expr)
			f.line("%s := %s[%s:][:%d]", item, slice, scaled(i, c.Stride, c.At), c.Stride)
			f.eachCell(c.Cells, item, leaf)
			f.line("}")
			delete(f.locals, item)
		})
	}
}

func (g *generator) endian(little bool) string {
	if little {
		return g.from("encoding/binary", "LittleEndian")
	}
	return g.from("encoding/binary", "BigEndian")
}

func (g *generator) directDecode(name string, d *plan.Direct) {
	tests := []string{fmt.Sprintf("len(b) < %d", d.Size)}
	for _, c := range d.Cells {
		if at := (spot{"b", c.At}); len(c.Bytes) == 1 {
			tests = append(tests, fmt.Sprintf("%s != 0x%02x", at.byte(), c.Bytes[0]))
		} else if c.Bytes != "" {
			tests = append(tests, fmt.Sprintf("string(%s) != %s", at.bytes(len(c.Bytes)), hexString(c.Bytes)))
		}
	}
	g.line("if %s {\nreturn m.decodeByField(b, c)\n}", strings.Join(tests, " || "))
	if len(d.Tail) > 0 {
		g.line("*m = %s{}", name)
	}
	f := g.reader(nil, nil)
	f.eachCell(d.Cells, "b", f.load)
	if len(d.Tail) > 0 {
		g.line("var bits wire.Unpacker\nbits.Load(b[%d:])", d.Size)
		f.unpack(d.Tail)
		g.line("if bits.Short() {\nreturn m.decodeByField(b, c)\n}")
	}
	g.line("return nil\n}")
	g.line("\nfunc (m *%s) decodeByField(b []byte, c wire.Context) error {\n%s", name, readCall)
}

func (f *function) load(c plan.Cell, at spot) {
	if c.Place == nil {
		return
	}
	switch v := f.at(c.Place); t := c.Place.Type.(type) {
	case *schema.Bytes:
		f.line("copy(%s[:], %s)", v.expr, at.onward())
	case *schema.Text:
		f.line("%s = %s.Padded(%s)", v.expr, encodingName(t.Encoding), at.bytes(t.N*t.Encoding.UnitSize()))
	default:
		raw := at.byte()
		if word := plan.WordOf(t); word.Bits > 8 {
			raw = fmt.Sprintf("%s.Uint%d(%s)", f.endian(word.Little), word.Bits, at.onward())
		}
		f.line("%s = %s", v.expr, f.fromWord(raw, t))
	}
}

func (g *generator) directAppend(d *plan.Direct) {
	g.line("out, p := wire.Extend(b, %d)", d.Size)
	if d.HasText {
		g.line("fits := true")
	}
	f := g.writer(nil, nil)
	f.eachCell(d.Cells, "p", f.store)
	if d.HasText {
		g.line("if !fits {\n%s\n}", writeCall)
	}
	if len(d.Tail) == 0 {
		g.line("return out, nil")
		return
	}
	g.line("bits := wire.NewPacker(out)")
	f.pack(d.Tail)
	g.line("return bits.Bytes(), nil")
}

func (f *function) store(c plan.Cell, at spot) {
	switch {
	case len(c.Bytes) == 1:
		f.line("%s = 0x%02x", at.byte(), c.Bytes[0])
	case c.Bytes != "":
		f.line("copy(%s, %s)", at.onward(), hexString(c.Bytes))
	case c.Count != nil:
		f.storeValue(place{expr: f.counted(c.Count)}, c.Count.Type, at)
	default:
		f.storeValue(f.at(c.Place), c.Place.Type, at)
	}
}

func (f *function) storeValue(v place, t schema.Type, at spot) {
	switch t := t.(type) {
	case *schema.Bytes:
		f.line("copy(%s, %s[:])", at.onward(), v.expr)
	case *schema.Text:
		room := at.bytes(t.Longest(t.N) * t.Encoding.UnitSize())
		f.line("fits = fits && %s.PutPadded(%s, %s)", encodingName(t.Encoding), room, v.expr)
	default:
		if word := plan.WordOf(t); word.Bits > 8 {
			f.line("%s.PutUint%d(%s, %s)", f.endian(word.Little), word.Bits, at.onward(), f.toWord(v, t))
		} else {
			f.line("%s = %s", at.byte(), f.toWord(v, t))
		}
	}
}
