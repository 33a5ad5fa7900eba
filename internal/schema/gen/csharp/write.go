package csharp

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// A writer prints ops as statements that write an object.
type writer struct{ *method }

func (g *generator) writer(owner string, block schema.Block, params []*schema.Ref) *writer {
	return &writer{method: g.method(owner, "w", block, params)}
}

func (w *writer) ops(ops plan.Ops) {
	for _, op := range ops {
		w.op(op)
	}
}

func (w *writer) op(op plan.Op) {
	switch op := op.(type) {
	case *plan.Expect:
		w.expect(op)
	case *plan.Pad:
		w.Line("w.Pad(%s);", bitCount(op.Bits))
	case *plan.Align:
		w.Line("w.Align();")
	case *plan.Scalar:
		w.scalar(op)
	case *plan.Units:
		w.units(op)
	case *plan.Loop:
		w.list(op)
	case *plan.Call:
		w.Line("%s.WriteTo(%s);", w.at(op.Place), w.arguments(op.Type))
	case *plan.Nested:
		w.nested(op)
	case *plan.Extern:
		w.Line("%s.Write(ref w);", w.at(op.Place))
	case *plan.Length:
		w.length(op)
	case *plan.Sized:
		w.sized(op)
	case *plan.Inflate:
		start := w.mark("w.BeginDeflate()")
		w.ops(op.Body)
		w.patch(op.Lengths, fmt.Sprintf("w.EndDeflate(%s, %d, %q)", start, op.Limit, op.Name))
	case *plan.Checksum:
		start := w.mark("w.BeginChecksum(" + checksumValue(op.Checksum) + ")")
		w.ops(op.Body)
		w.Line("w.EndChecksum(%s, %s);", checksumValue(op.Checksum), start)
	case *plan.Guard:
		w.guard(op)
	case *plan.Field:
		w.ops(op.Body)
	case *plan.Scope:
		w.scope(op, w.ops)
	case *plan.Optional:
		w.optional(op.Place, "w", func() { w.ops(op.Body) })
	case *plan.Default:
		w.block("if (w.Bit("+w.differs(op.Place, op.Value)+"))", func() { w.ops(op.Body) })
	case *plan.IfMore:
		w.ifMore(op)
	case *plan.If:
		w.branch(op, w.ops)
	case *plan.Switch:
		w.choose(op, w.ops)
	case *plan.Continue:
		w.Line("WriteBody(ref w);")
	case *plan.Recall, *plan.Remember, *plan.Select:
	}
}

// mark declares a variable that holds a place in the message.
func (w *writer) mark(position string) string {
	start := w.locals.take("start")
	w.Line("int %s = %s;", start, position)
	return start
}

func (w *writer) expect(op *plan.Expect) {
	switch len(op.Bytes) {
	case 0:
		w.Line("w.UInt(%d, %d, %q);", lowBits(op), op.Type.Bits, op.Name)
	case 1:
		w.Line("w.U8(%#x);", op.Bytes)
	default:
		w.Line("w.Bytes(%s);%s", span(op.Bytes), tagComment(op))
	}
}

func (w *writer) scalar(op *plan.Scalar) {
	p, t := op.Place, schema.IntOf(op.Place.Type)
	v := w.operand(w.at(p), p.Stored)
	switch _, isAddress := p.Type.(*schema.IPv4); {
	case isAddress:
		w.Line("w.%s(%s, %q);", wordMethod(p.Type), v.code, op.Name)
	case t == nil:
		w.Line("w.%s(%s);", wordMethod(p.Type), v.code)
	case intType(t) == intType(schema.IntOf(p.Stored)):
		w.integer(v, t, op.Name)
	case t.Coding == schema.Fixed: // The property is wider, for another branch.
		w.checked(v, t, op.Name)
	default:
		w.integer(typed{fmt.Sprintf("w.Fit(%s, %d, %q)", v.code, t.Bits, op.Name), "ulong"}, t, op.Name)
	}
}

// integer writes a value that is known to fit, unless its width is odd.
func (w *writer) integer(v typed, t *schema.Int, name string) {
	switch {
	case t.Coding == schema.LEB:
		w.Line("w.Leb(%s);", v.as("ulong").code)
	case t.Coding == schema.Compact:
		w.Line("w.Compact(%s, %d);", v.as("ulong").code, t.Bits)
	case wordMethod(t) != "":
		w.Line("w.%s(%s);", wordMethod(t), v.as(wordType(t)).code)
	default:
		w.checked(v, t, name)
	}
}

func (w *writer) checked(v typed, t *schema.Int, name string) {
	method, csType := oddMethod(t)
	w.Line("w.%s(%s, %d, %q);", method, v.as(csType).code, t.Bits, name)
}

func (w *writer) writeLength(t *schema.Int, n, name string) {
	w.integer(typed{fmt.Sprintf("w.Length(%s, %d, %q)", n, t.Bits, name), "ulong"}, t, name)
}

func (w *writer) length(op *plan.Length) {
	if op.Counted != nil {
		w.writeLength(op.Type, scaled(w.count(w.at(op.Counted), op.Counted.Type), op.Scale, op.Offset), op.Name)
		return
	}
	slot := w.locals.take(op.Name)
	w.measures[op.Measure] = slot
	switch t := op.Type; {
	case t.Coding == schema.LEB:
		w.Line("var %s = w.ReserveLeb(%d, %q);", slot, t.Bits, op.Name)
	case t.Little:
		w.Line("var %s = w.Reserve(%d, %q, little: true);", slot, t.Bits, op.Name)
	default:
		w.Line("var %s = w.Reserve(%d, %q);", slot, t.Bits, op.Name)
	}
}

func (w *writer) sized(op *plan.Sized) {
	start := w.mark("w.Position")
	w.ops(op.Body)
	if op.Bound != nil {
		w.patch(op.Lengths, "w.EndFrame("+start+")")
	} else {
		w.patch(op.Lengths, "w.BytesSince("+start+")")
	}
}

// patch makes a call once, and gives the size that it returns to all the lengths.
func (w *writer) patch(lengths []*schema.Measure, size string) {
	switch len(lengths) {
	case 0:
		w.Line("%s;", size)
	case 1:
	default:
		variable := w.locals.take("size")
		w.Line("int %s = %s;", variable, size)
		size = variable
	}
	for _, m := range lengths {
		w.Line("w.Patch(%s, %s);", w.measures[m], scaled(size, m.Scale, m.Offset))
	}
}

// extent checks how many units or items a sequence has, and writes the count before them.
func (w *writer) extent(p *plan.Place, t schema.Sequence, name string) {
	e, n := t.Span(), w.count(w.at(p), t)
	if _, isText := t.(*schema.Text); e.Kind == schema.FixedCount && !isText {
		w.Line("w.Exactly(%s, %s, %q);", n, w.fixedCount(e), name)
	}
	if e.Max != 0 {
		w.Line("w.AtMost(%s, %d, %q);", n, e.Max, name)
	}
	if e.Kind == schema.Prefixed {
		w.writeLength(e.Prefix, n, name)
	}
}

func (w *writer) units(op *plan.Units) {
	v, e := w.at(op.Place), op.Type.Span()
	if isUUID(op.Type) {
		w.Line("w.Uuid(%s);", v)
		return
	}
	w.extent(op.Place, op.Type, op.Name)
	switch t := op.Type.(type) {
	case *schema.Text:
		w.text(v, t, op.Name)
	case *schema.Bytes:
		w.closed("w.Bytes("+v+")", e.Sentinel, op.Name)
	default:
		w.Line("w.Bits(%s, %q);", v, op.Name)
	}
}

func isUUID(t schema.Type) bool {
	bytes, ok := t.(*schema.Bytes)
	return ok && bytes.UUID
}

func (w *writer) text(v string, t *schema.Text, name string) {
	charset, sentinel := w.charset(t.Encoding), t.Sentinel
	if t.Kind == schema.FixedCount {
		method := "PaddedText"
		if t.Terminated {
			method = "TerminatedText"
		}
		w.Line("w.%s(%s, %s, %s, %q);", method, charset, v, w.fixedCount(&t.Extent), name)
		return
	}
	if t.Terminated {
		sentinel = strings.Repeat("\x00", t.Encoding.UnitSize())
	}
	w.closed(fmt.Sprintf("w.Text(%s, %s, %q)", charset, v, name), sentinel, name)
}

// closed makes a call that writes units, and writes the sentinel after them if there is one.
func (w *writer) closed(call, sentinel, name string) {
	if sentinel == "" {
		w.Line("%s;", call)
		return
	}
	start := w.mark("w.Position")
	w.Line("%s;\nw.Close(%s, %s, %q);", call, start, span(sentinel), name)
}

func (w *writer) list(op *plan.Loop) {
	array, sentinel := w.at(op.Place), op.Type.Sentinel
	w.extent(op.Place, op.Type, op.Name)
	w.loop("%[1]s < "+array+".Length", func(index string) {
		w.items[op.Item] = array + "[" + index + "]"
		if sentinel == "" {
			w.ops(op.Body)
			return
		}
		start := w.mark("w.Position")
		w.ops(op.Body)
		w.Line("w.Refuse(%s, %s, %q);", start, span(sentinel), op.Name)
	})
	if sentinel != "" {
		w.Line("w.Bytes(%s);", span(sentinel))
	}
}

func (w *writer) nested(op *plan.Nested) {
	if t := op.Type; t.Tag != nil {
		w.Line("%s(ref w, %s, ref %s);", w.static("WriteGiven"+t.Group.Name), w.at(op.Place), w.measures[t.Tag])
	} else {
		w.Line("%s(ref w, %s);", w.static("WriteNested"+t.Group.Name), w.at(op.Place))
	}
}

func (w *writer) guard(op *plan.Guard) {
	tag, start := op.Tag, w.mark("w.Position")
	w.ops(op.Body)
	for _, literal := range op.Refused {
		w.Line("w.Refuse(%s, %s, %q);", start, span(literal), tag.Name)
	}
	if op.Allowed != nil {
		found := w.locals.take("tag")
		w.Line("ulong %s = w.TagAt(%s, %d, little: %t, %q);", found, start, tag.Type.Bits, tag.Type.Little, tag.Name)
		w.block("if (!("+w.within(found, tag.Type, op.Allowed)+"))", func() {
			w.Line("w.RefuseTag(%s, %s, %q);", start, found, tag.Name)
		})
	}
}

// optional writes the bit of an optional value to a Writer or a Packer, and binds the value for body.
func (w *writer) optional(p *plan.Place, cursor string, body func()) {
	value := w.locals.take(nameOf(p))
	w.present[p] = value
	w.Line("%s.Bit(%s is not null);", cursor, w.at(p))
	w.block("if ("+w.at(p)+" is { } "+value+")", body)
}

// differs tests whether a place holds anything but a value.
func (w *writer) differs(p *plan.Place, v schema.Value) string {
	tests := w.differences(w.at(p), p.Type, v)
	if tests == nil {
		return "false"
	}
	return strings.Join(tests, " || ")
}

func (w *writer) differences(code string, t schema.Type, v schema.Value) (tests []string) {
	switch v := v.(type) {
	case bool:
		return []string{map[bool]string{true: "!"}[v] + code}
	case []schema.Value:
		for i, field := range t.(*schema.StructRef).Struct.Body.Fields() {
			tests = append(tests, w.differences(code+"."+property(t.String(), field.Name), field.Type, v[i])...)
		}
		return tests
	}
	return []string{w.operand(code, t).code + " != " + w.value(t, v)}
}

func (w *writer) ifMore(op *plan.IfMore) {
	if op.Flag == nil {
		w.ops(op.Body)
		return
	}
	w.block("if ("+presence(w.owner, op.Flag)+")", func() { w.ops(op.Body) })
}
