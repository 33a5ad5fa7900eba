package server

import "github.com/retrowire/retrowire/internal/server/host"

// Players implements [host.Service].
func (s *Server) Players() (players []host.Player) {
	if s.listener == nil {
		return nil
	}
	s.world.mu.Lock()
	defer s.world.mu.Unlock()
	for _, u := range s.world.byAccount {
		p := host.Player{ID: u.name, Name: u.name, Account: u.session.Account().Name}
		if u.room != nil {
			p.Area, p.Position = u.room.name, &host.Position{X: float32(u.place.X), Y: float32(u.place.Y), Z: float32(u.place.Z)}
		}
		players = append(players, p)
	}
	return players
}

// Kick implements [host.Service].
func (s *Server) Kick(id string) (name string, err error) {
	if name = s.world.boot(id, "the operator"); name == "" {
		return "", host.ErrNoPlayer
	}
	return name, nil
}

// Broadcast implements [host.Broadcaster].
func (s *Server) Broadcast(text string) { s.world.broadcast(serverName, text) }

// PlayerCount implements [host.Service].
func (s *Server) PlayerCount() int { return len(s.Players()) }
