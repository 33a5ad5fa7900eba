package inspector

import (
	"encoding/hex"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// secrets are the runs of bytes that a message must not show, by the node whose bytes
// they are: the root, or one that is inflated. It is nil if there is nothing to hide.
type secrets map[*dynamic.Node][]byteRun

type byteRun struct{ start, end int }

// findSecrets takes a secret field's bytes, and whatever else may give it away:
// padding and spare bytes, a compressed part that holds it, and all that a failure
// has left unread of a message that can have one.
func findSecrets(tree *dynamic.Message, declared *schema.Message) secrets {
	unread := tree.Err != nil && declared != nil && canHoldSecret(declared, tree.From)
	if !unread && !tree.Root.HoldsSecret() {
		return nil
	}
	s := secrets{}
	s.find(tree.Root, len(tree.Bytes), unread)
	return s
}

func (s secrets) find(owner *dynamic.Node, size int, unread bool) {
	hide := func(start, end int) {
		if start >= 0 && start < end {
			s[owner] = append(s[owner], byteRun{min(start/8, size), min((end+7)/8, size)})
		}
	}
	read := 0 // bits, up to the end of the last whole field
	var visit func(*dynamic.Node)
	visit = func(parent *dynamic.Node) {
		for _, n := range parent.Children {
			switch {
			case n.Secret || n.Kind == dynamic.Filler:
				hide(n.Start, n.End)
			case n.Inflated && (unread || n.HoldsSecret() || slices.ContainsFunc(parent.Children, isFiller)):
				hide(n.Start, n.End)
				s.find(n, len(n.Plain), true) // Its spare bytes are not among its children.
			case n.Inflated:
			case len(n.Children) > 0:
				visit(n)
			default:
				read = max(read, n.End)
			}
		}
	}
	visit(owner)
	if unread {
		hide(read, size*8)
	}
}

func isFiller(n *dynamic.Node) bool { return n.Kind == dynamic.Filler }

// hex spells a node's bytes, with ** for each that is hidden.
func (s secrets) hex(owner *dynamic.Node, b []byte) string {
	digits := hex.AppendEncode(nil, b)
	for _, run := range s[owner] {
		for i := run.start * 2; i < run.end*2; i++ {
			digits[i] = '*'
		}
	}
	return string(digits)
}

// zero returns a node's bytes, with 0 for each that is hidden.
func (s secrets) zero(owner *dynamic.Node, b []byte) []byte {
	b = slices.Clone(b)
	for _, run := range s[owner] {
		clear(b[run.start:run.end])
	}
	return b
}

func canHoldSecret(m *schema.Message, from wire.Side) bool {
	route, _ := m.Route(from)
	return secretSearch{}.block(schema.Headers(route.Steps)) || secretSearch{}.block(m.Body)
}

// A secretSearch tells whether a layout can lead to a secret. It holds the structs and
// groups that it has been through.
type secretSearch map[any]bool

func (seen secretSearch) first(declared any) bool {
	again := seen[declared]
	seen[declared] = true
	return !again
}

func (seen secretSearch) block(block schema.Block) bool {
	for stmt := range block.All() {
		if f, ok := stmt.(*schema.Field); ok && seen.field(f) {
			return true
		}
	}
	return false
}

func (seen secretSearch) field(f *schema.Field) bool {
	if f.Secret != nil {
		return true
	}
	switch t := schema.Innermost(f.Type).(type) {
	case *schema.StructRef:
		return seen.first(t.Struct) && seen.block(t.Struct.Body)
	case *schema.GroupRef:
		return seen.group(t.Group)
	default:
		return false
	}
}

func (seen secretSearch) group(g *schema.Group) bool {
	return seen.first(g) && (seen.block(g.Header) || slices.ContainsFunc(g.Members, func(m *schema.Member) bool {
		if m.Group != nil {
			return seen.group(m.Group)
		}
		return seen.block(m.Message.Body)
	}))
}
