// Package worlds is the entry of Worlds in the list of games.
package worlds

import (
	"io/fs"

	"github.com/retrowire/retrowire/internal/bot"
	worldsbot "github.com/retrowire/retrowire/internal/games/worlds/bot"
	"github.com/retrowire/retrowire/internal/games/worlds/server"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// Game is Worlds.
type Game struct{}

// Name returns "worlds".
func (Game) Name() string { return "worlds" }

// Title returns "Worlds".
func (Game) Title() string { return "Worlds" }

// Schema returns the protocol's schema.
func (Game) Schema() fs.FS { return worlds.Schema }

// Externs returns nil: the schema says everything.
func (Game) Externs() map[string]func() wire.Extern { return nil }

// AccountRules returns the limits of the client's login dialog.
func (Game) AccountRules() account.Rules { return server.AccountRules() }

// Migrations returns the SQL files that make the server's tables.
func (Game) Migrations() fs.FS { return server.Migrations() }

// NewService returns the server, with its default settings.
func (Game) NewService() host.Service { return server.New(server.DefaultOptions()) }

// Bots returns how bots play the game.
func (Game) Bots() bot.Script { return worldsbot.Script }
