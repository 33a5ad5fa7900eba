package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// header reads the protocol's settings. Those that name groups wait for arrangeRoots.
func (c *checker) header(files []*fileSyntax) {
	first, p := files[0], c.protocol
	p.Decl = Decl{Name: first.protocol.text, Doc: first.doc, Pos: first.protocol.pos}
	switch {
	case !first.protocol.given():
		return
	case !first.header:
		c.report(p.Pos, "give it one: "+protocolForm, "no file of protocol %s has its header", p.Name)
		return
	case strings.ToLower(p.Name) != p.Name:
		c.report(p.Pos, "write "+strings.ToLower(p.Name), "a protocol's name is in lower case")
	}
	for _, other := range files[1:] {
		if other.header {
			c.report(other.protocol.pos, "keep one; the other files begin with just: protocol "+p.Name,
				"protocol %s has a header in %s too", p.Name, first.source.Name)
		}
	}

	missing := []string{"transport", "port", "endian", "framing"}
	for _, setting := range first.settings {
		key := setting.key.text
		if _, again := c.settings[key]; again {
			c.report(setting.key.pos, "remove one", "%s is set twice", key)
		}
		c.settings[key] = setting
		missing = slices.DeleteFunc(missing, setting.key.is)
		if len(setting.values) > 0 {
			c.setting(setting)
		}
	}
	if len(missing) > 0 {
		c.report(p.Pos, "the form is: "+protocolForm, "the header does not set %s", strings.Join(missing, " or "))
	}
	if p.Transport == "tcp" && p.Framing.Kind == "datagram" {
		c.report(c.settingPos("framing"), "use framing id or framing length", "TCP has no datagrams")
	}
}

// settingPos returns the place of a setting's first value, or else of the protocol's name.
func (c *checker) settingPos(key string) Pos {
	if values := c.settings[key].values; len(values) > 0 {
		return values[0].pos
	}
	return c.protocol.Pos
}

func (c *checker) setting(s settingSyntax) {
	p, value := c.protocol, s.values[0]
	choose := func(words ...string) string {
		if !slices.Contains(words, value.text) {
			c.report(value.pos, Suggest(value.text, words, "write one of: "+strings.Join(words, ", ")),
				"%s cannot be %s", s.key.text, value.text)
		}
		return value.text
	}
	switch s.key.text {
	case "transport":
		p.Transport = choose("tcp", "udp")
	case "endian":
		p.Little = choose("big", "little") == "little"
	case "framing":
		p.Framing.Kind = choose("id", "length", "datagram")
	case "port":
		c.ports(s.ports)
	case "initialisms":
		for _, word := range s.values {
			p.Initialisms = append(p.Initialisms, strings.ToLower(word.text))
		}
	}
}

func (c *checker) ports(syntax []rangeSyntax) {
	p := c.protocol
	port := func(l *literalSyntax) uint64 {
		n, err := strconv.ParseUint(l.first.text, 10, 16)
		if err != nil || n == 0 {
			c.report(l.first.pos, "write a number from 1 to 65535", "%s is not a port", l.first.text)
		}
		return n
	}
	for _, r := range syntax {
		before := c.broken
		ports := Range{Low: port(r.low)}
		ports.High = ports.Low
		if r.high != nil {
			ports.High = port(r.high)
		}
		if ports.High < ports.Low && c.broken == before {
			c.report(r.low.first.pos, "put the lower end first", "this range is empty")
		}
		p.Port, p.Ports = cmp.Or(p.Port, int(ports.Low)), append(p.Ports, ports)
	}
}

// maxRoots limits the groups that have no parent, each of which needs a [wire.State].
const maxRoots = 100

// arrangeRoots makes each group that has no parent a state, the prelude or a family.
func (c *checker) arrangeRoots() {
	p := c.protocol
	defer c.noteGaps(nil, c.broken)
	for _, name := range c.settings["states"].values {
		c.addRoot(c.parentlessGroup(name), p.Framing.Kind, name.pos)
	}
	var prelude *Group
	for _, name := range c.settings["prelude"].values {
		prelude = c.parentlessGroup(name)
	}
	others := slices.DeleteFunc(c.parentless, func(g *Group) bool { return g.Framing != nil || g == prelude })
	if len(p.Roots) == 0 && len(others) > 0 {
		i := max(slices.IndexFunc(others, func(g *Group) bool { return !g.used }), 0)
		c.addRoot(others[i], p.Framing.Kind, others[i].Pos)
		others = slices.Delete(others, i, i+1)
	}
	if len(p.Roots) == 0 {
		return
	}
	p.Root, p.Prelude, p.Framing = p.Roots[0], prelude, p.Roots[0].Framing
	c.addRoot(prelude, "id", c.settingPos("prelude"))
	for _, g := range others {
		if !g.used {
			c.report(g.Pos, "put one within the other, as in: group "+g.Name+" = "+p.Root.Name+"(1); or list both under states",
				"%s and %s both have no parent", p.Root.Name, g.Name)
		}
		g.Family = true
		c.addRoot(g, "datagram", g.Pos)
	}
}

// parentlessGroup returns the group that a setting names, or nil.
func (c *checker) parentlessGroup(name token) *Group {
	sym := c.lookup(c.types, name, "group", "group")
	if sym == nil {
		return nil
	}
	if len(sym.syntax.parents) > 0 {
		c.report(name.pos, "name a group that has no = after its name", "%s has a parent", name.text)
		return nil
	}
	return c.group(sym)
}

func (c *checker) addRoot(g *Group, framing string, at Pos) {
	p := c.protocol
	switch {
	case g == nil:
	case g.Framing != nil:
		c.report(at, "remove it", "%s is a state already", g.Name)
	case len(p.Roots) == maxRoots:
		c.report(at, "put some within others", "more than %d groups have no parent", maxRoots)
	default:
		g.State, g.Framing = wire.State(len(p.Roots)), &Framing{Kind: framing, Group: g}
		p.Roots = append(p.Roots, g)
	}
}

// checkStream checks what lies between a connection's bytes and its messages.
func (c *checker) checkStream(transitions []transitionSyntax) {
	p := c.protocol
	for _, root := range p.Roots {
		if root == p.Prelude {
			c.inferFraming(root.Framing, c.settingPos("prelude"))
		} else {
			c.inferFraming(root.Framing, c.settingPos("framing"))
		}
	}
	for _, syntax := range transitions {
		c.transition(syntax)
	}
	for _, m := range p.Messages {
		for _, example := range m.Examples {
			route, _ := m.Route(example.From)
			example.State = route.Root().State
		}
	}
	if p.HasStates() && p.Transport == "udp" {
		c.report(c.settingPos("transport"), "remove states, prelude and after",
			"datagrams may be lost or come out of order, so states cannot be followed")
	}
}

func (c *checker) transition(s transitionSyntax) {
	sym := c.lookup(c.types, s.message, "message", "message")
	if sym == nil {
		return
	}
	m := sym.object.(*Message)
	t := &Transition{Doc: s.doc, Message: m, Sides: side(s.side)}
	if slices.ContainsFunc(m.Routes, func(r Route) bool { return r.Root().Family }) {
		c.report(s.message.pos, "name a message of a state", "%s is found only within other messages", m.Name)
	}
	fields := m.scope.withoutLengths() // A decoded message has no lengths to test.
	if s.cond != nil {
		t.If = c.condition(s.cond, fields)
	}
	switch s.action.text {
	case "enter":
		t.State = c.state(s.target)
	case "compress":
		t.Threshold = c.threshold(s.target, fields)
	default:
		t.State = wire.Unreadable
	}
	m.Transitions = append(m.Transitions, t)
	c.protocol.Transitions = append(c.protocol.Transitions, t)
}

func (c *checker) state(name token) wire.State {
	g := c.parentlessGroup(name)
	if g == nil {
		return 0
	}
	if g.Family || g == c.protocol.Prelude {
		c.report(name.pos, "list it under states", "%s is not a state", g.Name)
	}
	return g.State
}

// threshold returns the field that says from which size on messages are compressed.
func (c *checker) threshold(name token, sc *scope) *Ref {
	for _, root := range c.protocol.Roots {
		length := root.Framing.Length
		isPlain := length != nil && *length == wire.LengthField{Width: 4, Varint: true, Scale: 1}
		if !isPlain && !root.Family && root != c.protocol.Prelude {
			c.report(name.pos, "use framing length, and start its header with: length: leb32 = size(rest)",
				"the messages of %s cannot be compressed", root.Name)
		}
	}
	return c.numberRef(name, sc)
}
