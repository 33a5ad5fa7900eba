package schema

import (
	"maps"
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// Framing says how the bytes of one state are cut into messages.
type Framing struct {
	Kind  string // "id", "length" or "datagram"
	Group *Group

	// Magic is the constants that come before the length or the tag. If one is wrong, the
	// bytes are no message, and their length is not trusted.
	Magic []MagicAt

	// Length is the header's length field, for "length".
	Length *wire.LengthField

	// TagAt is the offset in bytes of the group's tag, for "id". If Closed is set, the tag is a
	// checked enum, and one that has no size is taken for a wrong magic.
	TagAt  int
	Closed bool

	members  map[*Member][]FrameSize
	reserved map[uint64][]FrameSize
}

// MagicAt is bytes that every message has at an offset.
type MagicAt struct {
	At    int
	Bytes string
}

// A FrameSize is the size of a message from one client version on: fixed, or
// given by a length field. In a list of them the newest comes first.
type FrameSize struct {
	Since  wire.Version // 0 in the oldest
	Bytes  int
	Length *wire.LengthField
}

// Sizes returns the sizes of the messages with one of the group's tags, or nil. A side that
// does not send the tag borrows the other's, so that a peer can skip such a message.
func (f *Framing) Sizes(tag uint64, from wire.Side) []FrameSize {
	if m := f.Group.Member(tag, from); m != nil {
		return f.members[m]
	}
	if sizes, ok := f.reserved[tag]; ok {
		return sizes
	}
	return f.members[f.Group.Member(tag, wire.Both)]
}

// SizedTags returns the tags that have [Framing.Sizes], in ascending order.
func (f *Framing) SizedTags() []uint64 {
	tags := slices.AppendSeq(f.Group.Tags(), maps.Keys(f.reserved))
	slices.Sort(tags)
	return slices.Compact(tags)
}

// FrameSize is the protocol's [wire.SizeFunc]. A datagram is one message, and so is all that
// there is of an unreadable stream.
func (p *Protocol) FrameSize(b []byte, c wire.Context) (int, error) {
	root := p.RootOf(c.State)
	if root == nil || root.Framing.Kind == "datagram" {
		return len(b), nil
	}
	f := root.Framing
	for _, magic := range f.Magic {
		if wire.Contradicts(b, magic.At, magic.Bytes) {
			return 0, wire.ErrWrongMagic
		}
	}
	if f.Kind == "length" {
		return f.Length.FrameSize(b)
	}
	return f.sizeByID(b, c)
}

func (f *Framing) sizeByID(b []byte, c wire.Context) (int, error) {
	t := f.Group.Tag.Type
	if len(b) < f.TagAt+t.Bits/8 {
		return 0, nil
	}
	tag := t.Read(wire.NewReader(b[f.TagAt:], c), "")
	for _, size := range f.Sizes(tag, c.From) {
		if !c.Version.AtLeast(size.Since) {
			continue
		}
		if size.Length != nil {
			return size.Length.FrameSize(b)
		}
		return size.Bytes, nil
	}
	if f.Closed {
		return 0, wire.ErrWrongMagic
	}
	return 0, wire.ErrUnknownID
}

// Equal reports whether two sizes are the same, from the same version on.
func (s FrameSize) Equal(other FrameSize) bool { return s.Since == other.Since && s.same(other) }

func (s FrameSize) same(other FrameSize) bool {
	if s.Length != nil && other.Length != nil {
		return *s.Length == *other.Length
	}
	return s.Bytes == other.Bytes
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
