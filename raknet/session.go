package raknet

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/raknet/internal/reliable"
	"github.com/retrowire/retrowire/raknet/internal/ring"
	"github.com/retrowire/retrowire/raknet/internal/secure"
	"github.com/retrowire/retrowire/wire"
)

// These times are RakNet's own.
const (
	openRequestInterval = 500 * time.Millisecond
	openRequests        = 8
	handshakeTimeout    = 10 * time.Second
	keepAlive           = 5 * time.Second
)

// These limits are our choice.
const (
	drainTimeout = 5 * time.Second
	// closeTimeout is short, since a peer that has our last message forgets us, and
	// never repeats a lost acknowledgement.
	closeTimeout = time.Second
	// unprovenBacklog bounds what a forged address can make a server keep.
	unprovenBacklog = 16 << 10
)

// A state is how far a connection has come. It only moves forwards.
type state uint8

const (
	opening    state = iota // a client waits for the answer to its offline request
	requesting              // the password is not yet accepted
	accepted                // a server waits for the handshake's last message
	open
	draining // closed here, and waiting until all that was sent is acknowledged
	closing  // the last message is sent: a disconnection or a refusal
	ended
)

// A session is one connection's life, from the handshake to its end. Like the
// link below it, it has no socket and no clock; times count from its start.
type session struct {
	config        *Config
	side          wire.Side
	local, remote netip.AddrPort
	dialed        netip.AddrPort // the server, as the client names it
	link          *reliable.Link
	cipher        *secure.Cipher // nil unless the server has asked for it

	state            state
	deadline         time.Duration // when the state has lasted long enough; if open, when to ping
	openRequestsSent int
	opened           bool
	err              error // why it has ended, or is ending

	inbox     ring.Queue[reliable.Message]
	inboxCost int

	now time.Duration // of the call in progress
}

func newSession(config *Config, side wire.Side, local, remote netip.AddrPort) session {
	s := session{config: config, side: side, local: local, remote: remote}
	s.link = reliable.NewLink(reliable.Options{
		MaxMessage: config.MaxMessage,
		MTU:        config.MTU,
		Origin:     rand.Uint32(), // This cannot be guessed: the runtime's generator is ChaCha8, seeded by the system.
		Proven:     side == wire.Client,
		Listens:    side == wire.Client,
	})
	if side == wire.Client {
		s.dialed = remote
	} else {
		s.enter(requesting, handshakeTimeout)
	}
	return s
}

func (s *session) enter(next state, lasting time.Duration) { s.state, s.deadline = next, s.now+lasting }

func (s *session) end(err error) {
	if s.state != ended {
		s.state, s.deadline, s.err = ended, reliable.Never, err
		s.link.Abandon()
	}
}

// input takes a datagram from the peer, which it may overwrite.
func (s *session) input(now time.Duration, datagram []byte) {
	s.now = now
	switch {
	case s.state == ended:
	case raknetwire.IsOffline(datagram):
		s.handleOffline(s.decode(datagram))
	default:
		if s.encrypted() {
			datagram = s.cipher.Open(datagram)
		}
		if err := s.link.Input(now, datagram, s); err != nil {
			s.end(err)
		}
		s.closeIfDrained()
	}
}

// decode returns one of RakNet's own messages, or nil.
func (s *session) decode(b []byte) wire.Message {
	m, _ := raknetwire.Decode(b, wire.Context{From: s.side.Peer()}) // RakNet too passes over what is damaged.
	return m
}

// backlog returns the limit of each of the two queues.
func (s *session) backlog() int {
	if s.link.Proven() {
		return s.config.MaxBacklog
	}
	return min(s.config.MaxBacklog, unprovenBacklog)
}

// Wants implements [reliable.Sink]. RakNet's own messages pass a full inbox, so
// that a connection can open and end while nobody reads.
func (s *session) Wants(f raknetwire.Frame) bool {
	if !s.link.Proven() && s.link.Held() >= unprovenBacklog {
		return false
	}
	return s.inboxCost < s.backlog() || !f.Split.Present && raknetwire.IsOwn(f.Payload.Data[0])
}

// Deliver implements [reliable.Sink].
func (s *session) Deliver(m reliable.Message) {
	switch {
	case m.Payload.Len < 8 || s.state == ended:
	case raknetwire.IsOwn(m.Payload.Data[0]):
		s.handle(s.decode(m.Payload.Data))
	case s.state <= open: // It may have overtaken the end of the handshake.
		s.inbox.Push(m)
		s.inboxCost += reliable.Cost(m.Payload)
	}
}

// take returns the oldest message of the inbox.
func (s *session) take() Message {
	m := s.inbox.Pop()
	s.inboxCost -= reliable.Cost(m.Payload)
	return received(m)
}

// held returns the cost of all that has been received and not taken.
func (s *session) held() int { return s.link.Held() + s.inboxCost }

func (s *session) hasRoom() bool { return s.link.Queued() < s.config.MaxBacklog }

func (s *session) send(now, due time.Duration, m reliable.Message) {
	s.link.SendBy(now, due, m)
	if s.state == open && m.Reliability.IsReliable() {
		s.deadline = now + keepAlive
	}
}

func (s *session) sendOwn(m wire.Message, reliability raknetwire.Reliability) {
	data := raknetwire.Encode(m)
	payload := wire.Bits{Data: data, Len: len(data) * 8}
	s.send(s.now, s.now, reliable.Message{Payload: payload, Reliability: reliability})
}

// close begins a clean end.
func (s *session) close(now time.Duration) {
	s.now = now
	s.inbox, s.inboxCost = ring.Queue[reliable.Message]{}, 0
	switch {
	case s.state < accepted:
		s.end(net.ErrClosed)
	case s.state <= open:
		s.enter(draining, drainTimeout)
		s.closeIfDrained()
	}
}

// closeIfDrained keeps the disconnection until last. It could overtake messages
// of other channels; and RakNet, having forgotten us, would ban our address for
// a large frame that we sent again.
func (s *session) closeIfDrained() {
	if s.state == draining && s.link.Queued() == 0 {
		s.sendLast(&raknetwire.DisconnectionNotification{}, raknetwire.ReliabilityReliableOrdered)
	}
	if s.state == closing && s.link.Queued() == 0 {
		s.end(net.ErrClosed)
	}
}

func (s *session) sendLast(last wire.Message, reliability raknetwire.Reliability) {
	s.enter(closing, closeTimeout)
	s.sendOwn(last, reliability)
}

// output returns the next datagram that is due, or nil. It uses the empty buffer b.
func (s *session) output(now time.Duration, b []byte) []byte {
	s.now = now
	switch {
	case now >= s.link.TimesOutAt():
		s.end(ErrTimeout)
	case now < s.deadline:
	case s.state == opening && s.openRequestsSent < openRequests:
		return append(b, s.openRequest()...)
	case s.state == open:
		s.ping()
	case s.state == closing:
		s.end(net.ErrClosed)
	default:
		s.end(ErrTimeout)
	}
	datagram := s.link.Output(now, b)
	s.closeIfDrained()
	if datagram != nil && s.encrypted() {
		return s.cipher.Seal(datagram)
	}
	return datagram
}

// ping makes sure that the peer owes an acknowledgement, so that its silence shows.
func (s *session) ping() {
	s.deadline = s.now + keepAlive
	s.inbox.Trim()
	s.link.Trim()
	if s.hasRoom() {
		s.sendOwn(&raknetwire.InternalPing{Time: s.link.Clock(s.now)}, raknetwire.ReliabilityReliable)
	}
}

// due returns when to call output next.
func (s *session) due() time.Duration { return min(s.deadline, s.link.Due(), s.link.TimesOutAt()) }
