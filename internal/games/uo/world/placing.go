package world

import (
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// This file has the only functions that move, change or destroy an item. Each one
// saves what it does and shows it to all whom it concerns. None of them refuses:
// the caller has checked.

// putOnGround moves an item to a place on one of the maps.
func (w *World) putOnGround(it *item, at Place) {
	w.detach(it)
	it.at = at
	w.addToGround(it)
	w.update(it)
}

func (w *World) addToGround(it *item) {
	it.onGround = true
	w.facets[it.at.Map].addItem(it)
	w.startDecay(it)
}

// putAt moves an item to a spot in a container, or to the nearest spot that the container has.
func (w *World) putAt(it, container *item, x, y int) {
	area := container.asContainer()
	w.detach(it)
	it.at.Point = terrain.Point{
		X: min(max(x, area.X), area.X+area.Width-1),
		Y: min(max(y, area.Y), area.Y+area.Height-1),
	}
	it.container = container
	container.contents = append(container.contents, it)
	w.update(it)
}

// putInto moves an item to a random spot in a container.
func (w *World) putInto(it, container *item) {
	const itemSize = 20 // in pixels, so that most pictures stay inside the window
	area := container.asContainer()
	x, y := w.between(0, max(area.Width-itemSize, 0)), w.between(0, max(area.Height-itemSize, 0))
	w.putAt(it, container, area.X+x, area.Y+y)
}

// putOn moves an item to a free layer of a mobile.
func (w *World) putOn(it *item, wearer *mobile, layer uo.Layer) {
	w.detach(it)
	it.wearer, it.layer = wearer, layer
	wearer.worn = append(wearer.worn, it)
	w.update(it)
}

// merge adds an item to a pile that it stacks with. The pile survives.
func (w *World) merge(it, pile *item) {
	pile.starting = pile.starting && it.starting
	w.destroy(it)
	pile.amount += it.amount
	if pile.onGround {
		w.putOnGround(pile, pile.at)
	} else {
		w.update(pile)
	}
}

// reduce takes from a pile, and destroys it if nothing is left.
func (w *World) reduce(it *item, amount int) {
	if amount >= it.amount {
		w.destroy(it)
		return
	}
	it.amount -= amount
	w.update(it)
}

// consume takes an amount of one kind out of a container, at any depth. If it has too little it takes nothing.
func (w *World) consume(container *item, kind *content.Item, amount int) bool {
	if container.amountOf(kind) < amount {
		return false
	}
	for _, it := range slices.Collect(container.nested) {
		if it.kind == kind && amount > 0 {
			taken := min(amount, it.amount)
			amount -= taken
			w.reduce(it, taken)
		}
	}
	return true
}

// destroy takes an item and its contents out of the world.
func (w *World) destroy(it *item) {
	w.detach(it)
	for _, gone := range slices.AppendSeq([]*item{it}, it.nested) {
		gone.deleted = true
		delete(w.items, gone.serial)
	}
}

// update follows every change to an item that is in its place.
func (w *World) update(it *item) {
	// A container that a spawner made is not saved, and what a player puts into it must be.
	if root := it.root(); !root.isTreasureChest() && root.leaveSpawner() {
		w.startDecay(root)
		w.saveItem(root)
	}
	w.saveItem(it)
	w.showItem(it)
	w.noteCarrier(it)
}

// detach takes an item from where it is, and leaves it nowhere.
func (w *World) detach(it *item) {
	w.saveItem(it)
	w.hideItem(it)
	w.noteCarrier(it)
	switch {
	case it.container != nil:
		it.container.contents = without(it.container.contents, it)
	case it.wearer != nil:
		it.wearer.worn = without(it.wearer.worn, it)
	case it.onGround:
		w.facets[it.at.Map].removeItem(it)
	}
	it.container, it.wearer, it.layer, it.onGround, it.at, it.expiry = nil, nil, 0, false, Place{}, 0
	it.leaveSpawner()
}

// noteCarrier tells the player who has an item, if any, that their belongings have changed.
func (w *World) noteCarrier(it *item) {
	root := it.root()
	if root.wearer == nil || root.wearer.player == nil {
		return
	}
	p := root.wearer.player
	if !slices.Contains(w.action.burdened, p) {
		w.action.burdened = append(w.action.burdened, p)
	}
	if root.layer == layerTrade && p.trade != nil {
		p.trade.clearAcceptance()
	}
}
