package lu

import (
	"encoding/xml"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// An Item is a stack in one of the player's bags.
type Item struct {
	ID    lu.ObjectID
	LOT   lu.LOT
	Bag   lu.Bag
	Count int32
}

// Items returns what the player has, oldest first. What they have sold is in [lu.BagBuyback].
func (c *Client) Items() []Item {
	return read(c, func(v *view) []Item { return slices.Clone(v.items) })
}

// Item returns the player's oldest stack of a LOT.
func (c *Client) Item(lot lu.LOT) (Item, bool) {
	for _, it := range c.Items() {
		if it.LOT == lot && it.Bag != lu.BagBuyback {
			return it, true
		}
	}
	return Item{}, false
}

// Equip puts an item on. If it has a skill, a [lu.AddSkill] follows.
func (c *Client) Equip(item lu.ObjectID) error { return c.act(&lu.EquipInventory{ItemToEquip: item}) }

// A Drop is an item or a heap of coins that lies on the ground for the player.
type Drop struct {
	ID       lu.ObjectID
	LOT      lu.LOT // [lu.NoLOT] for coins
	Coins    int32
	Position lu.Vec3
}

// maxDrops bounds the memory of a client that picks nothing up. Past it the oldest is forgotten.
const maxDrops = 1024

// Drops returns the loot that the player has not picked up, oldest first.
func (c *Client) Drops() []Drop {
	return read(c, func(v *view) []Drop { return slices.Clone(v.drops) })
}

// PickUp takes a drop. [Client.Items] or [Client.Coins] shows it after a [Client.Sync].
func (c *Client) PickUp(drop Drop) error {
	c.shared.Lock()
	c.shared.removeDrop(drop)
	c.shared.Unlock()
	if drop.Coins > 0 {
		return c.act(&lu.PickupCurrency{Currency: uint32(drop.Coins), Position: drop.Position})
	}
	return c.act(&lu.PickupItem{LootID: drop.ID, PlayerID: c.Self().ID})
}

func (v *view) addDrop(m *lu.DropClientLoot) {
	if m.Owner == v.self.ID {
		drop := Drop{ID: m.LootID, LOT: m.Item, Coins: m.Currency, Position: m.FinalPosition}
		v.drops = append(v.drops[max(len(v.drops)+1-maxDrops, 0):], drop)
	}
}

// removeDrop removes only one, since some servers give every heap of coins the same id.
func (v *view) removeDrop(drop Drop) {
	if i := slices.IndexFunc(v.drops, func(d Drop) bool { return d.ID == drop.ID && d.Coins == drop.Coins }); i >= 0 {
		v.drops = slices.Delete(v.drops, i, i+1)
	}
}

func (v *view) findItem(id lu.ObjectID) int {
	return slices.IndexFunc(v.items, func(it Item) bool { return it.ID == id })
}

func (v *view) addItems(m *lu.AddItemToInventoryClientSync) {
	if i := v.findItem(m.ItemID); i >= 0 {
		v.items[i].Count += int32(m.Count)
		return
	}
	v.items = append(v.items, Item{ID: m.ItemID, LOT: m.Item, Bag: m.Bag, Count: int32(m.Count)})
}

func (v *view) removeItems(m *lu.RemoveItemFromInventory) {
	if i := v.findItem(m.ItemID); i >= 0 {
		v.items[i].Count -= int32(m.Count)
		v.items = slices.DeleteFunc(v.items, func(it Item) bool { return it.Count <= 0 })
	}
}

// savedCharacter is the part of a character's XML that the view keeps up to date.
type savedCharacter struct {
	Char struct {
		Coins int64 `xml:"cc,attr"`
	} `xml:"char"`
	Bags []struct {
		Bag   lu.Bag `xml:"t,attr"`
		Items []struct {
			ID    lu.ObjectID `xml:"id,attr"`
			LOT   lu.LOT      `xml:"l,attr"`
			Count int32       `xml:"c,attr"`
		} `xml:"i"`
	} `xml:"inv>items>in"`
	Done    []savedMission `xml:"mis>done>m"`
	Current []savedMission `xml:"mis>cur>m"`
}

type savedMission struct {
	ID int32 `xml:"id,attr"`
}

func (v *view) loadSaved() {
	var saved savedCharacter
	_ = xml.Unmarshal([]byte(v.saved), &saved) // What cannot be read stays empty until the server sends news of it.
	v.coins, v.items, v.missions = saved.Char.Coins, nil, make(map[int32]lu.MissionState)
	for _, bag := range saved.Bags {
		for _, it := range bag.Items {
			v.items = append(v.items, Item{ID: it.ID, LOT: it.LOT, Bag: bag.Bag, Count: max(it.Count, 1)})
		}
	}
	for _, mission := range saved.Done {
		v.missions[mission.ID] = lu.MissionStateComplete
	}
	for _, mission := range saved.Current {
		v.missions[mission.ID] |= lu.MissionStateActive
	}
}
