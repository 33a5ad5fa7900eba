// Package console is the operator's HTTP port: the server and its access rules,
// the helpers with which games add their routes, and the client that the command
// line uses. It needs no data folder.
package console

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/console/pages"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// DefaultPort is the console's port unless a setting says otherwise.
const DefaultPort = 8420

// Options are a console's settings.
type Options struct {
	Port   int  // 0 for any that is free
	Remote bool // the token is good from other machines, and through a proxy
}

// Flags declares the settings.
func (o *Options) Flags(flags *pflag.FlagSet) {
	flags.Var(config.Port(&o.Port), "console-port", "port of the console's pages and API")
	flags.BoolVar(&o.Remote, "console-remote", o.Remote,
		"take the console's token from other machines too, and through a tunnel or proxy")
}

// Access is all that a client needs to act as the operator.
type Access struct {
	Address string `json:"address"`
	Token   string `json:"token"`
}

// Link returns what opens one of the operator's pages. The token follows "#", so
// that it reaches no log and no other site.
func (a Access) Link(page string) string { return "http://" + a.Address + "/" + page + "#" + a.Token }

// A Server is a console. Its routes, pages and checks are added before Start.
type Server struct {
	Access
	// Operator takes the routes that need the token, and Public those for anyone.
	Operator, Public host.Router

	options  Options
	network  *transport.Network
	listener net.Listener
	log      *slog.Logger
	http     *http.Server
	running  sync.WaitGroup

	root, operator *http.ServeMux
	routes         []Route
	pages          []Page
	checks         []check
}

// Listen opens the console's port on the network, and makes a new token. Call
// Close afterwards, with or without Start.
func Listen(ctx context.Context, network *transport.Network, options Options, log *slog.Logger) (*Server, error) {
	listener, err := network.ListenTCP(ctx, options.Port)
	if err != nil {
		return nil, fmt.Errorf("console: %w", transport.AdvisePort(err, "choose another with --console-port"))
	}
	address := transport.Reachable(listener)
	network.ConsolePort = int(address.Port())

	s := &Server{
		Access:  Access{Address: address.String(), Token: rand.Text()},
		options: options, network: network, listener: listener, log: log,
		root: http.NewServeMux(), operator: http.NewServeMux(),
	}
	s.http = &http.Server{Handler: noSniffing(s.withinRate(s.root))}
	s.Operator, s.Public = router{s, ForOperator}, router{s, ForAnyone}
	s.root.Handle("/api/", s.operatorOnly(s.operator)) // Not even which routes exist is told without the token.
	s.Public.Handle(pages.AssetRoute, pages.Assets())
	s.Public.HandleFunc("GET /healthz", s.serveHealth)
	s.Operator.Handle("GET /api/pages", httpapi.Action(func(*http.Request) (any, error) { return s.pages, nil }))
	return s, nil
}

// Start begins to answer.
func (s *Server) Start() {
	s.running.Go(func() { _ = s.network.ServeWeb(s.http, s.listener, s.log) })
}

// Close gives the requests under way a moment to finish.
func (s *Server) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
	_ = s.listener.Close() // Shutdown has done it, if there was a Start.
	s.running.Wait()
}

func noSniffing(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}
