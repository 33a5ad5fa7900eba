package rule

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// An Answer is a message that a hook wants sent.
type Answer struct {
	wire.Context
	Bytes []byte
}

// An object is a line of JSON whose values are kept as they were written.
type object map[string]json.RawMessage

// same reports whether a key means the same in both, however it is spelled.
func (o object) same(other object, key string) bool {
	if bytes.Equal(o[key], other[key]) {
		return true
	}
	var a, b any
	return json.Unmarshal(o[key], &a) == nil && json.Unmarshal(other[key], &b) == nil && reflect.DeepEqual(a, b)
}

// An exchange is a message, and the line in which a hook has got it.
type exchange struct {
	message *traffic.Message
	request object
	options dynamic.Options
}

func parseAnswers(line []byte, m *traffic.Message, request []byte, o dynamic.Options) ([]Answer, error) {
	x := exchange{message: m, options: o}
	var items []object
	if json.Unmarshal(line, &items) != nil || json.Unmarshal(request, &x.request) != nil {
		return nil, errors.New("each item of the array must be a JSON object")
	}
	answers := make([]Answer, len(items))
	for i, item := range items {
		var err error
		answers[i], err = x.answer(item)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return answers, nil
}

// answer encodes one item. What that leaves out of its sender, protocol and version is as in the request.
func (x exchange) answer(item object) (a Answer, err error) {
	if item["message"] == nil && item["hex"] == nil {
		return a, errors.New(`it has neither "message" nor "hex"`)
	}
	merged := maps.Clone(x.request)
	for _, key := range []string{"fields", "raw", "marks", "error"} {
		delete(merged, key)
	}
	maps.Copy(merged, item)
	line, err := merged.line()
	if err != nil {
		return a, err
	}
	a.Context, err = x.message.Connection.Protocol.Codec.Context(line)
	if err != nil {
		return a, err
	}

	sameKind := merged.same(x.request, "message") && a.From == x.message.From
	switch {
	case item["hex"] != nil && (item["message"] == nil || !merged.same(x.request, "hex")):
		a.Bytes, err = parseHex(item["hex"])
	case sameKind && merged.same(x.request, "fields") && merged.same(x.request, "raw"):
		a.Bytes = x.message.Bytes
	case !x.options.Reveal && merged.same(x.request, "message") && x.message.Tree().Root.HoldsSecret():
		a.Bytes, err = x.encodeWithSecrets(merged, line.Told().Root, a.Context)
	default:
		a.Bytes, err = x.message.Connection.Protocol.Codec.Encode(line)
	}
	return a, err
}

func (o object) line() (*dynamic.Line, error) {
	text, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	return dynamic.ParseLine(text)
}

func parseHex(value json.RawMessage) ([]byte, error) {
	var digits string
	_ = json.Unmarshal(value, &digits) // Anything but a string leaves it empty.
	data, err := hex.DecodeString(digits)
	if err != nil || len(data) == 0 {
		return nil, errors.New(`"hex" must be pairs of hex digits`)
	}
	return data, nil
}

// encodeWithSecrets encodes an edited message of which the hook has seen the secrets masked, and
// none of the junk and padding.
func (x exchange) encodeWithSecrets(item object, edited *dynamic.Node, ctx wire.Context) ([]byte, error) {
	tree, codec, revealed := x.message.Tree(), x.message.Connection.Protocol.Codec, dynamic.Options{Reveal: true}
	var original object
	if err := json.Unmarshal(tree.AppendJSON(nil, revealed), &original); err != nil {
		return nil, err
	}
	restored := x.restore(edited, tree.Root)
	edited.Kind = dynamic.Struct
	item["fields"], item["raw"] = revealed.AppendNode(nil, edited), original["raw"]
	line, err := item.line()
	if err != nil {
		return nil, err
	}
	data, err := codec.Encode(line)
	if err != nil {
		return nil, err
	}
	for _, n := range codec.Decode(data, ctx).Root.All() {
		if n.Secret {
			restored--
		}
	}
	if restored > 0 {
		return nil, errors.New("it would move a secret into a field that is not masked")
	}
	return data, nil
}

// restore puts the secrets of the original back where the edited tree still has their masks, and
// returns how many those were.
func (x exchange) restore(edited, original *dynamic.Node) (count int) {
	switch {
	case edited == nil || original == nil:
	case original.Secret && edited.Value == dynamic.Mask:
		*edited = *original
		count++
	case original.Kind == dynamic.List:
		for i, item := range x.pairItems(edited.Children, original.Children) {
			count += x.restore(edited.Children[i], item)
		}
	case original.Kind == dynamic.Nested && edited.Kind != dynamic.Nested: // JSON has its fields below a key.
		if name, fields := edited.Field("message"), edited.Field("fields"); name != nil && name.Value == original.Value {
			count = x.restore(fields, &dynamic.Node{Kind: dynamic.Struct, Children: original.Children})
		}
	default:
		for _, child := range edited.Children {
			count += x.restore(child, original.Field(child.Name))
		}
	}
	return count
}

// pairItems returns the original of each edited item of a list: one that looks the same or, if
// none does, the one at its index. So a secret stays with its item when others come or go.
func (x exchange) pairItems(edited, original []*dynamic.Node) []*dynamic.Node {
	byLooks := map[string][]*dynamic.Node{}
	for _, item := range original {
		looks := string(x.options.AppendNode(nil, item))
		byLooks[looks] = append(byLooks[looks], item)
	}
	pairs := slices.Grow(slices.Clone(original), len(edited))[:len(edited)]
	for i, item := range edited {
		if looks := string(x.options.AppendNode(nil, item)); len(byLooks[looks]) > 0 {
			pairs[i], byLooks[looks] = byLooks[looks][0], byLooks[looks][1:]
		}
	}
	return pairs
}
