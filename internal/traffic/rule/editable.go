package rule

import (
	"iter"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// An Editable says which actions of an [Edit] a field takes.
type Editable struct {
	Set    bool `json:"set,omitempty"`
	Add    bool `json:"add,omitempty"`
	Remove bool `json:"remove,omitempty"`
	// Text is the present value as Set takes it. It is empty for a masked secret.
	Text string `json:"text"`
	// Choices are the values that have names.
	Choices []string `json:"choices,omitempty"`
}

// maxEditables is how many of a message's fields are described.
const maxEditables = 50_000

// Editables returns what can be done to the fields of m, by their paths.
func Editables(m *traffic.Message, reveal bool) map[string]Editable {
	tree, protocol := m.Tree(), m.Connection.Protocol.Schema()
	all := map[string]Editable{}
	if tree.Err != nil {
		return all
	}
	removable, masked := map[*dynamic.Node]bool{}, map[*dynamic.Node]bool{}
	findRemovable(protocol, tree.Root, removable)
	for path, n := range tree.Root.All() {
		if len(all) == maxEditables {
			break
		}
		if masked[n] || n.Secret && !reveal {
			masked[n] = true
			for _, child := range n.Children {
				masked[child] = true
			}
		}
		e := Editable{Add: n.Kind == dynamic.Absent || canGrow(n), Remove: removable[n]}
		if n.Kind == dynamic.Nested || n.Kind == dynamic.Leaf && !n.Computed {
			e.Set, e.Choices = true, choicesOf(protocol, n, m.From)
		}
		if e.Set && !masked[n] {
			e.Text = editText(n)
		}
		if e.Set || e.Add || e.Remove {
			all[path] = e
		}
	}
	return all
}

func canGrow(n *dynamic.Node) bool {
	list, isList := n.Type.(*schema.List)
	return isList && n.Kind == dynamic.List && list.N == 0
}

// findRemovable notes the items of lists that can shrink, and the optional values that are there.
func findRemovable(p *schema.Protocol, parent *dynamic.Node, found map[*dynamic.Node]bool) {
	var body schema.Block
	if t, isStruct := parent.Type.(*schema.StructRef); isStruct {
		body = t.Struct.Body
	} else if parent.Kind == dynamic.Nested && p.Message(parent.Text()) != nil {
		body = p.Message(parent.Text()).Body
	}
	optional := map[string]bool{}
	for stmt := range body.All() {
		if f, isField := stmt.(*schema.Field); isField {
			_, optional[f.Name] = f.Type.(*schema.Optional)
		}
	}
	for _, n := range parent.Children {
		found[n] = canGrow(parent) || optional[n.Name] && n.Kind != dynamic.Absent
		findRemovable(p, n, found)
	}
}

func choicesOf(p *schema.Protocol, n *dynamic.Node, from wire.Side) (names []string) {
	switch t := n.Type.(type) {
	case *schema.Bool:
		return []string{"false", "true"}
	case *schema.Enum:
		for _, member := range t.Members {
			names = append(names, member.Name)
		}
	case *schema.GroupRef:
		return slices.Sorted(messagesBelow(p, t.Group, from))
	default:
	}
	return names
}

// Composable yields the names of the messages that [Compose] takes with this template.
func Composable(template *traffic.Message) iter.Seq[string] {
	p := template.Connection.Protocol.Schema()
	return messagesBelow(p, p.RootOf(template.State), template.From)
}

func messagesBelow(p *schema.Protocol, g *schema.Group, from wire.Side) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, m := range p.Messages {
			route, sent := m.Route(from)
			if sent && g != nil && route.Below(g) != nil && !yield(m.Name) {
				return
			}
		}
	}
}
