package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/wire"
)

// maxFixedCount limits a fixed extent, which generated code makes an array.
const maxFixedCount = 1 << 16

var (
	numberType = regexp.MustCompile(`^(u|i|f|c|leb)([1-9]\d?)(le|be)?$`)

	unitNames   = []string{"byte", "utf8", "latin1", "mutf8", "utf16", "utf16le", "utf16be"}
	commonTypes = []string{"u8", "u16", "u32", "u64", "i8", "i16", "i32",
		"i64", "f32", "f64", "bit", "bool", "ipv4", "uuid"}
	typeKinds = []string{"struct", "type", "enum", "flags", "extern", "group"}

	// What people call types in other languages, and how to say that here.
	foreignTypes = map[string]string{
		"string": "[u16]utf8", "str": "[u16]utf8", "char": "[16]latin1", "ascii": "[16]latin1", "bytes": "[..]byte",
		"uint8": "u8", "uint16": "u16", "uint32": "u32", "uint64": "u64", "ushort": "u16", "uint": "u32", "ulong": "u64",
		"int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64", "short": "i16", "int": "i32", "long": "i64",
		"float": "f32", "float32": "f32", "double": "f64", "float64": "f64", "boolean": "bool",
	}
)

// isUnit reports whether a name can only follow an extent.
func isUnit(name string) bool { return slices.Contains(unitNames, name) }

// builtin returns a new value of the built-in type with that name, or nil.
func (c *checker) builtin(name string) Type {
	switch name {
	case "bit":
		return &Bool{Bits: 1}
	case "bool":
		return &Bool{Bits: 8}
	case "ipv4", "ipv4le":
		return &IPv4{Reversed: name == "ipv4le"}
	}
	match := numberType.FindStringSubmatch(name)
	if match == nil {
		return nil
	}
	kind, order := match[1], match[3]
	bits, _ := strconv.Atoi(match[2])
	ordered := bits%8 == 0 && bits > 8
	little := ordered && (order == "le" || order == "" && c.protocol.Little)
	switch {
	case bits > 64 || order != "" && !ordered:
	case kind == "u" || kind == "i":
		return &Int{Bits: bits, Signed: kind == "i", Little: little}
	case kind == "f" && (bits == 32 || bits == 64):
		return &Float{Bits: bits, Little: little}
	case kind == "f" || order != "" || bits != 16 && bits != 32 && bits != 64:
	case kind == "c":
		return &Int{Bits: bits, Coding: Compact}
	default:
		return &Int{Bits: bits, Coding: LEB}
	}
	return nil
}

// A typeUse is the place of a type: what it can see, and if it is the whole
// type of a field, that field and its measures.
type typeUse struct {
	scope    *scope
	field    *Field
	measures []*Measure
}

// typeOf returns a type that nothing else shares, or nil.
func (c *checker) typeOf(s *typeSyntax, use typeUse) Type {
	if s == nil {
		c.broken++
		return nil
	}
	var t Type
	switch {
	case s.extent != nil:
		t = c.sequence(s, use)
	case s.elem != nil:
		t = c.optional(s, use.scope)
	default:
		t = c.named(s, use.scope)
	}
	if t != nil {
		c.applyAttributes(s, t)
	}
	return t
}

func (c *checker) optional(s *typeSyntax, sc *scope) Type {
	switch elem := c.typeOf(s.elem, typeUse{scope: sc}).(type) {
	case nil:
	case *Optional, *Extern, *GroupRef:
		c.report(s.elem.first.pos, "wrap it in a struct, and make that optional", "%s cannot be optional", elem)
	default:
		return &Optional{elem}
	}
	return nil
}

func (c *checker) named(s *typeSyntax, sc *scope) Type {
	name := s.first
	t, sym := c.builtin(name.text), c.types[name.text]
	switch {
	case t != nil:
	case name.is("byte"):
		c.report(name.pos, "write u8 for a number, or give bytes an extent, as in [4]byte", "byte needs an extent")
	case isUnit(name.text):
		c.report(name.pos, "say how far it goes, as in [16]"+name.text+", [u8]"+name.text+" or [until 0]"+name.text,
			"text needs an extent")
	case sym == nil && name.is("uuid"): // A schema's own type of that name comes first.
		t = &Bytes{Extent: Extent{N: len(wire.UUID{})}, UUID: true}
	case sym == nil:
		c.unknownType(name)
	case c.lookup(c.types, name, "type", typeKinds...) == nil:
	case sym.is("group"):
		c.group(sym).used = true
		t = &GroupRef{Group: c.group(sym)}
	case sym.is("type") && !isUpper(name.text[0]):
		t = c.alias(sym, name.pos)
	default:
		object := c.use(sym, name.pos)
		if st, ok := object.(*Struct); ok {
			return c.structRef(st, s, sc)
		}
		t, _ = object.(Type)
	}
	if t != nil && len(s.args) > 0 {
		c.report(s.args[0].name.pos, "remove the arguments", "%s takes no parameters", name.text)
	}
	return t
}

func (c *checker) unknownType(name token) {
	advice := Suggest(name.text, slices.Concat(namesOf(c.types, typeKinds...), commonTypes, unitNames),
		"declare it with struct, enum or type")
	if form, ok := foreignTypes[name.text]; ok {
		advice = "write, for example, " + form
	} else if numberType.MatchString(name.text) {
		advice = "integers have 1 to 64 bits, floats 32 or 64, and varints 16, 32 or 64; le and be need two or more whole bytes"
	}
	c.report(name.pos, advice, "unknown type %s", name.text)
}

// alias expands a lower-case type name anew at each use.
func (c *checker) alias(s *symbol, use Pos) Type {
	if !c.enter(s, use) {
		return nil
	}
	defer c.leave(s)
	if word := s.syntax.chosen; word.given() {
		c.report(word.pos, "mark each field, or give an integer type a capital name", "a shorthand cannot be chosen")
	}
	return c.typeOf(s.syntax.typ, typeUse{scope: newScope(nil)})
}

// integer returns a type for which IntOf is not nil, or nil.
func (c *checker) integer(s *typeSyntax, what string) Type {
	t := c.typeOf(s, typeUse{scope: newScope(nil)})
	if t != nil && IntOf(t) == nil {
		c.report(s.first.pos, "use a type such as u8 or i32", "%s is an integer, and %s is not", what, t)
		return nil
	}
	return t
}

func (c *checker) plainInt(s *typeSyntax, what string) *Int {
	t := c.integer(s, what)
	if t == nil {
		return nil
	}
	plain := *IntOf(t)
	return &plain
}

func (c *checker) structRef(st *Struct, s *typeSyntax, sc *scope) Type {
	st.used = true
	ref := &StructRef{Struct: st, Args: make([]Expr, len(st.Params))}
	names := make([]string, len(st.Params))
	for i, param := range st.Params {
		names[i] = param.Name
	}
	given := map[string]bool{}
	for _, arg := range s.args {
		switch i := slices.Index(names, arg.name.text); {
		case i < 0:
			c.report(arg.name.pos, Suggest(arg.name.text, names, "remove it"), "%s has no parameter %s",
				st.Name, arg.name.text)
			return nil
		case given[arg.name.text]:
			c.report(arg.name.pos, "remove one", "%s is given twice", arg.name.text)
		default:
			ref.Args[i], given[arg.name.text] = c.argument(arg.expr, st.Params[i], sc), true
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !given[name] }); i >= 0 {
		c.report(s.first.pos, "write "+st.Name+"("+names[i]+": ...)",
			"%s needs a value for its parameter %s", st.Name, names[i])
	}
	if slices.Contains(ref.Args, nil) {
		return nil
	}
	return ref
}

func (c *checker) sequence(s *typeSyntax, use typeUse) Type {
	t := c.units(s.elem, use.scope)
	if t == nil || !c.extent(s.extent, t, use) {
		return nil
	}
	list, ok := t.(*List)
	if !ok {
		return t
	}
	bits := MinBits(list.Elem)
	list.MinBits = int(min(bits, wire.MaxFrame*8))
	_, nested := list.Elem.(*GroupRef)
	switch {
	case bits == 0:
		c.report(s.elem.first.pos, "give it a field that is always there",
			"%s may take no bits, so a list of it could be endless", list.Elem)
	case bits < 8 && list.Kind == Rest:
		c.report(s.elem.first.pos, "give the list a count",
			"%s may be smaller than a byte, so the bits that fill the last byte would read as items", list.Elem)
	case bits < int64(len(list.Sentinel))*8:
		c.report(s.elem.first.pos, "use a narrower sentinel",
			"%s may be smaller than the sentinel that ends the list", list.Elem)
	case !nested && openType(list.Elem):
		c.report(s.elem.first.pos, "start it with a length, such as size: u16 = size(rest)",
			"%s runs to the end of the frame, so it cannot be an item of a list", list.Elem)
	}
	return t
}

// units returns the sequence of what follows an extent.
func (c *checker) units(s *typeSyntax, sc *scope) Sequence {
	name := s.first.text
	if name == "utf16" {
		name = "utf16" + orderSuffix(16, c.protocol.Little)
	}
	if encoding := slices.Index(encodingNames[:], name); encoding >= 0 {
		return &Text{Encoding: wire.Encoding(encoding)}
	}
	switch name {
	case "byte":
		return &Bytes{}
	case "bit":
		return &Bits{}
	}
	if elem := c.typeOf(s, typeUse{scope: sc}); elem != nil {
		return &List{Elem: elem}
	}
	return nil
}

func (c *checker) extent(s *extentSyntax, t Sequence, use typeUse) bool {
	e, first := t.Span(), s.first
	local := use.scope.declaration(first.text)
	switch {
	case first.is(".."):
		e.Kind = Rest
	case first.is("until"):
		e.Kind = Until
		return c.sentinel(s, t)
	case first.kind == tokenName && c.builtin(first.text) != nil:
		e.Kind = Prefixed
		e.Prefix = c.lengthType(&typeSyntax{first: first})
		return e.Prefix != nil
	case local != nil && (c.values[first.text] == nil || local.measure != nil):
		return c.measuredExtent(first, local, e, use)
	case first.kind == tokenName && c.values[first.text] == nil:
		c.report(first.pos, Suggest(first.text, slices.Concat(use.scope.names(), namesOf(c.values, "const"), commonTypes[:3]),
			"name a constant, an unsigned type, or a length field that comes before"), "unknown extent %s", first.text)
		return false
	default:
		var ok bool
		e.N, ok = c.count(&literalSyntax{first: first}, 1, maxFixedCount)
		if ok && first.kind == tokenName {
			e.Const = c.values[first.text].object.(*Const)
		}
		return ok
	}
	return true
}

func (c *checker) measuredExtent(name token, local *local, e *Extent, use typeUse) bool {
	m := local.measure
	switch {
	case local.broken:
		c.broken++
	case use.field == nil:
		c.report(name.pos, "make the inner part a struct with a length of its own",
			"a length field can only measure a whole field")
	case m == nil:
		c.report(name.pos, "declare it as "+name.text+": u16 = count("+use.field.Name+"), so that the encoder can compute it", "%s is not a length field", name.text)
	case !slices.Contains(use.measures, m):
		c.report(name.pos, "give each field a length of its own", "%s measures %s, not %s",
			name.text, m.target.text, use.field.Name)
	case m.Untrusted:
		c.report(name.pos, "remove untrusted, or find the end in another way",
			"%s is untrusted, so it cannot be used to read", name.text)
	case m.Kind == Count:
		e.Kind, e.Count = Counted, m
		return true
	default:
		e.Kind = Rest
		return true
	}
	return false
}

func (c *checker) lengthType(s *typeSyntax) *Int {
	t := c.plainInt(s, "a length")
	if t != nil && (t.Signed || t.Valid != nil) {
		c.report(s.first.pos, "use an unsigned type such as u16, and max(N) on what it measures for a limit",
			"a length has no sign and no range")
		return nil
	}
	return t
}

func (c *checker) sentinel(s *extentSyntax, t Sequence) bool {
	unit := &Int{Bits: UnitBits(t)}
	switch t := t.(type) {
	case *Bits:
		c.report(s.first.pos, "give the bits a count", "a run of bits cannot end in a sentinel")
		return false
	case *Text:
		unit.Little = t.Encoding == wire.UTF16LE
	case *List:
		unit = IntOf(t.Elem)
	}
	if _, isList := t.(*List); s.unit.given() && isList {
		unit = c.plainInt(&typeSyntax{first: s.unit}, "a sentinel")
		if unit == nil {
			return false
		}
	} else if s.unit.given() {
		c.report(s.unit.pos, "remove the type", "the sentinel of text or bytes is one unit")
	}
	if unit == nil || !unit.WholeBytes() {
		c.report(cmp.Or(s.unit.pos, s.first.pos), "say how wide it is, as in [until u16 0]",
			"a list's sentinel needs a type of whole bytes")
		return false
	}
	v, ok := c.intValue(s.sentinel, unit)
	t.Span().Sentinel = unit.Literal(v)
	return ok
}

// applyAttributes gives max to the outermost sequence, and the others to what
// is innermost.
func (c *checker) applyAttributes(s *typeSyntax, t Type) {
	if s.terminated.given() {
		if text, ok := Innermost(t).(*Text); ok && text.Kind != Until {
			text.Terminated = true
		} else {
			c.report(s.terminated.pos, "remove it", "terminated is for text that has a length, and %s is not that", t)
		}
	}
	if s.valid != nil {
		if i, ok := Innermost(t).(*Int); ok {
			i.Valid = c.ranges(s.valid, i)
		} else {
			c.report(s.valid[0].low.first.pos, "put the range on an integer type, or declare the enum as checked",
				"%s cannot have a range", t)
		}
	}
	if s.display.given() {
		if i, ok := Innermost(t).(*Int); ok && !i.Signed {
			i.Display = Display(slices.Index(displayWords[:], s.display.text))
		} else {
			c.report(s.display.pos, "put it on an unsigned integer type", "%s cannot be shown as %s", t, s.display.text)
		}
	}
	if s.max != nil {
		if optional, ok := t.(*Optional); ok {
			t = optional.Elem
		}
		if sequence, ok := t.(Sequence); ok && sequence.Span().Kind != FixedCount {
			sequence.Span().Max, _ = c.count(s.max, 1, 1<<30)
		} else {
			c.report(s.max.first.pos, "remove it; a number's limit is written as in 0..9",
				"max is for text, bytes or a list whose length varies")
		}
	}
}
