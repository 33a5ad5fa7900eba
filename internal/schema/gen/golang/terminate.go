package golang

import (
	"github.com/retrowire/retrowire/internal/schema"
)

// keepsUnitForNUL reports whether a type is text that can be read with one unit more than can be written.
func keepsUnitForNUL(t schema.Type) bool {
	text, ok := t.(*schema.Text)
	return ok && text.Terminated && text.Kind == schema.FixedCount
}

// terminateMethod writes the method that [wire.Terminate] calls, if a message needs it.
func (g *generator) terminateMethod(name string, block schema.Block) {
	if !anyField(block, keepsUnitForNUL) || !g.isFree(block, "WireTerminate") {
		return
	}
	g.line("\n// WireTerminate is for [wire.Terminate].\nfunc (m *%s) WireTerminate() {", name)
	g.function("", nil, nil).terminateFields("m", block)
	g.line("}")
}

// terminateFields cuts a name that branches share to the longest text that any of them can hold.
func (f *function) terminateFields(x string, block schema.Block) {
	for _, first := range block.Fields() {
		longest := first
		for stmt := range block.All() {
			if other, ok := stmt.(*schema.Field); ok && other.Name == first.Name &&
				holdsMore(other.Type, longest.Type) {
				longest = other
			}
		}
		if anyField(schema.Block{longest}, keepsUnitForNUL) {
			f.terminateValue(x+"."+f.exported(longest.Name), longest.Type)
		}
	}
}

func holdsMore(a, b schema.Type) bool {
	a, b = schema.Innermost(a), schema.Innermost(b)
	return keepsUnitForNUL(b) && (!keepsUnitForNUL(a) || a.(*schema.Text).N > b.(*schema.Text).N)
}

func (f *function) terminateValue(x string, t schema.Type) {
	switch t := t.(type) {
	case *schema.List:
		f.loop(func(i string) {
			f.line("for %s := range %s {", i, x)
			f.terminateValue(x+"["+i+"]", t.Elem)
			f.line("}")
		})
	case *schema.Optional:
		f.terminateValue(x+".Value", t.Elem)
	case *schema.StructRef:
		f.terminateFields(x, t.Struct.Body)
	case *schema.Text:
		f.line("%s = %s.Prefix(%[1]s, %[3]d)", x, encodingName(t.Encoding), t.Longest(t.N))
	default:
	}
}
