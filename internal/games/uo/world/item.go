package world

import (
	"iter"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
)

// maxPile is the most that one pile holds.
const maxPile = 60_000

// These layers are the server's own. They let an item that is being dragged or
// offered belong to its owner as any other does, in memory and on the disk.
const (
	layerCursor uo.Layer = 0xfe
	layerTrade  uo.Layer = 0xfd
)

// An item is in a container, on a wearer or on the ground, and never two of those.
// Only between two steps of one action is it nowhere.
type item struct {
	at        Place // on the ground; in a container, X and Y are its spot in pixels
	container *item
	wearer    *mobile
	layer     uo.Layer // on its wearer
	onGround  bool

	fixed     bool // It cannot be lifted.
	starting  bool // It is starting gear, which death leaves alone and no vendor buys.
	transient bool // It is not saved, and nor are its contents.
	deleted   bool
	onDisk    bool // The journal has been given a record of it.
	inAction  bool // It is listed in the current action.

	serial       uo.Serial
	graphic, hue uint16
	amount       int
	kind         *content.Item
	contents     []*item
	details      *Details
	expiry       time.Duration // from the world's start; 0 unless it lies loose on the ground
	// mechanism is nil for most items. It may be a [usable], a [trigger], a [*spawner] or a [spawnedBy].
	mechanism any
}

// A usable is a mechanism that a double click works.
type usable interface{ use(p *Player) error }

// A trigger is a mechanism that a step onto its tile works.
type trigger interface{ stepOn(p *Player) }

// newItem returns an item that is nowhere yet. The caller puts it somewhere.
func (w *World) newItem(kind *content.Item, amount int) *item {
	it := &item{serial: w.newItemSerial(), kind: kind, graphic: kind.Graphic, hue: kind.Hue, amount: amount}
	w.items[it.serial] = it
	return it
}

// newItems yields an amount of one kind, as piles if it stacks and otherwise one by one.
func (w *World) newItems(kind *content.Item, amount int) iter.Seq[*item] {
	return func(yield func(*item) bool) {
		each := 1
		if kind.Stackable {
			each = maxPile
		}
		for ; amount > 0; amount -= each {
			if !yield(w.newItem(kind, min(amount, each))) {
				return
			}
		}
	}
}

// newFixture returns an item that cannot be lifted and is not saved.
func (w *World) newFixture(kind *content.Item, graphic, hue uint16) *item {
	it := w.newItem(kind, 1)
	it.graphic, it.hue, it.fixed, it.transient = graphic, hue, true, true
	return it
}

// detail returns a copy of the item's details, which are zero for most.
func (it *item) detail() Details {
	if it.details == nil {
		return Details{}
	}
	return *it.details
}

// root returns the outermost container round the item, or the item itself.
func (it *item) root() *item {
	for it.container != nil {
		it = it.container
	}
	return it
}

// inside reports whether the item is in a container, at any depth.
func (it *item) inside(container *item) bool {
	for outer := it.container; outer != nil; outer = outer.container {
		if outer == container {
			return true
		}
	}
	return false
}

// lasts reports whether the item belongs on the disk where it is now.
func (it *item) lasts() bool {
	switch {
	case it.deleted || it.transient:
		return false
	case it.container != nil:
		return it.container.lasts()
	case it.wearer != nil:
		return it.wearer.character != nil
	}
	return it.onGround
}

// shownOnBody reports whether the item is worn where others can see it.
func (it *item) shownOnBody() bool { return it.wearer != nil && it.layer <= uo.LayerMount }

// asContainer returns how the item is drawn when it is open, or nil if it holds nothing and cannot.
func (it *item) asContainer() *content.Container {
	if it.kind.Container == nil && len(it.contents) > 0 {
		return plainContainer
	}
	return it.kind.Container
}

// nested yields all that is in the item, at any depth. A loop over it must not move anything.
func (it *item) nested(yield func(*item) bool) { it.walk(yield) }

func (it *item) walk(yield func(*item) bool) bool {
	for _, inner := range it.contents {
		if !yield(inner) || !inner.walk(yield) {
			return false
		}
	}
	return true
}

// ownWeight returns the stones of the item without its contents. A pile's are rounded up.
func (it *item) ownWeight() int { return (it.kind.Weight*it.amount + 99) / 100 }

// load returns the number and the stones of all that is in the item.
func (it *item) load() (count, weight int) {
	for inner := range it.nested {
		count++
		weight += inner.ownWeight()
	}
	return count, weight
}

// amountOf counts one kind in the item, at any depth.
func (it *item) amountOf(kind *content.Item) (amount int) {
	for inner := range it.nested {
		if inner.kind == kind {
			amount += inner.amount
		}
	}
	return amount
}

// stacksWith reports whether two items can become one pile.
func (it *item) stacksWith(other *item) bool {
	return it != other && it.kind.Stackable && it.kind == other.kind && it.graphic == other.graphic &&
		it.hue == other.hue && it.details == nil && other.details == nil && it.amount+other.amount <= maxPile
}
