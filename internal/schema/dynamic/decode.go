package dynamic

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// MaxFields limits the nodes of one message. A node is far larger than the bit
// that it may stand for, and compression can multiply the bits.
const MaxFields = 1 << 20

// A decoder makes the same calls on its reader as generated code does, so that
// the two fail at the same field.
type decoder struct {
	codec    *Codec
	r        *wire.Reader
	recalled []Fact

	nodes    pool[Node]
	records  pool[record]
	measures pool[measurement]
	steps    []schema.Step
	layouts  map[layoutKey]layout
}

// A record is a struct or a message while it is being read.
type record struct {
	env
	fillerNames
	node     *Node
	measures []*measurement
}

// A measurement is a length field and what turned out to be true.
type measurement struct {
	*schema.Measure
	node   *Node
	bits   wire.Bits
	length int // what it says
	actual int
}

func (rec *record) measurement(m *schema.Measure) *measurement {
	return rec.measures[slices.IndexFunc(rec.measures, func(each *measurement) bool { return each.Measure == m })]
}

func (d *decoder) ok() bool { return d.r.Err() == nil }

func (d *decoder) newNode(name, doc string, t schema.Type) *Node {
	if d.nodes.used > MaxFields {
		d.r.Fail(name, fmt.Errorf("%w: the message has more than %d fields", wire.ErrTooLong, MaxFields))
	}
	n := d.nodes.next()
	children := n.Children[:0]
	*n = Node{} // A literal with the fields in it would be built aside and copied, which is slower.
	n.Name, n.Doc, n.Type, n.Start, n.Children = name, doc, t, d.r.Pos(), children
	return n
}

// adopt ends a node and adds it to its parent, unless it failed with nothing read.
func (d *decoder) adopt(parent, n *Node) {
	n.End = d.r.Pos()
	if d.ok() || len(n.Children) > 0 {
		parent.Children = append(parent.Children, n)
	}
}

// since returns the bits that were read after before was copied from the reader.
func (d *decoder) since(before wire.Reader) wire.Bits {
	return before.Bits(d.r.Pos()-before.Pos(), "")
}

// message reads a message of a group into n. Given is its tag, if that is not in
// the header.
func (d *decoder) message(n *Node, g *schema.Group, given *uint64) *record {
	n.Kind, n.Value = Nested, UnknownName
	rec := d.newRecord(n)
	from := d.r.Context().From

	var steps []schema.Step
	if given != nil {
		member := g.Member(*given, from)
		if member == nil {
			d.r.Fail("", wire.NoLayout(*given))
			return rec
		}
		steps = []schema.Step{{Group: g, Member: member}}
	} else {
		start := *d.r
		var unknown *Unknown
		steps, unknown = d.identify(n, g)
		if !d.ok() {
			return rec
		} else if unknown != nil {
			d.finishUnknown(n, unknown, start)
			return rec
		}
		*d.r, n.Children = start, n.Children[:0]
	}
	layout := d.layout(steps, given != nil)
	n.Value = layout.name
	d.body(rec, layout.block)
	return rec
}

// identify reads headers until one names a message, or says why none does. The
// steps are valid until its next call.
func (d *decoder) identify(n *Node, g *schema.Group) (steps []schema.Step, unknown *Unknown) {
	from := d.r.Context().From
	if why := d.whySilent(g, from); why != "" {
		return nil, &Unknown{Why: why}
	}
	steps = d.steps[:0]
	for g != nil && d.ok() {
		rec := d.newRecord(n)
		var member *schema.Member
		for _, stmt := range g.Header {
			if stmt != g.Tag {
				d.headerStmt(rec, stmt)
				continue
			}
			start := *d.r
			tag := d.framing(n, &g.Tag.Decl, g.Tag.Type)
			if !d.ok() {
				return nil, nil
			}
			n.Children[len(n.Children)-1].isTag = true
			member = g.Member(tag, from)
			if member == nil {
				return nil, d.unknownTag(rec, g, tag)
			}
			if member.ReadsTag() {
				*d.r, n.Children = start, n.Children[:len(n.Children)-1]
			}
			if member.Message != nil {
				break
			}
		}
		steps, g = append(steps, schema.Step{Group: g, Member: member}), member.Group
	}
	d.steps = steps
	return steps, nil
}

// WhyUnreadable is the reason for which the bytes of an unreadable stream are no known message.
const WhyUnreadable = "the schema cannot read this connection from here on"

// whySilent says why a side has no message in a group, which is nil for an unreadable stream.
func (d *decoder) whySilent(g *schema.Group, from wire.Side) string {
	switch {
	case g == nil:
		return WhyUnreadable
	case g.Framing == nil || g.Routes[0].From.Has(from):
		return ""
	case len(d.codec.Protocol.Roots) > 1:
		return "the " + from.String() + " sends nothing in " + g.Name
	}
	return "the " + from.String() + " sends nothing in this protocol"
}

// headerStmt reads a statement of a header, and stays within any frame that it opens.
func (d *decoder) headerStmt(rec *record, stmt schema.Stmt) {
	m, isMeasure := stmt.(*schema.Measure)
	sum, isChecksum := stmt.(*schema.Checksum)
	switch {
	case isMeasure && m.Frames():
		d.r.Limit(d.measure(rec, m).length, m.Name)
	case isChecksum:
		if n, _ := d.checksum(sum); d.ok() {
			rec.node.Children = append(rec.node.Children, n)
		}
	default:
		d.stmt(rec, stmt)
	}
}

func formatTag(t *schema.Int, v uint64) string {
	if t.Signed || v < 10 || t.Display != schema.AsDecimal {
		return t.Show(v)
	}
	return fmt.Sprintf("%d (%#02x)", v, v)
}

func (d *decoder) framing(parent *Node, decl *schema.Decl, t *schema.Int) uint64 {
	n := d.newNode(decl.Name, decl.Doc, t)
	v := t.Read(d.r, decl.Name)
	n.Kind, n.Value = Framing, v
	d.adopt(parent, n)
	return v
}

// body reads a whole layout, and then knows which of its lengths were wrong.
func (d *decoder) body(rec *record, layout schema.Block) {
	d.block(rec, layout)
	for _, m := range rec.measures {
		if right := m.actual*m.Scale + m.Offset; d.ok() && !m.Frames() && (right < 0 || uint64(right) != m.node.Value) {
			m.node.kept = []kept{{"", m.bits}, {keptMeasured, measuredBits(m.actual)}}
			if m.Untrusted {
				m.node.Mark = fmt.Sprintf("should be %d", right)
			}
		}
	}
}

func measuredBits(n int) wire.Bits { return wholeBytes(binary.AppendUvarint(nil, uint64(n))) }

func (d *decoder) block(rec *record, block schema.Block) {
	for i, stmt := range block {
		if !d.ok() {
			return
		}
		if sum, ok := stmt.(*schema.Checksum); ok {
			d.checksummed(rec, sum, block[i+1:])
			return
		}
		m, ok := stmt.(*schema.Measure)
		if !ok || m.Target != nil {
			d.stmt(rec, stmt)
			continue
		}
		size, start := d.measure(rec, m), d.r.Pos()
		if m.Untrusted {
			d.block(rec, block[i+1:])
			size.actual = (d.r.Pos() - start + 7) / 8
			return
		}
		frame := d.r.Limit(size.length, m.Name)
		d.block(rec, block[i+1:])
		d.leftover(rec)
		d.r.Leave(frame)
		return
	}
}

func (d *decoder) stmt(rec *record, stmt schema.Stmt) {
	switch s := stmt.(type) {
	case *schema.Field:
		d.field(rec, s)
	case *schema.Measure:
		d.measure(rec, s)
	case *schema.Constant:
		start := *d.r
		if d.framing(rec.node, &s.Decl, s.Type) != s.Value && d.ok() {
			*d.r = start
			d.r.Fail(s.Name, fmt.Errorf("%w: it should be %s", wire.ErrMalformed, formatTag(s.Type, s.Value)))
		}
	case *schema.Magic:
		n := d.newNode(s.Name, s.Doc, s.Type())
		n.Kind, n.Value = Framing, []byte(s.Bytes)
		d.r.Expect(s.Bytes, s.Name)
		d.adopt(rec.node, n)
	case *schema.Choice:
		d.choice(rec, s)
	case *schema.Pad:
		bits := s.Bits
		if s.UpTo {
			bits = min(bits, d.r.Left()&^7)
		}
		d.filler(rec, rec.pad(), bits, bits < s.Bits)
	case *schema.Align:
		d.filler(rec, rec.pad(), min(-d.r.Pos()&7, d.r.Left()), -d.r.Pos()&7 > d.r.Left())
	case *schema.Remember:
		d.r.Remember(s.Table.Name, uint16(rec.eval(s.Key)), int64(rec.eval(s.Value)))
	case *schema.IfRemaining:
		if d.r.Left() >= s.Bits {
			d.block(rec, s.Then)
		}
	case *schema.If, *schema.Switch:
		block, field, err := rec.branch(stmt)
		if err != nil {
			d.r.Fail(field, err)
		}
		d.block(rec, block)
	case *schema.Tag, *schema.Checksum: // The callers read these, since they concern what follows them.
	}
}

// choice reads the tag of a message that has been identified.
func (d *decoder) choice(rec *record, s *schema.Choice) {
	if s.Member.ReadsTag() {
		return
	}
	tag := s.Group.Tag
	if tag.Type.Coding == schema.LEB { // Like generated code, this takes only the shortest form.
		if literal := tag.Type.Literal(s.Member.Tag); !d.r.Sees(literal) {
			d.r.Expect(literal, tag.Name)
		}
	}
	d.framing(rec.node, &tag.Decl, tag.Type)
}

func (d *decoder) measure(rec *record, s *schema.Measure) *measurement {
	start := *d.r
	m := d.measures.next()
	*m = measurement{Measure: s, node: d.newNode(s.Name, s.Doc, s.Type)}
	suffix := ""
	if s.Frames() {
		suffix = keptWidth // A field may have the same name.
	}
	v := d.integer(m.node, suffix, s.Type, s.Name)
	m.node.Value, m.node.Computed = v, true
	if s.Frames() {
		m.node.Kind = Framing
	} else {
		rec.set(s.Name, v)
		m.bits = d.since(start)
	}
	d.adopt(rec.node, m.node)
	if !s.Untrusted && s.Kind != schema.TagOf {
		m.length = d.r.Length(v, int(schema.MinBits(s.Type)), s.Scale, s.Offset, s.Name)
	}
	rec.measures = append(rec.measures, m)
	return m
}

// filler reads bits without meaning, and keeps them if they are odd or not zeros.
func (d *decoder) filler(rec *record, name string, size int, odd bool) *Node {
	start := d.r.Pos()
	bits := d.r.Bits(size, "padding")
	if !odd && !slices.ContainsFunc(bits.Data, func(b byte) bool { return b != 0 }) {
		return nil
	}
	n := &Node{Name: name, Kind: Filler, Start: start, Value: bits}
	n.keep("", bits)
	d.adopt(rec.node, n)
	return n
}

// leftover reads what the fields have left of a frame.
func (d *decoder) leftover(rec *record) {
	if !d.ok() || d.r.Left() == 0 {
		rec.ends++
		return
	}
	spare, fill := rec.end()
	if bytes := d.r.Left() / 8; bytes > 0 {
		d.filler(rec, spare, bytes*8, true).Mark = plural.Of(bytes, "spare byte") + " after the last field"
	}
	d.filler(rec, fill, d.r.Left(), false)
}

func (d *decoder) field(rec *record, f *schema.Field) {
	n := d.newNode(f.Name, f.Doc, f.Type)
	n.Secret = f.Secret != nil && rec.eval(f.Secret) != 0
	n.Public = f.Public != nil && rec.eval(f.Public) != 0
	n.Varies, n.Chosen = f.Varies != nil && rec.eval(f.Varies) != 0, f.Chosen
	// The node goes in before the spare bytes of its frames, which are its siblings.
	at := len(rec.node.Children)
	size, packed := 0, 0
	switch {
	case f.Recall != nil:
		d.recall(rec, n, f.Recall)
	case f.Omissible && d.ok() && !d.r.More():
		n.Value = uint64(0)
		n.keep(keptOmitted, wire.Bits{})
	case f.Default != nil:
		d.defaulted(rec, n, f)
	case f.Inflated != 0:
		size, packed = d.inflated(rec, n, f)
	default:
		size = d.sized(rec, n, f)
	}
	if f.Opaque && n.count*schema.UnitBits(f.Type.(schema.Sequence)) >= 8 {
		n.Mark = MarkOpaque
	}
	n.End = d.r.Pos()
	switch {
	case !d.ok() && len(n.Children) == 0:
	case at == len(rec.node.Children):
		rec.node.Children = append(rec.node.Children, n)
	default:
		rec.node.Children = slices.Insert(rec.node.Children, at, n)
	}
	rec.set(f.Name, n.Value)
	for _, m := range rec.measures {
		if m.Target == f {
			m.actual = [...]int{schema.Count: n.count, schema.Size: size,
				schema.Packed: packed, schema.TagOf: m.actual}[m.Kind]
		}
	}
}

const markAssumed = "assumed, since no earlier message has told it"

func (d *decoder) recall(rec *record, n *Node, l *schema.Lookup) {
	key := uint16(rec.eval(l.Key))
	v, known := d.r.Context().Session.Recall(l.Table.Name, key)
	if !known {
		n.Value, n.Mark = l.Table.Default, markAssumed
		return
	}
	n.Value, d.recalled = uint64(v), append(d.recalled, Fact{l.Table.Name, key, v})
}

func (d *decoder) defaulted(rec *record, n *Node, f *schema.Field) {
	if !d.r.Bit(f.Name) {
		d.fillIn(n, f.Default)
		return
	}
	d.value(rec, n, f.Type, f.Name)
	if d.ok() && n.equals(f.Default) {
		n.keep(keptFlag, wire.Bits{Data: []byte{0x80}, Len: 1})
	}
}

// fillIn gives a node the value of a default that was not sent.
func (d *decoder) fillIn(n *Node, v schema.Value) {
	n.Defaulted = true
	parts, isStruct := v.([]schema.Value)
	if !isStruct {
		n.Value = v
		markRange(n, n.Type)
		return
	}
	n.Kind = Struct
	for i, f := range n.Type.(*schema.StructRef).Struct.Body.Fields() {
		child := d.newNode(f.Name, f.Doc, f.Type)
		d.fillIn(child, parts[i])
		d.adopt(n, child)
	}
}

func (n *Node) equals(v schema.Value) bool {
	if parts, isStruct := v.([]schema.Value); isStruct {
		fields := slices.DeleteFunc(slices.Clone(n.Children), func(child *Node) bool { return !child.HasValue() })
		return slices.EqualFunc(fields, parts, (*Node).equals)
	}
	return n.Value == v
}

func (d *decoder) inflated(rec *record, n *Node, f *schema.Field) (size, packed int) {
	packed = d.r.Left() / 8
	if m := f.Bound(schema.Packed); m != nil {
		packed = rec.measurement(m).length
	}
	start, at := *d.r, len(rec.node.Children)
	frame := d.r.Inflate(packed, f.Inflated, f.Name)
	inside := *d.r
	n.Plain = inside.Bytes(inside.Left()/8, "")
	size = d.sized(rec, n, f)
	d.leftover(rec)
	d.r.Leave(frame)
	n.Inflated = true
	for _, spare := range rec.node.Children[at:] {
		spare.Start, spare.End = n.Start, n.Start
	}
	if d.ok() {
		n.keep(keptZlib, d.since(start))
	}
	return size, packed
}

// sized reads a field's value within its size, if it has one.
func (d *decoder) sized(rec *record, n *Node, f *schema.Field) (size int) {
	start := d.r.Pos()
	if m := f.Bound(schema.Size); m != nil {
		frame := d.r.Limit(rec.measurement(m).length, f.Name)
		d.value(rec, n, f.Type, f.Name)
		d.leftover(rec)
		d.r.Leave(frame)
	} else {
		d.value(rec, n, f.Type, f.Name)
	}
	return (d.r.Pos() - start + 7) / 8
}
