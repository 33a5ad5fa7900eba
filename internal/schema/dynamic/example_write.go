package dynamic

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
)

// What an example holds on one line, and in all.
const exampleBytesPerLine, maxExampleValues = 24, 32

// Example returns the message as a schema's example. Its values are the first few
// that say something, and no secret; its bytes are all there.
func (m *Message) Example() string {
	var text strings.Builder
	fmt.Fprintf(&text, "example from %v ", m.From)
	if m.Version != 0 {
		fmt.Fprintf(&text, "version %v ", m.Version)
	}
	var lines []string
	for chunk := range slices.Chunk(m.Bytes, exampleBytesPerLine) {
		lines = append(lines, fmt.Sprintf("% x", chunk))
	}
	text.WriteString(`"` + strings.Join(lines, "\"\n\t\"") + `" {`)

	count, secret := 0, ""
	for path, n := range m.Root.All() {
		if n.Secret {
			secret = path
		}
		hidden := secret != "" &&
			(path == secret || strings.HasPrefix(path, secret+".") || strings.HasPrefix(path, secret+"["))
		if value := n.literal(); value != "" && !hidden && !n.Computed && count < maxExampleValues {
			fmt.Fprintf(&text, "\n\t%s = %s,", path, value)
			count++
		}
	}
	if count > 0 {
		text.WriteByte('\n')
	}
	return text.String() + "}"
}

// literal is the reverse of means. It is empty for a value that an example cannot
// state, or that would only repeat its bytes.
func (n *Node) literal() string {
	if _, isExtern := n.Type.(*schema.Extern); isExtern || !n.HasValue() {
		return ""
	}
	switch v := n.Value.(type) {
	case uint64:
		if enum, ok := n.Type.(*schema.Enum); ok {
			if name, named := enum.Names.Spell(v); named && enum.Names.Cover(v) {
				return name
			}
		}
		return schema.IntOf(n.Type).Format(v)
	case float64:
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			return strconv.FormatFloat(v, 'f', -1, n.Type.(*schema.Float).Bits)
		}
	case bool:
		return strconv.FormatBool(v)
	case string:
		if n.Kind == Nested {
			return v
		}
		return strconv.Quote(v)
	case fmt.Stringer:
		return strconv.Quote(v.String())
	}
	return ""
}
