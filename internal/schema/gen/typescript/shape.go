package typescript

import (
	"maps"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// A shape is the properties of the object for a struct or a message.
type shape struct {
	fields []*schema.Field
	// certain has the names of the fields that are there whichever branches are taken.
	certain map[string]bool
	// flags has the first field of each "if remaining" whose presence that field cannot show.
	flags []*schema.Field
}

func newShape(statements schema.Block, layouts ...plan.Ops) shape {
	s := shape{fields: statements.Fields(), certain: certainInAll(layouts)}
	for stmt := range statements.All() {
		more, ok := stmt.(*schema.IfRemaining)
		if !ok || slices.Contains(more.Then, schema.Stmt(more.First)) && !isOptional(more.First.Type) {
			continue
		}
		if !slices.ContainsFunc(s.flags, func(f *schema.Field) bool { return f.Name == more.First.Name }) {
			s.flags = append(s.flags, more.First)
		}
	}
	return s
}

func (g *generator) structShape(s *schema.Struct) shape { return newShape(s.Body, g.plan.Structs[s]) }

func messageShape(m *plan.Message) shape {
	var layouts []plan.Ops
	for _, e := range m.Entries {
		for _, way := range e.Ways {
			layouts = append(layouts, slices.Concat(way.Ops, m.Body))
		}
	}
	return newShape(m.Statements, layouts...)
}

// certainIn returns the names of the fields that ops code whichever branches are taken.
func certainIn(ops plan.Ops) map[string]bool {
	names := map[string]bool{}
	for _, op := range ops {
		switch op := op.(type) {
		case *plan.Field:
			names[op.Name] = true
		case *plan.IfMore:
		default:
			maps.Copy(names, certainInAll(plan.Within(op)))
		}
	}
	return names
}

func certainInAll(branches []plan.Ops) (names map[string]bool) {
	for i, branch := range branches {
		here := certainIn(branch)
		if i == 0 {
			names = here
		}
		maps.DeleteFunc(names, func(name string, _ bool) bool { return !here[name] })
	}
	return names
}

func isOptional(t schema.Type) bool {
	_, ok := t.(*schema.Optional)
	return ok
}

// mayLack reports whether a field's property may be undefined.
func (s shape) mayLack(f *schema.Field) bool { return !s.certain[f.Name] || isOptional(f.Type) }

func (s shape) hasFlag(first *schema.Field) bool {
	return slices.ContainsFunc(s.flags, func(f *schema.Field) bool { return f.Name == first.Name })
}

// field returns the field whose type holds all those of that name.
func (s shape) field(name string) *schema.Field {
	return s.fields[slices.IndexFunc(s.fields, func(f *schema.Field) bool { return f.Name == name })]
}

// claim reports the fields that an object cannot have.
func (s shape) claim(properties gen.Namespace, mistakes *schema.Diagnostics) {
	for _, f := range s.fields {
		properties.Claim(camel(f.Name), &f.Decl)
		if isTwiceOptional(f.Type) {
			mistakes.Add(f.Pos, "in TypeScript, "+f.Name+" would be undefined for two reasons",
				"put the inner optional in a struct")
		}
	}
	for _, first := range s.flags {
		properties.Claim(flagName(first), &first.Decl)
	}
}

func isTwiceOptional(t schema.Type) bool {
	switch t := t.(type) {
	case *schema.Optional:
		return isOptional(t.Elem) || isTwiceOptional(t.Elem)
	case *schema.List:
		return isTwiceOptional(t.Elem)
	default:
		return false
	}
}
