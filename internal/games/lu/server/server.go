// Package server hosts LEGO Universe on two ports: one for logins, and one for character
// selection and every zone. It has the sockets, the logins, the storage and what reaches across
// zones, and leaves the rules of a zone to package world. None of it has been tried against
// the original client.
//
// A client's messages are handled in order, on its own goroutine. Locks are taken in this order:
// the guild manager's, [Server.mu], one instance's, the world's or the company's, the journal's.
// Only the guild manager's is ever held while waiting for the disk.
package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/internal/games/lu/guild"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/server/db"
	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// guildsFeature is the event in a login's answer without which the client shows no guilds.
const guildsFeature = "guilds"

// A message counts towards the flood limit what passing it on would cost.
const (
	messageCost  = 128
	listenerCost = 64       // for each player who hears a line
	maxCharge    = 64 << 10 // Nothing longer is passed on.
	floodBurst   = 8 * time.Second
)

// A Server implements [host.Service].
type Server struct {
	options  Options
	env      host.Env
	storage  *storage
	handlers map[string]handler
	commands *command.Table[*connection]

	// These are set by Listen.
	network             *transport.Network
	files               *cdclient.Database // nil unless the operator names a folder
	nameLists           cdclient.Names
	world               *world.World
	company             *company.Manager
	guilds              *guild.Manager
	authPort, worldPort *transport.UDPListener
	closing             chan struct{}

	mu          sync.Mutex
	logins      map[int64]*login          // the latest of each account
	connections map[int64]*connection     // likewise, to the world port
	online      map[lu.ObjectID]*presence // in a zone, or between two
	// unflushed has the accounts whose last character to leave may not be on the disk yet.
	unflushed map[int64]bool
}

// New returns a server that is not yet open.
func New(options Options) *Server {
	return &Server{
		options:     options,
		handlers:    newHandlerTable(),
		commands:    newCommandTable(),
		closing:     make(chan struct{}),
		logins:      make(map[int64]*login),
		connections: make(map[int64]*connection),
		online:      make(map[lu.ObjectID]*presence),
		unflushed:   make(map[int64]bool),
	}
}

func (s *Server) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}

// Open implements [host.Service].
func (s *Server) Open(_ context.Context, env host.Env) error {
	s.env, s.storage = env, &storage{store: env.Store, read: db.New(env.Store.DB), journal: env.Journal}
	return nil
}

// Listen implements [host.Service].
func (s *Server) Listen(ctx context.Context, network *transport.Network, _ host.Router) (err error) {
	s.network = network
	if err := s.openWorld(ctx); err != nil {
		return fmt.Errorf("lu: %w", err)
	}
	s.guilds = guild.NewManager(s.options.Guilds, guildStorage{s.storage}, guildOutbox{s}, s.env.Clock.Now)
	s.worldPort, err = s.listen(ctx, s.options.WorldPort, lu.ServiceIDWorld) // It is first, since logins are told of it.
	if err != nil {
		return fmt.Errorf("lu: %w", transport.AdvisePort(err, "choose another with --lu-world-port"))
	}
	s.authPort, err = s.listen(ctx, s.options.AuthPort, lu.ServiceIDAuth)
	if err != nil {
		s.worldPort.Close()
		return fmt.Errorf("lu: %w",
			transport.AdviseFixedPort(err, "choose another with --lu-port, for clients that can be told one"))
	}
	s.env.Journal.KeepSaved(journal.SavePeriod, s.world.SaveChanges)
	return nil
}

// loadFiles reads the game's database, if the operator has named a folder, and returns the part
// of the world's config that follows from the settings.
func (s *Server) loadFiles() (config world.Config, err error) {
	config.Limits = s.options.Limits
	if s.options.Files == "" {
		return config, nil
	}
	s.files, err = cdclient.Load(s.options.Files)
	if err != nil {
		return config, fmt.Errorf("--lu-files: %w", err)
	}
	config.Files = s.files
	config.LoadZone = func(mapID uint16) (*level.Zone, error) { return s.files.LoadZone(mapID, guildsFeature) }
	return config, nil
}

func (s *Server) openWorld(ctx context.Context) error {
	config, err := s.loadFiles()
	if err != nil {
		return err
	}
	if s.files != nil {
		s.nameLists, err = s.files.LoadNames()
		if err != nil {
			s.env.Log.Warn("a character whose player types no name will be given a number", "err", err)
		}
	}
	lastID, idErr := s.storage.read.LastID(ctx)
	placed, placedErr := s.storage.placedObjects(ctx)
	ties, companyErr := s.storage.loadCompany(ctx)
	if err := errors.Join(idErr, placedErr, companyErr, s.storage.refoldNames(ctx)); err != nil {
		return fmt.Errorf("cannot load what is stored: %w", err)
	}
	s.storage.lastID.Store(lastID)
	s.company = company.NewManager(ties, companyJournal{s.storage})
	s.env.Accounts.OnRemove(func(removed account.Account) {
		s.company.Forget(func(c company.Character) bool { return c.Account == removed.ID })
	})
	config.Company = s.company
	config.Placed, config.Journal, config.Sched = placed, s.storage, s.env.SchedConfig()
	config.Load = func() float64 { return s.worldPort.Load() } // The port opens later, but before anyone can move.
	s.world = world.New(config)
	return nil
}

func (s *Server) listen(ctx context.Context, port int, service lu.ServiceID) (*transport.UDPListener, error) {
	limits := raknet.Config{
		Password: lu.Password, MaxConns: s.options.MaxConnections,
		MaxMessage: s.options.MaxMessage, MaxBacklog: s.options.QueueBytes, MaxHeld: s.options.MaxHeld,
	}
	if service == lu.ServiceIDAuth { // Strangers come here, and a login takes a kilobyte.
		limits.MaxMessage, limits.MaxBacklog = 64<<10, 64<<10
	}
	return s.network.ServeUDP(ctx, port, transport.UDPProtocol{
		Game:        "lu",
		RakNet:      limits,
		Serve:       func(conn *transport.UDPConn) { s.serve(conn, service) },
		Flood:       transport.FloodLimit{Rate: s.options.FloodLimit, Burst: floodBurst, MessageCost: messageCost},
		JoinTimeout: s.options.JoinTimeout,
		Farewell:    s.encode(&lu.DisconnectNotify{Reason: lu.DisconnectReasonServerShutdown}),
	}, s.env.Log)
}

func (s *Server) encode(m wire.Message) []byte { return world.Encode(m, s.env.Log) }

// Endpoints implements [host.Service].
func (s *Server) Endpoints() []host.Endpoint {
	auth := s.authPort.Addr()
	login := host.Endpoint{Label: "lu", Address: auth, UDP: true,
		Advice: "In LEGO Universe, use the boot.cfg lines below."}
	login.Paste = s.ClientSetup(transport.Path{Local: auth.Addr(), Remote: transport.Internet})
	if auth.Port() != lu.DefaultPort {
		login.Note = fmt.Sprintf("An unchanged client asks for port %d, so that must lead to %d.", lu.DefaultPort,
			auth.Port())
	}
	return []host.Endpoint{
		login,
		{Label: "lu world", Address: s.worldPort.Addr(), UDP: true, Advice: "Clients are sent here after the login."},
	}
}

// Close implements [host.Service].
func (s *Server) Close(context.Context) error {
	close(s.closing)
	s.sendToAll(func(lu.ObjectID) wire.Message { return world.Notice("The server is stopping.") })
	var ports sync.WaitGroup
	ports.Go(s.authPort.Close)
	ports.Go(s.worldPort.Close)
	ports.Wait()
	s.world.Close()
	return nil
}
