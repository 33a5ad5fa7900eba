package typescript

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// A writing is a function that writes the object m.
type writing struct {
	*function
	// slots has the functions that fill in the lengths for which room is left.
	slots map[*schema.Measure]string
	// present has the fields that a test around the ops at hand has found to be there.
	present map[string]bool
}

// writer prints the function that writes an object.
func (f *function) writer(name, object string, ops plan.Ops) {
	f.cursor = "w"
	w := &writing{f, map[*schema.Measure]string{}, map[string]bool{}}
	f.define("write"+name, []string{"w: " + f.wire("Writer"), "m: " + object}, "void", func() { w.statements(ops) })
}

// at returns the value at a place.
func (w *writing) at(p *plan.Place) string {
	switch {
	case w.items[p] != "":
		return w.items[p]
	case p.Kind == plan.InOptional:
		return w.at(p.Of)
	}
	property := w.refer("m") + "." + camel(p.Field.Name)
	switch {
	case w.shape.certain[p.Field.Name] || w.present[p.Field.Name] || isOptional(p.Type):
		return property
	case p.Field.Initial() != nil:
		return "(" + property + " ?? " + w.value(p.Stored, p.Field.Initial()) + ")"
	}
	return call("w.need", property, quote(p.Field.Name))
}

func (w *writing) statements(ops plan.Ops) {
	for _, op := range ops {
		w.statement(op)
	}
}

func (w *writing) statement(op plan.Op) {
	switch op := op.(type) {
	case *plan.Field:
		w.statements(op.Body)
	case *plan.Scalar:
		w.scalar(op.Place.Type, convert(w.at(op.Place), op.Place.Stored, op.Place.Type), op.Name)
	case *plan.Units:
		w.units(op)
	case *plan.Loop:
		w.loop(op)
	case *plan.Call:
		args := append([]string{"w", w.at(op.Place)}, w.arguments(op.Type)...)
		w.line("%s;", call(w.use("write"+op.Type.Struct.Name), args...))
	case *plan.Nested:
		table := w.use(tableName(op.Type.Group, op.Type.Tag != nil))
		w.line("%s;", call(table+".write", "w", w.at(op.Place), w.slots[op.Type.Tag]))
	case *plan.Extern:
		w.line("%s.%s.write(w, %s);", w.use("externs"), op.Type.Name, w.at(op.Place))
	case *plan.Scope:
		w.scope(op)
	case *plan.Length:
		w.measure(op)
	case *plan.Expect:
		w.expect(op)
	case *plan.Pad:
		w.line("w.pad(%d);", op.Bits)
	case *plan.Align:
		w.line("w.align();")
	case *plan.Sized:
		w.sized(op)
	case *plan.Inflate:
		w.compressed(op)
	case *plan.Checksum:
		end := w.local("end_" + op.Name)
		w.line("const %s = w.beginChecksum(%s);", end, checksum(op.Checksum))
		w.statements(op.Body)
		w.line("%s();", end)
	case *plan.Guard:
		w.guard(op)
	case *plan.Optional:
		w.line("w.bit(%s !== undefined);", w.at(op.Place))
		w.onlyIf(w.at(op.Place)+" !== undefined", op.Body)
	case *plan.Default:
		w.onlyIf(listed("w.flag(", []string{w.differs(w.at(op.Place), op.Place.Stored, op.Value)}, ")"), op.Body)
	case *plan.IfMore:
		w.ifPresent(op)
	case *plan.If:
		w.branch(op, w.statements)
	case *plan.Switch:
		w.cases(op, w.statements)
	case *plan.Recall, *plan.Remember, *plan.Select, *plan.Continue: // These are for readers alone.
	}
}

// lines returns the statements for ops without indentation, so that they can be part of another.
func (w *writing) lines(ops plan.Ops) string {
	return w.capture("", func() { w.statements(ops) })
}

func (w *writing) onlyIf(condition string, ops plan.Ops) {
	body := w.lines(ops)
	if line := "if (" + condition + ") " + body; len(line) <= lineWidth && !strings.Contains(line, "\n") {
		w.line("%s", line)
	} else {
		w.line("if (%s) {\n%s\n}", condition, body)
	}
}

func (w *writing) ifPresent(op *plan.IfMore) {
	switch {
	case op.Flag == nil:
		w.statements(op.Body)
	case w.shape.hasFlag(op.Flag):
		w.onlyIf(w.refer("m")+"."+flagName(op.Flag), op.Body)
	default:
		w.present[op.Flag.Name] = true
		w.onlyIf(w.refer("m")+"."+camel(op.Flag.Name)+" !== undefined", op.Body)
		delete(w.present, op.Flag.Name)
	}
}

// differs returns the test of whether a value is other than its default.
func (w *writing) differs(code string, t schema.Type, v schema.Value) string {
	parts, isStruct := v.([]schema.Value)
	if !isStruct {
		if float, ok := t.(*schema.Float); ok && float.Bits == 32 && v != 0.0 {
			code = "Math.fround(" + code + ")"
		}
		return code + " !== " + w.value(t, v)
	}
	tests := make([]string, len(parts))
	for i, field := range t.(*schema.StructRef).Struct.Body.Fields() {
		tests[i] = w.differs(code+"."+camel(field.Name), field.Type, parts[i])
	}
	if len(tests) == 0 {
		return "false"
	}
	return strings.Join(tests, " || ")
}

func (w *writing) scalar(t schema.Type, value, name string) {
	method, width, order := scalarMethod(t)
	w.line("%s;", call("w."+method, value, width, quote(name), order))
}

func (w *writing) expect(op *plan.Expect) {
	if op.Bytes == "" {
		w.scalar(op.Type, decimal(op.Type, op.Value), op.Name)
		return
	}
	w.line("w.literal(%s);%s", literal(op.Bytes), tagNote(op)+when(op.Tags == nil, " // "+op.Name))
}

// callback returns a function that writes the value at a place.
func (w *writing) callback(p *plan.Place, parameter string, ops plan.Ops) string {
	parameter = w.local(parameter)
	w.items[p] = parameter
	body := w.lines(ops)
	delete(w.items, p)
	delete(w.taken, parameter)
	if function, ok := strings.CutSuffix(body, "(w, "+parameter+");"); ok && w.homes[function] != "" {
		return function
	}
	return arrow("(w, "+parameter+")", body)
}

func arrow(parameters, body string) string {
	if strings.Contains(body, "\n") || strings.HasPrefix(body, "if ") {
		return parameters + " => {\n" + body + "\n}"
	}
	return parameters + " => " + strings.TrimSuffix(body, ";")
}

func (w *writing) scope(op *plan.Scope) {
	var p *plan.Place
	switch inner := op.Body[0].(type) {
	case *plan.Call:
		p = inner.Place
	case *plan.Nested:
		p = inner.Place
	case *plan.Extern:
		p = inner.Place
	default:
	}
	if op.Item != nil { // The list names its items.
		w.statements(op.Body)
		return
	}
	value := w.at(p)
	w.line("%s;", call("w.field", value, quote(op.Name), w.callback(p, "value", op.Body)))
}

// mark declares a variable that holds the writer's position.
func (w *writing) mark(name string) string {
	variable := w.local(name)
	w.line("const %s = w.position;", variable)
	return variable
}

func (w *writing) guard(op *plan.Guard) {
	if op.Allowed == nil && op.Refused == nil {
		w.statements(op.Body)
		return
	}
	start := w.mark("start")
	w.statements(op.Body)
	if op.Allowed != nil {
		w.line("%s;", call("w.checkTag", append([]string{start}, guardArguments(op)...)...))
	} else {
		w.line("w.refuse(%s, %s, %s);", start, literals(op.Refused), quote(op.Tag.Name))
	}
}

func (w *writing) measure(op *plan.Length) {
	if op.Counted != nil {
		count := w.countAhead(op.Counted)
		w.measures[op.Measure] = grouped(count, " + ")
		w.scalar(op.Type, convert(scaled(count, op.Scale, op.Offset), countType, op.Type), op.Name)
		return
	}
	method, order := "w.reserve", when(op.Type.Little, "true")
	if op.Type.Coding == schema.LEB {
		method, order = "w.reserveLeb", ""
	}
	w.slots[op.Measure] = w.local("set_" + op.Name)
	w.line("const %s = %s;", w.slots[op.Measure], call(method, strconv.Itoa(op.Type.Bits), quote(op.Name), order))
}

// countAhead returns the count of a field that is yet to be written. One that is absent counts as
// empty, since its branch may be taken only if the count is not 0.
func (w *writing) countAhead(p *plan.Place) string {
	value, t := w.at(p), p.Type.(schema.Sequence)
	if !strings.HasPrefix(value, "w.need(") {
		return w.count(value, t)
	}
	property := "m." + camel(p.Field.Name)
	if _, isText := t.(*schema.Text); isText {
		return w.count(property+` ?? ""`, t)
	}
	return "(" + property + "?.length ?? 0)"
}

// count returns how many units or items a value has.
func (w *writing) count(value string, t schema.Sequence) string {
	if text, ok := t.(*schema.Text); ok {
		return scaled(w.encoding(text)+".units("+value+")", 1, text.ExtraUnits())
	}
	if bytes, ok := t.(*schema.Bytes); ok && bytes.UUID {
		return w.fixedCount(t.Span())
	}
	return value + ".length"
}

func scaled(code string, scale, offset int) string {
	if scale != 1 {
		code = fmt.Sprintf("%s * %d", grouped(code, " + "), scale)
	}
	if offset < 0 {
		return fmt.Sprintf("%s - %d", code, -offset)
	}
	return code + when(offset > 0, " + "+strconv.Itoa(offset))
}

func (w *writing) sized(op *plan.Sized) {
	name, method := "start", "w.bytesSince"
	if op.Field != nil {
		name = op.Name + "_start"
	}
	if op.Bound != nil {
		method = "w.endFrame"
	}
	start := w.mark(name)
	w.statements(op.Body)
	w.fillIn(op.Lengths, call(method, start))
}

func (w *writing) compressed(op *plan.Inflate) {
	write := arrow("(w)", w.lines(op.Body))
	w.fillIn(op.Lengths, call(w.wire("writeCompressed"), "w", strconv.Itoa(op.Limit), quote(op.Name), write))
}

// fillIn works out a size once, and gives it to each of the lengths.
func (w *writing) fillIn(lengths []*schema.Measure, size string) {
	if len(lengths) == 0 {
		w.line("%s;", size)
	} else if len(lengths) > 1 || strings.Contains(size, "=>") {
		variable := w.local("size")
		w.line("const %s = %s;", variable, size)
		size = variable
	}
	for _, m := range lengths {
		w.line("%s(%s);", w.slots[m], scaled(size, m.Scale, m.Offset))
	}
}

// extent checks the length of a sequence, and writes the count that comes right before it.
func (w *writing) extent(value string, t schema.Sequence, name string) {
	e := t.Span()
	if e.Max != 0 {
		w.line("%s;", call("w.atMost", w.count(value, t), limit(t), quote(name)))
	}
	_, isText := t.(*schema.Text)
	if e.Kind == schema.Prefixed {
		w.scalar(e.Prefix, convert(w.count(value, t), countType, e.Prefix), name)
	} else if e.Kind == schema.FixedCount && !isText {
		w.line("%s;", call("w.exactly", w.count(value, t), w.fixedCount(e), quote(name)))
	}
}

func (w *writing) units(op *plan.Units) {
	value, name, e := w.at(op.Place), quote(op.Name), op.Type.Span()
	if bytes, ok := op.Type.(*schema.Bytes); ok && bytes.UUID {
		w.line("%s;", call("w.uuid", value, name))
		return
	}
	w.extent(value, op.Type, op.Name)
	method, encoding, sentinel := "bytes", "", e.Sentinel
	switch t := op.Type.(type) {
	case *schema.Bits:
		method = "bits"
	case *schema.Text:
		if e.Kind == schema.FixedCount {
			method = "paddedText"
			if t.Terminated {
				method = "terminatedText"
			}
			w.line("%s;", call("w."+method, w.encoding(t), value, w.fixedCount(e), name))
			return
		}
		method, encoding = "text", w.encoding(t)
		if t.Terminated {
			sentinel = strings.Repeat("\x00", t.Encoding.UnitSize())
		}
	}
	if sentinel != "" {
		w.line("%s;", call("w."+method+"Until", encoding, value, literal(sentinel), name))
	} else {
		w.line("%s;", call("w."+method, encoding, value, name))
	}
}

func (w *writing) loop(op *plan.Loop) {
	items, name := w.at(op.Place), quote(op.Name)
	w.extent(items, op.Type, op.Name)
	write := w.callback(op.Item, "item", op.Body)
	if op.Type.Kind == schema.Until {
		w.line("%s;", call("w.listUntil", items, literal(op.Type.Sentinel), name, write))
	} else {
		w.line("%s;", call("w.list", items, name, write))
	}
}
