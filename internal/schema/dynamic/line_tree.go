package dynamic

import (
	"encoding/json"
	"net/netip"

	"github.com/retrowire/retrowire/wire"
)

// Line returns the message as the encoder takes it, with its secrets and all that keeps it
// lossless. The tree may have been edited. It means the same as parsing the message's JSON, which
// takes several times as long.
func (m *Message) Line() (*Line, error) {
	if m.Err != nil {
		return ParseLine(m.AppendJSON(nil, Options{Reveal: true}))
	}
	line := &Line{
		Protocol: m.Protocol, context: wire.Context{From: m.From, Version: m.Version},
		state: m.State, message: m.Root.Value.(string), size: m.Size,
	}
	if m.Root.holds((*Node).annotated) {
		line.raw, line.marks = map[string]wire.Bits{}, map[string]string{}
		m.Root.walk(nil, line.annotate)
	}
	var values lineValues
	line.fields = values.fields(m.Root)
	return line, values.err
}

func (l *Line) annotate(path []byte, n *Node) bool {
	if n.Mark != "" {
		l.marks[string(path)] = n.Mark
	}
	for _, k := range n.kept {
		l.raw[string(path)+k.suffix] = k.bits
	}
	if n.Secret && n.Value == Mask {
		l.raw[string(path)+keptRevealed] = wire.Bits{}
	}
	return true
}

// lineValues turns nodes into what parseJSON gives for their JSON, and keeps the first error.
type lineValues struct {
	text []byte
	err  error
}

func (v *lineValues) fields(n *Node) []wire.Field {
	fields := make([]wire.Field, 0, len(n.Children))
	for _, child := range n.Children {
		if child.HasValue() {
			fields = append(fields, wire.Field{Name: child.Name, Value: v.value(child)})
		}
	}
	return fields
}

func (v *lineValues) value(n *Node) any {
	switch n.Kind {
	case Struct:
		return v.fields(n)
	case Nested:
		return []wire.Field{{Name: "message", Value: n.Value}, {Name: "fields", Value: v.fields(n)}}
	case List:
		items := make([]any, len(n.Children))
		for i, item := range n.Children {
			items[i] = v.value(item)
		}
		return items
	default:
		return v.leaf(n)
	}
}

func (v *lineValues) leaf(n *Node) any {
	switch n.Value.(type) {
	case nil, bool, string:
		return n.Value
	case uint64, float64, []byte, wire.Bits, netip.Addr: // Their JSON is digits, or a string without escapes.
		v.text = Options{Reveal: true, Numeric: true}.AppendNode(v.text[:0], n)
		if v.text[0] == '"' {
			return string(v.text[1 : len(v.text)-1])
		}
		return json.Number(v.text)
	}
	value, err := parseJSON(appendValue(nil, n.Value))
	if v.err == nil {
		v.err = err
	}
	return value
}
