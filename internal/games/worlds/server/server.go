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
func (s *Server) Open(ctx context.Context, env host.Env) (err error) {
	s.env = env
	if env.Network == nil {
		return nil
	}
	if err := checkFacts(env.Network); err != nil {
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
	s.listener, err = env.Network.Serve(ctx, s.options.Port, transport.Protocol{
		Game:        "worlds",
		Serve:       s.serve,
		JoinTimeout: s.options.HelloTimeout,
		Gather:      true,
		QueueBytes:  s.options.QueueBytes,
	}, env.Log)
	if err != nil {
		s.closeFiles()
		return fmt.Errorf("worlds: %w", transport.AdvisePort(err, "choose another with --worlds-port"))
	}
	s.addPages(env.Public)
	s.stopSaving = host.KeepSaved(s, s.options.SavePeriod, env.Log)
	return nil
}

// Routes implements [host.Service]. Worlds has none but those of every game.
func (s *Server) Routes(host.Router) {}

// Endpoints implements [host.Service].
func (s *Server) Endpoints() []host.Endpoint {
	if s.listener == nil {
		return nil
	}
	address := s.listener.Addr()
	path := transport.Path{Local: address.Addr(), Remote: transport.Internet}
	web := s.env.Network.ConsoleURL(path)
	return []host.Endpoint{{
		Label:   "worlds",
		Address: address,
		Advice:  "In WorldsPlayer, use the override.ini below.",
		Paste: host.Paste{
			Where: "For Worlds, write this into override.ini, beside worlds.ini in the client's folder",
			Lines: fmt.Sprintf("[Runtime]\nWorldServer=worldserver://%s\nUpgradeServer=%s\nScriptServer=%s/\n",
				s.env.Network.HostPort(path, int(address.Port())), web+filesPath, web+scriptsPath),
		},
		UsesConsole: true,
	}}
}

// Close implements [host.Service].
func (s *Server) Close(ctx context.Context) error {
	if s.listener == nil {
		return nil
	}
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
