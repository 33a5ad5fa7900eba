package server

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/retrowire/retrowire/internal/games/uo/server/db"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/protocol/uo"
)

// Routes implements [host.Service].
func (s *Server) Routes(api host.Router) {
	api.Handle("GET /api/uo/cities", httpapi.Action(s.listCities))
	api.HandleFunc("GET /api/uo/radar", s.serveRadar)
	api.Handle("GET /api/uo/creatures", httpapi.Action(s.listCreatures))
	api.Handle("GET /api/uo/characters/{id}/items", httpapi.Action(s.listBelongings))
}

func (s *Server) listCities(*http.Request) (any, error) {
	type city struct {
		Name string `json:"name"`
		X    int    `json:"x"`
		Y    int    `json:"y"`
	}
	cities := []city{}
	if s.world != nil {
		for _, c := range s.cities() {
			cities = append(cities, city{c.Name, c.X, c.Y})
		}
	}
	return cities, nil
}

type creatureJSON struct {
	Serial uo.Serial  `json:"serial"`
	Name   string     `json:"name"`
	Role   world.Role `json:"role"`
	Area   string     `json:"area"`
	X      int        `json:"x"`
	Y      int        `json:"y"`
}

func (s *Server) listCreatures(*http.Request) (any, error) {
	creatures := []creatureJSON{}
	if s.world != nil {
		for _, c := range s.world.Creatures() {
			creatures = append(creatures, creatureJSON{c.Serial, c.Name, c.Role, terrain.MapName(int(c.Map)), c.X, c.Y})
		}
	}
	return creatures, nil
}

func (s *Server) listBelongings(r *http.Request) (any, error) {
	if s.world == nil {
		return nil, httpapi.Errorf(http.StatusConflict, "the UO shard is not running")
	}
	belongings, found := s.world.Belongings(serialOf(r.PathValue("id")))
	if !found {
		return nil, httpapi.Errorf(http.StatusNotFound, "there is no such character")
	}
	return belongings, nil
}

func (s *Server) describe(c world.Presence) host.Player {
	p := host.Player{
		ID: strconv.FormatUint(uint64(c.Serial), 10), Name: c.Name, Account: c.Account,
		Area:     terrain.MapName(int(c.Map)),
		Position: &host.Position{X: float32(c.X), Y: float32(c.Y), Z: float32(c.Z)},
	}
	if city := world.NearestCity(s.cities(), c.Place); city != "" {
		p.Detail = "near " + city
	}
	return p
}

// serialOf returns a serial that is nobody's for a text that is no id.
func serialOf(id string) uo.Serial {
	serial, _ := strconv.ParseUint(id, 10, 32)
	return uo.Serial(serial)
}

// Players implements [host.Service].
func (s *Server) Players() (players []host.Player) {
	for _, c := range s.world.Present() {
		players = append(players, s.describe(c))
	}
	return players
}

// PlayerCount implements [host.Service].
func (s *Server) PlayerCount() int { return s.world.PlayerCount() }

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
	rows, err := db.New(s.env.Store.DB).ListCharacterPlaces(ctx)
	for _, row := range rows {
		at := placeOf(row.Map, row.X, row.Y, row.Z)
		all = append(all, s.describe(world.Presence{
			Serial: uo.Serial(row.Serial), Name: row.Name, Account: row.Account, Place: at,
		}))
	}
	return all, err
}

// SendToStart implements [host.CharacterKeeper].
func (s *Server) SendToStart(_ context.Context, id string) (string, error) {
	name, err := s.world.SendToStart(serialOf(id))
	if errors.Is(err, world.ErrNoCharacter) {
		return "", host.ErrNoPlayer
	}
	if err == nil {
		_ = s.env.Journal.Flush() // The character has moved either way, and the journal tries again.
	}
	return name, err
}
