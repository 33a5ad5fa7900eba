// Package zhelper is ZHelper 4's entry in the list of games.
package zhelper

import (
	"io/fs"

	"github.com/retrowire/retrowire/internal/bot"
	zhelperbot "github.com/retrowire/retrowire/internal/games/zhelper/bot"
	"github.com/retrowire/retrowire/internal/games/zhelper/server"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

//go:generate go run ../../cmd/tsgen ../../../protocol/zhelper ../../../web/src/board/schema.gen.ts

// Game is ZHelper 4, a co-op tracker for The Legend of Zelda.
type Game struct{}

// Name returns "zhelper".
func (Game) Name() string { return "zhelper" }

// Title returns "ZHelper".
func (Game) Title() string { return "ZHelper" }

// Schema returns the protocol's schema.
func (Game) Schema() fs.FS { return zhelper.Schema }

// Externs returns nil: the schema says everything.
func (Game) Externs() map[string]func() wire.Extern { return nil }

// Migrations returns the SQL files that make the server's tables.
func (Game) Migrations() fs.FS { return server.Migrations() }

// NewService returns the server, with its default settings.
func (Game) NewService() host.Service { return server.New(server.DefaultOptions()) }

// Bots returns how bots play the game.
func (Game) Bots() bot.Script { return zhelperbot.Script }
