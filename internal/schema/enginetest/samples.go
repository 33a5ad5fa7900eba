package enginetest

import (
	"github.com/retrowire/retrowire/internal/schema/corpus"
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
			add(example.Bytes, example.Context())
		}
		for j := range n {
			random := corpus.NewSampler(codec, uint64(i*n+j))
			ctx := random.Context(m)
			data, err := random.Encode(m, ctx)
			if err != nil {
				t.Fatalf("%v", err)
			}
			add(data, ctx)
			add(random.Damage(data), ctx)
		}
	}
	return samples
}
