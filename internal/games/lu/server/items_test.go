package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const (
	apple lu.LOT = 100 + iota
	beret
	crown
	brick
	medal
)

func withItems(t *testing.T) func(*server.Options) {
	tables := cdclient.Tables{WorldConfig: make([]cdclient.WorldConfig, 1)}
	for lot, row := range map[lu.LOT]cdclient.Item{
		apple: {Type: 14, StackSize: 5},
		beret: {Type: 2},
		crown: {Type: 13, EquipLocation: "hair", BindOnEquip: true},
		brick: {Type: 1},
		medal: {Type: 13, BindOnPickup: true},
	} {
		row.ID = int32(lot) + 1000
		tables.ItemComponent = append(tables.ItemComponent, row)
		tables.ComponentsRegistry = append(tables.ComponentsRegistry,
			cdclient.Component{LOT: lot, Type: cdclient.ItemType, ID: row.ID})
	}
	files := cdclienttest.Folder(t, tables)
	return func(o *server.Options) { o.Files = files }
}

// give returns the id of the first stack that an admin's /give adds to.
func (p *player) give(lot lu.LOT, n int) lu.ObjectID {
	p.t.Helper()
	p.command("give %d %d", lot, n)
	defer p.drain()
	return next[*lu.AddItemToInventoryClientSync](p).ItemID
}

// inventory lists the items in the character's XML, after its first clothes, as
// LOTxCOUNT@SLOT and a star if they are worn.
func (p *player) inventory() string {
	p.t.Helper()
	var list []string
	for _, it := range p.saved("i")[2:] {
		list = append(list, fmt.Sprint(it["l"], "x", it["c"], "@", it["s"], map[string]string{"1": "*"}[it["eq"]]))
	}
	return strings.Join(list, " ")
}

// wornIn returns the outfit that the last update among the messages shows.
func wornIn(messages []wire.Message) (worn []lu.LOT) {
	for _, m := range only[*lu.ReplicaSerialization](messages) {
		worn = nil
		for _, it := range m.Player.Inventory.Items.Value {
			worn = append(worn, it.LOT)
		}
	}
	return worn
}

func TestGiveFillsStacksAndThenSlots(t *testing.T) {
	w := start(t, withItems(t))
	root := w.join("Root")
	first := root.give(apple, 3)
	root.command("give %d 4", apple)
	root.expect(
		&lu.AddItemToInventoryClientSync{Item: apple, ItemID: first, Slot: 2, Count: 2, Total: 5, Source: 14,
			ShowFlying: true},
		&lu.AddItemToInventoryClientSync{Item: apple, ItemID: first + 1, Slot: 3, Count: 2, Total: 2, Source: 14,
			ShowFlying: true})
	root.command("give %d", brick)
	equal(t, "a brick's bag", next[*lu.AddItemToInventoryClientSync](root).Bag, 2)
	root.give(brick, 100_000)

	for line, answer := range map[string]string{
		"give 101 17": "the bag is full", "give 100 2147483647": "the bag is full", "give 7": "no item of LOT 7",
		"give": "Usage", "give 100 0": "Usage", "give 100 1 1": "Usage",
	} {
		root.command("%s", line)
		root.expectNotice(answer)
	}
	root = w.restart().join("Root")
	equal(t, "items", root.inventory(), "100x5@2 100x2@3 103x100001@0")
	equal(t, "the first bag", root.saved("b")[0], map[string]string{"t": "0", "m": "20"})
	equal(t, "a new id after a restart", root.give(beret, 16) > first+2, true)
}

func TestOthersSeeWhatIsWorn(t *testing.T) {
	w := start(t, withItems(t))
	root, ann := w.meet()
	hat, rival, food := root.give(beret, 1), root.give(crown, 1), root.give(apple, 1)
	for _, step := range []struct {
		request wire.Message
		want    []lu.LOT
	}{
		{&lu.EquipInventory{ItemToEquip: hat}, []lu.LOT{4069, 2508, beret}},
		{&lu.EquipInventory{ItemToEquip: food}, nil},
		{&lu.EquipInventory{ItemToEquip: ann.id + 1}, nil},
		{&lu.EquipInventory{ItemToEquip: rival}, []lu.LOT{4069, 2508, crown}},
		{&lu.UnEquipInventory{ItemID: root.id + 1}, []lu.LOT{2508, crown}},
	} {
		root.send(step.request)
		equal(t, "what Root sees", wornIn(root.drain()), step.want)
		equal(t, "what Ann sees", wornIn(ann.drain()), step.want)
	}
	root.send(new(lu.ResyncEquipment))
	equal(t, "what Root is told again", wornIn(root.drain()), []lu.LOT{2508, crown})

	root = w.restart().join("Root")
	equal(t, "items", root.inventory(), "101x1@2 102x1@3* 100x1@4")
	equal(t, "the list's outfit", root.Characters()[0].Worn, []lu.LOT{2508, crown})
}

func TestMovingAndDiscarding(t *testing.T) {
	w := start(t, withItems(t))
	root := w.join("Root")
	apples, hat, other := root.give(apple, 5), root.give(beret, 1), root.give(crown, 1)
	root.send(
		&lu.MoveItemInInventory{ItemID: apples, ToBag: -1, Slot: 3},
		&lu.MoveItemInInventory{ItemID: hat, Slot: 19},
		&lu.MoveItemInInventory{ItemID: hat, Slot: 20},
		&lu.MoveItemInInventory{ItemID: hat, Slot: -1},
		&lu.MoveItemInInventory{ItemID: hat, ToBag: 5},
		&lu.RemoveItemFromInventory{ItemID: apples, Count: 1},
		&lu.RemoveItemFromInventory{ItemID: apples, Count: 2, Confirmed: true},
		&lu.RemoveItemFromInventory{ItemID: apples, Count: 1 << 31, Confirmed: true},
		&lu.RemoveItemFromInventory{ItemID: other, Count: 1, Confirmed: true},
	)
	root.expect()
	equal(t, "items", w.restart().join("Root").inventory(), "100x3@3 101x1@19")
}

func TestABoundItemCannotBeOffered(t *testing.T) {
	root, ann := start(t, withItems(t)).meet()
	id := root.give(medal, 1)
	beginTrade(root, ann, new(lu.ClientTradeUpdate), new(lu.ClientTradeUpdate))
	root.send(offerOf(0, id, 1))
	wantCancelled(t, root.drain(), ann.drain())
}
