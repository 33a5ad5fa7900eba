package traffic

import (
	"errors"
	"fmt"
	"time"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// A Reader turns what passes over one connection into messages. It has no socket
// and no clock, and is not safe for concurrent use.
type Reader struct {
	conn    *Connection
	handler *Handler
	session Session
	// With neither of these, each datagram holds whole, plain messages.
	stream    Stream
	datagrams Datagrams
	states    *wire.StateStream // nil unless the stream follows the schema's states
	trial     phaseTrial

	tables    wire.Session
	sides     [2]side
	now       time.Time
	notices   int
	lastError string // the latest error that was reported, so that it is not repeated
}

// A side is the state of what one end sends.
type side struct {
	from wire.Side

	early        int    // bytes fed before its first message, which a stream may hold back unseen
	last         string // the name of the latest known message
	versionCheck versionCheck
	stall        stall
	unsized      bool    // a part of plain bytes has ended in an id of unknown size
	toSkip       int     // bytes still to come of a message that a gap has cut
	resync       *resync // nil while the framing is sure

	waiting int // messages that wait for a missing datagram
	since   time.Time
}

// NewReader returns a Reader at the start of a connection.
func NewReader(c *Connection, h *Handler) *Reader {
	p := c.Protocol.Latest()
	r := &Reader{conn: c.With(p), handler: h, sides: [2]side{{from: wire.Client}, {from: wire.Server}}}
	if p.Tracker != nil {
		r.session = p.Tracker.Track(r.conn)
	}
	r.stream, _ = r.session.(Stream)
	r.datagrams, _ = r.session.(Datagrams)
	switch {
	case r.stream != nil || p.Schema().Transport != "tcp":
	case p.Schema().HasStates():
		r.states = r.newStates()
		r.stream = stateFramer{r.states}
	default:
		f := framer{wire.NewFramer(r.frameSize)}
		f.Version, r.stream = p.Version, f
	}
	return r
}

// frameSize asks the schema each time, since that may have been reloaded.
func (r *Reader) frameSize(b []byte, ctx wire.Context) (int, error) {
	return r.conn.Protocol.Schema().FrameSize(b, ctx)
}

// A framer is the [Stream] of a protocol that has nothing but framing.
type framer struct{ *wire.Framer }

func (f framer) Skip(from wire.Side, _ int) bool {
	f.Discard(from)
	return true
}

func (framer) Assumed() bool { return false }

// Connection returns the connection that is being read.
func (r *Reader) Connection() *Connection { return r.conn }

// Version returns the client's version, as far as the connection has told it.
func (r *Reader) Version() wire.Version {
	if r.stream == nil {
		return r.conn.Protocol.Version
	}
	return r.stream.Context(wire.Client).Version
}

func (r *Reader) side(from wire.Side) *side { return &r.sides[from-wire.Client] }

// Feed takes what one side has sent, as it was on the socket: the next bytes of a
// TCP connection, or one datagram.
func (r *Reader) Feed(at time.Time, from wire.Side, data []byte) {
	r.now = at
	if latest := r.conn.Protocol.Latest(); latest != r.conn.Protocol {
		r.carryStates(latest)
		r.conn = r.conn.With(latest)
	}
	switch {
	case r.stream != nil:
		r.feedStream(r.side(from), data)
	case r.datagrams != nil:
		r.feedDatagram(r.side(from), data)
	default:
		r.Split(at, from, data)
	}
}

// Split takes plain messages that follow each other.
func (r *Reader) Split(at time.Time, from wire.Side, data []byte) { r.split(at, from, data, false) }

// SplitWhole is Split for plain bytes of which more may come. It returns the start of a message
// that is not yet whole, for the caller to give again with the rest.
func (r *Reader) SplitWhole(at time.Time, from wire.Side, data []byte) (rest []byte) {
	return r.split(at, from, data, true)
}

func (r *Reader) split(at time.Time, from wire.Side, data []byte, more bool) (rest []byte) {
	p, s := r.conn.Protocol, r.side(from)
	for len(data) > 0 {
		ctx := wire.Context{From: from, State: r.contextOf(from, data).State, Version: p.Version}
		size, cut := p.Codec.Cut(data, ctx)
		message := data[:size]
		data = data[size:]
		if more && errors.Is(cut, wire.ErrShort) && len(message) <= wire.MaxFrame {
			return message
		}
		m := Message{Time: at, From: from, State: ctx.State, Version: p.Version, Bytes: message}
		if cut != nil {
			m.Amend().Cut = cut
		}
		if s.unsized {
			m.Amend().Guessed = whyUnsized
		}
		s.unsized = s.unsized || more && r.hasUnknownSize(&m)
		r.pass(&m)
		r.Take(m)
	}
	return nil
}

// Take takes one whole, plain message, as a log or a server has it. It fills in
// the connection and the name.
func (r *Reader) Take(m Message) {
	r.conn = r.conn.With(r.conn.Protocol.Latest())
	m.Connection = r.conn
	r.handler.scratch.identify(&m)
	r.deliver(&m)
}

func (r *Reader) deliver(m *Message) {
	scratch := &r.handler.scratch
	m = scratch.Load(m)
	if p := r.conn.Protocol; p.usesSession(m.Name) {
		ctx := m.Context()
		ctx.Session = &r.tables
		remember(ctx.Session, m.Extras().Facts)
		tree := scratch.decoder.Decode(p.Codec, m.Bytes, ctx)
		if tree.Recalled != nil {
			m.Amend().Facts = tree.Recalled
		}
	}
	if r.session != nil {
		r.session.Observe(m)
	}
	s := r.side(m.From)
	s.early, s.stall = 0, stall{}
	if m.Name != dynamic.UnknownName {
		s.last = m.Name
	}
	r.handler.Message(r.conn.Protocol.explain(m))
}

// MarkLate says that the start of the connection was missed. It comes before any Feed.
func (r *Reader) MarkLate(at time.Time) {
	r.now = at
	switch {
	case r.stream != nil:
		r.note("the capture begins in mid-stream, so its messages are found by trial and marked as guessed")
		if r.states != nil {
			r.startPhaseTrial()
		}
		for i := range r.sides {
			r.stream.Skip(r.sides[i].from, 0)
			r.sides[i].resync = &resync{why: "the capture begins in mid-stream"}
		}
	case r.datagrams != nil:
		r.note("the capture begins after this connection did; its earlier messages are missing")
	}
}

// FeedCut is Feed and then Gap, for a packet that lacks its end.
func (r *Reader) FeedCut(at time.Time, from wire.Side, data []byte, missing int, why string) {
	s := r.side(from)
	r.now = at
	switch {
	case r.stream != nil:
		r.feedStream(s, data)
	case len(data) == 0:
	case r.datagrams != nil:
		messages, _ := r.datagrams.Feed(from, data) // Its last frame is cut, which Gap reports below.
		r.takeAll(s, messages)
	default:
		m := Message{Time: at, From: from, Version: r.Version(), Bytes: data}
		m.Amend().Cut = fmt.Errorf("%w: it should have %d bytes", wire.ErrShort, len(data)+missing)
		r.Take(m)
	}
	r.Gap(at, from, missing, why)
}

// Gap says that n bytes of one side are missing here, and why.
func (r *Reader) Gap(at time.Time, from wire.Side, n int, why string) {
	r.now = at
	r.lost("%s from the %s: %s", plural.Of(n, "byte"), from, why)
	if r.stream != nil {
		r.skipGap(r.side(from), n)
	}
}

// Held returns about how many bytes are kept until more of the connection comes.
func (r *Reader) Held() int {
	held := 0
	if r.datagrams != nil {
		held = r.datagrams.Held()
	}
	for i := range r.sides {
		switch s := &r.sides[i]; {
		case s.resync != nil:
			held += len(s.resync.bytes)
		case r.stream != nil:
			held += max(len(r.stream.Pending(s.from))+r.holds(s),
				s.early) + len(s.versionCheck.shown) + s.versionCheck.size
		}
	}
	return held
}

// Abandon gives up waiting for the rest of unfinished messages, and says why. A stream is read on
// behind them.
func (r *Reader) Abandon(why string) {
	r.lost("gave up on an unfinished message, since %s", why)
	for i := range r.sides {
		if s := &r.sides[i]; r.stream != nil && (s.resync != nil || s.early > 0 || len(r.stream.Pending(s.from)) > 0) {
			s.early = 0
			r.skipGap(s, 0)
		}
	}
}

// Restarts reports whether a datagram begins a new connection between the same ends.
func (r *Reader) Restarts(from wire.Side, datagram []byte) bool {
	return r.datagrams != nil && r.datagrams.Restarts(from, datagram)
}

// SkipWhole passes over n bytes of TCP that are known to be whole messages.
func (r *Reader) SkipWhole(from wire.Side, n int) { r.stream.Skip(from, n) }

// Hangup says that a side has closed the connection. What is under way may still come.
func (r *Reader) Hangup(at time.Time) {
	if r.handler.Hangup != nil {
		r.handler.Hangup(r.conn, at)
	}
}

// Close gives out what was held back, and says what is left unread.
func (r *Reader) Close() {
	for i := range r.sides {
		if s := &r.sides[i]; r.stream != nil {
			r.endStream(s)
		} else if r.datagrams != nil {
			r.release(s)
		}
	}
	if r.datagrams != nil {
		r.reportLoss(r.datagrams.End())
	}
	if unsaid := r.notices - maxNotices; unsaid > 0 {
		r.handler.Notice(Notice{Connection: r.conn, Text: plural.Of(unsaid, "more notice") + " of the kind", Lost: true})
	}
}

func (r *Reader) note(format string, args ...any) { r.notify(false, fmt.Sprintf(format, args...)) }
func (r *Reader) lost(format string, args ...any) { r.notify(true, fmt.Sprintf(format, args...)) }

func (r *Reader) reportLoss(err error) {
	if err != nil {
		r.notify(true, err.Error())
	}
}

// maxNotices is how many one connection gives before they are only counted.
const maxNotices = 50

func (r *Reader) notify(lost bool, text string) {
	r.notices++
	if r.notices <= maxNotices {
		r.handler.Notice(Notice{Time: r.now, Connection: r.conn, Text: text, Lost: lost})
	}
}

// reportLossOnce is reportLoss for trouble that every datagram or segment may repeat.
func (r *Reader) reportLossOnce(err error) {
	if err != nil && err.Error() != r.lastError {
		r.lastError = err.Error()
		r.reportLoss(err)
	}
}
