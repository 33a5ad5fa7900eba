package diff

import (
	"hash/maphash"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// A Recording is the messages of one run, in the order in which they passed.
type Recording struct {
	Name     string
	Messages []traffic.Message
}

// Add keeps a copy of m.
func (r *Recording) Add(m *traffic.Message) { r.Messages = append(r.Messages, m.Clone()) }

func (r *Recording) lacksSecrets() bool {
	for i := range r.Messages {
		if r.Messages[i].Extras().Blanked {
			return true
		}
	}
	return false
}

// An Expander is the [traffic.Tracker] of a game that has documents in some of its fields.
type Expander interface {
	// Expand gives each document in a message the fields that it holds.
	Expand(message *dynamic.Node)
}

// A LivingWorld is the [traffic.Tracker] of a game whose servers tell of things that no client has caused.
type LivingWorld interface {
	// Unasked returns the test for such messages in a recording.
	Unasked(recording []traffic.Message) func(*traffic.Message) bool
}

// Unasked returns the test for the messages that are no answers, in a recording of one game.
func (r *Recording) Unasked() func(*traffic.Message) bool {
	if len(r.Messages) > 0 {
		if world, ok := r.Messages[0].Connection.Protocol.Tracker.(LivingWorld); ok {
			return world.Unasked(r.Messages)
		}
	}
	return func(*traffic.Message) bool { return false }
}

// Parts returns the messages that m does nothing but carry, or else m alone. Which messages
// a sender packs together is a matter of timing.
func Parts(m *traffic.Message) []*dynamic.Node {
	tree := m.Tree()
	markItems(tree.Root)
	if expander, ok := m.Connection.Protocol.Tracker.(Expander); ok {
		expander.Expand(tree.Root)
	}
	var carried []*dynamic.Node
	for _, field := range tree.Root.Children {
		switch {
		case !field.HasValue() || field.Computed:
		case carried == nil && field.Kind == dynamic.List &&
			len(field.Children) > 0 && field.Children[0].Kind == dynamic.Nested:
			carried = field.Children
		default:
			return []*dynamic.Node{tree.Root}
		}
	}
	if carried == nil || tree.Err != nil {
		return []*dynamic.Node{tree.Root}
	}
	return carried
}

// markItems hands the marks of a chosen list down to its items.
func markItems(n *dynamic.Node) {
	for _, child := range n.Children {
		if n.Chosen != "" {
			child.Chosen, child.Secret = n.Chosen, n.Secret
		}
		markItems(child)
	}
}

// Varying returns the names of the protocol's messages that the clock sends.
func Varying(p *traffic.Protocol) map[string]bool {
	names := map[string]bool{}
	for _, m := range p.Schema().Messages {
		if m.Varies {
			names[m.Name] = true
		}
	}
	return names
}

// A Place is a message of a recording, or one that it carries. The zero Place is none.
type Place struct {
	// Number counts the recording's messages from 1.
	Number int
	// Part is an index into the message's [Parts].
	Part int
}

// A conversation is what counts of one connection.
type conversation struct {
	connection *traffic.Connection
	sides      [2]side
	// signature tells who the client is, ever more loosely. It takes no notice of the filter.
	signature signature
}

// A side is what one end has sent.
type side struct {
	tokens []token
	items  []item
}

type item struct {
	Place
	name string
	// unsure is set if the message is not all in its fields, so that its sum does not settle it.
	unsure bool
}

// conversations returns those of a recording, in the order of their first messages.
func (c *comparison) conversations(r *Recording) (all []*conversation) {
	byConnection, unasked := map[traffic.Connection]*conversation{}, r.Unasked()
	for i := range r.Messages {
		m := c.scratchA.Load(&r.Messages[i])
		if m.Transport {
			continue
		} else if c.Replayed && unasked(m) {
			if c.Filter.Match(m) {
				c.unasked++
			}
			continue
		}
		v := byConnection[*m.Connection]
		if v == nil {
			v = &conversation{connection: m.Connection}
			byConnection[*m.Connection], all = v, append(all, v)
		}
		c.add(v, m, i+1)
	}
	return all
}

func (c *comparison) add(v *conversation, m *traffic.Message, number int) {
	p := m.Connection.Protocol
	if c.varying[p] == nil {
		c.varying[p] = Varying(p)
	}
	selected := (m.From == wire.Server || !c.Replayed) && c.Filter.Match(m) && !c.Ignore.selects(m)
	for i, part := range Parts(m) {
		it := item{Place{number, i}, part.Text(), m.Bytes == nil || m.Tree().Err != nil}
		if c.varying[p][it.name] || c.varying[p][m.Name] {
			continue
		}
		t := token{kind: maphash.Comparable(seed, [2]string{it.name, m.Extras().Unknown})}
		t.sum = mix(t.kind, uint64(m.Size()))
		if !it.unsure {
			t.sum = c.Sum(part)
			t.traits = traitsOf(c.buffer)
		}
		v.signature.add(m.From, t)
		if selected && !c.Ignore.covers([]string{it.name}) && !c.Ignore.covers([]string{m.Name}) {
			s := &v.sides[m.From-wire.Client]
			s.tokens, s.items = append(s.tokens, t), append(s.items, it)
		}
	}
}

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }
