package dissect

import (
	"encoding/hex"
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"unicode"
	"unicode/utf16"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// Options say how a message is shown.
type Options struct {
	Numeric bool // enums and flags as numbers
	Reveal  bool // secrets, and the bytes of the whole message
	Color   bool // in text
}

// mask stands for a secret.
const mask = "***"

// AppendJSON appends the message as one line of JSON, without a line end.
func (m *Message) AppendJSON(b []byte, o Options) []byte {
	b = appendString(append(b, `{"protocol":`...), m.Protocol)
	b = appendString(append(b, `,"from":`...), m.From.String())
	b = appendString(append(b, `,"message":`...), m.Root.Value.(string))
	b = strconv.AppendInt(append(b, `,"size":`...), int64(len(m.Bytes)), 10)
	if m.Version != 0 {
		b = appendString(append(b, `,"client_version":`...), m.Version.String())
	}
	b = o.appendFields(append(b, `,"fields":`...), m.Root)
	if m.Err != nil {
		b = appendString(append(b, `,"error":`...), m.Err.Error())
		b = appendString(append(b, `,"error_path":`...), m.Err.Path)
		b = strconv.AppendInt(append(b, `,"error_offset":`...), int64(m.Err.Bit/8), 10)
	}
	marks, raw := m.annotations(o)
	b = appendObject(b, "marks", marks)
	b = appendObject(b, "raw", raw)
	if o.Reveal {
		b = append(hex.AppendEncode(append(b, `,"hex":"`...), m.Bytes), '"')
	}
	return append(b, '}')
}

// annotations returns the members of "marks" and of "raw", each after a comma.
func (m *Message) annotations(o Options) (marks, raw []byte) {
	member := func(b []byte, key, value string) []byte {
		return appendString(append(appendString(append(b, ','), key), ':'), value)
	}
	masked := false
	m.Root.walk(make([]byte, 0, 64), func(path []byte, n *Node) bool {
		if masked = masked || n.Secret && !o.Reveal; n.Mark != "" {
			marks = member(marks, string(path), n.Mark)
		}
		for _, k := range n.kept {
			raw = member(raw, string(path)+k.suffix, formatBits(k.bits))
		}
		if n.Secret && n.Value == mask {
			raw = member(raw, string(path)+keptRevealed, "")
		}
		return true
	})
	switch {
	case m.Err != nil && o.Reveal:
		return marks, member(nil, keptMessage, hex.EncodeToString(m.Bytes))
	case m.Err != nil || masked: // junk and compressed bytes may hold the secret too
		return marks, nil
	}
	return marks, raw
}

func appendObject(b []byte, key string, members []byte) []byte {
	if members == nil {
		return b
	}
	b = append(appendString(append(b, ','), key), ":{"...)
	return append(append(b, members[1:]...), '}')
}

func (o Options) appendFields(b []byte, n *Node) []byte {
	b = append(b, '{')
	for _, child := range n.Children {
		if child.HasValue() {
			b = o.appendNode(append(appendString(appendComma(b), child.Name), ':'), child)
		}
	}
	return append(b, '}')
}

// appendComma separates what comes next from an earlier member or item.
func appendComma(b []byte) []byte {
	if last := b[len(b)-1]; last == '{' || last == '[' {
		return b
	}
	return append(b, ',')
}

func (o Options) appendNode(b []byte, n *Node) []byte {
	switch {
	case n.Secret && !o.Reveal:
		return appendString(b, mask)
	case n.Kind == Struct:
		return o.appendFields(b, n)
	case n.Kind == Nested:
		b = appendString(append(b, `{"message":`...), n.Value.(string))
		return append(o.appendFields(append(b, `,"fields":`...), n), '}')
	case n.Kind == List:
		b = append(b, '[')
		for _, item := range n.Children {
			b = o.appendNode(appendComma(b), item)
		}
		return append(b, ']')
	}
	v, isInt := n.Value.(uint64)
	if !isInt {
		return appendValue(b, n.Value)
	}
	if enum, ok := n.Type.(*schema.Enum); ok && !o.Numeric {
		if name, named := enum.Names.Spell(v); named {
			return appendString(b, name)
		}
	}
	t := schema.IntOf(n.Type)
	if t.Bits > 53 { // JavaScript and jq would round it
		return appendString(b, t.Format(v))
	}
	return strconv.AppendInt(b, int64(v), 10)
}

func appendValue(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case float64:
		return appendFloat(b, v)
	case string:
		return appendString(b, v)
	case []byte:
		return append(hex.AppendEncode(append(b, '"'), v), '"')
	case wire.Bits:
		return appendString(b, formatBits(v))
	case netip.Addr:
		return appendString(b, v.String())
	case []any:
		b = append(b, '[')
		for _, item := range v {
			b = appendValue(appendComma(b), item)
		}
		return append(b, ']')
	case []wire.Field:
		b = append(b, '{')
		for _, f := range v {
			b = appendValue(append(appendString(appendComma(b), f.Name), ':'), f.Value)
		}
		return append(b, '}')
	}
	return appendString(b, fmt.Sprint(v))
}

// nonFinite names a number that JSON lacks, as JavaScript does.
func nonFinite(v float64) string {
	switch {
	case math.IsNaN(v):
		return "NaN"
	case math.IsInf(v, 1):
		return "Infinity"
	case math.IsInf(v, -1):
		return "-Infinity"
	}
	return ""
}

// appendFloat writes the exact value, so that a reader that has only doubles
// gets a float32's too.
func appendFloat(b []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case nonFinite(v) != "":
		return appendString(b, nonFinite(v))
	case v == 0 && math.Signbit(v):
		return append(b, "-0.0"...) // "-0" is an integer, and so plain 0, to some readers
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(b, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, v, 'f', -1, 64)
}

// appendString escapes all that is not printable, which is more than JSON asks:
// these lines are often read on a terminal.
func appendString(b []byte, text string) []byte {
	b = append(b, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r >= ' ' && r < 0x7f:
			b = append(b, byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case unicode.IsPrint(r):
			b = append(b, string(r)...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				b = fmt.Appendf(b, `\u%04x`, unit)
			}
		}
	}
	return append(b, '"')
}
