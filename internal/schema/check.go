package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// A checker turns syntax into the model. Where it has reported a mistake it
// goes on with nil, and says nothing more about what follows from that.
type checker struct {
	protocol *Protocol
	ds       Diagnostics
	broken   int // parts left out of the model, with or without a report

	// unsound are the messages with gaps, whose sizes would mean nothing. Nil
	// stands for all of them, when a group has a gap.
	unsound map[*Message]bool

	// Types and values have separate names, so a field's type and its count can
	// be called alike.
	types, values map[string]*symbol
	symbols       []*symbol
	settings      map[string]settingSyntax
	parentless    []*Group // in the order in which they were placed
	depth         int
	effort        int // statements checked and mistakes met, in all
}

// These limit the whole protocol, and with it the time that checking takes.
const (
	maxEffort     = 500_000
	mistakeEffort = 1000 // a suggestion compares a name with every other
	maxFeatures   = 100  // every size is inferred for each
)

// exhausted reports whether checking must stop.
func (c *checker) exhausted() bool { return c.effort > maxEffort }

// A symbol is a declaration, resolved when it is first needed.
type symbol struct {
	syntax         *declSyntax
	object         Declared // nil for a lower-case alias, or after a mistake
	busy, resolved bool
	included       bool
}

func (s *symbol) is(keywords ...string) bool { return slices.Contains(keywords, s.syntax.keyword.text) }

func (s *symbol) decl() Decl {
	return Decl{Name: s.syntax.name.text, Doc: s.syntax.doc, Pos: s.syntax.name.pos}
}

func check(files []*fileSyntax, ds Diagnostics) (*Protocol, error) {
	c := &checker{
		protocol: &Protocol{messages: map[string]*Message{}, Framing: new(Framing)},
		ds:       ds,
		unsound:  map[*Message]bool{},
		types:    map[string]*symbol{},
		values:   map[string]*symbol{},
		settings: map[string]settingSyntax{},
	}
	headerFirst(files)
	c.header(files)
	for _, file := range files {
		for _, d := range file.decls {
			if c.exhausted() {
				break
			}
			c.declare(d)
		}
	}
	for _, s := range c.symbols {
		c.resolve(s)
	}
	c.placeMembers()
	c.arrangeRoots()
	if c.exhausted() && len(c.ds) == 0 {
		c.report(c.protocol.Pos, "use lists for what repeats",
			"the protocol has more than %d fields, counting those of a struct at each use", maxEffort)
	}
	if len(c.ds) == 0 && c.protocol.Root == nil {
		c.report(files[0].protocol.pos, "add one, such as: group Packet { tag id: u8 }",
			"the protocol has no group for its messages")
	}
	if c.protocol.Root != nil && !c.unsound[nil] && !c.exhausted() {
		c.checkLayouts()
		c.checkStream(files[0].transitions)
		for _, file := range files {
			for _, r := range file.reserved {
				c.reserve(r)
			}
		}
	}
	if err := c.ds.Err(); err != nil {
		return nil, err
	}
	c.listDeclarations(files)
	return c.protocol, nil
}

// report notes a mistake that leaves a gap in the model.
func (c *checker) report(pos Pos, advice, format string, args ...any) {
	c.broken++
	c.effort += mistakeEffort
	c.ds.Add(pos, fmt.Sprintf(format, args...), advice)
}

func (c *checker) declare(d *declSyntax) {
	s, name := &symbol{syntax: d}, d.name.text
	table := c.types
	switch {
	case !d.keyword.given(): // could have been anything
		for _, table := range []map[string]*symbol{c.types, c.values} {
			if table[name] == nil {
				table[name] = s
			}
		}
		return
	case s.is("const", "feature", "session"):
		table = c.values
	case c.builtin(name) != nil || isUnit(name) || name == "optional":
		c.report(d.name.pos, "choose another name", "%s is a built-in type", name)
		return
	case name == "Unknown":
		c.report(d.name.pos, "choose another name", "Unknown stands for a message whose id the schema does not have")
	case !s.is("type") && !isUpper(name[0]):
		c.report(d.name.pos, "write "+strings.ToUpper(name[:1])+name[1:], "the name of a %s starts with a capital",
			d.keyword.text)
	}
	if old := table[name]; old != nil {
		c.report(d.name.pos, "rename one of them", "%s is already declared at %s", name, old.syntax.name.pos)
		return
	}
	table[name] = s
	c.symbols = append(c.symbols, s)
}

// lookup finds a declaration of one of the kinds, and reports if there is none.
func (c *checker) lookup(table map[string]*symbol, name token, what string, kinds ...string) *symbol {
	s := table[name.text]
	switch {
	case s == nil:
		c.report(name.pos, Suggest(name.text, namesOf(table, kinds...), "declare it, as in: "+declarationForms[kinds[0]]), "unknown %s %s", what, name.text)
	case s.syntax.broken:
		c.broken++
	case !s.is(kinds...):
		c.report(name.pos, "name a "+what+" here", "%s is declared with %q, and is not a %s",
			name.text, s.syntax.keyword.text, what)
	default:
		return s
	}
	return nil
}

func namesOf(table map[string]*symbol, kinds ...string) []string {
	return slices.DeleteFunc(sortedKeys(table), func(name string) bool { return !table[name].is(kinds...) })
}

// enter marks a symbol as being expanded, unless that would never end.
func (c *checker) enter(s *symbol, use Pos) bool {
	name := s.syntax.name.text
	switch {
	case s.busy:
		c.report(use, "only a group may contain itself, through its messages", "%s contains itself", name)
	case c.depth == maxDepth:
		c.report(use, "flatten some of them", "%s lies within more than %d other declarations", name, maxDepth)
	default:
		s.busy = true
		c.depth++
		return true
	}
	return false
}

func (c *checker) leave(s *symbol) {
	s.busy = false
	c.depth--
}

// use returns what a symbol declares, or nil.
func (c *checker) use(s *symbol, at Pos) Declared {
	if s == nil {
		return nil
	}
	if !s.resolved && c.enter(s, at) {
		s.object = c.build(s)
		s.resolved = true
		c.leave(s)
	}
	if s.object == nil {
		c.broken++
	}
	return s.object
}

func (c *checker) resolve(s *symbol) {
	switch {
	case s.syntax.broken || c.exhausted():
	case s.is("type") && !isUpper(s.syntax.name.text[0]):
		c.alias(s, s.syntax.name.pos)
	case s.is("group"):
		c.groupHeader(s)
	case s.is("message"): // by placeMembers, once the headers are known
	default:
		c.use(s, s.syntax.name.pos)
	}
}

func (c *checker) build(s *symbol) Declared {
	d := s.syntax
	switch d.keyword.text {
	case "const":
		if n, ok := c.number(d.value); ok {
			literal := d.value.first.text
			if d.value.first.kind == tokenName {
				literal = c.values[literal].object.(*Const).Literal
			}
			return &Const{Decl: s.decl(), Literal: literal, value: n}
		}
	case "feature":
		if len(c.protocol.Features) == maxFeatures {
			c.report(d.name.pos, "let layouts that change together share one",
				"there are more than %d features", maxFeatures)
		} else if since, ok := c.version(d.value.first); ok {
			feature := &Feature{Decl: s.decl(), Since: since}
			c.protocol.Features = append(c.protocol.Features, feature)
			return feature
		}
	case "session":
		if t := c.integer(d.typ, "a session table"); t != nil {
			if v, ok := c.intValue(d.value, t); ok {
				return &Table{Decl: s.decl(), Type: t, Default: v}
			}
		}
	case "type":
		if base := c.plainInt(d.typ, "a type with a capital name"); base != nil {
			return &Named{Decl: s.decl(), Base: base, Chosen: d.chosen.given()}
		}
	case "extern":
		return &Extern{s.decl()}
	case "enum", "flags":
		if base := c.plainInt(d.typ, "an enum"); base != nil {
			return c.enum(s, base)
		}
	case "struct":
		return c.structure(s)
	}
	return nil
}

func (c *checker) version(t token) (wire.Version, bool) {
	v, err := wire.ParseVersion(t.text)
	if err != nil {
		c.report(t.pos, "write one to four numbers joined by dots", "%v", err)
	}
	return v, err == nil
}

func (c *checker) enum(s *symbol, base *Int) *Enum {
	e := &Enum{Decl: s.decl(), Base: base, Checked: s.syntax.checked, byName: map[string]*EnumMember{}}
	byValue := map[uint64]*EnumMember{}
	var flagBits uint64
	for _, syntax := range s.syntax.members {
		m := &EnumMember{Decl: Decl{syntax.name.text, syntax.doc, syntax.name.pos}, Flag: syntax.flag || s.is("flags")}
		if old := e.byName[m.Name]; old != nil {
			c.report(m.Pos, "rename one of them", "%s is already declared at %s", m.Name, old.Pos)
			continue
		}
		e.byName[m.Name] = m
		var ok bool
		m.Value, ok = c.intValue(syntax.value, base)
		if !ok {
			continue
		}
		switch old := byValue[m.Value]; {
		case old != nil:
			c.report(syntax.value.first.pos, "give it another value, or mention the second name in a comment",
				"%s has the same value as %s", m.Name, old.Name)
		case m.Flag && (base.Signed || m.Value == 0 || m.Value&flagBits != 0):
			c.report(syntax.value.first.pos, "give each flag its own bits of an unsigned type",
				"%s cannot be a flag", m.Name)
		}
		byValue[m.Value] = m
		e.Members = append(e.Members, m)
		if name := (wire.Name[uint64]{Value: m.Value, Name: m.Name}); m.Flag {
			e.Names.Flags = append(e.Names.Flags, name)
			flagBits |= m.Value
		} else {
			e.Names.Values = append(e.Names.Values, name)
		}
	}
	for _, m := range e.Members {
		if !m.Flag && m.Value&flagBits != 0 {
			c.report(m.Pos, "keep the flags' bits out of the values", "%s overlaps a flag", m.Name)
		}
	}
	return e
}

func (c *checker) listDeclarations(files []*fileSyntax) {
	bySource := map[*Source]*File{}
	for _, file := range files {
		bySource[file.source] = &File{Source: file.source}
		c.protocol.Files = append(c.protocol.Files, bySource[file.source])
	}
	for _, s := range c.symbols {
		if st, ok := s.object.(*Struct); ok {
			st.IncludedOnly = s.included && !st.used
		}
		if file := bySource[s.syntax.name.pos.Source]; s.object != nil {
			file.Decls = append(file.Decls, s.object)
		}
	}
}
