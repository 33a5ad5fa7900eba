// Package corpus makes test cases from a schema alone: random messages, whole, cut short
// and damaged, and streams of them, each with what the run-time engine makes of it. The
// generators of all languages are held to these. docs/library/generators.md has the format.
package corpus

import (
	"compress/flate"
	"compress/zlib"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// Options say which cases a corpus has.
type Options struct {
	Samples int // random values for each message; each gives three cases
	Seed    uint64
	// Examples are messages besides those that the schema has.
	Examples []*schema.Example
}

// A messageCase is a line about the bytes of one message.
type messageCase struct {
	Case    string `json:"case"`
	From    string `json:"from"`
	Version string `json:"client_version,omitempty"`
	// FrameSize is a number, "unknown" or "malformed". Datagrams have none.
	FrameSize any `json:"frame_size,omitempty"`
	outcome
}

// Write writes the corpus of a protocol as JSON lines. It returns the names of the messages for
// which it has found no random value, as when they need an extern whose code is not here.
func Write(w io.Writer, codec *dynamic.Codec, o Options) (unsampled []string, err error) {
	plain, err := withoutExterns(codec.Protocol)
	if err != nil {
		return nil, err
	}
	if len(codec.Externs) == 0 {
		codec = plain
	}
	p := codec.Protocol
	c := &writer{codec: plain, random: NewSampler(codec, o.Seed), out: json.NewEncoder(w)}
	for _, example := range o.Examples {
		c.message("example", example.Bytes, example.Context())
	}
	for _, m := range p.Messages {
		for _, example := range m.Examples {
			c.message("example", example.Bytes, example.Context())
		}
		if o.Samples > 0 && c.samples(m, o.Samples) == 0 {
			unsampled = append(unsampled, m.Name)
		}
	}
	if p.Framing.Kind != "datagram" {
		c.streams(o.Samples)
	}
	return unsampled, c.err
}

// A writer writes cases, and keeps its first error.
type writer struct {
	codec  *dynamic.Codec
	random *Sampler
	out    *json.Encoder
	err    error
}

func (c *writer) write(line any) {
	if c.err == nil {
		c.err = c.out.Encode(line)
	}
}

// samples writes the cases of up to n random values of a message, and returns how many it has found.
func (c *writer) samples(m *schema.Message, n int) int {
	for i := range n {
		ctx := c.random.Context(m)
		data, err := c.random.Encode(m, ctx)
		if err != nil {
			return i
		}
		c.message("whole", data, ctx)
		c.message("cut", data[:c.random.IntN(len(data))], ctx)
		c.message("damaged", c.random.Damage(data), ctx)
	}
	return n
}

func (c *writer) message(kind string, data []byte, ctx wire.Context) {
	c.write(messageCase{
		Case: kind, From: ctx.From.String(), Version: versionText(ctx.Version),
		FrameSize: c.frameSize(data, ctx), outcome: c.outcome(data, ctx),
	})
}

func versionText(v wire.Version) string {
	if v == 0 {
		return ""
	}
	return v.String()
}

func (c *writer) frameSize(data []byte, ctx wire.Context) any {
	size, err := c.codec.Protocol.FrameSize(data, ctx)
	switch {
	case c.codec.Protocol.Framing.Kind == "datagram":
		return nil
	case errors.Is(err, wire.ErrUnknownID):
		return "unknown"
	case err != nil || size > wire.MaxFrame:
		return "malformed"
	}
	return size
}

// An outcome is what decoding some bytes must give. It has Value or Error, or neither if
// codecs may differ.
type outcome struct {
	// State is left out if it is the first.
	State string          `json:"state,omitempty"`
	Hex   string          `json:"hex"`
	Value json.RawMessage `json:"value,omitempty"`
	// Encoded is what the value is written as, where only one result is right.
	Encoded *string `json:"encoded,omitempty"`
	// Unwritable is set if writing the value must fail.
	Unwritable bool     `json:"unwritable,omitempty"`
	Error      *failure `json:"error,omitempty"`
}

type failure struct {
	Kind string `json:"kind"`
	Path string `json:"path"`
	Bit  int    `json:"bit"`
}

func (c *writer) outcome(data []byte, ctx wire.Context) outcome {
	o, m := outcome{Hex: hex.EncodeToString(data)}, c.codec.Decode(data, ctx)
	if ctx.State != 0 {
		o.State = c.codec.Protocol.StateName(ctx.State)
	}
	switch wrong := wrongChecksums(m.Root); {
	case len(wrong) > 1, holds(m.Root, isOddText), m.Err != nil && isOddDeflate(m.Err):
		return o
	case len(wrong) == 1:
		o.Error = wrong[0]
		return o
	case m.Err != nil:
		o.Error = &failure{kindOf(m.Err), m.Err.Path, m.Err.Bit}
		return o
	}
	keepValues(m.Root)
	options := dynamic.Options{Numeric: true, Reveal: true}
	o.Value = options.AppendNode(nil, m.Root)
	switch encoded, err := c.codec.EncodeJSON(m.AppendJSON(nil, options)); {
	case holds(m.Root, hasManyEncodings):
	case err != nil:
		o.Unwritable = true
	default:
		o.Encoded = new(hex.EncodeToString(encoded))
	}
	return o
}

// wrongChecksums returns the failures of generated code where the run-time engine only marks a field.
// Such code first finds out which message it has, and verifies nothing of an unknown one.
func wrongChecksums(root *dynamic.Node) (wrong []*failure) {
	if root.Value == dynamic.UnknownName {
		return nil
	}
	for path, n := range root.All() {
		if strings.HasPrefix(n.Mark, dynamic.MarkChecksum) {
			wrong = append(wrong, &failure{"checksum", path, n.Start})
		}
	}
	return wrong
}

func kindOf(err error) string {
	switch {
	case errors.Is(err, errExtern):
		return "extern"
	case errors.Is(err, wire.ErrShort):
		return "short"
	case errors.Is(err, wire.ErrTooLong):
		return "too_long"
	}
	return "malformed"
}

// keepValues leaves in a tree only what a generated type holds.
func keepValues(n *dynamic.Node) {
	n.Forget()
	n.Children = slices.DeleteFunc(n.Children, func(child *dynamic.Node) bool {
		return child.Computed || n.Unknown != nil && child.Name != dynamic.UnknownData
	})
	for _, child := range n.Children {
		keepValues(child)
	}
}

func holds(root *dynamic.Node, test func(*dynamic.Node) bool) bool {
	for _, n := range root.All() {
		if test(n) {
			return true
		}
	}
	return false
}

// isOddText reports text that each language's strings hold in their own way.
func isOddText(n *dynamic.Node) bool {
	return n.Mark == dynamic.MarkBadText || n.Mark == dynamic.MarkUnterminated
}

// isOddDeflate reports damage to a zlib stream's blocks, which may also move its checksum. Some
// inflaters pass over damage that leaves the data whole.
func isOddDeflate(err error) bool {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	return corrupt || errors.Is(err, zlib.ErrChecksum)
}

// hasManyEncodings reports compressed fields, and NaNs.
func hasManyEncodings(n *dynamic.Node) bool {
	number, _ := n.Value.(float64)
	return n.Inflated || math.IsNaN(number)
}
