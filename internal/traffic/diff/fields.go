package diff

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

// A Field is one that differs. A and B are its values, and nil on a side that lacks it.
type Field struct {
	Path string          `json:"path"`
	A    json.RawMessage `json:"a,omitempty"`
	B    json.RawMessage `json:"b,omitempty"`
	// MovedTo is the path in B of an item that is the same, in another place.
	MovedTo string `json:"moved_to,omitempty"`
}

// A Comparer compares decoded messages by the fields that count. The zero Comparer is ready, and is
// for one goroutine.
type Comparer struct {
	ignore  Ignore
	secrets bool // They count, and are shown.

	names  []string // of the message, and of the fields down to the present one
	buffer []byte
}

var seed = maphash.MakeSeed()

// Sum returns a number that messages share if they are the same in all that counts.
func (c *Comparer) Sum(message *dynamic.Node) uint64 {
	c.names = c.names[:0]
	return c.sum(message)
}

// sum leaves what counts of n in the buffer.
func (c *Comparer) sum(n *dynamic.Node) uint64 {
	c.buffer = c.appendCounted(c.buffer[:0], n)
	return maphash.Bytes(seed, c.buffer)
}

func (c *Comparer) appendCounted(b []byte, n *dynamic.Node) []byte {
	if isLeaf(n) {
		return append(c.appendLeaf(b, n), ',')
	}
	depth := len(c.names)
	if n.Kind == dynamic.Nested {
		b, c.names = append(b, n.Text()...), append(c.names, n.Text())
	}
	b = append(b, '{')
	for _, child := range n.Children {
		if c.enter(n, child) {
			b = c.appendCounted(append(append(b, child.Name...), ':'), child)
		}
		c.leave()
	}
	c.names = c.names[:depth]
	return append(b, '}')
}

func isLeaf(n *dynamic.Node) bool {
	return n.Kind != dynamic.Struct && n.Kind != dynamic.List && n.Kind != dynamic.Nested
}

// appendLeaf appends what counts of a value. Of one that is chosen anew, that is whom it stands for.
func (c *Comparer) appendLeaf(b []byte, n *dynamic.Node) []byte {
	switch {
	case n.Label != "":
		return dynamic.AppendString(b, n.Label)
	case n.Kind == dynamic.Leaf && (n.Chosen != "" || n.Secret && !c.secrets):
		return b
	}
	return dynamic.Options{Reveal: true}.AppendNode(b, n)
}

// enter goes down to a field, and reports whether it counts. A call of leave follows in either case.
func (c *Comparer) enter(parent, n *dynamic.Node) bool {
	c.names = append(c.names, n.Name)
	switch {
	case n.Kind == dynamic.Framing:
		return parent.Unknown != nil
	case n.Kind == dynamic.Filler: // Padding is junk, but bytes after the last field may be a field.
		return strings.HasPrefix(n.Name, "_spare") && !parent.HoldsSecret()
	case n.Secret && !c.secrets && !isLeaf(n):
		return false
	}
	return !n.Computed && !n.Varies && !isTimeOrAddress(n.Type) && !c.ignore.covers(c.names)
}

func isTimeOrAddress(t schema.Type) bool {
	if number := schema.IntOf(t); number != nil {
		return number.Display == schema.AsTime || number.Display == schema.AsFiletime
	}
	_, isAddress := t.(*schema.IPv4)
	return isAddress
}

func (c *Comparer) leave() { c.names = c.names[:len(c.names)-1] }

// Fields returns those in which two messages of one name differ.
func (c *Comparer) Fields(a, b *dynamic.Node) (fields []Field) {
	w := walker{Comparer: c, match: match}
	w.visit = func(a, b *dynamic.Node) {
		if a != nil && b != nil && isLeaf(a) && isLeaf(b) && bytes.Equal(c.appendLeaf(nil, a), c.appendLeaf(nil, b)) {
			return
		}
		fields = append(fields, Field{Path: w.path, A: c.show(a), B: c.show(b)})
	}
	w.moved = func(to string) { fields = append(fields, Field{Path: w.path, MovedTo: to}) }
	c.names = c.names[:0]
	w.walk(a, b)
	return fields
}

func (c *Comparer) show(n *dynamic.Node) json.RawMessage {
	switch {
	case n == nil:
		return nil
	case n.Label != "":
		return dynamic.AppendString(nil, n.Label)
	}
	return dynamic.Options{Reveal: c.secrets}.AppendNode(nil, n)
}

// EachChosen calls visit with each chosen value of a, and the one in its place in b.
func (c *Comparer) EachChosen(a, b *dynamic.Node, visit func(a, b *dynamic.Node)) {
	w := walker{Comparer: c, match: matchInAnyOrder, moved: func(string) {}, visit: func(a, b *dynamic.Node) {
		if a != nil && b != nil && a.Kind == dynamic.Leaf && b.Kind == dynamic.Leaf && a.Chosen != "" {
			visit(a, b)
		}
	}}
	c.names = c.names[:0]
	w.walk(a, b)
}

// A walker goes through two trees side by side.
type walker struct {
	*Comparer
	path  string
	match func(a, b []token) []edit
	// visit gets the nodes that have no children to pair. One is nil if its side lacks the field.
	visit func(a, b *dynamic.Node)
	moved func(to string)
}

func (w *walker) walk(a, b *dynamic.Node) {
	path, depth := w.path, len(w.names)
	switch {
	case a == nil || b == nil || isLeaf(a) || a.Kind != b.Kind || a.Value != b.Value:
		w.visit(a, b)
	case a.Kind == dynamic.List:
		w.items(a, b)
	case a.Kind == dynamic.Nested:
		w.names = append(w.names, a.Text())
		fallthrough
	default:
		w.fields(a, b)
	}
	w.path, w.names = path, w.names[:depth]
}

func (w *walker) fields(a, b *dynamic.Node) {
	path := w.path
	pair := func(parent, named, inA, inB *dynamic.Node) {
		if w.enter(parent, named) {
			w.path = strings.TrimPrefix(path+"."+named.Name, ".")
			w.walk(inA, inB)
		}
		w.leave()
	}
	for _, child := range a.Children {
		pair(a, child, child, childLike(b, child))
	}
	for _, child := range b.Children {
		if childLike(a, child) == nil {
			pair(b, child, nil, child)
		}
	}
}

func childLike(parent, like *dynamic.Node) *dynamic.Node {
	for _, child := range parent.Children {
		if child.Name == like.Name && child.HasValue() == like.HasValue() {
			return child
		}
	}
	return nil
}

func (w *walker) items(a, b *dynamic.Node) {
	path := w.path
	indexed := func(i int) string { return path + "[" + strconv.Itoa(i) + "]" }
	for _, e := range w.pairItems(a, b) {
		var inA, inB *dynamic.Node
		parent, item := a, inA
		if e.b != none {
			inB = b.Children[e.b]
			parent, item, w.path = b, inB, indexed(e.b)
		}
		if e.a != none {
			inA = a.Children[e.a]
			parent, item, w.path = a, inA, indexed(e.a)
		}
		if w.enter(parent, item) {
			if e.moved {
				w.moved(indexed(e.b))
			}
			w.walk(inA, inB)
		}
		w.leave()
	}
}

// pairItems goes by the index where that is what an item means, as in a map of cells.
func (w *walker) pairItems(a, b *dynamic.Node) (edits []edit) {
	list, _ := a.Type.(*schema.List)
	isTable := list != nil && list.Kind == schema.FixedCount || !slices.ContainsFunc(a.Children, hasFields)
	if !isTable || len(a.Children) != len(b.Children) {
		return w.match(w.tokens(a), w.tokens(b))
	}
	for i := range a.Children {
		edits = append(edits, edit{a: i, b: i})
	}
	return edits
}

func hasFields(n *dynamic.Node) bool { return !isLeaf(n) }

func (w *walker) tokens(list *dynamic.Node) []token {
	tokens := make([]token, len(list.Children))
	for i, item := range list.Children {
		tokens[i].sum = w.sum(item)
		tokens[i].traits = traitsOf(w.buffer)
		if item.Kind == dynamic.Nested {
			tokens[i].kind = maphash.String(seed, item.Text())
		}
	}
	return tokens
}
