package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// maxKnownPlayers bounds the players of one board, those without a slot among them.
const maxKnownPlayers = 32

// Why an action on a player is refused.
var (
	ErrNoPlayer = errors.New("the board has no such player")
	ErrPresent  = errors.New("that player is on the board now; only the host can remove them")
)

var (
	errBoardFull = errors.New("the board is full")
	errRemoved   = errors.New("you were removed from the board")
)

// defaultColors are for players who have chosen none, by slot. They are the first
// colours that the page offers.
var defaultColors = [zhelper.MaxPlayers]zhelper.Color{
	0x7dd04c, 0xffa855, 0xc27aff, 0x459bff, 0xff8cb1, 0xd0d43f, 0x4edcf2, 0x6161ff,
}

// A player is a name on a board, with their own progress. They may have several clients
// at once, or none.
type player struct {
	id    int // unique on the board until the server stops
	name  string
	color *zhelper.Color // nil until they have chosen one
	// slot is Nobody once a newcomer has taken it. That happens only to those who are away.
	slot int
	// progress is set only while they have no slot. The map is never changed.
	progress cellValues
	// placeholder says that the name was made up, for progress that came without one.
	placeholder bool
	lastSeen    time.Time

	clients []*Client
	locator *Client // the one that has reported their location
}

func (p *player) present() bool { return len(p.clients) > 0 }
func (p *player) seated() bool  { return p.slot != zhelper.Nobody }

func (p *player) person() Person {
	color := cmp.Or(p.color, &defaultColors[max(p.slot, 0)])
	return Person{Name: p.name, Color: *color, Away: !p.present()}
}

func byLastSeen(a, b *player) int {
	return cmp.Or(a.lastSeen.Compare(b.lastSeen), cmp.Compare(a.slot, b.slot))
}

// SameName reports whether two names are those of one player.
func SameName(a, b string) bool { return names.Equal(strings.TrimSpace(a), strings.TrimSpace(b)) }

func (c *Contents) find(matches func(*player) bool) *player {
	if i := slices.IndexFunc(c.players, matches); i >= 0 {
		return c.players[i]
	}
	return nil
}

func (c *Contents) named(name string) *player {
	return c.find(func(p *player) bool { return SameName(p.name, name) })
}

func (c *Contents) inSlot(slot int) *player {
	return c.find(func(p *player) bool { return p.slot == slot })
}

// unusedName returns name or, if a player has that, name with a number after it.
func (c *Contents) unusedName(name string) string {
	candidate := name
	for n := 2; c.named(candidate) != nil; n++ {
		suffix := fmt.Sprint(" ", n)
		candidate = cleanName(name[:min(len(name), zhelper.MaxName-len(suffix))]) + suffix
	}
	return candidate
}

func defaultName(slot int) string { return fmt.Sprint("Player ", slot+1) }

func (c *Contents) newPlaceholder(slot int) *player {
	return &player{name: c.unusedName(defaultName(slot)), slot: slot, placeholder: true}
}

func (c *Contents) forget(p *player) {
	c.unseat(p)
	c.players = slices.DeleteFunc(c.players, func(other *player) bool { return other == p })
}

// slotForNewcomer returns the lowest slot that holds nobody's progress, or else that of
// the player who has been away longest.
func (c *Contents) slotForNewcomer() (int, error) {
	var away []*player
	for slot, progress := range c.progressBySlot() {
		switch p := c.inSlot(slot); {
		case p == nil || !p.present() && len(progress) == 0:
			return slot, nil
		case !p.present():
			away = append(away, p)
		}
	}
	if len(away) == 0 {
		return 0, errBoardFull
	}
	return slices.MinFunc(away, byLastSeen).slot, nil
}

// trimPlayers forgets players without a slot while there are too many: first those who
// have no progress, and then those who have been away longest.
func (c *Contents) trimPlayers() {
	c.players = slices.DeleteFunc(c.players, func(p *player) bool {
		return p.placeholder && !p.seated() && len(p.progress) == 0
	})
	for len(c.players) > maxKnownPlayers {
		unseated := slices.DeleteFunc(slices.Clone(c.players), (*player).seated)
		c.forget(slices.MinFunc(unseated, func(a, b *player) int {
			return cmp.Or(cmp.Compare(min(len(a.progress), 1), min(len(b.progress), 1)), byLastSeen(a, b))
		}))
	}
}

func (b *Board) addPlayer(p *player) {
	p.id = b.nextPlayerID
	b.nextPlayerID++
	b.state.players = append(b.state.players, p)
	b.unsaved = true
}

// seatedPlayer returns the player of that name, who is new if need be, in a slot. An
// empty name stands for the default name of the slot that a newcomer would get.
func (b *Board) seatedPlayer(name string) (*player, error) {
	p := b.state.named(name)
	if p != nil && p.seated() {
		return p, nil
	}
	slot, err := b.state.slotForNewcomer()
	if err != nil {
		return nil, err
	}
	if name == "" {
		name = defaultName(slot)
		if namesake := b.state.named(name); namesake != nil && namesake.present() {
			name = b.state.unusedName(name)
		}
		return b.seatedPlayer(name)
	}
	if p == nil {
		p = &player{name: name, slot: zhelper.Nobody}
		b.addPlayer(p)
	}
	b.moveProgress(func() {
		if holder := b.state.inSlot(slot); holder != nil {
			b.state.unseat(holder)
		}
		b.state.seat(p, slot)
	})
	b.state.trimPlayers()
	return p, nil
}

// ensureOwner keeps progress from standing in a slot that is nobody's. It can be put
// there, since any player may set a marker for any slot.
func (b *Board) ensureOwner(name cell, v value) {
	if v == (value{}) || !name.isProgress() {
		return
	}
	if _, slot := name.withoutSlot(); b.state.inSlot(slot) == nil {
		b.addPlayer(b.state.newPlaceholder(slot))
		b.state.trimPlayers()
		b.showPlayers()
	}
}

// A PlayerInfo describes a player to the server.
type PlayerInfo struct {
	ID       int
	Name     string
	Slot     int // or Nobody, for one who is away
	Present  bool
	Location zhelper.Location
}

// Players returns everyone who belongs to the board, by slot, and then those without one.
func (b *Board) Players() []PlayerInfo {
	b.mu.Lock()
	defer b.mu.Unlock()
	players := make([]PlayerInfo, len(b.state.players))
	for i, p := range b.state.players {
		players[i] = PlayerInfo{ID: p.id, Name: p.name, Slot: p.slot, Present: p.present(), Location: zhelper.Nowhere()}
		if p.seated() {
			players[i].Location = b.state.Locations[p.slot]
		}
	}
	// As a byte, Nobody is above every slot.
	slices.SortStableFunc(players, func(a, b PlayerInfo) int { return cmp.Compare(uint8(a.Slot), uint8(b.Slot)) })
	return players
}

// PlayerCount returns how many players are present.
func (b *Board) PlayerCount() (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.state.players {
		if p.present() {
			count++
		}
	}
	return count
}

// Remove takes a player and their progress off the board for good. One who is present is
// disconnected, if evenIfPresent allows it.
func (b *Board) Remove(name string, evenIfPresent bool, by Person) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.state.named(name)
	switch {
	case p == nil:
		return ErrNoPlayer
	case p.present() && !evenIfPresent:
		return ErrPresent
	}
	b.expel(p, errRemoved)
	b.moveProgress(func() { b.state.forget(p) })
	b.showPlayers()
	b.show(nil, News{Change: b.addToFeed(change{Event: "remove", Value: value{text: p.name}, By: by})})
	return nil
}

// sendPlayers tells everyone who is on the board.
func (b *Board) sendPlayers() {
	b.state.Players = [zhelper.MaxPlayers]zhelper.Player{}
	for _, p := range b.state.players {
		if p.present() {
			b.state.Players[p.slot] = zhelper.Player{Name: p.name, Color: p.person().Color}
		}
	}
	changed := zhelper.NewPlayersChanged()
	changed.Players = b.state.Players
	b.broadcast(latestPlayers, changed)
	b.showPlayers()
}

func (b *Board) showPlayers() { b.show(latestPlayers, News{Players: b.people()}) }

// people returns the players by slot, and after the eight slots those who have none.
func (b *Board) people() []Person {
	people := slices.Repeat([]Person{{Away: true}}, zhelper.MaxPlayers)
	for _, p := range b.state.players {
		if p.seated() {
			people[p.slot] = p.person()
		} else {
			people = append(people, p.person())
		}
	}
	return people
}

// cleanName keeps what is safe to show on any client: whole characters from the first 16
// bytes, without control characters or spaces around them. That ZHelper can show more
// than ASCII is unconfirmed.
func cleanName(name string) string {
	whole := strings.ToValidUTF8(name[:min(len(name), zhelper.MaxName)], "")
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if isUnshowable(r) {
			return -1
		}
		return r
	}, whole))
}

func isUnshowable(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
