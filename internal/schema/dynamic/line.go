package dynamic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/retrowire/retrowire/wire"
)

// A Line is a message as [Message.AppendJSON] writes it. Keys that the encoder
// has no use for are ignored.
type Line struct {
	Protocol string
	context  wire.Context
	state    string
	message  string
	fields   any
	raw      map[string]wire.Bits
	marks    map[string]string
	size     int

	failed               bool
	failure, failurePath string
	failureOffset        int
}

// Context returns the sender and the client version that the line gives. [Codec.Context] adds its state.
func (l *Line) Context() wire.Context { return l.context }

// maxJSONDepth is above what a schema's nesting and an extern's can add up to.
const maxJSONDepth = 2000

// ParseLine reads one JSON object.
func ParseLine(text []byte) (*Line, error) {
	var keys struct {
		Protocol, From, Message, State string
		Version                        string `json:"client_version"`
		Fields, Error                  json.RawMessage
		Size                           json.RawMessage
		Path                           json.RawMessage `json:"error_path"`
		Offset                         json.RawMessage `json:"error_offset"`
		Raw, Marks                     map[string]string
	}
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text")
	}
	if err := json.Unmarshal(text, &keys); err != nil {
		return nil, DescribeJSONError(err)
	}
	line := &Line{
		Protocol: keys.Protocol, state: keys.State, message: keys.Message, fields: []wire.Field{},
		raw: map[string]wire.Bits{}, marks: keys.Marks, failed: keys.Error != nil && string(keys.Error) != "null",
	}
	// These only describe the message, so one that is missing or odd does no harm.
	_, _ = json.Unmarshal(keys.Size, &line.size), json.Unmarshal(keys.Error, &line.failure)
	_, _ = json.Unmarshal(keys.Path, &line.failurePath), json.Unmarshal(keys.Offset, &line.failureOffset)
	switch strings.ToLower(keys.From) {
	case "client":
		line.context.From = wire.Client
	case "server":
		line.context.From = wire.Server
	default:
		return nil, fmt.Errorf(`"from" is %q; it must be "client" or "server"`, keys.From)
	}
	var err error
	if keys.Version != "" {
		line.context.Version, err = wire.ParseVersion(keys.Version)
		if err != nil {
			return nil, fmt.Errorf(`"client_version": %w`, err)
		}
	}
	for path, bits := range keys.Raw {
		line.raw[path], err = parseBits(bits)
		if err != nil {
			return nil, fmt.Errorf(`"raw" entry %q: %w`, path, err)
		}
	}
	if keys.Fields != nil {
		line.fields, err = parseJSON(keys.Fields)
	}
	return line, err
}

// DescribeJSONError rewords a failure to unmarshal a line for its author.
func DescribeJSONError(err error) error {
	var wrongType *json.UnmarshalTypeError
	switch {
	case !errors.As(err, &wrongType):
		return fmt.Errorf("it is not one JSON object: %w", err)
	case wrongType.Field == "":
		return fmt.Errorf("it is a JSON %s, not an object", wrongType.Value)
	}
	return fmt.Errorf("%q cannot hold a JSON %s", strings.ToLower(wrongType.Field), wrongType.Value)
}

// parseJSON keeps the order of an object's keys and the digits of a number: it
// gives nil, bool, json.Number, string, []any and []wire.Field.
func parseJSON(text []byte) (any, error) {
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	return nextJSON(tokens, 0)
}

func nextJSON(tokens *json.Decoder, depth int) (any, error) {
	token, err := tokens.Token()
	opening, nests := token.(json.Delim)
	if !nests {
		return token, err
	}
	if depth == maxJSONDepth {
		return nil, fmt.Errorf("the fields nest more than %d deep", maxJSONDepth)
	}
	items, fields := []any{}, []wire.Field{}
	for tokens.More() {
		var key, value any
		if opening == '{' {
			key, err = tokens.Token()
		}
		if err == nil {
			value, err = nextJSON(tokens, depth+1)
		}
		if err != nil {
			return nil, err
		}
		if name, named := key.(string); named {
			fields = append(fields, wire.Field{Name: name, Value: value})
		} else {
			items = append(items, value)
		}
	}
	_, err = tokens.Token()
	if opening == '{' {
		return fields, err
	}
	return items, err
}

// withFloats returns parsed JSON in the form that an extern reports.
func withFloats(v any) any {
	switch v := v.(type) {
	case json.Number:
		f, _ := v.Float64() // too large a number is infinite, as in JavaScript
		return f
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = withFloats(item)
		}
		return items
	case []wire.Field:
		fields := make([]wire.Field, len(v))
		for i, f := range v {
			fields[i] = wire.Field{Name: f.Name, Value: withFloats(f.Value)}
		}
		return fields
	}
	return v
}

func describeJSON(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "true or false"
	case json.Number:
		return "a number"
	case string:
		return "a string"
	case []any:
		return "a list"
	}
	return "an object"
}
