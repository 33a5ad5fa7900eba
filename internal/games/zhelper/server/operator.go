package server

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// Route is where the operator API has the boards.
const Route = "/api/zhelper/boards"

// BoardInfo describes a board to the operator.
type BoardInfo struct {
	Name     string       `json:"name"`
	Port     int          `json:"port"`              // 0 for a board that only browsers reach
	Address  string       `json:"address,omitempty"` // while it is being served
	Players  []PlayerInfo `json:"players"`
	Locked   bool         `json:"locked"`
	EditLink string       `json:"edit_link"`
	ViewLink string       `json:"view_link"`
}

// PlayerInfo describes a player to the operator.
type PlayerInfo struct {
	Slot int    `json:"slot"`
	Name string `json:"name"`
}

// An AddRequest asks for a new board.
type AddRequest struct {
	Name   string `json:"name"`
	Port   int    `json:"port,omitempty"` // without it, the server chooses
	NoPort bool   `json:"no_port,omitempty"`
}

// A KickRequest names a player in one of two ways.
type KickRequest struct {
	Name string `json:"name,omitempty"`
	Slot *int   `json:"slot,omitempty"`
}

// Replaced says where a board's former contents are.
type Replaced struct {
	Board string `json:"board"`
	Kept  string `json:"kept"` // the path of a file that can be imported
}

// operator is who the feed says did what this file does.
var operator = person{Name: "Host"}

var validName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_-]{0,31}$`)

// CheckName refuses what cannot be a board's name. Letter case does not count.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return httpapi.Errorf(http.StatusBadRequest,
			"%.40q cannot name a board; use up to 32 of a-z, 0-9, - and _, with a letter or digit first", name)
	}
	return nil
}

// Routes implements [host.Service].
func (s *Server) Routes(api host.Router) {
	api.Handle("GET "+Route, httpapi.Action(s.list))
	api.Handle("POST "+Route, httpapi.Action(s.add))
	api.Handle("DELETE "+Route+"/{board}", httpapi.Action(s.remove))
	api.Handle("POST "+Route+"/{board}/reset", httpapi.Action(s.reset))
	api.Handle("POST "+Route+"/{board}/kick", httpapi.Action(s.kick))
	api.Handle("POST "+Route+"/{board}/links", httpapi.Action(s.replaceLinks))
	api.Handle("PUT "+Route+"/{board}/lock", httpapi.Action(s.lock))
	api.Handle("DELETE "+Route+"/{board}/lock", httpapi.Action(s.lock))
	api.Handle("GET "+Route+"/{board}/export", httpapi.Action(s.export))
	api.Handle("POST "+Route+"/{board}/import", httpapi.Action(s.importFile))
}

func (s *Server) list(*http.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []BoardInfo
	for _, b := range s.sorted() {
		list = append(list, b.info())
	}
	return list, nil
}

func (b *hostedBoard) info() BoardInfo {
	info := BoardInfo{Name: b.name, Port: b.port, Players: []PlayerInfo{}, EditLink: b.links.to(b.links.edit), ViewLink: b.links.to(b.links.view)}
	b.mu.Lock()
	info.Locked = b.locked
	b.mu.Unlock()
	if b.listener != nil {
		info.Port, info.Address = int(b.listener.Addr().Port()), b.listener.Addr().String()
	}
	for _, seat := range b.seats() {
		info.Players = append(info.Players, seat.PlayerInfo)
	}
	return info
}

func (s *Server) add(r *http.Request) (any, error) {
	var request AddRequest
	if err := httpapi.ReadJSON(r, &request); err != nil {
		return nil, err
	}
	if err := CheckName(request.Name); err != nil {
		return nil, err
	}
	if request.Port < 0 || request.Port > math.MaxUint16 {
		return nil, httpapi.Errorf(http.StatusBadRequest, "a port is from 1 to %d", math.MaxUint16)
	}
	if request.NoPort && request.Port != 0 {
		return nil, httpapi.Errorf(http.StatusBadRequest, "give a port or ask for none, but not both")
	}
	b := s.newHostedBoard(strings.ToLower(request.Name), emptyContents())

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.boards[b.name] != nil {
		return nil, httpapi.Errorf(http.StatusConflict, "there is a board named %s already; choose another name, or reset that one", b.name)
	}
	b.links = newLinks(s.boards[DefaultBoard].links.base)
	if err := s.assignPort(r.Context(), b, request); err != nil {
		return nil, httpapi.Errorf(http.StatusConflict, "%v", transport.AdvisePort(err, "choose another with --port"))
	}
	if err := s.write(r.Context(), b); err != nil {
		b.close()
		return nil, fmt.Errorf("cannot save the new board: %w", err)
	}
	s.boards[b.name] = b
	s.env.Log.Info("added a board", "board", b.name, "port", b.info().Port)
	return b.info(), nil
}

// assignPort has b listen on the wanted port, on none, or on the first free one
// after the default board's.
func (s *Server) assignPort(ctx context.Context, b *hostedBoard, request AddRequest) error {
	if request.NoPort {
		return s.listen(ctx, b)
	}
	owners := make(map[int]string)
	for _, other := range s.boards {
		owners[other.port] = other.name
	}
	if wanted := request.Port; wanted != 0 {
		if owner := owners[wanted]; owner != "" {
			return fmt.Errorf("port %d belongs to board %s; choose another with --port", wanted, owner)
		}
		b.port = wanted
		return s.listen(ctx, b)
	}
	const firstUnprivileged = 1024
	for b.port = max(s.boards[DefaultBoard].port+1, firstUnprivileged); b.port <= math.MaxUint16; b.port++ {
		if owners[b.port] != "" {
			continue
		}
		if err := s.listen(ctx, b); !errors.Is(err, transport.ErrPortInUse) {
			return err
		}
	}
	return errors.New("no port after the default board's is free; choose one with --port")
}

func (s *Server) remove(r *http.Request) (any, error) {
	if strings.EqualFold(r.PathValue("board"), DefaultBoard) {
		return nil, httpapi.Errorf(http.StatusConflict, "the default board cannot be removed; empty it with 'retrowire board reset'")
	}
	var removed *hostedBoard
	result, err := s.supersede(r, "remove", func(b *hostedBoard) error {
		if err := s.erase(r.Context(), b.name); err != nil {
			return err
		}
		delete(s.boards, b.name)
		removed = b
		return nil
	})
	if removed != nil {
		removed.close() // Not under s.mu: saving must not wait for its players.
	}
	return result, err
}

func (s *Server) reset(r *http.Request) (any, error) {
	return s.supersede(r, "reset", func(b *hostedBoard) error {
		b.reset(operator)
		return s.save(r.Context())
	})
}

func (s *Server) importFile(r *http.Request) (any, error) {
	imported, err := readImport(r)
	if err != nil {
		return nil, err
	}
	return s.supersede(r, "import", func(b *hostedBoard) error {
		b.replace(imported, "import", operator)
		return s.save(r.Context())
	})
}

func readImport(r *http.Request) (contents, error) {
	imported, err := parseFile(r.Body)
	if err != nil {
		err = httpapi.Errorf(http.StatusBadRequest, "cannot import the file, and the board is as it was: %v", err)
	}
	return imported, err
}

func (s *Server) lock(r *http.Request) (any, error) {
	return s.change(r, func(b *hostedBoard) { b.setLocked(r.Method == http.MethodPut) })
}

// change runs an action on a board's settings, and saves them.
func (s *Server) change(r *http.Request, act func(*hostedBoard)) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b, err := s.find(r)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(r.Context(), b); err != nil {
		return nil, err
	}
	act(b)
	b.unsaved.Store(true)
	return b.info(), s.save(r.Context())
}

// supersede runs an action that does away with a board's contents, once they are
// safe in a file.
func (s *Server) supersede(r *http.Request, action string, act func(*hostedBoard) error) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b, err := s.find(r)
	if err != nil {
		return nil, err
	}
	kept, err := s.keep(r.Context(), b, action)
	if err != nil {
		return nil, err
	}
	if err := act(b); err != nil {
		return nil, err
	}
	s.env.Log.Info("the operator acted on a board", "action", action, "board", b.name, "kept", kept)
	return Replaced{Board: b.name, Kept: kept}, nil
}

func (s *Server) export(r *http.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b, err := s.find(r)
	if err != nil {
		return nil, err
	}
	c := b.snapshot()
	return fileOf(&c), nil
}

func (s *Server) kick(r *http.Request) (any, error) {
	var request KickRequest
	if err := httpapi.ReadJSON(r, &request); err != nil {
		return nil, err
	}
	if (request.Name == "") == (request.Slot == nil) {
		return nil, httpapi.Errorf(http.StatusBadRequest, "give either the player's name or the slot")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	b, err := s.find(r)
	if err != nil {
		return nil, err
	}
	matches := slices.DeleteFunc(b.seats(), func(seat seat) bool { return !request.matches(seat.PlayerInfo) })
	switch len(matches) {
	case 0:
		return nil, httpapi.Errorf(http.StatusNotFound, "board %s has no such player; 'retrowire board list' shows who is there", b.name)
	case 1:
		b.kick(matches[0].player)
		return matches[0].PlayerInfo, nil
	}
	return nil, httpapi.Errorf(http.StatusConflict, "%d players are named %q; choose one with --slot", len(matches), request.Name)
}

func (k KickRequest) matches(p PlayerInfo) bool {
	if k.Slot != nil {
		return *k.Slot == p.Slot
	}
	return strings.EqualFold(k.Name, p.Name)
}

// find returns the board that the route names.
func (s *Server) find(r *http.Request) (*hostedBoard, error) {
	name := r.PathValue("board")
	if b := s.boards[strings.ToLower(name)]; b != nil {
		return b, nil
	}
	return nil, httpapi.Errorf(http.StatusNotFound,
		"there is no board %.40q; 'retrowire board list' shows the boards, and 'retrowire board add' makes one", name)
}
