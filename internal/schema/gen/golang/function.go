package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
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
	reading  bool
	loops    int
}

func (g *generator) function(context string, block schema.Block, params []*schema.Ref) *function {
	f := &function{
		generator: g, locals: newLocals(), context: context,
		fields: map[string]*schema.Field{}, params: map[string]string{}, measures: map[*schema.Measure]string{},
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

func (f *function) field(field *schema.Field) place {
	return place{"m." + f.exported(field.Name), f.goType(f.fields[field.Name].Type)}
}

func (f *function) part(of place, selector string, t schema.Type) place {
	return place{of.expr + selector, f.goType(t)}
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
			return f.count(f.field(e.Count.Target), e.Count.Target.Type.(schema.Sequence))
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

// branches writes an if or a switch, with body for each of its blocks. A switch
// without an else calls noCase, if that is not nil.
func (f *function) branches(stmt schema.Stmt, body func(schema.Block), noCase func(on *schema.Ref)) {
	switch s := stmt.(type) {
	case *schema.If:
		f.line("if %s {", f.expr(s.Cond))
		body(s.Then)
		if len(s.Else) == 1 {
			if next, ok := s.Else[0].(*schema.If); ok {
				f.out.WriteString("} else ")
				f.branches(next, body, noCase)
				return
			}
		}
		if len(s.Else) > 0 {
			f.line("} else {")
			body(s.Else)
		}
	case *schema.Switch:
		f.cases(s, body)
		if s.Cases[len(s.Cases)-1].Values != nil && noCase != nil {
			f.line("default:")
			noCase(s.On)
		}
	}
	f.line("}")
}

func (f *function) cases(s *schema.Switch, body func(schema.Block)) {
	on := f.expr(s.On)
	spans := slices.ContainsFunc(s.Cases, func(c *schema.Case) bool {
		return slices.ContainsFunc(c.Values, func(r schema.Range) bool { return r.Low != r.High })
	})
	if spans || s.Cases[0].Values == nil {
		f.line("switch {")
	} else {
		f.line("switch %s {", on)
	}
	for _, c := range s.Cases {
		values := make([]string, len(c.Values))
		for i, r := range c.Values {
			values[i] = f.number(s.On.Type, r.Low)
		}
		switch {
		case c.Values == nil:
			f.line("default:")
		case spans:
			f.line("case %s:", f.inRanges(on, s.On.Type, c.Values))
		default:
			f.line("case %s:", strings.Join(values, ", "))
		}
		body(c.Body)
	}
}

// A tagRun is tags in a row, which are read or written as one literal.
type tagRun struct {
	literal string
	first   string // its first tag's name
	comment string
}

// takeTags removes the tags at the start of a block.
func takeTags(block schema.Block) (run tagRun, rest schema.Block) {
	var notes []string
	for ; len(block) > 0; block = block[1:] {
		choice, ok := block[0].(*schema.Choice)
		if !ok || choice.Member.Else {
			break
		}
		tag := choice.Group.Tag
		if run.literal += tag.Type.Literal(choice.Member.Tag); run.first == "" {
			run.first = tag.Name
		}
		notes = append(notes, tag.Name+" "+tagValue(tag.Type, choice.Member.Tag))
	}
	if len(run.literal) > 1 {
		run.comment = " // " + strings.Join(notes, ", ")
	}
	return run, block
}

// tagValue spells one-byte tags in hex, as protocol descriptions mostly do.
func tagValue(t *schema.Int, v uint64) string {
	if t.Bits == 8 && !t.Signed {
		return fmt.Sprintf("0x%02x", v)
	}
	return t.Format(v)
}

// otherTags returns the bytes with which a group's else member cannot begin.
func otherTags(g *schema.Group) []string {
	var literals []string
	for _, tag := range g.Tags() {
		literals = append(literals, hexString(g.Tag.Type.Literal(tag)))
	}
	return literals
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
	if method, goType = "Uint", "uint64"; t.Signed {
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
	}
	return "IPv4"
}

// A label names a value in errors: a field, or an item of a list.
type label struct{ name, index string }

// exit returns the call that ends the value's Enter.
func (l label) exit() string {
	if l.index != "" {
		return fmt.Sprintf("ExitItem(%q, %s)", l.name, l.index)
	}
	return fmt.Sprintf("Exit(%q)", l.name)
}

// nests reports whether a value of the type needs Enter and Exit around it, even
// where it is not an item of a list.
func nests(t schema.Type) bool {
	switch t.(type) {
	case *schema.StructRef, *schema.GroupRef, *schema.Extern:
		return true
	}
	return false
}
