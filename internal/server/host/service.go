// Package host is the contract between a game and the server that hosts it.
package host

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// A Service is one game's server. Its methods are called in the order given
// here, but those from Endpoints to Save may come at any time between Open and Close.
type Service interface {
	// Flags declares the settings, each with the game's name and a dash in front.
	// They are keys of the config file too.
	Flags(flags *pflag.FlagSet)
	// Open loads the game's data and, given a network, starts to listen. After a
	// failure there is nothing to close.
	Open(ctx context.Context, env Env) error
	// Routes adds the operator's actions, under /api/GAME/.
	Routes(api Router)
	// Endpoints tells what listens where. The first is the game's main address.
	Endpoints() []Endpoint
	// Players returns those who are online, in no order.
	Players() []Player
	// Kick disconnects the player with that id, and returns their name. It is called
	// only while the game listens.
	Kick(id string) (name string, err error)
	// Save writes what is not yet on disk.
	Save(ctx context.Context) error
	// Close tells the clients, waits for them to go, and saves.
	Close(ctx context.Context) error
}

// An Env is what a [Service] is given to run on.
type Env struct {
	Store    *store.Store
	Accounts *account.Registry
	Log      *slog.Logger
	// Network and Public are nil when the game is open for the operator's actions
	// alone.
	Network *transport.Network
	// Public takes the routes on the console's port that need no token.
	Public Router
}

// A Router takes routes on the console's port, as an [http.ServeMux] does.
type Router interface {
	Handle(pattern string, handler http.Handler)
	HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request))
}

// An Endpoint is an address of a game, as the operator is told of it.
type Endpoint struct {
	Label       string         `json:"label"`           // what is there
	Address     netip.AddrPort `json:"address"`         // as this machine reaches it
	UDP         bool           `json:"udp"`             // and not TCP
	Advice      string         `json:"advice"`          // what to type into the game
	Paste       Paste          `json:"paste,omitzero"`  // for what is too long to be Advice
	Note        string         `json:"note,omitempty"`  // what else to know
	UsesConsole bool           `json:"-"`               // players reach the console's port too
	Links       []Link         `json:"links,omitempty"` // to the game's pages
}

// A Paste is what a player puts into a file of the game's client.
type Paste struct {
	Where string `json:"where"` // a sentence that lacks its colon
	Lines string `json:"lines"`
}

// A Link is a page that the operator is to open or pass on.
type Link struct {
	Key   string `json:"key"`   // in the ready file
	Label string `json:"label"` // what to open it for
	URL   string `json:"url"`
}
