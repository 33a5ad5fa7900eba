// Package server hosts ZHelper 4 boards, each on a port of its own and in the
// browser. None of it has been tried against the original program.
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

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// DefaultBoard names the board that every server has.
const DefaultBoard = "default"

// A Server is the set of boards. It implements [host.Service].
type Server struct {
	options Options
	env     host.Env
	network *transport.Network // nil unless it listens
	pageLog *slog.Logger

	// mu puts saving and the operator's actions in one order. It is held over
	// disk writes, so no mark ever takes it.
	mu     sync.Mutex
	boards map[string]*hostedBoard
	closed bool

	openPages  sync.WaitGroup
	stopSaving func()
}

// A hostedBoard is a board with its place in the server.
type hostedBoard struct {
	*board
	name  string
	port  int // as stored, and 0 for none; with random ports the listener has another
	links links

	// pace holds senders to less than the rate at which queues drain, after a
	// burst that fits in one. Otherwise one client could overflow everyone's. It
	// is the board's and not the client's, so that reconnecting gains nothing.
	pace         *rate.Limiter
	replacements *rate.Limiter // by players

	// These are nil while the board is not being served.
	listener   *transport.Listener
	stopTimers func()
}

func (s *Server) newHostedBoard(name string, c contents) *hostedBoard {
	return &hostedBoard{
		board:        newBoard(c),
		name:         name,
		pace:         rate.NewLimiter(rate.Every(paceOf(s.options.WriteGap)), s.options.QueueLimit*9/10),
		replacements: rate.NewLimiter(rate.Every(replacementGap), replacementBurst),
	}
}

// New returns a server that is not yet open.
func New(options Options) *Server {
	return &Server{options: options, boards: make(map[string]*hostedBoard)}
}

// Open implements [host.Service].
func (s *Server) Open(ctx context.Context, env host.Env) error {
	s.env = env
	return s.load(ctx)
}

// Listen implements [host.Service].
func (s *Server) Listen(ctx context.Context, network *transport.Network, public host.Router) error {
	s.network = network
	if err := s.load(ctx); err != nil {
		return err
	}
	for _, b := range s.sorted() {
		if err := s.listen(ctx, b); err != nil {
			s.closeBoards()
			return fmt.Errorf("ZHelper board %s: %w", b.name, transport.AdvisePort(err, otherPortAdvice(b.name)))
		}
	}
	s.pageRoutes(public)
	s.stopSaving = host.KeepSaved(s, s.options.SavePeriod, s.env.Log)
	return nil
}

func otherPortAdvice(board string) string {
	if board == DefaultBoard {
		return "choose another with --zhelper-port"
	}
	return "move the board to another with 'retrowire board' export, remove, add --port and import"
}

// Endpoints implements [host.Service].
func (s *Server) Endpoints() []host.Endpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	var endpoints []host.Endpoint
	for _, b := range s.sorted() {
		if b.listener != nil {
			address := b.listener.Addr()
			endpoints = append(endpoints, host.Endpoint{
				Label:       "zhelper board " + b.name,
				Address:     address,
				Advice:      fmt.Sprintf("In ZHelper 4, connect to %s, port %d.", address.Addr(), address.Port()),
				UsesConsole: true,
			})
		}
	}
	if l := s.boards[DefaultBoard].links; len(endpoints) > 0 {
		endpoints[0].Links = []host.Link{
			{Key: "board_edit", Label: "To play on the default board in a browser", URL: l.to(l.edit)},
			{Key: "board_view", Label: "To watch it", URL: l.to(l.view)},
		}
	}
	return endpoints
}

// Close implements [host.Service].
func (s *Server) Close(ctx context.Context) error {
	s.stopSaving()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	_ = s.save(ctx) // In case the process is killed while players linger.
	s.closeBoards()
	s.openPages.Wait()
	return s.save(ctx)
}

// sorted returns the default board, and then the others by name.
func (s *Server) sorted() []*hostedBoard {
	boards := []*hostedBoard{s.boards[DefaultBoard]}
	for _, name := range slices.Sorted(maps.Keys(s.boards)) {
		if name != DefaultBoard {
			boards = append(boards, s.boards[name])
		}
	}
	return boards
}

// listen serves the board, if the server is to listen at all.
func (s *Server) listen(ctx context.Context, b *hostedBoard) (err error) {
	if s.network == nil {
		return nil
	}
	if b.port != 0 || b.name == DefaultBoard { // Its 0 is a setting, and means any.
		if b.listener, err = s.serveTCP(ctx, b); err != nil {
			return err
		}
	}
	b.stopTimers = host.Background(func(ctx context.Context) { b.runTimers(ctx, s.options) })
	return nil
}

func (s *Server) serveTCP(ctx context.Context, b *hostedBoard) (*transport.Listener, error) {
	return s.network.Serve(ctx, b.port, transport.Protocol{
		Game:        "zhelper",
		NewConn:     zhelper.NewConn,
		Serve:       (&tcpGate{b, s.options.SilenceTimeout, s.options.PacketRate}).serve,
		JoinTimeout: s.options.JoinTimeout,
		WriteGap:    s.options.WriteGap,
		QueueLimit:  s.options.QueueLimit,
		Farewell:    encode(zhelper.NewDisconnect()),
	}, s.env.Log.With("board", b.name))
}

// closeBoards closes them side by side, as each waits a moment for its players.
func (s *Server) closeBoards() {
	var closing sync.WaitGroup
	for _, b := range s.boards {
		closing.Go(b.close)
	}
	closing.Wait()
}

func (b *hostedBoard) close() {
	for _, p := range b.audience() {
		p.end(errClosing)
	}
	if b.stopTimers != nil {
		b.stopTimers()
	}
	if b.listener != nil {
		b.listener.Close()
	}
	b.listener, b.stopTimers = nil, nil
}

func (b *hostedBoard) runTimers(ctx context.Context, options Options) {
	positions, pings := time.Tick(options.PositionPeriod), time.Tick(options.PingPeriod)
	for {
		select {
		case <-positions:
			b.tellPositions()
		case <-pings:
			b.ping()
		case <-ctx.Done():
			return
		}
	}
}

// paceOf returns a time between packets that is surely longer than a queue's.
func paceOf(writeGap time.Duration) time.Duration {
	if writeGap == 0 {
		return time.Millisecond
	}
	return writeGap + max(writeGap/3, 2*transport.RoundPause)
}
