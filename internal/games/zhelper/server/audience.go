package server

// This file is a board's side of its pages: what they may do, and what they are
// told.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

const (
	feedLength = 50
	// forgottenColor is for who left before the server started.
	forgottenColor = 0xa0a0a0
)

var (
	errNotSeated = errors.New("only a player can change the board")
	errOtherGame = errors.New("the board has been reset or replaced")
	errOvertaken = errors.New("someone else has changed it")
)

// admit tells p the whole board, and from then on of every change.
func (b *board) admit(p *page, greeting *welcome, maxPages int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	alike := 0
	for _, other := range b.pages {
		alike += int(oneIf(other.editable == p.editable))
	}
	if alike >= maxPages {
		return fmt.Errorf("this link is open in %d pages, which is the limit", maxPages)
	}
	b.pages = append(b.pages, p)
	p.tell(news{
		Time: time.Now().UnixMilli(), Welcome: greeting, Board: b.whole(),
		Players: b.people(), Locations: b.locations(), Locked: &b.locked,
	})
	return nil
}

// release forgets p, and frees its slot.
func (b *board) release(p *page) {
	b.mu.Lock()
	b.pages = slices.DeleteFunc(b.pages, func(other *page) bool { return other == p })
	b.mu.Unlock()
	b.leave(p)
}

func (b *board) audience() []*page {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.pages)
}

// mark sets a cell for p. One that ZHelper has too is set by an ordinary update.
// The results are those of [board.handle].
func (b *board) mark(p player, m mark) (queued bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	slot, seated := b.slotOf(p)
	was := b.state.valueOf(m.Cell)
	switch {
	case !seated:
		return false, errNotSeated
	case m.Game != b.game:
		return false, errOtherGame
	case m.If != nil && was != *m.If && was != m.Value:
		return false, errOvertaken
	}
	if kind, onWire := wireKinds[m.Cell.kind()]; onWire {
		update, err := kind.updateOf(m.Cell, m.Value)
		if err != nil {
			return false, err
		}
		return b.relay(slot, update)
	}
	if err := checkExtra(m.Cell, m.Value); err != nil || was == m.Value {
		return false, err
	}
	changed := b.state.extras.effectsOf(m.Cell, m.Value, time.Now())
	b.state.extras = b.state.extras.with(changed)
	b.unsaved.Store(true)
	return b.showChange(slot, change{Cell: m.Cell, Value: m.Value, Was: was}, changed), nil
}

// showChange puts a player's mark into the feed, and reports whether any page is
// there to be told.
func (b *board) showChange(slot int, c change, cells map[cell]value) (queued bool) {
	c.By = b.people()[slot]
	b.show(c.Cell, news{Change: b.record(c), Cells: cells})
	return len(b.pages) > 0
}

func (b *board) record(c change) *change {
	c.Time = time.Now().UnixMilli()
	b.feed = append(b.feed[max(len(b.feed)-feedLength+1, 0):], c)
	return &c
}

// showCells tells of changes that the server has made.
func (b *board) showCells(key any, names ...cell) {
	cells := make(map[cell]value)
	for _, name := range names {
		cells[name] = b.state.valueOf(name)
	}
	b.show(key, news{Cells: cells})
}

// show encodes n once. It replaces unsent news with the same key.
func (b *board) show(key any, n news) {
	if len(b.pages) == 0 {
		return
	}
	text := n.encode()
	for _, p := range b.pages {
		p.queue(key, text)
	}
}

func (b *board) whole() *wholeBoard {
	return &wholeBoard{Game: b.game, Cells: b.state.cells(), Feed: b.feed, Restorable: b.previous != nil}
}

// people names those who have left too, since their markers stay.
func (b *board) people() []person {
	people := make([]person, zhelper.MaxPlayers)
	for slot, p := range b.state.Players {
		people[slot] = person{Name: p.Name, Color: p.Color}
		if b.players[slot] == nil {
			people[slot] = person{Name: b.state.lastNames[slot], Color: cmp.Or(b.lastColors[slot], forgottenColor), Away: true}
		}
	}
	return people
}

func (b *board) locations() []location {
	locations := make([]location, zhelper.MaxPlayers)
	for slot, l := range b.state.Locations {
		locations[slot] = location{l.Screen, uint8(l.Area), l.Map, l.Room}
	}
	return locations
}
