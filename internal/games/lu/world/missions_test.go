package world

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
)

type (
	missionRow = cdclient.Mission
	taskRow    = cdclient.MissionTask
)

const (
	active   = lu.MissionStateActive
	ready    = lu.MissionStateReadyToComplete
	complete = lu.MissionStateComplete
)

var (
	achievement = new(false)
	sayHello    = taskRow{Type: talkTask, Target: miniature.Greeter}
)

// inTown returns a player beside the Greeter, and one of each thing that a task can ask for.
func inTown(t *testing.T, change func(*scenario)) *tester {
	return newGame(t, func(s *scenario) {
		for _, lot := range []lu.LOT{
			miniature.Greeter, miniature.Crate, miniature.Bridge, miniature.Vendor, miniature.BuildBorder,
		} {
			s.spawner(lot, at(3, 0))
		}
		s.spawner(miniature.Flag, at(3, 0), "collectible_id=1:1")
		s.spawner(miniature.Flag, at(3, 0), "collectible_id=1:2")
		s.place(miniature.Volume, at(0, 15), cube("POI=0:Well")...)
		change(s)
	}).join(field)
}

func (c *tester) smashCrate() {
	c.t.Helper()
	c.punch(c.first(miniature.Crate))
	c.g.wait(usualRespawn)
}

// finishHello plays a mission whose one task is sayHello.
func (c *tester) finishHello(mission int32) error {
	if err := c.talk(mission); err != nil {
		return err
	}
	c.useObject(c.first(miniature.Greeter))
	return c.talk(mission)
}

func TestEachKindOfTaskCountsItsOwnEventAlone(t *testing.T) {
	cases := map[string]struct {
		task taskRow
		do   func(*tester)
	}{
		"smash": {taskRow{Type: smashTask, Target: 1, TargetGroup: "7, 20003", TargetValue: 2}, func(c *tester) {
			c.smashCrate()
			c.smashCrate()
		}},
		"script": {taskRow{Type: scriptTask, Target: miniature.BuildBorder}, func(c *tester) {
			for _, lot := range rocketParts {
				c.give(lot, 1)
			}
			c.do(&lu.ModularBuildFinish{Parts: rocketParts})
		}},
		"quickbuild": {taskRow{Type: buildTask, Target: 77}, func(c *tester) {
			c.useObject(c.first(miniature.Bridge))
			c.g.wait(time.Second)
			got[*lu.DropClientLoot](c)
		}},
		"collect": {taskRow{Type: collectTask, Target: miniature.Flag, TargetValue: 2}, func(c *tester) {
			for _, flag := range c.shown(miniature.Flag) {
				c.do(&lu.HasBeenCollected{Subject: flag})
			}
		}},
		"talk": {taskRow{Type: talkTask, Target: miniature.Greeter},
			func(c *tester) { c.useObject(c.first(miniature.Greeter)) }},
		"emote": {taskRow{Type: emoteTask, Target: miniature.Vendor, Parameters: "4,5"}, func(c *tester) {
			c.do(&lu.PlayEmote{EmoteID: 5, Target: c.first(miniature.Vendor)})
		}},
		"consume": {taskRow{Type: consumeTask, Target: miniature.Potion}, func(c *tester) {
			c.do(&lu.ClientItemConsumed{ItemID: c.give(miniature.Potion, 1)})
		}},
		"cast": {taskRow{Type: skillTask, Target: -1, Parameters: "2"}, func(c *tester) {
			c.wear(miniature.Sword)
			c.cast(miniature.SwordSkill, 0)
		}},
		"gather": {taskRow{Type: gatherTask, Target: miniature.Medal, TargetValue: 2},
			func(c *tester) { c.give(miniature.Medal, 2) }},
		"minigame": {taskRow{Type: minigameTask, Target: 9, TargetGroup: "laps", TargetValue: 30},
			func(c *tester) { c.command("minigame 9 laps 30") }},
		"use": {taskRow{Type: useTask, Target: miniature.Vendor},
			func(c *tester) { c.useObject(c.first(miniature.Vendor)) }},
		"mission": {taskRow{Type: missionTask, Target: 2}, func(c *tester) {
			check(t, c.talk(2))
			c.command("finish 2")
			check(t, c.talk(2))
		}},
		"reputation": {taskRow{Type: reputationTask, TargetValue: 30}, func(c *tester) {
			check(t, c.talk(4))
			c.command("finish 4")
			check(t, c.talk(4))
			equal(t, "the reputation", got[*lu.UpdateReputation](c)[0].Reputation, 50)
		}},
		"donation": {taskRow{Type: donationTask, TargetValue: 5}, func(c *tester) {
			c.do(&lu.AddDonationItem{Subject: c.first(dummy), Item: c.give(miniature.Brick, 5), Count: 5},
				new(lu.ConfirmDonationOnPlayer))
		}},
		"flag": {taskRow{Type: flagTask, Target: 40}, func(c *tester) { c.do(&lu.SetFlag{Flag: true, FlagID: 40}) }},
		"explore": {taskRow{Type: exploreTask, TargetGroup: "Well"}, func(c *tester) {
			c.walk(at(0, 15))
			c.walk(at(0, 0))
		}},
		"powerup": {taskRow{Type: powerupTask, Target: miniature.PowerupSkill}, func(c *tester) {
			c.instance.dropItem(c.instance.control, miniature.Powerup, c.Player)
			c.pickUp()
		}},
	}
	for name, own := range cases {
		t.Run(name, func(t *testing.T) {
			ann := inTown(t, func(s *scenario) {
				s.mission(missionRow{ID: 1}, own.task)
				s.mission(missionRow{ID: 2}, sayHello)
				s.mission(missionRow{ID: 4, RewardReputation: 50}, sayHello)
				s.donationVendor()
				s.mission(missionRow{ID: 3, IsMission: achievement, RewardScore: 7}, own.task)
			})
			check(t, ann.talk(1))
			for other, c := range cases {
				if other != name {
					ann.vitals.Imagination = 6
					c.do(ann)
					got[*lu.DropClientLoot](ann)
				}
			}
			ann.do(&lu.PlayEmote{EmoteID: 5}, &lu.PlayEmote{EmoteID: 6, Target: ann.first(miniature.Vendor)})
			ann.command("minigame 9 laps 29")
			ann.wantState(1, active)
			own.do(ann)
			ann.wantState(1, ready)
			ann.wantState(3, complete)
			equal(t, "the achievement's score", ann.Progress.Score, 7)
		})
	}
}

func TestASkillTaskWithTargetsWantsThemSmashedByThatSkill(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1}, taskRow{Type: skillTask, Target: miniature.Crate, Parameters: "2"})
	})
	check(t, ann.talk(1))
	ann.wear(miniature.Sword)
	ann.cast(miniature.SwordSkill, 0)
	ann.smashCrate()
	ann.wantState(1, active)
	ann.cast(miniature.SwordSkill, ann.first(miniature.Crate))
	ann.wantState(1, ready)
}

func TestACollectibleCountsOnceAndIsNotShownAgain(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1}, taskRow{Type: collectTask, Target: miniature.Flag, TargetValue: 2})
		s.field.Objects[len(s.field.Objects)-2].Position = at(60, 0)
	})
	check(t, ann.talk(1))
	flags := ann.shown(miniature.Flag)
	ann.do(&lu.HasBeenCollected{Subject: flags[0]}, &lu.HasBeenCollected{Subject: flags[0]})
	wantRefusal(t, ann.try(&lu.HasBeenCollected{Subject: flags[1]}), "away")
	wantRefusal(t, ann.try(&lu.HasBeenCollected{Subject: ann.first(miniature.Crate)}), "no collectible")
	ann = ann.logOutAndIn()
	equal(t, "the flags that are shown", ann.shown(miniature.Flag), flags[1:])
	xml := ann.xml(0, ann.vitals, ann.most)
	equal(t, xml+" has the count and the key", strings.Contains(xml, `<m id="1" o="1"><sv v="1"/><sv v="332801"/></m>`),
		true)
}

func TestGatheredItemsCountWhileTheyAreOwned(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1}, taskRow{Type: gatherTask, Target: miniature.Potion, TargetValue: 2},
			taskRow{Type: gatherTask, Target: miniature.Medal, Parameters: "1"})
		s.LootTable[0] = cdclient.Loot{LootTable: 1, Item: miniature.Medal, MissionDrop: true}
	})
	potions := ann.give(miniature.Potion, 2)
	ann.smashCrate()
	equal(t, "loot before the mission", ann.pickUp(), []lu.LOT{miniature.Powerup})
	check(t, ann.talk(1))
	for _, want := range [][]lu.LOT{{miniature.Medal, miniature.Powerup}, {miniature.Powerup}} {
		ann.smashCrate()
		equal(t, "loot", ann.pickUp(), want)
	}
	ann.wantState(1, ready)
	ann.do(&lu.RemoveItemFromInventory{ItemID: potions, Count: 1, Confirmed: true})
	ann.wantState(1, active)
	ann.give(miniature.Potion, 2)
	check(t, ann.talk(1))
	equal(t, "potions and medals", []int32{ann.owned(miniature.Potion), ann.owned(miniature.Medal)}, []int32{1, 1})
}

func TestAllRewardsOfOneActionAddUpInOneEntry(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1, RewardCoins: 100, RewardScore: 1, Item1: miniature.Medal, RewardMaxHealth: 2,
			RewardSlots: 3, Emote1: 9}, sayHello)
		s.mission(missionRow{ID: 2, IsMission: achievement, RewardCoins: 20, RewardScore: 2},
			taskRow{Type: missionTask, Target: 1})
		s.mission(missionRow{ID: 3, IsMission: achievement, RewardCoins: 3, RewardMaxImagination: 4},
			taskRow{Type: gatherTask, Target: miniature.Medal, Parameters: "1"})
	})
	check(t, ann.talk(1))
	ann.useObject(ann.first(miniature.Greeter))
	ann.g.slowDisk, ann.inbox = true, nil
	check(t, ann.talk(1))
	equal(t, "entries, and totals told before the commit",
		[]int{len(ann.g.disk.waiting), len(got[*lu.SetCurrency](ann))}, []int{1, 0})
	ann.g.disk.store(1)
	totals := got[*lu.SetCurrency](ann)
	equal(t, "the last total", []any{totals[2].Currency, totals[2].SourceType},
		[]any{int64(123), lu.LootSourceAchievement})
	equal(t, "slots and emotes", []any{got[*lu.SetInventorySize](ann)[0].Slots,
		got[*lu.SetEmoteLockState](ann)[0].EmoteID}, []any{int32(23), int32(9)})

	stored := ann.g.disk.stored[ann.ID]
	xml := stored.xml(0, Vitals{}, ann.most)
	for _, want := range []string{`cc="123"`, `ls="3"`, `<ue><e id="9"/></ue>`, `hm="6"`, `im="10"`, `<b t="0" m="23"/>`} {
		equal(t, xml+" has "+want, strings.Contains(xml, want), true)
	}
}

func TestAHandInThatFailsChangesNothing(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1, RewardCoins: 100, RewardMaxHealth: 1, Item1: miniature.Medal,
			Count1: firstSlots + 1}, sayHello)
	})
	wantRefusal(t, ann.finishHello(1), "full")
	ann.g.disk.fault = errors.New("the disk is full")
	wantRefusal(t, ann.talk(1), "disk")
	ann.wantNotice("was not handed in: it cannot be saved")
	equal(t, "the state, coins, items and messages",
		[]any{ann.Missions[1].State, ann.Coins, len(ann.Items), ann.Progress.ExtraHealth, len(got[*lu.SetCurrency](ann))},
		[]any{ready, int64(0), 0, int32(0), 0})
}

func TestAnAchievementsRewardWaitsForRoom(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1, IsMission: achievement, RewardCoins: 9, Item1: miniature.Medal},
			taskRow{Type: flagTask, Target: 5})
	})
	sword := ann.give(miniature.Sword, firstSlots)
	ann.do(&lu.SetFlag{Flag: true, FlagID: 5})
	ann.wantNotice("the bag is full")
	ann = ann.logOutAndIn()
	equal(t, "the flag and coins", []any{ann.hasFlag(5), ann.Coins}, []any{true, int64(0)})
	ann.do(&lu.RemoveItemFromInventory{ItemID: sword, Count: 1, Confirmed: true})
	ann.wantState(1, complete)
	equal(t, "medals and coins", []any{ann.owned(miniature.Medal), ann.Coins}, []any{int32(1), int64(9)})
}

func TestAnAchievementWaitsForItsPrerequisites(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1}, sayHello)
		s.mission(missionRow{ID: 2, IsMission: achievement, Prerequisites: "1"},
			taskRow{Type: smashTask, Target: miniature.Crate, TargetValue: 2})
	})
	ann.smashCrate()
	ann.wantState(2, lu.MissionStateUnavailable)
	check(t, ann.finishHello(1))
	ann.smashCrate()
	ann.wantState(2, active)
}

func TestARepeatableMissionReturnsAfterItsCooldown(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1, RewardCoins: 100, RewardMaxHealth: 1, Repeatable: true, Cooldown: 60,
			RepeatCoins: 7}, sayHello)
		s.mission(missionRow{ID: 2, Prerequisites: "1"}, taskRow{Type: flagTask, Target: 1})
	})
	check(t, ann.finishHello(1))
	ann.g.wait(59 * time.Minute)
	wantRefusal(t, ann.talk(1), "neither accept")
	ann.g.wait(time.Minute)
	check(t, ann.talk(1))
	ann.wantState(1, lu.MissionStateCompleteActive)
	check(t, ann.talk(2))
	ann.useObject(ann.first(miniature.Greeter))
	ann.wantState(1, lu.MissionStateCompleteReadyToComplete)
	check(t, ann.talk(1))
	equal(t, "coins, health and times", []any{ann.Coins, ann.most.Health, ann.Missions[1].timesCompleted()},
		[]any{int64(107), int32(5), int32(2)})
}

func TestAPoolOffersOneMissionADay(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1, IsRandom: true, RandomPool: "2,3"})
		for _, id := range []int32{2, 3} {
			s.mission(missionRow{ID: id, IsRandom: true, Repeatable: true, Cooldown: 1300}, sayHello)
		}
	})
	offers := func() []*lu.OfferMission {
		got[*lu.OfferMission](ann)
		ann.useObject(ann.first(miniature.Greeter))
		return got[*lu.OfferMission](ann)
	}
	today := offers()[0].MissionID
	wantRefusal(t, ann.talk(5-today), "neither accept")
	check(t, ann.finishHello(today))
	equal(t, "further offers today", len(offers()), 0)
	ann.g.wait(24 * time.Hour)
	equal(t, "tomorrow's", offers()[0].MissionID, 5-today)
}

func TestLevelsAreEarnedByScore(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.Rewards = append(s.Rewards, cdclient.LevelReward{Level: 3, Type: speedReward, Value: 525})
		s.mission(missionRow{ID: 1, RewardScore: 4}, sayHello)
	})
	levelUp := func() error { return ann.try(new(lu.NotifyServerLevelProcessingComplete)) }
	ann.command("score 39")
	wantRefusal(t, levelUp(), "does not earn level 2")
	ann.command("score 1")
	check(t, levelUp())
	equal(t, "the level shown", got[*lu.ReplicaSerialization](ann)[0].Player.Level.Value, 2)
	equal(t, "its rewards", []any{ann.owned(miniature.Potion), ann.slotsIn(lu.BagItems),
		len(got[*lu.NotifyLevelRewards](ann))}, []any{int32(1), 22, 2})
	wantRefusal(t, levelUp(), "does not earn level 3")

	ann.command("score 5000")
	check(t, levelUp())
	ann = ann.logOutAndIn()
	check(t, ann.finishHello(1))
	equal(t, "speed, score and coins at the last level",
		[]any{ann.multipliers().Value.Speed, ann.Progress.Score, ann.Coins},
		[]any{float32(1.05), int64(5040), int64(40)})
}

func TestTheCheckCountsTheMissionsThatCanBeFinished(t *testing.T) {
	counts := func(change func(*scenario)) (found [][2]int) {
		for _, report := range newGame(t, change).Check()[:2] {
			found = append(found, [2]int{report.Finishable, report.Missions})
		}
		return found
	}
	equal(t, "those of the made-up client", counts(nil), [][2]int{{6, 6}, {1, 2}})
	equal(t, "with one flag too few", counts(func(s *scenario) { s.MissionTasks[2].TargetValue = 3 }),
		[][2]int{{2, 6}, {0, 2}})
	equal(t, "with an engine that nobody sells", counts(func(s *scenario) { s.LootTable[2].Item = miniature.Medal }),
		[][2]int{{4, 6}, {0, 2}})
	equal(t, "with crates that cannot be sent", counts(func(s *scenario) { s.define(miniature.Crate, 71) }),
		[][2]int{{1, 6}, {0, 2}})
}

func (s *scenario) donationVendor() {
	s.define(dummy, 3, 100)
	s.spawner(dummy, at(3, 0))
}

func TestBricksThatAreNotDonatedComeBack(t *testing.T) {
	ann := inTown(t, (*scenario).donationVendor)
	vendor, bricks := ann.first(dummy), ann.give(miniature.Brick, 9)
	wantRefusal(t, ann.try(&lu.AddDonationItem{Subject: ann.first(miniature.Vendor), Item: bricks, Count: 1}),
		"only to a vendor")
	wantRefusal(t, ann.try(&lu.AddDonationItem{Subject: vendor, Item: ann.give(miniature.Medal, 1), Count: 1}),
		"only bricks")
	offer := &lu.AddDonationItem{Subject: vendor, Item: bricks, Count: 3}
	ann.do(offer, new(lu.CancelDonationOnPlayer), offer)
	ann.do(&lu.RemoveDonationItem{Item: ann.itemsIn(lu.BagDonation)[0].ID, Count: 1}, new(lu.ConfirmDonationOnPlayer),
		offer)
	equal(t, "the bricks that are left after a logout", ann.logOutAndIn().itemsIn(lu.BagBricks)[0].Count, 7)
}

func TestAPlayerIsToldWhenAChangeWaitsForAFailingDisk(t *testing.T) {
	ann := inTown(t, func(*scenario) {})
	g := ann.g
	g.slowDisk = true
	ann.command("coins 5 mail")
	g.disk.fault = errors.New("the disk is full")
	g.disk.waiting[0].Delayed(g.disk.fault)
	ann.wantNotice("will show once it can")
	buy := &lu.BuyFromVendor{Subject: ann.first(miniature.Vendor), Item: miniature.Potion, Count: 1}
	wantRefusal(t, ann.try(buy), "the disk is full")
	equal(t, "refusals and confirmations meanwhile",
		[]int{len(got[*lu.VendorTransactionResult](ann)), len(got[*lu.SetCurrency](ann))}, []int{1, 0})
	g.disk.store(1)
	equal(t, "the coins once the disk is mended", got[*lu.SetCurrency](ann)[0].Currency, 5)
}
