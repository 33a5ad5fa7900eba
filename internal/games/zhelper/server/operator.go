package server

// This file has the operator's routes, and the actions on whole boards.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// operator is who the feed names for the operator's actions.
var operator = world.Person{Name: "Host"}

// Routes implements [host.Service].
func (s *Server) Routes(router host.Router) {
	const one = api.Route + "/{board}"
	router.Handle("GET "+api.Route, httpapi.Action(s.list))
	router.Handle("POST "+api.Route, httpapi.Action(s.add))
	router.Handle("DELETE "+one, httpapi.Action(s.remove))
	router.Handle("POST "+one+"/reset", s.onBoard(s.reset))
	router.Handle("GET "+one+"/export", s.onBoard(func(b *board) (any, error) { return b.Export(), nil }))
	router.Handle("POST "+one+"/import", httpapi.Action(s.importFile))
	router.Handle("POST "+one+"/links", withBody(s, s.replaceLinks))
	router.Handle("PUT "+one+"/lock", s.setting("lock", func(b *board) { b.SetLocked(true) }))
	router.Handle("DELETE "+one+"/lock", s.setting("unlock", func(b *board) { b.SetLocked(false) }))
	router.Handle("PUT "+one+"/open", s.setting("open", func(b *board) { b.SetOpen(true) }))
	router.Handle("DELETE "+one+"/open", s.setting("close", func(b *board) { b.SetOpen(false) }))
	router.Handle("POST "+one+"/admit", withBody(s, s.admit))
	router.Handle("POST "+one+"/refuse", withBody(s, s.refuse))
	router.Handle("POST "+one+"/kick", withBody(s, s.kick))
	router.Handle("POST "+one+"/remove-player", withBody(s, s.removePlayer))
}

// onBoard runs an action under s.mu, on the board that the route names.
func (s *Server) onBoard(act func(*board) (any, error)) httpapi.Action {
	return func(r *http.Request) (any, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		name := r.PathValue("board")
		b := s.boards[strings.ToLower(name)]
		if b == nil {
			return nil, httpapi.Errorf(http.StatusNotFound, "there is no board %.40q", name)
		}
		return act(b)
	}
}

// withBody is [Server.onBoard] for an action that takes JSON. It reads that before it takes the lock.
func withBody[T any](s *Server, act func(*board, T) (any, error)) httpapi.Action {
	return func(r *http.Request) (any, error) {
		var request T
		if err := httpapi.ReadJSON(r, &request); err != nil {
			return nil, err
		}
		return s.onBoard(func(b *board) (any, error) { return act(b, request) })(r)
	}
}

func (s *Server) setting(action string, change func(*board)) httpapi.Action {
	return s.onBoard(func(b *board) (any, error) { return s.configure(b, action, func() { change(b) }) })
}

// configure changes a board's settings, and answers with the board.
func (s *Server) configure(b *board, action string, change func()) (any, error) {
	err := s.apply(b, func() error {
		change()
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.audit(action, b.name, "")
	return b.describe(), nil
}

// replace runs an action that does away with some of a board's contents, and answers with
// where they are kept.
func (s *Server) replace(b *board, action string, change func()) (any, error) {
	kept, err := s.applyDestructive(b, action, func() error {
		change()
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.audit(action, b.name, "kept in "+kept)
	return api.Replaced{Board: b.name, Kept: kept}, nil
}

// audit adds a line to the admins' log.
func (s *Server) audit(action, target, detail string) {
	entry := account.AuditEntry{Admin: account.Operator, Action: "zhelper " + action, Target: target, Detail: detail}
	s.env.Accounts.Record(entry)
}

func (s *Server) list(*http.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []api.Board
	for _, b := range s.sorted() {
		list = append(list, b.describe())
	}
	return list, nil
}

func (b *board) describe() api.Board {
	info := api.Board{
		Name: b.name, Port: b.port, Players: []api.Player{},
		EditLink: b.links.to(b.links.edit), ViewLink: b.links.to(b.links.view),
	}
	info.Locked, info.Open = b.Access()
	if b.listener != nil {
		info.Port, info.Address = int(b.listener.Addr().Port()), b.listener.Addr().String()
	}
	for _, p := range b.Players() {
		if p.Present {
			info.Players = append(info.Players, api.Player{Slot: p.Slot, Name: p.Name})
		} else {
			info.Away = append(info.Away, p.Name)
		}
	}
	for _, w := range b.Waiting() {
		info.Waiting = append(info.Waiting, api.Waiter{Name: w.Name, Address: w.Address})
	}
	return info
}

func (s *Server) add(r *http.Request) (any, error) {
	var request api.AddRequest
	if err := httpapi.ReadJSON(r, &request); err != nil {
		return nil, err
	}
	if err := checkAddRequest(request); err != nil {
		return nil, httpapi.Errorf(http.StatusBadRequest, "%v", err)
	}
	b := newBoard(strings.ToLower(request.Name), world.New(s.worldConfig()))

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.boards[b.name] != nil {
		return nil, httpapi.Errorf(http.StatusConflict,
			"there is a board named %s already; choose another name, or reset that one", b.name)
	}
	b.links = newLinks(s.boards[api.DefaultBoard].links.base)
	if !request.NoPort {
		if err := s.assignPort(r.Context(), b, request.Port); err != nil {
			return nil, httpapi.Errorf(http.StatusConflict, "%v", transport.AdvisePort(err, "choose another port"))
		}
	}
	if err := s.write(b); err != nil {
		b.closePort()
		return nil, err
	}
	s.boards[b.name] = b
	s.audit("add board", b.name, "")
	return b.describe(), nil
}

func checkAddRequest(request api.AddRequest) error {
	switch {
	case request.Port < 0 || request.Port > math.MaxUint16:
		return fmt.Errorf("a port is from 1 to %d", math.MaxUint16)
	case request.NoPort && request.Port != 0:
		return errors.New("give a port or ask for none, but not both")
	}
	return api.CheckName(request.Name)
}

// assignPort gives b the wanted port or, for 0, the first free one after the default board's.
func (s *Server) assignPort(ctx context.Context, b *board, wanted int) error {
	owners := make(map[int]string)
	for _, other := range s.boards {
		owners[other.port] = other.name
	}
	take := func(port int) error {
		b.port = port
		if s.network == nil {
			return nil
		}
		return s.openPort(ctx, b)
	}
	if wanted != 0 {
		if owner := owners[wanted]; owner != "" {
			return fmt.Errorf("port %d belongs to board %s; choose another port", wanted, owner)
		}
		return take(wanted)
	}
	const firstUnprivileged = 1024
	after := cmp.Or(s.boards[api.DefaultBoard].port, zhelper.DefaultPort)
	for port := max(after+1, firstUnprivileged); port <= math.MaxUint16; port++ {
		if owners[port] != "" {
			continue
		}
		if err := take(port); !errors.Is(err, transport.ErrPortInUse) {
			return err
		}
	}
	return errors.New("no port after the default board's is free; choose one")
}

func (s *Server) remove(r *http.Request) (any, error) {
	var removed *board
	result, err := s.onBoard(func(b *board) (any, error) {
		if b.name == api.DefaultBoard {
			return nil, httpapi.Errorf(http.StatusConflict, "the default board cannot be removed; reset it to empty it")
		}
		kept, err := s.keepCopy(b, "remove")
		if err != nil {
			return nil, err
		}
		if err := s.erase(b.name); err != nil {
			return nil, err
		}
		delete(s.boards, b.name)
		b.stop()
		removed = b
		s.audit("remove board", b.name, "kept in "+kept)
		return api.Replaced{Board: b.name, Kept: kept}, nil
	})(r)
	if removed != nil {
		removed.closePort() // It waits for the clients, and saving must not wait with it.
	}
	return result, err
}

func (s *Server) reset(b *board) (any, error) {
	return s.replace(b, "reset", func() { b.Reset(operator) })
}

func (s *Server) importFile(r *http.Request) (any, error) {
	imported, err := readImport(r)
	if err != nil {
		return nil, err
	}
	return s.onBoard(func(b *board) (any, error) {
		return s.replace(b, "import", func() { b.Import(imported, operator) })
	})(r)
}

func readImport(r *http.Request) (world.Contents, error) {
	imported, err := world.ParseFile(r.Body)
	if err != nil {
		err = httpapi.Errorf(http.StatusBadRequest, "cannot import the file, and the board is as it was: %v", err)
	}
	return imported, err
}
