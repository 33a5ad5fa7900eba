package golang

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

func (g *generator) writer(block schema.Block, params []*schema.Ref) *function {
	return g.function("w.Context()", block, params)
}

func (f *function) write(ops plan.Ops) {
	for i := 0; i < len(ops); i++ {
		if tags, ok := ops[i].(*plan.Expect); ok && tags.Tags != nil && tags.Bytes != "" && startsWithZero(ops[i+1:]) {
			f.writeTags(tags, "\x00") // One call is quicker than two.
			i++
		} else {
			f.writeOp(ops[i])
		}
	}
}

func startsWithZero(ops plan.Ops) bool {
	if len(ops) == 0 {
		return false
	}
	pad, ok := ops[0].(*plan.Pad)
	return ok && pad.Bits == 8
}

func (f *function) writeOp(op plan.Op) {
	switch op := op.(type) {
	case *plan.Expect:
		f.writeExpect(op)
	case *plan.Pad:
		f.line("w.Pad(%s)", bitCount(op.Bits))
	case *plan.Align:
		f.line("w.Align()")
	case *plan.Scalar:
		f.writeScalar(op)
	case *plan.Units:
		f.writeUnits(f.at(op.Place), op.Type, op.Name)
	case *plan.Loop:
		f.writeLoop(op)
	case *plan.Call:
		f.line("%s.write(w%s)", f.at(op.Place).expr, f.arguments(op.Type))
	case *plan.Nested:
		f.writeNested(op)
	case *plan.Extern:
		f.line("%s.WriteWire(w)", f.at(op.Place).expr)
	case *plan.Length:
		f.writeMeasure(op)
	case *plan.Sized:
		f.writeSized(op)
	case *plan.Inflate:
		plain := f.locals.take("plain")
		f.line("%s := w.BeginDeflate()", plain)
		f.write(op.Body)
		f.patchAll(op.Lengths, fmt.Sprintf("w.EndDeflate(%s, %d, %q)", plain, op.Limit, op.Name))
	case *plan.Checksum:
		sum := f.locals.take(f.unexported(op.Name))
		f.line("%s := w.BeginChecksum(%s)", sum, checksum(op))
		f.write(op.Body)
		f.line("w.EndChecksum(%s)", sum)
	case *plan.Guard:
		f.writeGuard(op)
	case *plan.Field:
		f.write(op.Body)
	case *plan.Scope:
		f.scope("w", op, f.write)
	case *plan.Optional:
		f.line("w.Bit(%[1]s.Present)\nif %[1]s.Present {", f.at(op.Place).expr)
		f.write(op.Body)
		f.line("}")
	case *plan.Default:
		value := grouped(f.value(op.Place.Type, op.Value), "{")
		f.line("if %s == %s {\nw.Bit(false)\n} else {\nw.Bit(true)", f.at(op.Place).expr, value)
		f.write(op.Body)
		f.line("}")
	case *plan.IfMore:
		f.ifPresent(op, f.write)
	case *plan.If:
		f.branch(op, f.write)
	case *plan.Switch:
		f.cases(op, f.write, "w")
	case *plan.Continue:
		f.line("%s", f.continuation)
	case *plan.Recall, *plan.Remember, *plan.Select: // These are for readers alone.
	}
}

func (f *function) writeExpect(op *plan.Expect) {
	switch {
	case op.Bytes == "":
		f.line("w.Uint(%d, %d, %q)", lowBits(op), op.Type.Bits, op.Name)
	case op.Tags == nil:
		f.line("w.Literal(%s) // %s", hexString(op.Bytes), op.Name)
	default:
		f.writeTags(op, "")
	}
}

func (f *function) writeTags(op *plan.Expect, padding string) {
	if bytes := op.Bytes + padding; len(bytes) == 1 {
		f.line("w.U8(0x%02x)", bytes[0])
	} else {
		f.line("w.Literal(%s)%s", hexString(bytes), tagComment(op))
	}
}

func (f *function) writeGuard(op *plan.Guard) {
	if op.Allowed == nil && op.Refused == nil {
		f.write(op.Body)
		return
	}
	start := f.mark("start")
	f.write(op.Body)
	if op.Allowed != nil {
		f.line("w.CheckTag(%s, %s)", start, allowedTags(op))
	}
	for _, literal := range op.Refused {
		f.line("w.Refuse(%s, %s, %q)", start, hexString(literal), op.Tag.Name)
	}
}

// mark declares a variable that holds the writer's position.
func (f *function) mark(name string) string {
	name = f.locals.take(name)
	f.line("%s := w.Pos()", name)
	return name
}

func (f *function) writeMeasure(op *plan.Length) {
	m := op.Measure
	if op.Counted != nil {
		f.writeLength(m.Type, f.counted(op), m.Name)
		return
	}
	call := fmt.Sprintf("w.Reserve(%d, %q)", m.Type.Bits, m.Name)
	if m.Type.Coding == schema.LEB {
		call = fmt.Sprintf("w.ReserveLEB(%d, 1, %q)", m.Type.Bits, m.Name)
	} else if m.Type.Little {
		call += ".LittleEndian()"
	}
	f.measures[m] = f.locals.take(f.unexported(m.Name))
	f.line("%s := %s", f.measures[m], call)
}

// counted returns the expression for the value of a count.
func (f *function) counted(op *plan.Length) string {
	return scaled(f.count(f.at(op.Counted), op.Counted.Type.(schema.Sequence)), op.Scale, op.Offset)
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

func (f *function) writeSized(op *plan.Sized) {
	variable := "start"
	if op.Field != nil {
		variable = f.unexported(op.Name) + "Start"
	}
	start := f.mark(variable)
	f.write(op.Body)
	if op.Bound != nil {
		f.patchAll(op.Lengths, "w.EndFrame("+start+")")
	} else {
		f.patchAll(op.Lengths, "w.BytesSince("+start+")")
	}
}

// patchAll makes a call once, and gives its result to each of the lengths.
func (f *function) patchAll(lengths []*schema.Measure, call string) {
	if len(lengths) == 0 {
		f.line("%s", call)
	} else if len(lengths) > 1 {
		size := f.locals.take("size")
		f.line("%s := %s", size, call)
		call = size
	}
	for _, m := range lengths {
		f.line("w.Patch(%s, %s)", f.measures[m], scaled(call, m.Scale, m.Offset))
	}
}

func (f *function) writeScalar(op *plan.Scalar) {
	v, t := f.at(op.Place), op.Place.Type
	_, isAddress := t.(*schema.IPv4)
	switch base := schema.IntOf(t); {
	case isAddress:
		f.line("w.%s(%s, %q)", scalarMethod(t), v.expr, op.Name)
	case base == nil:
		f.line("w.%s(%s)", scalarMethod(t), v.expr)
	case !isWidened(op.Place):
		f.writeInt(v, base, op.Name)
	case base.Coding == schema.Fixed:
		f.writeChecked(v, base, op.Name)
	default:
		f.writeInt(place{fmt.Sprintf("w.Fit(uint64(%s), %d, %q)", v.expr, base.Bits, op.Name), "uint64"}, base, op.Name)
	}
}

func (f *function) writeNested(op *plan.Nested) {
	v, t := f.at(op.Place), op.Type
	if t.Tag != nil {
		f.line("writeGiven%s(w, %s, &%s)", t.Group.Name, v.expr, f.measures[t.Tag])
	} else {
		f.line("writeNested%s(w, %s)", t.Group.Name, v.expr)
	}
}

// writeCount checks a sequence against its limit, and writes the count that comes right before it.
func (f *function) writeCount(v place, t schema.Sequence, name string) {
	e := t.Span()
	if e.Max != 0 {
		f.line("w.AtMost(%s, %d, %q)", f.count(v, t), e.Max, name)
	}
	if e.Kind == schema.Prefixed {
		f.writeLength(e.Prefix, f.count(v, t), name)
	}
}

func (f *function) writeUnits(v place, t schema.Sequence, name string) {
	e := t.Span()
	f.writeCount(v, t, name)
	switch t := t.(type) {
	case *schema.Bits:
		if e.Kind == schema.FixedCount {
			f.line("w.Exactly(%s.Len, %d, %q)", v.expr, e.N, name)
		}
		f.line("w.Bits(%s, %q)", v.expr, name)
	case *schema.Bytes:
		if e.Kind == schema.FixedCount {
			v.expr += "[:]"
		}
		f.writeClosed(fmt.Sprintf("w.Bytes(%s)", v.expr), e.Sentinel, name)
	case *schema.Text:
		encoding, sentinel := encodingName(t.Encoding), e.Sentinel
		if e.Kind == schema.FixedCount {
			f.line("w.PaddedText(%s, %s, %s, %d, %q)", encoding, v.expr, f.arrayLength(e), t.Longest(e.N), name)
			break
		}
		if t.Terminated {
			sentinel = "\x00\x00"[:t.Encoding.UnitSize()]
		}
		f.writeClosed(fmt.Sprintf("w.Text(%s, %s, %q)", encoding, v.expr, name), sentinel, name)
	}
}

// writeClosed makes a call that writes units, and then writes their sentinel if they have one.
func (f *function) writeClosed(call, sentinel, name string) {
	if sentinel == "" {
		f.line("%s", call)
		return
	}
	start := f.mark("start")
	f.line("%s\nw.Close(%s, %s, %q)", call, start, hexString(sentinel), name)
}

func (f *function) writeLoop(op *plan.Loop) {
	v, t, name := f.at(op.Place), op.Type, op.Name
	f.writeCount(v, t, name)
	f.loop(func(i string) {
		f.indexes[op.Item] = i
		f.line("for %s := range %s {", i, v.expr)
		if t.Kind != schema.Until {
			f.write(op.Body)
			f.line("}")
			return
		}
		start := f.mark("start")
		f.write(op.Body)
		f.line("w.Refuse(%[1]s, %[2]s, %[3]q)\n}\nw.Literal(%[2]s)", start, hexString(t.Sentinel), name)
	})
}
