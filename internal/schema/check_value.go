package schema

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// number returns the value of an integer literal or of a constant.
func (c *checker) number(l *literalSyntax) (number, bool) {
	switch {
	case l == nil:
		c.broken++
	case l.first.kind == tokenName && l.more == nil:
		if constant, ok := c.use(c.lookup(c.values, l.first, "constant", "const"), l.first.pos).(*Const); ok {
			return constant.value, true
		}
	default:
		n, ok := parseNumber(l.first.text)
		if !ok {
			c.report(l.first.pos, "write it as 42, -1, 0x2a or 0b101010, with no leading zero and in at most 64 bits",
				"%s is not a whole number", l.first.text)
		}
		return n, ok
	}
	return number{}, false
}

// count returns a literal that must lie between two bounds.
func (c *checker) count(l *literalSyntax, least, most int) (int, bool) {
	n, ok := c.number(l)
	if ok && (n.negative || n.magnitude < uint64(least) || n.magnitude > uint64(most)) {
		c.report(l.first.pos, "write a number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most),
			"%s is out of range here", l.first.text)
		return least, false
	}
	return int(n.magnitude), ok
}

// intValue returns a literal of a type for which IntOf is not nil.
func (c *checker) intValue(l *literalSyntax, t Type) (uint64, bool) {
	if enum, ok := t.(*Enum); ok && l != nil && l.first.kind == tokenName {
		for _, name := range append([]token{l.first}, l.more...) {
			if enum.byName[name.text] == nil {
				c.report(name.pos, enum.suggest(name.text), "%s has no member %s", enum.Name, name.text)
				return 0, false
			}
		}
		v, err := enum.Parse(l.spelling())
		if err != nil {
			c.report(l.first.pos, "name one value, and any flags", "%v", err)
		}
		return v, err == nil
	}
	n, ok := c.number(l)
	if base := IntOf(t); ok && !base.holds(n) {
		c.report(l.first.pos, "use a value in "+base.span()+", or a wider type",
			"%s does not fit in %s", l.first.text, t)
		return 0, false
	}
	return n.bits(), ok
}

func (l *literalSyntax) spelling() string {
	text := []byte(l.first.text)
	for _, name := range l.more {
		text = append(append(text, '|'), name.text...)
	}
	return string(text)
}

func (c *checker) ranges(syntax []rangeSyntax, t Type) Ranges {
	var ranges Ranges
	for _, r := range syntax {
		low, lowOK := c.intValue(r.low, t)
		high, highOK := c.intValue(cmp.Or(r.high, r.low), t)
		switch {
		case !lowOK || !highOK:
		case IntOf(t).Less(high, low):
			c.report(r.low.first.pos, "put the lower end first", "this range is empty")
		case ranges.overlap(IntOf(t), Range{low, high}):
			c.report(r.low.first.pos, "remove it", "%s is listed already", r.low.first.text)
		case len(ranges) == maxRanges:
			c.report(r.low.first.pos, "join neighbours, as in 1..9", "there are more than %d values here", maxRanges)
			return ranges
		default:
			ranges = append(ranges, Range{low, high})
		}
	}
	return ranges
}

// maxRanges limits the values of one list or switch, which are compared in pairs.
const maxRanges = 4096

func (rs Ranges) overlap(t *Int, other Range) bool {
	return slices.ContainsFunc(rs,
		func(r Range) bool { return !t.Less(other.High, r.Low) && !t.Less(r.High, other.Low) })
}

// value returns a default or a preset, or nil. A nil literal is the zero value.
func (c *checker) value(l *literalSyntax, t Type, at Pos) Value {
	switch t := t.(type) {
	case *Int, *Named, *Enum:
		if l == nil {
			return uint64(0)
		}
		if v, ok := c.intValue(l, t); ok {
			return v
		}
	case *Bool:
		if l == nil || l.first.is("true") || l.first.is("false") {
			return l != nil && l.first.is("true")
		}
		c.report(l.first.pos, "write true or false", "%s is not a truth value", l.first.text)
	case *Float:
		if l == nil {
			return 0.0
		}
		v, err := strconv.ParseFloat(l.first.text, t.Bits)
		if err == nil && !math.IsNaN(v) && !math.IsInf(v, 0) {
			return v + 0 // not minus zero, which a Go constant cannot be
		}
		c.report(l.first.pos, "write it as 1, -0.5 or 1e6", "%s is not a number that fits in %s", l.first.text, t)
	case *Text:
		if l == nil {
			return ""
		}
		if text, err := strconv.Unquote(l.first.text); err == nil {
			return text
		}
		c.report(l.first.pos, `write it in quotes, with Go's escapes`, "%s is not a string", l.first.text)
	case *StructRef:
		return c.structValue(l, t.Struct, at)
	default:
		c.report(at, "use optional, or leave the value to the sender", "%s cannot have a default or a preset", t)
	}
	return nil
}

func (c *checker) structValue(l *literalSyntax, st *Struct, at Pos) Value {
	given := map[string]*literalSyntax{}
	var names []string
	for _, stmt := range st.Body {
		f, ok := stmt.(*Field)
		if !ok || f.Initial() != nil || f.Recall != nil || f.Secret != nil {
			c.report(at, "use optional instead",
				"%s has more than plain fields, so it cannot have a default or a preset", st.Name)
			return nil
		}
		names = append(names, f.Name)
	}
	if l != nil {
		if !l.first.is("{") {
			c.report(l.first.pos, "write {} for all zeros, or {name: value}",
				"%s is not a value of %s", l.first.text, st.Name)
		}
		for _, field := range l.fields {
			if !slices.Contains(names, field.name.text) {
				c.report(field.name.pos, Suggest(field.name.text, names, "remove it"), "%s has no field %s",
					st.Name, field.name.text)
			}
			given[field.name.text] = field.value
		}
	}
	values := make([]Value, len(names))
	for i, f := range st.Body.Fields() {
		values[i] = c.value(given[f.Name], f.Type, at)
	}
	return values
}

// condition returns an expression that is true or false, or nil.
func (c *checker) condition(s *exprSyntax, sc *scope) Expr {
	switch {
	case s.op.is("not"):
		if cond := c.condition(s.left, sc); cond != nil {
			return &Not{cond}
		}
		return nil
	case s.left != nil:
		if left, right := c.condition(s.left, sc), c.condition(s.right, sc); left != nil && right != nil {
			return &Logic{And: s.op.is("and"), Left: left, Right: right}
		}
		return nil
	case s.op.given():
		return c.comparison(s, sc)
	}
	name := s.operand.first
	switch {
	case name.is("true") || name.is("false"):
		return &Number{Type: Always.Type, Value: truth(name.is("true"))}
	case sc.declaration(name.text) == nil && c.values[name.text] != nil:
		if feature, ok := c.use(c.lookup(c.values, name, "feature", "feature"), name.pos).(*Feature); ok {
			return feature
		}
		return nil
	}
	ref := c.ref(name, sc)
	if ref == nil {
		return nil
	}
	if IntOf(ref.Type) != nil {
		c.report(name.pos, "compare it, as in "+name.text+" != 0", "%s is a number, not a condition", name.text)
		return nil
	}
	return ref
}

func (c *checker) comparison(s *exprSyntax, sc *scope) Expr {
	ref := c.numberRef(s.operand.first, sc)
	if ref == nil {
		return nil
	}
	if s.op.is("in") {
		return &In{ref, c.ranges(s.values, ref.Type)}
	}
	if other := s.values[0].low.first; other.kind == tokenName &&
		c.values[other.text] == nil && sc.declaration(other.text) != nil {
		if _, isEnum := ref.Type.(*Enum); !isEnum {
			c.report(other.pos, "compare it with a number or a constant",
				"%s cannot be compared with another field", ref.Name)
			return nil
		}
	}
	if v, ok := c.intValue(s.values[0].low, ref.Type); ok {
		return &Compare{ref, s.op.text, v}
	}
	return nil
}

// ref finds a field or a parameter whose value is known here, or returns nil.
func (c *checker) ref(name token, sc *scope) *Ref {
	local := sc.declaration(name.text)
	switch {
	case local == nil:
		c.report(name.pos, Suggest(name.text, slices.Concat(sc.names(), namesOf(c.values, "feature")),
			"name a field that comes before this line, a parameter or a feature"), "unknown name %s", name.text)
	case local.broken:
		c.broken++
	case local.conditional:
		c.report(name.pos, "move this line into that branch, or give the field to every branch",
			"%s is only there in some branches", name.text)
	case local.ref == nil:
		c.report(name.pos, "use an integer, an enum, a bit, a bool or a plain count; and no secret",
			"a layout cannot depend on %s", name.text)
	default:
		return local.ref
	}
	return nil
}

func (c *checker) numberRef(name token, sc *scope) *Ref {
	ref := c.ref(name, sc)
	if ref != nil && IntOf(ref.Type) == nil {
		c.report(name.pos, "test it alone, as in: if "+name.text+", or: if not "+name.text,
			"%s is true or false, not a number", name.text)
		return nil
	}
	return ref
}

// argument returns the value of a struct's parameter, or nil.
func (c *checker) argument(s *exprSyntax, param *Ref, sc *scope) Expr {
	if IntOf(param.Type) == nil {
		return c.condition(s, sc)
	}
	if s.op.given() {
		c.report(s.op.pos, "pass a field or a constant", "%s is a number, not a condition", param.Name)
		return nil
	}
	if sc.declaration(s.operand.first.text) == nil {
		if v, ok := c.intValue(s.operand, param.Type); ok {
			return &Number{param.Type, v}
		}
	} else if ref := c.numberRef(s.operand.first, sc); ref != nil &&
		c.assignable(ref, param.Type, s.operand.first.pos) {
		return ref
	}
	return nil
}

func (c *checker) assignable(ref *Ref, to Type, at Pos) bool {
	ok := shape(ref.Type, true) == shape(to, true) && IntOf(ref.Type).Bits <= IntOf(to).Bits
	if !ok {
		c.report(at, "give both the same type", "%s is %s, where %s is wanted", ref.Name, ref.Type, to)
	}
	return ok
}

// shape names what a type is to a program, whatever its bytes. With widen,
// integers of one sign are all alike.
func shape(t Type, widen bool) string {
	switch t := t.(type) {
	case *Int:
		if widen {
			return strconv.FormatBool(t.Signed)
		}
		return strconv.FormatBool(t.Signed) + strconv.Itoa(StorageBits(t))
	case *Float:
		return "f" + strconv.Itoa(t.Bits)
	case *Bool:
		return "bool"
	case *IPv4:
		return "ipv4"
	case *Text:
		return "text"
	case *Bits:
		return "bits"
	case *Bytes:
		if t.UUID {
			return t.String()
		}
		return "[" + strconv.Itoa(t.N) + "]byte"
	case *List:
		return "[" + strconv.Itoa(t.N) + "]" + shape(t.Elem, false)
	case *Optional:
		return "optional " + shape(t.Elem, false)
	case *Named, *Enum, *StructRef, *GroupRef, *Extern:
	}
	return t.String()
}

// StorageBits returns the width of the smallest machine integer that holds t.
func StorageBits(t *Int) int {
	bits := 8
	for bits < t.Bits {
		bits *= 2
	}
	return bits
}
