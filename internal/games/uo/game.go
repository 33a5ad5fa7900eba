// Package uo is Ultima Online's entry in the list of games.
package uo

import (
	"io/fs"

	"github.com/retrowire/retrowire/internal/bot"
	uobot "github.com/retrowire/retrowire/internal/games/uo/bot"
	"github.com/retrowire/retrowire/internal/games/uo/server"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// Game is Ultima Online.
type Game struct{}

// Name returns "uo".
func (Game) Name() string { return "uo" }

// Title returns "Ultima Online".
func (Game) Title() string { return "Ultima Online" }

// Schema returns the protocol's schema.
func (Game) Schema() fs.FS { return uo.Schema }

// Externs returns HousePlane, the one type that the schema leaves to Go.
func (Game) Externs() map[string]func() wire.Extern {
	return map[string]func() wire.Extern{"HousePlane": func() wire.Extern { return new(uo.HousePlane) }}
}

// Migrations returns the SQL files that make the shard's tables.
func (Game) Migrations() fs.FS { return server.Migrations() }

// NewService returns the shard, with its default settings.
func (Game) NewService() host.Service { return server.New(server.DefaultOptions()) }

// AccountRules tells what the login packets can hold.
func (Game) AccountRules() account.Rules {
	return account.Rules{Name: server.CheckText, Password: server.CheckText}
}

// Bots returns how bots play the game.
func (Game) Bots() bot.Script { return uobot.Script }
