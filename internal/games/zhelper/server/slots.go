package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

var (
	errBoardFull = errors.New("the board is full")
	errLocked    = errors.New("the board is locked against newcomers")
	errKicked    = errors.New("kicked by the operator")
)

// join gives p a slot or, if p has one, a new name and colour.
func (b *board) join(p player, who zhelper.Player) (PlayerInfo, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	who.Name = cleanName(who.Name)
	slot, found := b.slotOf(p)
	if !found {
		var err error
		if slot, err = b.freeSlot(who.Name); err != nil {
			return PlayerInfo{}, err
		}
	}
	if who.Name == "" { // Without a name or a colour, the slot would look free.
		who.Name = fmt.Sprint("Player ", slot+1)
	}
	b.players[slot], b.state.Players[slot] = p, who
	b.remember(slot)

	response := zhelper.NewHandshakeResponse()
	response.Slot = uint8(slot)
	send(p, response)
	b.tellPlayers()
	return PlayerInfo{Slot: slot, Name: who.Name}, nil
}

// leave frees p's slot, if p has one. The markers stay.
func (b *board) leave(p player) {
	b.mu.Lock()
	defer b.mu.Unlock()
	slot, seated := b.slotOf(p)
	if !seated {
		return
	}
	b.remember(slot)
	b.players[slot], b.state.Players[slot], b.state.Locations[slot] = nil, zhelper.Player{}, zhelper.Nowhere()
	b.tellPlayers()
}

// A seat is a slot that is held.
type seat struct {
	PlayerInfo
	player   player
	location zhelper.Location
}

func (b *board) seats() []seat {
	b.mu.Lock()
	defer b.mu.Unlock()
	var seats []seat
	for slot, p := range b.players {
		if p != nil {
			seats = append(seats, seat{PlayerInfo{Slot: slot, Name: b.state.Players[slot].Name}, p, b.state.Locations[slot]})
		}
	}
	return seats
}

func (b *board) seatOf(p player) (who person, seated bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if slot, seated := b.slotOf(p); seated {
		return b.people()[slot], true
	}
	return person{}, false
}

func (b *board) setLocked(locked bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.locked = locked
	b.unsaved.Store(true)
	b.show(latestLock, news{Locked: &locked})
}

func (b *board) kick(p player) {
	p.Close(errKicked)
	b.leave(p)
}

func (b *board) slotOf(p player) (slot int, found bool) {
	slot = slices.Index(b.players[:], p)
	return slot, slot >= 0
}

// freeSlot prefers the slot that has this name's markers. A locked board gives
// no other.
func (b *board) freeSlot(name string) (int, error) {
	for slot, last := range b.state.lastNames {
		if name != "" && last == name && b.players[slot] == nil {
			return slot, nil
		}
	}
	switch slot, found := b.slotOf(nil); {
	case b.locked:
		return 0, errLocked
	case !found:
		return 0, errBoardFull
	default:
		return slot, nil
	}
}

// remember makes this the slot to which its player's name comes back.
func (b *board) remember(slot int) {
	name := b.state.Players[slot].Name
	for other, last := range b.state.lastNames {
		if last == name && b.players[other] == nil {
			b.state.lastNames[other] = ""
		}
	}
	b.state.lastNames[slot], b.lastColors[slot] = name, b.state.Players[slot].Color
	b.unsaved.Store(true)
}

func (b *board) tellPlayers() {
	changed := zhelper.NewPlayersChanged()
	changed.Players = b.state.Players
	b.broadcast(latestPlayers, changed)
	b.show(latestPlayers, news{Players: b.people()})
}

// cleanName keeps what is safe to show on any client: whole characters from the
// first 16 bytes, and no control characters. That ZHelper can show more than
// ASCII is unconfirmed.
func cleanName(name string) string {
	whole := strings.ToValidUTF8(name[:min(len(name), zhelper.MaxName)], "")
	return strings.Map(func(r rune) rune {
		if isUnshowable(r) {
			return -1
		}
		return r
	}, whole)
}

func isUnshowable(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
