package dynamic

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema"
)

// CheckExamples decodes the schema's examples, and reports those that do not
// mean what they say as [schema.Diagnostics]. It passes over one that needs an
// extern which the codec lacks.
func (c *Codec) CheckExamples() error {
	var ds schema.Diagnostics
	for _, m := range c.Protocol.Messages {
		for _, example := range m.Examples {
			c.checkExample(&ds, m, example)
		}
	}
	return ds.Err()
}

func (c *Codec) checkExample(ds *schema.Diagnostics, m *schema.Message, example *schema.Example) {
	const advice = "correct the bytes or the layout"
	ctx := example.Context()
	got := c.Decode(example.Bytes, ctx)
	size, _ := c.Protocol.FrameSize(example.Bytes, ctx)
	switch {
	case got.Err != nil && errors.Is(got.Err, errMissingExtern):
		return
	case got.Err != nil:
		ds.Add(example.Pos, "the example does not decode: "+got.Err.Error(), advice)
		return
	case got.Root.Value != m.Name:
		ds.Add(example.Pos, fmt.Sprintf("from the %s these bytes are %s, not %s", example.From, got.Root.Value, m.Name),
			advice)
		return
	case size != len(example.Bytes):
		ds.Add(example.Pos, fmt.Sprintf("the example has %s, and its framing says %d", plural.Of(len(example.Bytes), "byte"), size), advice)
	}
	nodes := map[string]*Node{}
	for path, n := range got.Root.All() {
		if n.HasValue() {
			nodes[path] = n
		}
		if strings.HasPrefix(n.Mark, MarkChecksum) {
			ds.Add(example.Pos, "in the example, "+path+" is a "+n.Mark, advice)
		}
	}
	for _, want := range example.Values {
		n := nodes[want.Path]
		if n == nil {
			ds.Add(want.Pos, "these bytes have no field "+want.Path,
				schema.Suggest(want.Path, slices.Sorted(maps.Keys(nodes)), "remove it, or correct the bytes"))
		} else if !n.means(want) {
			ds.Add(want.Pos, fmt.Sprintf("in these bytes %s is %s", want.Path, Options{Reveal: true}.AppendNode(nil, n)), "correct the value, the bytes or the layout")
		}
	}
}

func (n *Node) means(want schema.Expectation) bool {
	if _, isExtern := n.Type.(*schema.Extern); isExtern {
		return want.Quoted && string(appendValue(nil, n.Value)) == want.Value
	}
	if uuid := n.UUID(); uuid != "" {
		return want.Quoted && strings.EqualFold(uuid, want.Value)
	}
	switch v := n.Value.(type) {
	case nil:
		return n.Kind == Absent && !want.Quoted && want.Value == "absent"
	case uint64:
		number, err := parseInt(n.Type, want.Value)
		return err == nil && !want.Quoted && number == v
	case float64:
		number, err := parseFloat(n.Type.(*schema.Float), want.Value)
		return err == nil && !want.Quoted && number == v
	case bool:
		return !want.Quoted && strconv.FormatBool(v) == want.Value
	case string:
		return want.Quoted == (n.Kind != Nested) && v == want.Value
	}
	return want.Quoted &&
		string(appendValue(nil, n.Value)) == strconv.Quote(strings.ToLower(strings.ReplaceAll(want.Value, " ", "")))
}
