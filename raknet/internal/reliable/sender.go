package reliable

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/raknet/internal/ring"
	"github.com/retrowire/retrowire/wire"
)

// maxSpan is the cost of all frames from the oldest that is not acknowledged to
// the newest that is sent. It bounds what one loss makes the peer hold.
const maxSpan = 1 << 20

// A sender numbers frames, and keeps each until it is done with.
type sender struct {
	frames ring.Queue[outgoing] // by number, from base
	base   uint32
	sent   int // how many of frames have been sent
	span   int // the cost of those
	queued int // the cost of all
	// unsentDue is when the frames that have never been sent stop waiting for company.
	unsentDue time.Duration

	flying   ring.Queue[uint32] // numbers, in order of their latest sending
	lost     ring.Queue[uint32] // numbers to send again
	inFlight int                // bytes

	sendings      uint32        // counts frames sent, resends included
	newestArrived uint32        // the latest sending that is known to have arrived
	progressAt    time.Duration // since when the peer has owed an acknowledgement

	path      pathSize
	window    window
	roundTrip roundTrip
	channels  [raknetwire.Channels]nextIndexes
	splitID   uint16
}

type outgoing struct {
	raknetwire.Frame
	sentAt  time.Duration
	sending uint32
	// probeSize is that of the datagram which this frame began, if that was a probe.
	probeSize uint16
	sends     uint8
	flying    bool
	done      bool // acknowledged, or unreliable and sent
}

// push queues a message, whose payload it keeps, to be sent when it is due or before.
func (s *sender) push(now, due time.Duration, m Message) {
	if s.frames.Len() == 0 {
		s.progressAt = now
	}
	if s.sent == s.frames.Len() || due < s.unsentDue {
		s.unsentDue = due
	}
	f := outgoing{Frame: raknetwire.Frame{Reliability: m.Reliability, Channel: m.Channel, Payload: m.Payload}}
	switch next := &s.channels[m.Channel]; {
	case m.Reliability == raknetwire.ReliabilityReliableOrdered:
		f.Index = next.ordered
		next.ordered++
	case m.Reliability.IsSequenced():
		f.Index = next.sequenced
		next.sequenced++
	}
	// An unreliable message may be lost, so it can risk a size that the path has not shown.
	size := s.path.limit
	if m.Reliability.IsReliable() {
		size = s.path.known
	}
	if len(f.Payload.Data) <= raknetwire.MaxPayload(size) {
		s.pushFrame(f)
	} else {
		s.pushParts(f)
	}
}

// pushParts sends even an unreliable message reliably: one lost part would
// waste all the others.
func (s *sender) pushParts(f outgoing) {
	switch f.Reliability {
	case raknetwire.ReliabilityUnreliable:
		f.Reliability = raknetwire.ReliabilityReliable
	case raknetwire.ReliabilityUnreliableSequenced:
		f.Reliability = raknetwire.ReliabilityReliableSequenced
	}
	whole, maxPayload := f.Payload, raknetwire.MaxPayload(s.path.known)
	parts := (len(whole.Data) + maxPayload - 1) / maxPayload
	f.Split = wire.Some(raknetwire.Split{ID: s.splitID, Parts: uint32(parts)})
	s.splitID++
	for data := range slices.Chunk(whole.Data, maxPayload) {
		f.Payload = wire.Bits{Data: data, Len: min(len(data)*8, whole.Len)}
		s.pushFrame(f)
		whole.Len -= f.Payload.Len
		f.Split.Value.Part++
	}
}

func (s *sender) pushFrame(f outgoing) {
	f.Number = s.base + uint32(s.frames.Len())
	s.frames.Push(f)
	s.queued += Cost(f.Payload)
}

// firstPending drops from a queue's front the numbers that are done with, and
// returns the frame of the next, or nil.
func (s *sender) firstPending(numbers *ring.Queue[uint32]) *outgoing {
	for ; numbers.Len() > 0; numbers.Pop() {
		if i := *numbers.At(0) - s.base; i < uint32(s.sent) && !s.frames.At(int(i)).done {
			return s.frames.At(int(i))
		}
	}
	return nil
}

// peek returns the frame to send next, or nil if none may be sent now.
func (s *sender) peek() *outgoing {
	if s.inFlight >= s.window.size {
		return nil
	}
	if f := s.firstPending(&s.lost); f != nil {
		return f
	}
	if s.sent < s.frames.Len() && s.span < maxSpan {
		return s.frames.At(s.sent)
	}
	return nil
}

// nextSize returns how large the next datagram may be. That is more than the path is known
// to carry only for a probe, or for one unreliable frame that needs it. Frames that are
// sent again go first, so none of them is in a probe.
func (s *sender) nextSize(now time.Duration) int {
	switch first := s.peek(); {
	case first == nil || first.sends > 0:
	case !first.Reliability.IsReliable():
		return max(s.path.known, raknetwire.HeaderSize(0)+first.Size())
	case now >= s.path.nextProbe:
		return s.path.limit
	}
	return s.path.known
}

// take notes that the frame which peek returned has been sent.
func (s *sender) take(now time.Duration, f *outgoing) {
	if f.sends > 0 {
		s.lost.Pop()
	} else {
		s.sent++
		s.span += Cost(f.Payload)
	}
	if !f.Reliability.IsReliable() {
		f.done = true
		s.retire(now)
		return
	}
	s.sendings++
	f.sentAt, f.sending, f.sends, f.flying = now, s.sendings, min(f.sends, 254)+1, true
	s.flying.Push(f.Number)
	s.inFlight += f.Size()
}

// retire forgets the oldest frames, as far as they are done with.
func (s *sender) retire(now time.Duration) {
	for s.sent > 0 && s.frames.At(0).done {
		cost := Cost(s.frames.Pop().Payload)
		s.base++
		s.sent--
		s.span -= cost
		s.queued -= cost
		s.progressAt = now
	}
}

// acknowledge reports whether any of the ranges acknowledges a frame for the first time.
// It looks at each frame at most twice, however long the ranges are and however they overlap.
func (s *sender) acknowledge(now time.Duration, ranges []raknetwire.Range) (progress bool) {
	slices.SortFunc(ranges, func(a, b raknetwire.Range) int { return cmp.Compare(a.Low, b.Low) })
	// Numbers wrap around and ranges do not, so what is sent may lie at both ends.
	for _, base := range [...]int64{int64(s.base), int64(s.base) - 1<<32} {
		var i int64
		for _, r := range ranges {
			for i = max(i, int64(r.Low)-base); i <= min(int64(r.Last())-base, int64(s.sent-1)); i++ {
				progress = s.arrived(s.frames.At(int(i))) || progress
			}
		}
	}
	if progress {
		s.progressAt = now
		s.retire(now)
	}
	return progress
}

func (s *sender) arrived(f *outgoing) bool {
	if f.done {
		return false
	}
	f.done = true
	if f.flying {
		s.inFlight -= f.Size()
		s.window.acked(f.Size())
	}
	// Of a frame that was sent twice, nobody knows which sending arrived.
	if f.sends == 1 {
		s.path.arrived(int(f.probeSize))
		if before(s.newestArrived, f.sending) {
			s.newestArrived = f.sending
		}
	}
	return true
}

// lostAt returns when a frame that is on its way counts as lost.
func (s *sender) lostAt(f *outgoing) time.Duration {
	if s.roundTrip.known && before(f.sending, s.newestArrived) {
		return f.sentAt + s.roundTrip.overtaken()
	}
	return f.sentAt + s.roundTrip.timeout(f.sends)
}

func (s *sender) findLosses(now time.Duration) {
	for f := s.firstPending(&s.flying); f != nil && now >= s.lostAt(f); f = s.firstPending(&s.flying) {
		f.flying = false
		s.inFlight -= f.Size()
		s.window.lost(now, f.sentAt)
		if f.sends == 1 {
			s.path.lost(now, int(f.probeSize))
		}
		s.lost.Push(s.flying.Pop())
	}
}
