package raknet

import (
	"crypto/subtle"
	"fmt"
	"net/netip"

	"github.com/retrowire/retrowire/internal/raknet/packet"
	"github.com/retrowire/retrowire/raknet/internal/secure"
	"github.com/retrowire/retrowire/wire"
)

// knock returns a client's offline request.
func (s *session) knock() []byte {
	// RakNet never repeats its reply. In case that was lost, go on without it:
	// a server that has not heard from us passes over so small a datagram.
	if s.knocked++; s.knocked == 2 {
		s.request()
	}
	s.alarm = s.now + knockInterval
	return packet.Encode(&packet.OpenConnectionRequest{})
}

func (s *session) request() {
	s.sendOwn(&packet.ConnectionRequest{Password: s.config.Password}, packet.ReliabilityReliable)
}

func (s *session) handleOffline(m wire.Message) {
	if s.side != wire.Client || s.state > requesting {
		return
	}
	switch m.(type) {
	case *packet.OpenConnectionReply:
		if s.state == knocking {
			s.enter(requesting, handshakeTimeout)
			if s.knocked < 2 {
				s.request()
			}
		}
	case *packet.NoFreeIncomingConnections:
		s.end(ErrFull)
	case *packet.ConnectionBanned:
		s.end(ErrBanned)
	case *packet.AlreadyConnected:
		s.end(ErrAlreadyConnected)
	}
}

// handle acts on one of RakNet's own messages that came in a frame.
func (s *session) handle(m wire.Message) {
	switch m := m.(type) {
	case *packet.InternalPing:
		if s.state <= open && s.link.Queued() < s.backlog() {
			s.sendOwn(&packet.ConnectedPong{PingTime: m.Time, Time: s.link.Clock(s.now)}, packet.ReliabilityUnreliable)
		}
	case *packet.DisconnectionNotification:
		s.end(errPeerLeft)
	case *packet.NewIncomingConnection:
		if s.state == accepted {
			s.dialed = netip.AddrPortFrom(m.Server.IP, m.Server.Port)
			s.open()
		}
	default:
		if s.state <= requesting {
			s.handleRequesting(m)
		}
	}
}

// handleRequesting acts on a client's password, or on a server's answer to it.
func (s *session) handleRequesting(m wire.Message) {
	switch m := m.(type) {
	case *packet.ConnectionRequest:
		if subtle.ConstantTimeCompare([]byte(m.Password), []byte(s.config.Password)) != 1 {
			s.part(&packet.InvalidPassword{}, packet.ReliabilityReliable)
			return
		}
		s.state = accepted
		s.sendOwn(&packet.ConnectionRequestAccepted{Client: address(s.remote), Server: address(s.local)}, packet.ReliabilityReliable)
	case *packet.ConnectionRequestAccepted:
		s.sendOwn(&packet.NewIncomingConnection{Server: address(s.remote), Client: address(s.local)}, packet.ReliabilityReliable)
		s.open()
	case *packet.InvalidPassword:
		s.end(ErrPassword)
	case *packet.NoFreeIncomingConnections:
		s.end(ErrFull)
	case *packet.SecuredConnectionResponse:
		s.answerChallenge(m)
	}
}

// answerChallenge answers reliably, since the server never asks again.
func (s *session) answerChallenge(challenge *packet.SecuredConnectionResponse) {
	if s.cipher != nil {
		return
	}
	answer, cipher, err := secure.Answer(challenge)
	if err != nil {
		s.end(fmt.Errorf("%w: %w", ErrSecure, err))
		return
	}
	s.cipher = cipher
	s.enter(requesting, handshakeTimeout)
	s.sendOwn(answer, packet.ReliabilityReliable)
}

// encrypted reports whether datagrams go through the cipher. The server follows
// as soon as it has one that did.
func (s *session) encrypted() bool { return s.cipher != nil && s.opened }

func (s *session) open() {
	s.opened = true
	s.enter(open, keepAlive)
	s.sendOwn(&packet.InternalPing{Time: s.link.Clock(s.now)}, packet.ReliabilityUnreliable)
}

// address gives 0.0.0.0 for what is not IPv4, since the handshake has no other form.
func address(a netip.AddrPort) packet.Address {
	if !a.Addr().Is4() {
		return packet.Address{Port: a.Port()}
	}
	return packet.Address{IP: a.Addr(), Port: a.Port()}
}

// isOpenRequest reports whether an offline datagram is a client's first.
func isOpenRequest(datagram []byte) bool {
	return new(packet.OpenConnectionRequest).Decode(datagram, wire.Context{}) == nil
}

// isConnectionRequest reports whether a datagram begins with a client's first frame.
func isConnectionRequest(datagram []byte) bool {
	var d packet.Reader
	var f packet.Frame
	return d.Open(datagram) == nil && d.Next(&f) &&
		f.Number == 0 && f.Index == 0 && !f.Split.Present &&
		new(packet.ConnectionRequest).Decode(f.Payload.Data, wire.Context{}) == nil
}
