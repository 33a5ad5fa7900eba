package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// A Transition is a change to the stream that takes effect after a message.
type Transition struct {
	Doc     string
	Message *Message
	// If, unless it is nil, tests fields of the message.
	If Expr
	// Sides are the senders whose later messages it concerns.
	Sides wire.Side
	// Threshold, if not nil, is the field of the message that says from which size on
	// messages are compressed. Otherwise the sides enter State, which may be [wire.Unreadable].
	Threshold *Ref
	State     wire.State
}

// HasStates reports whether a message can be read only by following the connection from
// its start.
func (p *Protocol) HasStates() bool {
	return p.Prelude != nil || len(p.Transitions) > 0 || len(p.States()) > 1
}

// States returns the groups that are states, in the order in which the header lists them.
func (p *Protocol) States() []*Group {
	n := 0
	for n < len(p.Roots) && !p.Roots[n].Family && p.Roots[n] != p.Prelude {
		n++
	}
	return p.Roots[:n:n]
}

// RootOf returns the group whose messages are sent in a state, or nil if there is none.
func (p *Protocol) RootOf(state wire.State) *Group {
	if int(state) < len(p.Roots) {
		return p.Roots[state]
	}
	return nil
}

const unreadableWord = "unreadable"

// StateName returns the name of a state's group, or "unreadable".
func (p *Protocol) StateName(state wire.State) string {
	if root := p.RootOf(state); root != nil {
		return root.Name
	}
	return unreadableWord
}

// StateNames returns the names that a message's state may have, and none if the protocol has no states.
func (p *Protocol) StateNames() (names []string) {
	if !p.HasStates() {
		return nil
	}
	for _, root := range p.Roots {
		if !root.Family {
			names = append(names, root.Name)
		}
	}
	return append(names, unreadableWord)
}

// ParseState is the reverse of [Protocol.StateName]. It ignores the case of letters.
func (p *Protocol) ParseState(name string) (wire.State, error) {
	if strings.EqualFold(name, unreadableWord) {
		return wire.Unreadable, nil
	}
	var names []string
	for _, root := range p.Roots {
		names = append(names, root.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
	}
	if i < 0 {
		return 0, fmt.Errorf("%s has no state %q; it has %s", p.Name, name, strings.Join(names, ", "))
	}
	return wire.State(i), nil
}
