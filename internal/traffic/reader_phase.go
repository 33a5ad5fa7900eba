package traffic

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// A phaseTrial finds the state of a connection whose start was missed, and whether it is
// compressed. It reads the first segments in every way, and follows the way that fits best so far.
type phaseTrial struct {
	candidates []candidate
	segments   int // still to be tried
}

// A candidate is a phase, and how well the segments so far have fitted it.
type candidate struct {
	phase wire.Phase
	score int
}

const trialSegments = 64

// startPhaseTrial lists the phases that a connection may be in. Of those that fit equally well
// the first is taken, so the last state comes first: a connection spends most of its time there.
func (r *Reader) startPhaseTrial() {
	p := r.conn.Protocol
	r.states.Phase.Enter(wire.Both, p.State)
	states := p.Schema().States()
	switch p.State {
	case wire.Unreadable:
		return
	case 0:
	default:
		states = []*schema.Group{p.Schema().RootOf(p.State)}
	}
	compresses := slices.ContainsFunc(p.Schema().Transitions,
		func(t *schema.Transition) bool { return t.Threshold != nil })
	var all []candidate
	for _, state := range slices.Backward(states) {
		var c candidate
		c.phase.Enter(wire.Both, state.State)
		all = append(all, c)
		if compresses {
			c.phase.Compress(wire.Both, 0)
			all = append(all, c)
		}
	}
	if len(all) > 1 {
		r.trial = phaseTrial{all, trialSegments}
	}
	if len(states) > 1 {
		r.note("its state is found by trial too; to name it, give --state")
	}
}

// tryPhases scores one more segment, and puts the stream into the phase in which to read it.
func (r *Reader) tryPhases(from wire.Side, segment []byte) {
	if r.trial.segments == 0 {
		return
	}
	r.trial.segments--
	var best candidate
	for i := range r.trial.candidates {
		c := &r.trial.candidates[i]
		r.states.Phase = c.phase
		c.score += r.fit(from, segment)
		if i == 0 || c.score > best.score {
			best = *c
		}
		c.phase = r.states.Phase
	}
	r.states.Phase = best.phase
}

// fit scores the messages with which a segment starts, and moves the phase on over them. An
// unknown id says nothing, since few schemas have every message.
func (r *Reader) fit(from wire.Side, segment []byte) (score int) {
	for {
		size, state, err := r.states.Size(from, segment)
		if err != nil || size == 0 || size > len(segment) || state == wire.Unreadable {
			return score
		}
		plain, err := r.states.Unwrap(from, segment[:size])
		if err != nil {
			return score - 1
		}
		if len(plain) > size { // It has inflated, which bytes do not do by chance.
			score += 2
		}
		ctx := wire.Context{From: from, State: state, Version: r.Version()}
		switch m := r.handler.scratch.decoder.Decode(r.conn.Protocol.Codec, plain, ctx); {
		case m.Err != nil || slices.ContainsFunc(m.Root.Children, isSpare):
			score--
		case m.Root.Unknown == nil:
			score++
			r.states.Pass(from, plain)
		}
		segment = segment[size:]
	}
}

func isSpare(n *dynamic.Node) bool { return n.Kind == dynamic.Filler && n.Mark != "" }
