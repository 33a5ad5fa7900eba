package corpus

import (
	"encoding/hex"
	"maps"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A streamCase is a line about one connection.
type streamCase struct {
	Case    string  `json:"case"`
	Version string  `json:"client_version,omitempty"`
	Chunks  []chunk `json:"chunks"`
}

// A chunk is bytes as they arrive, and the messages that they complete.
type chunk struct {
	From     string    `json:"from"`
	Hex      string    `json:"hex"`
	Messages []outcome `json:"messages"`
	// Lost is set if the framing fails after those messages. It ends the case.
	Lost bool `json:"lost,omitempty"`
}

// A burst is bytes that one side sends before the other answers.
type burst struct {
	from wire.Side
	data []byte
}

// messagesInAState is how many messages a random connection has for each of its protocol's states.
const messagesInAState = 12

// streams writes a connection of the examples for each version, in which some remember what
// others recall; and for each state n connections of random messages, with a damaged copy of each.
func (c *writer) streams(n int) {
	p := c.random.codec.Protocol
	examples := map[wire.Version][]burst{}
	for _, m := range p.Messages {
		for _, example := range m.Examples {
			if example.State == 0 {
				examples[example.Version] = extend(examples[example.Version], example.From, example.Bytes)
			}
		}
	}
	for _, version := range slices.Sorted(maps.Keys(examples)) {
		c.stream(version, examples[version])
	}
	for range n * len(p.Roots) {
		version := pick(c.random, p.Versions()...)
		if bursts := c.conversation(version); bursts != nil {
			c.stream(version, bursts)
			damaged := &bursts[c.random.IntN(len(bursts))]
			damaged.data = c.random.Damage(damaged.data)
			c.stream(version, bursts)
		}
	}
}

// conversation returns random messages, each of the state that its sender is then in.
func (c *writer) conversation(version wire.Version) (bursts []burst) {
	p, stream := c.random.codec.Protocol, c.random.codec.NewStream()
	stream.Version = version
	for range min(messagesInAState*len(p.Roots), 2*len(p.Messages)) {
		ctx := stream.Context(pick(c.random, wire.Client, wire.Server))
		if p.Prelude != nil && ctx.State == p.Prelude.State && c.random.IntN(3) == 0 {
			ctx.State = 0 // The prelude may be left out.
		}
		if ctx.State == wire.Unreadable {
			return extend(bursts, ctx.From, c.random.bytes(1+c.random.IntN(20)))
		}
		m := c.random.next(ctx)
		if m == nil {
			continue
		}
		data, err := c.random.Encode(m, ctx)
		if err == nil {
			data, err = stream.Wrap(nil, ctx.From, data)
		}
		if err == nil {
			bursts = extend(bursts, ctx.From, data)
		}
	}
	return bursts
}

// next picks a message that may be sent in a context, or returns nil. It favours those that change
// the stream, so that a short connection gets to the later states.
func (s *Sampler) next(ctx wire.Context) *schema.Message {
	var all, changing []*schema.Message
	for _, m := range s.codec.Protocol.Messages {
		if route, sent := m.Route(ctx.From); sent && route.Root().State == ctx.State {
			all = append(all, m)
			if len(m.Transitions) > 0 {
				changing = append(changing, m)
			}
		}
	}
	switch {
	case all == nil:
		return nil
	case changing != nil && s.IntN(4) == 0:
		return pick(s, changing...)
	}
	return pick(s, all...)
}

func extend(bursts []burst, from wire.Side, data []byte) []burst {
	if len(bursts) == 0 || bursts[len(bursts)-1].from != from {
		bursts = append(bursts, burst{from: from})
	}
	last := &bursts[len(bursts)-1]
	last.data = append(last.data, data...)
	return bursts
}

// stream cuts the bursts at random places, and writes what a stream makes of the pieces.
func (c *writer) stream(version wire.Version, bursts []burst) {
	stream := c.codec.NewStream()
	stream.Version = version
	line := streamCase{Case: "stream", Version: versionText(version), Chunks: []chunk{}}
	defer func() { c.write(line) }()
	for _, b := range bursts {
		for rest := b.data; len(rest) > 0; {
			size := min(len(rest), pick(c.random, 1, 2, 1+c.random.IntN(len(rest)), len(rest)))
			next, err := c.feed(stream, b.from, rest[:size])
			if isOddDeflate(err) {
				return
			}
			line.Chunks, rest = append(line.Chunks, next), rest[size:]
			if next.Lost {
				return
			}
		}
	}
}

func (c *writer) feed(stream wire.Stream, from wire.Side, data []byte) (chunk, error) {
	result := chunk{From: from.String(), Hex: hex.EncodeToString(data), Messages: []outcome{}}
	stream.Feed(from, data)
	for {
		message, err := stream.Next(from)
		if message == nil {
			result.Lost = err != nil
			return result, err
		}
		result.Messages = append(result.Messages, c.outcome(message, stream.Context(from)))
	}
}
