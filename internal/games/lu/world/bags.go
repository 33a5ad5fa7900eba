package world

import (
	"cmp"
	"errors"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

var (
	errBagFull     = errors.New("the bag is full")
	errTooFewItems = errors.New("there are too few of the item")
	errBadCount    = errors.New("the count is below 1")
	errNoItem      = errors.New("the character has no such item")
)

// editItems must come before a change to the elements of Items, within a transaction.
func (p *Player) editItems() {
	p.edit()
	p.Items = slices.Clone(p.Items)
	p.instance.afterwards(p.refreshGear)
}

// addItem puts it.Count of it.LOT into the bag that they belong in.
func (p *Player) addItem(it Item, source lu.LootSource) error {
	it.Bag = p.world.kindOf(it.LOT).bag()
	if it.LOT == rocketLOT { // Wherever it comes from, it must be fit to fly.
		it.Bag, it.Parts = lu.BagModels, cmp.Or(it.Parts, classicRocket)
	}
	return p.addToBag(it, source)
}

// addToBag puts it.Count of it.LOT into it.Bag, and fills the stacks there first.
func (p *Player) addToBag(it Item, source lu.LootSource) error {
	if it.Count < 1 {
		return errBadCount
	}
	kind := p.world.kindOf(it.LOT)
	empty := Item{LOT: it.LOT, Bag: it.Bag, Bound: it.Bound || kind.BindOnPickup, Parts: it.Parts}
	size := kind.stackSize()
	if it.Parts != "" {
		size = 1
	}
	hasRoom := func(stack Item) bool {
		return stack.LOT == empty.LOT && stack.Bag == empty.Bag && stack.Bound == empty.Bound && stack.Count < size
	}

	p.editItems()
	for left := it.Count; left > 0; {
		i := slices.IndexFunc(p.Items, hasRoom)
		if i < 0 {
			slot, free := p.freeSlot(empty.Bag)
			if !free {
				return errBagFull
			}
			empty.ID, empty.Slot = p.instance.journal.NewID(), slot
			i, p.Items = len(p.Items), append(p.Items, empty)
		}
		n := min(left, size-p.Items[i].Count)
		p.Items[i].Count += n
		left -= n
		if err := p.tellAdded(p.Items[i], n, source); err != nil {
			return err
		}
	}
	p.raise(event{kind: gatherTask, target: int32(it.LOT)})
	return nil
}

func (p *Player) freeSlot(bag lu.Bag) (slot uint16, free bool) {
	var taken [largeBag]bool
	for _, it := range p.Items {
		if it.Bag == bag && it.Slot < largeBag {
			taken[it.Slot] = true
		}
	}
	i := slices.Index(taken[:p.slotsIn(bag)], false)
	return uint16(i), i >= 0
}

// takeItem takes n from a stack, and returns them.
func (p *Player) takeItem(id lu.ObjectID, n int32, source lu.LootSource) (Item, error) {
	taken, left, err := p.splitStack(id, n)
	if err == nil {
		p.tellRemoved(taken, left, source)
	}
	return taken, err
}

// takeLOT takes n of a LOT, from as many stacks as it needs.
func (p *Player) takeLOT(lot lu.LOT, n int32, source lu.LootSource) error {
	for n > 0 {
		stack, _ := p.itemOf(lot)
		taken, err := p.takeItem(stack.ID, max(min(n, stack.Count), 1), source)
		if err != nil {
			return err
		}
		n -= taken.Count
	}
	return nil
}

// splitStack takes n from a stack, and leaves it to its caller to tell the player.
func (p *Player) splitStack(id lu.ObjectID, n int32) (taken Item, left int32, err error) {
	i := slices.IndexFunc(p.Items, withID(id))
	switch {
	case n < 1:
		return Item{}, 0, errBadCount
	case i < 0 || p.Items[i].Count < n:
		return Item{}, 0, errTooFewItems
	}
	p.editItems()
	taken, left = p.Items[i], p.Items[i].Count-n
	taken.Count, p.Items[i].Count = n, left
	if left == 0 {
		p.Items = slices.Delete(p.Items, i, i+1)
		if p.owedRewards {
			p.instance.afterwards(p.payAchievements)
		}
	}
	p.raise(event{kind: gatherTask, target: int32(taken.LOT)})
	return taken, left, nil
}

// relocate moves n of a stack to another bag, within a transaction.
func (p *Player) relocate(id lu.ObjectID, n int32, to lu.Bag) error {
	taken, err := p.takeItem(id, n, lu.LootSourceRelocate)
	if err != nil {
		return err
	}
	taken.Bag = to
	return p.addToBag(taken, lu.LootSourceRelocate)
}

// emptyBag moves all that is in one bag to another.
func (p *Player) emptyBag(from, to lu.Bag) error {
	items := p.itemsIn(from)
	if len(items) == 0 {
		return nil
	}
	return p.transact(func() error {
		for _, it := range items {
			if err := p.relocate(it.ID, it.Count, to); err != nil {
				return err
			}
		}
		return nil
	})
}

// editStack returns one of the player's stacks, to be changed within a transaction.
func (p *Player) editStack(id lu.ObjectID) (*Item, error) {
	i := slices.IndexFunc(p.Items, withID(id))
	if i < 0 {
		return nil, errNoItem
	}
	p.editItems()
	return &p.Items[i], nil
}

func (p *Player) tellAdded(stack Item, n int32, source lu.LootSource) error {
	extra, err := lu.FormatLDF(stack.settings()...)
	if err != nil {
		return err
	}
	kind, m := p.world.kindOf(stack.LOT), lu.NewAddItemToInventoryClientSync()
	m.ItemID, m.Item, m.Bag, m.Slot, m.Source = stack.ID, stack.LOT, stack.Bag, int32(stack.Slot), source
	m.Count, m.Total, m.Extra = uint32(n), uint32(stack.Count), extra
	m.Bound, m.BindOnEquip, m.BindOnPickup = stack.Bound, kind.BindOnEquip, kind.BindOnPickup
	m.ShowFlying = stack.Bag != lu.BagBuyback && source != lu.LootSourceRelocate
	p.tell(m)
	return nil
}

func (p *Player) tellRemoved(taken Item, left int32, source lu.LootSource) {
	m := lu.NewRemoveItemFromInventory()
	m.Confirmed, m.ItemID, m.Item, m.Bag, m.Source = true, taken.ID, taken.LOT, taken.Bag, source
	m.Count, m.Remaining = uint32(taken.Count), uint32(left)
	p.tell(m)
}

// moveItem swaps two slots of a bag. The client has done so already.
func (p *Player) moveItem(m *lu.MoveItemInInventory) error {
	return p.transact(func() error {
		it, err := p.editStack(m.ItemID)
		if err != nil {
			return err
		}
		if m.ToBag != -1 && lu.Bag(m.ToBag) != it.Bag || m.Slot < 0 || int(m.Slot) >= p.slotsIn(it.Bag) {
			return errors.New("the item's bag has no such slot")
		}
		for i, other := range p.Items {
			if other.Bag == it.Bag && other.Slot == uint16(m.Slot) {
				p.Items[i].Slot = it.Slot
			}
		}
		it.Slot = uint16(m.Slot)
		return nil
	})
}

// discardItem answers nothing, since the client takes away what its player has confirmed.
func (p *Player) discardItem(m *lu.RemoveItemFromInventory) error {
	if !m.Confirmed {
		return nil
	}
	return p.transact(func() error {
		_, _, err := p.splitStack(m.ItemID, int32(m.Count))
		return err
	})
}
