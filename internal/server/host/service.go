// Package host is the contract between a game and the server that hosts it.
package host

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// A Service is one game's server. Every game is opened, so that the operator's actions
// reach its data. Only those that are to be played are then told to listen.
type Service interface {
	// Flags declares the settings, each with the game's name and a dash in front.
	// They are keys of the config file too.
	Flags(flags *pflag.FlagSet)
	// Open readies the game's stored data for the operator. It leaves nothing to close.
	Open(ctx context.Context, env Env) error
	// Routes adds the operator's actions, under /api/GAME/.
	Routes(api Router)
	// Listen starts the world and opens its ports. The router takes the routes on the
	// console's port that need no token. After a failure there is nothing to close.
	Listen(ctx context.Context, network *transport.Network, public Router) error
	Listening
}

// Listening has the methods of a [Service] that are called only after Listen has succeeded.
type Listening interface {
	// Endpoints tells what listens where. The first is the game's main address.
	Endpoints() []Endpoint
	// Players returns those who are online, in no order.
	Players() []Player
	// PlayerCount is the length of Players. It is asked every few seconds, so it must be cheap.
	PlayerCount() int
	// Kick disconnects the player with that id, and returns their name.
	Kick(id string) (name string, err error)
	// Close tells the clients, waits for them to go, and stops the world. The journal is
	// closed after it, and saves what has changed.
	Close(ctx context.Context) error
}

// An Env is what a [Service] is given to run on.
type Env struct {
	Store    *store.Store
	Journal  *journal.Journal
	Accounts *account.Registry
	Log      *slog.Logger
	Clock    sched.Clock
	Seed     uint64 // of the world's random numbers
}

// SchedConfig returns what the scheduler of the game's world is made from.
func (e Env) SchedConfig() sched.Config {
	return sched.Config{Clock: e.Clock, Seed: e.Seed, Log: e.Log}
}

// A Router takes routes on the console's port, as an [http.ServeMux] does.
type Router interface {
	Handle(pattern string, handler http.Handler)
	HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request))
}

// An Endpoint is an address of a game, as the operator is told of it.
type Endpoint struct {
	Label       string         `json:"label"`           // what is there
	Address     netip.AddrPort `json:"address"`         // as this machine reaches it; zero if only Links lead there
	UDP         bool           `json:"udp"`             // and not TCP
	Advice      string         `json:"advice"`          // what to type into the game
	Paste       Paste          `json:"paste,omitzero"`  // for what is too long to be Advice
	Note        string         `json:"note,omitempty"`  // what else to know
	UsesConsole bool           `json:"-"`               // players reach the console's port too
	Links       []Link         `json:"links,omitempty"` // to the game's pages
}

// A Paste is what a player puts into a file of the game's client.
type Paste struct {
	Where string `json:"where"` // says which file; a colon and the lines are shown after it
	Lines string `json:"lines"`
}

// A Link is a page that the operator is to open or pass on.
type Link struct {
	Key   string `json:"key"`   // in the ready file
	Label string `json:"label"` // what to open it for
	URL   string `json:"url"`
}
