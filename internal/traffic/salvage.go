package traffic

import (
	"slices"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// A salvage finds messages in a stream whose framing is lost, by trying where they
// might start. Nothing can prove it right, so all that it finds is marked.
type salvage struct {
	why     string
	bytes   []byte  // plain, and not yet given out
	starts  []start // where a message may start; none once it is believed to at 0
	locked  bool
	skipped int
}

// A start is a place to try. The start of a segment is a far likelier one than any
// other, since senders mostly write whole messages.
type start struct {
	at      int
	segment bool
}

const (
	// convincing is how many messages in a row make any start believed.
	convincing = 4
	// innerStarts is how many places within a segment are tried, and innerReach how
	// far they may be behind.
	innerStarts, innerReach = 256, 2 << 10
	// maxSought bounds the bytes that wait while no start is believed.
	maxSought = 64 << 10
)

func (r *Reader) startSalvage(s *side, why string) {
	s.salvage, s.doubt = &salvage{why: why}, doubt{}
	r.sift(s)
}

// sift takes the stream's plain bytes, and delivers what can be believed.
func (r *Reader) sift(s *side) {
	v, plain := s.salvage, r.stream.Pending(s.from)
	if len(plain) == 0 {
		return
	}
	fresh := len(v.bytes)
	v.bytes = append(v.bytes, plain...)
	r.stream.Skip(s.from, 0)
	if !v.locked {
		v.propose(fresh, true)
	}
	for (v.locked || r.seek(s, false)) && !r.follow(s) {
		v.locked = false
		v.propose(1, false)
	}
}

func (v *salvage) propose(from int, segment bool) {
	for at := from; at < min(from+innerStarts, len(v.bytes)); at++ {
		v.starts = append(v.starts, start{at, segment && at == from})
	}
}

// seek looks for a start that can be believed, and drops those that cannot be. If
// no more bytes will come, it asks for less.
func (r *Reader) seek(s *side, final bool) (found bool) {
	v := s.salvage
	open := v.starts[:0]
	for _, start := range v.starts {
		behind := len(v.bytes) - start.at
		run := r.run(v.bytes[start.at:], wire.Context{From: s.from, Version: r.Version()}, start.segment)
		switch {
		case start.segment && run.messages > 0 && (run.size == behind || final && !run.broken || run.messages >= convincing):
			r.lock(s, start.at)
			return true
		case run.messages >= convincing && !run.broken:
			r.lock(s, start.at+run.first) // the first is the likeliest to fit by chance
			return true
		case !run.broken && (behind <= innerReach || start.segment && behind <= maxSought):
			open = append(open, start)
		}
	}
	dead := len(v.bytes)
	if v.starts = open; len(open) > 0 {
		dead = open[0].at
	}
	v.drop(dead)
	return false
}

func (v *salvage) drop(n int) {
	v.skipped, v.bytes = v.skipped+n, slices.Delete(v.bytes, 0, n)
	for i := range v.starts {
		v.starts[i].at -= n
	}
}

func (r *Reader) lock(s *side, at int) {
	v := s.salvage
	v.starts, v.locked = nil, true
	v.drop(at)
	r.reportSkipped(s)
}

func (r *Reader) reportSkipped(s *side) {
	if v := s.salvage; v.skipped > 0 {
		r.lost("no message could be made out in %s from the %s", plural.Of(v.skipped, "byte"), s.from)
		v.skipped = 0
	}
}

// follow delivers messages from a believed start, and reports whether all made sense.
func (r *Reader) follow(s *side) (holds bool) {
	v, taken := s.salvage, 0
	defer func() { v.bytes = slices.Delete(v.bytes, 0, taken) }()
	for {
		m := Message{Time: r.now, From: s.from, Version: r.Version()}
		size, sound := r.try(v.bytes[taken:], m.Context(), true)
		if size == 0 {
			return sound
		}
		m.Bytes, taken = v.bytes[taken:taken+size], taken+size
		m.Amend().Guessed = v.why
		r.Take(m)
	}
}

// endSalvage gives out what it can before a gap or the end.
func (r *Reader) endSalvage(s *side) {
	v := s.salvage
	if (v.locked || r.seek(s, true)) && r.follow(s) {
		r.cut(s, v.bytes)
		v.bytes = nil
	}
	v.starts, v.locked = nil, false
	v.drop(len(v.bytes))
	r.reportSkipped(s)
}

// A run is the sound messages with which some bytes start.
type run struct {
	messages    int
	first, size int  // in bytes: of the first, and of them all
	broken      bool // what follows them cannot be a message
}

func (r *Reader) run(b []byte, ctx wire.Context, lenient bool) (run run) {
	for {
		size, sound := r.try(b[run.size:], ctx, lenient)
		if size == 0 {
			run.broken = !sound
			return run
		}
		if run.messages++; run.messages == 1 {
			run.first = size
		}
		run.size += size
	}
}

// try returns the size of the message that b starts with, or 0 if it is not whole
// or not sound. Leniently, an unknown id is sound where a length frames it, and so
// are spare bytes and values out of range.
func (r *Reader) try(b []byte, ctx wire.Context, lenient bool) (size int, sound bool) {
	p, decoder := r.conn.Protocol, &r.handler.scratch.decoder
	size, err := p.Schema().FrameSize(b, ctx)
	if err != nil || size > wire.MaxFrame {
		return 0, false
	}
	if size == 0 || size > len(b) {
		return 0, true
	}
	m := decoder.Decode(p.Codec, b[:size], ctx)
	if m.Root.Value == dynamic.UnknownName {
		sound = lenient && p.Schema().Framing.Kind == "length"
	} else {
		sound = lenient || !m.Root.HoldsMark()
	}
	if m.Err != nil || !sound {
		return 0, false
	}
	return size, true
}
