package lu

import (
	_ "embed"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen/lua"
)

//go:embed dissector.lua
var dissector string

// Prelude returns what Wireshark needs to find the messages in RakNet's datagrams.
func (Game) Prelude() (lua.Prelude, error) {
	datagrams, err := schema.LoadFS(raknetwire.Schema)
	return lua.Prelude{Script: dissector, Carrier: datagrams, CarrierName: "raknet"}, err
}
