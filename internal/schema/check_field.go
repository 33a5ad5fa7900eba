package schema

import (
	"fmt"
	"math"
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// fieldLike checks any statement of the form "name: type". It returns nil after
// a mistake.
func (c *checker) fieldLike(s *fieldSyntax, sc *scope) Stmt {
	decl := Decl{Name: s.first.text, Doc: s.doc, Pos: s.first.pos}
	if (s.tag || s.isDerived()) && s.hasAttributes() {
		c.report(decl.Pos, "remove its attributes",
			"%s is filled in by the codec, so it takes no attributes", decl.Name)
	}
	l := &local{broken: true}
	var stmt Stmt
	switch {
	case s.tag:
		return c.tag(s, decl, sc)
	case s.constant != nil:
		return c.constant(s, decl)
	case s.checksum != nil:
		stmt, l = c.checksum(s, decl), &local{}
	case s.measure != nil:
		if m := c.measure(s, decl, sc); m != nil {
			if m.Frames() {
				return m // It has no value that could clash with a field's.
			}
			stmt, l = m, &local{measure: m}
			if m.Kind == Count && !m.Untrusted && m.Scale == 1 && m.Offset == 0 && m.Type.Bits <= 32 {
				l.ref = &Ref{Name: m.Name, Type: m.Type, Count: m}
			}
		}
	default:
		if f := c.field(s, decl, sc); f != nil {
			stmt, l = f, &local{}
			if _, isBool := f.Type.(*Bool); (isBool || IntOf(f.Type) != nil) && f.Secret == nil {
				l.ref = &Ref{Name: f.Name, Type: f.Type}
			}
		}
	}
	c.bind(s.first, l, sc)
	return stmt
}

// constant returns a number or bytes that must be there, or nil.
func (c *checker) constant(s *fieldSyntax, decl Decl) Stmt {
	if s.constant.first.kind == tokenString && s.typ != nil {
		return c.magic(s, decl)
	}
	t := c.integer(s.typ, "a constant")
	if t == nil {
		return nil
	}
	if IntOf(t).Coding != Fixed {
		c.report(s.typ.first.pos, "use a type such as u16", "a constant has a fixed width")
	}
	v, _ := c.intValue(s.constant, t)
	return &Constant{Decl: decl, Type: IntOf(t), Value: v}
}

func (c *checker) magic(s *fieldSyntax, decl Decl) Stmt {
	quoted := s.constant.first
	bytes, err := appendQuotedHex(nil, quoted.text)
	if err != nil {
		c.report(quoted.pos, hexAdvice, "%v", err)
		return nil
	}
	t := c.typeOf(s.typ, typeUse{scope: newScope(nil)})
	if run, ok := t.(*Bytes); ok && run.Kind == FixedCount && run.N == len(bytes) {
		return &Magic{decl, string(bytes)}
	}
	if t != nil {
		c.report(s.typ.first.pos, fmt.Sprintf("write [%d]byte", len(bytes)), "these bytes are no %s", t)
	}
	return nil
}

func (c *checker) checksum(s *fieldSyntax, decl Decl) Stmt {
	t := c.plainInt(s.typ, "a checksum")
	if t == nil {
		return nil
	}
	if t.Signed || !t.WholeBytes() || t.Bits > 32 || t.Valid != nil {
		c.report(s.typ.first.pos, "use u32, or u8, u16 or u24 for its low bits", "a CRC-32 cannot be %s", t)
		return nil
	}
	t.Display = AsHex
	return &Checksum{Decl: decl, Type: t, Trailing: s.checksum.trailing}
}

// isDerived reports whether something follows an "=".
func (s *fieldSyntax) isDerived() bool {
	return s.constant != nil || s.measure != nil || s.recall != nil || s.checksum != nil
}

func (s *fieldSyntax) hasAttributes() bool {
	return s.defaultValue != nil || s.preset != nil || s.compressLimit != nil ||
		s.secret.given() || s.public.given() || s.opaque.given() || s.omissible.given() ||
		s.chosen.given() || s.varies.given()
}

func (c *checker) tag(s *fieldSyntax, decl Decl, sc *scope) Stmt {
	g := sc.layout.header
	switch {
	case g == nil || sc != g.scope:
		c.report(decl.Pos, "in a message, use switch on an ordinary field",
			"a tag belongs directly in a group's header")
		return nil
	case g.tagged:
		c.report(decl.Pos, "put the second one into a group within this one", "%s has a tag already", g.Name)
		return nil
	case s.isDerived():
		c.report(decl.Pos, "remove the = and what follows it", "a tag gets its value from each member")
	}
	g.tagged = true
	g.tagType = c.integer(s.typ, "a tag")
	if g.tagType == nil {
		return nil
	}
	if t := IntOf(g.tagType); t.Coding == Compact || t.Signed && !t.WholeBytes() {
		c.report(s.typ.first.pos, "use a type such as u8, u3 or leb32", "a tag cannot be %s", t)
	}
	g.Tag = &Tag{Decl: decl, Type: IntOf(g.tagType)}
	return g.Tag
}

func (c *checker) measure(s *fieldSyntax, decl Decl, sc *scope) *Measure {
	syntax := s.measure
	m := &Measure{
		Decl: decl, Type: c.lengthType(s.typ), Kind: MeasureKind(slices.Index(measureWords[:], syntax.kind.text)),
		Scale: 1, Untrusted: syntax.untrusted, target: syntax.target, block: sc,
	}
	if syntax.scale != nil {
		m.Scale, _ = c.count(syntax.scale, 1, math.MaxUint16)
	}
	if syntax.offset != nil {
		m.Offset, _ = c.count(syntax.offset, 0, math.MaxUint16)
		if syntax.subtract {
			m.Offset = -m.Offset
		}
	}
	switch {
	case m.Type == nil:
		return nil
	case m.Kind != Count && m.Type.Coding != Fixed && (m.Type.Coding != LEB || !m.Frames()):
		c.report(s.typ.first.pos, "use a type such as u16, or count(...) of bytes or text",
			"only a count can be a varint, and size(rest) a leb")
	case m.Kind == TagOf && (m.Untrusted || m.Scale != 1 || m.Offset != 0):
		c.report(syntax.kind.pos, "write just tag("+m.target.text+")", "a tag cannot be untrusted, scaled or offset")
	case m.target.is("rest") && m.Kind != Size:
		c.report(syntax.kind.pos, "write size(rest)", "the rest of a block has only a size")
	}
	if !m.target.is("rest") {
		sc.measures[m.target.text] = append(sc.measures[m.target.text], m)
		sc.layout.measures = append(sc.layout.measures, m)
	}
	return m
}

func (c *checker) field(s *fieldSyntax, decl Decl, sc *scope) *Field {
	f := &Field{Decl: decl}
	measures := sc.measuresOf(f.Name)
	f.Type = c.typeOf(s.typ, typeUse{sc, f, measures})
	if f.Type == nil {
		for _, m := range measures {
			m.Target = f
		}
		return nil
	}
	if ref, ok := Innermost(f.Type).(*StructRef); ok {
		c.weigh(sc, ref.Struct.weight)
		sc.layout.aligns = sc.layout.aligns || ref.Struct.aligns
	}
	if first := sc.layout.fields[f.Name]; first == nil {
		sc.layout.fields[f.Name] = f
	} else if shape(first.Type, true) != shape(f.Type, true) && sc.declaration(f.Name) == nil {
		c.report(f.Pos, "rename one of them", "%s is %s here, and %s at %s", f.Name, f.Type, first.Type, first.Pos)
	}
	c.fieldAttributes(s, f, sc)
	for _, m := range measures {
		c.attach(m, f, sc)
	}
	return f
}

func (c *checker) fieldAttributes(s *fieldSyntax, f *Field, sc *scope) {
	if s.recall != nil {
		f.Recall = c.tableEntry(*s.recall, sc)
		if f.Recall != nil && shape(f.Type, false) != shape(f.Recall.Table.Type, false) {
			c.report(s.typ.first.pos, "give both the same type", "%s holds %s, not %s",
				f.Recall.Table.Name, f.Recall.Table.Type, f.Type)
		}
	}
	if s.defaultValue != nil {
		f.Default = c.value(s.defaultValue, f.Type, s.defaultValue.first.pos)
	}
	if s.preset != nil {
		f.Preset = c.value(s.preset, f.Type, s.preset.first.pos)
	}
	if s.defaultValue != nil && (s.preset != nil || s.compressLimit != nil) {
		c.report(f.Pos, "keep one of them", "a field with a default cannot also have a preset or be compressed")
	}
	f.Secret = c.attributeCondition(s.secret, s.secretIf, sc)
	f.Public = c.attributeCondition(s.public, s.publicIf, sc)
	if f.Public != nil && f.Secret == Always {
		c.report(s.public.pos, "keep one of them", "a field that is always secret cannot be public")
	}
	f.Varies, f.Chosen = c.attributeCondition(s.varies, s.variesIf, sc), c.chosen(s, f)
	if s.compressLimit != nil {
		f.Inflated, _ = c.count(s.compressLimit, 1, 4*wire.MaxFrame)
	}
	if s.omissible.given() {
		c.omissible(s.omissible, f)
	}
	f.Opaque = s.opaque.given()
	switch f.Type.(type) {
	case *Bytes, *Bits:
	default:
		if f.Opaque {
			c.report(s.opaque.pos, "use a type such as [..]byte", "only bytes and bits can be opaque")
		}
	}
}

// chosen returns the name under which a server chooses the field's value, or "".
func (c *checker) chosen(s *fieldSyntax, f *Field) string {
	t := Innermost(f.Type)
	if named, ok := t.(*Named); ok && named.Chosen && !s.chosenAs.given() {
		return named.Name
	} else if !s.chosen.given() {
		return ""
	}
	switch t.(type) {
	case *Int, *Named, *Text, *Bytes:
	default:
		c.report(s.chosen.pos, "mark the fields within it, or write varies",
			"only integers, text and bytes can be chosen")
	}
	if s.chosenAs.given() {
		return s.chosenAs.text
	}
	return f.Name
}

func (c *checker) omissible(word token, f *Field) {
	list, isList := f.Type.(*List)
	switch number := IntOf(f.Type); {
	case f.Default != nil || f.Recall != nil || f.Inflated != 0:
		c.report(word.pos, "keep one of them",
			"an omissible field cannot also have a default, be recalled or be compressed")
	case isList && list.Kind == Until:
		own := *list // The type may be an alias's, which other fields share.
		own.OrEnd = true
		f.Type = &own
	case number != nil && number.WholeBytes():
		f.Omissible = true
	default:
		c.report(word.pos, "use if remaining",
			"only an integer of whole bytes, or the sentinel of a list, can be omissible")
	}
}

// attributeCondition returns when an attribute holds, or nil if it is not given.
func (c *checker) attributeCondition(word token, condition *exprSyntax, sc *scope) Expr {
	switch {
	case condition != nil:
		return c.condition(condition, sc)
	case word.given():
		return Always
	}
	return nil
}

// attach ties a measure to the field that it names.
func (c *checker) attach(m *Measure, f *Field, sc *scope) {
	at := m.target.pos
	if m.Target != nil {
		c.report(at, "give each branch a length of its own",
			"%s is declared in more than one branch after %s", f.Name, m.Name)
		return
	}
	m.Target = f
	sequence, _ := f.Type.(Sequence)
	switch {
	case f.Default != nil || f.Recall != nil:
		c.report(at, "measure a field that is always written",
			"%s cannot be measured, since it may take no bytes of its own", f.Name)
	case m.Kind != Count && m.block != sc, !m.Untrusted && !sc.within(m.block):
		c.report(at, "move "+m.Name+" next to it", "%s and %s are in different branches", m.Name, f.Name)
	case m.Kind == Count && sequence == nil:
		c.report(at, "write size("+f.Name+")", "%s is %s, which has nothing to count", f.Name, f.Type)
	case m.Kind == Count && !m.Untrusted && sequence.Span().Count != m:
		c.report(at, "give it the extent ["+m.Name+"], or write untrusted before count",
			"%s does not use this count", f.Name)
	case m.Kind == Packed && f.Inflated == 0:
		c.report(at, "write size("+f.Name+")", "%s is not compressed", f.Name)
	case m.Kind == TagOf:
		c.attachTag(m, f)
	case m.Kind == Count:
	case !m.Untrusted && f.Bound(m.Kind) != nil:
		c.report(at, "write untrusted before one of them", "%s measures %s already", f.Bound(m.Kind).Name, f.Name)
	default:
		f.Sizes = append(f.Sizes, m)
	}
}

func (c *checker) attachTag(m *Measure, f *Field) {
	t := f.Type
	if list, ok := t.(*List); ok {
		t = list.Elem
	}
	if ref, ok := t.(*GroupRef); ok && ref.Tag == nil {
		ref.Tag, ref.Group.Given = m, true
		return
	}
	c.report(m.target.pos, "name a field whose type is a group, or a list of one",
		"%s has no tag to take from here", f.Name)
}
