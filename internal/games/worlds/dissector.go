package worlds

import (
	_ "embed"

	"github.com/retrowire/retrowire/internal/schema/gen/lua"
)

//go:embed dissector.lua
var dissector string

// Prelude returns what Wireshark needs to follow a client to a room's server.
func (Game) Prelude() (lua.Prelude, error) { return lua.Prelude{Script: dissector}, nil }
