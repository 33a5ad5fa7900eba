package raknet

import (
	"crypto/subtle"
	"fmt"
	"net/netip"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/raknet/internal/secure"
	"github.com/retrowire/retrowire/wire"
)

// openRequest returns a client's offline request.
func (s *session) openRequest() []byte {
	// RakNet never repeats its reply. In case that was lost, go on without it:
	// a server that has not heard from us passes over so small a datagram.
	s.openRequestsSent++
	if s.openRequestsSent == 2 {
		s.request()
	}
	s.deadline = s.now + openRequestInterval
	return raknetwire.Encode(&raknetwire.OpenConnectionRequest{})
}

func (s *session) request() {
	s.sendOwn(&raknetwire.ConnectionRequest{Password: s.config.Password}, raknetwire.ReliabilityReliable)
}

func (s *session) handleOffline(m wire.Message) {
	if s.side != wire.Client || s.state > requesting {
		return
	}
	switch m.(type) {
	case *raknetwire.OpenConnectionReply:
		if s.state == opening {
			s.enter(requesting, handshakeTimeout)
			if s.openRequestsSent < 2 {
				s.request()
			}
		}
	case *raknetwire.NoFreeIncomingConnections:
		s.end(ErrFull)
	case *raknetwire.ConnectionBanned:
		s.end(ErrBanned)
	case *raknetwire.AlreadyConnected:
		s.end(ErrAlreadyConnected)
	}
}

// handle acts on one of RakNet's own messages that came in a frame.
func (s *session) handle(m wire.Message) {
	switch m := m.(type) {
	case *raknetwire.InternalPing:
		if s.state <= open && s.link.Queued() < s.backlog() {
			pong := &raknetwire.ConnectedPong{PingTime: m.Time, Time: s.link.Clock(s.now)}
			s.sendOwn(pong, raknetwire.ReliabilityUnreliable)
		}
	case *raknetwire.DisconnectionNotification:
		s.end(errPeerLeft)
	case *raknetwire.NewIncomingConnection:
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
	case *raknetwire.ConnectionRequest:
		if subtle.ConstantTimeCompare([]byte(m.Password), []byte(s.config.Password)) != 1 {
			s.sendLast(&raknetwire.InvalidPassword{}, raknetwire.ReliabilityReliable)
			return
		}
		s.state = accepted
		answer := &raknetwire.ConnectionRequestAccepted{Client: address(s.remote), Server: address(s.local)}
		s.sendOwn(answer, raknetwire.ReliabilityReliable)
	case *raknetwire.ConnectionRequestAccepted:
		answer := &raknetwire.NewIncomingConnection{Server: address(s.remote), Client: address(s.local)}
		s.sendOwn(answer, raknetwire.ReliabilityReliable)
		s.open()
	case *raknetwire.InvalidPassword:
		s.end(ErrPassword)
	case *raknetwire.NoFreeIncomingConnections:
		s.end(ErrFull)
	case *raknetwire.SecuredConnectionResponse:
		s.answerChallenge(m)
	}
}

// answerChallenge answers reliably, since the server never asks again.
func (s *session) answerChallenge(challenge *raknetwire.SecuredConnectionResponse) {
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
	s.sendOwn(answer, raknetwire.ReliabilityReliable)
}

// encrypted reports whether datagrams go through the cipher. The server begins to
// encrypt as soon as it has received an encrypted one.
func (s *session) encrypted() bool { return s.cipher != nil && s.opened }

func (s *session) open() {
	s.opened = true
	s.enter(open, keepAlive)
	s.sendOwn(&raknetwire.InternalPing{Time: s.link.Clock(s.now)}, raknetwire.ReliabilityUnreliable)
}

// address gives 0.0.0.0 for what is not IPv4, since the handshake has no other form.
func address(a netip.AddrPort) raknetwire.Address {
	if !a.Addr().Is4() {
		return raknetwire.Address{Port: a.Port()}
	}
	return raknetwire.Address{IP: a.Addr(), Port: a.Port()}
}

// isOpenRequest reports whether an offline datagram is a client's first.
func isOpenRequest(datagram []byte) bool {
	return new(raknetwire.OpenConnectionRequest).Decode(datagram, wire.Context{}) == nil
}

// isConnectionRequest reports whether a datagram begins with a client's first frame.
func isConnectionRequest(datagram []byte) bool {
	var d raknetwire.Reader
	var f raknetwire.Frame
	return d.Open(datagram) == nil && d.Next(&f) &&
		f.Number == 0 && f.Index == 0 && !f.Split.Present &&
		new(raknetwire.ConnectionRequest).Decode(f.Payload.Data, wire.Context{}) == nil
}
