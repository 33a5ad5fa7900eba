package server

import (
	"net/http"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// Players implements [host.Service].
func (s *Server) Players() (players []host.Player) {
	for _, u := range s.world.Users() {
		p := host.Player{ID: u.Name, Name: u.Name, Account: u.Account, Area: u.Room}
		if u.Room != "" {
			p.Position = &host.Position{X: float32(u.Place.X), Y: float32(u.Place.Y), Z: float32(u.Place.Z)}
		}
		players = append(players, p)
	}
	return players
}

// PlayerCount implements [host.Service].
func (s *Server) PlayerCount() int { return s.world.UserCount() }

// Kick implements [host.Service].
func (s *Server) Kick(id string) (name string, err error) {
	name, online := s.world.Boot(id, "the operator")
	if !online {
		return "", host.ErrNoPlayer
	}
	return name, nil
}

// Broadcast implements [host.Broadcaster].
func (s *Server) Broadcast(text string) { s.world.Announce(text) }

// Routes implements [host.Service].
func (s *Server) Routes(api host.Router) {
	api.Handle("GET /api/worlds/shared-values", s.whileRunning(s.countValues))
	api.Handle("DELETE /api/worlds/shared-values", s.whileRunning(s.clearValues))
}

func (s *Server) whileRunning(action httpapi.Action) httpapi.Action {
	return func(r *http.Request) (any, error) {
		if s.world == nil {
			return nil, httpapi.Errorf(http.StatusConflict, "Worlds is not running")
		}
		return action(r)
	}
}

type valueCounts struct {
	Rooms    map[string]int `json:"rooms"`
	Accounts map[string]int `json:"accounts"`
}

func (s *Server) countValues(*http.Request) (any, error) {
	byRoom, byAuthor := s.world.CountValues()
	counts := valueCounts{Rooms: byRoom, Accounts: make(map[string]int)}
	for _, a := range s.env.Accounts.List() {
		if count := byAuthor[a.ID]; count > 0 {
			counts.Accounts[a.Name] = count
		}
	}
	return counts, nil
}

func (s *Server) clearValues(r *http.Request) (any, error) {
	room, name := r.URL.Query().Get("room"), r.URL.Query().Get("account")
	if (room == "") == (name == "") {
		return nil, httpapi.Errorf(http.StatusBadRequest, "give either ?room= or ?account=")
	}
	if err := s.env.Journal.Fault(); err != nil {
		return nil, err
	}
	audit := account.AuditEntry{Admin: account.Operator, Action: "worlds clear"}
	var count int
	if room != "" {
		audit.Target, count = room, s.world.ClearRoom(room)
	} else if a, found := s.env.Accounts.Find(name); found {
		audit.Target, count = a.Name, s.world.ClearAuthor(a.ID)
	} else {
		return nil, httpapi.Errorf(http.StatusNotFound, "there is no account %.40q", name)
	}
	_ = s.env.Journal.Save() // The values are gone either way, and the journal tries a failed commit again.
	audit.Detail = plural.Of(count, "shared value")
	s.env.Accounts.Record(audit)
	return map[string]int{"cleared": count}, nil
}
