// Package uo is Ultima Online's entry in the list of games.
package uo

import (
	"io/fs"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// Game is Ultima Online.
type Game struct{}

// Name returns "uo".
func (Game) Name() string { return "uo" }

// Schema returns the protocol's schema.
func (Game) Schema() fs.FS { return uo.Schema }

// Externs returns HousePlane, the one type that the schema leaves to Go.
func (Game) Externs() map[string]func() wire.Extern {
	return map[string]func() wire.Extern{"HousePlane": func() wire.Extern { return new(uo.HousePlane) }}
}
