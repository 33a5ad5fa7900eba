package dynamic

import (
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// UnknownData names the field that holds all of an unknown message, its headers too.
const UnknownData = "data"

var unknownData = &schema.Field{
	Decl: schema.Decl{Name: UnknownData},
	Type: &schema.Bytes{Extent: schema.Extent{Kind: schema.Rest}},
}

// An ID is a tag of a group. The zero ID is that of a message which ends before its tag.
type ID struct {
	Group *schema.Group
	Tag   uint64
}

// String spells the id as a schema's message would name it, as in "Packet(0x46)".
func (id ID) String() string {
	if id.Group == nil {
		return ""
	}
	return id.Group.Name + "(" + id.Literal() + ")"
}

// Literal spells the tag as a schema or a filter would.
func (id ID) Literal() string {
	if t := id.Group.Tag.Type; t.Signed {
		return t.Format(id.Tag)
	}
	return fmt.Sprintf("0x%02x", id.Tag)
}

// Unknown is what can be told of a message that has no layout.
type Unknown struct {
	ID  ID
	Why string
	// Header is the length of its headers, in bits.
	Header int
}

// Body returns the whole bytes that follow the headers of an unknown message's node.
func (n *Node) Body() []byte {
	r := wire.NewReader(n.Field(UnknownData).Value.([]byte), wire.Context{})
	r.Bits(n.Unknown.Header, "")
	return r.Bytes(r.Left()/8, "")
}

// unknownTag describes a tag that selects nothing, and reads what its header has after it.
// That part is left out if it cannot be read, since an unknown message is never an error.
func (d *decoder) unknownTag(rec *record, g *schema.Group, tag uint64) *Unknown {
	from, id := d.r.Context().From, g.Tag.Name+" "+formatTag(g.Tag.Type, tag)
	if g != d.codec.Protocol.Root {
		id += " of " + g.Name
	}
	u := &Unknown{ID: ID{g, tag}, Why: "the schema has no layout for " + id}
	if other := g.Member(tag, from.Peer()); other != nil {
		u.Why = fmt.Sprintf("%s is %s, which only the %s sends", id, other.Name(), from.Peer())
	}
	afterTag, read := *d.r, len(rec.node.Children)
	for _, stmt := range g.Header[slices.Index(g.Header, schema.Stmt(g.Tag))+1:] {
		d.headerStmt(rec, stmt)
	}
	if !d.ok() {
		*d.r, rec.node.Children = afterTag, rec.node.Children[:read]
	}
	return u
}

// finishUnknown completes a message of which identify has read the headers. Their tags become
// fields, and the message's bytes are read again from start as one more.
func (d *decoder) finishUnknown(n *Node, u *Unknown, start wire.Reader) {
	n.Unknown, u.Header = u, d.r.Pos()-start.Pos()
	n.Forget()
	n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool { return child.Name == UnknownData })
	for _, child := range n.Children {
		shadowed := slices.ContainsFunc(n.Children, func(other *Node) bool {
			return other.Name == child.Name && (other.HasValue() || other.isTag && other.Start > child.Start)
		})
		if child.isTag && !shadowed {
			child.Kind = Leaf
		}
	}
	*d.r = start
	data := d.newNode(UnknownData, "", unknownData.Type)
	data.Value, data.Mark = d.r.Bytes(d.r.Left()/8, UnknownData), u.Why
	d.adopt(n, data)
}

// unknown writes a message that has no layout. Its data holds its headers too, so their
// fields are only compared with that.
func (e *encoder) unknown(d *draft, g *schema.Group) {
	header := slices.DeleteFunc(slices.Clone(d.fields), func(f wire.Field) bool { return f.Name == UnknownData })
	d.fields = slices.DeleteFunc(slices.Clone(d.fields), func(f wire.Field) bool { return f.Name != UnknownData })
	e.body(d, schema.Block{unknownData})
	e.w.Seal()
	if !e.ok() || len(header) == 0 || e.rebuilt != nil {
		return
	}
	digits, _ := d.fields[0].Value.(string)
	data, _ := parseBits(digits) // The body has refused what is not hex.
	var again Decoder
	root := again.start(e.codec, data.Data, e.w.Context())
	again.message(root, g, nil)
	if why, marked := e.marks[d.pathOf(UnknownData)]; root.Unknown == nil || marked && why != root.Unknown.Why {
		return // The id in its data was edited, or the line was written with an older schema.
	}
	for _, f := range header {
		n := root.Field(f.Name)
		says := func(o Options) bool { return sameJSON(o.AppendNode(nil, n), f.Value) }
		if n == nil || !slices.ContainsFunc([]Options{{}, {Reveal: true}, {Reveal: true, Numeric: true}}, says) {
			e.failf(d.pathOf(f.Name),
				"%s holds the header too, and says otherwise; make the change there, and remove this",
				UnknownData)
		}
	}
}
