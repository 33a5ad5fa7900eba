package schema

import (
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// Framing says how a stream of bytes is cut into messages.
type Framing struct {
	Kind string // "id", "length" or "datagram"

	// Length is the root header's length field, for "length".
	Length *wire.LengthField

	// TagAt is the offset in bytes of the root's tag, and Sizes the size of each
	// member of the root, for "id".
	TagAt int
	Sizes map[*Member][]FrameSize
}

// A FrameSize is the size of a message from one client version on: fixed, or
// given by a length field. In a list of them the newest comes first.
type FrameSize struct {
	Since  wire.Version // 0 in the oldest
	Bytes  int
	Length *wire.LengthField
}

// Framed returns the root's member that sizes a tag. A side that does not send
// that tag borrows the other's size, so that a peer can skip the message.
func (p *Protocol) Framed(tag uint64, from wire.Side) *Member {
	if m := p.Root.Member(tag, from); m != nil {
		return m
	}
	return p.Root.Member(tag, wire.Both)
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
	for _, size := range p.Framing.Sizes[p.Framed(tag, c.From)] {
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
		p.Framing.TagAt, p.Framing.Sizes = before.Bytes(), map[*Member][]FrameSize{}
		for _, member := range p.Root.Members {
			p.Framing.Sizes[member] = c.sizes(member)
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

func (c *checker) sizes(member *Member) []FrameSize {
	layout := Headers([]Step{{c.protocol.Root, member}})
	var decl Decl
	if member.Group != nil {
		layout, decl = append(layout, member.Group.Header...), member.Group.Decl
	} else {
		layout, decl = append(layout, member.Message.Body...), member.Message.Decl
	}
	var sizes []FrameSize
	for _, version := range c.protocol.Versions() {
		size := FrameSize{Since: version, Length: lengthField(layout, meter{version: version, versioned: true})}
		if size.Length == nil {
			length := layout.LengthAt(version)
			if !length.Exact || member.Group != nil {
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
