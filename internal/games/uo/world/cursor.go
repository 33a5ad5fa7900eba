package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
)

const cursorLifetime = 30 * time.Second

// A cursor is a request to the player to point at something.
type cursor struct {
	number uint32
	answer func(target) error
	expiry *sched.Timer
}

// A target is what a player has pointed at: a mobile, an item, or else just a place.
type target struct {
	mobile *mobile
	item   *item
	at     Place // of an item, where its root is
}

// askTarget gives the player a cursor, in the place of any that they have.
func (p *Player) askTarget(kind uo.TargetKind, intent uo.TargetIntent, answer func(target) error) {
	p.dropCursor()
	p.lastCursor++
	p.cursor = &cursor{number: p.lastCursor, answer: answer, expiry: p.world.sched.After(cursorLifetime, p.cancelCursor)}
	p.send(&uo.TargetRequest{Kind: kind, Cursor: p.lastCursor, Intent: intent})
}

// dropCursor forgets the cursor, and leaves the client as it is.
func (p *Player) dropCursor() {
	if p.cursor != nil {
		p.cursor.expiry.Stop()
		p.cursor = nil
	}
}

func (p *Player) cancelCursor() {
	if p.cursor != nil {
		p.dropCursor()
		p.send(&uo.TargetRequest{Intent: uo.TargetIntentCancel})
	}
}

// answerCursor passes over the answer to an earlier cursor, which a client sends when a new one replaces it.
func (p *Player) answerCursor(m *uo.TargetResponse) error {
	c := p.cursor
	if c == nil || c.number != m.Cursor {
		return nil
	}
	p.dropCursor()
	if m.Serial == 0 && m.X == anywhere && m.Y == anywhere { // The player gave up.
		return nil
	}
	t, found := p.findTarget(m)
	if !found {
		return errOutOfSight
	}
	return c.answer(t)
}

// findTarget takes the place of a mobile or an item from the world, and not from the client.
// It finds an unseen ghost too, which a client can point at through a health bar.
func (p *Player) findTarget(m *uo.TargetResponse) (t target, found bool) {
	if other := p.world.mobiles[m.Serial]; other != nil && other.present && within(sightRange, p.Place, other.Place) {
		return target{mobile: other, at: other.Place}, true
	}
	if it := p.world.items[m.Serial]; it != nil && p.knows(it) {
		root := it.root()
		if root.wearer != nil {
			return target{item: it, at: root.wearer.Place}, true
		}
		return target{item: it, at: root.at}, true
	}
	t.at = Place{Map: p.Map, Point: terrain.Point{X: int(m.X), Y: int(m.Y), Z: int(m.Z)}}
	p.pointedAt = t.at
	return t, m.Serial == 0 && p.world.config.Atlas.Contains(t.at) && within(sightRange, p.Place, t.at)
}
