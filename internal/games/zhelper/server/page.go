package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// The limits on one page. A burst holds all the marks that a page keeps while it
// is offline.
const (
	requestBurst  = 600
	minPassLength = 16

	heartbeat = 5 * time.Second
	// pongPatience is how long a page that has vanished keeps its slot.
	pongPatience = 15 * time.Second
	closeLinger  = time.Second
)

// statusFinal closes a page that should not come back by itself.
const statusFinal websocket.StatusCode = 4000

var (
	errUnknownLink  = websocket.CloseError{Code: statusFinal, Reason: "this link opens no board; it may have been replaced"}
	errLinkReplaced = websocket.CloseError{Code: statusFinal, Reason: "the host has replaced this link"}
	errSuperseded   = websocket.CloseError{Code: statusFinal, Reason: "the page has connected again"}
	errClosing      = websocket.CloseError{Code: websocket.StatusGoingAway, Reason: "the board is closing"}
	errBehind       = websocket.CloseError{Code: websocket.StatusTryAgainLater, Reason: "the page fell too far behind"}
	errTooFast      = websocket.CloseError{Code: websocket.StatusPolicyViolation, Reason: "too many messages in a second"}
	errNoRequest    = websocket.CloseError{Code: websocket.StatusUnsupportedData, Reason: "that is not a message of this page"}

	errViewOnly = errors.New("this link is for watching")
)

// A page is one browser tab. It watches a board, and may also be a [player].
type page struct {
	conn   *websocket.Conn
	outbox *transport.Outbox
	log    *slog.Logger
	ctx    context.Context // ends with the reason to close
	end    context.CancelCauseFunc

	// These are set once, before the board knows of the page.
	board    *hostedBoard
	editable bool
	pass     string
}

// SendLatest implements [player]. A page has no use for packets: the board shows
// it the same things as news.
func (p *page) SendLatest(any, []byte) (replaced bool) { return false }

// Close implements [player]. The page loses its seat, and goes on watching.
func (p *page) Close(reason error) {
	p.tell(news{Seat: &seating{Slot: zhelper.Nobody, Refusal: reason.Error()}})
}

func (p *page) tell(n news) { p.queue(nil, n.encode()) }

func (p *page) queue(key any, text []byte) {
	if p.ctx.Err() == nil && !p.outbox.Put(key, text) {
		p.end(errBehind)
	}
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	if !s.network.OwnOrigin(r) {
		httpapi.WriteError(w, httpapi.Errorf(http.StatusForbidden, "that page is of another origin; behind a proxy, start the server with --public-url"))
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // The origin has been checked.
	if err != nil {
		return // Accept has answered.
	}
	conn.SetReadLimit(int64(s.options.MaxPageMessage))
	p := &page{conn: conn, outbox: transport.NewOutbox(s.options.PageQueueLimit), log: s.pageLog.With("client", r.RemoteAddr)}
	p.ctx, p.end = context.WithCancelCause(context.Background())

	// A call whose context ends cuts the connection, so the close frame gets a head start.
	calls, cut := context.WithCancel(context.Background())
	defer cut()
	context.AfterFunc(p.ctx, func() { time.AfterFunc(closeLinger, cut) })

	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer p.end(nil)
	helpers.Go(func() { p.write(calls) })
	helpers.Go(func() { p.beat(calls) })
	if err := s.greet(calls, p); err != nil {
		p.end(err)
		return
	}
	transport.AdmitRequest(r)
	defer s.openPages.Done()
	defer p.board.release(p)
	p.end(p.listen(calls, s.options.PageRate))
}

// greet reads the page's hello, and admits it to the board of its link.
func (s *Server) greet(ctx context.Context, p *page) error {
	ctx, cancel := context.WithTimeout(ctx, s.options.JoinTimeout)
	defer cancel()
	first, err := p.read(ctx)
	if err != nil {
		return err
	}
	if first.Hello == nil || len(first.Hello.Pass) < minPassLength {
		return errNoRequest
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosing
	}
	if p.board, p.editable = s.boardOf(first.Hello.Secret); p.board == nil {
		return errUnknownLink
	}
	if earlier := s.pageWith(first.Hello.Pass); earlier != nil {
		earlier.end(errSuperseded)
		earlier.board.release(earlier)
	}
	p.pass = first.Hello.Pass
	if err := p.board.admit(p, s.welcomeFor(p), s.options.MaxPages); err != nil {
		return websocket.CloseError{Code: websocket.StatusTryAgainLater, Reason: err.Error()}
	}
	s.openPages.Add(1)
	return nil
}

func (p *page) read(ctx context.Context) (r request, err error) {
	_, text, err := p.conn.Read(ctx)
	if err == nil && json.Unmarshal(text, &r) != nil {
		err = errNoRequest
	}
	return r, err
}

// listen returns why the page is to close.
func (p *page) listen(ctx context.Context, perSecond int) error {
	allowance := rate.NewLimiter(rate.Limit(perSecond), requestBurst)
	for {
		r, err := p.read(ctx)
		switch {
		case err != nil:
			return err
		case p.ctx.Err() != nil:
			return context.Cause(p.ctx)
		case !allowance.Allow():
			return errTooFast
		case r.Join != nil:
			p.join(*r.Join)
		case r.Mark != nil:
			p.mark(*r.Mark)
		default:
			return errNoRequest
		}
	}
}

func (p *page) join(who person) {
	if !p.editable {
		p.Close(errViewOnly)
		return
	}
	_, wasSeated := p.board.seatOf(p)
	joined, err := p.board.join(p, zhelper.Player{Name: who.Name, Color: who.Color})
	if err != nil {
		p.Close(err)
		return
	}
	p.tell(news{Seat: &seating{Slot: joined.Slot, Name: joined.Name}})
	if !wasSeated {
		p.log.Info("joined in a browser", "board", p.board.name, "player", joined.Name, "slot", joined.Slot)
	}
}

func (p *page) mark(m mark) {
	queued, err := p.board.mark(p, m)
	result := answer{ID: m.ID}
	if err != nil {
		result.Refusal = err.Error()
	}
	p.tell(news{Answer: &result})
	if queued {
		_ = p.board.pace.Wait(p.ctx) // It fails only as the page closes.
	}
}

// write sends all the news that has gathered as one message, and in the end the
// reason for the close.
func (p *page) write(ctx context.Context) {
	for p.ctx.Err() == nil {
		if items := p.outbox.Take(p.ctx.Done()); len(items) > 0 {
			items[0] = '[' // in the place of the first comma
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

// beat lets each end notice that the other has gone. A script cannot see pings,
// so the page is told the time.
func (p *page) beat(ctx context.Context) {
	for ticks := time.Tick(heartbeat); ; {
		select {
		case <-ticks:
			p.tell(news{Time: time.Now().UnixMilli()})
			ctx, cancel := context.WithTimeout(ctx, pongPatience)
			if err := p.conn.Ping(ctx); err != nil {
				p.end(err)
			}
			cancel()
		case <-p.ctx.Done():
			return
		}
	}
}
