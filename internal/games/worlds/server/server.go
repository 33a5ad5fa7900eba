// Package server hosts Worlds: its ports, its logins, its web pages and its storage. The
// rules are in package world.
package server

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// A Server implements [host.Service].
type Server struct {
	options Options
	env     host.Env

	// These are nil unless the server listens.
	network  *transport.Network
	world    *world.World
	userPort *transport.Listener // where clients log in first
	roomPort *transport.Listener // also nil without [Options.RoomPort]
	files    *os.Root            // also nil without [Options.Files]
}

// New returns a server that is not yet open.
func New(options Options) *Server { return &Server{options: options} }

// Open implements [host.Service].
func (s *Server) Open(_ context.Context, env host.Env) error {
	s.env = env
	return nil
}

// Listen implements [host.Service].
func (s *Server) Listen(ctx context.Context, network *transport.Network, public host.Router) error {
	if err := s.options.check(); err != nil {
		return err
	}
	if err := checkServerProperties(network); err != nil {
		return err
	}
	saved, err := s.loadValues(ctx)
	if err != nil {
		return fmt.Errorf("cannot load the shared values of Worlds: %w; put back a copy with 'retrowire restore'", err)
	}
	w := world.New(s.options.Options, s.env.SchedConfig(), saved)
	s.network, s.world = network, w
	if err := s.openFilesAndPorts(ctx); err != nil {
		s.stop()
		s.world = nil
		return err
	}
	s.addPages(public)
	s.env.Journal.KeepSaved(journal.SavePeriod, func() { w.TakeChanges(s.saveValues) })
	s.env.Accounts.OnRemove(func(a account.Account) { w.ClearAuthor(a.ID) })
	return nil
}

func (s *Server) openFilesAndPorts(ctx context.Context) (err error) {
	if s.options.Files != "" {
		s.files, err = openFolder(s.options.Files)
		if err != nil {
			return err
		}
	}
	if s.options.RoomPort != 0 { // It opens first, since clients of the other port are told of it.
		s.roomPort, err = s.openPort(ctx, s.options.RoomPort, "--worlds-room-port", s.serveRoomPort)
		if err != nil {
			return err
		}
	}
	s.userPort, err = s.openPort(ctx, s.options.Port, "--worlds-port", s.serveUserPort)
	return err
}

func (s *Server) openPort(
	ctx context.Context, port int, flag string, serve func(*transport.Conn),
) (*transport.Listener, error) {
	listener, err := s.network.Serve(ctx, port, transport.Protocol{
		Game:  "worlds",
		Serve: serve,
		// The cost of a message makes even a request that reaches nobody count for something.
		Flood:       transport.FloodLimit{Rate: s.options.FloodLimit, Burst: 16 * time.Second, MessageCost: 2},
		Strict:      true,
		JoinTimeout: s.options.HelloTimeout,
		Gather:      true,
		QueueBytes:  s.options.QueueBytes,
	}, s.env.Log)
	if err != nil {
		return nil, fmt.Errorf("worlds: %w", transport.AdvisePort(err, "choose another with "+flag))
	}
	return listener, nil
}

// Endpoints implements [host.Service].
func (s *Server) Endpoints() []host.Endpoint {
	address := s.userPort.Addr()
	endpoints := []host.Endpoint{{
		Label:       "worlds",
		Address:     address,
		Advice:      "In WorldsPlayer, use the override.ini below.",
		Paste:       s.ClientSetup(transport.Path{Local: address.Addr(), Remote: transport.Internet}),
		UsesConsole: true,
	}}
	if s.roomPort != nil {
		endpoints = append(endpoints, host.Endpoint{
			Label: "worlds rooms", Address: s.roomPort.Addr(), Advice: "Clients are sent here after the login.",
		})
	}
	return endpoints
}

// Close implements [host.Service].
func (s *Server) Close(context.Context) error {
	s.world.Announce("The server is stopping.")
	s.stop()
	return nil
}

// stop closes whatever Listen has opened.
func (s *Server) stop() {
	for _, port := range []*transport.Listener{s.userPort, s.roomPort} {
		if port != nil {
			port.Close()
		}
	}
	s.world.Close()
	if s.files != nil {
		_ = s.files.Close() // Nothing was written.
	}
}
