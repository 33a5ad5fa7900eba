package golang

import (
	"fmt"
	"strconv"

	"github.com/retrowire/retrowire/internal/schema"
)

// guessedItems is how many items a list that ends in a sentinel first gets room
// for. The input's size is no guide: it may hold many such lists.
const guessedItems = 256

func (g *generator) reader(block schema.Block, params []*schema.Ref) *function {
	f := g.function("r.Context()", block, params)
	f.reading = true
	return f
}

// A bodyCall stands in a layout for a message's body, where that has a method of
// its own.
type bodyCall struct{}

func (f *function) readBlock(block schema.Block) {
	for len(block) > 0 {
		if run, rest := takeTags(block); run.literal != "" {
			f.line("r.Expect(%s, %q)%s", hexString(run.literal), run.first, run.comment)
			block = rest
			continue
		}
		if m, ok := block[0].(*schema.Measure); ok && m.Frames() {
			frame := f.locals.take("frame")
			f.line("%s := r.Limit(%s, %q)", frame, f.readLength(m.Type, m.Scale, m.Offset, m.Name), m.Name)
			f.readBlock(block[1:])
			f.line("r.Leave(%s)", frame)
			return
		}
		f.readStmt(block[0])
		block = block[1:]
	}
}

func (f *function) readStmt(stmt schema.Stmt) {
	switch s := stmt.(type) {
	case bodyCall:
		f.line("m.readBody(r)")
	case *schema.Field:
		f.readField(s)
	case *schema.Measure:
		f.readMeasure(s)
	case *schema.Constant:
		if s.Type.WholeBytes() {
			f.line("r.Expect(%s, %q)", hexString(s.Type.Literal(s.Value)), s.Name)
		} else {
			f.line("r.ExpectUint(%d, %d, %q)", s.Value&(1<<s.Type.Bits-1), s.Type.Bits, s.Name)
		}
	case *schema.Choice:
		for _, literal := range otherTags(s.Group) {
			f.line("r.Refuse(%s, %q)", literal, s.Group.Tag.Name)
		}
	case *schema.Pad:
		if s.UpTo {
			f.line("r.SkipUpTo(%d)", s.Bits/8)
		} else {
			f.line(`r.Skip(%s, "padding")`, bitCount(s.Bits))
		}
	case *schema.Align:
		f.line("r.Align()")
	case *schema.Remember:
		f.line("r.Remember(%q, %s, %s)", s.Table.Name, f.key(s.Lookup), convert(f.expr(s.Value), f.refType(s.Value), "int64"))
	case *schema.IfRemaining:
		test := "r.More()"
		if s.Bits != 8 {
			test = fmt.Sprintf("r.Left() >= %d", s.Bits)
		}
		f.line("if m.%[1]s = %[2]s; m.%[1]s {", f.presence(s), test)
		f.readBlock(s.Then)
		f.line("}")
	default:
		f.branches(stmt, f.readBlock, func(on *schema.Ref) { f.line("r.Fail(%q, wire.NoLayout(%s))", on.Name, f.expr(on)) })
	}
}

func bitCount(bits int) string {
	if bits > 8 && bits%8 == 0 {
		return fmt.Sprintf("%d*8", bits/8)
	}
	return strconv.Itoa(bits)
}

func (f *function) key(l schema.Lookup) string {
	return convert(f.expr(l.Key), f.refType(l.Key), "uint16")
}

func (f *function) readMeasure(m *schema.Measure) {
	if m.Untrusted {
		f.line("%s // not to be trusted", readInt(m.Type, m.Name).expr)
		return
	}
	value := readInt(m.Type, m.Name).expr
	if m.Kind != schema.TagOf {
		value = f.readLength(m.Type, m.Scale, m.Offset, m.Name)
	}
	f.measures[m] = f.locals.take(f.unexported(m.Name))
	f.line("%s := %s", f.measures[m], value)
}

// readLength returns the expression that reads a length, as an int.
func (f *function) readLength(t *schema.Int, scale, offset int, name string) string {
	raw := readInt(t, name)
	if scale == 1 && offset == 0 && t.Bits <= 32 {
		return "int(" + raw.expr + ")"
	}
	return fmt.Sprintf("r.Length(%s, %d, %d, %d, %q)", convert(raw.expr, raw.goType, "uint64"), schema.MinBits(t), scale, offset, name)
}

func readInt(t *schema.Int, name string) place {
	switch {
	case t.Coding == schema.LEB:
		return place{fmt.Sprintf("r.LEB(%d, %q)", t.Bits, name), "uint64"}
	case t.Coding == schema.Compact:
		return place{fmt.Sprintf("r.Compact(%d, %q)", t.Bits, name), "uint64"}
	case machineInt(t) != "":
		return place{fmt.Sprintf("r.%s(%q)", machineInt(t), name), fmt.Sprintf("uint%d", t.Bits)}
	}
	method, goType := oddInt(t)
	return place{fmt.Sprintf("r.%s(%d, %q)", method, t.Bits, name), goType}
}

func (f *function) readField(field *schema.Field) {
	v, name := f.field(field), label{name: field.Name}
	switch {
	case field.Recall != nil:
		table := field.Recall.Table
		f.line("%s = %s", v.expr, convert(fmt.Sprintf("r.Recall(%q, %s, %d)", table.Name, f.key(*field.Recall), int64(table.Default)), "int64", v.goType))
		return
	case field.Default != nil:
		f.line("if r.Bit(%q) {", field.Name)
		if f.readValue(v, field.Type, name); !isZero(field.Default) {
			f.line("} else {\n%s = %s", v.expr, f.value(field.Type, field.Default))
		}
		f.line("}")
		return
	}
	if field.Omissible {
		f.line("if r.More() {")
		defer f.line("}")
	}
	if field.Inflated != 0 {
		packed, frame := "r.Left()/8", f.locals.take("inflated")
		if m := field.Bound(schema.Packed); m != nil {
			packed = f.measures[m]
		}
		f.line("%s := r.Inflate(%s, %d, %q)", frame, packed, field.Inflated, field.Name)
		defer f.line("r.Leave(%s)", frame)
	}
	if m := field.Bound(schema.Size); m != nil {
		frame := f.locals.take(f.unexported(field.Name) + "Frame")
		f.line("%s := r.Limit(%s, %q)", frame, f.measures[m], field.Name)
		defer f.line("r.Leave(%s)", frame)
	}
	f.readValue(v, field.Type, name)
}

func (f *function) readValue(v place, t schema.Type, l label) {
	if l.index != "" || nests(t) {
		f.line("r.Enter()")
		defer f.line("r.%s", l.exit())
		l = label{}
	}
	switch t := t.(type) {
	case *schema.Int, *schema.Named, *schema.Enum:
		base := schema.IntOf(t)
		raw := readInt(base, l.name)
		if base.Signed && v.goType != intType(base) && t == schema.Type(base) { // a wider field: extend the sign
			raw = place{convert(raw.expr, raw.goType, intType(base)), intType(base)}
		}
		f.line("%s = %s", v.expr, convert(raw.expr, raw.goType, v.goType))
	case *schema.Bool, *schema.Float, *schema.IPv4:
		f.line("%s = r.%s(%q)", v.expr, scalarMethod(t), l.name)
	case *schema.Optional:
		f.line("if %[1]s.Present = r.Bit(%[2]q); %[1]s.Present {", v.expr, l.name)
		f.readValue(f.part(v, ".Value", t.Elem), t.Elem, l)
		f.line("}")
	case *schema.StructRef:
		f.line("%s.read(r%s)", v.expr, f.arguments(t))
	case *schema.Extern:
		f.line("%s.ReadWire(r)", v.expr)
	case *schema.GroupRef:
		if t.Tag != nil {
			f.line("%s = readGiven%s(r, %s)", v.expr, t.Group.Name, f.measures[t.Tag])
		} else {
			f.line("%s = readNested%s(r)", v.expr, t.Group.Name)
		}
	case *schema.List:
		f.readList(v, t, l.name)
	case schema.Sequence:
		f.readUnits(v, t, l.name)
	}
}

// readCount returns the expression for how many units a sequence has, or how
// many items if it has a count.
func (f *function) readCount(t schema.Sequence, name string) string {
	var n string
	switch e := t.Span(); e.Kind {
	case schema.FixedCount:
		return f.arrayLength(e)
	case schema.Prefixed:
		n = f.readLength(e.Prefix, 1, 0, name)
	case schema.Counted:
		n = f.measures[e.Count]
	case schema.Until:
		n = fmt.Sprintf("r.Before(%s, %q)", hexString(e.Sentinel), name)
	default:
		if n = "r.Left()"; schema.UnitBits(t) > 1 {
			n += fmt.Sprintf("/%d", schema.UnitBits(t))
		}
	}
	if limit := t.Span().Max; limit != 0 {
		return fmt.Sprintf("r.AtMost(%s, %d, %q)", n, limit, name)
	}
	return n
}

func (f *function) readUnits(v place, t schema.Sequence, name string) {
	n, e := f.readCount(t, name), t.Span()
	switch t := t.(type) {
	case *schema.Bits:
		f.line("%s = r.Bits(%s, %q)", v.expr, n, name)
	case *schema.Bytes:
		if e.Kind == schema.FixedCount {
			f.line("r.Fill(%s[:], %q)", v.expr, name)
		} else {
			f.line("%s = r.Bytes(%s, %q)", v.expr, n, name)
		}
	case *schema.Text:
		switch encoding := encodingName(t.Encoding); {
		case e.Kind == schema.FixedCount:
			f.line("%s = r.PaddedText(%s, %s, %d, %q)", v.expr, encoding, n, t.Longest(e.N), name)
		case t.Terminated:
			units := f.locals.take("units")
			f.line("%s := %s", units, n)
			f.line("%s = r.PaddedText(%s, %s, %s-1, %q)", v.expr, encoding, units, units, name)
		default:
			f.line("%s = r.Text(%s, %s, %q)", v.expr, encoding, n, name)
		}
	}
	if e.Kind == schema.Until {
		f.line("r.Expect(%s, %q)", hexString(e.Sentinel), name)
	}
}

func (f *function) readList(v place, t *schema.List, name string) {
	f.loop(func(i string) {
		switch t.Kind {
		case schema.Until:
			goesOn := fmt.Sprintf("r.Until(%s)", hexString(t.Sentinel))
			if t.OrEnd {
				goesOn = "r.More() && " + goesOn
			}
			f.line("for %[1]s := 0; %[2]s; %[1]s++ {", i, goesOn)
			f.growList(v, t, i, name, fmt.Sprintf("r.Room(%d, %d)", guessedItems, t.MinBits))
		case schema.Rest:
			f.line("for %[1]s := 0; r.More(); %[1]s++ {", i)
			f.growList(v, t, i, name, fmt.Sprintf("r.Left()/%d", t.MinBits))
		case schema.Prefixed, schema.Counted:
			f.line("%s = wire.MakeList[%s](r.Room(%s, %d))", v.expr, f.goType(t.Elem), f.readCount(t, name), t.MinBits)
			fallthrough
		default:
			f.line("for %s := range %s {", i, v.expr)
		}
		f.readValue(f.part(v, "["+i+"]", t.Elem), t.Elem, label{name, i})
		f.line("}")
	})
}

func (f *function) growList(v place, t *schema.List, index, name, room string) {
	if t.Max != 0 {
		f.line("r.AtMost(%s+1, %d, %q)", index, t.Max, name)
		room = fmt.Sprintf("min(%s, %d)", room, t.Max)
	}
	f.line("%[1]s = wire.GrowList(%[1]s, %[2]s)", v.expr, room)
}
