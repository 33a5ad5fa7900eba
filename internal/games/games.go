// Package games is the one list of games. The rest of the program finds a game
// here by name, and knows it only through [Game].
package games

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/games/lu"
	"github.com/retrowire/retrowire/internal/games/uo"
	"github.com/retrowire/retrowire/internal/games/worlds"
	"github.com/retrowire/retrowire/internal/games/zhelper"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/wire"
)

// All returns every game, in the order in which they are shown.
func All() []Game {
	return []Game{
		zhelper.Game{},
		worlds.Game{},
		uo.Game{},
		lu.Game{},
	}
}

// added has the games of a user's own build, which have no server.
var added []Spec

// Add makes a game known to the tools for traffic. It is called before any command runs.
func Add(game Spec) { added = append(added, game) }

func specs() []Spec {
	var all []Spec
	for _, game := range All() {
		all = append(all, game)
	}
	return append(all, added...)
}

// A Spec is all that is needed to read and write a game's traffic.
type Spec interface {
	// Name is how commands, flags and JSON spell the game.
	Name() string
	// Schema holds the protocol's .wire files.
	Schema() fs.FS
	// Externs makes the types that the schema leaves to Go, by their names there.
	Externs() map[string]func() wire.Extern
	// NewTracker returns what is known of the game's traffic besides its schema.
	NewTracker() traffic.Tracker
}

// A Game is a protocol with its server and its bots.
type Game interface {
	Spec
	// Title is how people spell the game.
	Title() string
	// Migrations holds the game's tables, as numbered goose SQL files.
	Migrations() fs.FS
	// NewService returns the server, with its default settings.
	NewService() host.Service
	// Bots tells how bots play it.
	Bots() bot.Script
}

// WithAccounts is a game whose players log in.
type WithAccounts interface {
	Game
	// AccountRules tells which names and passwords its client can send.
	AccountRules() account.Rules
}

// WithProxyRules is a game that needs more of a proxy than to pass bytes on.
type WithProxyRules interface {
	Game
	// ProxyRules returns what keeps one connection's client on a proxy.
	ProxyRules() proxy.Rules
}

// WithFiles is a game whose traffic says more to one who has its own files.
type WithFiles interface {
	Game
	// NewTrackerWithFiles is NewTracker with the files in a folder.
	NewTrackerWithFiles(dir string) (traffic.Tracker, error)
}

// AccountRules returns the rules of every game that has accounts.
func AccountRules() []account.Rules {
	var all []account.Rules
	for _, game := range All() {
		if game, ok := game.(WithAccounts); ok {
			rules := game.AccountRules()
			rules.Game, rules.Title = game.Name(), game.Title()
			all = append(all, rules)
		}
	}
	return all
}

// Codec returns the game's run-time decoder and encoder.
func Codec(game Spec) (*dynamic.Codec, error) {
	p, err := schema.LoadFS(game.Schema())
	if err != nil {
		return nil, err
	}
	return &dynamic.Codec{Protocol: p, Externs: game.Externs()}, nil
}

// Protocol returns what reads the game's traffic. One value serves all the
// connections of a capture, a proxy or a server.
func Protocol(game Spec) (*traffic.Protocol, error) {
	codec, err := Codec(game)
	if err != nil {
		return nil, err
	}
	return &traffic.Protocol{Codec: codec, Tracker: game.NewTracker()}, nil
}

// Protocols returns the [Protocol] of every game.
func Protocols() ([]*traffic.Protocol, error) {
	var all []*traffic.Protocol
	for _, game := range specs() {
		p, err := Protocol(game)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

// Names returns the name of every game.
func Names() []string {
	var names []string
	for _, game := range specs() {
		names = append(names, game.Name())
	}
	return names
}

// Find returns the game with the given name, in any letter case.
func Find(name string) (Spec, error) {
	for _, game := range specs() {
		if strings.EqualFold(game.Name(), name) {
			return game, nil
		}
	}
	return nil, fmt.Errorf("there is no game %q; choose from %s", name, strings.Join(Names(), ", "))
}

// FindServed is [Find] for a game that has a server and bots.
func FindServed(name string) (Game, error) {
	spec, err := Find(name)
	game, served := spec.(Game)
	if err == nil && !served {
		return nil, fmt.Errorf("this program reads the traffic of %s, but has no server or bots for it", spec.Name())
	}
	return game, err
}

// ServedNames returns the name of every game that has a server and bots.
func ServedNames() []string { return Names()[:len(All())] }
