package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// The limits on one page.
const (
	// requestBurst holds all the marks that a page keeps while it is offline.
	requestBurst  = 600
	minPassLength = 16

	heartbeat = 5 * time.Second
	// pongTimeout is how long a page that has vanished still counts as present.
	pongTimeout = 15 * time.Second
	closeLinger = time.Second
)

func closeWith(code websocket.StatusCode, reason string) error {
	return websocket.CloseError{Code: code, Reason: reason}
}

var (
	errUnknownLink  = closeWith(api.StatusFinal, "this link opens no board; it may have been replaced")
	errLinkReplaced = closeWith(api.StatusFinal, "the host has replaced this link")
	errSuperseded   = closeWith(api.StatusFinal, "the page has connected again")
	errViewFollower = closeWith(api.StatusFinal, "this link is for watching, and following takes the link to play")
	errClosing      = closeWith(websocket.StatusGoingAway, "the board is closing")
	errBehind       = closeWith(websocket.StatusTryAgainLater, "the page fell too far behind")
	errTooFast      = closeWith(websocket.StatusPolicyViolation, "too many messages in a second")
	errNoRequest    = closeWith(websocket.StatusUnsupportedData, "that is not a message of this page")
)

// A page is one WebSocket: that of a browser's tab, or of a follow command.
type page struct {
	conn   *websocket.Conn
	outbox *transport.Outbox
	ctx    context.Context // ends with the reason to close
	end    context.CancelCauseFunc
	// linkBase is that of the links which the page hands out, if not its own address.
	linkBase string
	// heard says that a request has been read since the last heartbeat.
	heard atomic.Bool

	// These are set once, under the server's lock.
	board    *board
	client   *world.Client
	editable bool
	pass     string
}

// SendLatest implements [world.Queue].
func (p *page) SendLatest(key any, news []byte) (replaced bool) {
	if p.ctx.Err() == nil && !p.outbox.Put(key, news) {
		p.end(errBehind)
	}
	return false
}

func (p *page) tell(n world.News) { p.SendLatest(nil, n.Encode()) }

// dismiss closes the page, and takes it off its board without waiting for that.
func (p *page) dismiss(reason error) {
	p.end(reason)
	p.client.Leave()
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	if !s.network.OwnOrigin(r) {
		httpapi.WriteError(w, httpapi.Errorf(http.StatusForbidden,
			"that page is of another origin; behind a proxy, start the server with --public-url"))
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // The origin is checked above.
	if err != nil {
		return // Accept has answered.
	}
	conn.SetReadLimit(int64(s.options.MaxPageMessage))
	p := &page{conn: conn, outbox: transport.NewOutbox(s.options.PageQueueLimit), linkBase: s.network.LinkBaseFor(r)}
	p.ctx, p.end = context.WithCancelCause(context.Background())

	// A call whose context ends cuts the connection, so the close frame gets a head start.
	calls, cut := context.WithCancel(context.Background())
	defer cut()
	context.AfterFunc(p.ctx, func() { time.AfterFunc(closeLinger, cut) })

	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer p.end(nil)
	helpers.Go(func() { p.writeNews(calls) })
	helpers.Go(func() { p.sendHeartbeats(calls, s.env.Clock.Now) })

	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // Package http has written it.
	if err := s.greet(calls, p, remote.Addr()); err != nil {
		p.end(err)
		return
	}
	transport.AdmitRequest(r)
	defer s.release(p)
	p.end(s.readRequests(calls, p, remote))
}

// greet reads the page's hello, and connects it to the board of its link.
func (s *Server) greet(ctx context.Context, p *page, address netip.Addr) error {
	ctx, cancel := context.WithTimeout(ctx, s.options.JoinTimeout)
	defer cancel()
	first, err := p.read(ctx)
	if err != nil {
		return err
	}
	if first.Hello == nil || len(first.Hello.Pass) < minPassLength {
		return errNoRequest
	}
	return s.connect(p, *first.Hello, address)
}

func (s *Server) connect(p *page, hello world.Hello, address netip.Addr) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.board, p.editable = s.boardOf(hello.Secret)
	switch {
	case s.closed:
		return errClosing
	case p.board == nil:
		return errUnknownLink
	case hello.Follower && !p.editable:
		return errViewFollower
	}
	if earlier := s.pageWith(hello.Pass); earlier != nil {
		earlier.dismiss(errSuperseded)
	}
	if p.board.countPages(p.editable) >= s.options.MaxPages {
		reason := fmt.Sprintf("this link is open in %d pages, which is the limit", s.options.MaxPages)
		return closeWith(websocket.StatusTryAgainLater, reason)
	}
	connect := p.board.ConnectPage
	if hello.Follower {
		connect = p.board.ConnectFollower
	}
	p.pass, p.client = hello.Pass, connect(p, address, s.welcomeFor(p))
	p.board.pages = append(p.board.pages, p)
	s.openPages.Add(1)
	return nil
}

// countPages counts those that are open by one of the two links.
func (b *board) countPages(editable bool) (count int) {
	for _, p := range b.pages {
		if p.editable == editable && p.ctx.Err() == nil {
			count++
		}
	}
	return count
}

// release undoes [Server.connect].
func (s *Server) release(p *page) {
	defer s.openPages.Done()
	p.client.Leave()
	s.mu.Lock()
	defer s.mu.Unlock()
	p.board.pages = slices.DeleteFunc(p.board.pages, func(other *page) bool { return other == p })
}

func (p *page) read(ctx context.Context) (r world.Request, err error) {
	_, text, err := p.conn.Read(ctx)
	if err == nil && json.Unmarshal(text, &r) != nil {
		err = errNoRequest
	}
	return r, err
}

// readRequests returns why the page is to close.
func (s *Server) readRequests(ctx context.Context, p *page, remote netip.AddrPort) error {
	allowance := rate.NewLimiter(rate.Limit(s.options.PageRate), requestBurst)
	for {
		r, err := p.read(ctx)
		switch {
		case err != nil:
			return err
		case p.ctx.Err() != nil:
			return context.Cause(p.ctx)
		case !allowance.Allow():
			return errTooFast
		case p.client.Request(r) != nil:
			return errNoRequest
		}
		if r.Join != nil {
			s.logJoin(p, remote)
		}
		p.heard.Store(true)
		keepPace(p.ctx, p.client)
	}
}

func (s *Server) logJoin(p *page, remote netip.AddrPort) {
	if who, joined := p.client.Player(); joined {
		s.pageLog.Info("joined by the link", "board", p.board.name, "player", who.Name, "client", remote)
	}
}

// writeNews sends all the news that has gathered as one message, and in the end the reason
// for the close.
func (p *page) writeNews(ctx context.Context) {
	for p.ctx.Err() == nil {
		if items := p.outbox.Take(p.ctx.Done()); len(items) > 0 {
			items[0] = '[' // It takes the place of the first comma.
			if err := p.conn.Write(ctx, websocket.MessageText, append(items, ']')); err != nil {
				p.end(err)
			}
		}
	}
	if reason, ok := errors.AsType[websocket.CloseError](context.Cause(p.ctx)); ok {
		_ = p.conn.Close(reason.Code, reason.Reason)
	}
	_ = p.conn.CloseNow()
}

// sendHeartbeats lets each end notice that the other has gone. A script cannot see pings, so
// the page is told the time.
func (p *page) sendHeartbeats(ctx context.Context, now func() time.Time) {
	for ticks := time.Tick(heartbeat); ; {
		select {
		case <-ticks:
		case <-p.ctx.Done():
			return
		}
		p.tell(world.News{Time: now().UnixMilli()})
		// The answer to a ping would have to wait behind requests that are being read at the board's pace.
		if p.heard.Swap(false) {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, pongTimeout)
		if err := p.conn.Ping(ctx); err != nil {
			p.end(err)
		}
		cancel()
	}
}
