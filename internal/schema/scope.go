package schema

import "slices"

// A scope holds the names of one block, and of the finished branches within it.
// Branches that exclude each other do not see each other's names.
type scope struct {
	parent *scope
	locals map[string]*local
	// measures are the ones whose subject is yet to come, by its name.
	measures map[string][]*Measure
	layout   *layout
}

// A layout is what all the blocks of one struct, header or message share.
type layout struct {
	fields   map[string]*Field // the first of each name
	measures []*Measure
	header   *Group
	weight   int
	aligns   bool
}

// A local is a name within a layout.
type local struct {
	pos         Pos
	ref         *Ref // nil if a layout cannot depend on it
	measure     *Measure
	conditional bool // it is in some finished branches, and not in all
	broken      bool
}

func newScope(parent *scope) *scope {
	s := &scope{parent: parent, locals: map[string]*local{}, measures: map[string][]*Measure{}}
	if parent != nil {
		s.layout = parent.layout
	} else {
		s.layout = &layout{fields: map[string]*Field{}}
	}
	return s
}

// withoutLengths returns the scope of a new layout that sees the fields of this one.
func (s *scope) withoutLengths() *scope {
	fields := newScope(nil)
	for name, l := range s.locals {
		if l.measure == nil {
			fields.locals[name] = l
		}
	}
	return fields
}

func (s *scope) declaration(name string) *local {
	for ; s != nil; s = s.parent {
		if l := s.locals[name]; l != nil {
			return l
		}
	}
	return nil
}

func (s *scope) names() []string {
	if s == nil {
		return nil
	}
	return append(sortedKeys(s.locals), s.parent.names()...)
}

func (s *scope) measuresOf(name string) []*Measure {
	if s == nil {
		return nil
	}
	return slices.Concat(s.parent.measuresOf(name), s.measures[name])
}

func (s *scope) within(outer *scope) bool {
	return s != nil && (s == outer || s.parent.within(outer))
}

// absorb takes over the names of finished branches, of which exactly one is
// taken if exhaustive.
func (s *scope) absorb(branches []*scope, exhaustive bool) {
	certain := map[string]int{}
	for _, branch := range branches {
		for name, l := range branch.locals {
			if !l.conditional && l.measure == nil && l.ref != nil {
				certain[name]++
			}
			if old := s.locals[name]; old == nil || wider(l.ref, old.ref) {
				s.locals[name] = l
			}
		}
		for name, measures := range branch.measures {
			s.measures[name] = append(s.measures[name], measures...)
		}
	}
	for _, branch := range branches {
		for name := range branch.locals {
			s.locals[name].conditional = !exhaustive || certain[name] < len(branches)
		}
	}
}

func wider(a, b *Ref) bool {
	return a != nil && b != nil && IntOf(a.Type) != nil && IntOf(b.Type) != nil &&
		IntOf(a.Type).Bits > IntOf(b.Type).Bits
}
