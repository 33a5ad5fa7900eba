package lu

import (
	_ "embed"

	"github.com/retrowire/retrowire/internal/gen/lua"
	"github.com/retrowire/retrowire/internal/raknet/packet"
	"github.com/retrowire/retrowire/internal/schema"
)

//go:embed dissector.lua
var dissector string

// Prelude returns what Wireshark needs to find the messages in RakNet's datagrams.
func (Game) Prelude() (lua.Prelude, error) {
	datagrams, err := schema.LoadFS(packet.Schema)
	return lua.Prelude{Script: dissector, Carrier: datagrams, CarrierName: "raknet"}, err
}
