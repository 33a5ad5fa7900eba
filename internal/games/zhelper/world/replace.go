package world

import "github.com/retrowire/retrowire/protocol/zhelper"

// Reset empties the board for a new run. Its players and its settings stay.
func (b *Board) Reset(by Person) {
	b.mu.Lock()
	defer b.mu.Unlock()
	empty := emptyContents()
	empty.extras = b.state.settings()
	b.adopt(empty, "reset", by)
	b.broadcast(nil, zhelper.NewReset())
	b.sendPlayers()
}

// Import replaces the board's contents. Progress goes to the players by name, and those
// whom the contents do not name stay on the board, with none.
func (b *Board) Import(c Contents, by Person) { b.replace(c, "import", by) }

// Restore is [Board.Import] for what [Board.Previous] has returned.
func (b *Board) Restore(c Contents, by Person) { b.replace(c, "restore", by) }

// Previous returns what the last reset or import did away with, if the board remembers it.
func (b *Board) Previous() (c Contents, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.previous == nil {
		return Contents{}, false
	}
	return *b.previous, true
}

// replace tells ZHelper of the new contents by a sync, since an update must come from a player.
func (b *Board) replace(c Contents, event string, by Person) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.adopt(c.clone(), event, by)
	for _, packet := range b.state.Sync() {
		b.broadcast(nil, packet)
	}
}

// adopt takes next for its own.
func (b *Board) adopt(next Contents, event string, by Person) {
	b.previous = new(b.state.clone())
	next.Players, next.Locations = b.state.Players, b.state.Locations
	own := b.state.players
	b.state = next
	b.mergePlayers(own)
	b.run++
	b.latestMap, b.feed, b.unsaved = zhelper.None, nil, true
	b.addToFeed(change{Event: event, By: by})
	b.show(latestBoard, News{Board: b.whole(), Players: b.people()})
	b.tellFollowers()
}

// A claim is a player's wish for a slot, which may be Nobody.
type claim struct {
	player *player
	slot   int
}

// mergePlayers brings the board's own players together with those of the contents that it
// has just taken on. Where they differ about a slot, the board's players win, unless they
// are away and have nothing in the new contents.
func (b *Board) mergePlayers(own []*player) {
	c := &b.state
	var ownClaims, importedClaims, idleClaims []claim
	for _, p := range c.players {
		importedClaims = append(importedClaims, claim{p, p.slot})
		c.unseat(p)
	}
	imported := Contents{players: c.players}
	c.players = nil
	merged := make(map[*player]*player)
	for _, p := range own {
		wish := claim{p, p.slot}
		p.slot, p.progress = zhelper.Nobody, nil
		switch twin := imported.named(p.name); {
		case twin != nil:
			merged[twin] = p
			p.progress, p.placeholder = twin.progress, p.placeholder && twin.placeholder
			ownClaims = append(ownClaims, wish)
		case p.present():
			ownClaims = append(ownClaims, wish)
		case p.placeholder:
			continue
		default:
			idleClaims = append(idleClaims, wish)
		}
		c.players = append(c.players, p)
	}
	for i, wish := range importedClaims {
		if p := merged[wish.player]; p != nil {
			importedClaims[i].player = p
		} else {
			b.addPlayer(wish.player)
		}
	}

	c.grant(ownClaims)
	c.grant(importedClaims)
	for _, wish := range importedClaims {
		for slot := 0; slot < zhelper.MaxPlayers && wish.slot != zhelper.Nobody; slot++ {
			c.grant([]claim{{wish.player, slot}})
		}
	}
	c.grant(idleClaims)
	c.trimPlayers()
}

// grant seats those who have no slot yet, and whose wish is free.
func (c *Contents) grant(claims []claim) {
	for _, wish := range claims {
		if !wish.player.seated() && wish.slot != zhelper.Nobody && c.inSlot(wish.slot) == nil {
			c.seat(wish.player, wish.slot)
		}
	}
}
