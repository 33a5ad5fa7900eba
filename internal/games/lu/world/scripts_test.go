package world

import (
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func scriptFile(name string) string { return `custom_script_server=0:scripts\ai\` + name + ".lua" }

func TestBobGivesImaginationAndCratesThenDropIt(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.script(miniature.Greeter, 625)
		s.script(miniature.Crate, crateScript)
		s.DestructibleComponent[1].LootMatrix = 0
		s.Missions[1].Prerequisites = ""
		s.MissionNPCComponent = append(s.MissionNPCComponent,
			cdclient.MissionNPC{ID: int32(miniature.Greeter), Mission: bobsMission, Offers: true, Accepts: true})
	})
	ann.Progress.ExtraImagination = 0
	ann = ann.logOutAndIn()
	check(t, ann.talk(bobsMission))
	ann.smashCrate()
	ann.smashCrate()
	equal(t, "powerups before", ann.pickUp(), nil)
	check(t, ann.talk(bobsMission))
	ann.wantState(imaginationAchievement, complete)
	equal(t, "imagination, and the most", []int32{ann.vitals.Imagination, ann.most.Imagination}, []int32{6, 6})
	ann.smashCrate()
	equal(t, "a powerup after", ann.pickUp()[0], imaginationLOT)
}

func TestComingNearFinishesAMission(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: 1}, taskRow{Type: scriptTask, Target: 9})
		s.place(miniature.Marker, at(60, 0), scriptFile("l_touch_mission_update_server"), "TouchCompleteID=1:1")
	})
	check(t, ann.talk(1))
	ann.walk(at(39, 0))
	ann.wantState(1, active)
	ann.walk(at(41, 0))
	ann.wantState(1, ready)
}

func TestSamplesAreVacuumedForWispLee(t *testing.T) {
	const mission, vacuum = 1849, dummy
	ann := inTown(t, func(s *scenario) {
		s.script(miniature.Greeter, 1167)
		s.item(vacuumItemLOT, cdclient.Item{})
		s.define(sampleLOT, 2, 3, 7)
		s.define(vacuum, 2, 3)
		s.script(vacuum, 1582)
		s.spawner(vacuum, at(3, 0))
		s.spawner(sampleLOT, at(4, 0), "spawner_name=0:"+sampleSpawner)
		s.spawner(sampleLOT, at(80, 0), "spawner_name=0:"+sampleSpawner)
		s.mission(missionRow{ID: mission}, taskRow{Type: smashTask, Target: sampleLOT})
	})
	ann.give(vacuumItemLOT, 1)
	check(t, ann.talk(mission))
	shown := got[*lu.NotifyClientObject](ann)
	equal(t, "samples made visible", []any{len(shown), shown[0].Name, shown[0].Param1},
		[]any{2, "SetVisibility", int32(1)})

	collect := func(sample lu.ObjectID) error {
		return ann.try(&lu.FireEventServerSide{Subject: ann.first(vacuum), Args: "attemptCollection", Sender: sample})
	}
	wantRefusal(t, collect(ann.first(miniature.Crate)), "no such sample")
	wantRefusal(t, collect(ann.shown(sampleLOT)[1]), "away")
	check(t, collect(ann.first(sampleLOT)))
	check(t, ann.talk(mission))
	equal(t, "vacuums, and visibility", []int32{ann.owned(vacuumItemLOT), got[*lu.NotifyClientObject](ann)[0].Param1},
		[]int32{0, 0})
}

func TestScriptsThatSetAFlagOnUse(t *testing.T) {
	for name, c := range map[string]struct {
		script int32
		config string
		flag   int32
	}{
		"binoculars":             {1002, "number=0:04", 1304},
		"a plaque":               {1054, "storyText=0:STORY_GF_07", 11307},
		"a plaque with its own":  {1054, "altFlagID=1:55", 55},
		"the bricks in the cage": {1586, "", cageFlag},
	} {
		ann := inTown(t, func(s *scenario) {
			s.item(cageKeyLOT, cdclient.Item{})
			s.script(miniature.Marker, c.script)
			s.spawner(miniature.Marker, at(3, 0), c.config)
		})
		ann.give(cageKeyLOT, 1)
		ann.useObject(ann.first(miniature.Marker))
		stored := ann.g.disk.stored[ann.ID]
		equal(t, name, []any{stored.Progress.Flags, len(stored.Items) == 0}, []any{[]int32{c.flag}, c.flag == cageFlag})
	}
}

func TestAMailboxOpensTheWindow(t *testing.T) {
	ann := inTown(t, func(s *scenario) { s.spawner(miniature.Mailbox, at(3, 0)) })
	ann.useObject(ann.first(miniature.Mailbox))
	ann.do(&lu.FireEventServerSide{Subject: ann.first(miniature.Mailbox), Args: "toggleMail"})
	sent := got[*lu.UIMessageServerToSingleClient](ann)
	equal(t, "the messages", []any{sent[0].MessageName, sent[0].Args.Value, sent[1].MessageName},
		[]any{"pushGameState", &lu.AMF3Array{Named: []wire.Field{{Name: "state", Value: "Mail"}}}, "ToggleMail"})
}

func TestAMechLeavesATurretToBuild(t *testing.T) {
	ann := newGame(t, func(s *scenario) {
		s.define(turretLOT, 2, 3, 48)
		s.script(miniature.Crate, mechScript)
		s.spawner(miniature.Crate, at(3, 0), "max_to_spawn=1:1")
	}).join(field)
	mech := ann.first(miniature.Crate)
	equal(t, "its factions", ann.components(mech).Destroyable.Stats.Value.Factions, []int32{maelstromFaction})
	ann.punch(mech)
	equal(t, "turrets", len(ann.shown(turretLOT)), 1)
	ann.g.wait(turretLife)
	equal(t, "objects later, with the player", len(ann.seen), 2)
}

func TestAFansWindFollowsItsSwitch(t *testing.T) {
	ann := newGame(t, func(s *scenario) {
		s.spawner(miniature.Volume, at(9, 0), scriptFile("L_FORCE_VOLUME_SERVER"), "ForceAmt=3:40", "ForceY=3:1",
			"groupID=0:Fan;")
		s.spawner(miniature.Crate, at(3, 0), scriptFile("L_AG_FANS"), "groupID=0:Fan;")
		s.spawner(miniature.Switch, at(0, 9), s.trigger(onActivated, "fireEvent objGroup Fan turnOff"))
	}).join(field)
	wind := ann.first(miniature.Volume)
	equal(t, "the force", ann.components(wind).Phantom.Change.Value.Force.Value,
		lu.Force{Amount: 40, Direction: wire.Some(lu.Vec3{Y: 1})})
	ann.useObject(ann.first(miniature.Switch))
	equal(t, "the change", ann.updates(wind)[0].Phantom.Change, wire.Some(lu.ForceChange{}))
}

func TestALiftRisesOnceItIsBuilt(t *testing.T) {
	ann := newGame(t, func(s *scenario) {
		s.define(miniature.Bridge, 25)
		s.spawner(miniature.Bridge, at(3, 0), scriptFile("L_AG_QB_Elevator"))
	}).join(field)
	ann.useObject(ann.first(miniature.Bridge))
	ann.g.wait(time.Second + liftWait)
	states := got[*lu.PlatformResync](ann)
	equal(t, "its states", []int32{states[0].State, states[1].State, states[1].DesiredWaypointIndex},
		[]int32{platformStopped, platformMoving, 1})
	ann.g.wait(liftRun)
	equal(t, "lifts at the end", len(ann.shown(miniature.Bridge)), 0)
}

func TestTheStoryPassesBlockYard(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		s.mission(missionRow{ID: blockYardMission, RewardCoins: 1}, taskRow{Type: 25})
		s.mission(missionRow{ID: blockYardAchievement, RewardCoins: 2}, taskRow{Type: scriptTask, Target: 9})
		s.mission(missionRow{ID: afterBlockYard, Prerequisites: "768"}, sayHello)
	})
	check(t, ann.talk(blockYardMission))
	ann.wantState(afterBlockYard, active)
	equal(t, "coins", ann.Coins, 3)
}

func TestJoiningAFactionBringsItsTokens(t *testing.T) {
	ann := inTown(t, func(s *scenario) {
		greeter := &s.field.Objects[0]
		greeter.Config = greeter.Config.Over(level.NewConfig(scriptFile("L_NS_GET_FACTION_MISSION_SERVER")))
		s.mission(missionRow{ID: factionMission, RewardIsChoice: true, Item1: 6980, Item2: 6979}, sayHello)
		for _, id := range []int32{544, 545, 555, 556, factionAchievement} {
			s.mission(missionRow{ID: id, IsMission: achievement}, taskRow{Type: scriptTask, Target: 9})
		}
		s.LootTable[0].Item = factionTokenLOT
	})
	ann.smashCrate()
	equal(t, "loot before", ann.pickUp(), []lu.LOT{miniature.Powerup})
	ann.do(&lu.RespondToMission{MissionID: factionMission, RewardItem: 6979})
	check(t, ann.finishHello(factionMission))
	for id, want := range map[int32]lu.MissionState{544: complete, 545: complete, 555: 0, factionAchievement: complete} {
		ann.wantState(id, want)
	}
	ann.smashCrate()
	equal(t, "the flag, and loot after", []any{ann.Progress.Flags, ann.pickUp()},
		[]any{[]int32{47}, []lu.LOT{8318, miniature.Powerup}})
}
