package gen

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
)

// Externs returns the types that a protocol leaves to hand-written code.
func Externs(p *schema.Protocol) (externs []*schema.Extern) {
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if extern, ok := decl.(*schema.Extern); ok {
				externs = append(externs, extern)
			}
		}
	}
	return externs
}

// BoundedExterns returns the fields that are an extern whose end is known without its code: they
// have a size, are compressed, or are the last thing in a frame. Such a field can be read as the
// whole bytes that are left of the innermost frame.
func BoundedExterns(p *schema.Protocol) map[*schema.Field]bool {
	bounded := map[*schema.Field]bool{}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			switch d := decl.(type) {
			case *schema.Struct:
				findBounded(bounded, d.Body, false)
			case *schema.Group:
				findBounded(bounded, d.Header, false)
			case *schema.Message:
				findBounded(bounded, d.Body, !slices.ContainsFunc(d.Routes, mayBeFollowed))
			}
		}
	}
	return bounded
}

// mayBeFollowed reports whether a message on this route can lie within another, with no length of its own.
func mayBeFollowed(route schema.Route) bool {
	for _, step := range slices.Backward(route.Steps) {
		if slices.ContainsFunc(step.Group.Header, opensFrame) {
			return false
		}
		if step.Group.Nested || step.Group.Given {
			return true
		}
	}
	return false
}

func opensFrame(stmt schema.Stmt) bool {
	m, ok := stmt.(*schema.Measure)
	return ok && m.Frames()
}

func findBounded(bounded map[*schema.Field]bool, block schema.Block, endsFrame bool) {
	for i, stmt := range block {
		endsFrame = endsFrame || opensFrame(stmt)
		last := endsFrame && i == len(block)-1
		for _, branch := range schema.Branches(stmt) {
			findBounded(bounded, branch, last)
		}
		f, ok := stmt.(*schema.Field)
		if !ok {
			continue
		}
		if _, ok := f.Type.(*schema.Extern); ok && (last || f.Bound(schema.Size) != nil || f.Inflated != 0) {
			bounded[f] = true
		}
	}
}
