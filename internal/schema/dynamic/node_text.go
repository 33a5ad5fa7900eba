package dynamic

import (
	"cmp"
	"fmt"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// Text returns a node's own value on one line, even if it is secret. Of bytes, bits
// and lists it gives the length.
func (n *Node) Text() string {
	switch n.Kind {
	case Absent:
		return "absent"
	case Struct:
		return ""
	case List:
		return plural.Of(len(n.Children), "item")
	case Nested:
		return n.Value.(string)
	case Framing:
		if magic, ok := n.Value.([]byte); ok {
			return fmt.Sprintf("% x", magic)
		}
		return formatTag(schema.IntOf(n.Type), n.Value.(uint64))
	case Leaf, Filler:
	}
	switch v := n.Value.(type) {
	case []byte:
		return cmp.Or(n.UUID(), plural.Of(len(v), "byte"))
	case wire.Bits:
		return plural.Of(v.Len, "bit")
	}
	return new(tree).leaf(n, true)
}
