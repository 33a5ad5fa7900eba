// Package server hosts an Ultima Online shard: the login, the relay and the game on
// one port, and the tables that the world is saved in. The rules are in package world.
package server

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/server/db"
	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// floodBurst is how much of the packet rate may come at once.
const floodBurst = 5 * time.Second

// A Server is the shard. It implements [host.Service].
type Server struct {
	options Options
	env     host.Env

	// Listen sets these.
	config   world.Config
	world    *world.World
	network  *transport.Network
	listener *transport.Listener
	relay    relay

	// creating keeps two new characters from taking one name or slot. It is held over a commit.
	creating sync.Mutex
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
	w, err := s.loadWorld(ctx)
	if err != nil {
		return err
	}
	debug.FreeOSMemory() // The records of a large world are garbage now, and an idle server would keep their memory.
	s.world, s.network, s.relay.lifetime = w, network, s.options.KeyLifetime
	s.listener, err = network.Serve(ctx, s.options.Port, transport.Protocol{
		Game:        "uo",
		Serve:       s.serve,
		JoinTimeout: s.options.JoinTimeout,
		QueueBytes:  s.options.QueueBytes,
		Gather:      true,
		Flood:       transport.FloodLimit{Rate: s.options.PacketRate, Burst: floodBurst, MessageCost: 1},
	}, s.env.Log)
	if err != nil {
		w.Close()
		s.world = nil
		return fmt.Errorf("the UO shard: %w", transport.AdvisePort(err, "choose another with --uo-port"))
	}
	s.env.Accounts.OnRemove(func(removed account.Account) { w.RemoveAccount(removed.ID) })
	s.env.Journal.KeepSaved(s.options.SavePeriod, w.Save)
	return nil
}

func (s *Server) loadWorld(ctx context.Context) (w *world.World, err error) {
	s.config, err = s.options.loadConfig()
	if err != nil {
		return nil, err
	}
	s.config.Journal, s.config.Sched = worldJournal{s.env.Journal}, s.env.SchedConfig()
	saved, err := loadRecords(ctx, db.New(s.env.Store.DB))
	if err != nil {
		return nil, fmt.Errorf("cannot read the UO world: %w", err)
	}
	s.warnOfMissingFiles(saved)
	return world.New(s.config, saved), nil
}

// cities returns the embedded ones if the shard does not run.
func (s *Server) cities() []*content.City {
	if s.world == nil {
		return content.Default().Cities
	}
	return s.config.Content.Cities
}

// Endpoints implements [host.Service].
func (s *Server) Endpoints() []host.Endpoint {
	address := s.listener.Addr()
	return []host.Endpoint{{
		Label:   "uo",
		Address: address,
		Advice:  fmt.Sprintf("In ClassicUO, set ip to %s and port to %d.", address.Addr(), address.Port()),
		Paste:   s.ClientSetup(transport.Path{Local: address.Addr(), Remote: transport.Internet}),
		Note:    s.describeGround(),
	}}
}

// Close implements [host.Service].
func (s *Server) Close(context.Context) error {
	s.world.Announce("The shard is closing.")
	s.listener.Close()
	s.world.Close()
	return nil
}
