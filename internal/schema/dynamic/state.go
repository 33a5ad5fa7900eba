package dynamic

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// Rules returns what a stream must know to follow the protocol. They serve one goroutine.
func (c *Codec) Rules() wire.Rules {
	var d Decoder
	rules := wire.Rules{
		Size:   c.Protocol.FrameSize,
		Follow: func(b []byte, ctx wire.Context, phase *wire.Phase) { d.Follow(c, b, ctx, phase) },
	}
	if prelude := c.Protocol.Prelude; prelude != nil {
		rules.Prelude, rules.PreludeFrom = prelude.State, prelude.Routes[0].From
	}
	return rules
}

// NewStream returns the stream of a new connection, as generated code does.
func (c *Codec) NewStream() *wire.StateStream { return wire.NewStateStream(c.Rules()) }

// Follow changes a connection's phase as one whole message asks. A message that is malformed,
// or whose checksum is wrong, changes nothing.
func (d *Decoder) Follow(c *Codec, b []byte, ctx wire.Context, phase *wire.Phase) {
	if len(c.Protocol.Transitions) == 0 {
		return
	}
	name, unknown := d.Identify(c, b, ctx)
	if unknown != nil || len(c.Protocol.Message(name).Transitions) == 0 {
		return
	}
	m := d.Decode(c, b, ctx)
	if m.Err != nil || m.Root.holds(func(n *Node) bool { return strings.HasPrefix(n.Mark, MarkChecksum) }) {
		return
	}
	fields := &env{version: ctx.Version}
	for _, n := range m.Root.Children {
		if n.HasValue() {
			fields.set(n.Name, n.Value)
		}
	}
	for _, t := range c.Protocol.Message(name).Transitions {
		switch {
		case t.If != nil && fields.eval(t.If) == 0:
		case t.Threshold != nil:
			phase.Compress(t.Sides, fields.eval(t.Threshold))
		default:
			phase.Enter(t.Sides, t.State)
		}
	}
}

// stateName returns the name of a state, or "" if the protocol has no other.
func stateName(p *schema.Protocol, state wire.State) string {
	if state == 0 && !p.HasStates() {
		return ""
	}
	return p.StateName(state)
}

// Context returns the context in which a line's bytes are read. A message that the schema has
// tells its own state, so only an unknown one needs the key "state".
func (c *Codec) Context(line *Line) (wire.Context, error) {
	ctx := line.context
	if m := c.Protocol.Message(line.message); m != nil {
		route, sent := m.Route(ctx.From)
		if !sent {
			route = m.Routes[0]
		}
		ctx.State = route.Root().State
		return ctx, nil
	}
	if line.state == "" {
		return ctx, nil
	}
	state, err := c.Protocol.ParseState(line.state)
	if err != nil {
		return ctx, fmt.Errorf(`"state": %w`, err)
	}
	ctx.State = state
	return ctx, nil
}
