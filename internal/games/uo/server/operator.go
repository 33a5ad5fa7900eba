package server

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"strconv"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/uo"
)

// Routes implements [host.Service].
func (s *Server) Routes(api host.Router) {
	api.Handle("GET /api/uo/cities", httpapi.Action(s.listCities))
}

func (s *Server) listCities(*http.Request) (any, error) {
	type city struct {
		Name string `json:"name"`
		X    int32  `json:"x"`
		Y    int32  `json:"y"`
	}
	cities := []city{}
	if s.listener != nil {
		for _, c := range s.world.Cities() {
			cities = append(cities, city{c.Name, c.X, c.Y})
		}
	}
	return cities, nil
}

func describe(c world.Presence) host.Player {
	p := host.Player{
		ID: strconv.FormatUint(uint64(c.Serial), 10), Name: c.Name, Account: c.Account, Area: terrain.MapName(int(c.Map)),
		Position: &host.Position{X: float32(c.X), Y: float32(c.Y), Z: float32(c.Z)},
	}
	if city := c.NearestCity(); city != "" {
		p.Detail = "near " + city
	}
	return p
}

// serialOf returns 0, which is nobody's, for what is no id.
func serialOf(id string) uo.Serial {
	serial, _ := strconv.ParseUint(id, 10, 32) // One too large gives the largest, which is nobody's either.
	return uo.Serial(serial)
}

// Players implements [host.Service].
func (s *Server) Players() (players []host.Player) {
	if s.listener != nil {
		for _, c := range s.world.Present() {
			players = append(players, describe(c))
		}
	}
	return players
}

// Kick implements [host.Service].
func (s *Server) Kick(id string) (string, error) {
	name, found := s.world.Kick(serialOf(id))
	if !found {
		return "", host.ErrNoPlayer
	}
	return name, nil
}

// Broadcast implements [host.Broadcaster].
func (s *Server) Broadcast(text string) { s.world.Announce(text) }

// Characters implements [host.CharacterKeeper].
func (s *Server) Characters(ctx context.Context) (all []host.Player, err error) {
	err = s.env.Store.Each(ctx, func(row *sql.Rows) error {
		var c world.Presence
		err := row.Scan(&c.Serial, &c.Name, &c.Account, &c.Map, &c.X, &c.Y, &c.Z)
		all = append(all, describe(c))
		return err
	}, "SELECT serial, c.name, a.name, map, x, y, z FROM uo_characters c JOIN accounts a ON a.id = account_id")
	return all, err
}

// SendToStart implements [host.CharacterKeeper].
func (s *Server) SendToStart(ctx context.Context, id string) (name string, err error) {
	s.characters.mu.Lock()
	defer s.characters.mu.Unlock()
	serial := serialOf(id)
	start := s.world.SendToStart(serial)
	err = s.env.Store.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		return tx.QueryRowContext(ctx, "UPDATE uo_characters SET map = ?, x = ?, y = ?, z = ? WHERE serial = ? RETURNING name",
			start.Map, start.X, start.Y, start.Z, serial).Scan(&name)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return "", host.ErrNoPlayer
	}
	return name, err
}

// PlayerCount implements [host.Service].
func (s *Server) PlayerCount() int { return len(s.Players()) }
