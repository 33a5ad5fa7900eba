package schema

import (
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// checkLayouts finds the mistakes that show only once headers and bodies are
// put together.
func (c *checker) checkLayouts() {
	var groups []*Group
	for _, s := range c.symbols {
		switch object := s.object.(type) {
		case *Struct:
			c.checkNesting(object.Body)
		case *Message:
			if !c.unsound[object] {
				c.checkNesting(object.Body)
				c.checkMessage(object)
			}
		case *Group:
			c.checkHeader(object, object.Header)
			groups = append(groups, object)
		}
	}
	for _, g := range groups {
		if g.Nested || g.Given {
			c.checkNested(g)
		}
	}
}

// checkHeader keeps a header cheap and free of effects, since it is read once
// to identify a message and again to decode it.
func (c *checker) checkHeader(g *Group, block Block) {
	for stmt := range block.All() {
		_, costly := stmt.(*Remember)
		if f, ok := stmt.(*Field); ok {
			switch t := Innermost(f.Type).(type) {
			case *StructRef:
				c.checkHeader(g, t.Struct.Body)
			case *GroupRef, *Extern:
				costly = true
			default:
			}
			costly = costly || f.Inflated != 0
		}
		if costly {
			c.report(g.Pos, "move that into the messages",
				"the header of %s holds a nested message, an extern, compression or a remember", g.Name)
		}
	}
}

func (c *checker) checkNesting(block Block) {
	for stmt := range block.All() {
		f, ok := stmt.(*Field)
		if !ok {
			continue
		}
		ref, ok := Innermost(f.Type).(*GroupRef)
		if !ok {
			continue
		}
		g := ref.Group
		if ref.Tag == nil {
			g.Nested = true
			continue
		}
		if slices.ContainsFunc(g.Members, func(m *Member) bool { return m.ReadsTag() || m.Group != nil }) {
			c.report(ref.Tag.target.pos, "nest a group that holds only messages, each with an id",
				"%s has an else member, a range or a group within it, so its tag cannot be given from outside", g.Name)
		}
		if ref.Tag.Type.Bits != g.Tag.Type.Bits || g.Tag.Type.Signed || g.Tag.Type.Coding != Fixed {
			c.report(ref.Tag.Pos, "give both the same unsigned type", "%s is %s, and the tag of %s is %s",
				ref.Tag.Name, ref.Tag.Type, g.Name, g.Tag.Type)
		}
	}
}

// checkNested makes sure that a list of nested messages always moves on.
func (c *checker) checkNested(g *Group) {
	least := int64(8)
	if g.Given {
		least += int64(g.Tag.Type.Bits)
	}
	for _, m := range c.protocol.Messages {
		for _, route := range m.Routes {
			if steps := route.Below(g); steps != nil && !c.unsound[m] && m.Layout(steps).Length().Bits < least {
				c.report(m.Pos, "give it, or the header, a field",
					"%s may take less than a byte where %s is nested", m.Name, g.Name)
			}
		}
	}
}

func (c *checker) checkMessage(m *Message) {
	fields := map[string]*Field{} // over all routes, which share one generated type
	for _, route := range m.Routes {
		owners := map[string]*Decl{}
		claim := func(block Block, owner *Decl) {
			for stmt := range block.All() {
				if decl := shown(stmt); decl != nil {
					if old := owners[decl.Name]; old != nil && old != owner {
						c.report(decl.Pos, "rename one of them",
							"the header of %s has a field %s too", old.Name, decl.Name)
					}
					owners[decl.Name] = owner
				}
			}
		}
		for _, step := range route.Steps {
			claim(step.Group.Header, &step.Group.Decl)
		}
		claim(m.Body, &m.Decl)

		layout := m.Layout(route.Steps)
		for _, f := range layout.Fields() {
			if old := fields[f.Name]; old != nil && shape(old.Type, false) != shape(f.Type, false) {
				c.report(f.Pos, "rename one of them", "%s has %s as %s here, and as %s at %s",
					m.Name, f.Name, f.Type, old.Type, old.Pos)
			}
			fields[f.Name] = f
		}
		if layout.Length().Bits > wire.MaxFrame*8 {
			c.report(m.Pos, "use shorter lists", "%s is larger than %d bytes", m.Name, wire.MaxFrame)
		}
	}
}

// shown returns the declaration of a statement whose value a message shows.
func shown(stmt Stmt) *Decl {
	switch s := stmt.(type) {
	case *Field:
		return &s.Decl
	case *Checksum:
		return &s.Decl
	case *Measure:
		if !s.Frames() {
			return &s.Decl
		}
	default:
	}
	return nil
}
