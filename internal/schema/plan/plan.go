package plan

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A Plan holds the ops of all layouts of a protocol. What concerns the stream needs no
// lowering: see [schema.Framing] and [schema.Transition].
type Plan struct {
	Structs  map[*schema.Struct]Ops
	Groups   map[*schema.Group]*Group
	Messages map[*schema.Message]*Message
}

// Lower returns the plan of a protocol.
func Lower(p *schema.Protocol) *Plan {
	plan := &Plan{map[*schema.Struct]Ops{}, map[*schema.Group]*Group{}, map[*schema.Message]*Message{}}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			switch d := decl.(type) {
			case *schema.Struct:
				plan.Structs[d] = newLowering(d.Body, nil).block(d.Body)
			case *schema.Group:
				plan.Groups[d] = lowerGroup(d)
			case *schema.Message:
				plan.Messages[d] = lowerMessage(d)
			}
		}
	}
	return plan
}

// A Group is how the members of a group are told apart.
type Group struct {
	*schema.Group
	// Identify reads the header, and ends in a Select. A reader that only identifies never
	// leaves the frames that it opens, verifies no checksum, and reads Select.After only on the
	// way to a further group. The message is then read from its start.
	Identify Ops
	Select   *Select
	// KeepsFields is set if such a reader reads fields, and so needs somewhere to put them.
	KeepsFields bool
}

func lowerGroup(g *schema.Group) *Group {
	l := newLowering(g.Header, nil)
	l.header = g
	group := &Group{Group: g, Identify: l.block(g.Header, &Continue{})}
	holdsGroups := slices.ContainsFunc(g.Members, func(m *schema.Member) bool { return m.Group != nil })
	for op := range group.Identify.All() {
		switch op := op.(type) {
		case *Select:
			group.Select = op
		case *Field:
			group.KeepsFields = group.KeepsFields || group.Select == nil || holdsGroups
		case *Length:
			op.Spare = !holdsGroups && !op.Untrusted && slices.Contains(g.Header, schema.Stmt(op.Measure))
		default:
		}
	}
	return group
}

// A Message is the ways in which one message is coded.
type Message struct {
	*schema.Message
	// Statements are those of the headers on all of its routes, and then those of its body.
	Statements schema.Block
	// Body is what follows the headers. If SharesBody is set, the ways end in a [Continue] in
	// its place, so that it is printed once.
	Body       Ops
	SharesBody bool
	// Entries has the entry for the whole message first.
	Entries []*Entry
	// Direct, if not nil, is a quicker way to code the whole message.
	Direct *Direct
}

// An Entry is a point at which the coding of a message can start.
type Entry struct {
	// Group is the group at whose header a nested message starts; nil for the whole message.
	Group *schema.Group
	// Given is set if the tag is not in the header, but in a field of the outer message.
	Given bool
	// Ways has one way, or one for each sender.
	Ways []Way
}

// A Way is the headers and the body of a message from an entry on, for some senders.
type Way struct {
	From  wire.Side
	Steps []schema.Step
	Ops   Ops
	// Header is the start of Ops that codes the headers.
	Header Ops
	// Open is set if it may run to the end of its frame, so that no message can follow it there.
	Open bool
}

// Entry returns the entry for a field whose type is the group, or nil if the message is not
// in that group.
func (m *Message) Entry(g *schema.Group, given bool) *Entry {
	if !given && slices.ContainsFunc(m.Routes, func(r schema.Route) bool { return r.Root() == g }) {
		return m.Entries[0]
	}
	for _, e := range m.Entries {
		if e.Group == g && e.Given == given {
			return e
		}
	}
	return nil
}

// Statements returns those of a message's headers on all of its routes, and then those of its body.
func Statements(m *schema.Message) schema.Block {
	var block schema.Block
	for _, route := range m.Routes {
		block = append(block, schema.Headers(route.Steps)...)
	}
	return append(block, m.Body...)
}

func lowerMessage(source *schema.Message) *Message {
	m := &Message{Message: source, Statements: Statements(source), Entries: []*Entry{{}}}
	for _, route := range m.Routes {
		for _, step := range route.Steps {
			if step.Group.Nested && m.Entry(step.Group, false) == nil {
				m.Entries = append(m.Entries, &Entry{Group: step.Group})
			}
			if step.Group.Given && m.Entry(step.Group, true) == nil {
				m.Entries = append(m.Entries, &Entry{Group: step.Group, Given: true})
			}
		}
	}
	l := newLowering(m.Statements, nil)
	m.Body = l.block(source.Body)
	m.SharesBody = (len(m.Entries) > 1 || len(m.Routes) > 1) && len(source.Body) > 1
	for _, e := range m.Entries {
		for _, route := range m.Routes {
			m.addWay(l, e, route)
		}
	}
	if len(m.Routes) == 1 {
		m.Direct = direct(l.block(m.Layout(m.Routes[0].Steps)))
	}
	return m
}

func (m *Message) addWay(l *lowering, e *Entry, route schema.Route) {
	steps := route.Steps
	if e.Group != nil {
		steps = route.Below(e.Group)
	}
	switch {
	case steps == nil:
		return
	case len(e.Ways) == 1 && slices.Equal(e.Ways[0].Steps, steps):
		e.Ways[0].From |= route.From
		return
	}
	header := schema.Headers(steps)
	if e.Given {
		header = header.WithoutTags()
	}
	end := m.Body
	if m.SharesBody {
		end = Ops{&Continue{}}
	}
	open := slices.Concat(header, m.Message.Body).Open()
	e.Ways = append(e.Ways, Way{route.From, steps, l.block(header, end...), l.block(header), open})
}
