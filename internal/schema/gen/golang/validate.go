package golang

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// validRange returns what an integer type's valid values are called, or "" if
// all are valid.
func validRange(t schema.Type) string {
	if enum, ok := t.(*schema.Enum); ok && enum.Checked {
		return enum.Name
	}
	if base := schema.IntOf(t); base != nil && base.Valid != nil {
		return base.Valid.Format(base)
	}
	return ""
}

// anyField reports whether a field of the block, or of a struct within it,
// passes the test.
func anyField(block schema.Block, test func(schema.Type) bool) bool {
	for stmt := range block.All() {
		if field, ok := stmt.(*schema.Field); ok {
			t := schema.Innermost(field.Type)
			if ref, ok := t.(*schema.StructRef); test(t) || ok && anyField(ref.Struct.Body, test) {
				return true
			}
		}
	}
	return false
}

func isGroup(t schema.Type) bool {
	_, ok := t.(*schema.GroupRef)
	return ok
}

func hasRanges(block schema.Block) bool {
	return anyField(block, func(t schema.Type) bool { return isGroup(t) || validRange(t) != "" })
}

// checksRanges is hasRanges for ops.
func checksRanges(ops plan.Ops) bool {
	for op := range ops.All() {
		if field, ok := op.(*plan.Field); ok && hasRanges(schema.Block{field.Field}) {
			return true
		}
	}
	return false
}

func (f *function) validate(ops plan.Ops) {
	for _, op := range ops {
		if !checksRanges(plan.Ops{op}) {
			continue
		}
		switch op := op.(type) {
		case *plan.Field:
			f.validateValue(f.at(op.Place).expr, op.Type, op.Name, nil)
		case *plan.IfMore:
			f.ifPresent(op, f.validate)
		case *plan.If:
			f.branch(op, f.validate)
		case *plan.Switch:
			f.cases(op, f.validate, "")
		default: // A frame around fields does not change their values.
			for _, body := range plan.Within(op) {
				f.validate(body)
			}
		}
	}
}

func (f *function) validateValue(x string, t schema.Type, name string, indexes []string) {
	path := strings.Join(append([]string{fmt.Sprintf("%q", name)}, indexes...), ", ")
	switch t := t.(type) {
	case *schema.List:
		f.loop(func(i string) {
			f.line("for %s := range %s {", i, x)
			f.validateValue(x+"["+i+"]", t.Elem, name, append(indexes, i))
		})
	case *schema.Optional:
		f.line("if %s.Present {", x)
		f.validateValue(x+".Value", t.Elem, name, indexes)
	case *schema.StructRef:
		f.line("if err := %s.validate(c%s); err != nil {\nreturn wire.Within(err, %s)", x, f.arguments(t), path)
	case *schema.GroupRef:
		f.line("if err := wire.Validate(%s, c); err != nil {\nreturn wire.Within(err, %s)", x, path)
	default:
		test := "!" + x + ".Valid()"
		if enum, ok := t.(*schema.Enum); t == schema.Type(schema.IntOf(t)) || ok && !enum.Checked {
			test = f.outsideRanges(x, schema.IntOf(t))
		}
		f.line("if %s {\nreturn wire.OutOfRange(%s, %q, %s)", test, x, validRange(t), path)
	}
	f.line("}")
}
