package guess

import (
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
)

// maxFields bounds a draft. What follows that many is left as bytes.
const maxFields = 48

// A match is a field that fits every sample at its present place.
type match struct {
	kind, typ, note string
	size            func(rest []byte) int
}

func fixed(n int) func([]byte) int { return func([]byte) int { return n } }

// A comparison goes through all samples side by side. Each has its own place, so it can
// go on after text whose length differs between them.
type comparison struct {
	samples []sample
	little  bool // the protocol's byte order, which is tried first
	// mustBeSized says that the schema needs the message to tell its own size.
	mustBeSized bool
	hasLength   bool
}

func (s *Samples) fields() []Field {
	c := &comparison{samples: slices.Clone(s.samples), little: s.Protocol.Little}
	c.mustBeSized = s.ID.Group.Framing != nil && s.ID.Group.Framing.Kind == "id"
	fields, offset := []Field{}, s.header/8
	for len(fields) < maxFields {
		m := c.next(len(fields) == maxFields-1)
		if m == nil {
			break
		}
		fields = append(fields, Field{offset, m.kind, fmt.Sprint(m.kind, len(fields)+1), m.typ, m.note})
		size, same := c.advance(m)
		if same && offset >= 0 {
			offset += size
		} else {
			offset = -1
		}
		c.hasLength = c.hasLength || m.kind == "length"
	}
	return fields
}

// next returns the field at the present place, or nil at the end.
func (c *comparison) next(last bool) *match {
	shortest, longest := c.span(func(rest []byte) int { return len(rest) })
	switch {
	case longest == 0, shortest == 0 && c.mustBeFixed():
		return nil
	case last && c.mustBeFixed():
		return &match{"rest", fmt.Sprintf("[%d]byte opaque", shortest), "Not compared.", fixed(shortest)}
	case shortest == 0 || last:
		note := fmt.Sprintf("%s more bytes.", between(uint64(shortest), uint64(longest)))
		return &match{"rest", "[..]byte opaque", note, func(rest []byte) int { return len(rest) }}
	}
	if m := c.recognize(); m != nil {
		return m
	}
	return c.plain(shortest)
}

// mustBeFixed reports whether only fields of a fixed size may follow.
func (c *comparison) mustBeFixed() bool { return c.mustBeSized && !c.hasLength }

// recognize returns a field that has a meaning, or nil.
func (c *comparison) recognize() *match {
	finders := []func() *match{c.countedText, c.length, c.list, c.text, c.counter}
	if c.mustBeFixed() {
		finders = []func() *match{c.length, c.text, c.counter}
	}
	for _, find := range finders {
		if m := find(); m != nil {
			return m
		}
	}
	return nil
}

// plain returns a run of bytes that all change, or of which none does. It ends before anything
// that has a meaning.
func (c *comparison) plain(most int) *match {
	const longestRun = 32
	constant, size := c.isConstant(0), 1
	for size < min(most, longestRun) && c.isConstant(size) == constant && c.skipping(size).recognize() == nil {
		size++
	}
	m := &match{kind: "value", typ: fmt.Sprintf("[%d]byte", size), note: "Changes.", size: fixed(size)}
	if size == 1 || size == 2 || size == 4 {
		n := number{size, c.little}
		least, greatest := c.values(n)
		m.typ, m.note = c.spell(n), between(least, greatest)+"."
	}
	if constant {
		m.kind, m.note = "constant", fmt.Sprintf("Always % x.", c.samples[0].rest[:size])
	}
	if len(c.samples) == 1 {
		m.kind, m.note = "value", fmt.Sprintf("Here % x.", c.samples[0].rest[:size])
	}
	return m
}

func between(least, greatest uint64) string {
	if least == greatest {
		return fmt.Sprint(least)
	}
	return fmt.Sprintf("From %d to %d", least, greatest)
}

func (c *comparison) isConstant(at int) bool {
	return c.all(func(s sample) bool { return s.rest[at] == c.samples[0].rest[at] })
}

func (c *comparison) all(holds func(sample) bool) bool {
	return !slices.ContainsFunc(c.samples, func(s sample) bool { return !holds(s) })
}

// span returns the least and the greatest that a measure gives for any sample.
func (c *comparison) span(measure func(rest []byte) int) (least, greatest int) {
	least = measure(c.samples[0].rest)
	for _, s := range c.samples {
		n := measure(s.rest)
		least, greatest = min(least, n), max(greatest, n)
	}
	return least, greatest
}

// advance passes a field, and returns its size if that is the same in all samples.
func (c *comparison) advance(m *match) (size int, same bool) {
	least, greatest := c.span(m.size)
	for i, s := range c.samples {
		c.samples[i].rest = s.rest[m.size(s.rest):]
	}
	return least, least == greatest
}

// skipping returns the comparison as it would be n bytes further on.
func (c *comparison) skipping(n int) *comparison {
	ahead := *c
	ahead.samples = slices.Clone(c.samples)
	ahead.advance(&match{size: fixed(n)})
	return &ahead
}

// A number is a way to read an unsigned integer.
type number struct {
	size   int
	little bool
}

func (n number) read(b []byte) (v uint64) {
	for i := range n.size {
		if n.little {
			i = n.size - 1 - i
		}
		v = v<<8 | uint64(b[i])
	}
	return v
}

// numbers returns those that every sample has room for, the widest first.
func (c *comparison) numbers() []number {
	shortest, _ := c.span(func(rest []byte) int { return len(rest) })
	all := []number{{4, c.little}, {2, c.little}, {1, c.little}, {4, !c.little}, {2, !c.little}}
	return slices.DeleteFunc(all, func(n number) bool { return n.size > shortest })
}

func (c *comparison) values(n number) (least, greatest uint64) {
	least = n.read(c.samples[0].rest)
	for _, s := range c.samples {
		least, greatest = min(least, n.read(s.rest)), max(greatest, n.read(s.rest))
	}
	return least, greatest
}

func (c *comparison) spell(n number) string {
	if n.size == 1 || n.little == c.little {
		return fmt.Sprint("u", n.size*8)
	}
	return (&schema.Int{Bits: n.size * 8, Little: n.little}).String()
}
