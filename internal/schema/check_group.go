package schema

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// group returns a symbol's group, whose header may be yet to check: a group can
// be named before that, which lets messages nest.
func (c *checker) group(s *symbol) *Group {
	if s.object == nil {
		s.object = &Group{Decl: s.decl(), byTag: map[uint64][]*Member{}, scope: newScope(nil)}
	}
	return s.object.(*Group)
}

func (c *checker) groupHeader(s *symbol) {
	g := c.group(s)
	g.scope.layout.header = g
	defer c.noteGaps(nil, c.broken)
	g.Header = c.layout(s.syntax, g.scope)
	if !g.tagged {
		c.report(g.Pos, "add a line such as: tag id: u8", "group %s has no tag", g.Name)
	}
}

func (c *checker) noteGaps(m *Message, brokenBefore int) {
	c.unsound[m] = c.unsound[m] || c.broken > brokenBefore
}

// placeMembers puts each group and message into its parents.
func (c *checker) placeMembers() {
	for _, s := range c.symbols {
		switch {
		case c.exhausted():
		case s.syntax.broken:
			c.unsound[nil] = c.unsound[nil] || s.is("group")
		case s.is("group"):
			c.placeGroup(s, s.syntax.name.pos)
		case s.is("message"):
			c.message(s)
		}
	}
}

func (c *checker) placeGroup(s *symbol, use Pos) *Group {
	g := c.group(s)
	if s.resolved || !c.enter(s, use) {
		return g
	}
	defer c.leave(s)
	defer c.noteGaps(nil, c.broken)
	if len(s.syntax.parents) > 0 {
		g.Routes = c.place(s.syntax, Member{Group: g})
	} else {
		g.Routes = []Route{{From: side(s.syntax.from)}}
		c.parentless = append(c.parentless, g)
	}
	s.resolved = true
	return g
}

func side(word token) wire.Side {
	switch word.text {
	case "client":
		return wire.Client
	case "server":
		return wire.Server
	}
	return wire.Both
}

// place makes a declaration a member of its parents, and returns the ways to it.
func (c *checker) place(d *declSyntax, template Member) []Route {
	var routes []Route
	var reached wire.Side
	before := c.broken
	for _, parent := range d.parents {
		sym := c.lookup(c.types, parent.group, "group", "group")
		if sym == nil {
			continue
		}
		g, member := c.placeGroup(sym, parent.group.pos), template
		if g.Tag == nil || g.Routes == nil {
			c.broken++
			continue
		}
		if !c.memberTags(parent, g, &member) {
			continue
		}
		for _, above := range g.Routes {
			if from := above.From & side(d.from); from != 0 {
				member.From |= from
				routes = append(routes, Route{from, append(slices.Clip(above.Steps), Step{g, &member})})
			}
		}
		switch {
		case member.From == 0:
			c.report(parent.group.pos, "change the sender, or the group",
				"the %s sends nothing in %s", d.from.text, g.Name)
		case reached.Has(member.From):
			c.report(parent.group.pos, "keep one parent for each sender", "%s could be sent in two ways", d.name.text)
		default:
			c.join(g, &member, parent.tag.first.pos)
		}
		reached |= member.From
	}
	if d.from.is("both") && reached != wire.Both && c.broken == before {
		c.report(d.from.pos, "write from "+reached.String(), "only the %s sends this group", reached)
	}
	if c.broken > before {
		return nil
	}
	return routes
}

// memberTags gives a member the tags that its declaration names, and reports whether they are valid.
func (c *checker) memberTags(s parentSyntax, g *Group, m *Member) bool {
	t, at := g.Tag.Type, s.tag.first.pos
	if s.tag.first.is("else") && s.last == nil {
		m.Else = true
		return true
	}
	tags := c.ranges([]rangeSyntax{{s.tag, s.last}}, g.tagType)
	if tags == nil {
		return false
	}
	m.Tag, m.Last = tags[0].Low, tags[0].High
	switch {
	case !m.ReadsTag():
		return true
	case t.Signed || t.Coding != Fixed:
		c.report(at, "use a type such as u8", "a range needs an unsigned tag of fixed width")
	case m.Last-m.Tag >= uint64(max(maxTags-len(g.byTag), 0)):
		c.report(at, "use else for the widest range", "the ranges of %s have more than %d tags", g.Name, maxTags)
	default:
		return true
	}
	return false
}

func (c *checker) join(g *Group, m *Member, at Pos) {
	if m.Else {
		if c.isFree(g.fallback, m, at) {
			g.fallback = append(g.fallback, m)
			g.Members = append(g.Members, m)
		}
	} else {
		for i := range m.Last - m.Tag + 1 {
			if !c.isFree(g.byTag[m.Tag+i], m, at) {
				return
			}
			g.byTag[m.Tag+i] = append(g.byTag[m.Tag+i], m)
		}
		g.Members = append(g.Members, m)
	}
	if m.ReadsTag() && g.Header[len(g.Header)-1] != g.Tag {
		kind := "a member with a range"
		if m.Else {
			kind = "an else member"
		}
		c.report(at, "move what follows the tag into the members",
			"%s starts where the tag does, so the tag must end the header of %s", kind, g.Name)
	}
}

// isFree reports whether no member that has the same tag is sent by the same side.
func (c *checker) isFree(rivals []*Member, m *Member, at Pos) bool {
	for _, rival := range rivals {
		if both := rival.From & m.From; both != 0 {
			c.report(at, "change the id, or say who sends each, as in: from client",
				"%s has this id already, from %s", rival.Name(), both)
			return false
		}
	}
	return true
}

func (c *checker) message(s *symbol) {
	m, before := &Message{Decl: s.decl(), Varies: s.syntax.varies}, c.broken
	m.Routes = c.place(s.syntax, Member{Message: m})
	for _, route := range m.Routes {
		m.From |= route.From
	}
	// The body sees its own group's header, which is read wherever the body is.
	sc := newScope(nil)
	if parent := c.types[s.syntax.parents[0].group.text]; len(s.syntax.parents) == 1 && parent != nil {
		if g, ok := parent.object.(*Group); ok {
			sc = g.scope.withoutLengths()
		}
	}
	m.Body, m.scope = c.layout(s.syntax, sc), sc
	c.noteGaps(m, before)
	for _, example := range s.syntax.examples {
		c.example(example, m)
	}
	s.object = m
	c.protocol.Messages = append(c.protocol.Messages, m)
	c.protocol.messages[m.Name] = m
}

func (c *checker) example(s exampleSyntax, m *Message) {
	e := Example{Doc: s.name, Pos: s.keyword.pos}
	if s.version.given() {
		e.Version, _ = c.version(s.version)
	}
	for _, quoted := range s.hex {
		var err error
		e.Bytes, err = appendQuotedHex(e.Bytes, quoted.text)
		if err != nil {
			c.report(quoted.pos, hexAdvice, "%v", err)
		}
	}
	for _, v := range s.values {
		want := Expectation{Path: v.path, Pos: v.pos, Value: v.value.spelling(),
			Quoted: v.value.first.kind == tokenString}
		if want.Quoted {
			want.Value, _ = c.value(v.value, &Text{}, v.pos).(string)
		} else if v.value.first.is("{") {
			c.report(v.value.first.pos, "name each part, as in "+v.path+".x = 1",
				"an example's value is a number, a name or a string")
		}
		e.Values = append(e.Values, want)
	}
	if m.From != 0 && !m.From.Has(side(s.from)) {
		c.report(s.from.pos, "remove the sender", "the %s does not send %s", s.from.text, m.Name)
	}
	for _, from := range []wire.Side{wire.Client, wire.Server} {
		if m.From.Has(from) && side(s.from).Has(from) {
			sent := e
			sent.From = from
			m.Examples = append(m.Examples, &sent)
		}
	}
}

const (
	maxExampleSize = 1 << 14
	hexAdvice      = "write pairs of hex digits; 00*12 repeats what is before the *"
)

func appendQuotedHex(b []byte, quoted string) ([]byte, error) {
	for word := range strings.FieldsSeq(quoted[1 : len(quoted)-1]) {
		digits, times, repeated := strings.Cut(word, "*")
		part, err := hex.DecodeString(digits)
		n := 1
		if repeated && err == nil {
			n, err = strconv.Atoi(times)
		}
		if err != nil || n < 1 || len(part) == 0 {
			return nil, fmt.Errorf("%q is not hex", word)
		}
		if n > (maxExampleSize-len(b))/len(part) {
			return nil, fmt.Errorf("the example has more than %d bytes", maxExampleSize)
		}
		b = append(b, slices.Repeat(part, n)...)
	}
	return b, nil
}
