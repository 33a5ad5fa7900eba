package csharp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// A method is the state of one generated method, whether that reads or writes.
type method struct {
	*generator
	owner   string // the name of the class
	cursor  string // "r" or "w"
	context string // the expression for the Context
	locals  locals
	indexes []string // of the loops, the innermost last

	fields map[string]*schema.Field // as the class declares them
	// variables hold parameters, and fields that no property does.
	variables map[string]string
	// items are the expressions for the items at which loops stand, and present has the variable
	// that holds the value of each optional.
	items, present map[*plan.Place]string
	// measures are the variables that hold what a reader has read, or a writer's slots.
	measures map[*schema.Measure]string
}

func (g *generator) method(owner, cursor string, block schema.Block, params []*schema.Ref) *method {
	m := &method{
		generator: g, owner: owner, cursor: cursor, context: cursor + ".Context",
		locals: locals{"b": true, "connection": true, "context": true, "output": true, "r": true, "w": true},
		fields: map[string]*schema.Field{}, variables: map[string]string{},
		items: map[*plan.Place]string{}, present: map[*plan.Place]string{}, measures: map[*schema.Measure]string{},
	}
	for _, field := range block.Fields() {
		m.fields[field.Name] = field
	}
	for _, param := range params {
		m.variables[param.Name] = m.locals.take(param.Name)
	}
	return m
}

// signature returns the declarations of the cursor and of a struct's parameters.
func (m *method) signature(params []*schema.Ref) string {
	list := []string{"ref " + m.wire(map[string]string{"r": "Reader", "w": "Writer"}[m.cursor]) + " " + m.cursor}
	for _, param := range params {
		list = append(list, m.csType(param.Type)+" "+m.variables[param.Name])
	}
	return strings.Join(list, ", ")
}

// arguments returns the cursor and the values of a struct's parameters.
func (m *method) arguments(t *schema.StructRef) string {
	list := []string{"ref " + m.cursor}
	for i, arg := range t.Args {
		code, paramType := m.expr(arg), t.Struct.Params[i].Type
		if ref, ok := arg.(*schema.Ref); ok && schema.IntOf(paramType) != nil {
			code = m.ref(ref).storedAs(paramType)
		}
		list = append(list, code)
	}
	return strings.Join(list, ", ")
}

func (m *method) field(name string) string {
	if variable, ok := m.variables[name]; ok {
		return variable
	}
	return property(m.owner, name)
}

// at returns the expression for a place.
func (m *method) at(p *plan.Place) string {
	switch {
	case p.Kind == plan.InList:
		return m.items[p]
	case p.Kind == plan.InOptional:
		return m.present[p.Of]
	case p.Of == nil:
		return m.field(p.Field.Name)
	}
	return m.at(p.Of) + "." + property(p.Of.Type.String(), p.Field.Name)
}

// nameOf returns the name of the field that a place is, or is a part of.
func nameOf(p *plan.Place) string {
	for p.Kind != plan.InField {
		p = p.Of
	}
	return p.Field.Name
}

// loop prints a for statement, whose condition is given with %[1]s for the index.
func (m *method) loop(condition string, body func(index string)) {
	index := m.locals.take([]string{"i", "j", "k"}[len(m.indexes)%3])
	m.indexes = append(m.indexes, index)
	m.block(fmt.Sprintf("for (int %[1]s = 0; "+condition+"; %[1]s++)", index), func() { body(index) })
	m.indexes = m.indexes[:len(m.indexes)-1]
	delete(m.locals, index)
}

// scope prints a body between the calls that put its name into the paths of errors.
func (m *method) scope(op *plan.Scope, body func(plan.Ops)) {
	m.Line("%s.Enter();", m.cursor)
	body(op.Body)
	if op.Item != nil {
		m.Line("%s.Exit(%q, %s);", m.cursor, op.Name, m.indexes[len(m.indexes)-1])
	} else {
		m.Line("%s.Exit(%q);", m.cursor, op.Name)
	}
}

// count returns the expression for what a count of the sequence holds.
func (m *method) count(code string, t schema.Type) string {
	if text, ok := t.(*schema.Text); ok {
		return scaled(m.charset(text.Encoding)+".Units("+code+")", 1, text.ExtraUnits())
	}
	return code + ".Length"
}

func scaled(code string, scale, offset int) string {
	if scale != 1 {
		code = fmt.Sprintf("%s * %dL", grouped(code, "+"), scale)
	}
	switch {
	case offset > 0:
		return fmt.Sprintf("%s + %d", code, offset)
	case offset < 0:
		return fmt.Sprintf("%s - %d", code, -offset)
	}
	return code
}

func (m *method) ref(ref *schema.Ref) typed {
	switch {
	case ref.Param:
		return m.operand(m.field(ref.Name), ref.Type)
	case ref.Count == nil:
		return m.operand(m.field(ref.Name), m.fields[ref.Name].Type)
	case m.cursor == "r":
		return typed{m.measures[ref.Count], "int"}
	}
	target := ref.Count.Target
	return typed{grouped(m.count(m.field(target.Name), target.Type), "+"), "int"}
}

func (m *method) expr(e schema.Expr) string {
	switch e := e.(type) {
	case *schema.Ref:
		return m.ref(e).code
	case *schema.Feature:
		return m.atLeast(m.context, e)
	case *schema.Number:
		if schema.IntOf(e.Type) == nil {
			return e.String()
		}
		return m.number(e.Type, e.Value)
	case *schema.Compare:
		if e.Op == "has" {
			return fmt.Sprintf("(%s & %s) != 0", m.expr(e.Ref), m.number(e.Ref.Type, e.Value))
		}
		return fmt.Sprintf("%s %s %s", m.expr(e.Ref), e.Op, m.number(e.Ref.Type, e.Value))
	case *schema.In:
		return m.within(m.expr(e.Ref), e.Ref.Type, e.Values)
	case *schema.Not:
		return "!" + grouped(m.expr(e.Cond), " ")
	case *schema.Logic:
		if e.And {
			return grouped(m.expr(e.Left), "||") + " && " + grouped(m.expr(e.Right), "||")
		}
		return m.expr(e.Left) + " || " + m.expr(e.Right)
	}
	panic(fmt.Sprintf("csharp: unexpected expression %T", e))
}

func (g *generator) atLeast(context string, f *schema.Feature) string {
	return context + ".Version.AtLeast(" + g.static(featureName(f)) + ")"
}

// within tests whether a number is in a set. It uses no pattern, since C# refuses those that
// overlap or always match, which a schema may well have.
func (g *generator) within(code string, t schema.Type, values schema.Ranges) string {
	if len(values) == 0 {
		return "false"
	}
	tests := make([]string, len(values))
	for i, r := range values {
		tests[i] = code + " == " + g.number(t, r.Low)
		if r.Low != r.High {
			tests[i] = fmt.Sprintf("%[1]s >= %[2]s && %[1]s <= %[3]s", code, g.number(t, r.Low), g.number(t, r.High))
		}
	}
	return strings.Join(tests, " || ")
}

func (m *method) branch(op *plan.If, body func(plan.Ops)) {
	for keyword := "if"; ; keyword = "else if" {
		m.block(keyword+" ("+m.expr(op.Cond)+")", func() { body(op.Then) })
		next, chained := only[*plan.If](op.Else)
		if !chained {
			break
		}
		op = next
	}
	if len(op.Else) > 0 {
		m.block("else", func() { body(op.Else) })
	}
}

// only returns the op of a list that has just one, if it is of that type.
func only[T plan.Op](ops plan.Ops) (op T, ok bool) {
	if len(ops) == 1 {
		op, ok = ops[0].(T)
	}
	return op, ok
}

// choose prints a switch statement or, for cases with ranges, a chain of ifs.
func (m *method) choose(op *plan.Switch, body func(plan.Ops)) {
	on, cases := m.expr(op.On), op.Cases
	otherwise := func() { m.Line("%s.NoLayout(%s, %q);", m.cursor, on, op.On.Name) }
	if last := cases[len(cases)-1]; last.Values == nil {
		cases, otherwise = cases[:len(cases)-1], func() { body(last.Body) }
	}
	if slices.ContainsFunc(cases, hasRange) {
		keyword := "if"
		for _, c := range cases {
			m.block(keyword+" ("+m.within(on, op.On.Type, c.Values)+")", func() { body(c.Body) })
			keyword = "else if"
		}
		m.block("else", otherwise)
		return
	}
	m.block("switch ("+on+")", func() {
		for _, c := range cases {
			var values []string
			for _, r := range c.Values {
				values = append(values, m.number(op.On.Type, r.Low))
			}
			m.section("case "+strings.Join(values, " or "), func() { body(c.Body) })
		}
		m.section("default", otherwise)
	})
}

func hasRange(c plan.Case) bool {
	return slices.ContainsFunc(c.Values, func(r schema.Range) bool { return r.Low != r.High })
}

// section prints one part of a switch statement.
func (g *generator) section(label string, body func()) {
	g.Line("%s:", label)
	g.Indented(func() {
		body()
		g.Line("break;")
	})
}

// wordMethod returns the name of the run time's method for a scalar of a machine's width, such
// as U16BE, or "" for any other integer.
func wordMethod(t schema.Type) string {
	word := plan.WordOf(t)
	order := map[bool]string{false: "BE", true: "LE"}[word.Little]
	switch t.(type) {
	case *schema.Bool:
		return map[int]string{1: "Bit", 8: "Bool"}[word.Bits]
	case *schema.Float:
		return fmt.Sprintf("F%d%s", word.Bits, order)
	case *schema.IPv4:
		return "IPv4" + order
	default:
	}
	switch {
	case word.Coding != schema.Fixed || word.Bits != schema.StorageBits(word):
		return ""
	case word.Bits == 8:
		return "U8"
	}
	return fmt.Sprintf("U%d%s", word.Bits, order)
}

// wordType returns the type that the [wordMethod] of an integer takes or gives.
func wordType(t *schema.Int) string { return intType(&schema.Int{Bits: t.Bits}) }

// oddMethod returns the name of the run time's method for any fixed integer, and the type that
// it takes or gives.
func oddMethod(t *schema.Int) (name, csType string) {
	name, csType = "UInt", "ulong"
	if t.Signed {
		name, csType = "Int", "long"
	}
	if t.Little {
		name += "LE"
	}
	return name, csType
}

func checksumValue(c *schema.Checksum) string {
	return fmt.Sprintf("new(%q, %d, Little: %t, Trailing: %t)", c.Name, c.Type.Bits, c.Type.Little, c.Trailing)
}

// tagComment names the tags that a constant stands for, unless the constant shows that plainly.
func tagComment(op *plan.Expect) string {
	if len(op.Tags) == 0 || len(op.Bytes) <= 1 {
		return ""
	}
	tags := make([]string, len(op.Tags))
	for i, step := range op.Tags {
		tags[i] = gen.TagNote(step)
	}
	return " // " + strings.Join(tags, ", ")
}

// lowBits returns the value of a constant that is not whole bytes, as it lies on the wire.
func lowBits(op *plan.Expect) uint64 { return op.Value & (1<<op.Type.Bits - 1) }
