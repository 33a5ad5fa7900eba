package server_test

import (
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// The town's objects, and then its items.
const (
	grocer lu.LOT = 200 + iota
	discounter
	mayor
	baker
	pad
	closedPad
	racetrack

	pear  // 25 coins, in stacks of 5
	cloak // 10 coins and 2 tokens
	token // worth nothing
	pie   // 3 pears
	gem   // not sold

	forestPad // to a zone whose spawn is not known

	rocket lu.LOT = 6416
)

// The town's missions.
const (
	errand = 10 + iota // from the mayor to the baker
	sequel             // after errand: talk to the baker and twice to the grocer, and choose a reward
	taming             // with a task that is not run
)

func withTown(t *testing.T) func(*server.Options) {
	tables := cdclient.Tables{
		WorldConfig: []cdclient.WorldConfig{{VendorBuyMultiplier: 0.7}},
		VendorComponent: []cdclient.Vendor{{ID: int32(grocer), BuyScalar: 1.5, SellScalar: 0.5, LootMatrix: 1},
			{ID: int32(discounter), LootMatrix: 2}},
		InventoryComponent: []cdclient.Carried{{ID: int32(mayor), Item: cloak, Worn: true},
			{ID: int32(mayor), Item: gem}},
		LootMatrix: []cdclient.LootMatrix{{Index: 1, LootTable: 1},
			{Index: 2, LootTable: 1, MinToDrop: 2, MaxToDrop: 2}},
		LootTable: []cdclient.Loot{
			{Item: pear, LootTable: 1, SortPriority: 3}, {Item: cloak, LootTable: 1, SortPriority: 1},
			{Item: pie, LootTable: 1},
		},
		ItemComponent: []cdclient.Item{
			{ID: int32(pear), BaseValue: 25, StackSize: 5},
			{ID: int32(cloak), BaseValue: 10, CurrencyLOT: token, AltCurrencyCost: 2},
			{ID: int32(token), StackSize: 99}, {ID: int32(pie), BaseValue: -1, ItemCosts: "207:3"},
			{ID: int32(gem), BaseValue: 1000},
			{ID: int32(rocket), StackSize: 9},
		},
		MissionNPCComponent: []cdclient.MissionNPC{
			{ID: int32(mayor), Mission: errand, Offers: true}, {ID: int32(baker), Mission: errand, Accepts: true},
			{ID: int32(mayor), Mission: sequel, Offers: true, Accepts: true},
			{ID: int32(mayor), Mission: taming, Offers: true},
		},
		Missions: []cdclient.Mission{
			{ID: errand, RewardCoins: 100}, {ID: taming, RewardCoins: 1},
			{ID: sequel, Prerequisites: "10", RewardScore: 7, RewardIsChoice: true, Item1: gem, Item2: pear, Count2: 2},
		},
		MissionTasks: []cdclient.MissionTask{
			{Mission: errand, Type: 4, Target: baker, TargetValue: 1},
			{Mission: sequel, Type: 4, Target: baker}, {Mission: sequel, Type: 4, Target: grocer, TargetValue: 2},
			{Mission: taming, Type: 4, Target: baker}, {Mission: taming, Type: 22},
		},
		RocketLaunchpadControlComponent: []cdclient.Launchpad{
			{ID: int32(pad), TargetZone: 1100, DefaultZone: 1200}, {ID: int32(closedPad), TargetZone: 7},
			{ID: int32(forestPad), TargetZone: 1300},
		},
	}
	for lot, types := range map[lu.LOT][]cdclient.ComponentType{
		grocer: {2, 16, 35, 3}, discounter: {3, 16}, mayor: {1, 2, 5, 7, 9, 17, 60, 73}, baker: {3, 73},
		pad: {2, 3, 67}, closedPad: {3, 67},
		racetrack: {3, 71}, pear: {11}, cloak: {11}, token: {11}, pie: {11}, gem: {11}, rocket: {11},
		forestPad: {3, 67},
	} {
		for _, kind := range types {
			tables.ComponentsRegistry = append(tables.ComponentsRegistry,
				cdclient.Component{LOT: lot, Type: kind, ID: int32(lot)})
		}
	}
	files := cdclienttest.Folder(t, tables)
	return func(o *server.Options) { o.Files = files }
}

// spawn returns the id of an object that an admin places.
func (p *player) spawn(lot lu.LOT) lu.ObjectID {
	p.t.Helper()
	p.command("spawn %d", lot)
	defer p.drain()
	return next[*lu.ReplicaConstruction](p).ObjectID
}

func (p *player) use(object lu.ObjectID) {
	p.t.Helper()
	check(p.t, p.Use(object))
}

// step moves the player along the X axis.
func (p *player) step(units float32) {
	p.t.Helper()
	to := p.Self().Position
	to.X += units
	check(p.t, p.MoveTo(to))
}

// sees returns the LOTs around the player, but for the zone's own.
func (p *player) sees() (lots []lu.LOT) {
	p.drain()
	for _, o := range p.Objects()[1:] {
		lots = append(lots, o.LOT)
	}
	return lots
}

func TestAnObjectIsWrittenWithTheDatabasesComponents(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	root.do("teleport 1 2 -2")
	check(t, root.Move(lu.Frame{Position: lu.Vec3{X: 1, Y: 2, Z: -2}, Rotation: lu.Rotation{W: 1}}))
	equal(t, "the id", root.spawn(grocer), 0x0400_4000_0000_0001)
	root.spawn(mayor)

	want := wire.NewWriter(nil, wire.Context{})
	flags := func(digits string) {
		for _, digit := range strings.Fields(digits) {
			want.Bit(digit == "1")
		}
	}
	flags("0") // not climbable
	want.U32LE(0)
	flags("0 1") // no velocities; fixed
	want.U32LE(5)
	flags("1")
	for _, float := range []uint32{0x3F800000, 0x40000000, 0xC0000000, 0, 0, 0, 0x3F800000} {
		want.U32LE(float)
	}
	flags("1 1 1") // a vendor, who takes both coins and items
	want.U32LE(0)  // no effects
	data, err := want.Finish()
	check(t, err)
	equal(t, "the vendor's bits", root.Objects()[1].Components.Data[:len(data)], data)

	var parts lu.Components
	const allButTwo = 0x1ff &^ (lu.ComponentSetSimplePhysics | lu.ComponentSetVendor)
	check(t, parts.Unpack(root.Objects()[2].Components, allButTwo, true))
	equal(t, "where the mayor stands", parts.ControllablePhysics.Motion.Value.Frame.Position, root.Self().Position)
	worn := parts.Inventory.Items.Value
	equal(t, "what the mayor wears", []any{len(worn), worn[0].LOT}, []any{1, cloak})
}

func TestObjectsStandInEveryInstanceUntilTheyAreRemoved(t *testing.T) {
	w := start(t, withTown(t), func(o *server.Options) { o.InstanceSize = 1 })
	root, ann := w.meet()
	for _, lot := range []lu.LOT{grocer, baker, pad, mayor} {
		root.spawn(lot)
		root.step(100)
	}
	equal(t, "what Ann sees", ann.sees(), []lu.LOT{grocer, baker, pad, mayor})
	root.step(-290)
	root.do("despawn")
	root.do("despawn %d", mayor)
	equal(t, "what Ann sees then", ann.sees(), []lu.LOT{grocer, pad})

	before := ann.Objects()
	w = w.restart()
	root = w.join("Root")
	equal(t, "the objects after a restart", root.Objects(), before)
	root.command("zone 1100")
	root.arrive()
	equal(t, "another zone's", root.sees(), nil)

	w.Stop()
	bare := startIn(t, w.dir)
	equal(t, "those without the files", bare.join("Ann").sees(), nil)
	bare.wantLog("saved objects are left out")
	equal(t, "those with the files again", w.restart().join("Ann").Objects(), before)
}

func TestNoObjectIsGuessed(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	for line, answer := range map[string]string{
		"spawn 206": "racing control (71)", "spawn 999": "no LOT 999", "spawn": "Usage", "despawn": "no such object",
		"despawn x": "Usage",
	} {
		root.command("%s", line)
		root.expectNotice(answer)
	}
	equal(t, "the objects", root.sees(), nil)

	root = startIn(t, t.TempDir()).join("Root")
	root.command("spawn %d", grocer)
	root.expectNotice("--lu-files")
}

func TestAFailedCommandIsLoggedByItsName(t *testing.T) {
	w := start(t)
	w.join("Root").do("SPAWN 1867")
	w.wantLog(`command=spawn character=Root err="that needs the game's database`)
}

func TestADeveloperCanAskAboutAnObject(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	root.do("gm 8")
	root.do("teleport 1 2 3")
	vendor := root.spawn(grocer)
	root.send(&lu.RequestServerObjectInfo{Subject: vendor, TargetForReport: vendor})
	root.expectNotice("is of LOT 200, at 1 2 3")
}

func TestAZoneHoldsOnlySoManyObjects(t *testing.T) {
	root := start(t, withTown(t), func(o *server.Options) { o.MaxObjects = 2 }).join("Root")
	root.spawn(grocer)
	root.spawn(mayor)
	root.command("spawn %d", baker)
	root.expectNotice("at most 2 objects")
	root.do("despawn")
	root.spawn(baker)
}
