package schema

import (
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// inferFraming works out how the messages of a group without a parent are cut. Mistakes are
// reported at the setting that asks for that framing.
func (c *checker) inferFraming(f *Framing, setting Pos) {
	g := f.Group
	switch f.Kind {
	case "length":
		f.Length = lengthField(g.Header, meter{})
		if f.Length == nil {
			c.report(setting,
				"add one of whole bytes to its header, after fields of fixed size, as in: length: u16 = size(rest)",
				"group %s has no length field to frame by", g.Name)
			return
		}
		f.Magic = magicBefore(g.Header, f.Length.At)
	case "id":
		c.inferSizes(f, setting)
		f.Magic = magicBefore(g.Header, f.TagAt)
	}
}

func (c *checker) inferSizes(f *Framing, setting Pos) {
	g, before := f.Group, Length{Exact: true}
	for _, stmt := range g.Header[:slices.Index(g.Header, Stmt(g.Tag))] {
		before = meter{}.stmt(stmt, before)
	}
	switch {
	case !before.Exact || before.Bits%8 != 0 || g.fallback != nil:
		c.report(setting, "use framing length",
			"to frame by id, the tag of %s must start at a fixed byte and have no else member", g.Name)
		return
	case !g.Tag.Type.WholeBytes() || slices.ContainsFunc(g.Members, (*Member).ReadsTag):
		c.report(setting, "use framing length",
			"to frame by id, the tag of %s must be whole bytes, and no member can have a range", g.Name)
		return
	}
	enum, isEnum := g.tagType.(*Enum)
	f.TagAt, f.Closed = before.Bytes(), isEnum && enum.Checked && g != c.protocol.Prelude
	f.members, f.reserved = map[*Member][]FrameSize{}, map[uint64][]FrameSize{}
	for _, member := range g.Members {
		if inner := member.Group; inner != nil {
			f.members[member] = c.sizes(inner.Decl, slices.Concat(g.Header, inner.Header), false)
		} else if !c.unsound[member.Message] {
			f.members[member] = c.sizes(member.Message.Decl, slices.Concat(g.Header, member.Message.Body), true)
		}
	}
}

// magicBefore returns the constants of whole bytes that a header has before an offset.
func magicBefore(header Block, offset int) (magic []MagicAt) {
	at := Length{Exact: true}
	for _, stmt := range header {
		if !at.Exact || at.Bytes() >= offset {
			break
		}
		if bytes := constantBytes(stmt); bytes != "" && at.Bits%8 == 0 {
			magic = append(magic, MagicAt{at.Bytes(), bytes})
		}
		at = meter{}.stmt(stmt, at)
	}
	return magic
}

func constantBytes(stmt Stmt) string {
	switch s := stmt.(type) {
	case *Constant:
		return s.Type.Literal(s.Value)
	case *Magic:
		return s.Bytes
	default:
		return ""
	}
}

// maxTags limits the tags of a group's ranges, and the ids that are reserved.
const maxTags = 1 << 12

// reserve gives a size to ids that have no message.
func (c *checker) reserve(r reservedSyntax) {
	roots := c.protocol.Roots
	i := slices.IndexFunc(roots, func(g *Group) bool { return g.Name == r.group.text && g.Framing.Kind == "id" })
	if i < 0 {
		c.report(r.group.pos, "remove it: elsewhere an unknown id needs no size",
			"only ids of the root group can be reserved, and only with framing id")
	}
	before := c.broken
	body := c.layout(&declSyntax{name: r.keyword, body: r.body}, newScope(nil))
	if i < 0 || roots[i].Framing.reserved == nil || c.broken > before {
		return
	}
	g := roots[i]
	sizes := c.sizes(Decl{Name: "these ids", Pos: r.keyword.pos}, slices.Concat(g.Header, body), true)
	for _, tags := range c.ranges(r.tags, g.tagType) {
		for i := range min(tags.High-tags.Low, maxTags) + 1 {
			tag := tags.Low + i
			_, again := g.Framing.reserved[tag]
			if again || g.Member(tag, wire.Client) != nil && g.Member(tag, wire.Server) != nil {
				c.report(r.group.pos, "remove it from this list", "id %#02x has a size already", tag)
			}
			g.Framing.reserved[tag] = sizes
			if len(g.Framing.reserved) > maxTags {
				c.report(r.group.pos, "use framing length", "more than %d ids are reserved", maxTags)
				return
			}
		}
	}
}

// sizes infers the sizes of the messages that start with a layout. Unless that is the whole
// message, it must hold a length.
func (c *checker) sizes(decl Decl, layout Block, whole bool) []FrameSize {
	var sizes []FrameSize
	for _, version := range c.protocol.Versions() {
		size := FrameSize{Since: version, Length: lengthField(layout, meter{version: version, versioned: true})}
		if size.Length == nil {
			length := layout.LengthAt(version)
			if !length.Exact || !whole {
				c.report(decl.Pos, "start it with a length, as in length: u16 = size(rest), or use another framing",
					"the id does not tell the size of %s, which varies", decl.Name)
				return nil
			}
			size.Bytes = length.Bytes()
		}
		if last := len(sizes) - 1; last >= 0 && sizes[last].same(size) {
			sizes = sizes[:last]
		}
		sizes = append(sizes, size)
	}
	sizes[len(sizes)-1].Since = 0
	return sizes
}

// lengthField finds a length of all that follows it, at a fixed byte.
func lengthField(layout Block, m meter) *wire.LengthField {
	at := Length{Exact: true}
	for len(layout) > 0 && at.Exact {
		stmt := layout[0]
		layout = layout[1:]
		if length, ok := stmt.(*Measure); ok && length.Frames() && at.Bits%8 == 0 && length.Type.Bits%8 == 0 {
			t := length.Type
			return &wire.LengthField{
				At: at.Bytes(), Width: t.Bits / 8, Little: t.Little, Varint: t.Coding == LEB,
				Scale: length.Scale, Offset: length.Offset,
			}
		}
		if sum, ok := stmt.(*Checksum); ok && sum.Trailing {
			return nil // A length after it would not count the checksum's own bytes.
		}
		// A length within a branch frames the message only if nothing follows the branch.
		if branches := m.possible(stmt); len(layout) == 0 && len(branches) == 1 {
			layout = branches[0]
			continue
		}
		at = m.stmt(stmt, at)
	}
	return nil
}
