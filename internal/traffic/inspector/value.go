package inspector

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

// filterLiteral is empty for what a filter is no good at comparing.
func filterLiteral(n *dynamic.Node) string {
	if _, isExtern := n.Type.(*schema.Extern); isExtern || n.Kind != dynamic.Leaf {
		return ""
	}
	if n.Label != "" {
		return strconv.Quote(n.Label)
	}
	switch v := n.Value.(type) {
	case uint64, bool:
		return string(dynamic.Options{}.AppendNode(nil, n))
	case string:
		if len(v) <= maxPreviewValue {
			return strconv.Quote(v)
		}
	case []byte:
		if uuid := n.UUID(); uuid != "" {
			return strconv.Quote(uuid)
		}
	}
	return ""
}

// A style says how a value is drawn.
type style string

const (
	styleNumber  style = "number"
	styleText    style = "text"
	styleName    style = "name" // of an enum's value
	styleBytes   style = "bytes"
	styleMessage style = "message"
	styleGroup   style = "group"   // a struct or a list
	styleFraming style = "framing" // what is no value of the message's own
	styleSecret  style = "secret"
)

func styleOf(n *dynamic.Node) style {
	switch n.Kind {
	case dynamic.Nested:
		return styleMessage
	case dynamic.Struct, dynamic.List:
		return styleGroup
	case dynamic.Framing, dynamic.Filler, dynamic.Absent:
		return styleFraming
	case dynamic.Leaf:
	}
	switch n.Type.(type) {
	case *schema.Enum, *schema.Bool:
		return styleName
	case *schema.Text:
		return styleText
	case *schema.Bytes, *schema.Bits, *schema.Extern:
		return styleBytes
	default:
		return styleNumber
	}
}

func valueText(n *dynamic.Node, limit int) string {
	if b, ok := n.Value.([]byte); ok && len(b) > 0 && n.UUID() == "" {
		return shorten(fmt.Sprintf("% x", b[:min(len(b), limit)]), limit)
	}
	if isTuple(n) {
		values := make([]string, len(n.Children))
		for i, child := range n.Children {
			values[i] = child.Text()
		}
		return "(" + strings.Join(values, ", ") + ")"
	}
	return shorten(n.Text(), limit)
}

// isTuple reports whether a struct or a list is a few plain numbers, such as a position.
func isTuple(n *dynamic.Node) bool {
	return styleOf(n) == styleGroup && len(n.Children) >= 2 && len(n.Children) <= 4 &&
		!slices.ContainsFunc(n.Children, func(child *dynamic.Node) bool {
			return styleOf(child) != styleNumber || child.Secret || child.Computed || child.Label != ""
		})
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
