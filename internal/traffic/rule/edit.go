package rule

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// An Edit is one step of a person's work on a message. Fields that it brings into the layout
// get their least values, and those that it takes out of it go.
type Edit struct {
	// Path names a field, as in "items[2].hue".
	Path string `json:"path"`
	// Action is "set"; "add", for a list's new item or an optional value; "remove", for either;
	// or "bytes", which has no path and replaces the whole message.
	Action string `json:"action"`
	// Value is what is set, in the form of [Editable.Text]. Bytes are in hex.
	Value string `json:"value"`
}

// Compose returns the message of that name with the least value in each field or, if those
// are not allowed, as its first example. Its connection, sender and version are the template's.
func Compose(template *traffic.Message, name string) (*traffic.Message, error) {
	p := template.Connection.Protocol.Schema()
	declared := p.Message(name)
	if declared != nil && p.HasStates() && !slices.Contains(slices.Collect(Composable(template)), name) {
		return nil, fmt.Errorf("the %v cannot send %s in the state %s", template.From, name, p.StateName(template.State))
	}
	tree := WithBytes(template, nil).Tree()
	tree.Root, tree.Err = &dynamic.Node{Kind: dynamic.Nested, Value: name}, nil
	m, err := complete(template, tree)
	if err != nil && declared != nil {
		for _, example := range declared.Examples {
			if m := WithBytes(template, example.Bytes); m.Name == name && m.Tree().Err == nil {
				return m, nil
			}
		}
	}
	return m, err
}

// Copy returns m as it would be sent with the template's connection, sender and version.
func Copy(template, m *traffic.Message) (*traffic.Message, error) {
	if from, to := m.Connection.Protocol.Name(), template.Connection.Protocol.Name(); from != to {
		return nil, fmt.Errorf("the message is one of %s, and that connection speaks %s", from, to)
	}
	if p := template.Connection.Protocol.Schema(); m.State != template.State {
		return nil, fmt.Errorf("the message belongs to the state %s, and that connection is in %s",
			p.StateName(m.State), p.StateName(template.State))
	}
	template = WithBytes(template, nil)
	template.Amend().Facts = m.Extras().Facts
	tree := WithBytes(m, m.Bytes).Tree()
	hasFields := tree.Err == nil && m.Name != dynamic.UnknownName
	if !hasFields || m.Context() == template.Context() {
		return WithBytes(template, m.Bytes), nil
	}
	place := template.Tree()
	place.Root, place.Err = tree.Root, nil
	return complete(template, place)
}

// Apply returns an edited copy of m.
func (e Edit) Apply(m *traffic.Message) (*traffic.Message, error) {
	if e.Action == "bytes" {
		data, err := hex.DecodeString(strings.Join(strings.Fields(e.Value), ""))
		if err != nil || len(data) == 0 {
			return nil, errors.New("write the bytes as pairs of hex digits")
		}
		return WithBytes(m, data), nil
	}
	tree := WithBytes(m, m.Bytes).Tree()
	if tree.Err != nil {
		return nil, fmt.Errorf("the message does not decode: %w", tree.Err)
	}
	for path, n := range tree.Root.All() {
		if path != e.Path || !n.HasValue() { // A tag may have the name of a field.
			continue
		}
		if err := e.change(tree.Root, n); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return complete(m, tree)
	}
	return nil, fmt.Errorf("the message has no field %q", e.Path)
}

func (e Edit) change(root, n *dynamic.Node) error {
	switch {
	case e.Action == "set" && n.Kind == dynamic.Nested:
		n.Value, n.Children = e.Value, nil
	case e.Action == "set" && n.Kind == dynamic.Leaf && !n.Computed:
		return setText(n, e.Value)
	case e.Action == "add" && n.Kind == dynamic.List:
		n.Children = append(slices.Clip(n.Children), &dynamic.Node{Kind: dynamic.Struct})
	case e.Action == "add" && n.Kind == dynamic.Absent:
		n.Kind = dynamic.Struct
	case e.Action == "remove" && n.Name != "":
		*n = dynamic.Node{Name: n.Name, Kind: dynamic.Absent}
	case e.Action == "remove":
		removeItem(root, n)
	default:
		return fmt.Errorf("%q cannot be done to this field", e.Action)
	}
	return nil
}

func removeItem(parent, item *dynamic.Node) {
	parent.Children = slices.DeleteFunc(parent.Children, func(n *dynamic.Node) bool { return n == item })
	for _, child := range parent.Children {
		removeItem(child, item)
	}
}

// editText returns a leaf's value as a person types it: text without quotes, bytes in hex, and
// JSON for an extern type.
func editText(n *dynamic.Node) string {
	if n.Kind == dynamic.Nested {
		return n.Text()
	}
	text := string(dynamic.Options{Reveal: true}.AppendNode(nil, n))
	switch t := schema.Innermost(n.Type).(type) {
	case *schema.Extern:
		return text
	case *schema.Text:
		return fmt.Sprint(n.Value)
	case *schema.Float:
		return strconv.FormatFloat(n.Value.(float64), 'g', -1, t.Bits)
	default:
		return strings.Trim(text, `"`)
	}
}

func setText(n *dynamic.Node, text string) (err error) {
	switch schema.Innermost(n.Type).(type) {
	case *schema.Extern:
		if !json.Valid([]byte(text)) {
			return errors.New("this type is written as JSON, and that is none")
		}
		n.Value = json.Number(text) // A line gets a number as it is written.
	case *schema.Text:
		n.Value = text
	case *schema.Bool:
		n.Value, err = strconv.ParseBool(strings.TrimSpace(text))
		if err != nil {
			return errors.New("write true or false")
		}
	default:
		n.Value = strings.ReplaceAll(text, " ", "")
	}
	return nil
}

func complete(m *traffic.Message, tree *dynamic.Message) (*traffic.Message, error) {
	line, err := tree.Line()
	if err != nil {
		return nil, err
	}
	data, err := m.Connection.Protocol.Codec.Complete(line)
	if err != nil {
		return nil, err
	}
	return WithBytes(m, data), nil
}

// WithBytes returns a message that has other bytes than m, and its place on the connection.
func WithBytes(m *traffic.Message, data []byte) *traffic.Message {
	other := &traffic.Message{
		Time: m.Time, Connection: m.Connection, From: m.From, State: m.State, Version: m.Version, Bytes: data,
	}
	other.Name, _ = new(dynamic.Decoder).Identify(m.Connection.Protocol.Codec, data, other.Context())
	if facts := m.Extras().Facts; facts != nil {
		other.Amend().Facts = facts
	}
	return other
}
