package server

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// equip puts an item on, in the place of what was worn there.
func (c *connection) equip(m *lu.EquipInventory) error {
	if c.player.launchIfAtPad(m.ItemToEquip) {
		return nil
	}
	return c.transact(func(t *transaction) {
		b := t.bags(c.player)
		it := b.stack(m.ItemToEquip)
		k := c.kindOf(it.lot)
		if k.wornAt() == "" || it.parts != "" {
			t.refuse(fmt.Errorf("LOT %d cannot be worn", it.lot))
		}
		for i, other := range b.items {
			b.items[i].worn = other.worn && c.kindOf(other.lot).wornAt() != k.wornAt()
		}
		it.worn, it.bound = true, it.bound || k.BindOnEquip
	})
}

func (c *connection) unequip(m *lu.UnEquipInventory) error {
	p := c.player
	if p.rocket != 0 && p.rocket == m.ItemID {
		p.holdRocket(item{})
		return nil
	}
	return c.transact(func(t *transaction) { t.bags(p).stack(m.ItemID).worn = false })
}

// holdRocket shows a rocket in the player's hands, until they leave the zone.
func (p *player) holdRocket(rocket item) {
	p.rocket = rocket.id
	p.showOutfit()
}

// outfit returns those of the items that are worn, or held.
func outfit(items []item, held lu.ObjectID) (worn []item) {
	for _, it := range items {
		if it.worn || it.id == held {
			worn = append(worn, it)
		}
	}
	return worn
}

func (p *player) inventoryComponent() lu.Inventory {
	var worn []lu.WornItem
	for _, it := range outfit(p.items, p.rocket) {
		worn = append(worn, lu.WornItem{
			ID: it.id, LOT: it.lot, Count: wire.Some(uint32(it.count)), Slot: wire.Some(it.slot),
			Bag: wire.Optional[lu.Bag]{Value: it.bag, Present: it.bag != lu.BagItems}, Config: it.config(), Bound: it.bound,
		})
	}
	return lu.Inventory{Items: wire.Some(worn)}
}

func (p *player) showOutfit() { p.update(lu.Player{Inventory: p.inventoryComponent()}, nil) }

// showOutfitUnless does nothing if the player looks as they did with the former items.
func (p *player) showOutfitUnless(former []item) {
	if !slices.Equal(outfit(former, p.rocket), outfit(p.items, p.rocket)) {
		p.showOutfit()
	}
}

func (c *connection) resyncEquipment(*lu.ResyncEquipment) error {
	m := lu.NewReplicaSerialization()
	m.NetworkID, m.Player.Inventory = c.player.networkID, c.player.inventoryComponent()
	c.send(m)
	return nil
}

// moveItem swaps two slots of a bag. The client has done so already.
func (c *connection) moveItem(m *lu.MoveItemInInventory) error {
	return c.transact(func(t *transaction) {
		b := t.bags(c.player)
		it := b.stack(m.ItemID)
		if m.ToBag != -1 && lu.Bag(m.ToBag) != it.bag || m.Slot < 0 || int(m.Slot) >= slotsIn(it.bag) {
			t.refuse(errors.New("the item's bag has no such slot"))
		}
		for i, other := range b.items {
			if other.bag == it.bag && other.slot == uint16(m.Slot) {
				b.items[i].slot = it.slot
			}
		}
		it.slot = uint16(m.Slot)
	})
}

// discardItem answers nothing, since the client takes away what its player has confirmed.
func (c *connection) discardItem(m *lu.RemoveItemFromInventory) error {
	if !m.Confirmed {
		return nil
	}
	return c.transact(func(t *transaction) {
		b := t.bags(c.player)
		b.split(&b.items, m.ItemID, int32(m.Count))
	})
}
