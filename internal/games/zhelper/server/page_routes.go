package server

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/server/console/pages"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

const pageRoute = "/board"

// Each replacement leaves a file among the backups and sends everyone a sync, so
// players get only so many.
const (
	replacementBurst = 10
	replacementGap   = time.Minute
)

// pageRoutes adds the tracker, and what it asks for beside its socket.
func (s *Server) pageRoutes(public host.Router) {
	s.pageLog = s.network.LimitLog(s.env.Log)
	public.Handle("GET "+pageRoute, pages.Page("board", "Zelda 1 tracker"))
	public.HandleFunc("GET "+pageRoute+"/socket", s.servePage)
	public.Handle("POST "+pageRoute+"/export", httpapi.Action(s.exportForPage))
	public.Handle("POST "+pageRoute+"/import", httpapi.Action(s.importForPage))
	public.Handle("POST "+pageRoute+"/reset", s.forPlayer(func(r *http.Request, b *hostedBoard, by person) error {
		return s.replaceForPlayer(r, b, "reset", func() { b.reset(by) })
	}))
	public.Handle("POST "+pageRoute+"/restore", s.forPlayer(s.restoreForPlayer))
	for _, method := range []string{http.MethodPut, http.MethodDelete} {
		public.Handle(method+" "+pageRoute+"/lock", s.forPlayer(func(r *http.Request, b *hostedBoard, _ person) error {
			if err := s.prepare(r.Context(), b); err != nil {
				return err
			}
			b.setLocked(r.Method == http.MethodPut)
			return s.save(r.Context())
		}))
	}
}

// caller returns the page whose pass the request bears. The caller holds s.mu.
func (s *Server) caller(r *http.Request) (*page, error) {
	if p := s.pageWith(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); p != nil {
		return p, nil
	}
	return nil, httpapi.Errorf(http.StatusForbidden, "the page is not connected to a board")
}

func (s *Server) pageWith(pass string) *page {
	for _, b := range s.boards {
		for _, p := range b.audience() {
			if sameSecret(pass, p.pass) && p.ctx.Err() == nil {
				return p
			}
		}
	}
	return nil
}

// forPlayer guards an action that takes a seat, and not only the edit link: else
// someone who is locked out could undo the lock.
func (s *Server) forPlayer(act func(r *http.Request, b *hostedBoard, by person) error) httpapi.Action {
	return func(r *http.Request) (any, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		p, err := s.caller(r)
		if err != nil {
			return nil, err
		}
		by, seated := p.board.seatOf(p)
		if !seated {
			return nil, httpapi.Errorf(http.StatusForbidden, "%v", errNotSeated)
		}
		err = act(r, p.board, by)
		if err != nil && !errors.As(err, new(*httpapi.Error)) { // It may name the host's folders.
			s.pageLog.Error("a player's action failed", "board", p.board.name, "err", err)
			err = errors.New("the server cannot write to its disk; its log says more")
		}
		return struct{}{}, err
	}
}

func (s *Server) exportForPage(r *http.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.caller(r)
	if err != nil {
		return nil, err
	}
	c := p.board.snapshot()
	return fileOf(&c), nil
}

// importForPage reads the file without s.mu, which a slow upload must not hold,
// and only from a player.
func (s *Server) importForPage(r *http.Request) (any, error) {
	if _, err := s.forPlayer(func(*http.Request, *hostedBoard, person) error { return nil })(r); err != nil {
		return nil, err
	}
	imported, err := readImport(r)
	if err != nil {
		return nil, err
	}
	return s.forPlayer(func(r *http.Request, b *hostedBoard, by person) error {
		return s.replaceForPlayer(r, b, "import", func() { b.replace(imported, "import", by) })
	})(r)
}

func (s *Server) restoreForPlayer(r *http.Request, b *hostedBoard, by person) error {
	previous := b.superseded()
	if previous == nil {
		return httpapi.Errorf(http.StatusConflict, "the server has restarted since; its host has the old board among the backups")
	}
	return s.replaceForPlayer(r, b, "restore", func() { b.replace(*previous, "restore", by) })
}

func (s *Server) replaceForPlayer(r *http.Request, b *hostedBoard, action string, replace func()) error {
	if !b.replacements.Allow() {
		return httpapi.Errorf(http.StatusTooManyRequests, "the board has been replaced too often; try again in a minute")
	}
	kept, err := s.keep(r.Context(), b, action)
	if err != nil {
		return err
	}
	replace()
	s.env.Log.Info("a player acted on a board", "action", action, "board", b.name, "kept", kept)
	return s.save(r.Context())
}
