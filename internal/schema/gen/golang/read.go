package golang

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// guessedItems is how many items a list that ends in a sentinel first gets room
// for. The input's size is no guide: it may hold many such lists.
const guessedItems = 256

func (g *generator) reader(block schema.Block, params []*schema.Ref) *function {
	f := g.function("r.Context()", block, params)
	f.reading = true
	return f
}

func (f *function) read(ops plan.Ops) {
	for _, op := range ops {
		f.readOp(op)
	}
}

func (f *function) readOp(op plan.Op) {
	switch op := op.(type) {
	case *plan.Expect:
		f.readExpect(op)
	case *plan.Pad:
		f.skip(op)
	case *plan.Align:
		f.line("r.Align()")
	case *plan.Scalar:
		f.readScalar(op)
	case *plan.Units:
		f.readUnits(f.at(op.Place), op.Type, op.Name)
	case *plan.Loop:
		f.readLoop(op)
	case *plan.Call:
		f.line("%s.read(r%s)", f.at(op.Place).expr, f.arguments(op.Type))
	case *plan.Nested:
		f.readNested(op)
	case *plan.Extern:
		f.line("%s.ReadWire(r)", f.at(op.Place).expr)
	case *plan.Length:
		f.readMeasure(op)
	case *plan.Sized:
		f.readSized(op)
	case *plan.Inflate:
		packed := cmp.Or(f.measures[op.Bound], "r.Left()/8")
		f.readWithin("inflated", fmt.Sprintf("r.Inflate(%s, %d, %q)", packed, op.Limit, op.Name), op.Body)
	case *plan.Checksum:
		f.readWithin("covered", "r.Verify("+checksum(op)+")", op.Body)
	case *plan.Guard:
		f.readGuard(op)
	case *plan.Field:
		f.read(op.Body)
	case *plan.Scope:
		f.scope("r", op, f.read)
	case *plan.Optional:
		f.readIf(f.at(op.Place).expr+".Present", fmt.Sprintf("r.Bit(%q)", op.Name), op.Body)
	case *plan.Default:
		f.line("if r.Bit(%q) {", op.Name)
		f.read(op.Body)
		f.orDefault(op.Place, op.Value)
	case *plan.IfMore:
		f.readIfMore(op)
	case *plan.If:
		f.branch(op, f.read)
	case *plan.Switch:
		f.cases(op, f.read, "r")
	case *plan.Recall:
		v, table := f.at(op.Place), op.Table
		call := fmt.Sprintf("r.Recall(%q, %s, %d)", table.Name, f.key(*op.Lookup), int64(table.Default))
		f.line("%s = %s", v.expr, convert(call, "int64", v.goType))
	case *plan.Remember:
		value := convert(f.expr(op.Value), f.refType(op.Value), "int64")
		f.line("r.Remember(%q, %s, %s)", op.Table.Name, f.key(op.Lookup), value)
	case *plan.Select:
		f.identifyMember(op)
	case *plan.Continue:
		f.line("%s", f.continuation)
	}
}

func (f *function) readExpect(op *plan.Expect) {
	if op.Bytes == "" {
		f.line("r.ExpectUint(%d, %d, %q)", lowBits(op), op.Type.Bits, op.Name)
	} else {
		f.line("r.Expect(%s, %q)%s", hexString(op.Bytes), op.Name, tagComment(op))
	}
}

func (f *function) skip(op *plan.Pad) {
	if op.UpTo {
		f.line("r.SkipUpTo(%d)", op.Bits/8)
	} else {
		f.line(`r.Skip(%s, "padding")`, bitCount(op.Bits))
	}
}

func (f *function) readGuard(op *plan.Guard) {
	if op.Allowed != nil {
		f.line("r.PeekTag(%s)", allowedTags(op))
	}
	for _, literal := range op.Refused {
		f.line("r.Refuse(%s, %q)", hexString(literal), op.Tag.Name)
	}
	f.read(op.Body)
}

// readIf sets a flag to a test, and reads body if it holds.
func (f *function) readIf(flag, test string, body plan.Ops) {
	f.line("if %[1]s = %[2]s; %[1]s {", flag, test)
	f.read(body)
	f.line("}")
}

func (f *function) readIfMore(op *plan.IfMore) {
	test := "r.More()"
	if op.Bits != 8 {
		test = fmt.Sprintf("r.Left() >= %d", op.Bits)
	}
	if op.Flag != nil {
		f.readIf("m."+f.presence(op.Flag), test, op.Body)
		return
	}
	f.line("if %s {", test)
	f.read(op.Body)
	f.line("}")
}

// orDefault closes the if in which a value is read. Otherwise it has its default.
func (f *function) orDefault(p *plan.Place, value schema.Value) {
	if !isZero(value) {
		f.line("} else {\n%s = %s", f.at(p).expr, f.value(p.Type, value))
	}
	f.line("}")
}

func (f *function) readSized(op *plan.Sized) {
	if op.Bound == nil {
		f.read(op.Body)
		return
	}
	variable := "frame"
	if op.Field != nil {
		variable = f.unexported(op.Name) + "Frame"
	}
	f.readWithin(variable, fmt.Sprintf("r.Limit(%s, %q)", f.measures[op.Bound], op.Name), op.Body)
}

// readWithin reads body within the frame that a call opens. A reader that only identifies
// returns from within the frames of a header.
func (f *function) readWithin(variable, call string, body plan.Ops) {
	if f.identifying && body.Continues() {
		f.line("%s", call)
		f.read(body)
		return
	}
	frame := f.locals.take(variable)
	f.line("%s := %s", frame, call)
	f.read(body)
	f.line("r.Leave(%s)", frame)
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

func (f *function) readMeasure(op *plan.Length) {
	m := op.Measure
	value := readInt(m.Type, m.Name).expr
	if m.Untrusted {
		f.line("%s // not to be trusted", value)
		return
	}
	if m.Kind != schema.TagOf {
		value = f.readLength(m.Type, m.Scale, m.Offset, m.Name)
	}
	if m.Frames() {
		f.measures[m] = value // The frame comes next, so the length needs no variable.
		return
	}
	f.measures[m] = f.locals.take(f.unexported(m.Name))
	f.line("%s := %s", f.measures[m], value)
	if op.Spare {
		f.line("_ = %s", f.measures[m])
	}
}

// readLength returns the expression that reads a length, as an int.
func (f *function) readLength(t *schema.Int, scale, offset int, name string) string {
	raw := readInt(t, name)
	if scale == 1 && offset == 0 && t.Bits <= 32 {
		return "int(" + raw.expr + ")"
	}
	return fmt.Sprintf("r.Length(%s, %d, %d, %d, %q)",
		convert(raw.expr, raw.goType, "uint64"), schema.MinBits(t), scale, offset, name)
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

func (f *function) readScalar(op *plan.Scalar) {
	v, base := f.at(op.Place), schema.IntOf(op.Place.Type)
	if base == nil {
		f.line("%s = r.%s(%q)", v.expr, scalarMethod(op.Place.Type), op.Name)
		return
	}
	raw := readInt(base, op.Name)
	if base.Signed && isWidened(op.Place) { // Going by way of its own width extends the sign.
		raw = place{convert(raw.expr, raw.goType, intType(base)), intType(base)}
	}
	f.line("%s = %s", v.expr, convert(raw.expr, raw.goType, v.goType))
}

func (f *function) readNested(op *plan.Nested) {
	v, t := f.at(op.Place), op.Type
	if t.Tag != nil {
		f.line("%s = readGiven%s(r, %s)", v.expr, t.Group.Name, f.measures[t.Tag])
	} else {
		f.line("%s = readNested%s(r)", v.expr, t.Group.Name)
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
	case schema.Rest:
		n = "r.Left()"
		if schema.UnitBits(t) > 1 {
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
		// Terminated text that lacks its NUL is read whole, so that no unit is lost.
		switch encoding := encodingName(t.Encoding); {
		case e.Kind == schema.FixedCount:
			f.line("%s = r.PaddedText(%s, %s, %d, %q)", v.expr, encoding, n, e.N, name)
		case t.Terminated:
			units := f.locals.take("units")
			f.line("%s := %s", units, n)
			f.line("%s = r.PaddedText(%s, %s, %s, %q)", v.expr, encoding, units, units, name)
		default:
			f.line("%s = r.Text(%s, %s, %q)", v.expr, encoding, n, name)
		}
	}
	if e.Kind == schema.Until {
		f.line("r.Expect(%s, %q)", hexString(e.Sentinel), name)
	}
}

func (f *function) readLoop(op *plan.Loop) {
	v, t, name := f.at(op.Place), op.Type, op.Name
	f.loop(func(i string) {
		f.indexes[op.Item] = i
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
		case schema.FixedCount:
			f.line("for %s := range %s {", i, v.expr)
		}
		f.read(op.Body)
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
