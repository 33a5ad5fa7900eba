// Package server hosts LEGO Universe on two ports: one for logins, and one for
// character selection and every zone. None of it has been tried against the
// original client.
//
// One lock guards the world. A client's messages are handled in order on its own
// goroutine, which holds that lock except within [Server.unlocked]. So the rules
// read as if nothing ran beside them, and a wait for the disk delays only the
// player who caused it. Only a player's own goroutine moves them into or out of a
// zone; anyone else may have gone by the end of a wait.
package server

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/guild"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// A Server implements [host.Service].
type Server struct {
	options  Options
	env      host.Env
	network  *transport.Network // nil unless it listens
	storage  storage
	handlers map[string]handler
	commands []command
	files    *cdclient.Database // empty unless the operator names one
	guilds   *guild.Hall        // is used without the world's lock

	// These are nil unless the server listens.
	authPort, worldPort *transport.UDPListener
	stopSaving          func()
	closing             chan struct{}

	// disk gives one turn at a time to all that reads or writes characters. It is
	// taken before mu.
	disk sync.Mutex

	mu          sync.Mutex
	logins      map[int64]*login        // the latest of each account
	connections map[int64]*connection   // likewise, to the world port
	players     map[lu.ObjectID]*player // in a zone, or between two
	instances   map[uint16][]*instance  // by map, in the order of their numbers
	objects     map[uint16][]*object    // by map, oldest first
	unsaved     map[*character]part
	lastPassing lu.ObjectID
}

// New returns a server that is not yet open.
func New(options Options) *Server {
	return &Server{
		options:     options,
		handlers:    handlerTable(),
		commands:    commandTable(),
		files:       cdclient.New(cdclient.Tables{}, nil),
		closing:     make(chan struct{}),
		logins:      make(map[int64]*login),
		connections: make(map[int64]*connection),
		players:     make(map[lu.ObjectID]*player),
		instances:   make(map[uint16][]*instance),
		unsaved:     make(map[*character]part),
		lastPassing: passingIDs + lu.ObjectID(time.Now().UnixMicro()),
	}
}

// locked is for one who does not hold the world's lock.
func (s *Server) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}

// unlocked lets the world go on while its caller, who holds the lock, waits.
func (s *Server) unlocked(wait func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	wait()
}

// Open implements [host.Service].
func (s *Server) Open(_ context.Context, env host.Env) error {
	s.env, s.storage = env, storage{env.Store}
	return nil
}

// Listen implements [host.Service].
func (s *Server) Listen(ctx context.Context, network *transport.Network, _ host.Router) (err error) {
	s.network = network
	if err := s.openFiles(); err != nil {
		return err
	}
	if err := s.loadObjects(ctx); err != nil {
		return err
	}
	s.guilds = guild.NewHall(s.options.Guilds, guildStorage{s.storage}, guildOutbox{s})
	// The world's port is first, since logins are told of it.
	if s.worldPort, err = s.listen(ctx, s.options.WorldPort, lu.ServiceIDWorld); err != nil {
		return fmt.Errorf("lu: %w", transport.AdvisePort(err, "choose another with --lu-world-port"))
	}
	if s.authPort, err = s.listen(ctx, s.options.AuthPort, lu.ServiceIDAuth); err != nil {
		s.worldPort.Close()
		return fmt.Errorf("lu: %w", transport.AdviseFixedPort(err, "choose another with --lu-port, for clients that can be told one"))
	}
	s.stopSaving = host.KeepSaved(s, s.options.SavePeriod, s.env.Log)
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
		JoinTimeout: s.options.JoinTimeout,
		Farewell:    s.encode(&lu.DisconnectNotify{Reason: lu.DisconnectReasonServerShutdown}),
	}, s.env.Log)
}

// encode returns nil, which is never sent, if the message does not fit its layout.
func (s *Server) encode(m wire.Message) []byte {
	const mostMessages = 128 // bytes
	packet, err := m.Append(make([]byte, 0, mostMessages), wire.Context{From: wire.Server})
	if err != nil {
		s.env.Log.Error("cannot write a message; please report this", "message", m.WireInfo().Name, "err", err)
		return nil
	}
	return packet
}

// Routes implements [host.Service].
func (s *Server) Routes(api host.Router) {
	api.Handle("GET /api/lu/guilds", httpapi.Action(s.listGuilds))
	api.Handle("GET /api/lu/bug-reports", httpapi.Action(s.listBugReports))
	api.Handle("DELETE /api/lu/bug-reports/{id}", httpapi.Action(s.deleteBugReport))
}

// Endpoints implements [host.Service].
func (s *Server) Endpoints() []host.Endpoint {
	auth := s.authPort.Addr()
	login := host.Endpoint{Label: "lu", Address: auth, UDP: true, Advice: "In LEGO Universe, use the boot.cfg lines below."}
	login.Paste = s.ClientSetup(transport.Path{Local: auth.Addr(), Remote: transport.Internet})
	if auth.Port() != lu.DefaultPort {
		login.Note = fmt.Sprintf("An unchanged client asks for port %d, so that must lead to %d.", lu.DefaultPort, auth.Port())
	}
	return []host.Endpoint{
		login,
		{Label: "lu world", Address: s.worldPort.Addr(), UDP: true, Advice: "Clients are sent here after the login."},
	}
}

// Close implements [host.Service].
func (s *Server) Close(ctx context.Context) error {
	close(s.closing)
	s.mu.Lock()
	for _, p := range s.players {
		p.notice("The server is stopping.")
	}
	s.mu.Unlock()

	var ports sync.WaitGroup
	ports.Go(s.authPort.Close)
	ports.Go(s.worldPort.Close)
	ports.Wait()
	s.stopSaving()
	return s.Save(ctx)
}
