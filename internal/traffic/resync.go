package traffic

import (
	"slices"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// A resync finds messages in a stream whose framing is lost, by trying where they
// might start. Nothing can prove it right, so all that it finds is marked.
type resync struct {
	why     string
	bytes   []byte  // plain, and not yet given out
	starts  []start // where a message may start, until one of them is accepted
	locked  bool    // a start is accepted, and bytes begins there
	skipped int     // bytes in which no message was found, and which are not yet reported
}

// A start is a place to try. The start of a segment is a far likelier one than any
// other, since senders mostly write whole messages.
type start struct {
	at      int
	segment bool
}

const (
	// convincingRun is how many valid messages in a row get any start accepted.
	convincingRun = 4
	// innerStarts is how many places within a segment are tried, and innerReach how
	// far they may be behind.
	innerStarts, innerReach = 256, 2 << 10
	// maxUnframed bounds the bytes that wait while no start is accepted.
	maxUnframed = 64 << 10
)

func (r *Reader) startResync(s *side, why string) {
	s.resync, s.versionCheck = &resync{why: why}, versionCheck{}
	r.feedResync(s)
}

// feedResync takes the stream's plain bytes, and delivers the messages that it finds in them.
func (r *Reader) feedResync(s *side) {
	v, plain := s.resync, r.stream.Pending(s.from)
	if len(plain) == 0 {
		return
	}
	r.tryPhases(s.from, plain)
	fresh := len(v.bytes)
	v.bytes = append(v.bytes, plain...)
	r.stream.Skip(s.from, 0)
	if !v.locked {
		v.addStarts(fresh, true)
	}
	for (v.locked || r.findStart(s, false)) && !r.deliverFromStart(s) {
		v.locked = false
		v.addStarts(1, false)
	}
}

func (v *resync) addStarts(from int, segment bool) {
	for at := from; at < min(from+innerStarts, len(v.bytes)); at++ {
		v.starts = append(v.starts, start{at, segment && at == from})
	}
}

// findStart looks for a start to accept, and drops those that have proved wrong. If no
// more bytes will come, less evidence is enough.
func (r *Reader) findStart(s *side, final bool) (found bool) {
	v := s.resync
	open := v.starts[:0]
	for _, start := range v.starts {
		behind := len(v.bytes) - start.at
		run := r.measureRun(v.bytes[start.at:], r.contextOf(s.from, v.bytes[start.at:]), start.segment)
		switch {
		case start.segment && run.messages > 0 &&
			(run.size == behind || final && !run.broken || run.messages >= convincingRun):
			r.acceptStart(s, start.at)
			return true
		case run.messages >= convincingRun && !run.broken:
			r.acceptStart(s, start.at+run.first) // The first message is left out, since it is the likeliest to fit by chance.
			return true
		case !run.broken && (behind <= innerReach || start.segment && behind <= maxUnframed):
			open = append(open, start)
		}
	}
	dead := len(v.bytes)
	v.starts = open
	if len(open) > 0 {
		dead = open[0].at
	}
	v.drop(dead)
	return false
}

func (v *resync) drop(n int) {
	v.skipped, v.bytes = v.skipped+n, slices.Delete(v.bytes, 0, n)
	for i := range v.starts {
		v.starts[i].at -= n
	}
}

func (r *Reader) acceptStart(s *side, at int) {
	v := s.resync
	v.starts, v.locked = nil, true
	v.drop(at)
	r.reportSkipped(s)
}

func (r *Reader) reportSkipped(s *side) {
	if v := s.resync; v.skipped > 0 {
		r.lost("no message could be made out in %s from the %s", plural.Of(v.skipped, "byte"), s.from)
		v.skipped = 0
	}
}

// deliverFromStart delivers messages from the accepted start, and reports whether all were valid.
func (r *Reader) deliverFromStart(s *side) (allValid bool) {
	v, taken := s.resync, 0
	defer func() { v.bytes = slices.Delete(v.bytes, 0, taken) }()
	for {
		ctx := r.contextOf(s.from, v.bytes[taken:])
		size, valid := r.tryMessage(v.bytes[taken:], ctx, true)
		if size == 0 {
			return valid
		}
		m := Message{Time: r.now, From: s.from, State: ctx.State, Version: ctx.Version}
		m.Bytes, _ = r.unwrap(s.from, v.bytes[taken:taken+size]) // It has been tried.
		taken += size
		r.pass(&m)
		m.Amend().Guessed = v.why
		r.Take(m)
	}
}

// endResync gives out what it can before a gap or the end.
func (r *Reader) endResync(s *side) {
	v := s.resync
	if (v.locked || r.findStart(s, true)) && r.deliverFromStart(s) {
		r.takeCut(s, v.bytes)
		v.bytes = nil
	}
	v.starts, v.locked = nil, false
	v.drop(len(v.bytes))
	r.reportSkipped(s)
}

// A run is the valid messages with which some bytes start.
type run struct {
	messages    int
	first, size int  // in bytes: of the first, and of them all
	broken      bool // what follows them cannot be a message
}

func (r *Reader) measureRun(b []byte, ctx wire.Context, lenient bool) (run run) {
	for {
		size, valid := r.tryMessage(b[run.size:], ctx, lenient)
		if size == 0 {
			run.broken = !valid
			return run
		}
		run.messages++
		if run.messages == 1 {
			run.first = size
		}
		run.size += size
	}
}

// tryMessage returns the size of the message that b starts with, or 0 if it is not whole
// or not valid. If lenient is set, spare bytes and values out of range are valid, and so
// is an unknown id that a length frames.
func (r *Reader) tryMessage(b []byte, ctx wire.Context, lenient bool) (size int, valid bool) {
	p, decoder := r.conn.Protocol, &r.handler.scratch.decoder
	size, err := p.Schema().FrameSize(b, ctx)
	if err != nil || size > wire.MaxFrame {
		return 0, false
	}
	if size == 0 || size > len(b) {
		return 0, true
	}
	plain, err := r.unwrap(ctx.From, b[:size])
	if err != nil {
		return 0, false
	}
	m := decoder.Decode(p.Codec, plain, ctx)
	if m.Root.Value == dynamic.UnknownName {
		framing := p.Schema().Framing
		valid = lenient && (framing.Kind == "length" || framing.Closed || ctx.State == wire.Unreadable)
	} else {
		valid = lenient || !m.Root.HoldsMark()
	}
	if m.Err != nil || !valid {
		return 0, false
	}
	return size, true
}
