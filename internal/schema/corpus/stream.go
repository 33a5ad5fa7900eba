package corpus

import (
	"encoding/hex"
	"maps"
	"slices"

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

const messagesInAStream = 12

// streams writes a connection of the examples for each version, in which some remember what
// others recall; and n connections of random messages, with a damaged copy of each.
func (c *writer) streams(n int) {
	p := c.random.codec.Protocol
	examples := map[wire.Version][]burst{}
	for _, m := range p.Messages {
		for _, example := range m.Examples {
			examples[example.Version] = extend(examples[example.Version], example.From, example.Bytes)
		}
	}
	for _, version := range slices.Sorted(maps.Keys(examples)) {
		c.stream(version, examples[version])
	}
	for range n {
		version := pick(c.random, p.Versions()...)
		if bursts := c.conversation(version); bursts != nil {
			c.stream(version, bursts)
			damaged := &bursts[c.random.IntN(len(bursts))]
			damaged.data = c.random.Damage(damaged.data)
			c.stream(version, bursts)
		}
	}
}

func (c *writer) conversation(version wire.Version) (bursts []burst) {
	messages := c.random.codec.Protocol.Messages
	for range min(messagesInAStream, 2*len(messages)) {
		m := pick(c.random, messages...)
		ctx := wire.Context{From: c.random.Context(m).From, Version: version}
		if data, err := c.random.Encode(m, ctx); err == nil {
			bursts = extend(bursts, ctx.From, data)
		}
	}
	return bursts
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
	stream := wire.NewFramer(c.codec.Protocol.FrameSize)
	stream.Version = version
	line := streamCase{Case: "stream", Version: versionText(version)}
	defer func() { c.write(line) }()
	for _, b := range bursts {
		for rest := b.data; len(rest) > 0; {
			size := min(len(rest), pick(c.random, 1, 2, 1+c.random.IntN(len(rest)), len(rest)))
			next := c.feed(stream, b.from, rest[:size])
			line.Chunks, rest = append(line.Chunks, next), rest[size:]
			if next.Lost {
				return
			}
		}
	}
}

func (c *writer) feed(stream wire.Stream, from wire.Side, data []byte) chunk {
	result := chunk{From: from.String(), Hex: hex.EncodeToString(data), Messages: []outcome{}}
	stream.Feed(from, data)
	for {
		message, err := stream.Next(from)
		if message == nil {
			result.Lost = err != nil
			return result
		}
		result.Messages = append(result.Messages, c.outcome(message, stream.Context(from)))
	}
}
