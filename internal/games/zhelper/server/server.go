// Package server hosts ZHelper 4 boards, each on a port of its own and in the browser. The
// rules of a board are in package world. None of it has been tried against the original program.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// A Server is the set of boards. It implements [host.Service].
type Server struct {
	options Options
	env     host.Env
	network *transport.Network // nil until it listens
	pageLog *slog.Logger

	// mu puts the saves of each board and the actions on it in one order. It is taken
	// before a board's own lock, and is held while an action waits for the disk. So no mark
	// ever takes it.
	mu     sync.Mutex
	boards map[string]*board
	closed bool

	openPages sync.WaitGroup
}

// A board is a [world.Board] with its place in the server. The server's lock guards it.
type board struct {
	*world.Board
	name  string
	port  int // as stored, and 0 for none; with random ports the listener has another
	links links

	listener     *transport.Listener // nil while the board has no open port
	pages        []*page
	replacements *rate.Limiter // of its contents, by players
}

func newBoard(name string, rules *world.Board) *board {
	return &board{Board: rules, name: name, replacements: rate.NewLimiter(rate.Every(replacementGap), replacementBurst)}
}

// New returns a server that is not yet open.
func New(options Options) *Server {
	return &Server{options: options, boards: make(map[string]*board)}
}

func (s *Server) worldConfig() world.Config {
	return world.Config{
		Sched:          s.env.SchedConfig(),
		IsLocal:        s.options.IsLocal,
		UpdateGap:      updateGap(s.options.WriteGap),
		PositionPeriod: s.options.PositionPeriod,
		PingPeriod:     s.options.PingPeriod,
	}
}

// updateGap returns a time between two packets that is surely longer than a queue needs.
func updateGap(writeGap time.Duration) time.Duration {
	if writeGap == 0 {
		return time.Millisecond
	}
	const lateness = 8 * time.Millisecond // of a busy machine's timers
	return writeGap + max(writeGap/3, lateness)
}

// Open implements [host.Service].
func (s *Server) Open(ctx context.Context, env host.Env) error {
	s.env = env
	return s.load(ctx)
}

// Listen implements [host.Service].
func (s *Server) Listen(ctx context.Context, network *transport.Network, public host.Router) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.network = network
	if err := s.openPorts(ctx); err != nil {
		s.closePorts()
		s.network = nil
		return err
	}
	s.pageLog = network.LimitLog(s.env.Log)
	s.pageRoutes(public)
	s.env.Journal.KeepSaved(s.options.SavePeriod, s.saveChanged)
	return nil
}

// openPorts also stores the default board's port and the base of the links. Both are
// settings, and are stored only for the commands that run without a server.
func (s *Server) openPorts(ctx context.Context) error {
	boards := s.sorted()
	boards[0].port = s.options.defaultPort()
	for _, b := range boards {
		if b != boards[0] && b.port == boards[0].port && b.port != 0 {
			return fmt.Errorf("port %d belongs to ZHelper board %s; choose another with --zhelper-port", b.port, b.name)
		}
	}
	for _, b := range boards {
		b.links.base = s.network.LinkBase()
		// For the default board, port 0 asks for any that is free.
		if b.port == 0 && (b != boards[0] || s.options.NoPort) {
			continue
		}
		if err := s.openPort(ctx, b); err != nil {
			return fmt.Errorf("ZHelper board %s: %w", b.name, transport.AdvisePort(err, otherPortAdvice(b.name)))
		}
	}
	return s.write(boards...)
}

func otherPortAdvice(board string) string {
	if board == api.DefaultBoard {
		return "choose another with --zhelper-port"
	}
	return "move the board to another with 'retrowire board' export, remove, add --port and import"
}

// Endpoints implements [host.Service]. The first has no address if the default board has no port.
func (s *Server) Endpoints() []host.Endpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	var endpoints []host.Endpoint
	for _, b := range s.sorted() {
		e := host.Endpoint{Label: "zhelper board " + b.name, UsesConsole: true}
		if b.listener != nil {
			e.Address = b.listener.Addr()
			e.Advice = fmt.Sprintf("In ZHelper 4, connect to %s, port %d.", e.Address.Addr(), e.Address.Port())
			e.Note = s.openNote(b)
		}
		if b.name == api.DefaultBoard {
			e.Links = []host.Link{
				{Key: "board_edit", Label: "To play on the default board in a browser", URL: b.links.to(b.links.edit)},
				{Key: "board_view", Label: "To watch it", URL: b.links.to(b.links.view)},
			}
		}
		if b.listener != nil || b.name == api.DefaultBoard {
			endpoints = append(endpoints, e)
		}
	}
	if first := &endpoints[0]; !first.Address.IsValid() {
		first.Advice = "It has no port for ZHelper. Open its link in a browser."
	}
	return endpoints
}

// openNote tells the operator who can reach a board by its port.
func (s *Server) openNote(b *board) string {
	if _, open := b.Access(); open {
		return fmt.Sprintf("Board %s is open: anyone who reaches its port can read and edit it. "+
			"'retrowire board close %[1]s' ends that.", b.name)
	}
	if b.name == api.DefaultBoard && !s.network.OnLoopback() {
		return "ZHelper on another machine gets in once the link to play has been opened there. " +
			"Otherwise it waits until a player or you admit it."
	}
	return ""
}

// Close implements [host.Service].
func (s *Server) Close(context.Context) error {
	s.mu.Lock()
	s.closed = true
	s.appendChanged() // The process may be killed while players linger.
	s.closePorts()
	for _, b := range s.boards {
		b.stop()
	}
	s.mu.Unlock()
	s.openPages.Wait()
	return nil
}

// sorted returns the default board, and then the others by name.
func (s *Server) sorted() []*board {
	boards := []*board{s.boards[api.DefaultBoard]}
	for _, name := range slices.Sorted(maps.Keys(s.boards)) {
		if name != api.DefaultBoard {
			boards = append(boards, s.boards[name])
		}
	}
	return boards
}

// closePorts closes them side by side, as each waits a moment for its clients.
func (s *Server) closePorts() {
	var closing sync.WaitGroup
	for _, b := range s.boards {
		closing.Go(b.closePort)
	}
	closing.Wait()
}

func (b *board) closePort() {
	if b.listener != nil {
		b.listener.Close()
		b.listener = nil
	}
}

// stop ends the board's pages and timers.
func (b *board) stop() {
	for _, p := range b.pages {
		p.end(errClosing)
	}
	b.Close()
}
