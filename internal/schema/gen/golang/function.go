package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// A function is the state of one generated method. Its receiver is m.
type function struct {
	*generator
	locals  locals
	context string                   // the expression for the wire.Context
	fields  map[string]*schema.Field // as the Go struct declares them
	params  map[string]string
	// measures are the variables that hold what a reader has read, or a
	// writer's slots.
	measures map[*schema.Measure]string
	// indexes are the variables of the loops that stand at each item.
	indexes map[*plan.Place]string
	// continuation is the statement that a [plan.Continue] stands for.
	continuation string

	reading, identifying bool
	loops                int
}

func (g *generator) function(context string, block schema.Block, params []*schema.Ref) *function {
	f := &function{
		generator: g, locals: newLocals(), context: context,
		fields: map[string]*schema.Field{}, params: map[string]string{}, measures: map[*schema.Measure]string{},
		indexes: map[*plan.Place]string{},
	}
	for _, field := range block.Fields() {
		f.fields[field.Name] = field
	}
	for _, param := range params {
		f.params[param.Name] = f.locals.take(g.unexported(param.Name))
	}
	return f
}

// signature returns the declarations of a struct's parameters, after a comma.
func (f *function) signature(params []*schema.Ref) string {
	var text strings.Builder
	for _, param := range params {
		fmt.Fprintf(&text, ", %s %s", f.params[param.Name], f.goType(param.Type))
	}
	return text.String()
}

// arguments returns the values of a struct's parameters, after a comma.
func (f *function) arguments(t *schema.StructRef) string {
	var text strings.Builder
	for i, arg := range t.Args {
		code := f.expr(arg)
		if ref, ok := arg.(*schema.Ref); ok {
			code = convert(code, f.refType(ref), f.goType(t.Struct.Params[i].Type))
		}
		text.WriteString(", " + code)
	}
	return text.String()
}

// A place is a Go expression for a value, with the Go type that it has there.
type place struct{ expr, goType string }

// at returns the expression for a place of the plan.
func (f *function) at(p *plan.Place) place {
	expr := "m"
	if p.Of != nil {
		expr = f.at(p.Of).expr
	}
	switch p.Kind {
	case plan.InField:
		expr += "." + f.exported(p.Field.Name)
	case plan.InList:
		expr += "[" + f.indexes[p] + "]"
	case plan.InOptional:
		expr += ".Value"
	}
	return place{expr, f.goType(p.Stored)}
}

// isWidened reports whether an integer is kept in a wider Go type, which another branch needs.
func isWidened(p *plan.Place) bool {
	return intType(schema.IntOf(p.Type)) != intType(schema.IntOf(p.Stored))
}

// loop names the index of a loop, and runs body to write it.
func (f *function) loop(body func(index string)) {
	index := []string{"i", "j", "k"}[f.loops%3] + strings.Repeat("2", f.loops/3)
	if f.locals[index] { // the schema has a name like that
		index = f.locals.take(index)
	}
	f.locals[index] = true
	f.loops++
	body(index)
	f.loops--
	delete(f.locals, index)
}

func (f *function) refType(ref *schema.Ref) string {
	switch {
	case ref.Count != nil:
		return "int"
	case ref.Param:
		return f.goType(ref.Type)
	}
	return f.goType(f.fields[ref.Name].Type)
}

func (f *function) expr(e schema.Expr) string {
	switch e := e.(type) {
	case *schema.Ref:
		switch {
		case e.Param:
			return f.params[e.Name]
		case e.Count != nil && f.reading:
			return f.measures[e.Count]
		case e.Count != nil:
			return f.count(place{expr: "m." + f.exported(e.Count.Target.Name)}, e.Count.Target.Type.(schema.Sequence))
		}
		return "m." + f.exported(e.Name)
	case *schema.Feature:
		return fmt.Sprintf("%s.Version.AtLeast(%s)", f.context, f.feature(e))
	case *schema.Number:
		if schema.IntOf(e.Type) == nil {
			return e.String()
		}
		return f.number(e.Type, e.Value)
	case *schema.Compare:
		if e.Op == "has" {
			return fmt.Sprintf("%s&%s != 0", f.expr(e.Ref), f.number(e.Ref.Type, e.Value))
		}
		return fmt.Sprintf("%s %s %s", f.expr(e.Ref), e.Op, f.number(e.Ref.Type, e.Value))
	case *schema.In:
		return f.inRanges(f.expr(e.Ref), e.Ref.Type, e.Values)
	case *schema.Not:
		return "!" + grouped(f.expr(e.Cond), " ")
	case *schema.Logic:
		if e.And {
			return grouped(f.expr(e.Left), "||") + " && " + grouped(f.expr(e.Right), "||")
		}
		return f.expr(e.Left) + " || " + f.expr(e.Right)
	}
	panic(fmt.Sprintf("golang: unexpected expression %T", e))
}

// grouped puts code in parentheses if it holds an operator that binds too weakly.
func grouped(code, weak string) string {
	if strings.Contains(code, weak) {
		return "(" + code + ")"
	}
	return code
}

// count returns the expression for what a count of the sequence holds.
func (f *function) count(v place, t schema.Sequence) string {
	switch t := t.(type) {
	case *schema.Text:
		return scaled(encodingName(t.Encoding)+".Units("+v.expr+")", 1, t.ExtraUnits())
	case *schema.Bits:
		return v.expr + ".Len"
	}
	return "len(" + v.expr + ")"
}

func scaled(code string, scale, offset int) string {
	if scale != 1 {
		code = fmt.Sprintf("%s*%d", grouped(code, "+"), scale)
	}
	if offset != 0 {
		code += fmt.Sprintf("%+d", offset)
	}
	return code
}

// scope writes the ops of a scope between the Enter and the Exit of a reader or a writer.
func (f *function) scope(cursor string, op *plan.Scope, body func(plan.Ops)) {
	f.line("%s.Enter()", cursor)
	body(op.Body)
	if op.Item != nil {
		f.line("%s.ExitItem(%q, %s)", cursor, op.Name, f.indexes[op.Item])
	} else {
		f.line("%s.Exit(%q)", cursor, op.Name)
	}
}

// ifPresent writes the ops that a message has unless a flag says that it ends before them.
func (f *function) ifPresent(op *plan.IfMore, body func(plan.Ops)) {
	if op.Flag == nil {
		body(op.Body)
		return
	}
	f.line("if m.%s {", f.presence(op.Flag))
	body(op.Body)
	f.line("}")
}

// branch writes an if, with body for each of its arms.
func (f *function) branch(op *plan.If, body func(plan.Ops)) {
	f.line("if %s {", f.expr(op.Cond))
	body(op.Then)
	if len(op.Else) == 1 {
		if next, ok := op.Else[0].(*plan.If); ok {
			f.out.WriteString("} else ")
			f.branch(next, body)
			return
		}
	}
	if len(op.Else) > 0 {
		f.line("} else {")
		body(op.Else)
	}
	f.line("}")
}

// cases writes a switch, with body for each of its arms. For a value that has none the cursor
// fails, if one is named.
func (f *function) cases(op *plan.Switch, body func(plan.Ops), cursor string) {
	on := f.expr(op.On)
	spans := slices.ContainsFunc(op.Cases, func(c plan.Case) bool {
		return slices.ContainsFunc(c.Values, func(r schema.Range) bool { return r.Low != r.High })
	})
	if spans || op.Cases[0].Values == nil {
		f.line("switch {")
	} else {
		f.line("switch %s {", on)
	}
	for _, c := range op.Cases {
		values := make([]string, len(c.Values))
		for i, r := range c.Values {
			values[i] = f.number(op.On.Type, r.Low)
		}
		switch {
		case c.Values == nil:
			f.line("default:")
		case spans:
			f.line("case %s:", f.inRanges(on, op.On.Type, c.Values))
		default:
			f.line("case %s:", strings.Join(values, ", "))
		}
		body(c.Body)
	}
	if op.Cases[len(op.Cases)-1].Values != nil && cursor != "" {
		f.line("default:\n%s.Fail(%q, wire.NoLayout(%s))", cursor, op.On.Name, on)
	}
	f.line("}")
}

// tagComment names the tags in a literal of several bytes.
func tagComment(op *plan.Expect) string {
	if op.Tags == nil || len(op.Bytes) == 1 {
		return ""
	}
	notes := make([]string, len(op.Tags))
	for i, step := range op.Tags {
		notes[i] = gen.TagNote(step)
	}
	return " // " + strings.Join(notes, ", ")
}

// lowBits returns the bits of a constant that does not fill whole bytes.
func lowBits(op *plan.Expect) uint64 { return op.Value & (1<<op.Type.Bits - 1) }

// allowedTags returns the arguments with which wire checks a tag against its ranges.
func allowedTags(op *plan.Guard) string {
	t := op.Tag.Type
	arguments := fmt.Sprintf("%d, %t, %q", t.Bits, t.Little, op.Tag.Name)
	for _, bound := range op.Allowed.Bounds() {
		arguments += ", " + gen.TagValue(t, bound)
	}
	return arguments
}

// checksum returns the expression for a [wire.Checksum].
func checksum(op *plan.Checksum) string {
	c := op.Wire()
	return fmt.Sprintf("wire.Checksum{Bits: %d,%s%s Field: %q}",
		c.Bits, flag("Little", c.Little), flag("Trailing", c.Trailing), c.Field)
}

// flag returns a member of a struct literal, unless it is false.
func flag(name string, set bool) string {
	if set {
		return " " + name + ": true,"
	}
	return ""
}

// machineInt returns the name of wire's method for an integer of 8, 16, 32 or
// 64 bits, such as U16BE, or "" for any other.
func machineInt(t *schema.Int) string {
	switch {
	case t.Coding != schema.Fixed || t.Bits != schema.StorageBits(t):
		return ""
	case t.Bits == 8:
		return "U8"
	}
	return fmt.Sprintf("U%d%s", t.Bits, byteOrder(t.Little))
}

func byteOrder(little bool) string {
	if little {
		return "LE"
	}
	return "BE"
}

// oddInt returns the name of wire's method for any other fixed integer, and the
// Go type that it takes or gives.
func oddInt(t *schema.Int) (method, goType string) {
	method, goType = "Uint", "uint64"
	if t.Signed {
		method, goType = "Int", "int64"
	}
	if t.Little {
		method += "LE"
	}
	return method, goType
}

// scalarMethod returns the name of wire's method for a bool, float or address.
func scalarMethod(t schema.Type) string {
	switch t := t.(type) {
	case *schema.Bool:
		if t.Bits == 1 {
			return "Bit"
		}
		return "Bool"
	case *schema.Float:
		return fmt.Sprintf("F%d%s", t.Bits, byteOrder(t.Little))
	case *schema.IPv4:
		if t.Reversed {
			return "IPv4LE"
		}
	default:
	}
	return "IPv4"
}
