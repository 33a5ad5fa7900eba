package world

// A player's progress is what is theirs alone: items, triforces, their times, notes,
// markers and the rooms that they have visited. The wire and the pages can name a player
// only by a slot. So while a player has one, their progress stands on the board under
// its number, as in "box/3/SLOT". When they lose it the progress goes with them, under
// names without a number, as in "box/3".

import (
	"slices"
	"strings"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

var markerKinds = []string{"screen_marker", "room_marker", "classic_marker"}

// notePrefix begins the only cells of progress whose slot is their first index. In all
// others it is the last.
const notePrefix = "note/"

func (c cell) isProgress() bool {
	return extraKinds[c.kind()].progress || slices.Contains(markerKinds, c.kind())
}

// withoutSlot splits a valid cell of progress. A slot has one digit.
func (c cell) withoutSlot() (own cell, slot int) {
	if rest, isNote := strings.CutPrefix(string(c), notePrefix); isNote {
		return cell(notePrefix + rest[len("0/"):]), int(rest[0] - '0')
	}
	return c[:len(c)-len("/0")], int(c[len(c)-1] - '0')
}

// inSlot is the reverse of [cell.withoutSlot].
func (c cell) inSlot(slot int) cell {
	if line, isNote := strings.CutPrefix(string(c), notePrefix); isNote {
		return cellAt("note", uint8(slot)) + cell("/"+line)
	}
	return cellAt(string(c), uint8(slot))
}

// progressBySlot returns a copy of the progress that stands on the board.
func (c *Contents) progressBySlot() (progress [zhelper.MaxPlayers]cellValues) {
	markers := cellValues{}
	for _, kind := range markerKinds {
		c.addWireCells(markers, kind)
	}
	for _, cells := range []cellValues{markers, c.extras} {
		for name, v := range cells {
			if !name.isProgress() {
				continue
			}
			own, slot := name.withoutSlot()
			if progress[slot] == nil {
				progress[slot] = cellValues{}
			}
			progress[slot][own] = v
		}
	}
	return progress
}

// unseat takes a player's slot from them, and their progress off the board.
func (c *Contents) unseat(p *player) {
	if !p.seated() {
		return
	}
	p.progress = c.progressBySlot()[p.slot]
	for own := range p.progress {
		_ = c.set(own.inSlot(p.slot), value{}) // Every cell of progress can hold 0.
	}
	p.slot = zhelper.Nobody
}

// seat gives a player a slot that nobody has, and puts their progress on the board.
func (c *Contents) seat(p *player, slot int) {
	for own, v := range p.progress {
		_ = c.set(own.inSlot(slot), v) // It was checked when it was first set.
	}
	p.slot, p.progress = slot, nil
}

// moveProgress runs an action that seats or unseats players, and tells everyone of the
// cells that it has changed. ZHelper is sent sync packets, since an update must come
// from a player.
func (b *Board) moveProgress(action func()) {
	before, cellsBefore := b.state.Board, b.state.cells()
	action()
	b.unsaved = true

	old := before.Sync()
	for i, packet := range b.state.Sync() {
		if encoded := encode(packet); !slices.Equal(encoded, encode(old[i])) {
			b.broadcastBytes(syncPart(i), encoded)
		}
	}
	changed := b.state.cells()
	for name, was := range cellsBefore {
		if now := changed[name]; now == was {
			delete(changed, name)
		} else {
			changed[name] = now
		}
	}
	if len(changed) > 0 {
		b.show(nil, News{Cells: changed})
	}
}
