package world

import (
	"errors"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/protocol/lu"
)

var noChoices skill.Choices

// The ids of what the tests add to the made-up client.
const (
	dummy lu.LOT = 30001 + iota // It has 10 health and 2 armour, and never strikes back.
	wand                        // It is worn in the left hand, for wandSkill.
	bolt
	ruby
	pebble
	wandSkill, boltSkill = 50, 51
)

func (s *scenario) dummy(where lu.Vec3) {
	s.define(dummy, 2, 3, 7)
	s.DestructibleComponent = append(s.DestructibleComponent,
		cdclient.Destructible{ID: int32(dummy), Faction: 6, Health: 10, Armor: 2})
	s.spawner(dummy, where)
}

func (s *scenario) node(template int32, values miniature.Values) float32 {
	return miniature.AddBehavior(&s.Tables, template, values)
}

func (s *scenario) wand(root float32, cooldown float32) {
	s.item(wand, cdclient.Item{EquipLocation: "special_l"})
	s.SkillBehavior = append(s.SkillBehavior, cdclient.Skill{ID: wandSkill, Behavior: int32(root), Cooldown: cooldown})
	s.ObjectSkills = append(s.ObjectSkills, cdclient.ObjectSkill{LOT: wand, Skill: wandSkill})
}

func (c *tester) wear(lot lu.LOT) lu.ObjectID {
	c.t.Helper()
	id := c.give(lot, 1)
	c.do(&lu.EquipInventory{ItemToEquip: id})
	return id
}

func (c *tester) dummysVitals() Vitals { return c.instance.objects[c.first(dummy)].vitals() }

func TestASmashDropsLootForItsOwnerOnce(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.spawner(miniature.Crate, at(3, 0)) })
	ann, bob := g.join(field), g.join(field)
	ann.vitals.Imagination = 0
	crate := ann.first(miniature.Crate)
	ann.punch(crate)
	bob.punch(crate)
	equal(t, "what Bob sees", []int{len(got[*lu.EchoStartSkill](bob)), len(got[*lu.Die](bob)),
		len(got[*lu.DropClientLoot](bob))}, []int{1, 1, 0})

	brick := &lu.PickupItem{LootID: ann.drops[0].id}
	wantRefusal(t, bob.try(&lu.PickupItem{LootID: brick.LootID}), "no such item")
	wantRefusal(t, bob.try(&lu.PickupCurrency{Currency: 1}), "0 were dropped")
	equal(t, "the items", ann.pickUp(), []lu.LOT{miniature.Brick, miniature.Powerup})
	wantRefusal(t, ann.try(brick), "no such item")
	stored := g.disk.stored[ann.ID]
	equal(t, "coins, items and imagination", []any{stored.Coins, len(stored.Items), ann.vitals.Imagination},
		[]any{int64(5), 1, int32(1)})
}

func TestADropThatCannotBeKeptStaysOnTheGround(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.LootTable[0].Item = miniature.Medal
		s.spawner(miniature.Crate, at(3, 0))
	})
	ann := g.join(field)
	ann.punch(ann.first(miniature.Crate))
	sword, medal := ann.give(miniature.Sword, firstSlots), &lu.PickupItem{LootID: ann.drops[0].id}
	wantRefusal(t, ann.try(medal), "full")
	equal(t, "warnings", len(got[*lu.NotifyNotEnoughInvSpace](ann)), 1)

	ann.do(&lu.RemoveItemFromInventory{ItemID: sword, Count: 1, Confirmed: true})
	g.disk.fault = errors.New("the disk is full")
	wantRefusal(t, ann.try(medal), "the disk is full")
	ann.wantNotice("cannot save")
	g.disk.fault = nil
	ann.do(medal)
	equal(t, "medals", ann.owned(miniature.Medal), 1)
}

func TestAClientsBlowIsChecked(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.dummy(at(3, 0))
		s.define(pebble, 3, 7)
		s.DestructibleComponent = append(s.DestructibleComponent,
			cdclient.Destructible{ID: int32(pebble), Faction: playerFaction})
		s.spawner(pebble, at(0, 3))
	})
	ann, bob := g.join(field), g.join(field)
	target := ann.first(dummy)
	blow := func(at lu.ObjectID) error { return ann.try(ann.castOf(skill.BareHand, at, noChoices)[0]) }
	wantRefusal(t, blow(ann.first(pebble)), "no side")
	wantRefusal(t, blow(bob.ID), "cannot harm")
	wantRefusal(t, ann.try(ann.castOf(miniature.SwordSkill, target, noChoices)[0]), "no skill 2")
	ann.walk(at(30, 0))
	wantRefusal(t, blow(target), "27 units away")
	equal(t, "what is left", []Vitals{ann.dummysVitals(), bob.vitals},
		[]Vitals{{Health: 10, Armor: 2}, {Health: 4, Imagination: 6}})

	ann.walk(at(0, 0))
	huge := skill.Choices{Strike: func(lu.ObjectID, int32) skill.Blow { return skill.Blow{Health: 999, Died: true} }}
	ann.do(ann.castOf(skill.BareHand, target, huge)...)
	equal(t, "what is left after a claim of 999", ann.dummysVitals(), Vitals{Health: 10, Armor: 1})
	ann.do(new(lu.RequestSmashPlayer))
	wantRefusal(t, blow(target), "dead")
}

func TestASkillKeepsItsCooldown(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.wand(0, 10) })
	ann := g.join(field)
	ann.wear(wand)
	ann.cast(wandSkill, 0)
	g.wait(8 * time.Second)
	wantRefusal(t, ann.try(&lu.StartSkill{SkillID: wandSkill}), "not ready")
	g.wait(2 * time.Second)
	ann.cast(wandSkill, 0)

	accepted := 0
	for range 100 {
		if ann.try(ann.castOf(skill.BareHand, 0, noChoices)[0]) == nil {
			accepted++
		}
	}
	equal(t, "blows in one instant", accepted, 11)
}

func TestAWornItemGivesItsSkills(t *testing.T) {
	ann := newGame(t, func(s *scenario) { s.dummy(at(3, 0)) }).join(field)
	sword := ann.wear(miniature.Sword)
	wantSkill := func(id uint32) {
		t.Helper()
		added := got[*lu.AddSkill](ann)
		equal(t, "the skill and its slot", []any{len(added), added[0].SkillID, added[0].Slot}, []any{1, id, int32(0)})
	}
	wantSkill(miniature.SwordSkill)
	ann = ann.logOutAndIn()
	wantSkill(miniature.SwordSkill)
	equal(t, "the most armour, and the item's last bit", []any{ann.most.Armor, ann.gear.shown[0].Bound},
		[]any{int32(2), true})

	swing := ann.castOf(miniature.SwordSkill, ann.first(dummy), noChoices)
	ann.do(swing[0])
	equal(t, "armour before the sync", ann.dummysVitals().Armor, 2)
	ann.do(swing[1], swing[1])
	equal(t, "what is left, after the sync came twice", []Vitals{ann.dummysVitals(), ann.vitals},
		[]Vitals{{Health: 10}, {4, 0, 5}})
	ann.vitals.Imagination = 0
	wantRefusal(t, ann.try(swing[0]), "takes 1 imagination")

	ann.do(&lu.UnEquipInventory{ItemID: sword})
	wantSkill(skill.BareHand)
	equal(t, "skills removed, and the most armour", []any{len(got[*lu.RemoveSkill](ann)), ann.most.Armor},
		[]any{1, int32(0)})
}

func TestASetAndItsSubItemsCountAsWorn(t *testing.T) {
	ann := newGame(t, func(s *scenario) {
		s.item(ruby, cdclient.Item{EquipLocation: "hair", SubItems: "30005"})
		s.item(pebble, cdclient.Item{EquipLocation: "special_r"})
		s.ItemSets = []cdclient.ItemSet{{ID: 1, Pieces: "30004,20109", With2: 9}}
		s.ItemSetSkills = []cdclient.SetSkill{{SkillSet: 9, Skill: miniature.ArmorSkill, CastOn: castWhileWorn},
			{SkillSet: 9, Skill: 5}}
	}).join(field)
	ann.wear(miniature.Sword)
	ann.wear(ruby)
	equal(t, "what is shown", []any{len(ann.gear.shown), ann.gear.shown[1].LOT, ann.most.Armor},
		[]any{2, pebble, int32(0)})
	got[*lu.AddSkill](ann)
	ann.wear(miniature.BluePants)
	equal(t, "what two pieces give", []any{ann.most.Armor, got[*lu.AddSkill](ann)[0].FromSkillSet}, []any{int32(2), true})
}

func TestAPotionIsUsedUpOnceWhicheverMessageComesFirst(t *testing.T) {
	ann := newGame(t, nil).join(field)
	potions := ann.give(miniature.Potion, 3)
	drink, consumed := ann.castOf(miniature.PotionSkill, 0, noChoices)[0], &lu.ClientItemConsumed{ItemID: potions}
	ann.vitals.Health = 1
	ann.do(drink, consumed)
	equal(t, "potions and health", []int32{ann.owned(miniature.Potion), ann.vitals.Health}, []int32{2, 4})
	ann.do(consumed, drink)
	equal(t, "potions", ann.owned(miniature.Potion), 1)
	ann.do(drink)
	wantRefusal(t, ann.try(drink), "no skill")
}

func TestAProjectileHitsOnce(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.dummy(at(45, 0))
		s.wand(s.node(4, miniature.Values{"LOT_ID": float32(bolt), "max_distance": 50}), 0)
		hit := s.node(1, miniature.Values{"min damage": 3, "max damage": 3})
		s.SkillBehavior = append(s.SkillBehavior, cdclient.Skill{ID: boltSkill, Behavior: int32(hit)})
		s.ObjectSkills = append(s.ObjectSkills, cdclient.ObjectSkill{LOT: bolt, Skill: boltSkill})
	})
	ann, bob := g.join(field), g.join(field)
	ann.wear(wand)
	shot := ann.castOf(wandSkill, ann.first(dummy), noChoices)
	ann.do(shot...)
	wantRefusal(t, ann.try(shot[1]), "no such projectile")
	equal(t, "health, and impacts shown",
		[]any{ann.dummysVitals().Health, len(got[*lu.DoClientProjectileImpact](bob))}, []any{int32(9), 1})
}

func TestWhatASkillRaisesOrSummonsLastsForAWhile(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		both := s.node(3, miniature.Values{
			"behavior 1": s.node(30, miniature.Values{"life": 3}),
			"behavior 2": s.node(27, miniature.Values{"LOT_ID": float32(miniature.Rock), "distance": 2}),
		})
		s.wand(s.node(16, miniature.Values{"duration": 30, "action": both}), 0)
	})
	ann := g.join(field)
	ann.wear(wand)
	ann.cast(wandSkill, 0)
	rock := ann.components(ann.first(miniature.Rock)).SimplePhysics.Placement.Value.Position
	equal(t, "the most health, and the rock's place", []any{ann.most.Health, rock}, []any{int32(7), at(0, 2)})
	for range 20 {
		ann.cast(wandSkill, 0)
	}
	equal(t, "rocks", len(ann.shown(miniature.Rock)), maxSummoned)
	g.wait(30 * time.Second)
	equal(t, "the most health, and rocks", []any{ann.most.Health, len(ann.shown(miniature.Rock))}, []any{int32(4), 0})
}

func TestLootIsDrawnByChanceAndRarity(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.item(ruby, cdclient.Item{Rarity: 4})
		s.item(pebble, cdclient.Item{Rarity: 1})
		s.item(wand, cdclient.Item{Rarity: 1})
		s.LootMatrix = []cdclient.LootMatrix{{Index: 9, LootTable: 9, Chance: 0.5, MinToDrop: 1, MaxToDrop: 3,
			RarityTable: 9}}
		s.LootTable = []cdclient.Loot{{LootTable: 9, Item: pebble}, {LootTable: 9, Item: ruby},
			{LootTable: 9, Item: wand, MissionDrop: true}}
		s.RarityTable = []cdclient.Rarity{{Index: 9, RollUpTo: 1, Rarity: 4}, {Index: 9, RollUpTo: 0.6, Rarity: 1},
			{Index: 9, RollUpTo: 0.8, Rarity: 3}}
	})
	ann := g.join(field)
	const smashes = 4000 // Each gives one draw on average.
	for range smashes {
		ann.dropLoot(ann.instance.control, 9, 0, 0)
	}
	counts := make(map[lu.LOT]float64)
	for _, d := range got[*lu.DropClientLoot](ann) {
		counts[d.Item]++
	}
	for lot, share := range map[lu.LOT]float64{ruby: 0.2, pebble: 0.4, wand: 0} { // Nobody needs the wand.
		if found := counts[lot] / smashes; found < share*0.9 || found > share*1.1 {
			t.Errorf("LOT %d drops from %.3f of the smashes, want %.1f", lot, found, share)
		}
	}
	equal(t, "drops that are remembered", len(ann.drops), maxDrops)
}

func TestAnEnemyChasesStrikesAndGoesHome(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.spawner(miniature.Enemy, at(60, 0)) })
	ann := g.join(field)
	id := ann.first(miniature.Enemy)
	foe := ann.instance.objects[id]
	g.wait(time.Minute)
	equal(t, "timers while nobody is near", ann.instance.timers.Len(), 0)

	ann.walk(at(40, 0))
	g.wait(thinkPeriod)
	first := ann.updates(id)
	equal(t, "its state", first[0].CombatAI.Value, lu.CombatAI{State: lu.CombatStateAttacking, Target: ann.ID})
	equal(t, "its velocity", first[1].ControllablePhysics.Motion.Value.Frame.Velocity.Value, at(-10, 0))
	g.wait(3 * thinkPeriod)
	equal(t, "blows begun, and health", []any{len(got[*lu.EchoStartSkill](ann)), ann.vitals.Health}, []any{1, int32(4)})
	g.wait(thinkPeriod)
	equal(t, "blows landed, and health", []any{len(got[*lu.EchoSyncSkill](ann)), ann.vitals.Health}, []any{1, int32(3)})

	ann.punch(id)
	equal(t, "its health", foe.vitals().Health, 2)
	ann.walk(at(0, 0))
	g.wait(time.Minute)
	equal(t, "its place, health and timers", []any{foe.position(), foe.vitals().Health, ann.instance.timers.Len()},
		[]any{at(60, 0), int32(3), 0})
}

func TestABlowThatIsDodgedDoesNothing(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.spawner(miniature.Enemy, at(5, 0)) })
	ann := g.join(field)
	g.wait(thinkPeriod)
	equal(t, "blows begun", len(got[*lu.EchoStartSkill](ann)), 1)
	ann.walk(at(-20, 0))
	g.wait(thinkPeriod)
	equal(t, "health", ann.vitals.Health, 4)
}

func TestAPlayerIsSmashedByAnEnemyAndRebuilt(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.spawner(miniature.Enemy, at(5, 0)) })
	ann := g.join(field)
	ann.command("coins 500 mail")
	ann.wear(miniature.Sword)
	ann.vitals.Armor = 1
	g.wait(2 * time.Second)
	equal(t, "what one blow leaves", ann.vitals, Vitals{Health: 4, Imagination: 6})
	g.wait(time.Minute)
	deaths := got[*lu.Die](ann)
	equal(t, "deaths, the killer and coins", []any{len(deaths), deaths[0].Cause.Killer, g.disk.stored[ann.ID].Coins},
		[]any{1, ann.first(miniature.Enemy), int64(495)})

	ann.do(new(lu.RequestResurrect))
	g.wait(rebuildTime - time.Millisecond)
	equal(t, "what the player has while being rebuilt", ann.vitals, afterRebuild)
}

func TestACreatureLiesForAWhileAndGivesCreditOnce(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.DestructibleComponent[2].Smashable = false
		s.spawner(miniature.Enemy, at(5, 0), "respawn=3:60")
	})
	ann := g.join(field)
	for range 5 {
		ann.punch(ann.first(miniature.Enemy))
	}
	equal(t, "deaths and loot", []any{len(got[*lu.Die](ann)), ann.pickUp()}, []any{1, []lu.LOT{miniature.Brick}})
	equal(t, "coins of the drop and the achievement", ann.Coins, 25)
	g.wait(corpseLife)
	equal(t, "enemies, and the player's health", []any{len(ann.shown(miniature.Enemy)), ann.vitals.Health},
		[]any{0, int32(4)})
}

func TestACastIsShownToThoseInSight(t *testing.T) {
	g := newGame(t, nil)
	ann, near, far := g.join(field), g.join(field), g.join(field)
	near.walk(at(140, 0))
	far.walk(at(160, 0))
	ann.punch(0)
	for c, want := range map[*tester]int{ann: 0, near: 1, far: 0} {
		equal(t, "echoes for "+c.Name, len(got[*lu.EchoStartSkill](c)), want)
	}
}
