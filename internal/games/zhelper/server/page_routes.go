package server

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/server/console/pages"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// Each replacement leaves a file among the backups and sends everyone a sync, so
// players get only so many.
const (
	replacementBurst = 10
	replacementGap   = time.Minute
)

// pageRoutes adds the tracker, and what it asks for beside its socket.
func (s *Server) pageRoutes(public host.Router) {
	const page = api.PageRoute
	public.Handle("GET "+page, pages.Page("board", "Zelda 1 tracker"))
	public.HandleFunc("GET "+api.SocketRoute, s.servePage)
	public.Handle("POST "+page+"/export", httpapi.Action(s.exportForPage))
	public.Handle("POST "+page+"/import", httpapi.Action(s.importForPage))
	public.Handle("POST "+page+"/reset", s.forPlayer(func(b *board, by world.Person) error {
		return s.replaceForPlayer(b, "reset", by, func() { b.Reset(by) })
	}))
	public.Handle("POST "+page+"/restore", s.forPlayer(s.restoreForPlayer))
	public.Handle("POST "+page+"/remove-player", httpapi.Action(s.removeForPlayer))
	public.Handle("PUT "+page+"/lock", s.lockForPlayer(true))
	public.Handle("DELETE "+page+"/lock", s.lockForPlayer(false))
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
		for _, p := range b.pages {
			if sameSecret(pass, p.pass) && p.ctx.Err() == nil {
				return p
			}
		}
	}
	return nil
}

// forPlayer guards an action that only a player who has joined may take. If the edit link
// were enough, someone who is locked out could undo the lock.
func (s *Server) forPlayer(act func(b *board, by world.Person) error) httpapi.Action {
	return func(r *http.Request) (any, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		p, err := s.caller(r)
		if err != nil {
			return nil, err
		}
		by, joined := p.client.Player()
		if !joined {
			return nil, httpapi.Errorf(http.StatusForbidden, "%v", world.ErrNotJoined)
		}
		err = act(p.board, by)
		if err != nil && !errors.As(err, new(*httpapi.Error)) { // It may name the host's folders.
			s.pageLog.Error("a player's action failed", "board", p.board.name, "err", err)
			err = errors.New("the server cannot write to its disk, so nothing was done; its log says more")
		}
		return struct{}{}, err
	}
}

func (s *Server) lockForPlayer(locked bool) httpapi.Action {
	return s.forPlayer(func(b *board, _ world.Person) error {
		return s.apply(b, func() error {
			b.SetLocked(locked)
			return nil
		})
	})
}

func (s *Server) exportForPage(r *http.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.caller(r)
	if err != nil {
		return nil, err
	}
	return p.board.Export(), nil
}

// importForPage reads the file only from a player, and without s.mu, which a slow upload must not hold.
func (s *Server) importForPage(r *http.Request) (any, error) {
	if _, err := s.forPlayer(func(*board, world.Person) error { return nil })(r); err != nil {
		return nil, err
	}
	imported, err := readImport(r)
	if err != nil {
		return nil, err
	}
	return s.forPlayer(func(b *board, by world.Person) error {
		return s.replaceForPlayer(b, "import", by, func() { b.Import(imported, by) })
	})(r)
}

func (s *Server) restoreForPlayer(b *board, by world.Person) error {
	previous, found := b.Previous()
	if !found {
		return httpapi.Errorf(http.StatusConflict,
			"the server has restarted since; its host has the old board among the backups")
	}
	return s.replaceForPlayer(b, "restore", by, func() { b.Restore(previous, by) })
}

func (s *Server) removeForPlayer(r *http.Request) (any, error) {
	var request api.RemovePlayerRequest
	if err := httpapi.ReadJSON(r, &request); err != nil {
		return nil, err
	}
	return s.forPlayer(func(b *board, by world.Person) error {
		return s.limitReplacement(b, "remove-player", by, func() (string, error) {
			return s.removeFrom(b, request.Name, false, by)
		})
	})(r)
}

func (s *Server) replaceForPlayer(b *board, action string, by world.Person, replace func()) error {
	return s.limitReplacement(b, action, by, func() (string, error) {
		return s.applyDestructive(b, action, func() error {
			replace()
			return nil
		})
	})
}

// limitReplacement runs and logs a player's action that leaves a file among the backups.
func (s *Server) limitReplacement(b *board, action string, by world.Person, act func() (kept string, err error)) error {
	if !b.replacements.AllowN(s.env.Clock.Now(), 1) {
		return httpapi.Errorf(http.StatusTooManyRequests, "the board has been replaced too often; try again in a minute")
	}
	kept, err := act()
	if err == nil {
		s.env.Log.Info("a player acted on a board", "action", action, "board", b.name, "player", by.Name, "kept", kept)
	}
	return err
}
