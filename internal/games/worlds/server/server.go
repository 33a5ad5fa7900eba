// Package server hosts Worlds on one port, as a user server that keeps its rooms
// itself. None of it has been tried against the original program.
package server

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// A Server implements [host.Service].
type Server struct {
	options Options
	env     host.Env
	network *transport.Network // nil unless it listens

	// These are nil unless the server listens.
	world      *world
	listener   *transport.Listener
	files      *os.Root
	stopSaving func()

	saving sync.Mutex // keeps writes in the order of their changes
}

// New returns a server that is not yet open.
func New(options Options) *Server { return &Server{options: options} }

// Open implements [host.Service].
func (s *Server) Open(_ context.Context, env host.Env) error {
	s.env = env
	return nil
}

// Listen implements [host.Service].
func (s *Server) Listen(ctx context.Context, network *transport.Network, public host.Router) (err error) {
	s.network = network
	if err := checkFacts(s.network); err != nil {
		return err
	}
	s.world = newWorld(s.options)
	if err := s.load(ctx); err != nil {
		return fmt.Errorf("cannot load the state of the Worlds rooms: %w; put back a copy with 'retrowire restore'", err)
	}
	if s.options.Files != "" {
		if s.files, err = os.OpenRoot(s.options.Files); err != nil {
			return fmt.Errorf("--worlds-files: cannot open the folder %s: %w", s.options.Files, files.Cause(err))
		}
	}
	s.listener, err = s.network.Serve(ctx, s.options.Port, transport.Protocol{
		Game:        "worlds",
		Serve:       s.serve,
		JoinTimeout: s.options.HelloTimeout,
		Gather:      true,
		QueueBytes:  s.options.QueueBytes,
	}, s.env.Log)
	if err != nil {
		s.closeFiles()
		return fmt.Errorf("worlds: %w", transport.AdvisePort(err, "choose another with --worlds-port"))
	}
	s.addPages(public)
	s.stopSaving = host.KeepSaved(s, s.options.SavePeriod, s.env.Log)
	return nil
}

// Routes implements [host.Service]. Worlds has none but those of every game.
func (s *Server) Routes(host.Router) {}

// Endpoints implements [host.Service].
func (s *Server) Endpoints() []host.Endpoint {
	address := s.listener.Addr()
	path := transport.Path{Local: address.Addr(), Remote: transport.Internet}
	web := s.network.ConsoleURL(path)
	return []host.Endpoint{{
		Label:   "worlds",
		Address: address,
		Advice:  "In WorldsPlayer, use the override.ini below.",
		Paste: host.Paste{
			Where: "For Worlds, write this into override.ini, beside worlds.ini in the client's folder",
			Lines: fmt.Sprintf("[Runtime]\nWorldServer=worldserver://%s\nUpgradeServer=%s\nScriptServer=%s/\n",
				s.network.HostPort(path, int(address.Port())), web+filesPath, web+scriptsPath),
		},
		UsesConsole: true,
	}}
}

// Close implements [host.Service].
func (s *Server) Close(ctx context.Context) error {
	s.world.broadcast(serverName, "The server is stopping.")
	s.listener.Close()
	s.stopSaving()
	s.closeFiles()
	return s.Save(ctx)
}

func (s *Server) closeFiles() {
	if s.files != nil {
		_ = s.files.Close() // Nothing was written.
	}
}
