package world

import (
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// What one container holds, with all that is nested in it.
const (
	maxContainerItems  = 125
	maxContainerWeight = 400 // stones
)

// armsReach is how far away an item can be lifted, dropped or used.
const armsReach = 2

const (
	errInsideItself refusal = "That cannot go inside itself."
	errTooMany      refusal = "That container cannot hold more items."
	errTooHeavy     refusal = "That container cannot hold more weight."
	errBankClosed   refusal = "Your bank box is closed."
)

// checkRoom is the one check for every way into a container. An item that joins a pile adds only its weight.
func (container *item) checkRoom(it *item, joinsPile bool) error {
	if container == it || container.inside(it) {
		return errInsideItself
	}
	count, weight := it.load()
	weight += it.ownWeight()
	if !joinsPile {
		count++
	}
	inBank := container.root().layer == uo.LayerBank
	for outer := container; outer != nil; outer = outer.container {
		held, heldWeight := outer.load()
		if count > 0 && held+count > maxContainerItems {
			return errTooMany
		}
		if !inBank && heldWeight+weight > maxContainerWeight {
			return errTooHeavy
		}
	}
	return nil
}

// store puts an item on a like pile in a container, or else anywhere in it, if there is room.
func (w *World) store(it, container *item) error {
	pile := slices.IndexFunc(container.contents, it.stacksWith)
	if err := container.checkRoom(it, pile >= 0); err != nil {
		return err
	}
	if pile >= 0 {
		w.merge(it, container.contents[pile])
	} else {
		w.putInto(it, container)
	}
	return nil
}

// give puts an item into the player's backpack, or at their feet if that is full.
func (p *Player) give(it *item) {
	if p.world.store(it, p.backpack()) != nil {
		p.world.putOnGround(it, p.Place)
		p.tell("Your backpack is full, so that is at your feet.")
	}
}

// putAwayLooseItems moves what a character was dragging or offering into the backpack, full or
// not. Its owner is leaving or has left, and would lose whatever was put on the ground.
func (m *mobile) putAwayLooseItems() {
	if held := m.wornOn(layerCursor); held != nil {
		m.world.putInto(held, m.backpack())
	}
	m.putAwayTradeBox()
}

func (m *mobile) putAwayTradeBox() {
	if box := m.wornOn(layerTrade); box != nil {
		for _, it := range slices.Clone(box.contents) {
			m.world.putInto(it, m.backpack())
		}
		m.world.destroy(box)
	}
}

// checkReach decides whether the player can touch an item now. It asks the item's
// root each time, so that nothing stays within reach because it once was.
func (p *Player) checkReach(it *item) error {
	root := it.root()
	switch {
	case it.deleted:
		return errOutOfSight
	case root.wearer == nil:
		return p.checkGroundReach(root)
	case root.wearer != p.mobile:
		return errNotYours
	case root.layer == layerCursor:
		return errOutOfSight
	case root.layer == uo.LayerBank && !p.bankOpen:
		return errBankClosed
	}
	return nil
}

func (p *Player) checkGroundReach(it *item) error {
	if !within(armsReach, p.Place, it.at) {
		return errTooFar
	}
	height := int(p.world.config.Atlas.Tile(it.graphic).Height)
	if !p.canSeeItem(it) || !p.hasLineTo(terrain.Point{X: it.at.X, Y: it.at.Y, Z: it.at.Z + height/2 + 1}) {
		return errOutOfSight
	}
	return nil
}

// open shows the player a container. The window comes first, since it empties the client's copy.
func (p *Player) open(container *item) {
	window := uo.NewDisplayContainer()
	window.Serial, window.Gump = container.serial, container.asContainer().Gump
	p.opened[container.serial] = true
	p.confirm(window)
	p.confirm(containerContent(container.contents))
}
