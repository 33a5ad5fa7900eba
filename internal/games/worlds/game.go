// Package worlds is the entry of Worlds in the list of games.
package worlds

import (
	"io/fs"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// Game is Worlds.
type Game struct{}

// Name returns "worlds".
func (Game) Name() string { return "worlds" }

// Schema returns the protocol's schema.
func (Game) Schema() fs.FS { return worlds.Schema }

// Externs returns nil: the schema says everything.
func (Game) Externs() map[string]func() wire.Extern { return nil }
