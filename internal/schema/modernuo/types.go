package modernuo

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A fieldType is a type of the schema language.
type fieldType struct {
	name        string
	count       *number // its extent, if that is an earlier field; name is then the unit
	comments    string
	extraFields int // that it stands for too
}

type integer struct {
	bytes  int
	signed bool
}

var integers = map[string]integer{
	"byte": {1, false}, "ushort": {2, false}, "uint": {4, false}, "ulong": {8, false},
	"sbyte": {1, true}, "short": {2, true}, "int": {4, true}, "long": {8, true},
}

func (n integer) String() string {
	if n.signed {
		return fmt.Sprint("i", 8*n.bytes)
	}
	return fmt.Sprint("u", 8*n.bytes)
}

// parse returns the bits of a number that fits, with or without a sign: the
// format writes both -1 and 0xFFFF for a short.
func (n integer) parse(t text) (int64, bool) {
	value, ok := t.number()
	if bits := 8 * n.bytes; bits < 64 {
		return value & (1<<bits - 1), ok && (value>>bits == 0 || value>>(bits-1) == -1)
	}
	return value, ok
}

// literal writes the result of parse as the schema wants it.
func (n integer) literal(bits int64) string {
	if spare := 64 - 8*n.bytes; n.signed && bits<<spare < 0 {
		return fmt.Sprint(bits << spare >> spare)
	} else if 0 <= bits && bits < 10 {
		return fmt.Sprint(bits)
	}
	return fmt.Sprintf("%#x", uint64(bits))
}

var littleEndian = regexp.MustCompile(`(?i)little.endian`)

// integer returns the field's type if it is a number, and nothing contradicts that.
func (f field) integer() (integer, bool) {
	size, _ := f.width()
	n, ok := integers[f.Type.lower()]
	switch f.Type.lower() {
	case "enum", "bitfield", "bitflags":
		n, ok = integer{bytes: size}, size <= 8
	}
	if !ok || f.Loop != nil || size < 1 || n.bytes != size ||
		size > 1 && littleEndian.MatchString(string(f.Description)) {
		return integer{}, false
	}
	return n, true
}

func (f field) constant() (int64, bool) {
	n, ok := f.integer()
	if !ok {
		return 0, false
	}
	return n.parse(f.Value)
}

// array splits a type such as short[15]. Any other type has a count of 0.
func (f field) array() (unit string, count int) {
	unit, length, _ := strings.Cut(strings.TrimSuffix(f.Type.lower(), "]"), "[")
	if count, ok := text(length).size(); ok {
		return unit, count
	}
	return f.Type.lower(), 0
}

// A unit is what text or bytes are made of.
type unit struct {
	name  string
	bytes int
}

// units has the types whose extent is given apart. Text may end in "-t".
var units = map[string]unit{
	"ascii": {"latin1", 1}, "utf8": {"utf8", 1}, "byte[]": {"byte", 1}, "bytes": {"byte", 1},
	"utf16be": {"utf16be", 2}, "unicode-be": {"utf16be", 2}, "utf16le": {"utf16le", 2}, "unicode-le": {"utf16le", 2},
}

// simple returns the type of a field that is no loop.
func (s *scope) simple(c cursor) (fieldType, error) {
	f := c.fields[0]
	if n, ok := f.integer(); ok {
		return s.enum(f, n), nil
	}
	size, fixed := f.width()
	item, count := f.array()
	n, isNumber := integers[item]
	encoding, terminated := strings.CutSuffix(item, "-t")
	u, hasUnits := units[encoding]

	var why error
	switch {
	case item == "bool" && count == 0 && size == 1:
		return fieldType{name: "bool"}, nil
	case item == "byte" && count > 0 && size == count:
		return fieldType{name: fmt.Sprintf("[%d]byte", size)}, nil
	case isNumber && count > 0 && size == count*n.bytes:
		return fieldType{name: fmt.Sprintf("[%d]%v", count, n), comments: describeMembers(f.Values)}, nil
	case hasUnits && fixed && size%u.bytes == 0:
		return fieldType{name: fmt.Sprintf("[%d]%s", size/u.bytes, u.name)}, nil
	case hasUnits && !fixed && terminated:
		return fieldType{name: "[until 0]" + u.name}, nil
	case hasUnits && !fixed:
		return c.extent(u)
	case isNumber && size == n.bytes && count == 0:
		why = fmt.Errorf("its type, %s, is big-endian, but its description says little-endian", f.Type)
	case isNumber || hasUnits || item == "bool" || item == "enum" || item == "bitfield" || item == "bitflags":
		why = fmt.Errorf("its type, %s, does not agree with its size, %s", f.Type, cmp.Or(f.Size, "which is missing"))
	default:
		why = fmt.Errorf("its type, %q, does not say how to read it", f.Type)
	}
	if !fixed {
		return fieldType{}, why
	}
	return fieldType{name: fmt.Sprintf("[%d]byte", size), comments: s.note(f.Name, "%v; kept as bytes", why)}, nil
}

// extent finds the end of text or bytes that have neither size nor terminator.
func (c cursor) extent(u unit) (fieldType, error) {
	measured := fold(string(c.earlier)) == fold(string(c.fields[0].Name))+"length"
	switch n := c.count(c.earlier); {
	case measured && u.bytes == 1 && n != nil:
		return fieldType{name: u.name, count: n}, nil
	case c.last && len(c.fields) == 1:
		return fieldType{name: "[..]" + u.name}, nil
	case measured && u.bytes > 1:
		return fieldType{}, fmt.Errorf("only prose can say whether %q counts bytes or characters", c.earlier)
	}
	return fieldType{}, errors.New("it has no size, terminator or length field, and does not end the packet")
}

// list returns the type of a loop, and declares that of its items.
func (s *scope) list(c cursor) (t fieldType, _ error) {
	f := c.fields[0]
	items := f.Loop.Fields
	if len(items) == 0 || items[0].Condition != "" {
		return t, errors.New("its items have no field that is always there")
	} else if s.depth >= maxDepth {
		return t, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}

	var extent string
	t.count = c.count(f.Loop.CountField)
	if n, ok := f.Loop.CountField.size(); ok {
		extent, t.count = fmt.Sprintf("[%d]", n), nil
	} else if t.count == nil {
		extent, t.extraFields = c.listEnd()
		if extent == "" {
			return t, fmt.Errorf("its end, %q, is no earlier field, number or terminator",
				cmp.Or(f.Loop.CountField, f.Loop.Until, f.Loop.Terminator))
		}
	}

	inner := s.newScope(s.packet, s.owner+typeName(f.Name))
	inner.depth, inner.at = s.depth+1, -1
	body, done, err := inner.block(items, false)
	if err != nil {
		return t, fmt.Errorf("in its items, field %q: %w", items[done].Name, err)
	}
	t.name = extent + s.declare("struct", inner.owner+"Item", " {\n"+body+"}", nil)
	return t, nil
}

// listEnd returns the extent of a list that nothing counts, if it has one, and
// how many of the following fields belong to that.
func (c cursor) listEnd() (extent string, extraFields int) {
	l := c.fields[0].Loop
	first, isNumber := l.Fields[0].integer()
	until := func(value int64) string {
		unsigned := integer{bytes: first.bytes}
		return fmt.Sprintf("[until %v %s]", unsigned, unsigned.literal(value))
	}
	if len(c.fields) > 1 && fold(string(c.fields[1].Name)) == "terminator" && c.fields[1].Condition == "" {
		n, _ := c.fields[1].integer()
		if value, ok := c.fields[1].constant(); ok && n.bytes == first.bytes {
			return until(value), 1
		}
	}
	name, sentinel, _ := strings.Cut(string(cmp.Or(l.Until, l.Terminator)), "==")
	if isNumber && fold(name) == fold(string(l.Fields[0].Name)) {
		if value, ok := first.parse(oneLine(sentinel)); ok {
			return until(value), 0
		}
	}
	if c.last && len(c.fields) == 1 && (l.UntilEnd || strings.HasPrefix(l.CountField.lower(), "(length")) {
		return "[..]", 0
	}
	return "", 0
}
