// Package schema reads the .wire language: text becomes a syntax tree, and that
// a checked [Protocol], from which codecs, decoders and documents are derived.
package schema

import (
	"maps"
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// A Protocol is a checked schema.
type Protocol struct {
	Decl
	Transport   string   // "tcp" or "udp"
	Port        int      // the usual one
	Ports       Ranges   // all on which servers are found, Port among them
	Little      bool     // the default byte order
	Framing     *Framing // that of Root
	Initialisms []string // words that generated names write in capitals

	Files []*File // the one with the header first
	// Root is the group of the state in which a connection starts, after any prelude.
	Root *Group
	// Roots are the groups that have no parent, each at the index of its [wire.State]: the
	// states, then the prelude, then the families that are found only within fields.
	Roots []*Group
	// Prelude, if not nil, has the messages of which one may open a connection.
	Prelude     *Group
	Transitions []*Transition
	Features    []*Feature
	Messages    []*Message

	messages map[string]*Message
}

// Message returns the message of that name, or nil.
func (p *Protocol) Message(name string) *Message { return p.messages[name] }

// ListensOn reports whether the schema names the port as one of its servers'.
func (p *Protocol) ListensOn(port uint16) bool { return p.Ports.Contain(portType, uint64(port)) }

var portType = &Int{Bits: 16}

// MessageNames returns the names of all messages, sorted.
func (p *Protocol) MessageNames() []string { return sortedKeys(p.messages) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// A File is one source of a protocol.
type File struct {
	Source *Source
	// Decls are, in source order: *Const, *Feature, *Table, *Named, *Enum,
	// *Extern, *Struct, *Group and *Message.
	Decls []Declared
}

// Decl is what everything with a name has.
type Decl struct {
	Name string
	Doc  string
	Pos  Pos
}

// Declaration implements [Declared].
func (d *Decl) Declaration() *Decl { return d }

// Declared is anything with a name.
type Declared interface{ Declaration() *Decl }

// A Const is a named number.
type Const struct {
	Decl
	Literal string // in Go's syntax, as written

	value number
}

// Decimal returns the constant's value.
func (c *Const) Decimal() string { return (&Int{Signed: c.value.negative}).Format(c.value.bits()) }

// A Feature is true for clients from some version on.
type Feature struct {
	Decl
	Since wire.Version
}

// A Table holds numbers that one message leaves in the session for later ones.
type Table struct {
	Decl
	Type    Type
	Default uint64
}

// A Struct is a layout with a name.
type Struct struct {
	Decl
	Params []*Ref
	Body   Block
	// IncludedOnly is set if other layouts include it and no field has it as type.
	IncludedOnly bool

	used   bool
	aligns bool
	weight int // statements, with those of the structs within
}

// A Group is a header with a tag that tells its members apart.
type Group struct {
	Decl
	Header  Block // holds Tag
	Tag     *Tag
	Members []*Member
	Routes  []Route // from the root to the group's parent
	// Nested is set if a field has the group as its type and reads the tag from
	// the header, and Given if one takes the tag from outside.
	Nested, Given bool

	// State and Framing are set if the group has no parent. Family is set if it is then
	// neither a state nor the prelude.
	State   wire.State
	Framing *Framing
	Family  bool

	used     bool // as the type of a field
	byTag    map[uint64][]*Member
	fallback []*Member
	scope    *scope
	tagged   bool
	tagType  Type
}

// A Member is a message or a group within a group.
type Member struct {
	// Tag and Last are the ends of the member's range of tags, which is mostly just one.
	Tag, Last uint64
	// Else is set on the member for all tags that no other has.
	Else    bool
	From    wire.Side
	Group   *Group
	Message *Message
}

// ReadsTag reports whether the member has more than one tag. It then starts where the tag
// does, and reads those bits itself.
func (m *Member) ReadsTag() bool { return m.Else || m.Last != m.Tag }

// Name returns the name of the member's message or group.
func (m *Member) Name() string {
	if m.Group != nil {
		return m.Group.Name
	}
	return m.Message.Name
}

// Member returns what a tag selects when from sends it, or nil.
func (g *Group) Member(tag uint64, from wire.Side) *Member {
	members, ok := g.byTag[tag]
	if !ok {
		members = g.fallback
	}
	for _, m := range members {
		if m.From.Has(from) {
			return m
		}
	}
	return nil
}

// Tags returns the tags that members have, in ascending order.
func (g *Group) Tags() []uint64 { return slices.Sorted(maps.Keys(g.byTag)) }

// TagsOf returns the tags that select a member, in a group whose tag is unsigned.
func (g *Group) TagsOf(m *Member) Ranges {
	if !m.Else {
		return Ranges{{m.Tag, m.Last}}
	}
	var free Ranges
	next, highest := uint64(0), g.Tag.Type.Limits().High
	for _, tag := range g.Tags() {
		if tag > next {
			free = append(free, Range{next, tag - 1})
		}
		if tag == highest {
			return free
		}
		next = tag + 1
	}
	return append(free, Range{next, highest})
}

// TagLiterals returns the bytes of each tag that members have. It reports false if the
// tag has odd bits or a member has a range, where [Group.TagsOf] serves instead.
func (g *Group) TagLiterals() (literals []string, ok bool) {
	if g.Tag.Type.Literal(0) == "" || slices.ContainsFunc(g.Members, func(m *Member) bool { return m.Last != m.Tag }) {
		return nil, false
	}
	for _, tag := range g.Tags() {
		literals = append(literals, g.Tag.Type.Literal(tag))
	}
	return literals, true
}

// A Message is a packet.
type Message struct {
	Decl
	From     wire.Side
	Routes   []Route // one, or one for each side
	Body     Block
	Examples []*Example
	// Varies marks a message that the clock sends, such as a ping. A comparison leaves it out.
	Varies bool
	// Transitions are those of the protocol that follow this message.
	Transitions []*Transition

	scope *scope
}

// Route returns the way to the message when from sends it.
func (m *Message) Route(from wire.Side) (Route, bool) {
	for _, r := range m.Routes {
		if r.From.Has(from) {
			return r, true
		}
	}
	return Route{}, false
}

// A Route is a way from the root group down.
type Route struct {
	From  wire.Side
	Steps []Step
}

// Root returns the group at which a message's route starts.
func (r Route) Root() *Group { return r.Steps[0].Group }

// A Step is the choice of one member in a group.
type Step struct {
	Group  *Group
	Member *Member
}

// Below returns the steps from g down, or nil if g is not on the way.
func (r Route) Below(g *Group) []Step {
	if i := slices.IndexFunc(r.Steps, func(s Step) bool { return s.Group == g }); i >= 0 {
		return r.Steps[i:]
	}
	return nil
}

// Headers returns the headers along the steps as one block, in which each [Tag]
// has become a [Choice].
func Headers(steps []Step) Block {
	var block Block
	for _, step := range steps {
		for _, stmt := range step.Group.Header {
			if stmt == step.Group.Tag {
				stmt = &Choice{step}
			}
			block = append(block, stmt)
		}
	}
	return block
}

// WithoutTags removes the tags from a layout whose tag is given from outside.
func (b Block) WithoutTags() Block {
	return slices.DeleteFunc(b, func(stmt Stmt) bool {
		_, isTag := stmt.(*Choice)
		return isTag
	})
}

// Layout returns the message's statements, after the headers along the steps.
func (m *Message) Layout(steps []Step) Block { return append(Headers(steps), m.Body...) }

// An Example is bytes and some of the values that they mean.
type Example struct {
	Doc     string
	Pos     Pos
	From    wire.Side
	Version wire.Version
	State   wire.State
	Bytes   []byte
	Values  []Expectation
}

// Context returns the context in which the example is read.
func (e *Example) Context() wire.Context {
	return wire.Context{From: e.From, Version: e.Version, State: e.State}
}

// An Expectation is the value that an example gives a field.
type Expectation struct {
	Path   string
	Pos    Pos
	Value  string // a number or names as written, or a string without its quotes
	Quoted bool
}
