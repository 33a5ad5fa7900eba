package lu

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// NewTracker returns what is known of the game's traffic besides its schema.
func (Game) NewTracker() traffic.Tracker { return tracker{} }

type tracker struct{}

const usualAuthPort, usualWorldPort = 1001, 3000

func (tracker) Ports() []uint16 { return []uint16{usualWorldPort} }

func (tracker) AddressFields() []string { return []string{"host", "world_host", "chat_host"} }

func (tracker) Track(c *traffic.Connection) traffic.Session { return &session{server: c.Server} }

// RakNet implements link.RakNetGame.
func (tracker) RakNet() raknet.Config { return raknet.Config{Password: lu.Password} }

// Opens looks for either of the requests with which a RakNet client starts.
func (tracker) Opens(first []byte) bool {
	messages, err := new(raknet.Observer).Feed(wire.Client, first)
	if err != nil || len(messages) == 0 {
		return false
	}
	switch m, _ := lu.Decode(messages[0].Data, wire.Context{From: wire.Client}); m := m.(type) {
	case *lu.OpenConnectionRequest:
		return len(first) == offlineSize
	case *lu.ConnectionRequest:
		return m.Password == lu.Password
	}
	return false
}

// A session is one RakNet connection.
type session struct {
	server   netip.AddrPort
	observer raknet.Observer
	fed      bool
	framed   int // datagrams since the offline ones
	// A connection whose handshake was missed may be encrypted, until a datagram has
	// a size that the cipher's blocks cannot add up to.
	mayBeEncrypted bool
}

const offlineSize, cipherBlock = 2, 16

// Restarts looks for a request to connect that is too late to be a repeat of the first:
// a client keeps its port when it comes back to a world.
func (s *session) Restarts(from wire.Side, datagram []byte) bool {
	const handshake = 4
	return from == wire.Client && len(datagram) == offlineSize && s.framed > handshake && tracker{}.Opens(datagram)
}

func (s *session) Feed(from wire.Side, datagram []byte) ([][]byte, error) {
	if len(datagram) > offlineSize {
		s.framed++
	}
	if !s.fed {
		s.fed, s.observer.Late = true, !tracker{}.Opens(datagram)
		s.mayBeEncrypted = s.observer.Late
	}
	s.mayBeEncrypted = s.mayBeEncrypted && len(datagram)%cipherBlock == 0
	if s.mayBeEncrypted && !makesSense(from, datagram) {
		return nil, s.encrypted("seems to be")
	}
	messages, err := s.observer.Feed(from, datagram)
	if errors.Is(err, raknet.ErrEncrypted) {
		err = s.encrypted("is")
	} else if err != nil {
		err = fmt.Errorf("a datagram from the %s is not RakNet's: %w", from, err)
	}
	return payloads(messages), err
}

func makesSense(from wire.Side, datagram []byte) bool {
	messages, err := (&raknet.Observer{Late: true}).Feed(from, datagram)
	if err != nil || len(messages) == 0 {
		return false
	}
	m, err := lu.Decode(messages[0].Data, wire.Context{From: from})
	_, unknown := m.(*wire.Unknown)
	return err == nil && !unknown
}

func (s *session) encrypted(verb string) error {
	listen := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), usualAuthPort)
	if listen == s.server {
		listen = netip.AddrPortFrom(listen.Addr(), usualAuthPort+1)
	}
	return fmt.Errorf("this RakNet connection %s encrypted, and no capture can show its messages; to see them, play through: "+
		"retrowire proxy lu --listen %v --upstream %v", verb, listen, s.server)
}

func payloads(messages []raknet.Message) [][]byte {
	all := make([][]byte, len(messages))
	for i, m := range messages {
		all[i] = m.Data
	}
	return all
}

func (s *session) Waiting(from wire.Side) int { return s.observer.Waiting(from) }

func (s *session) Held() int { return s.observer.Held() }

func (s *session) Release(from wire.Side) ([][]byte, error) {
	messages, missing := s.observer.Skip(from)
	if missing == 0 {
		return payloads(messages), nil
	}
	return payloads(messages), fmt.Errorf("the capture is missing %d of the %s's messages, in whole or in part", missing, from)
}

func (s *session) End() error {
	if held := s.observer.Held(); held > 0 {
		return fmt.Errorf("about %d bytes are parts of messages whose other parts are missing from the capture", held)
	}
	return nil
}

// Observe marks RakNet's own messages, and follows the client to its world.
func (s *session) Observe(m *traffic.Message) {
	m.Transport = raknet.Message{Data: m.Bytes}.IsTransport()
	if m.Name != "LoginResponse" && m.Name != "TransferToWorld" {
		return
	}
	var host string
	var port uint16
	switch packet, _ := lu.Decode(m.Bytes, m.Context()); packet := packet.(type) {
	case *lu.LoginResponse:
		host, port = packet.WorldHost, packet.WorldPort
	case *lu.TransferToWorld:
		host, port = packet.Host, packet.Port
	}
	address, _ := netip.ParseAddr(host) // a name leaves only the port to go by
	m.Amend().Redirect = netip.AddrPortFrom(address, port)
}
