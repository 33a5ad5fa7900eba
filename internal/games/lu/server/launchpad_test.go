package server_test

import (
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
)

const classicRocket = "1:14454;1:4714;1:4715;"

func zonePlayer(pad lu.ObjectID) *lu.FireEventServerSide {
	return &lu.FireEventServerSide{Subject: pad, Args: "ZonePlayer", Param3: 1900}
}

func (p *player) wantLanding(build string) {
	p.t.Helper()
	self := p.Self()
	equal(p.t, "the landing", []any{p.Zone().Map, self.Transition, self.Rocket, p.saved("char")[0]["lcbp"]},
		[]any{uint16(1100), lu.TransitionArriving, build, build})
}

func TestLaunchAndLand(t *testing.T) {
	w := start(t, withTown(t))
	root, ann := w.meet()
	launchpad := root.spawn(pad)
	root.do("rocket ann")
	given := next[*lu.AddItemToInventoryClientSync](ann)
	equal(t, "the rocket", []any{given.Item, given.Bag}, []any{rocket, lu.BagModels})
	ann.drain()

	ann.use(launchpad)
	got := ann.expectNames("FireEventClientSide ChangeObjectWorldState ReplicaSerialization")
	equal(t, "the event", *got[0].(*lu.FireEventClientSide),
		lu.FireEventClientSide{Subject: launchpad, Args: "RocketEquipped", Object: given.ItemID, Param2: -1,
			Sender: ann.id})
	seen := root.expectNames("ChangeObjectWorldState ReplicaSerialization")
	equal(t, "what Root sees", *seen[0].(*lu.ChangeObjectWorldState),
		lu.ChangeObjectWorldState{Subject: given.ItemID, NewState: lu.WorldStateAttached})
	equal(t, "what Ann holds", wornIn(seen)[2], rocket)

	const build = "1:4713;1:4714;1:4715;"
	check(t, ann.Launch(w.ctx, launchpad, build))
	ann.wantLanding(build)
	equal(t, "the rocket that is kept", ann.saved("x"), []map[string]string{{"ma": "0:1:14454+1:4714+1:4715"}})
}

func TestALaunchByTakingTheRocketOut(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	launchpad := root.spawn(pad)
	root.command("rocket")
	takeOut := &lu.EquipInventory{ItemToEquip: next[*lu.AddItemToInventoryClientSync](root).ItemID}
	root.step(14)
	root.send(takeOut)
	root.expect()
	root.step(-2)
	root.send(takeOut, zonePlayer(launchpad))
	root.arrive()
	root.wantLanding(classicRocket)
}

func TestNoLaunchOnTheClientsWord(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	launchpad, other, closed := root.spawn(pad), root.spawn(pad), root.spawn(closedPad)
	root.use(launchpad)
	root.expectNotice("You need a rocket")
	root.command("rocket")
	given := next[*lu.AddItemToInventoryClientSync](root).ItemID
	root.use(closed)
	root.expectNotice("zone 7")
	root.send(zonePlayer(launchpad), zonePlayer(closed))
	root.expect()

	root.use(launchpad)
	root.drain()
	root.send(zonePlayer(other), &lu.FireEventServerSide{Subject: launchpad, Args: "Other"})
	root.expect()
	root.send(&lu.RemoveItemFromInventory{Confirmed: true, ItemID: given, Count: 1}, zonePlayer(launchpad))
	root.expectNames("ReplicaSerialization")
}

func TestARocketFromAnySourceCanFly(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	launchpad := root.spawn(pad)
	root.command("give %d 2", rocket)
	for _, m := range root.expectNames("AddItemToInventoryClientSync AddItemToInventoryClientSync") {
		equal(t, "the bag", m.(*lu.AddItemToInventoryClientSync).Bag, lu.BagModels)
	}
	root.use(launchpad)
	root.send(zonePlayer(launchpad))
	root.arrive()
	root.wantLanding(classicRocket)
	equal(t, "rockets with parts", len(root.saved("x")), 2)
}

func TestAZoneIsEnteredAtItsOldestLaunchpad(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	visit := func(zone int) lu.Vec3 {
		root.command("zone %d", zone)
		root.arrive()
		return root.Self().Position
	}
	start := root.Self().Position
	root.do("teleport 9 9 9")
	root.spawn(pad)
	equal(t, "the way into a zone of which nothing is known", visit(1303), lu.Vec3{})
	equal(t, "the way into Avant Gardens", visit(1100), lu.Vec3{X: 522.99, Y: 406.04, Z: 129.99})
	equal(t, "the way into Nimbus Station", visit(1200), lu.Vec3{X: -40, Y: 293.05, Z: -16})
	for x, lot := range []lu.LOT{grocer, pad, closedPad} {
		root.do("teleport %d 5 6", x)
		root.spawn(lot)
	}
	equal(t, "the way into the first zone", visit(1000), start)
	equal(t, "the way into a zone with pads", visit(1200), lu.Vec3{X: 1, Y: 5, Z: 6})
	root.do("teleport 7 8 9")
	root.do("checkpoint")
	equal(t, "the way in with a checkpoint", visit(1200), lu.Vec3{X: 7, Y: 8, Z: 9})
}

func TestALaunchEndsHoweverFarTheRocketHasFlown(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	launchpad := root.spawn(pad)
	root.do("rocket")
	root.use(launchpad)
	root.step(400)
	root.send(zonePlayer(launchpad))
	root.arrive()
	root.wantLanding(classicRocket)
}

func TestAPadStaysClosedUntilItsZoneHasASafePlace(t *testing.T) {
	w := start(t, withTown(t))
	root, ann := w.meet()
	launchpad := root.spawn(forestPad)
	root.do("rocket Ann")
	ann.use(launchpad)
	ann.send(zonePlayer(launchpad))
	ann.expectNotice("no safe place to land is known in zone 1300")

	root.command("zone 1300")
	root.arrive()
	root.do("teleport 1 2 3")
	root.spawn(pad)
	check(t, ann.Launch(w.ctx, launchpad, classicRocket))
	equal(t, "where Ann lands", []any{ann.Zone().Map, ann.Self().Position},
		[]any{uint16(1300), lu.Vec3{X: 1, Y: 2, Z: 3}})
}
