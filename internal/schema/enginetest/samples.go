package enginetest

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// Samples returns the examples of a protocol, decoded, and for each message n more
// with random values and n with some of those bytes damaged. They are the same in
// every run, and the framing of each holds.
func Samples(t T, codec *dynamic.Codec, n int) []*dynamic.Message {
	p := codec.Protocol
	var samples []*dynamic.Message
	add := func(data []byte, ctx wire.Context) {
		if size, err := p.FrameSize(data, ctx); err == nil && size == len(data) {
			samples = append(samples, codec.Decode(data, ctx))
		}
	}
	for i, m := range p.Messages {
		for _, example := range m.Examples {
			add(example.Bytes, wire.Context{From: example.From, Version: example.Version})
		}
		senders := slices.DeleteFunc([]wire.Side{wire.Client, wire.Server}, func(s wire.Side) bool { return !m.From.Has(s) })
		for j := range n {
			random := newSampler(codec, wire.Context{}, uint64(i*n+j))
			random.ctx = wire.Context{From: pick(random, senders...), Version: pick(random, p.Versions()...)}
			data := random.encode(t, m)
			add(data, random.ctx)
			add(random.damage(data), random.ctx)
		}
	}
	return samples
}
