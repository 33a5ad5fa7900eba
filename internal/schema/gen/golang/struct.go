package golang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
)

func (g *generator) structure(st *schema.Struct) {
	g.line("")
	g.doc(st.Doc)
	g.structType(st.Name, st.Body)
	if needsConstructor(st.Body) {
		g.constructor(st.Name, "", st.Body)
	}
	g.maskingMethods(st.Name, st.Body)

	r := g.reader(st.Body, st.Params)
	g.line("\nfunc (m *%s) read(r *wire.Reader%s) {", st.Name, r.signature(st.Params))
	r.read(g.plan.Structs[st])
	g.line("}")

	w := g.writer(st.Body, st.Params)
	g.line("\nfunc (m *%s) write(w *wire.Writer%s) {", st.Name, w.signature(st.Params))
	w.write(g.plan.Structs[st])
	g.line("}")

	if hasRanges(st.Body) {
		v := g.function("c", st.Body, st.Params)
		g.line("\nfunc (m *%s) validate(c wire.Context%s) error {", st.Name, v.signature(st.Params))
		v.validate(g.plan.Structs[st])
		g.line("return nil\n}")
	}
}

func (g *generator) structType(name string, block schema.Block) {
	fields := block.Fields()
	if len(fields) == 0 {
		g.line("type %s struct{}", name)
		return
	}
	g.line("type %s struct {", name)
	g.structFields(block)
	g.line("}")
}

func (g *generator) structFields(block schema.Block) {
	flagged := map[string]bool{}
	for _, first := range presences(block) {
		flagged[first.Name] = true
	}
	docs, ranges, secret := map[string]string{}, map[string][]string{}, map[string]bool{}
	for stmt := range block.All() {
		if field, ok := stmt.(*schema.Field); ok {
			docs[field.Name] = cmp.Or(docs[field.Name], field.Doc)
			secret[field.Name] = secret[field.Name] || field.Secret != nil
			if t, ok := schema.Innermost(field.Type).(*schema.Int); ok && t.Valid != nil &&
				!slices.Contains(ranges[field.Name], validRange(t)) {
				ranges[field.Name] = append(ranges[field.Name], validRange(t))
			}
		}
	}
	conditions := block.Conditions()
	for _, field := range block.Fields() {
		goName := g.exported(field.Name)
		if flagged[field.Name] {
			g.documented(g.presence(field)+" bool", "Whether the message goes on with "+goName+".")
		}
		notes := []string{docs[field.Name]}
		if when := conditions[field.Name]; when != "" {
			notes = append(notes, "Only if "+when+".")
		}
		if valid := ranges[field.Name]; valid != nil {
			notes = append(notes, "Valid: "+strings.Join(valid, "; or ")+".")
		}
		if field.Default != nil && !isZero(field.Default) {
			notes = append(notes, "Default: "+g.value(field.Type, field.Default)+".")
		}
		code := goName + " " + g.goType(field.Type)
		if secret[field.Name] {
			code += " `wire:\"secret\"`"
		}
		g.documented(code, joinNotes(notes))
	}
}

func joinNotes(notes []string) string {
	const longestLine = 76
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	if text := strings.Join(notes, " "); len(text) <= longestLine {
		return text
	}
	return strings.Join(notes, "\n")
}

// presences returns the fields before which a message may end, one for each name. Each needs a bool.
func presences(block schema.Block) (found []*schema.Field) {
	for stmt := range block.All() {
		s, ok := stmt.(*schema.IfRemaining)
		if ok && !slices.ContainsFunc(found, func(old *schema.Field) bool { return old.Name == s.First.Name }) {
			found = append(found, s.First)
		}
	}
	return found
}

func needsConstructor(block schema.Block) bool {
	return slices.ContainsFunc(block.Fields(), func(field *schema.Field) bool {
		return !isZero(initialValue(field)) || field.Initial() == nil && constructed(field.Type) != nil
	})
}

func initialValue(field *schema.Field) schema.Value {
	if field.Recall != nil {
		return field.Recall.Table.Default
	}
	return field.Initial()
}

// constructed returns the struct with a constructor that the type is, or is an
// array of; or nil.
func constructed(t schema.Type) *schema.Struct {
	switch t := t.(type) {
	case *schema.List:
		if t.Kind == schema.FixedCount {
			return constructed(t.Elem)
		}
	case *schema.StructRef:
		if needsConstructor(t.Struct.Body) {
			return t.Struct
		}
	default:
	}
	return nil
}

// constructor writes NewName, which returns a pointer if star is "*".
func (g *generator) constructor(name, star string, block schema.Block) {
	var values []string
	var arrays []*schema.Field
	for _, field := range block.Fields() {
		_, isList := field.Type.(*schema.List)
		switch st := constructed(field.Type); {
		case !isZero(initialValue(field)):
			values = append(values, g.exported(field.Name)+": "+g.value(field.Type, initialValue(field)))
		case st != nil && isList:
			arrays = append(arrays, field)
		case st != nil:
			values = append(values, fmt.Sprintf("%s: New%s()", g.exported(field.Name), st.Name))
		}
	}
	list := strings.Join(values, ", ")
	if len(values) > 3 {
		list = "\n" + strings.Join(values, ",\n") + ",\n"
	}
	literal := fmt.Sprintf("%s%s{%s}", strings.Replace(star, "*", "&", 1), name, list)

	g.line("\n// New%[1]s returns a new %[1]s with its defaults and presets.", name)
	if arrays == nil {
		g.line("func New%[1]s() %[2]s%[1]s { return %[3]s }", name, star, literal)
		return
	}
	g.line("func New%[1]s() %[2]s%[1]s {\nm := %[3]s", name, star, literal)
	f := g.function("", block, nil)
	for _, field := range arrays {
		f.construct("m."+f.exported(field.Name), field.Type)
	}
	g.line("return m\n}")
}

func (f *function) construct(x string, t schema.Type) {
	list, ok := t.(*schema.List)
	if !ok {
		f.line("%s = New%s()", x, t)
		return
	}
	f.loop(func(i string) {
		f.line("for %s := range %s {", i, x)
		f.construct(x+"["+i+"]", list.Elem)
		f.line("}")
	})
}
