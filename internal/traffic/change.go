package traffic

import (
	"bytes"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

// A Change is what a proxy has done to a message.
type Change struct {
	Kind ChangeKind
	// By names what has done it, such as "--set" or "the inspector".
	By string
	// Before is the message as it came to the proxy, if its bytes were others then.
	Before *Message
}

// A ChangeKind is spelled as in JSON and in filters.
type ChangeKind string

// The kinds of change.
const (
	Changed ChangeKind = "changed"
	Dropped ChangeKind = "dropped" // The message was not sent on.
	Added   ChangeKind = "added"   // Neither the client nor the server has sent it.
)

// Was reports whether a proxy has made that kind of change to the message.
func (m *Message) Was(kind ChangeKind) bool {
	return m.extras != nil && m.extras.Change != nil && m.extras.Change.Kind == kind
}

// appendJSON appends the key "change" after a comma, unless c is nil.
func (c *Change) appendJSON(b []byte, o dynamic.Options) []byte {
	if c == nil {
		return b
	}
	b = dynamic.AppendString(append(b, `,"change":{"kind":`...), string(c.Kind))
	b = dynamic.AppendString(append(b, `,"by":`...), c.By)
	if c.Before != nil {
		b = c.Before.Tree().AppendJSON(append(b, `,"before":`...), c.Before.options(o))
	}
	return append(b, '}')
}

func (c *Change) appendRemark(b []byte, o dynamic.Options) []byte {
	if c == nil {
		return b
	}
	return appendRemark(b, "! ", string(c.Kind)+" by "+c.By, o)
}

// appendBefore appends the earlier message's tree, set in below the present one's.
func (c *Change) appendBefore(b []byte, o dynamic.Options) []byte {
	if c == nil || c.Before == nil {
		return b
	}
	b = append(append(b, o.Warning("  before:")...), '\n')
	for line := range bytes.Lines(c.Before.Tree().AppendText(nil, c.Before.options(o))) {
		b = append(append(b, "    "...), line...)
	}
	return b
}
