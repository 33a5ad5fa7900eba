package traffic

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// maxFeed keeps a stream's buffers for decrypting and decompressing small, since each
// connection has its own for as long as it lasts.
const maxFeed = 2 << 10

const whyUnsized = "an id of unknown size came before"

func (r *Reader) feedStream(s *side, data []byte) {
	if n := min(s.toSkip, len(data)); n > 0 {
		r.stream.Skip(s.from, n)
		s.toSkip, data = s.toSkip-n, data[n:]
	}
	if s.last == "" && r.lastError == "" {
		s.early += len(data)
	}
	for piece := range slices.Chunk(data, maxFeed) {
		r.stream.Feed(s.from, piece)
	}
	r.drain(s)
	if s.stall.since.IsZero() && len(r.stream.Pending(s.from))+r.holds(s) > 0 {
		s.stall.since = r.now
	}
	if s.from == wire.Client { // A stream may hold the server's bytes until it knows the client.
		r.drain(r.side(wire.Server))
	}
}

// drain delivers the whole messages of one side. It cuts them all before it gives
// out the first, since an unknown id may show that some were cut wrongly.
func (r *Reader) drain(s *side) {
	if s.resync != nil {
		r.feedResync(s)
		return
	}
	frames, err := r.cutFrames(s)
	pending := r.stream.Pending(s.from)
	invalid := err != nil || slices.ContainsFunc(frames, func(m Message) bool { return m.Name == dynamic.UnknownName })
	if r.checkVersion(s, frames, invalid) {
		return
	}
	for i := range frames {
		r.deliver(&frames[i])
	}
	switch {
	case err != nil && len(pending) == 0:
		r.reportLossOnce(err)
	case err != nil:
		r.lost("the %s's stream lost its framing%s: %v", s.from, after(s.last), err)
		r.startResync(s, "the framing was lost")
	case invalid && r.hasUnknownSize(&frames[len(frames)-1]):
		last := &frames[len(frames)-1]
		r.note("the %s's stream lost its framing%s: %s, so messages may hide in its %s",
			s.from, after(s.last), last.Extras().Unknown, plural.Of(len(last.Bytes), "byte"))
		r.startResync(s, whyUnsized)
	}
}

// cutFrames returns the messages that were held back, and the stream's new ones.
func (r *Reader) cutFrames(s *side) ([]Message, error) {
	frames := append(r.handler.frames[:0], s.versionCheck.held...)
	for {
		message, err := r.stream.Next(s.from)
		if message == nil {
			r.handler.frames = frames
			return frames, err
		}
		frames = append(frames,
			Message{Time: r.now, Connection: r.conn, From: s.from, Version: r.Version(), Bytes: message})
		if r.states != nil {
			frames[len(frames)-1].State = r.states.Context(s.from).State
		}
		r.handler.scratch.identify(&frames[len(frames)-1])
	}
}

func after(message string) string {
	if message == "" {
		return ""
	}
	return " after " + message
}

func (r *Reader) hasUnknownSize(f *Message) bool {
	_, err := r.conn.Protocol.Schema().FrameSize(f.Bytes, f.Context())
	return errors.Is(err, wire.ErrUnknownID)
}

// skipGap passes over missing bytes. The framing stays certain if they lie within one
// message of known size.
func (r *Reader) skipGap(s *side, n int) {
	if s.toSkip > 0 && s.toSkip >= n {
		r.stream.Skip(s.from, n)
		s.toSkip -= n
		return
	}
	unsure := s.resync != nil || s.toSkip > 0
	missing := r.deliverCut(s)
	if exact := r.stream.Skip(s.from, n); exact && !unsure && missing > 0 && n <= missing {
		s.toSkip = missing - n
	} else {
		s.toSkip = 0
		if s.resync == nil {
			r.startResync(s, "it follows a gap")
		}
	}
	r.drainPeer(s)
}

// drainPeer delivers what the stream held back until it gave up on the bytes of s.
func (r *Reader) drainPeer(s *side) {
	if peer := r.side(s.from.Peer()); peer.resync == nil && r.stream.Assumed() {
		r.startResync(peer, "the start of the connection is missing")
	} else {
		r.drain(peer)
	}
}

// holds returns how many of a side's bytes the stream has not made plain yet.
func (r *Reader) holds(s *side) int {
	if holder, ok := r.stream.(Holder); ok {
		return holder.Holds(s.from)
	}
	return 0
}

func (r *Reader) endStream(s *side) {
	if n := r.holds(s); n > 0 {
		r.lost("the %s's stream ends within a message, of which %s came", s.from, plural.Of(n, "byte"))
	}
	if s.resync == nil && len(r.stream.Pending(s.from)) > 0 && r.reportWrongVersion(s, s.versionCheck.held) {
		r.endResync(s)
		return
	}
	r.deliverCut(s)
	r.stream.Skip(s.from, 0)
	r.drainPeer(s)
}

// deliverCut gives out the start of a message whose rest will not come, and returns
// the size of that rest if it is known.
func (r *Reader) deliverCut(s *side) (missing int) {
	if s.resync != nil {
		r.endResync(s)
		return 0
	}
	for i := range s.versionCheck.held {
		r.deliver(&s.versionCheck.held[i])
	}
	s.versionCheck = versionCheck{}
	return r.takeCut(s, r.stream.Pending(s.from))
}

// takeCut delivers the start of a message, and returns how many bytes it lacks if that is known.
func (r *Reader) takeCut(s *side, start []byte) (missing int) {
	if len(start) == 0 {
		return 0
	}
	m := Message{Time: r.now, From: s.from, Version: r.Version(), Bytes: slices.Clone(start)}
	m.State = r.contextOf(s.from, start).State
	size, _ := r.conn.Protocol.Schema().FrameSize(start, m.Context())
	m.Amend().Cut = fmt.Errorf("%w: it should have %d bytes", wire.ErrShort, size)
	if size == 0 {
		m.Amend().Cut = fmt.Errorf("%w: it ends within its header", wire.ErrShort)
	}
	if s.resync != nil {
		m.Amend().Guessed = s.resync.why
	}
	r.Take(m)
	return max(size-len(start), 0)
}
