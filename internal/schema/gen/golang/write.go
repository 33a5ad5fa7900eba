package golang

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/schema"
)

func (g *generator) writer(block schema.Block, params []*schema.Ref) *function {
	return g.function("w.Context()", block, params)
}

func (f *function) writeBlock(block schema.Block) {
	for len(block) > 0 {
		if run, rest := takeTags(block); run.literal != "" {
			block = f.writeTags(run, rest)
			continue
		}
		// What looks back on the rest of the block is written after it.
		switch s := block[0].(type) {
		case *schema.Choice:
			start := f.mark("start")
			f.writeBlock(block[1:])
			for _, literal := range otherTags(s.Group) {
				f.line("w.Refuse(%s, %s, %q)", start, literal, s.Group.Tag.Name)
			}
			return
		case *schema.Measure:
			if s.Target == nil {
				f.reserve(s)
				start := f.mark("start")
				f.writeBlock(block[1:])
				f.patch(s, sizeSince(start, s.Frames()))
				return
			}
		}
		f.writeStmt(block[0])
		block = block[1:]
	}
}

func sizeSince(start string, frames bool) string {
	if frames {
		return "w.EndFrame(" + start + ")"
	}
	return "w.BytesSince(" + start + ")"
}

// writeTags also takes in a little padding after the tags, and returns the rest.
func (f *function) writeTags(run tagRun, rest schema.Block) schema.Block {
	if len(rest) > 0 {
		if pad, ok := rest[0].(*schema.Pad); ok && pad.Bits == 8 {
			run.literal, rest = run.literal+"\x00", rest[1:]
		}
	}
	if len(run.literal) == 1 {
		f.line("w.U8(0x%02x)", run.literal[0])
	} else {
		f.line("w.Literal(%s)%s", hexString(run.literal), run.comment)
	}
	return rest
}

// mark declares a variable that holds the writer's position.
func (f *function) mark(name string) string {
	name = f.locals.take(name)
	f.line("%s := w.Pos()", name)
	return name
}

func (f *function) reserve(m *schema.Measure) {
	order := ""
	if m.Type.Little {
		order = ".LittleEndian()"
	}
	f.measures[m] = f.locals.take(f.unexported(m.Name))
	f.line("%s := w.Reserve(%d, %q)%s", f.measures[m], m.Type.Bits, m.Name, order)
}

func (f *function) patch(m *schema.Measure, bytes string) {
	f.line("w.Patch(%s, %s)", f.measures[m], scaled(bytes, m.Scale, m.Offset))
}

func (f *function) writeStmt(stmt schema.Stmt) {
	switch s := stmt.(type) {
	case bodyCall:
		f.line("m.writeBody(w)")
	case *schema.Field:
		f.writeField(s)
	case *schema.Measure:
		if s.Kind != schema.Count {
			f.reserve(s)
			break
		}
		count := f.count(f.field(s.Target), s.Target.Type.(schema.Sequence))
		f.writeLength(s.Type, scaled(count, s.Scale, s.Offset), s.Name)
	case *schema.Constant:
		if s.Type.WholeBytes() {
			f.line("w.Literal(%s) // %s", hexString(s.Type.Literal(s.Value)), s.Name)
		} else {
			f.line("w.Uint(%d, %d, %q)", s.Value&(1<<s.Type.Bits-1), s.Type.Bits, s.Name)
		}
	case *schema.Pad:
		f.line("w.Pad(%s)", bitCount(s.Bits))
	case *schema.Align:
		f.line("w.Align()")
	case *schema.Remember:
	case *schema.IfRemaining:
		f.line("if m.%s {", f.presence(s))
		f.writeBlock(s.Then)
		f.line("}")
	default:
		f.branches(stmt, f.writeBlock, func(on *schema.Ref) { f.line("w.Fail(%q, wire.NoLayout(%s))", on.Name, f.expr(on)) })
	}
}

func (f *function) writeLength(t *schema.Int, n, name string) {
	f.writeInt(place{fmt.Sprintf("w.Length(%s, %d, %q)", n, t.Bits, name), "uint64"}, t, name)
}

// writeInt writes a value that is known to fit, unless its width is odd.
func (f *function) writeInt(v place, t *schema.Int, name string) {
	switch {
	case t.Coding == schema.LEB:
		f.line("w.LEB(%s)", convert(v.expr, v.goType, "uint64"))
	case t.Coding == schema.Compact:
		f.line("w.Compact(%s, %d)", convert(v.expr, v.goType, "uint64"), t.Bits)
	case machineInt(t) != "":
		f.line("w.%s(%s)", machineInt(t), convert(v.expr, v.goType, fmt.Sprintf("uint%d", t.Bits)))
	default:
		f.writeChecked(v, t, name)
	}
}

func (f *function) writeChecked(v place, t *schema.Int, name string) {
	method, goType := oddInt(t)
	f.line("w.%s(%s, %d, %q)", method, convert(v.expr, v.goType, goType), t.Bits, name)
}

func (f *function) writeField(field *schema.Field) {
	v, name := f.field(field), label{name: field.Name}
	switch {
	case field.Recall != nil:
	case field.Default != nil:
		value := f.value(field.Type, field.Default)
		f.line("if %s == %s {\nw.Bit(false)\n} else {\nw.Bit(true)", v.expr, grouped(value, "{"))
		f.writeValue(v, field.Type, name)
		f.line("}")
	case field.Inflated != 0:
		plain := f.locals.take("plain")
		f.line("%s := w.BeginDeflate()", plain)
		f.writeSized(field)
		f.patchAll(field, schema.Packed, fmt.Sprintf("w.EndDeflate(%s, %d, %q)", plain, field.Inflated, field.Name))
	default:
		f.writeSized(field)
	}
}

func (f *function) writeSized(field *schema.Field) {
	if len(measuresOf(field, schema.Size)) > 0 {
		start := f.mark(f.unexported(field.Name) + "Start")
		defer f.patchAll(field, schema.Size, sizeSince(start, field.Bound(schema.Size) != nil))
	}
	f.writeValue(f.field(field), field.Type, label{name: field.Name})
}

func measuresOf(field *schema.Field, kind schema.MeasureKind) (measures []*schema.Measure) {
	for _, m := range field.Sizes {
		if m.Kind == kind {
			measures = append(measures, m)
		}
	}
	return measures
}

// patchAll makes a call once, and gives its result to all measures of a kind.
func (f *function) patchAll(field *schema.Field, kind schema.MeasureKind, call string) {
	measures := measuresOf(field, kind)
	if len(measures) == 0 {
		f.line("%s", call)
	} else if len(measures) > 1 {
		size := f.locals.take("size")
		f.line("%s := %s", size, call)
		call = size
	}
	for _, m := range measures {
		f.patch(m, call)
	}
}

func (f *function) writeValue(v place, t schema.Type, l label) {
	if l.index != "" || nests(t) {
		f.line("w.Enter()")
		defer f.line("w.%s", l.exit())
		l = label{}
	}
	switch t := t.(type) {
	case *schema.Int:
		switch {
		case v.goType == intType(t):
			f.writeInt(v, t, l.name)
		case t.Coding == schema.Fixed: // the field is wider in another branch
			f.writeChecked(v, t, l.name)
		default:
			f.writeInt(place{fmt.Sprintf("w.Fit(uint64(%s), %d, %q)", v.expr, t.Bits, l.name), "uint64"}, t, l.name)
		}
	case *schema.Named, *schema.Enum:
		f.writeInt(v, schema.IntOf(t), l.name)
	case *schema.Bool, *schema.Float:
		f.line("w.%s(%s)", scalarMethod(t), v.expr)
	case *schema.IPv4:
		f.line("w.%s(%s, %q)", scalarMethod(t), v.expr, l.name)
	case *schema.Optional:
		f.line("w.Bit(%[1]s.Present)\nif %[1]s.Present {", v.expr)
		f.writeValue(f.part(v, ".Value", t.Elem), t.Elem, l)
		f.line("}")
	case *schema.StructRef:
		f.line("%s.write(w%s)", v.expr, f.arguments(t))
	case *schema.Extern:
		f.line("%s.WriteWire(w)", v.expr)
	case *schema.GroupRef:
		if t.Tag != nil {
			f.line("writeGiven%s(w, %s, &%s)", t.Group.Name, v.expr, f.measures[t.Tag])
		} else {
			f.line("writeNested%s(w, %s)", t.Group.Name, v.expr)
		}
	case schema.Sequence:
		f.writeSequence(v, t, l.name)
	}
}

func (f *function) writeSequence(v place, t schema.Sequence, name string) {
	e := t.Span()
	if e.Max != 0 {
		f.line("w.AtMost(%s, %d, %q)", f.count(v, t), e.Max, name)
	}
	if e.Kind == schema.Prefixed {
		f.writeLength(e.Prefix, f.count(v, t), name)
	}
	switch t := t.(type) {
	case *schema.List:
		f.writeList(v, t, name)
	case *schema.Bits:
		if e.Kind == schema.FixedCount {
			f.line("w.Exactly(%s.Len, %d, %q)", v.expr, e.N, name)
		}
		f.line("w.Bits(%s, %q)", v.expr, name)
	case *schema.Bytes:
		if e.Kind == schema.FixedCount {
			v.expr += "[:]"
		}
		f.writeUnits(fmt.Sprintf("w.Bytes(%s)", v.expr), e.Sentinel, name)
	case *schema.Text:
		encoding, sentinel := encodingName(t.Encoding), e.Sentinel
		if e.Kind == schema.FixedCount {
			f.line("w.PaddedText(%s, %s, %s, %d, %q)", encoding, v.expr, f.arrayLength(e), t.Longest(e.N), name)
			break
		}
		if t.Terminated {
			sentinel = "\x00\x00"[:t.Encoding.UnitSize()]
		}
		f.writeUnits(fmt.Sprintf("w.Text(%s, %s, %q)", encoding, v.expr, name), sentinel, name)
	}
}

func (f *function) writeUnits(call, sentinel, name string) {
	if sentinel == "" {
		f.line("%s", call)
		return
	}
	start := f.mark("start")
	f.line("%s\nw.Close(%s, %s, %q)", call, start, hexString(sentinel), name)
}

func (f *function) writeList(v place, t *schema.List, name string) {
	f.loop(func(i string) {
		f.line("for %s := range %s {", i, v.expr)
		item := f.part(v, "["+i+"]", t.Elem)
		if t.Kind != schema.Until {
			f.writeValue(item, t.Elem, label{name, i})
			f.line("}")
			return
		}
		start := f.mark("start")
		f.writeValue(item, t.Elem, label{name, i})
		f.line("w.Refuse(%[1]s, %[2]s, %[3]q)\n}\nw.Literal(%[2]s)", start, hexString(t.Sentinel), name)
	})
}
