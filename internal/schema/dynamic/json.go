package dynamic

import (
	"encoding/hex"
	"encoding/json"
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

// Mask stands for a secret.
const Mask = "***"

// AppendJSON appends the message as one line of JSON, without a line end.
func (m *Message) AppendJSON(b []byte, o Options) []byte {
	return append(m.AppendMembers(append(b, '{'), o), '}')
}

// AppendMembers is AppendJSON without the braces.
func (m *Message) AppendMembers(b []byte, o Options) []byte {
	b = AppendString(append(b, `"protocol":`...), m.Protocol)
	b = AppendString(append(b, `,"from":`...), m.From.String())
	if m.State != "" {
		b = AppendString(append(b, `,"state":`...), m.State)
	}
	b = AppendString(append(b, `,"message":`...), m.Root.Value.(string))
	b = strconv.AppendInt(append(b, `,"size":`...), int64(m.Size), 10)
	if m.Version != 0 {
		b = AppendString(append(b, `,"client_version":`...), m.Version.String())
	}
	b = o.appendFields(append(b, `,"fields":`...), m.Root)
	if m.Err != nil {
		b = AppendString(append(b, `,"error":`...), m.Err.Error())
		b = AppendString(append(b, `,"error_path":`...), m.Err.Path)
		b = strconv.AppendInt(append(b, `,"error_offset":`...), int64(m.Err.Bit/8), 10)
	}
	if m.Err != nil || m.Root.holds((*Node).annotated) {
		names, marks, raw := m.annotations(o)
		b = appendObject(appendObject(appendObject(b, "names", names), "marks", marks), "raw", raw)
	}
	if o.Reveal {
		b = append(hex.AppendEncode(append(b, `,"hex":"`...), m.Bytes), '"')
	}
	return b
}

func (n *Node) annotated() bool { return n.Mark != "" || n.Label != "" || n.kept != nil || n.Secret }

// annotations returns the members of "names", "marks" and "raw", each after a comma.
func (m *Message) annotations(o Options) (names, marks, raw []byte) {
	member := func(b []byte, key, value string) []byte {
		return AppendString(append(AppendString(append(b, ','), key), ':'), value)
	}
	masked := false
	m.Root.walk(make([]byte, 0, 64), func(path []byte, n *Node) bool {
		masked = masked || n.Secret && !o.Reveal
		if n.Mark != "" {
			marks = member(marks, string(path), n.Mark)
		}
		if n.Label != "" {
			names = member(names, string(path), n.Label)
		}
		for _, k := range n.kept {
			raw = member(raw, string(path)+k.suffix, formatBits(k.bits))
		}
		if n.Secret && n.Value == Mask {
			raw = member(raw, string(path)+keptRevealed, "")
		}
		return true
	})
	switch {
	case m.Err != nil && o.Reveal:
		return names, marks, member(nil, keptMessage, hex.EncodeToString(m.Bytes))
	case m.Err != nil || masked: // junk and compressed bytes may hold the secret too
		return names, marks, nil
	}
	return names, marks, raw
}

func appendObject(b []byte, key string, members []byte) []byte {
	if members == nil {
		return b
	}
	b = append(AppendString(append(b, ','), key), ":{"...)
	return append(append(b, members[1:]...), '}')
}

func (o Options) appendFields(b []byte, n *Node) []byte {
	b = append(b, '{')
	for _, child := range n.Children {
		if child.HasValue() {
			b = o.AppendNode(append(AppendString(appendComma(b), child.Name), ':'), child)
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

// AppendNode appends a node's value as JSON.
func (o Options) AppendNode(b []byte, n *Node) []byte {
	switch {
	case n.Secret && !o.Reveal:
		return AppendString(b, Mask)
	case n.Kind == Struct:
		return o.appendFields(b, n)
	case n.Kind == Nested:
		b = AppendString(append(b, `{"message":`...), n.Value.(string))
		return append(o.appendFields(append(b, `,"fields":`...), n), '}')
	case n.Kind == List:
		b = append(b, '[')
		for _, item := range n.Children {
			b = o.AppendNode(appendComma(b), item)
		}
		return append(b, ']')
	}
	v, isInt := n.Value.(uint64)
	if !isInt {
		if uuid := n.UUID(); uuid != "" {
			return AppendString(b, uuid)
		}
		return appendValue(b, n.Value)
	}
	if enum, ok := n.Type.(*schema.Enum); ok && !o.Numeric {
		if name, named := enum.Names.Spell(v); named {
			return AppendString(b, name)
		}
	}
	t := schema.IntOf(n.Type)
	if t.Bits > 53 { // JavaScript and jq would round it
		return AppendString(b, t.Format(v))
	}
	return strconv.AppendInt(b, int64(v), 10)
}

func appendValue(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case json.Number:
		return append(b, v...)
	case float64:
		return appendFloat(b, v)
	case string:
		return AppendString(b, v)
	case []byte:
		return append(hex.AppendEncode(append(b, '"'), v), '"')
	case wire.Bits:
		return AppendString(b, formatBits(v))
	case netip.Addr:
		return AppendString(b, v.String())
	case []any:
		b = append(b, '[')
		for _, item := range v {
			b = appendValue(appendComma(b), item)
		}
		return append(b, ']')
	case []wire.Field:
		b = append(b, '{')
		for _, f := range v {
			b = appendValue(append(AppendString(appendComma(b), f.Name), ':'), f.Value)
		}
		return append(b, '}')
	}
	return AppendString(b, fmt.Sprint(v))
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
		return AppendString(b, nonFinite(v))
	case v == 0 && math.Signbit(v):
		return append(b, "-0.0"...) // "-0" is an integer, and so plain 0, to some readers
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(b, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, v, 'f', -1, 64)
}

// AppendString appends text as JSON. It escapes all that is not printable, since
// these lines are often read on a terminal.
func AppendString(b []byte, text string) []byte {
	plain := 0
	for plain < len(text) && text[plain] >= ' ' && text[plain] < 0x7f && text[plain] != '"' && text[plain] != '\\' {
		plain++
	}
	b = append(append(b, '"'), text[:plain]...)
	for _, r := range text[plain:] {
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
