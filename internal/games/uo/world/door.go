package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/server/sched"
)

const (
	doorOpenTime  = 20 * time.Second
	doorRetryTime = 10 * time.Second // while someone stands in the way
)

// A door is the mechanism of an item that swings. It is shut again at each start.
type door struct {
	plan    content.Door
	item    *item
	partner *door        // the other leaf, or nil
	closing *sched.Timer // pending for as long as it is open
}

func (w *World) placeDoors() {
	plans := w.config.Content.Doors(w.config.Atlas)
	doors := make([]door, len(plans))
	for i, plan := range plans {
		d := &doors[i]
		d.plan, d.item = plan, w.newFixture(sceneryKind, plan.Graphic, plan.Hue)
		if plan.Partner >= 0 {
			d.partner = &doors[plan.Partner]
		}
		d.item.mechanism = d
		w.putOnGround(d.item, plan.Place)
	}
}

func (it *item) isDoor() bool {
	_, is := it.mechanism.(*door)
	return is
}

func (d *door) use(p *Player) error {
	w := p.world
	switch {
	case p.dead():
		return refusal("A ghost needs no doors.")
	case !within(armsReach, p.Place, d.item.at) || !p.facet().sameFloor(p.Z, d.item.at.Z):
		return errTooFar
	case !d.closing.Pending():
		d.open(w)
		if d.partner != nil && !d.partner.closing.Pending() {
			d.partner.open(w)
		}
	case !d.shut(w):
		return refusal("Someone is in the way.")
	}
	return nil
}

func (d *door) open(w *World) {
	at := d.plan.Place
	at.Point, d.item.graphic = d.plan.Opened()
	if !w.config.Atlas.Contains(at) {
		at = d.plan.Place
	}
	w.putOnGround(d.item, at)
	w.playSound(at, d.plan.OpenSound)
	d.closing = w.sched.After(doorOpenTime, func() {
		if !d.shut(w) {
			d.closing.Reset(doorRetryTime)
		}
	})
}

func (d *door) shut(w *World) bool {
	if w.occupied(d.plan.Place) {
		return false
	}
	d.closing.Stop()
	d.item.graphic = d.plan.Graphic
	w.putOnGround(d.item, d.plan.Place)
	w.playSound(d.plan.Place, d.plan.ShutSound())
	return true
}

// openDoorAhead works the door on the tile that the player faces.
func (p *Player) openDoorAhead() error {
	ahead := p.Place
	dx, dy := p.facing.Offset()
	ahead.X, ahead.Y = ahead.X+dx, ahead.Y+dy
	var found *door
	for it := range p.world.itemsNear(ahead, 0) {
		if d, ok := it.mechanism.(*door); ok && p.facet().sameFloor(p.Z, it.at.Z) {
			found = d
		}
	}
	if found == nil {
		return refusal("There is no door in front of you.")
	}
	return found.use(p)
}
