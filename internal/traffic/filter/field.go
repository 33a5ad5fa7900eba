package filter

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// A Field is a name in a filter: a key of every message, or a path to some
// messages' fields.
type Field struct {
	name  string
	doc   string
	kinds kinds
	// words are names that its values have. Unless it is open, it has no other text.
	words []string
	open  bool
	// any reports whether one of the message's values is accepted.
	any func(m *traffic.Message, accepts func(value) bool) bool
}

// Field checks one name. A failure is an [*Error].
func (s Scope) Field(name string) (*Field, error) {
	c := compiler{Scope: s, text: name}
	root := c.parse()
	if c.err != nil {
		return nil, c.err
	}
	if f := c.field(root); c.err == nil {
		return f, nil
	}
	return nil, c.err
}

// Each calls visit with each of the field's values in m, as JSON.
func (f *Field) Each(m *traffic.Message, o dynamic.Options, visit func(json []byte)) {
	var b []byte
	f.any(m, func(v value) bool {
		switch {
		case v.node != nil:
			b = o.AppendNode(b[:0], v.node)
		case v.kinds == numeric:
			b = strconv.AppendUint(b[:0], v.magnitude, 10)
		case v.kinds == logical:
			b = strconv.AppendBool(b[:0], v.isSet())
		default:
			b = dynamic.AppendString(b[:0], v.text)
		}
		visit(b)
		return false
	})
}

// unknownWord returns the part of a literal that is none of the field's words.
func (f *Field) unknownWord(v value) string {
	if f.open || f.words == nil || v.kinds != textual {
		return ""
	}
	for word := range strings.SplitSeq(v.text, "|") {
		if _, err := strconv.Atoi(word); err != nil && !slices.Contains(f.words, word) {
			return word
		}
	}
	return ""
}

// keys returns what every message has, named as in its JSON line. A value of no
// kind is one that this message lacks.
func (s Scope) keys() []*Field {
	key := func(name, doc string, k kinds, get func(*traffic.Message) value, words ...string) *Field {
		return &Field{name: name, doc: doc, kinds: k, words: words, any: func(m *traffic.Message, accepts func(value) bool) bool {
			v := get(m)
			return v.kinds != 0 && accepts(v)
		}}
	}
	var protocols, states []string
	for _, p := range s.Protocols {
		protocols, states = append(protocols, p.Name()), append(states, p.Schema().StateNames()...)
	}
	keys := []*Field{
		key("message", "The message's name", textual,
			func(m *traffic.Message) value { return text(m.Name) }, s.messageNames()...),
		key("from", "Who sent it", textual,
			func(m *traffic.Message) value { return text(m.From.String()) }, "client", "server"),
		key("connection", "Its connection's number", numeric,
			func(m *traffic.Message) value { return signed(int64(m.Connection.ID)) }),
		key("protocol", "The game", textual,
			func(m *traffic.Message) value { return text(m.Connection.Protocol.Name()) }, protocols...),
		key("size", "Its size in bytes", numeric,
			func(m *traffic.Message) value { return signed(int64(m.Size())) }),
		key("client", "The client's address and port", textual,
			func(m *traffic.Message) value { return address(m.Connection.Client) }),
		key("server", "The server's address and port", textual,
			func(m *traffic.Message) value { return address(m.Connection.Server) }),
		key("time", "When it passed, in UTC", textual|temporal, timeOf),
		key("transport", "It is one of RakNet's own", logical,
			func(m *traffic.Message) value { return truth(m.Transport) }),
		key("guessed", "It may not be what was sent", logical,
			func(m *traffic.Message) value { return truth(m.Extras().Guessed != "") }),
		key("error", "It did not decode", logical,
			func(m *traffic.Message) value { return truth(m.Tree().Err != nil) }),
		key("marks", "Something in it is odd", logical,
			func(m *traffic.Message) value { return truth(m.Tree().Root.HoldsMark()) }),
	}
	// These are likely names of fields too, and a schema that has such a field keeps the word.
	members := s.topMembers("")
	for _, k := range []*Field{
		key("change", "What the proxy has done to it", textual, changeOf, "changed", "dropped", "added"),
		key("changed", "The proxy has changed it", logical,
			func(m *traffic.Message) value { return truth(m.Was(traffic.Changed)) }),
		key("dropped", "The proxy has not sent it on", logical,
			func(m *traffic.Message) value { return truth(m.Was(traffic.Dropped)) }),
		key("added", "The proxy has made it", logical,
			func(m *traffic.Message) value { return truth(m.Was(traffic.Added)) }),
	} {
		if !slices.ContainsFunc(members, func(m member) bool { return m.Name == k.name }) {
			keys = append(keys, k)
		}
	}
	if states == nil { // The word is left to the fields of that name, which many games have.
		return keys
	}
	return append(keys, key("state", "Its sender's state", textual,
		func(m *traffic.Message) value { return text(m.StateName()) }, states...))
}

func changeOf(m *traffic.Message) value {
	if change := m.Extras().Change; change != nil {
		return text(string(change.Kind))
	}
	return value{}
}

func address(a netip.AddrPort) value {
	if !a.IsValid() {
		return value{}
	}
	return text(a.String())
}

func (s Scope) messageNames() []string {
	names := []string{dynamic.UnknownName}
	for _, p := range s.Protocols {
		names = append(names, p.Schema().MessageNames()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s Scope) isMessage(name string) bool {
	return name == dynamic.UnknownName ||
		slices.ContainsFunc(s.Protocols, func(p *traffic.Protocol) bool { return p.Schema().Message(name) != nil })
}

// A step is a part of a path: a name, or else an index.
type step struct {
	name  string
	index int
	at    ast.Node
}

func (c *compiler) path(n ast.Node) []step {
	switch n := n.(type) {
	case *ast.IdentifierNode:
		return []step{{name: n.Value, at: n}}
	case *ast.MemberNode:
		switch property := n.Property.(type) {
		case *ast.StringNode:
			if property.Value != "" {
				return append(c.path(n.Node), step{name: property.Value, at: property})
			}
		case *ast.IntegerNode:
			return append(c.path(n.Node), step{index: property.Value, at: property})
		}
	}
	c.failf(n.Location(), "expected the name of a field")
	return nil
}

func (c *compiler) field(n ast.Node) *Field {
	path := c.path(n)
	if c.err != nil {
		return nil
	}
	keys := c.keys()
	if i := slices.IndexFunc(keys, func(key *Field) bool { return key.name == path[0].name }); i >= 0 && len(path) == 1 {
		return keys[i]
	}
	only, path := c.qualifier(path)
	found := c.resolve(only, path)
	if found.failedAt < len(path) {
		c.unknownStep(found, only, path, keys)
		return nil
	}
	f := found.field(n.String())
	if c.isLabeled(path[len(path)-1].name) {
		f.kinds, f.open = f.kinds|textual, true
	}
	f.any = func(m *traffic.Message, accepts func(value) bool) bool {
		if !found.holders[m.Name] {
			return false
		}
		return anyMessage(m.Tree().Root, func(message *dynamic.Node) bool {
			return (only == "" || message.Value == only) && c.anyBelow(message, path, accepts)
		})
	}
	return f
}

// isLabeled reports whether the numbers in fields of that name may stand for text.
func (s Scope) isLabeled(field string) bool {
	return slices.ContainsFunc(s.Protocols, func(p *traffic.Protocol) bool {
		labeler, ok := p.Tracker.(traffic.Labeler)
		return ok && labeler.Labels(field)
	})
}

// qualifier takes "fields." or a message's name off the start of a path.
func (s Scope) qualifier(path []step) (message string, rest []step) {
	if len(path) > 1 && s.isMessage(path[0].name) {
		message, path = path[0].name, path[1:]
	}
	if len(path) > 1 && path[0].name == "fields" {
		path = path[1:]
	}
	return message, path
}

func (c *compiler) unknownStep(found resolved, only string, path []step, keys []*Field) {
	bad, owner := path[found.failedAt], "no message has a"
	var names []string
	for _, m := range found.members {
		names = append(names, m.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	advice := choices(names)
	switch {
	case bad.name == "":
		c.failf(bad.at.Location(), "only a list has items")
		return
	case found.failedAt > 0 && names == nil:
		c.failf(bad.at.Location(), "this is within a value that has no fields")
		return
	case found.failedAt > 0:
		owner = "there is no such"
	case only != "":
		owner = only + " has no"
	default:
		advice = "decode without a filter to see the names"
		for _, key := range keys {
			names = append(names, key.name)
		}
		names = append(names, c.messageNames()...)
	}
	c.failf(bad.at.Location(), "%s field %q; %s", owner, bad.name, schema.Suggest(bad.name, names, advice))
}

// kindOf selects the messages that have a name, or carry one that has it.
func (s Scope) kindOf(name string) test {
	carriers := s.resolve(name, nil).holders
	return func(m *traffic.Message) bool {
		return m.Name == name || carriers[m.Name] &&
			anyMessage(m.Tree().Root, func(n *dynamic.Node) bool { return n.Value == name })
	}
}

// anyMessage tries a message, and those that it carries.
func anyMessage(n *dynamic.Node, accepts func(*dynamic.Node) bool) bool {
	return n.Kind == dynamic.Nested && accepts(n) ||
		slices.ContainsFunc(n.Children, func(child *dynamic.Node) bool { return anyMessage(child, accepts) })
}

// anyBelow follows a path. Without an index it goes through all the items of a list.
func (s Scope) anyBelow(n *dynamic.Node, path []step, accepts func(value) bool) bool {
	switch {
	case n == nil || n.Kind == dynamic.Absent:
		return false
	case n.Secret && !s.Reveal:
		return accepts(valueOf(n, false))
	case n.Kind == dynamic.List && len(path) > 0 && path[0].name == "":
		return path[0].index < len(n.Children) && s.anyBelow(n.Children[path[0].index], path[1:], accepts)
	case n.Kind == dynamic.List:
		return slices.ContainsFunc(n.Children, func(item *dynamic.Node) bool { return s.anyBelow(item, path, accepts) })
	case len(path) == 0:
		return accepts(valueOf(n, s.Reveal))
	}
	return s.anyBelow(n.Field(path[0].name), path[1:], accepts)
}
