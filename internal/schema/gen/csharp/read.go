package csharp

import (
	"fmt"
	"strconv"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// A reader prints ops as statements that fill a new object.
type reader struct {
	*method
	// growing has the List to which each item goes, where the end of a list is not known ahead.
	growing map[*plan.Place]string
	// identify is set while a header is read only to tell its member. It prints the choice.
	identify func(*plan.Select)
	// next prints what follows the header.
	next func()
}

func (g *generator) reader(owner string, block schema.Block, params []*schema.Ref) *reader {
	return &reader{method: g.method(owner, "r", block, params), growing: map[*plan.Place]string{}}
}

func (r *reader) ops(ops plan.Ops) {
	for _, op := range ops {
		r.op(op)
	}
}

func (r *reader) op(op plan.Op) {
	switch op := op.(type) {
	case *plan.Expect:
		r.expect(op)
	case *plan.Pad:
		r.pad(op)
	case *plan.Align:
		r.Line("r.Align();")
	case *plan.Scalar:
		r.store(op.Place, r.scalar(op))
	case *plan.Units:
		r.units(op)
	case *plan.Loop:
		r.list(op)
	case *plan.Call:
		r.call(op)
	case *plan.Nested:
		r.nested(op)
	case *plan.Extern:
		r.store(op.Place, fmt.Sprintf("r.ReadExtern(new %s(), bounded: %t)", op.Type.Name, r.bounded[op.Place.Field]))
	case *plan.Length:
		r.length(op)
	case *plan.Sized:
		r.sized(op)
	case *plan.Inflate:
		r.inflate(op)
	case *plan.Checksum:
		r.frame("covered", "r.Verify("+checksumValue(op.Checksum)+")", op.Body)
	case *plan.Guard:
		r.guard(op)
	case *plan.Field:
		r.property(op)
	case *plan.Scope:
		r.scope(op, r.ops)
	case *plan.Optional:
		r.flagged(op.Place, op.Name, op.Body, "null")
	case *plan.Default:
		r.flagged(op.Place, op.Name, op.Body, r.fallback(op.Place.Type, op.Value))
	case *plan.IfMore:
		r.ifMore(op)
	case *plan.If:
		r.branch(op, r.ops)
	case *plan.Switch:
		r.choose(op, r.ops)
	case *plan.Recall:
		found := fmt.Sprintf("r.Recall(%q, %s, %d)", op.Table.Name, r.key(op.Lookup), int64(op.Table.Default))
		r.store(op.Place, typed{found, "long"}.storedAs(op.Place.Stored))
	case *plan.Remember:
		r.Line("r.Remember(%q, %s, %s);", op.Table.Name, r.key(&op.Lookup), r.ref(op.Value).as("long").code)
	case *plan.Select:
		r.identify(op)
	case *plan.Continue:
		r.next()
	}
}

// store prints the statement that puts a value in its place.
func (r *reader) store(p *plan.Place, value string) {
	switch list, grows := r.growing[p]; {
	case p.Kind == plan.InOptional:
		r.store(p.Of, value)
	case grows:
		r.Line("%s.Add(%s);", list, value)
	default:
		r.Line("%s = %s;", r.at(p), value)
	}
}

// isMade reports whether a place holds its [generator.blank] before it is read, so that an
// object or a fixed array need not be allocated again.
func isMade(p *plan.Place) bool {
	return p.Kind == plan.InField || p.Kind == plan.InList && p.Of.Type.(*schema.List).Kind == schema.FixedCount
}

func (r *reader) key(l *schema.Lookup) string { return r.ref(l.Key).as("ushort").code }

func (r *reader) expect(op *plan.Expect) {
	if op.Bytes != "" {
		r.Line("r.Expect(%s, %q);%s", span(op.Bytes), op.Name, tagComment(op))
	} else {
		r.Line("r.Expect(%d, %d, %q);", lowBits(op), op.Type.Bits, op.Name)
	}
}

func (r *reader) pad(op *plan.Pad) {
	if op.UpTo {
		r.Line("r.SkipUpTo(%d);", op.Bits/8)
	} else {
		r.Line("r.Skip(%s);", bitCount(op.Bits))
	}
}

func bitCount(bits int) string {
	if bits > 8 && bits%8 == 0 {
		return fmt.Sprintf("%d * 8", bits/8)
	}
	return strconv.Itoa(bits)
}

// readInt returns the call on the Reader r that reads an integer.
func readInt(t *schema.Int, name string) typed {
	switch {
	case t.Coding == schema.LEB:
		return typed{fmt.Sprintf("r.Leb(%d, %q)", t.Bits, name), "ulong"}
	case t.Coding == schema.Compact:
		return typed{fmt.Sprintf("r.Compact(%d, %q)", t.Bits, name), "ulong"}
	case wordMethod(t) != "":
		return typed{fmt.Sprintf("r.%s(%q)", wordMethod(t), name), wordType(t)}
	}
	method, csType := oddMethod(t)
	return typed{fmt.Sprintf("r.%s(%d, %q)", method, t.Bits, name), csType}
}

func (r *reader) scalar(op *plan.Scalar) string {
	if t := schema.IntOf(op.Place.Type); t != nil {
		// The cast is to the type as it is coded, which extends the sign if the property is wider.
		return readInt(t, op.Name).storedAs(op.Place.Type)
	}
	return fmt.Sprintf("r.%s(%q)", wordMethod(op.Place.Type), op.Name)
}

// readLength returns the expression that reads a length, as an int.
func readLength(t *schema.Int, scale, offset int, name string) string {
	raw := readInt(t, name)
	switch {
	case scale != 1 || offset != 0:
		return fmt.Sprintf("r.Length(%s, %d, %d, %d, %q)", raw.code, schema.MinBits(t), scale, offset, name)
	case t.Bits < 32:
		return raw.as("int").code
	}
	return "r.Length(" + raw.code + ")"
}

func (r *reader) length(op *plan.Length) {
	if op.Untrusted {
		r.Line("%s; // not to be trusted", readInt(op.Type, op.Name).code)
		return
	}
	variable := r.locals.take(op.Name)
	r.measures[op.Measure] = variable
	if op.Kind == schema.TagOf {
		r.Line("ulong %s = %s;", variable, readInt(op.Type, op.Name).code)
	} else {
		r.Line("int %s = %s;", variable, readLength(op.Type, op.Scale, op.Offset, op.Name))
	}
}

// extent returns the expression for how many units a sequence has, or how many items if it has a count.
func (r *reader) extent(t schema.Sequence, name string) string {
	var n string
	e := t.Span()
	switch e.Kind {
	case schema.FixedCount:
		return r.fixedCount(e)
	case schema.Prefixed:
		n = readLength(e.Prefix, 1, 0, name)
	case schema.Counted:
		n = r.measures[e.Count]
	case schema.Until:
		n = fmt.Sprintf("r.Before(%s, %q)", span(e.Sentinel), name)
	case schema.Rest:
		n = "r.Left"
		if bits := schema.UnitBits(t); bits > 1 {
			n += fmt.Sprintf(" / %d", bits)
		}
	}
	if e.Max != 0 {
		return fmt.Sprintf("r.AtMost(%s, %d, %q)", n, e.Max, name)
	}
	return n
}

func (r *reader) units(op *plan.Units) {
	n, e := r.extent(op.Type, op.Name), op.Type.Span()
	if e.Max != 0 { // Within the call that reads the units, this would make too long a line.
		length := r.locals.take(nameOf(op.Place) + "_length")
		r.Line("int %s = %s;", length, n)
		n = length
	}
	switch t := op.Type.(type) {
	case *schema.Text:
		method := "Text"
		if t.Padded() {
			method = "PaddedText"
		}
		r.store(op.Place, fmt.Sprintf("r.%s(%s, %s, %q)", method, r.charset(t.Encoding), n, op.Name))
	case *schema.Bytes:
		switch {
		case t.UUID:
			r.store(op.Place, fmt.Sprintf("r.Uuid(%q)", op.Name))
		case e.Kind == schema.FixedCount && isMade(op.Place):
			r.Line("r.Fill(%s, %q);", r.at(op.Place), op.Name)
		default:
			r.store(op.Place, fmt.Sprintf("r.Bytes(%s, %q)", n, op.Name))
		}
	default:
		r.store(op.Place, fmt.Sprintf("r.Bits(%s, %q)", n, op.Name))
	}
	if e.Kind == schema.Until {
		r.Line("r.Expect(%s, %q);", span(e.Sentinel), op.Name)
	}
}

func (r *reader) list(op *plan.Loop) {
	t := op.Type
	switch {
	case t.Kind == schema.Until || t.Kind == schema.Rest:
		r.openList(op)
	case t.Kind == schema.FixedCount && isMade(op.Place):
		r.fill(op, r.at(op.Place))
	case op.Place.Kind == plan.InField:
		r.store(op.Place, r.newArray(op))
		r.fill(op, r.at(op.Place))
	default:
		items := r.locals.take("items")
		r.Line("var %s = %s;", items, r.newArray(op))
		r.fill(op, items)
		r.store(op.Place, items)
	}
}

func (r *reader) newArray(op *plan.Loop) string {
	t := op.Type
	if t.Kind == schema.FixedCount {
		return r.blank(t)
	}
	return fmt.Sprintf("r.NewArray<%s>(%s, minBits: %d)", r.csType(t.Elem), r.extent(t, op.Name), t.MinBits)
}

func (r *reader) fill(op *plan.Loop, array string) {
	r.loop("%[1]s < "+array+".Length", func(index string) {
		r.items[op.Item] = array + "[" + index + "]"
		r.ops(op.Body)
	})
}

// openList reads a list that ends at a sentinel or with its frame.
func (r *reader) openList(op *plan.Loop) {
	t, items, goesOn := op.Type, r.locals.take(nameOf(op.Place)), "r.More"
	if t.Kind == schema.Until {
		goesOn = "r.Until(" + span(t.Sentinel) + ")"
	}
	if t.OrEnd {
		goesOn = "r.More && " + goesOn
	}
	r.Line("var %s = new List<%s>();", items, r.csType(t.Elem))
	r.loop(goesOn, func(index string) {
		if t.Max != 0 {
			r.Line("r.AtMost(%s + 1, %d, %q);", index, t.Max, op.Name)
		}
		r.growing[op.Item] = items
		r.ops(op.Body)
	})
	r.store(op.Place, items+".ToArray()")
}

func (r *reader) call(op *plan.Call) {
	if isMade(op.Place) && !isRecord(op.Type) {
		r.Line("%s.ReadFrom(%s);", r.at(op.Place), r.arguments(op.Type))
	} else {
		r.store(op.Place, fmt.Sprintf("new %s().ReadFrom(%s)", op.Type, r.arguments(op.Type)))
	}
}

func (r *reader) nested(op *plan.Nested) {
	if t := op.Type; t.Tag != nil {
		r.store(op.Place, fmt.Sprintf("%s(ref r, %s)", r.static("ReadGiven"+t.Group.Name), r.measures[t.Tag]))
	} else {
		r.store(op.Place, r.static("ReadNested"+t.Group.Name)+"(ref r)")
	}
}

func (r *reader) sized(op *plan.Sized) {
	if op.Bound == nil {
		r.ops(op.Body)
		return
	}
	r.frame("frame", fmt.Sprintf("r.Limit(%s, %q)", r.measures[op.Bound], op.Name), op.Body)
}

func (r *reader) inflate(op *plan.Inflate) {
	packed := "r.Left / 8"
	if op.Bound != nil {
		packed = r.measures[op.Bound]
	}
	r.frame("inflated", fmt.Sprintf("r.Inflate(%s, %d, %q)", packed, op.Limit, op.Name), op.Body)
}

// frame reads a body within the frame that a call opens. A choice of a member returns from within it.
func (r *reader) frame(name, open string, body plan.Ops) {
	if r.identify != nil && body.Continues() {
		r.Line("%s;", open)
		r.ops(body)
		return
	}
	frame := r.locals.take(name)
	r.Line("var %s = %s;", frame, open)
	r.ops(body)
	r.Line("r.Leave(%s);", frame)
}

func (r *reader) guard(op *plan.Guard) {
	tag := op.Tag
	for _, literal := range op.Refused {
		r.Line("r.Refuse(%s, %q);", span(literal), tag.Name)
	}
	if op.Allowed != nil {
		found := r.locals.take("tag")
		r.Line("ulong %s = r.PeekTag(%d, little: %t, %q);", found, tag.Type.Bits, tag.Type.Little, tag.Name)
		r.block("if (!("+r.within(found, tag.Type, op.Allowed)+"))", func() {
			r.Line("r.RefuseTag(%s, %q);", found, tag.Name)
		})
	}
	r.ops(op.Body)
}

func (r *reader) property(op *plan.Field) {
	if op.Omissible && !isZero(initialValue(r.fields[op.Name])) {
		r.store(op.Place, "0") // The new object holds the preset, and what is omitted reads as zero.
	}
	r.ops(op.Body)
}

// flagged reads a bit, and after a 1 the body. After a 0 the place gets the other value.
func (r *reader) flagged(p *plan.Place, name string, body plan.Ops, other string) {
	bit := fmt.Sprintf("r.Bit(%q)", name)
	if scalar, ok := only[*plan.Scalar](body); ok {
		r.store(p, bit+" ? "+r.scalar(scalar)+" : "+other)
		return
	}
	r.block("if ("+bit+")", func() { r.ops(body) })
	r.block("else", func() { r.store(p, other) })
}

// fallback spells a default for one arm of a conditional, where a bare number would make both an int.
func (r *reader) fallback(t schema.Type, v schema.Value) string {
	_, isEnum := t.(*schema.Enum)
	if base := schema.IntOf(t); base != nil && !isEnum && schema.StorageBits(base) < 32 {
		return "(" + intType(base) + ")" + r.value(t, v)
	}
	return r.value(t, v)
}

func (r *reader) ifMore(op *plan.IfMore) {
	test := "r.More"
	if op.Bits != 8 {
		test = fmt.Sprintf("r.Left >= %d", op.Bits)
	}
	r.block("if ("+test+")", func() {
		if op.Flag != nil && r.identify == nil {
			r.Line("%s = true;", presence(r.owner, op.Flag))
		}
		r.ops(op.Body)
	})
}
