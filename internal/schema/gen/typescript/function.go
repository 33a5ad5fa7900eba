package typescript

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// A function is a reader or a writer being printed.
type function struct {
	*module
	shape  shape
	params []*schema.Ref
	// cursor is "r" in a reader, whose fields are variables, and "w" in a writer, which has them in m.
	cursor string

	taken     map[string]bool
	variables map[string]string // for fields and parameters, by their names in the schema
	measures  map[*schema.Measure]string
	items     map[*plan.Place]string
	// used has the variables that have been read so far.
	used map[string]bool
}

func (m *module) function(s shape, params []*schema.Ref) *function {
	f := &function{
		module: m, shape: s, params: params, taken: map[string]bool{}, variables: map[string]string{},
		measures: map[*schema.Measure]string{}, items: map[*plan.Place]string{}, used: map[string]bool{},
	}
	for _, param := range params {
		f.variables[param.Name] = f.local(param.Name)
	}
	return f
}

// local returns a variable's name that hides nothing.
func (f *function) local(name string) string {
	name = camel(name)
	if slices.Contains(keywords, name) || f.homes[name] != "" {
		name += "Value"
	}
	unique := name
	for i := 2; f.taken[unique]; i++ {
		unique = name + strconv.Itoa(i)
	}
	f.taken[unique] = true
	return unique
}

// refer notes that a variable is read, and returns it.
func (f *function) refer(variable string) string {
	f.used[variable] = true
	return variable
}

// capture returns the lines that body prints, instead of printing them.
func (m *module) capture(indent string, body func()) string {
	outer := m.out
	defer func() { m.out = outer }()
	m.out = &gen.Printer{Indent: indent}
	body()
	return strings.TrimSuffix(m.out.String(), "\n")
}

// define prints a function. A parameter that its body does not use starts with an underscore.
func (f *function) define(name string, leading []string, result string, body func()) {
	text := f.capture("\t", body)
	parameters := slices.Clone(leading)
	for _, param := range f.params {
		parameters = append(parameters, f.variables[param.Name]+": "+f.typeName(param.Type))
	}
	for i, parameter := range parameters {
		variable, _, _ := strings.Cut(parameter, ":")
		if !f.used[variable] && (variable != f.cursor || !strings.Contains(text, variable+".")) {
			parameters[i] = "_" + parameter
		}
	}
	f.line("\n%s {", listed("export function "+name+"(", parameters, "): "+result))
	f.body(text)
}

// body prints the captured lines of a function, and closes it.
func (m *module) body(text string) {
	for line := range strings.Lines(text) {
		m.out.Verbatim(strings.TrimSuffix(line, "\n"))
	}
	m.line("}")
}

// typeOf returns the type of what holds a value that a condition tests.
func (f *function) typeOf(ref *schema.Ref) schema.Type {
	switch {
	case ref.Count != nil:
		return countType
	case ref.Param:
		return ref.Type
	}
	return f.shape.field(ref.Name).Type
}

// ref returns a value that a condition tests. A field that is not there counts as 0.
func (f *function) ref(ref *schema.Ref) string {
	switch {
	case ref.Count != nil:
		return f.refer(f.measures[ref.Count])
	case ref.Param:
		return f.refer(f.variables[ref.Name])
	}
	field := f.shape.field(ref.Name)
	code := f.refer(f.variables[ref.Name])
	if f.cursor != "r" {
		code = f.refer("m") + "." + camel(ref.Name)
	}
	if !f.shape.mayLack(field) {
		return code
	}
	if f.cursor != "r" && field.Initial() != nil {
		return "(" + code + " ?? " + f.value(field.Type, field.Initial()) + ")"
	}
	return "(" + code + " ?? " + f.integer(field.Type, 0) + ")"
}

func (f *function) expr(e schema.Expr) string {
	switch e := e.(type) {
	case *schema.Ref:
		return f.ref(e)
	case *schema.Feature:
		return f.cursor + ".atLeast(" + f.use(featureName(e)) + ")"
	case *schema.Number:
		return f.integer(e.Type, e.Value)
	case *schema.Compare:
		return f.comparison(e)
	case *schema.In:
		return f.among(e.Ref, e.Values)
	case *schema.Not:
		return "!" + grouped(f.expr(e.Cond), " ")
	case *schema.Logic:
		if e.And {
			return grouped(f.expr(e.Left), " || ") + " && " + grouped(f.expr(e.Right), " || ")
		}
		return grouped(f.expr(e.Left), " && ") + " || " + grouped(f.expr(e.Right), " && ")
	}
	panic(fmt.Sprintf("typescript: unexpected expression %T", e))
}

func (f *function) comparison(e *schema.Compare) string {
	value, t := f.ref(e.Ref), f.typeOf(e.Ref)
	switch e.Op {
	case "has":
		if schema.IntOf(t).Bits > 32 { // A number's & sees only 32 bits.
			wide := &schema.Int{Bits: 64, Signed: schema.IntOf(t).Signed}
			return fmt.Sprintf("(%s & %s) !== 0n", convert(value, t, wide), hexadecimal(wide, e.Value))
		}
		return fmt.Sprintf("(%s & %s) !== 0", value, f.integer(t, e.Value))
	case "==", "!=":
		return fmt.Sprintf("%s %s= %s", value, e.Op, f.integer(t, e.Value))
	}
	return fmt.Sprintf("%s %s %s", value, e.Op, f.integer(t, e.Value))
}

func (f *function) among(ref *schema.Ref, values schema.Ranges) string {
	value, t := f.ref(ref), f.typeOf(ref)
	tests := make([]string, len(values))
	for i, r := range values {
		tests[i] = value + " === " + f.integer(t, r.Low)
		if r.Low != r.High {
			tests[i] = fmt.Sprintf("%[1]s >= %[2]s && %[1]s <= %[3]s", value, f.integer(t, r.Low), f.integer(t, r.High))
			tests[i] = when(len(values) > 1, "(") + tests[i] + when(len(values) > 1, ")")
		}
	}
	return strings.Join(tests, " || ")
}

// arguments returns the values of a struct's parameters.
func (f *function) arguments(t *schema.StructRef) (args []string) {
	for i, arg := range t.Args {
		code, wanted := f.expr(arg), t.Struct.Params[i].Type
		switch arg := arg.(type) {
		case *schema.Ref:
			code = convert(code, f.typeOf(arg), wanted)
		case *schema.Number:
			code = f.integer(wanted, arg.Value)
		default:
		}
		args = append(args, code)
	}
	return args
}

// branch prints an if. One without a condition chooses by the sender: see [layoutOf].
func (f *function) branch(op *plan.If, body func(plan.Ops)) {
	for keyword := "if"; ; keyword = "} else if" {
		if op.Cond == nil {
			f.line(`%s (%s.from === "client") {`, keyword, f.cursor)
		} else {
			f.line("%s (%s) {", keyword, f.expr(op.Cond))
		}
		body(op.Then)
		if len(op.Else) != 1 {
			break
		}
		next, chains := op.Else[0].(*plan.If)
		if !chains {
			break
		}
		op = next
	}
	if len(op.Else) > 0 {
		f.line("} else {")
		body(op.Else)
	}
	f.line("}")
}

// cases prints a switch as a chain of ifs, which can test ranges and gives each arm a scope.
func (f *function) cases(op *plan.Switch, body func(plan.Ops)) {
	keyword := "if"
	for _, c := range op.Cases {
		if c.Values == nil {
			f.otherwise(keyword, c.Body, body)
			return
		}
		f.line("%s (%s) {", keyword, f.among(op.On, c.Values))
		body(c.Body)
		keyword = "} else if"
	}
	f.line("} else {\nthrow %s.error(\"malformed\", `there is no layout for ${%s}`, %s);\n}",
		f.cursor, f.ref(op.On), quote(op.On.Name))
}

func (f *function) otherwise(keyword string, ops plan.Ops, body func(plan.Ops)) {
	if keyword == "if" {
		body(ops)
		return
	}
	if len(ops) > 0 {
		f.line("} else {")
		body(ops)
	}
	f.line("}")
}

// fixedCount spells the number of units of a fixed extent.
func (f *function) fixedCount(e *schema.Extent) string {
	if e.Const != nil {
		return f.use(constName(e.Const))
	}
	return strconv.Itoa(e.N)
}

func (m *module) encoding(t *schema.Text) string { return m.wire(t.EncodingName()) }

// tagNote names the tags that an op stands for, where their bytes do not speak for themselves.
func tagNote(op *plan.Expect) string {
	if len(op.Tags) < 2 {
		return ""
	}
	notes := make([]string, len(op.Tags))
	for i, step := range op.Tags {
		notes[i] = gen.TagNote(step)
	}
	return " // " + strings.Join(notes, ", ")
}

// guardArguments are those that the reader's and the writer's checkTag share.
func guardArguments(op *plan.Guard) []string {
	t := op.Tag.Type
	return []string{ranges(op.Allowed), strconv.Itoa(t.Bits), quote(op.Tag.Name), when(t.Little, "true")}
}
