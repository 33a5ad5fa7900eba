package server

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The bags' refusals.
var (
	errBagFull     = errors.New("the bag is full")
	errTooFewItems = errors.New("there are too few of the item")
	errBadCount    = errors.New("the count is below 1")
)

// bags are one player's items within a transaction. Each change is told to the
// player after the commit, in the order in which it was made.
type bags struct {
	t           *transaction
	p           *player
	items, sold []item
}

// bags returns a player's items.
func (t *transaction) bags(p *player) *bags {
	if b := t.opened[p]; b != nil {
		return b
	}
	t.involve(p)
	b := &bags{t: t, p: p, items: slices.Clone(p.items), sold: slices.Clone(p.sold)}
	t.opened = put(t.opened, p, b)
	before, visit := p.items, p.conn
	t.write(func(ctx context.Context, tx *store.Tx) error { return storeItems(ctx, tx, p.id, before, b.items) })
	t.then(func() {
		if p.items = b.items; p.conn == visit {
			p.sold = b.sold
		}
	})
	t.finally(func() { p.showOutfitUnless(before) })
	return b
}

// add puts it.count of it.lot into their own bag, and fills its stacks first.
func (b *bags) add(it item, source lu.LootSource) {
	if it.count < 1 {
		b.t.refuse(errBadCount)
	}
	k := b.t.server.kindOf(it.lot)
	empty, size := item{lot: it.lot, bag: k.bag(), bound: it.bound || k.BindOnPickup}, k.stackSize()
	if it.lot == rocketLOT { // Wherever it comes from, it must be fit to fly.
		empty.bag, empty.parts, size = lu.BagModels, cmp.Or(it.parts, classicRocket), 1
	}
	hasRoom := func(stack item) bool {
		return stack.lot == empty.lot && stack.bag == empty.bag && stack.bound == empty.bound && stack.count < size
	}
	for left := it.count; left > 0 && b.t.refusal == nil; {
		i := slices.IndexFunc(b.items, hasRoom)
		if i < 0 {
			i, b.items = len(b.items), b.newStack(b.items, empty)
		}
		n := min(left, size-b.items[i].count)
		b.items[i].count += n
		b.tellAdded(b.items[i], n, source)
		left -= n
	}
}

// newStack appends an item to a list, under a new id and in its bag's first free slot.
func (b *bags) newStack(list []item, it item) []item {
	taken := make([]bool, slotsIn(it.bag))
	for _, other := range list {
		if other.bag == it.bag {
			taken[other.slot] = true
		}
	}
	slot := slices.Index(taken, false)
	if slot < 0 {
		b.t.refuse(errBagFull)
	}
	it.id, it.slot, it.worn = b.t.newID(), uint16(max(slot, 0)), false
	return append(list, it)
}

// take takes n from a stack, and returns them.
func (b *bags) take(id lu.ObjectID, n int32, source lu.LootSource) item {
	taken, left := b.split(&b.items, id, n)
	b.tellRemoved(taken, left, source)
	return taken
}

// takeLOT takes n of a LOT, from as many stacks as it needs.
func (b *bags) takeLOT(lot lu.LOT, n int32, source lu.LootSource) {
	if n < 1 {
		b.t.refuse(errBadCount)
	}
	for n > 0 && b.t.refusal == nil {
		stack, found := find(b.items, func(it item) bool { return it.lot == lot })
		if !found {
			b.t.refuse(errTooFewItems)
			return
		}
		n -= b.take(stack.id, min(n, stack.count), source).count
	}
}

// sell moves n of a stack into the buyback bag, where the oldest makes room.
func (b *bags) sell(id lu.ObjectID, n int32) {
	if len(b.sold) == slotsIn(lu.BagBuyback) {
		oldest, _ := b.split(&b.sold, b.sold[0].id, b.sold[0].count)
		b.tellRemoved(oldest, 0, lu.LootSourceVendor)
	}
	taken, left := b.split(&b.items, id, n)
	sold := taken
	sold.bag = lu.BagBuyback
	b.sold = b.newStack(b.sold, sold)
	b.tellAdded(b.sold[len(b.sold)-1], n, lu.LootSourceVendor)
	b.tellRemoved(taken, left, lu.LootSourceVendor)
}

// buyBack moves n of a stack in the buyback bag into their own.
func (b *bags) buyBack(id lu.ObjectID, n int32) {
	taken, left := b.split(&b.sold, id, n)
	b.add(taken, lu.LootSourceVendor)
	b.tellRemoved(taken, left, lu.LootSourceVendor)
}

// split takes n from a stack in a list, without a word to the player.
func (b *bags) split(list *[]item, id lu.ObjectID, n int32) (taken item, left int32) {
	i := slices.IndexFunc(*list, withID(id))
	switch {
	case n < 1:
		b.t.refuse(errBadCount)
	case i < 0 || (*list)[i].count < n:
		b.t.refuse(errTooFewItems)
	default:
		stack := &(*list)[i]
		taken, stack.count = *stack, stack.count-n
		if taken.count, left = n, stack.count; left == 0 {
			*list = slices.Delete(*list, i, i+1)
		}
	}
	return taken, left
}

// stack returns one of the player's for a change. If there is none, the transaction
// is refused, and the change is in vain.
func (b *bags) stack(id lu.ObjectID) *item {
	if i := slices.IndexFunc(b.items, withID(id)); i >= 0 {
		return &b.items[i]
	}
	b.t.refuse(errors.New("the character has no such item"))
	return new(item)
}

func (b *bags) tellAdded(stack item, n int32, source lu.LootSource) {
	k, m := b.t.server.kindOf(stack.lot), lu.NewAddItemToInventoryClientSync()
	m.ItemID, m.Item, m.Bag, m.Slot, m.Source = stack.id, stack.lot, stack.bag, int32(stack.slot), source
	m.Count, m.Total = uint32(n), uint32(stack.count)
	m.Bound, m.BindOnEquip, m.BindOnPickup = stack.bound, k.BindOnEquip, k.BindOnPickup
	m.ShowFlying = stack.bag != lu.BagBuyback
	var err error
	m.Extra, err = lu.FormatLDF(stack.settings()...)
	b.t.refuse(err)
	b.t.then(func() { b.p.tell(m) })
}

func (b *bags) tellRemoved(taken item, left int32, source lu.LootSource) {
	m := lu.NewRemoveItemFromInventory()
	m.Confirmed, m.ItemID, m.Item, m.Bag, m.Source = true, taken.id, taken.lot, taken.bag, source
	m.Count, m.Remaining = uint32(taken.count), uint32(left)
	b.t.then(func() { b.p.tell(m) })
}
