package worlds

import (
	"net/netip"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// NewTracker returns what is known of the game's traffic besides its schema.
func (Game) NewTracker() traffic.Tracker { return tracker{} }

type tracker struct{}

func (tracker) Ports() []uint16                           { return nil }
func (tracker) AddressFields() []string                   { return []string{"smtp_server", "mail_domain", "email"} }
func (tracker) Track(*traffic.Connection) traffic.Session { return new(session) }

// Labels implements [traffic.Labeler] for the short ids of users.
func (tracker) Labels(field string) bool { return field == "short" }

// Opens looks for the question about the server with which the client starts.
func (tracker) Opens(first []byte) bool {
	var m worlds.PropReq
	return m.Decode(first, wire.Context{From: wire.Client}) == nil && m.ObjID.Short == worlds.ServerID
}

// A session holds the names that a connection's short ids stand for.
type session struct{ names map[uint64]string }

func (s *session) Observe(m *traffic.Message) {
	if m.From != wire.Server {
		return
	}
	if s.names != nil {
		s.name(m)
	}
	if m.Name != "RegObjID" && m.Name != "RedirID" && m.Name != "Combined" {
		return
	}
	packet, err := worlds.Decode(m.Bytes, m.Context())
	if err != nil {
		return
	}
	entries := []wire.Message{packet}
	if combined, ok := packet.(*worlds.Combined); ok {
		entries = combined.Entries
	}
	for _, entry := range entries {
		switch entry := entry.(type) {
		case *worlds.RegObjID:
			if s.names == nil {
				s.names = map[uint64]string{}
			}
			s.names[uint64(entry.ShortID)] = entry.Name
		case *worlds.RedirID:
			m.Amend().Redirect = netip.AddrPortFrom(entry.IP, entry.Port)
		}
	}
}

// name notes whom each of the message's short ids stands for.
func (s *session) name(m *traffic.Message) {
	var names map[string]string
	for path, n := range m.Tree().Root.All() {
		if ref, ok := n.Type.(*schema.StructRef); !ok || ref.Struct.Name != "ObjID" || n.Field("short") == nil {
			continue
		}
		short, _ := n.Field("short").Value.(uint64)
		if name, known := s.names[short]; known && short >= worlds.FirstShortID {
			if names == nil {
				names = map[string]string{}
			}
			names[path+".short"] = name
		}
	}
	if names != nil {
		m.Amend().Names = names
	}
}
