// Package lu is LEGO Universe's entry in the list of games.
package lu

import (
	"io/fs"

	"github.com/retrowire/retrowire/internal/bot"
	lubot "github.com/retrowire/retrowire/internal/games/lu/bot"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Game is LEGO Universe.
type Game struct{}

// Name returns "lu".
func (Game) Name() string { return "lu" }

// Title returns "LEGO Universe".
func (Game) Title() string { return "LEGO Universe" }

// Schema returns the protocol's schema.
func (Game) Schema() fs.FS { return lu.Schema }

// Externs returns AMF3, the one type that the schema leaves to Go.
func (Game) Externs() map[string]func() wire.Extern {
	return map[string]func() wire.Extern{"AMF3": func() wire.Extern { return new(lu.AMF3) }}
}

// AccountRules returns the limits of the client's login.
func (Game) AccountRules() account.Rules { return server.AccountRules() }

// Migrations returns the SQL files that make the server's tables.
func (Game) Migrations() fs.FS { return server.Migrations() }

// NewService returns the server, with its default settings.
func (Game) NewService() host.Service { return server.New(server.DefaultOptions()) }

// Bots returns how bots play the game.
func (Game) Bots() bot.Script { return lubot.Script }
