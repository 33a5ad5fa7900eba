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

func (r *Reader) feedStream(s *side, data []byte) {
	if n := min(s.owed, len(data)); n > 0 {
		r.stream.Skip(s.from, n)
		s.owed, data = s.owed-n, data[n:]
	}
	if s.last == "" && r.said == "" {
		s.early += len(data)
	}
	for piece := range slices.Chunk(data, maxFeed) {
		r.stream.Feed(s.from, piece)
	}
	r.drain(s)
	if s.from == wire.Client { // a stream may hold the server's bytes until it knows the client
		r.drain(r.side(wire.Server))
	}
}

// drain delivers the whole messages of one side. It cuts them all before it gives
// out the first, since an unknown id may show that some were cut wrongly.
func (r *Reader) drain(s *side) {
	if s.salvage != nil {
		r.sift(s)
		return
	}
	frames, err := r.cutFrames(s)
	pending := r.stream.Pending(s.from)
	senseless := err != nil || slices.ContainsFunc(frames, func(m Message) bool { return m.Name == dynamic.UnknownName })
	if r.doubtVersion(s, frames, senseless) {
		return
	}
	for i := range frames {
		r.deliver(&frames[i])
	}
	switch {
	case err != nil && len(pending) == 0:
		r.lostOnce(err)
	case err != nil:
		r.lost("the %s's stream lost its framing%s: %v", s.from, after(s.last), err)
		r.startSalvage(s, "the framing was lost")
	case senseless && r.sizeless(&frames[len(frames)-1]):
		last := &frames[len(frames)-1]
		r.note("the %s's stream lost its framing%s: %s, so messages may hide in its %s",
			s.from, after(s.last), last.Extras().Unknown, plural.Of(len(last.Bytes), "byte"))
		r.startSalvage(s, "an id of unknown size came before")
	}
}

// cutFrames returns the messages that were held back, and the stream's new ones.
func (r *Reader) cutFrames(s *side) ([]Message, error) {
	frames := append(r.handler.frames[:0], s.doubt.held...)
	for {
		message, err := r.stream.Next(s.from)
		if message == nil {
			r.handler.frames = frames
			return frames, err
		}
		frames = append(frames, Message{Time: r.now, Connection: r.conn, From: s.from, Version: r.Version(), Bytes: message})
		r.handler.identify(&frames[len(frames)-1])
	}
}

func after(message string) string {
	if message == "" {
		return ""
	}
	return " after " + message
}

func (r *Reader) sizeless(f *Message) bool {
	_, err := r.conn.Protocol.Schema().FrameSize(f.Bytes, f.Context())
	return errors.Is(err, wire.ErrUnknownID)
}

// skipGap stays sure of the framing if the gap lies within a message of known size.
func (r *Reader) skipGap(s *side, n int) {
	if s.owed >= n {
		r.stream.Skip(s.from, n)
		s.owed -= n
		return
	}
	unsure := s.salvage != nil || s.owed > 0
	missing := r.deliverCut(s)
	if exact := r.stream.Skip(s.from, n); exact && !unsure && n <= missing {
		s.owed = missing - n
	} else if s.owed = 0; s.salvage == nil {
		r.startSalvage(s, "it follows a gap")
	}
	r.drainPeer(s)
}

// drainPeer delivers what the stream held back until it gave up on the bytes of s.
func (r *Reader) drainPeer(s *side) {
	if peer := r.side(s.from.Peer()); peer.salvage == nil && r.stream.Assumed() {
		r.startSalvage(peer, "the start of the connection is missing")
	} else {
		r.drain(peer)
	}
}

func (r *Reader) endStream(s *side) {
	if s.salvage == nil && len(r.stream.Pending(s.from)) > 0 && r.blameVersion(s, s.doubt.held) {
		r.endSalvage(s)
		return
	}
	r.deliverCut(s)
	r.stream.Skip(s.from, 0)
	r.drainPeer(s)
}

// deliverCut gives out the start of a message whose rest will not come, and returns
// the size of that rest if it is known.
func (r *Reader) deliverCut(s *side) (missing int) {
	if s.salvage != nil {
		r.endSalvage(s)
		return 0
	}
	for i := range s.doubt.held {
		r.deliver(&s.doubt.held[i])
	}
	s.doubt = doubt{}
	return r.cut(s, r.stream.Pending(s.from))
}

func (r *Reader) cut(s *side, start []byte) (missing int) {
	if len(start) == 0 {
		return 0
	}
	m := Message{Time: r.now, From: s.from, Version: r.Version(), Bytes: slices.Clone(start)}
	size, _ := r.conn.Protocol.Schema().FrameSize(start, m.Context())
	if m.Amend().Cut = fmt.Errorf("%w: it should have %d bytes", wire.ErrShort, size); size == 0 {
		m.Amend().Cut = fmt.Errorf("%w: it ends within its header", wire.ErrShort)
	}
	if s.salvage != nil {
		m.Amend().Guessed = s.salvage.why
	}
	r.Take(m)
	return max(size-len(start), 0)
}
