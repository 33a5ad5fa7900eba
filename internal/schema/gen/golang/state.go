package golang

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
	"github.com/retrowire/retrowire/wire"
)

// namesStates reports whether the generated code goes by Context.State.
func namesStates(p *schema.Protocol) bool { return p.HasStates() || len(p.Roots) > 1 }

func stateName(root *schema.Group) string { return "State" + root.Name }

func (g *generator) state(state wire.State) string {
	if root := g.protocol.RootOf(state); root != nil {
		return stateName(root)
	}
	return "wire.Unreadable"
}

func (g *generator) stateConstants() {
	g.line("\n// The values of [wire.Context.State]. Each stands for the group whose messages Decode then reads.")
	g.line("const (")
	for _, root := range g.protocol.Roots {
		g.line("%s wire.State = %d", stateName(root), root.State)
	}
	g.line(")")
}

func (g *generator) identifyByState() {
	g.line("\nfunc identify(r *wire.Reader) wire.Message {\nswitch c := r.Context(); {")
	for _, root := range g.protocol.Roots {
		test := "c.State == " + stateName(root)
		if from := root.Routes[0].From; from != wire.Both {
			test += " && c.From == " + sideName(from)
		}
		g.line("case %s:\nreturn identify%s(r)", test, root.Name)
	}
	g.line("}\nreturn new(wire.Unknown)\n}")
}

func (g *generator) sizeByState() {
	g.line("switch c.State {")
	for _, root := range g.protocol.Roots {
		if !root.Family {
			g.line("case %s:", stateName(root))
			g.framing(root.Framing)
		}
	}
	g.line("}\nreturn len(b), nil")
}

// stream writes NewStream, and the function with which that follows a connection.
func (g *generator) stream() {
	p, prelude := g.protocol, ""
	if p.Prelude != nil {
		prelude = fmt.Sprintf(", Prelude: %s, PreludeFrom: %s",
			stateName(p.Prelude), sideName(p.Prelude.Routes[0].From))
	}
	g.line(`
// NewStream returns the stream of a new connection, for [wire.NewConn]. It follows the
// state of each side through the messages that are read and written.
func NewStream() *wire.StateStream {
	return wire.NewStateStream(wire.Rules{Size: FrameSize, Follow: follow%s})
}`, prelude)
	if len(p.Transitions) == 0 {
		g.line("\nfunc follow([]byte, wire.Context, *wire.Phase) {}")
		return
	}
	g.line("\nfunc follow(b []byte, c wire.Context, phase *wire.Phase) {")
	g.line("r := wire.NewReader(b, c)\nr.Scout()\nswitch m := identify(r).(type) {")
	for _, m := range p.Messages {
		if len(m.Transitions) == 0 {
			continue
		}
		g.line("case *%s:\nif m.Decode(b, c) != nil {\nreturn\n}", m.Name)
		f := g.function("c", plan.Statements(m), nil)
		for _, t := range m.Transitions {
			f.transition(t)
		}
	}
	g.line("}\n}")
}

func (f *function) transition(t *schema.Transition) {
	if t.If != nil {
		f.line("if %s {", f.expr(t.If))
		defer f.line("}")
	}
	if t.Threshold == nil {
		f.line("phase.Enter(%s, %s)", sideName(t.Sides), f.state(t.State))
		return
	}
	f.line("phase.Compress(%s, %s)", sideName(t.Sides), convert(f.expr(t.Threshold), f.refType(t.Threshold), "uint64"))
}
