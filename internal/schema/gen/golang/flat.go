package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A flat layout has every field at a fixed byte. Its code indexes a slice, after
// one check of the length.

// literalOf returns the bytes of a tag or a constant, or "".
func literalOf(stmt schema.Stmt) string {
	if choice, ok := stmt.(*schema.Choice); ok && !choice.Member.Else {
		return choice.Group.Tag.Type.Literal(choice.Member.Tag)
	}
	if constant, ok := stmt.(*schema.Constant); ok && constant.Type.WholeBytes() {
		return constant.Type.Literal(constant.Value)
	}
	return ""
}

func flatBlock(block schema.Block) bool {
	return !slices.ContainsFunc(block, func(stmt schema.Stmt) bool {
		switch s := stmt.(type) {
		case *schema.Field:
			return s.Default != nil || s.Omissible || s.Recall != nil || s.Inflated != 0 || s.Sizes != nil || !flatType(s.Type)
		case *schema.Pad:
			return s.UpTo || s.Bits%8 != 0
		case *schema.Measure:
			return !harmlessCount(s)
		}
		return true
	})
}

// harmlessCount reports whether a measure is a count that is never read and
// always fits.
func harmlessCount(m *schema.Measure) bool {
	if m.Kind != schema.Count || !m.Untrusted || machineInt(m.Type) == "" || m.Offset < 0 {
		return false
	}
	text, ok := m.Target.Type.(*schema.Text)
	return ok && flatType(text) && uint64(text.N*m.Scale+m.Offset) <= m.Type.Limits().High
}

func flatType(t schema.Type) bool {
	if base := schema.IntOf(t); base != nil {
		return machineInt(base) != ""
	}
	switch t := t.(type) {
	case *schema.Bool:
		return t.Bits == 8
	case *schema.Float:
		return true
	case *schema.Text:
		return t.Kind == schema.FixedCount && t.Encoding != wire.ModifiedUTF8
	case *schema.Bytes:
		return t.Kind == schema.FixedCount
	case *schema.List:
		return t.Kind == schema.FixedCount && flatType(t.Elem)
	case *schema.StructRef:
		return flatBlock(t.Struct.Body)
	}
	return false
}

func hasText(block schema.Block) bool {
	return anyField(block, func(t schema.Type) bool {
		_, ok := t.(*schema.Text)
		return ok
	})
}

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

func byteSize(t schema.Type) int { return int(schema.MinBits(t) / 8) }

// flatWalk calls leaf for each value in a block that is neither list nor struct.
// A count comes as the expression that computes it, with no Go type.
func (f *function) flatWalk(block schema.Block, owner string, at spot, leaf func(place, schema.Type, spot)) {
	for _, stmt := range block {
		switch s := stmt.(type) {
		case *schema.Field:
			f.flatValue(owner+"."+f.exported(s.Name), s.Type, at, leaf)
		case *schema.Measure:
			if !f.reading {
				count := f.count(place{expr: owner + "." + f.exported(s.Target.Name)}, s.Target.Type.(schema.Sequence))
				leaf(place{expr: scaled(count, s.Scale, s.Offset)}, s.Type, at)
			}
		default:
			if literal := literalOf(stmt); f.reading || literal == "" {
				break
			} else if len(literal) == 1 {
				f.line("%s = 0x%02x", at.byte(), literal[0])
			} else {
				f.line("copy(%s, %s)", at.onward(), hexString(literal))
			}
		}
		at.offset += schema.Block{stmt}.Length().Bytes()
	}
}

func (f *function) flatValue(x string, t schema.Type, at spot, leaf func(place, schema.Type, spot)) {
	switch t := t.(type) {
	case *schema.StructRef:
		f.flatWalk(t.Struct.Body, x, at, leaf)
	case *schema.List:
		if !holdsValues(t) {
			return
		}
		f.loop(func(i string) {
			size, item := byteSize(t.Elem), f.locals.take("item")
			f.line("for %s := range %s {", i, x)
			f.line("%s := %s[%s:][:%d]", item, at.slice, scaled(i, size, at.offset), size)
			f.flatValue(x+"["+i+"]", t.Elem, spot{item, 0}, leaf)
			f.line("}")
			delete(f.locals, item)
		})
	default:
		leaf(place{x, f.goType(t)}, t, at)
	}
}

// holdsValues is false for a struct, or a list of them, that is all padding.
func holdsValues(t schema.Type) bool {
	return anyField(schema.Block{&schema.Field{Type: t}}, func(t schema.Type) bool {
		_, isStruct := t.(*schema.StructRef)
		return !isStruct
	})
}

func (g *generator) endian(little bool) string {
	if little {
		return g.from("encoding/binary", "LittleEndian")
	}
	return g.from("encoding/binary", "BigEndian")
}

func (g *generator) directDecode(name string, d *directLayout) {
	size := d.flat.Length().Bytes()
	tests, offset := []string{fmt.Sprintf("len(b) < %d", size)}, 0
	for _, stmt := range d.flat {
		if literal := literalOf(stmt); len(literal) == 1 {
			tests = append(tests, fmt.Sprintf("b[%d] != 0x%02x", offset, literal[0]))
		} else if literal != "" {
			tests = append(tests, fmt.Sprintf("string(%s) != %s", spot{"b", offset}.bytes(len(literal)), hexString(literal)))
		}
		offset += schema.Block{stmt}.Length().Bytes()
	}
	g.line("if %s {\nreturn m.decodeByField(b, c)\n}", strings.Join(tests, " || "))
	if len(d.packed) > 0 {
		g.line("*m = %s{}", name)
	}
	f := g.reader(nil, nil)
	f.flatWalk(d.flat, "m", spot{"b", 0}, f.load)
	if len(d.packed) > 0 {
		g.line("var bits wire.Unpacker\nbits.Load(b[%d:])", size)
		f.unpackBlock(d.packed, "m")
		g.line("if bits.Short() {\nreturn m.decodeByField(b, c)\n}")
	}
	g.line("return nil\n}")
	g.line("\nfunc (m *%s) decodeByField(b []byte, c wire.Context) error {\n%s", name, readCall)
}

func (f *function) load(v place, t schema.Type, at spot) {
	switch t := t.(type) {
	case *schema.Bytes:
		f.line("copy(%s[:], %s)", v.expr, at.onward())
	case *schema.Text:
		f.line("%s = %s.Padded(%s)", v.expr, encodingName(t.Encoding), at.bytes(t.Longest(t.N)*t.Encoding.UnitSize()))
	default:
		raw := at.byte()
		if word := wordOf(t); word.Bits > 8 {
			raw = fmt.Sprintf("%s.Uint%d(%s)", f.endian(word.Little), word.Bits, at.onward())
		}
		f.line("%s = %s", v.expr, f.fromWord(raw, t))
	}
}

func (g *generator) directAppend(d *directLayout) {
	g.line("out, p := wire.Extend(b, %d)", d.flat.Length().Bytes())
	if hasText(d.flat) {
		g.line("fits := true")
	}
	f := g.writer(nil, nil)
	f.flatWalk(d.flat, "m", spot{"p", 0}, f.store)
	if hasText(d.flat) {
		g.line("if !fits {\n%s\n}", writeCall)
	}
	if len(d.packed) == 0 {
		g.line("return out, nil")
		return
	}
	g.line("bits := wire.NewPacker(out)")
	f.packBlock(d.packed, "m")
	g.line("return bits.Bytes(), nil")
}

func (f *function) store(v place, t schema.Type, at spot) {
	switch t := t.(type) {
	case *schema.Bytes:
		f.line("copy(%s, %s[:])", at.onward(), v.expr)
	case *schema.Text:
		f.line("fits = fits && %s.PutPadded(%s, %s)", encodingName(t.Encoding), at.bytes(t.Longest(t.N)*t.Encoding.UnitSize()), v.expr)
	default:
		if word := wordOf(t); word.Bits > 8 {
			f.line("%s.PutUint%d(%s, %s)", f.endian(word.Little), word.Bits, at.onward(), f.toWord(v, t))
		} else {
			f.line("%s = %s", at.byte(), f.toWord(v, t))
		}
	}
}
