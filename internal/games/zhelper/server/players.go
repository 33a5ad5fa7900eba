package server

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/games/zhelper/world"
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
		for _, info := range b.Players() {
			if !info.Present {
				continue
			}
			p := host.Player{ID: b.idOf(info), Name: info.Name, Area: b.name}
			switch at := info.Location; {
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

// PlayerCount implements [host.Service].
func (s *Server) PlayerCount() (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.boards {
		count += b.PlayerCount()
	}
	return count
}

// Kick implements [host.Service].
func (s *Server) Kick(id string) (name string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.boards {
		for _, info := range b.Players() {
			if b.idOf(info) == id && b.Kick(info.ID) == nil {
				return info.Name, nil
			}
		}
	}
	return "", host.ErrNoPlayer
}

// idOf names the player and not their slot, which may be another's by the time that the
// operator has confirmed a kick.
func (b *board) idOf(p world.PlayerInfo) string { return fmt.Sprint(b.name, ".", p.ID) }
