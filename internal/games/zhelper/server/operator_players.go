package server

// This file has the operator's actions on the players of a board, and on those who ask to join.

import (
	"errors"
	"net/http"
	"slices"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

func errNoPlayer(b *board) error {
	return httpapi.Errorf(http.StatusNotFound, "board %s has no such player now", b.name)
}

// kick does not wait for the disk, since it must work while that fails.
func (s *Server) kick(b *board, request api.KickRequest) (any, error) {
	if (request.Name == "") == (request.Slot == nil) {
		return nil, httpapi.Errorf(http.StatusBadRequest, "give either the player's name or the slot")
	}
	for _, p := range b.Players() {
		chosen := world.SameName(p.Name, request.Name) || request.Slot != nil && *request.Slot == p.Slot
		if chosen && b.Kick(p.ID) == nil {
			s.audit("kick", p.Name, "from board "+b.name)
			return api.Player{Slot: p.Slot, Name: p.Name}, nil
		}
	}
	return nil, errNoPlayer(b)
}

func (s *Server) removePlayer(b *board, request api.RemovePlayerRequest) (any, error) {
	kept, err := s.removeFrom(b, request.Name, true, operator)
	if err != nil {
		return nil, err
	}
	s.audit("remove player", request.Name, "from board "+b.name+", which is kept in "+kept)
	return api.Replaced{Board: b.name, Kept: kept}, nil
}

// removeFrom takes a player and their progress off a board, and returns the path of its copy.
func (s *Server) removeFrom(b *board, name string, evenIfPresent bool, by world.Person) (kept string, err error) {
	// A mistyped name should not leave a file among the backups.
	if !slices.ContainsFunc(b.Players(), func(p world.PlayerInfo) bool { return world.SameName(p.Name, name) }) {
		return "", errNoPlayer(b)
	}
	kept, err = s.applyDestructive(b, "remove-player", func() error { return b.Remove(name, evenIfPresent, by) })
	if errors.Is(err, world.ErrPresent) || errors.Is(err, world.ErrNoPlayer) {
		err = httpapi.Errorf(http.StatusConflict, "%v", err)
	}
	return kept, err
}

func (s *Server) admit(b *board, request api.Waiter) (any, error) {
	w, err := findWaiter(b, request)
	if err != nil {
		return nil, err
	}
	err = s.apply(b, func() error {
		b.Admit(w.Address)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.audit("admit", w.Name, w.Address.String()+" to board "+b.name)
	return w, nil
}

func (s *Server) refuse(b *board, request api.Waiter) (any, error) {
	w, err := findWaiter(b, request)
	if err != nil {
		return nil, err
	}
	b.Refuse(w.Address)
	s.audit("refuse", w.Name, w.Address.String()+" on board "+b.name)
	return w, nil
}

// findWaiter finds the address of a name. An address that is given need not be waiting.
func findWaiter(b *board, request api.Waiter) (api.Waiter, error) {
	if request.Address.IsValid() {
		return request, nil
	}
	var found api.Waiter
	for _, w := range b.Waiting() {
		if !world.SameName(w.Name, request.Name) {
			continue
		}
		if found.Address.IsValid() && found.Address != w.Address {
			return found, httpapi.Errorf(http.StatusConflict,
				"%q waits at both %s and %s; give the address", w.Name, found.Address, w.Address)
		}
		found = api.Waiter{Name: w.Name, Address: w.Address}
	}
	if !found.Address.IsValid() {
		return found, httpapi.Errorf(http.StatusNotFound, "nobody named %.40q waits to join board %s", request.Name, b.name)
	}
	return found, nil
}
