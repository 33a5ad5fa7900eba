package uo

import (
	"maps"
	"slices"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// Ground is the container of the items that lie in the world.
const Ground uo.Serial = 0xffffffff

// An Item lies on the ground or in a container, or is worn.
type Item struct {
	Serial       uo.Serial
	Graphic, Hue uint16
	// Amount is the size of a pile, or the body of a corpse.
	Amount int
	// Container is [Ground], the item that this one is in, or the mobile that wears it.
	Container uo.Serial
	// Layer is 0 unless it is worn.
	Layer uo.Layer
	// Position is a tile on the ground, and a spot in pixels within a container.
	Position
}

// Item returns an item that the client knows of.
func (c *Client) Item(serial uo.Serial) (item Item, known bool) {
	c.shared.Lock()
	defer c.shared.Unlock()
	item, known = c.shared.items.bySerial[serial]
	return item, known
}

// Items returns, by serial, what lies on the [Ground] in sight, what a mobile wears,
// or what is directly in a container. The server tells the last only after [Client.Open].
func (c *Client) Items(container uo.Serial) []Item {
	return inView(c, func(v *view) []Item { return v.items.in(container) })
}

// Worn returns what the player wears on a layer, such as [uo.LayerBackpack].
func (c *Client) Worn(layer uo.Layer) (item Item, worn bool) {
	c.shared.Lock()
	defer c.shared.Unlock()
	return c.shared.items.wornBy(c.shared.self.Serial, layer)
}

func (v *view) riding() bool {
	return v.mount != 0 && v.isMount(v.items.bySerial[v.mount])
}

func (v *view) isMount(item Item) bool {
	return item.Container == v.self.Serial && item.Layer == uo.LayerMount
}

// An itemTree holds items by their serials and by their containers.
type itemTree struct {
	bySerial map[uo.Serial]Item
	children map[uo.Serial]map[uo.Serial]struct{}
}

func newItemTree() itemTree {
	return itemTree{make(map[uo.Serial]Item), make(map[uo.Serial]map[uo.Serial]struct{})}
}

func (t itemTree) in(container uo.Serial) []Item {
	var items []Item
	for _, serial := range slices.Sorted(maps.Keys(t.children[container])) {
		items = append(items, t.bySerial[serial])
	}
	return items
}

func (t itemTree) wornBy(mobile uo.Serial, layer uo.Layer) (Item, bool) {
	for serial := range t.children[mobile] {
		if item := t.bySerial[serial]; item.Layer == layer {
			return item, true
		}
	}
	return Item{}, false
}

// put adds or moves an item, which keeps what it holds.
func (t itemTree) put(item Item) {
	t.detach(item.Serial)
	if t.children[item.Container] == nil {
		t.children[item.Container] = make(map[uo.Serial]struct{})
	}
	t.bySerial[item.Serial] = item
	t.children[item.Container][item.Serial] = struct{}{}
}

func (t itemTree) detach(serial uo.Serial) {
	if old, known := t.bySerial[serial]; known {
		delete(t.children[old.Container], serial)
		delete(t.bySerial, serial)
	}
}

// remove drops an item and all that it holds, or all that a mobile wears.
func (t itemTree) remove(serial uo.Serial) {
	t.detach(serial)
	t.empty(serial)
}

// empty takes the list of contents away first, so that it ends even if a server has put a bag inside itself.
func (t itemTree) empty(container uo.Serial) {
	contents := t.children[container]
	delete(t.children, container)
	for serial := range contents {
		t.remove(serial)
	}
}

func (v *view) applyToItems(m wire.Message) {
	switch m := m.(type) {
	case *uo.WorldItem:
		v.showItem(Item{
			Serial: uo.Serial(m.Serial), Graphic: m.ItemID + uint16(m.IDOffset), Hue: m.Hue, Amount: int(m.Amount),
			Container: Ground, Position: position(m.X, m.Y, m.Z, 0),
		})
	case *uo.WorldEntity:
		if m.Kind != uo.EntityKindMobile {
			v.showItem(Item{
				Serial: m.Serial, Graphic: m.ItemID + uint16(m.IDOffset), Hue: m.Hue, Amount: int(m.Amount),
				Container: Ground, Position: position(m.X, m.Y, m.Z, 0),
			})
		}
	case *uo.PacketContainer:
		for _, packet := range m.Packets {
			v.applyToItems(packet)
		}
	case *uo.DisplayContainer:
		if m.Gump != shopGump {
			v.items.empty(m.Serial) // All that is in it comes next.
		}
	case *uo.ContainerContent:
		for _, item := range m.Items {
			v.showItem(containedItem(item))
		}
	case *uo.ContainerContentUpdate:
		v.showItem(containedItem(uo.ContainedItem(*m)))
	case *uo.EquipUpdate:
		v.showItem(Item{Serial: m.Serial, Graphic: m.ItemID, Hue: m.Hue, Container: m.Mobile, Layer: m.Layer})
	case *uo.MobileIncoming:
		v.dress(m.Serial, m.Items)
	case *uo.DropAccepted:
		v.drag.answered()
	}
}

func containedItem(m uo.ContainedItem) Item {
	return Item{
		Serial: m.Serial, Graphic: m.ItemID + uint16(m.IDOffset), Hue: m.Hue, Amount: int(m.Amount),
		Container: m.Container, Position: position(m.X, m.Y, 0, 0),
	}
}

func (v *view) showItem(item Item) {
	item.Amount = max(item.Amount, 1)
	old, known := v.items.bySerial[item.Serial]
	// Not every server confirms a drop, but each shows the item or the pile that it has joined.
	joined := known && item.Graphic == v.drag.item.Graphic && item.Amount > old.Amount
	if item.Serial == v.drag.item.Serial || joined {
		v.drag.answered()
	}
	v.items.put(item)
	if item.Container == Ground {
		v.extend(item.Position)
	} else if v.isMount(item) {
		v.mount = item.Serial
	}
}

// dress replaces what a mobile wears. Servers may leave its backpack and its bank box out of the list.
func (v *view) dress(mobile uo.Serial, worn []uo.WornItem) {
	for serial := range v.items.children[mobile] {
		listed := slices.ContainsFunc(worn, func(item uo.WornItem) bool { return item.Serial == serial })
		if layer := v.items.bySerial[serial].Layer; !listed && layer != uo.LayerBackpack && layer != uo.LayerBank {
			v.items.remove(serial)
		}
	}
	for _, item := range worn {
		v.showItem(Item{Serial: item.Serial, Graphic: item.ItemID, Hue: item.Hue, Container: mobile, Layer: item.Layer})
	}
}
