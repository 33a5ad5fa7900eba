package reliable

import (
	"math"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/wire"
)

const (
	// Timeout is how long a peer may leave everything unacknowledged.
	Timeout = 10 * time.Second
	// Never is the time of what is not going to happen.
	Never = time.Duration(math.MaxInt64)
)

// Until a peer is proven, it is sent at most amplification times what it has
// sent, counting the IP and UDP headers of both.
const (
	amplification = 3
	headerBytes   = 28
)

// A Sink is where a Link's messages go.
type Sink interface {
	// Wants reports whether there is room for a frame. If not, the frame goes
	// unacknowledged, as if it were lost.
	Wants(raknetwire.Frame) bool
	// Deliver takes a whole message. It may call the Link's SendBy and Abandon.
	Deliver(Message)
}

// A Link is one end of a connection. It is not safe for concurrent use.
type Link struct {
	in   Receiver
	out  sender
	acks acks

	listens bool          // as in Options
	busyAt  time.Duration // when a frame last came or went

	origin    uint32 // of our clock, in milliseconds
	peerTime  uint32
	proven    bool
	credit    int // the bytes that may be sent while not proven
	abandoned bool
}

// Options are the settings of a Link.
type Options struct {
	// MaxMessage is the size of the largest message to receive, in bytes.
	MaxMessage int
	// MTU is the size of the largest IP packet to send.
	MTU int
	// Origin is where the clock that the peer sees starts. A peer proves that it
	// receives at its address by echoing that clock, so this must be unguessable.
	Origin uint32
	// Proven spares the peer that proof.
	Proven bool
	// Listens says that this end seldom answers what it is sent, as with a game's client. What comes on a
	// quiet link is then acknowledged at once: nothing would share the datagram, and to wait takes a timer.
	Listens bool
}

// NewLink returns a Link on which nothing has been sent yet.
func NewLink(o Options) *Link {
	return &Link{
		in:      Receiver{MaxMessage: o.MaxMessage},
		out:     sender{window: newWindow(), path: newPathSize(o.MTU)},
		origin:  o.Origin,
		proven:  o.Proven,
		listens: o.Listens,
	}
}

// Clock returns the time as the peer is told it.
func (l *Link) Clock(now time.Duration) uint32 { return l.origin + uint32(now.Milliseconds()) }

// Proven reports whether the peer has shown that it receives what it is sent.
func (l *Link) Proven() bool { return l.proven }

// Queued returns the cost of what is not yet sent, or not yet acknowledged.
func (l *Link) Queued() int { return l.out.queued }

// Held returns the cost of what has arrived and cannot be delivered yet.
func (l *Link) Held() int { return l.in.Held() }

// TimesOutAt returns when the peer is to be given up, if it acknowledges nothing.
func (l *Link) TimesOutAt() time.Duration {
	if l.out.queued == 0 {
		return Never
	}
	return l.out.progressAt + Timeout
}

// SendBy queues a message, whose payload it keeps. It needs no datagram of its own before it is
// due, but any that goes out earlier takes it along. The payload must not be empty, nor have bytes
// to spare. The caller bounds [Link.Queued].
func (l *Link) SendBy(now, due time.Duration, m Message) { l.out.push(now, due, m) }

// Input takes a datagram from the peer. What cannot be read of it counts as
// lost. An error wraps [ErrLimit], and is the end of the connection.
func (l *Link) Input(now time.Duration, datagram []byte, sink Sink) error {
	var d raknetwire.Reader
	if d.Open(datagram) != nil {
		return nil //nolint:nilerr // anyone can forge junk, so it must not end a connection
	}
	if !l.proven {
		l.credit = min(l.credit+amplification*(len(datagram)+headerBytes), maxWindow)
	}
	if d.Acks.Present && l.out.acknowledge(now, d.Acks.Value.Ranges) {
		// The echo is in whole milliseconds, so this errs on the long side.
		if age := time.Duration(l.Clock(now)-d.Acks.Value.Echo) * time.Millisecond; age <= min(now, Timeout) {
			l.out.roundTrip.sample(age + now%time.Millisecond)
			l.proven = true
		}
	}
	if d.Time.Present {
		l.peerTime = d.Time.Value
	}
	ackBy := now + ackDelay
	if l.listens && now-l.busyAt >= ackDelay {
		ackBy = now
	}
	var f raknetwire.Frame
	for !l.abandoned && d.Next(&f) {
		l.busyAt = now
		if l.in.seen.tooFar(f.Number) || !sink.Wants(f) {
			continue
		}
		if f.Reliability.IsReliable() {
			l.acks.add(now, ackBy, &f)
		}
		if err := l.in.Add(&f, sink.Deliver); err != nil {
			l.acks = acks{}
			return err
		}
	}
	return nil
}

// affordable returns a size, or less if the peer is not proven and lacks the credit for it.
func (l *Link) affordable(size int) int {
	if l.proven {
		return size
	}
	return min(size, l.credit-headerBytes)
}

// fitting returns the frame to send next, if it fits behind so many bytes in a datagram of
// that size.
func (l *Link) fitting(used, size int) *outgoing {
	f := l.out.peek()
	if f == nil || used+f.Size() > l.affordable(size) {
		return nil
	}
	return f
}

// hasFrame reports whether a frame can be sent now.
func (l *Link) hasFrame() bool {
	f := l.out.peek()
	return f != nil && l.affordable(l.out.path.limit) >= raknetwire.HeaderSize(0)+f.Size()
}

// Output appends to b the next datagram that is due, or returns nil.
func (l *Link) Output(now time.Duration, b []byte) []byte {
	l.out.findLosses(now)
	if !l.acks.areDue(now) && !l.hasFrame() {
		return nil
	}
	var receipt raknetwire.Receipt
	ranges := l.acks.ranges[:min(len(l.acks.ranges), raknetwire.MaxRanges(l.affordable(l.out.path.known)))]
	if len(ranges) > 0 {
		receipt.Acks = wire.Some(raknetwire.Acks{Echo: l.peerTime, Ranges: ranges})
	}
	size := l.out.nextSize(now)
	first := l.fitting(raknetwire.HeaderSize(len(ranges)), size)
	if first == nil && len(ranges) == 0 {
		l.acks = acks{} // There is no credit for them.
		return nil
	}
	var d raknetwire.Writer
	d.Open(b, receipt, raknetwire.Stamp{Time: wire.Optional[uint32]{Value: l.Clock(now), Present: first != nil}})
	l.acks.sent(len(ranges))
	isProbe := first != nil && first.Reliability.IsReliable() && size > l.out.path.known
	for f := first; f != nil; f = l.fitting(d.Len(), size) {
		d.Add(&f.Frame)
		l.out.take(now, f)
		l.busyAt = now
	}
	if isProbe {
		first.probeSize = uint16(d.Len())
	}
	if !l.proven {
		l.credit -= d.Len() + headerBytes
	}
	return d.Finish()
}

// Due returns when to call Output next, which may be in the past, or [Never].
func (l *Link) Due() time.Duration {
	due := Never
	if l.hasFrame() {
		if l.out.lost.Len() > 0 {
			return 0
		}
		due = l.out.unsentDue
	}
	if f := l.out.firstPending(&l.out.flying); f != nil {
		due = min(due, l.out.lostAt(f))
	}
	if len(l.acks.ranges) > 0 {
		due = min(due, l.acks.due)
	}
	return due
}

// Abandon ends the Link. All that it still sends is the acknowledgements that
// it owes, which are due at once.
func (l *Link) Abandon() {
	l.abandoned = true
	l.in = Receiver{}
	l.out = sender{path: l.out.path}
	l.acks.due = 0
}

// Trim gives back the memory of the queues that are empty.
func (l *Link) Trim() {
	l.out.frames.Trim()
	l.out.flying.Trim()
	l.out.lost.Trim()
	if len(l.acks.ranges) == 0 {
		l.acks.ranges = nil
	}
}
