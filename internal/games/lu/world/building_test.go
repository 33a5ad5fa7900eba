package world

import (
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
)

func (c *tester) buildStates() (states []lu.RebuildState) {
	for _, m := range got[*lu.RebuildNotifyState](c) {
		states = append(states, m.State)
	}
	return states
}

func withBridge(config ...string) func(*scenario) {
	return func(s *scenario) { s.spawner(miniature.Bridge, at(5, 0), config...) }
}

func TestARefusedUseFreesTheClient(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.spawner(miniature.Bridge, at(40, 0)) })
	ann := g.join(field)
	bridge := ann.first(miniature.Bridge)
	wantRefusal(t, ann.try(&lu.RequestUse{Object: bridge}), "40 units away")
	equal(t, "the answers", got[*lu.TerminateInteraction](ann),
		[]*lu.TerminateInteraction{{Subject: ann.ID, Terminator: bridge, Type: lu.TerminateTypeFromInteraction}})
}

func TestAQuickbuildTakesTimeAndImaginationAndFallsApartAgain(t *testing.T) {
	g := newGame(t, withBridge("compTime=3:4", "quickbuild_single_build_player_flag=1:33"))
	ann, bob := g.join(field), g.join(field)
	bridge, activator := ann.first(miniature.Bridge), ann.first(miniature.Activator)
	equal(t, "the family", []any{ann.constructionOf(bridge).Family.Value.Children.Value,
		ann.constructionOf(activator).Family.Value.Parent.Value.ID},
		[]any{[]lu.ObjectID{activator}, bridge})

	ann.useObject(activator)
	wantRefusal(t, bob.try(&lu.RequestUse{Object: bridge}), "another player")
	bob.do(&lu.RebuildCancel{Subject: bridge, User: ann.ID})
	equal(t, "the builder", bob.updates(bridge)[0].Quickbuild.Builders.Value[0].Player, ann.ID)
	g.wait(4*time.Second - time.Millisecond)
	equal(t, "the states before the time is up", ann.buildStates(), []lu.RebuildState{lu.RebuildStateBuilding})
	g.wait(time.Millisecond)
	equal(t, "the states after", ann.buildStates(), []lu.RebuildState{lu.RebuildStateCompleted})
	equal(t, "imagination, loot, the flag and activators",
		[]any{ann.vitals.Imagination, ann.pickUp(), ann.hasFlag(33), ann.shown(miniature.Activator)},
		[]any{int32(4), []lu.LOT{miniature.Brick}, true, []lu.ObjectID(nil)})

	ann.useObject(bridge)
	g.wait(16 * time.Second)
	updates := ann.updates(bridge)
	equal(t, "the warning", updates[len(updates)-1].Quickbuild.Progress.Value.AboutToReset, true)
	g.wait(resetWarning)
	equal(t, "the end", []any{ann.buildStates(), len(ann.shown(miniature.Bridge))},
		[]any{[]lu.RebuildState{lu.RebuildStateResetting}, 0})
	g.wait(usualRespawn)
	equal(t, "new activators", len(ann.shown(miniature.Activator)), 1)
}

func TestWorkThatIsLeftOffIsKeptForAWhile(t *testing.T) {
	for name, c := range map[string]struct {
		stop   func(*tester)
		reason lu.FailReason
	}{
		"the key is let go":      {func(c *tester) { c.do(new(lu.RebuildCancel)) }, lu.FailReasonCanceledEarly},
		"imagination runs out":   {func(c *tester) { c.vitals.Imagination = 0 }, lu.FailReasonOutOfImagination},
		"the builder walks off":  {func(c *tester) { c.walk(at(50, 0)) }, lu.FailReasonCanceledEarly},
		"the builder is smashed": {func(c *tester) { c.do(new(lu.RequestSmashPlayer)) }, lu.FailReasonCanceledEarly},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, withBridge("compTime=3:4"))
			ann, bob := g.join(field), g.join(field)
			ann.useObject(ann.first(miniature.Bridge))
			g.wait(2*time.Second - time.Millisecond)
			c.stop(ann)
			g.wait(5 * time.Second)
			equal(t, "the reason", got[*lu.EnableRebuild](ann)[1].FailReason, c.reason)

			bob.useObject(bob.first(miniature.Bridge))
			g.wait(2*time.Second + time.Millisecond)
			equal(t, "what the rest took, and gave", []any{bob.vitals.Imagination, bob.pickUp()},
				[]any{int32(5), []lu.LOT{miniature.Brick}})
		})
	}
}

func TestWorkThatIsLeftTooLongIsLost(t *testing.T) {
	g := newGame(t, withBridge())
	ann, bob := g.join(field), g.join(field)
	ann.useObject(ann.first(miniature.Bridge))
	g.wait(900 * time.Millisecond)
	ann.Leave()
	g.wait(10 * time.Second)
	bob.useObject(bob.first(miniature.Bridge))
	g.wait(900 * time.Millisecond)
	equal(t, "the states", bob.buildStates(),
		[]lu.RebuildState{lu.RebuildStateBuilding, lu.RebuildStateIncomplete, lu.RebuildStateOpen,
			lu.RebuildStateBuilding})
}

var rocketParts = []lu.LOT{miniature.Nose, miniature.Cockpit, miniature.Engine}

func atBuildBorder(t *testing.T) (c *tester, border lu.ObjectID) {
	c = newGame(t, func(s *scenario) {
		s.spawner(miniature.BuildBorder, at(5, 0))
		s.spawner(miniature.Launchpad, at(-20, 0))
	}).join(field)
	for _, lot := range rocketParts {
		c.give(lot, 1)
	}
	return c, c.first(miniature.BuildBorder)
}

func TestARocketIsBuiltFlownAndLanded(t *testing.T) {
	ann, border := atBuildBorder(t)
	ann.useObject(border)
	ann.wantNotice("Thinking Hat")
	hat := ann.give(miniature.ThinkingHat, 1)
	spare := ann.give(miniature.Nose, 1) + 4
	ann.useObject(border)
	equal(t, "the area", got[*lu.StartArrangingWithItem](ann)[0].BuildArea, border)

	ann.do(&lu.EquipInventory{ItemToEquip: hat},
		&lu.MoveItemBetweenInventoryTypes{ItemID: spare, FromBag: lu.BagModels, ToBag: lu.BagModulesInUse})
	for _, lot := range rocketParts {
		ann.do(&lu.MoveItemBetweenInventoryTypes{Item: lot, FromBag: lu.BagModels, ToBag: lu.BagModulesInUse})
	}
	ann.do(&lu.ModularBuildFinish{Subject: border, Parts: rocketParts}, new(lu.PopEquippedItemsState))
	var kept []Item
	for _, it := range ann.g.disk.stored[ann.ID].Items {
		kept = append(kept, Item{LOT: it.LOT, Bag: it.Bag, Worn: it.Worn, Parts: it.Parts})
	}
	const build = "1:20101;1:20102;1:20103;"
	equal(t, "what is stored", kept, []Item{
		{LOT: miniature.ThinkingHat}, {LOT: rocketLOT, Bag: lu.BagModels, Parts: build},
		{LOT: miniature.Nose, Bag: lu.BagModels},
	})

	pad := ann.first(miniature.Launchpad)
	ann.useObject(pad)
	ann.do(&lu.FireEventServerSide{Subject: pad, Args: "ZonePlayer"})
	equal(t, "the player is sent on", ann.transferred, true)
	ann = ann.g.rejoin(ann.ID)
	equal(t, "the landing", []any{ann.frame.Position, ann.constructionOf(ann.ID).Player.Character.Rocket},
		[]any{miniature.Landing, build})
}

func TestNoRocketIsBuiltOnTheClientsWord(t *testing.T) {
	ann, border := atBuildBorder(t)
	ann.give(miniature.Sword, 1)
	ann.give(miniature.Nose, 2)
	finish := func(parts ...lu.LOT) error { return ann.try(&lu.ModularBuildFinish{Subject: border, Parts: parts}) }
	wantRefusal(t, finish(miniature.Nose, miniature.Cockpit), "three different")
	wantRefusal(t, finish(miniature.Nose, miniature.Nose, miniature.Nose), "three different")
	wantRefusal(t, finish(miniature.Nose, miniature.Cockpit, miniature.Sword), "no part")
	ann.walk(at(90, 0))
	wantRefusal(t, finish(rocketParts...), "away")
	equal(t, "stacks, and answers", []int{len(ann.Items), len(got[*lu.ModularBuildEnd](ann))}, []int{6, 4})
	wantRefusal(t, ann.try(&lu.MoveItemBetweenInventoryTypes{Item: miniature.Sword, ToBag: lu.BagModulesInUse}),
		"cannot move")
}

func TestARocketIsTakenApartIntoItsOwnParts(t *testing.T) {
	ann, border := atBuildBorder(t)
	ann.do(&lu.ModularBuildFinish{Subject: border, Parts: rocketParts})
	ann.do(&lu.ModularBuildConvertModel{Item: ann.Items[0].ID}, &lu.ModularBuildMoveAndEquip{LOT: miniature.Nose})
	equal(t, "what the player holds", ann.gear.shown[0].LOT, miniature.Nose)
	ann.do(new(lu.DoneArrangingWithItem))
	for i, it := range ann.Items {
		equal(t, "a part", []any{it.LOT, it.Bag}, []any{rocketParts[i], lu.BagModels})
	}
	wantRefusal(t, ann.try(&lu.ModularBuildConvertModel{Item: ann.Items[0].ID}), "no such rocket")
	equal(t, "stacks", len(ann.Items), 3)
}

func TestPreconditionsGuardPadsAndObjects(t *testing.T) {
	ann := newGame(t, func(s *scenario) {
		s.Preconditions = []cdclient.Precondition{
			{ID: 1, Type: ifFlagSet, Targets: "7"}, {ID: 2, Type: ifWorn, Targets: "20105"},
			{ID: 3, Type: ifLevel, Targets: "2"},
			{ID: 4, Type: 99},
		}
		pad := &s.RocketLaunchpadControlComponent[0]
		pad.HasPreconditions, pad.Preconditions = true, "(1,2,4)|3"
		s.spawner(miniature.Launchpad, at(5, 0))
		s.spawner(miniature.Vendor, at(5, 0), "CheckPrecondition=0:1")
	}).join(field)
	ann.command("rocket")
	opens := func() []int {
		ann.useObject(ann.first(miniature.Launchpad))
		ann.useObject(ann.first(miniature.Vendor))
		return []int{len(got[*lu.FireEventClientSide](ann)), len(got[*lu.VendorOpenWindow](ann)),
			len(got[*lu.NotifyClientFailedPrecondition](ann))}
	}
	equal(t, "launches, shops and refusals at first", opens(), []int{0, 0, 2})
	ann.do(&lu.SetFlag{Flag: true, FlagID: 7})
	equal(t, "with the flag", opens(), []int{0, 1, 1})
	ann.wear(miniature.Sword)
	equal(t, "with the sword too", opens(), []int{1, 1, 0})
}
