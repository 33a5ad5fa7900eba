package zhelper

import (
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// NewTracker returns what is known of the game's traffic besides its schema.
func (Game) NewTracker() traffic.Tracker { return tracker{} }

type tracker struct{}

func (tracker) Ports() []uint16                           { return nil }
func (tracker) AddressFields() []string                   { return nil }
func (tracker) Track(*traffic.Connection) traffic.Session { return nil }

// Opens looks for a handshake that has a name and no slot yet. The game has no port of its
// own, so this is how most of its connections are found.
func (tracker) Opens(first []byte) bool {
	var m zhelper.Handshake
	return m.Decode(first, wire.Context{From: wire.Client}) == nil && m.Sender == zhelper.Nobody && m.Player.Name != ""
}
