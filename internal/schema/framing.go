package schema

import (
	"maps"
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// Framing says how a stream of bytes is cut into messages.
type Framing struct {
	Kind string // "id", "length" or "datagram"

	// Length is the root header's length field, for "length".
	Length *wire.LengthField

	// TagAt is the offset in bytes of the root's tag, for "id".
	TagAt int

	members  map[*Member][]FrameSize
	reserved map[uint64][]FrameSize
}

// A FrameSize is the size of a message from one client version on: fixed, or
// given by a length field. In a list of them the newest comes first.
type FrameSize struct {
	Since  wire.Version // 0 in the oldest
	Bytes  int
	Length *wire.LengthField
}

// Sizes returns the sizes of the messages with one of the root's tags, or nil. A
// side that does not send the tag borrows the other's, so that a peer can skip
// such a message.
func (p *Protocol) Sizes(tag uint64, from wire.Side) []FrameSize {
	if m := p.Root.Member(tag, from); m != nil {
		return p.Framing.members[m]
	}
	if sizes, ok := p.Framing.reserved[tag]; ok {
		return sizes
	}
	return p.Framing.members[p.Root.Member(tag, wire.Both)]
}

// SizedTags returns the tags that have [Protocol.Sizes], in ascending order.
func (p *Protocol) SizedTags() []uint64 {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(p.Root.Tags(), maps.Keys(p.Framing.reserved)))))
}

// FrameSize is the protocol's [wire.SizeFunc]. A datagram is one message.
func (p *Protocol) FrameSize(b []byte, c wire.Context) (int, error) {
	switch p.Framing.Kind {
	case "datagram":
		return len(b), nil
	case "length":
		return p.Framing.Length.FrameSize(b)
	}
	t := p.Root.Tag.Type
	if len(b) < p.Framing.TagAt+t.Bits/8 {
		return 0, nil
	}
	tag := t.Read(wire.NewReader(b[p.Framing.TagAt:], c), "")
	for _, size := range p.Sizes(tag, c.From) {
		if !c.Version.AtLeast(size.Since) {
			continue
		}
		if size.Length != nil {
			return size.Length.FrameSize(b)
		}
		return size.Bytes, nil
	}
	return 0, wire.ErrUnknownID
}

func (c *checker) inferFraming(setting token) {
	p := c.protocol
	switch p.Framing.Kind {
	case "length":
		if p.Framing.Length = lengthField(p.Root.Header, meter{}); p.Framing.Length == nil {
			c.report(setting.pos, "add one of whole bytes to its header, after fields of fixed size, as in: length: u16 = size(rest)", "group %s has no length field to frame by", p.Root.Name)
		}
	case "id":
		before := p.Root.Header[:slices.Index(p.Root.Header, Stmt(p.Root.Tag))].Length()
		if !before.Exact || before.Bits%8 != 0 || p.Root.fallback != nil {
			c.report(setting.pos, "use framing length", "to frame by id, the tag of %s must start at a fixed byte and have no else member", p.Root.Name)
			return
		}
		p.Framing.TagAt = before.Bytes()
		p.Framing.members, p.Framing.reserved = map[*Member][]FrameSize{}, map[uint64][]FrameSize{}
		for _, member := range p.Root.Members {
			if g := member.Group; g != nil {
				p.Framing.members[member] = c.sizes(g.Decl, g.Header, false)
			} else if !c.unsound[member.Message] {
				p.Framing.members[member] = c.sizes(member.Message.Decl, member.Message.Body, true)
			}
		}
	}
}

// reserve gives a size to ids that have no message.
func (c *checker) reserve(r reservedSyntax) {
	const mostTags = 1 << 12
	p := c.protocol
	if p.Framing.Kind != "id" || r.group.text != p.Root.Name {
		c.report(r.group.pos, "remove it: elsewhere an unknown id needs no size", "only ids of the root group can be reserved, and only with framing id")
	}
	before := c.broken
	body := c.layout(&declSyntax{name: r.keyword, body: r.body}, newScope(nil))
	if p.Framing.reserved == nil || c.broken > before {
		return
	}
	sizes := c.sizes(Decl{Name: "these ids", Pos: r.keyword.pos}, body, true)
	for _, tags := range c.ranges(r.tags, p.Root.tagType) {
		for i := range min(tags.High-tags.Low, mostTags) + 1 {
			tag := tags.Low + i
			_, again := p.Framing.reserved[tag]
			if again || p.Root.Member(tag, wire.Client) != nil && p.Root.Member(tag, wire.Server) != nil {
				c.report(r.group.pos, "remove it from this list", "id %#02x has a size already", tag)
			}
			if p.Framing.reserved[tag] = sizes; len(p.Framing.reserved) > mostTags {
				c.report(r.group.pos, "use framing length", "more than %d ids are reserved", mostTags)
				return
			}
		}
	}
}

// Versions returns the first version of each layout, the newest first. The
// last is the oldest version there can be.
func (p *Protocol) Versions() []wire.Version {
	versions := []wire.Version{1}
	for _, f := range p.Features {
		versions = append(versions, f.Since)
	}
	slices.Sort(versions)
	slices.Reverse(versions)
	return slices.Compact(versions)
}

// sizes infers the sizes of what follows the root's header. Unless that is the
// whole message, it must hold a length.
func (c *checker) sizes(decl Decl, body Block, whole bool) []FrameSize {
	layout := slices.Concat(c.protocol.Root.Header, body)
	var sizes []FrameSize
	for _, version := range c.protocol.Versions() {
		size := FrameSize{Since: version, Length: lengthField(layout, meter{version: version, versioned: true})}
		if size.Length == nil {
			length := layout.LengthAt(version)
			if !length.Exact || !whole {
				c.report(decl.Pos, "start it with a length, as in length: u16 = size(rest), or use another framing", "the id does not tell the size of %s, which varies", decl.Name)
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

// Equal reports whether two sizes are the same, from the same version on.
func (s FrameSize) Equal(other FrameSize) bool { return s.Since == other.Since && s.same(other) }

func (s FrameSize) same(other FrameSize) bool {
	if s.Length != nil && other.Length != nil {
		return *s.Length == *other.Length
	}
	return s.Bytes == other.Bytes
}

// lengthField finds a length of all that follows it, at a fixed byte.
func lengthField(layout Block, m meter) *wire.LengthField {
	at := Length{Exact: true}
	for len(layout) > 0 && at.Exact {
		stmt := layout[0]
		layout = layout[1:]
		if length, ok := stmt.(*Measure); ok && length.Frames() && at.Bits%8 == 0 && length.Type.WholeBytes() {
			return &wire.LengthField{At: at.Bytes(), Width: length.Type.Bits / 8, Little: length.Type.Little, Scale: length.Scale, Offset: length.Offset}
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
