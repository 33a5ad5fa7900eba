// Package server hosts an Ultima Online shard: the login, the relay and the game
// on one port, and the characters' store. The rules of play are in package
// world. None of it has been tried with a game client.
package server

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// A Server is the shard. It implements [host.Service].
type Server struct {
	options Options
	env     host.Env
	network *transport.Network // nil unless it listens

	// These are set only if it listens.
	world      *world.World
	characters *characters
	relay      relay
	listener   *transport.Listener
	ground     string // where the terrain came from, for the operator
	stopSaving func()
}

// New returns a server that is not yet open.
func New(options Options) *Server { return &Server{options: options} }

// Open implements [host.Service].
func (s *Server) Open(_ context.Context, env host.Env) error {
	s.env = env
	return nil
}

// Listen implements [host.Service].
func (s *Server) Listen(ctx context.Context, network *transport.Network, _ host.Router) error {
	s.network = network
	s.options.ShardName = norm.NFC.String(s.options.ShardName) // Latin-1 has no accent by itself.
	if err := CheckText(s.options.ShardName); err != nil {
		return fmt.Errorf("--uo-shard-name: %w", err)
	}
	atlas, err := s.loadTerrain()
	if err != nil {
		return fmt.Errorf("--uo-files: %w", err)
	}
	s.world = world.New(atlas)
	s.characters = &characters{store: s.env.Store, world: s.world}
	s.relay.lifetime = s.options.KeyLifetime
	s.listener, err = s.network.Serve(ctx, s.options.Port, transport.Protocol{
		Game:        "uo",
		Serve:       s.serve,
		JoinTimeout: s.options.JoinTimeout,
		QueueBytes:  s.options.QueueBytes,
		Gather:      true,
	}, s.env.Log)
	if err != nil {
		return fmt.Errorf("the UO shard: %w", transport.AdvisePort(err, "choose another with --uo-port"))
	}
	s.stopSaving = host.KeepSaved(s, s.options.SavePeriod, s.env.Log)
	return nil
}

func (s *Server) loadTerrain() (terrain.Atlas, error) {
	if s.options.Files == "" {
		s.ground = "The UO world is level ground. For walls and heights, give the game's folder as --uo-files."
		return terrain.Level(), nil
	}
	atlas, err := terrain.Load(s.options.Files)
	var names []string
	for _, m := range atlas {
		if m != nil {
			names = append(names, m.Name)
		}
	}
	s.ground = fmt.Sprintf("The UO world has %s, from %s.", strings.Join(names, ", "), s.options.Files)
	return atlas, err
}

// Endpoints implements [host.Service].
func (s *Server) Endpoints() []host.Endpoint {
	address := s.listener.Addr()
	return []host.Endpoint{{
		Label:   "uo",
		Address: address,
		Advice:  fmt.Sprintf("In ClassicUO, set ip to %s and port to %d.", address.Addr(), address.Port()),
		Paste:   s.ClientSetup(transport.Path{Local: address.Addr(), Remote: transport.Internet}),
		Note:    s.ground,
	}}
}

// Save implements [host.Service].
func (s *Server) Save(ctx context.Context) error {
	if s.listener == nil {
		return nil
	}
	return s.characters.save(ctx)
}

// Close implements [host.Service].
func (s *Server) Close(ctx context.Context) error {
	s.world.Announce("The shard is closing.")
	s.listener.Close()
	s.stopSaving()
	return s.Save(ctx)
}
