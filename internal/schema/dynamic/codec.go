// Package dynamic is the run-time engine: it decodes and encodes any protocol
// straight from its checked schema, with no generated code.
//
// It is lossless. Bits that a field's value does not tell, such as junk after a
// NUL, are kept beside the field, and the encoder puts them back for as long as
// the value is unchanged.
package dynamic

import (
	"errors"
	"fmt"
	"iter"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A Codec decodes and encodes one protocol. It is safe for concurrent use.
type Codec struct {
	Protocol *schema.Protocol
	// Externs makes the schema's extern types. A field of a type that is missing
	// here fails.
	Externs map[string]func() wire.Extern
}

// A Message is what could be read of some bytes.
type Message struct {
	Protocol string
	From     wire.Side
	Version  wire.Version
	// State is the name of the state in which it was read, if the protocol has several.
	State string
	Bytes []byte
	// Size is what is shown as the size: that of Bytes, unless they are rebuilt.
	Size int
	// Root is a node of kind [Nested]. After an error it holds the fields read
	// up to there.
	Root *Node
	Err  *wire.Error
	// Recalled is what the message took from its session.
	Recalled []Fact
}

// A Fact is an entry of a session's table.
type Fact struct {
	Table string
	Key   uint16
	Value int64
}

// UnknownName is the name of a message whose id the schema does not have, or
// that ends before its id does.
const UnknownName = "Unknown"

// Decode reads one whole message. The result refers to b.
func (c *Codec) Decode(b []byte, ctx wire.Context) *Message {
	return new(Decoder).Decode(c, b, ctx)
}

// EncodeJSON writes the message that one line of JSON describes.
func (c *Codec) EncodeJSON(text []byte) ([]byte, error) {
	line, err := ParseLine(text)
	if err != nil {
		return nil, err
	}
	return c.Encode(line)
}

// Split cuts plain bytes into messages by the framing of one state. Where that gives
// out, all that is left is the last message, with an error if it is not whole.
func (c *Codec) Split(b []byte, ctx wire.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for len(b) > 0 {
			size, err := c.Cut(b, ctx)
			if !yield(b[:size], err) {
				return
			}
			b = b[size:]
		}
	}
}

// Cut returns the size of the first message that [Codec.Split] gives, and its error.
func (c *Codec) Cut(b []byte, ctx wire.Context) (int, error) {
	size, err := c.Protocol.FrameSize(b, ctx)
	switch {
	case errors.Is(err, wire.ErrUnknownID):
		return len(b), nil
	case err != nil:
		return len(b), err
	case size == 0:
		return len(b), fmt.Errorf("%w: it ends within its header", wire.ErrShort)
	case size > len(b):
		return len(b), fmt.Errorf("%w: it should have %d bytes", wire.ErrShort, size)
	}
	return size, nil
}

func (c *Codec) extern(t *schema.Extern) (wire.Extern, error) {
	if create := c.Externs[t.Name]; create != nil {
		return create(), nil
	}
	return nil, fmt.Errorf("%s is %w", t.Name, errMissingExtern)
}

var errMissingExtern = errors.New("an extern type, and this program does not have its Go code")
