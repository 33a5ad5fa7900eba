package typescript

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// A reading is a function that reads fields into variables. It makes its object in one piece at the
// end, so that all objects of a type have one shape, which engines are quickest with.
type reading struct {
	*function
	// early has the fields that lie in branches, whose variables are declared before those.
	early map[string]bool
	flags map[string]string
	// needed, if not nil, has the variables that a reader which only identifies must keep.
	needed map[string]bool
	// continuation is the statement that a Continue stands for.
	continuation string
}

// reader prints the function that reads an object.
func (f *function) reader(name, result, discriminant string, ops plan.Ops) {
	r := f.reading(ops)
	f.define("read"+name, []string{"r: " + f.wire("Reader")}, result, func() {
		r.declareEarly()
		r.statements(ops)
		f.line("%s", listed("return { ", r.properties(discriminant), " };"))
	})
}

func (f *function) reading(ops plan.Ops) *reading {
	f.cursor = "r"
	r := &reading{function: f, early: map[string]bool{}, flags: map[string]string{}}
	for op := range ops.All() {
		switch op := op.(type) {
		case *plan.Field:
			if f.variables[op.Name] == "" {
				f.variables[op.Name] = f.local(op.Name)
			}
		case *plan.If, *plan.Switch, *plan.IfMore:
			for inner := range (plan.Ops{op}).All() {
				if field, ok := inner.(*plan.Field); ok {
					r.early[field.Name] = true
				}
			}
		default:
		}
	}
	return r
}

func (r *reading) keeps(variable string) bool { return r.needed == nil || r.needed[variable] }

func (r *reading) declareEarly() {
	for _, field := range r.shape.fields {
		variable := r.variables[field.Name]
		if !r.early[field.Name] || !r.keeps(variable) {
			continue
		}
		if r.shape.hasFlag(field) && r.needed == nil {
			r.flags[field.Name] = r.local(flagName(field))
			r.line("let %s = false;", r.flags[field.Name])
		}
		if r.shape.mayLack(field) {
			r.line("let %s: %s;", variable, r.orUndefined(field.Type))
		} else {
			r.line("let %s: %s;", variable, r.typeName(field.Type))
		}
	}
}

func (r *reading) properties(discriminant string) (properties []string) {
	add := func(key, variable string) {
		if variable != "" {
			properties = append(properties, when(key != variable, key+": ")+variable)
		}
	}
	if discriminant != "" {
		properties = append(properties, discriminant)
	}
	for _, field := range r.shape.fields {
		add(flagName(field), r.flags[field.Name])
		add(camel(field.Name), r.variables[field.Name])
	}
	return properties
}

func (r *reading) statements(ops plan.Ops) {
	for _, op := range ops {
		r.statement(op)
	}
}

func (r *reading) statement(op plan.Op) {
	switch op := op.(type) {
	case *plan.Field:
		r.keep(r.variables[op.Name], !r.early[op.Name], r.read(op.Body))
	case *plan.Length:
		r.measure(op)
	case *plan.Expect:
		r.expect(op)
	case *plan.Pad:
		r.line("r.skip%s(%d);", when(op.UpTo, "UpTo"), op.Bits)
	case *plan.Align:
		r.line("r.align();")
	case *plan.Sized:
		if op.Bound == nil {
			r.statements(op.Body)
		} else {
			r.frame("frame", call("r.limit", r.refer(r.measures[op.Bound]), quote(op.Name)), op.Body)
		}
	case *plan.Checksum:
		method := "r.verify"
		if r.needed != nil {
			method = "r.covered"
		}
		r.frame("covered", call(method, checksum(op.Checksum)), op.Body)
	case *plan.Guard:
		r.guard(op)
	case *plan.IfMore:
		r.line("if (r.bitsLeft >= %d) {", op.Bits)
		if flag := r.flags[op.Flag.Name]; flag != "" {
			r.line("%s = true;", flag)
		}
		r.statements(op.Body)
		r.line("}")
	case *plan.If:
		r.branch(op, r.statements)
	case *plan.Switch:
		r.cases(op, r.statements)
	case *plan.Remember:
		value := convert(r.ref(op.Value), r.typeOf(op.Value), op.Table.Type)
		r.line("r.remember(%s, %s, %s);", quote(op.Table.Name), r.ref(op.Key), value)
	case *plan.Select:
		r.selection(op)
	case *plan.Continue:
		r.line("%s", r.continuation)
	case *plan.Scalar, *plan.Units, *plan.Loop, *plan.Call, *plan.Nested, *plan.Extern, *plan.Scope, *plan.Inflate,
		*plan.Optional, *plan.Default, *plan.Recall:
		panic(fmt.Sprintf("typescript: %T is no statement", op))
	}
}

// keep prints a read, and puts its value into a variable if that is needed.
func (r *reading) keep(variable string, declare bool, value string) {
	r.line("%s%s;", when(r.keeps(variable), when(declare, "const ")+variable+" = "), value)
}

func (r *reading) expect(op *plan.Expect) {
	if op.Bytes != "" {
		r.line("r.expect(%s, %s);%s", literal(op.Bytes), quote(op.Name), tagNote(op))
		return
	}
	r.line("r.constant(%s, %s, (r) => %s);", decimal(op.Type, op.Value), quote(op.Name), readScalar(op.Type, op.Name))
}

func (r *reading) guard(op *plan.Guard) {
	if op.Allowed != nil {
		r.line("%s;", call("r.checkTag", guardArguments(op)...))
	}
	if op.Refused != nil {
		r.line("r.refuse(%s, %s);", literals(op.Refused), quote(op.Tag.Name))
	}
	r.statements(op.Body)
}

// frame reads body within the frame that a call opens. A reader that only identifies returns from
// within the frames of a header.
func (r *reading) frame(name, open string, body plan.Ops) {
	if body.Continues() {
		r.line("%s;", open)
		r.statements(body)
		return
	}
	variable := r.local(name)
	r.line("const %s = %s;", variable, open)
	r.statements(body)
	r.line("r.leave(%s);", variable)
}

func (r *reading) measure(op *plan.Length) {
	if op.Untrusted {
		r.line("%s; // not to be trusted", readScalar(op.Type, op.Name))
		return
	}
	value := readLength(op.Type, op.Scale, op.Offset, op.Name)
	if op.Kind == schema.TagOf {
		value = readLength(op.Type, 1, 0, op.Name)
	}
	if r.measures[op.Measure] == "" {
		r.measures[op.Measure] = r.local(op.Name)
	}
	r.keep(r.measures[op.Measure], true, value)
}

func readLength(t *schema.Int, scale, offset int, name string) string {
	value := convert(readScalar(t, name), t, countType)
	if scale == 1 && offset == 0 {
		return value
	}
	return fmt.Sprintf("r.length(%s, %d, %d, %d, %s)", value, schema.MinBits(t), scale, offset, quote(name))
}

func readScalar(t schema.Type, name string) string {
	method, width, order := scalarMethod(t)
	if width != "" && isBig(t) {
		method = "big" + pascal(method)
	}
	return call("r."+method, width, quote(name), order)
}

// read returns the expression for the one op that reads a value.
func (r *reading) read(ops plan.Ops) string {
	switch op := ops[0].(type) {
	case *plan.Scalar:
		return convert(readScalar(op.Place.Type, op.Name), op.Place.Type, op.Place.Stored)
	case *plan.Units:
		return r.units(op)
	case *plan.Loop:
		return r.loop(op)
	case *plan.Call:
		return call(r.use("read"+op.Type.Struct.Name), append([]string{"r"}, r.arguments(op.Type)...)...)
	case *plan.Nested:
		if op.Type.Tag != nil {
			return call(r.use(tableName(op.Type.Group, true))+".read", "r", r.refer(r.measures[op.Type.Tag]))
		}
		return call(r.use(tableName(op.Type.Group, false))+".read", "r", r.use("identify"+op.Type.Group.Name))
	case *plan.Extern:
		return fmt.Sprintf("%s.%s.read%s(r)", r.use("externs"), op.Type.Name, when(r.bounded[op.Place.Field], "ToEnd"))
	case *plan.Scope:
		if op.Item != nil { // The list names its items.
			return r.read(op.Body)
		}
		return call("r.field", quote(op.Name), r.callback(op.Body))
	case *plan.Sized:
		if op.Bound == nil {
			return r.read(op.Body)
		}
		return call("r.sized", r.refer(r.measures[op.Bound]), quote(op.Name), r.callback(op.Body))
	case *plan.Inflate:
		size := "r.bytesLeft"
		if op.Bound != nil {
			size = r.refer(r.measures[op.Bound])
		}
		return call(r.wire("readCompressed"), "r", size, strconv.Itoa(op.Limit), quote(op.Name), r.callback(op.Body))
	case *plan.Optional:
		return either(call("r.bit", quote(op.Name)), r.read(op.Body), "undefined")
	case *plan.Default:
		return either(call("r.bit", quote(op.Name)), r.read(op.Body), r.value(op.Place.Stored, op.Value))
	case *plan.IfMore:
		return either("r.bytesLeft > 0", r.read(op.Body), r.omitted(op.Body))
	case *plan.Recall:
		table := op.Table
		recalled := call("r.recall", quote(table.Name), r.ref(op.Key)) + " ?? " + r.integer(table.Type, table.Default)
		if isBig(op.Place.Stored) {
			return "BigInt(" + recalled + ")"
		}
		return "Number(" + recalled + ")"
	case *plan.Field, *plan.Length, *plan.Expect, *plan.Pad, *plan.Align, *plan.Checksum, *plan.Guard, *plan.If,
		*plan.Switch, *plan.Remember, *plan.Select, *plan.Continue:
	}
	panic(fmt.Sprintf("typescript: %T is no value", ops[0]))
}

func either(condition, yes, no string) string { return condition + " ? " + yes + " : " + no }

// omitted returns the value of an omissible field that is not there.
func (r *reading) omitted(body plan.Ops) string {
	for op := range body.All() {
		if scalar, ok := op.(*plan.Scalar); ok && scalar.Place.Kind == plan.InField {
			return decimal(scalar.Place.Stored, 0)
		}
	}
	return "[]"
}

// callback returns a function that reads a value.
func (r *reading) callback(ops plan.Ops) string {
	value := r.read(ops)
	if function, ok := strings.CutSuffix(value, "(r)"); ok && r.homes[function] != "" {
		return function
	}
	return "(r) => " + value
}

// count returns how many units or items a sequence has, unless it ends in a sentinel.
func (r *reading) count(t schema.Sequence, name string) string {
	var n string
	switch e := t.Span(); {
	case e.Kind == schema.FixedCount:
		return r.fixedCount(e)
	case e.Kind == schema.Prefixed:
		n = readLength(e.Prefix, 1, 0, name)
	case e.Kind == schema.Counted:
		n = r.refer(r.measures[e.Count])
	case schema.UnitBits(t) == 1:
		n = "r.bitsLeft"
	default:
		n = "r.bytesLeft" + when(schema.UnitBits(t) == 16, " >>> 1")
	}
	if limit(t) != "" {
		return call("r.atMost", n, limit(t), quote(name))
	}
	return n
}

func limit(t schema.Sequence) string { return when(t.Span().Max != 0, strconv.Itoa(t.Span().Max)) }

func (r *reading) units(op *plan.Units) string {
	method, encoding, name := "bytes", "", quote(op.Name)
	switch t := op.Type.(type) {
	case *schema.Bits:
		method = "bits"
	case *schema.Bytes:
		if t.UUID {
			return call("r.uuid", name)
		}
	case *schema.Text:
		method, encoding = "text", r.encoding(t)
		if t.Padded() {
			method = "paddedText"
		}
	}
	if e := op.Type.Span(); e.Kind == schema.Until {
		return call("r."+method+"Until", encoding, literal(e.Sentinel), name, limit(op.Type))
	}
	return call("r."+method, encoding, r.count(op.Type, op.Name), name)
}

func (r *reading) loop(op *plan.Loop) string {
	t, name, item := op.Type, quote(op.Name), r.callback(op.Body)
	switch t.Kind {
	case schema.Until:
		return call("r.listUntil"+when(t.OrEnd, "OrEnd"), literal(t.Sentinel), name, item, limit(t))
	case schema.Rest:
		return call("r.listToEnd", name, item, limit(t))
	default:
		return call("r.list", r.count(t, op.Name), name, item)
	}
}
