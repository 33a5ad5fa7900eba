package server

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/host"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// overworldWidth is in screens.
const overworldWidth = 16

// Players implements [host.Service]. A position is the last screen of the overworld.
func (s *Server) Players() (players []host.Player) {
	s.mu.Lock()
	defer s.mu.Unlock()
	nowhere := zhelper.Nowhere()
	for _, b := range s.boards {
		for _, seat := range b.seats() {
			p, at := host.Player{ID: b.idOf(seat), Name: seat.Name, Area: b.name}, seat.location
			if at.Screen != nowhere.Screen {
				p.Position = &host.Position{X: float32(at.Screen % overworldWidth), Y: float32(at.Screen / overworldWidth)}
			}
			if at.Area == zhelper.AreaDungeon {
				p.Detail = "in a dungeon"
			}
			players = append(players, p)
		}
	}
	return players
}

// Kick implements [host.Service].
func (s *Server) Kick(id string) (name string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.boards {
		for _, seat := range b.seats() {
			if b.idOf(seat) == id {
				b.kick(seat.player)
				return seat.Name, nil
			}
		}
	}
	return "", host.ErrNoPlayer
}

func (b *hostedBoard) idOf(s seat) string { return fmt.Sprint(b.name, ".", s.Slot) }
