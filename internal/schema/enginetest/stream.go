package enginetest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/corpus"
	"github.com/retrowire/retrowire/wire"
)

// WithStream returns the engines of a protocol that has states, given its generated NewStream.
func (e Engines) WithStream(newStream func() *wire.StateStream) Engines {
	e.newStream = newStream
	return e
}

// comparePhases fails unless both engines make the same of a connection after one message.
func (e Engines) comparePhases(data []byte, ctx wire.Context) error {
	if !e.Codec.Protocol.HasStates() {
		return nil
	}
	if e.newStream == nil {
		return errors.New("the protocol has states, so its Engines need WithStream")
	}
	generated, runTime := e.newStream(), e.Codec.NewStream()
	for _, s := range []*wire.StateStream{generated, runTime} {
		s.Version = ctx.Version
		s.Phase.Enter(wire.Both, ctx.State)
		s.Pass(ctx.From, data)
	}
	if generated.Phase != runTime.Phase {
		return fmt.Errorf("generated code then has the phase %v, and the run-time engine %v",
			generated.Phase, runTime.Phase)
	}
	return nil
}

// conversation sends random messages through the generated stream, each from the state that
// its sender is in. The run-time engine's stream must find them again, however the bytes are cut.
func (e Engines) conversation(t *rapid.T) {
	const turns = 30
	random := corpus.NewSampler(e.Codec, rapid.Uint64().Draw(t, "seed"))
	sender, reader := e.newStream(), e.Codec.NewStream()
	sender.Version = rapid.SampledFrom(e.Codec.Protocol.Versions()).Draw(t, "version")
	reader.Version = sender.Version
	for range turns {
		from := []wire.Side{wire.Client, wire.Server}[random.IntN(2)]
		ctx := wire.Context{From: from, State: sender.Phase.State(from), Version: sender.Version}
		choices := slices.DeleteFunc(slices.Clone(e.Codec.Protocol.Messages), func(m *schema.Message) bool {
			route, sent := m.Route(from)
			return !sent || route.Root().State != ctx.State
		})
		if len(choices) == 0 {
			continue
		}
		m := choices[random.IntN(len(choices))]
		plain, err := random.Encode(m, ctx)
		if err != nil {
			t.Fatal(err)
		}
		frame, err := sender.Wrap(nil, from, plain)
		if err != nil {
			t.Fatalf("%s: %v", m.Name, err)
		}
		var found []byte
		for piece := range slices.Chunk(frame, 1+random.IntN(len(frame))) {
			reader.Feed(from, piece)
			found, err = reader.Next(from)
		}
		if err != nil || !bytes.Equal(found, plain) || reader.Context(from).State != ctx.State ||
			reader.Phase != sender.Phase {
			t.Fatalf("%s, %x, was sent as %x and found as %x (%v)", m.Name, plain, frame, found, err)
		}
	}
}
