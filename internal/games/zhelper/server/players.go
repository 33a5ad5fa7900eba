package server

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// The widths of the maps, in screens and in rooms.
const overworldWidth, dungeonWidth = 16, 8

func onGrid(cell, width uint8) *host.Position {
	if cell == zhelper.None {
		return nil
	}
	return &host.Position{X: float32(cell % width), Y: float32(cell / width)}
}

// Players implements [host.Service]. A position is a screen or, with a detail, a room.
func (s *Server) Players() (players []host.Player) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.boards {
		for _, seat := range b.seats() {
			p := host.Player{ID: b.idOf(seat), Name: seat.Name, Area: b.name}
			switch at := seat.location; {
			case at.Area == zhelper.AreaDungeon && at.Map != zhelper.None:
				p.Detail, p.Position = fmt.Sprint("dungeon map ", at.Map+1), onGrid(at.Room, dungeonWidth)
			case at.Area != zhelper.AreaDungeon:
				p.Position = onGrid(at.Screen, overworldWidth)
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

// PlayerCount implements [host.Service].
func (s *Server) PlayerCount() int { return len(s.Players()) }
