package modernuo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A scope is a place within a message, a header or a list's item.
type scope struct {
	*importer
	packet *packet
	owner  string // the declaration's name, which starts those of its enums and structs

	sized      bool // the packet has a length
	sizeStated bool // as a number, so no field can be missing
	inHeader   bool
	depth      int
	at, end    int // offsets in the packet: at is negative if it varies, and end is for one that is not sized

	names   names              // of the fields on the way here
	types   map[string]string  // of the fields in all branches, by name
	numbers map[string]*number // on the way here, by their folded name in the JSON
}

// A number is an integer field, which may yet turn out to count a later one.
type number struct {
	integer
	name    string
	tested  bool
	counted string
}

func (im *importer) newScope(p *packet, owner string) scope {
	// These mean something else in a header, a condition, an extent or generated Go.
	reserved := newNames("id", "length", "rest", "not", "remaining", "until",
		"append", "decode", "validate", "wire_info")
	return scope{importer: im, packet: p, owner: owner, names: reserved,
		types: map[string]string{}, numbers: map[string]*number{}}
}

func (s scope) branch() scope {
	s.names, s.numbers = s.names.clone(), maps.Clone(s.numbers)
	s.depth++
	return s
}

func (s scope) note(field text, format string, args ...any) string {
	return s.importer.note(s.packet, field, format, args...)
}

// name names a field. Branches share a name only for the same type.
func (s scope) name(title text, typ string) string {
	var prefixes []string
	if s.inHeader {
		prefixes = []string{"get", "set"}
	}
	for {
		name := s.names.take(fieldName(title), prefixes...)
		if other, ok := s.types[fold(name)]; !ok || other == name+typ {
			s.types[fold(name)] = name + typ
			return name
		}
	}
}

// rest returns a field for all that is left of the packet.
func (s scope) rest() string {
	typ := "[..]byte"
	if !s.sized {
		if s.end <= s.at {
			return ""
		}
		typ = fmt.Sprintf("[%d]byte", s.end-s.at)
	}
	return s.name("Unparsed", typ) + ": " + typ + " opaque\n"
}

// fields returns the statements for the fields that end a packet, or that all its
// variants share. From the first that is not exact, the packet stays bytes.
func (s *scope) fields(fields []field) string {
	out, done, err := s.block(fields, s.sized)
	if err != nil {
		out += describe(fields[done:]) + s.note(fields[done].Name, "%v; kept as bytes from here on", err) + s.rest()
	}
	return out
}

// A statement is a field, or the text of a whole if.
type statement struct {
	before, code, doc string
	number            *number
}

func (st statement) String() string {
	if n := st.number; n != nil && n.counted != "" {
		st.code = fmt.Sprintf("%s: u%d = count(%s)", n.name, 8*n.bytes, n.counted)
	}
	if st.doc != "" {
		st.code += " // " + st.doc
	}
	return st.before + st.code + "\n"
}

// A cursor is the next field of a block.
type cursor struct {
	fields  []field // from that one on
	last    bool    // the block ends where the packet's length says
	counts  map[string]*number
	earlier text // the name of the field before
}

// block returns the statements for as many fields as are exact, how many those
// are, and what is wrong with the next.
func (s *scope) block(fields []field, last bool) (_ string, done int, err error) {
	var statements []statement
	c := cursor{last: last, counts: map[string]*number{}}
	for done < len(fields) {
		c.fields = fields[done:]
		translate := s.field
		if c.fields[0].Condition != "" {
			translate = s.conditional
		}
		var st statement
		var used int
		st, used, err = translate(c)
		if err != nil {
			break
		}
		if n, fixed := width(c.fields[:used]); fixed && s.at >= 0 {
			s.at += n
		} else {
			s.at = -1
		}
		statements, done, c.earlier = append(statements, st), done+used, c.fields[0].Name
	}
	var out strings.Builder
	for _, st := range statements {
		out.WriteString(st.String())
	}
	return out.String(), done, err
}

// field translates one field, or a list and its terminator.
func (s *scope) field(c cursor) (st statement, used int, err error) {
	f := c.fields[0]
	if !s.sizeStated && s.sized && strings.Contains(f.Description.lower(), "only sent if") {
		return st, 0, errors.New("only its description says when it is there")
	}
	var t fieldType
	if f.Loop != nil {
		t, err = s.list(c)
	} else {
		t, err = s.simple(c)
	}
	if err != nil {
		return st, 0, err
	}

	var name string
	if t.count != nil {
		name = s.name(f.Name, "["+t.count.name+"]"+t.name)
		t.count.counted, t.name = name, "["+t.count.name+"]"+t.name
		s.types[fold(t.count.name)] += " counts" // So no later branch shares its name.
	} else {
		name = s.name(f.Name, t.name)
	}
	st = statement{before: t.comments, code: name + ": " + t.name,
		doc: strings.TrimSpace(string(f.Description + " " + f.Notes))}
	key := fold(string(f.Name))
	if n, ok := f.integer(); ok {
		st.number = &number{integer: n, name: name}
		s.numbers[key], c.counts[key] = st.number, st.number
		if value, ok := f.constant(); ok {
			st.code += " preset(" + n.literal(value) + ")"
		}
	}
	if _, ok := f.constant(); !ok && f.Value != "" {
		st.doc = strings.TrimSpace(st.doc + " (value: " + string(f.Value) + ")")
	}
	if strings.Contains(key, "password") {
		st.code += " secret"
	}
	return st, 1 + t.extraFields, nil
}

// count returns the earlier field of that name, if it is free to count another.
func (c cursor) count(name text) *number {
	if n := c.counts[fold(string(name))]; n != nil && n.counted == "" && !n.tested {
		return n
	}
	return nil
}

// conditional translates a run of fields that have the same condition.
func (s *scope) conditional(c cursor) (st statement, used int, err error) {
	condition := c.fields[0].Condition
	test, ok := s.condition(condition)
	inner := *s
	inner.numbers = maps.Clone(s.numbers)
	var run []field
	for _, f := range c.fields {
		if f.Condition != condition {
			break
		}
		f.Condition = ""
		run = append(run, f)
	}
	last := c.last && len(run) == len(c.fields)
	if _, fixed := width(run); last && fixed &&
		strings.ReplaceAll(condition.lower(), " ", "") == fmt.Sprint("length>", s.at) {
		test, ok = "remaining", true
		s.names.take("has_" + fieldName(run[0].Name))
	}
	if !ok {
		return st, 0, fmt.Errorf("its condition, %q, is not a test of an earlier field", condition)
	}
	body, _, err := inner.block(run, false)
	return statement{code: "if " + test + " {\n" + body + "}"}, len(run), err
}

var comparison = regexp.MustCompile(`^([\w\pL\pM ]+?) ?(?:& ?(\w+) ?)?(?:(==|!=) ?(\w+))?$`)

// condition translates "x == 1", "x & 0x80" and "x & 0x80 == 0".
func (s *scope) condition(t text) (string, bool) {
	m := comparison.FindStringSubmatch(string(t))
	if m == nil {
		return "", false
	}
	n, mask, op, operand := s.numbers[fold(m[1])], text(m[2]), m[3], text(m[4])
	if n == nil || n.counted != "" {
		return "", false
	}
	value, ok := n.parse(cmp.Or(mask, operand))
	if zero, isNumber := cmp.Or(operand, "0").number(); !ok || mask != "" && (value == 0 || zero != 0 || !isNumber) {
		return "", false
	}
	n.tested = true
	switch {
	case mask == "":
		return n.name + " " + op + " " + n.literal(value), true
	case op == "==":
		return "not " + n.name + " has " + n.literal(value), true
	}
	return n.name + " has " + n.literal(value), true
}

// describe lists fields that the schema does not read, as comments.
func describe(fields []field) string {
	var out strings.Builder
	var walk func(fields []field, indent string, depth int)
	walk = func(fields []field, indent string, depth int) {
		for _, f := range fields {
			line := fmt.Sprintf("// %s- %s (%s) %s",
				indent, f.Name, strings.TrimSpace(string(f.Type+" "+f.Size)), f.Description)
			out.WriteString(strings.TrimSpace(line) + "\n")
			parts := slices.Concat(f.Fields, f.Entries)
			if f.Loop != nil {
				parts = append(parts, f.Loop.Fields...)
			}
			if depth < maxDepth {
				walk(parts, indent+"  ", depth+1)
			}
		}
	}
	walk(fields, "", 0)
	return out.String()
}
