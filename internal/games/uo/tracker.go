package uo

import (
	"net/netip"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// NewTracker returns what is known of the game's traffic besides its schema.
func (Game) NewTracker() traffic.Tracker { return new(tracker) }

// A tracker carries each client's version across the relay.
type tracker struct {
	relays uo.Relays
	// A proxy's two ends each have their own, since a rule may tell the server another version.
	relaysAsClient, relaysAsServer uo.Relays
}

func (*tracker) Ports() []uint16 { return nil }

func (*tracker) AddressFields() []string { return []string{"seed", "client_ip", "address"} }

func (t *tracker) Track(c *traffic.Connection) traffic.Session {
	stream := uo.NewStream(uo.StreamConfig{Relays: &t.relays, Version: c.Protocol.Version})
	return session{stream, c.Protocol.Version != 0}
}

// Opens looks for a seed packet with a likely version, or for a login after a bare
// seed, in the clear or encrypted.
func (t *tracker) Opens(first []byte) bool {
	stream := uo.NewStream(uo.StreamConfig{Relays: &t.relays})
	stream.Feed(wire.Client, first)
	packet, _ := stream.Next(wire.Client)
	if new(uo.SystemInfo).Decode(packet, stream.Context(wire.Client)) == nil { // It may come before the login.
		packet, _ = stream.Next(wire.Client)
	}
	if packet == nil {
		return false
	}
	m, _ := uo.Decode(packet, stream.Context(wire.Client))
	switch m := m.(type) {
	case *uo.LoginServerSeed:
		return m.Major > 0 && max(m.Major, m.Minor, m.Revision, m.Patch) < 1000
	case *uo.AccountLogin:
		return isTyped(m.Account)
	case *uo.GameLogin:
		return m.Key == stream.Seed() || isTyped(m.Account)
	}
	return false
}

// isTyped tells an account's name from bytes that only chance has put behind the id.
func isTyped(account string) bool {
	for _, r := range account {
		if r < ' ' || r > '~' {
			return false
		}
	}
	return account != ""
}

type session struct {
	*uo.Stream
	pinned bool // the user has given the version
}

func (s session) Skip(from wire.Side, n int) (exact bool) {
	s.Stream.Skip(from, n)
	return from == wire.Client || !s.Compressed()
}

// Observe follows the relay. It follows the version too, for messages that have not
// come through the stream: those of a log, and those found after a gap.
func (s session) Observe(m *traffic.Message) {
	switch m.Name {
	case "PlayServerAck":
		var relay uo.PlayServerAck
		if relay.Decode(m.Bytes, m.Context()) == nil {
			m.Amend().Redirect = netip.AddrPortFrom(relay.Address, relay.Port)
		}
	case "AccountLogin", "GameLogin":
		if s.Encrypted() {
			m.Amend().Encrypted = true
		}
	case "LoginServerSeed":
		var seed uo.LoginServerSeed
		if !s.pinned && seed.Decode(m.Bytes, m.Context()) == nil {
			s.SetVersion(seed.Version(), seed.Version() != 0)
		}
	case "ClientVersion", "ClientInfo":
		s.FollowVersion(m.Bytes)
	}
}
