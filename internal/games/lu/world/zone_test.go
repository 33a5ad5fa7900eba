package world

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func TestAZoneIsEnteredAsItsFilesSay(t *testing.T) {
	g := newGame(t, nil)
	ann := g.join(miniature.SecondWorld)
	files, err := g.files.LoadZone(miniature.SecondWorld)
	check(t, err)
	load := got[*lu.LoadStaticZone](ann)[0]
	equal(t, "the checksum and the spawn", []any{load.Checksum, load.Position},
		[]any{files.Checksum, miniature.SecondStart})
	control := got[*lu.ReplicaConstruction](ann)[0]
	equal(t, "the first object", []any{control.ObjectID, control.LOT}, []any{zoneControlID, miniature.Control})
	equal(t, "the log names the checksum", strings.Contains(g.log.String(), "known=49525511"), true)
}

func TestTheUsualControlHasItsTwoBits(t *testing.T) {
	ann := startGame(t, newDisk(), Config{Limits: DefaultLimits()}).join(firstMap)
	control := ann.instance.control
	equal(t, "its LOT and components", []any{control.lot, control.set},
		[]any{cdclient.DefaultControlLOT, lu.ComponentSetScript | lu.ComponentSetTrigger})
	equal(t, "the bytes of its construction", len(ann.instance.encode(ann.instance.construction(control))), 22)
}

func TestASpawnedObjectNamesItsSpawnerAndHasItsConfig(t *testing.T) {
	var spawnerID lu.ObjectID
	ann := newGame(t, func(s *scenario) {
		spawnerID = s.spawner(miniature.Crate, at(5, 0), "climbable=0:wall", "set_faction=13:9")
		s.field.Objects[0].Scale = 2
		s.spawner(miniature.Flag, at(9, 0), "collectible_id=1:7")
		s.spawner(miniature.Barrel, at(9, 9), "is_smashable=7:1", "markedAsPhantom=7:1")
	}).join(field)
	crate := ann.constructionOf(ann.first(miniature.Crate))
	equal(t, "the crate's header", []any{crate.Spawner, crate.SpawnerNode, crate.Scale, crate.ObjectID >> 46},
		[]any{wire.Some(spawnerID), wire.Some[int32](0), wire.Some[float32](2), lu.ObjectID(1<<12 | 1)})
	parts := ann.components(crate.ObjectID)
	stats := parts.Destroyable.Stats.Value
	equal(t, "the crate", []any{stats.Health, stats.Factions, stats.Smashable, parts.SimplePhysics.ClimbingKind},
		[]any{int32(1), []int32{6, 9}, true, uint32(2)})
	equal(t, "the flag's number", ann.components(ann.first(miniature.Flag)).CollectibleID, 7)
	barrel := ann.components(ann.first(miniature.Barrel))
	equal(t, "the barrel",
		[]any{barrel.Phantom.Placement.Value.Position, barrel.SmashableDestroyable.Stats.Value.Factions},
		[]any{at(9, 9), []int32{6}})
}

func TestOddObjectsAreLeftOutAndCounted(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.spawner(miniature.Racetrack, at(1, 0))
		s.spawner(99999, at(2, 0))
		s.spawner(lu.PlayerLOT, at(2, 0))
		s.place(level.SpawnerLOT, at(3, 0), "spawntemplate=1:x")
		s.place(miniature.Rock, at(4, 0), "POI=0:Nowhere", "custom_script_server=0:L_OTHER.lua",
			s.trigger(onCreate, "dance self"))
		s.field.Paths = []level.Path{{Kind: level.SpawnerPath,
			Spawner: level.Spawner{LOT: miniature.Crate, Keep: 1 << 30, Active: true}}}
		s.spawner(miniature.Crate, at(5, 0))
	})
	equal(t, "objects that are shown, with the control and the player", len(g.join(field).seen), 3)
	report := g.zones[field]().report
	equal(t, "what is left out", report.LeftOut,
		map[lu.LOT]int{miniature.Racetrack: 1, 99999: 1, lu.PlayerLOT: 1, lu.NoLOT: 1})
	rock := map[lu.LOT]int{miniature.Rock: 1}
	equal(t, "what is not known", []any{report.UnknownScripts, report.ShapelessVolumes, report.UnknownCommands},
		[]any{rock, rock, 1})
}

func TestAZoneWhoseFilesFailOpensEmpty(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.ZoneTable[1].File = "missing.luz" })
	ann := g.join(miniature.SecondWorld)
	equal(t, "the checksum", got[*lu.LoadStaticZone](ann)[0].Checksum, 0x49525511)
	equal(t, "objects, with the player", len(ann.seen), 2)
	equal(t, "the log says why", strings.Contains(g.log.String(), "missing.luz"), true)
}

func TestObjectsComeIntoSightAndGoOutOfIt(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.spawner(miniature.Crate, at(200, 0))
		s.spawner(miniature.Bridge, at(200, 0))
		s.spawner(miniature.Rock, at(900, 0))
		s.spawner(miniature.Lift, at(900, 0))
	})
	ann := g.join(field)
	equal(t, "scenery and platforms far away", len(ann.shown(miniature.Rock))+len(ann.shown(miniature.Lift)), 2)
	want := func(when string, count int) {
		t.Helper()
		for _, lot := range []lu.LOT{miniature.Crate, miniature.Bridge, miniature.Activator} {
			equal(t, when, len(ann.shown(lot)), count)
		}
	}
	for _, step := range []struct {
		x     float32
		count int
	}{{90, 0}, {101, 1}, {55, 1}, {45, 0}, {90, 0}} {
		ann.walk(at(step.x, 0))
		want("on the way", step.count)
	}
	ann.do(&lu.ToggleGhostReferenceOverride{Override: true}, &lu.SetGhostReferencePosition{Position: at(190, 0)})
	want("in a cutscene", 1)
	ann.walk(at(0, 0))
	ann.do(new(lu.ToggleGhostReferenceOverride))
	want("after it", 0)
	equal(t, "a far enemy in the first zone", len(g.join(firstMap).shown(miniature.Enemy)), 1)
}

func TestASpawnerWaitsItsTimeAndKeepsItsLimit(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.spawner(miniature.Crate, at(3, 0), "respawn=5:7000", "max_to_spawn=1:2") })
	ann := g.join(field)
	ann.punch(ann.first(miniature.Crate))
	g.wait(6 * time.Second)
	equal(t, "crates after 6 s", len(ann.shown(miniature.Crate)), 0)
	g.wait(time.Second)
	ann.punch(ann.first(miniature.Crate))
	g.wait(time.Hour)
	equal(t, "crates after the limit", len(ann.shown(miniature.Crate)), 0)
}

func TestANetworkKeepsItsNumberOnDifferentNodes(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		path := level.Path{Kind: level.SpawnerPath,
			Spawner: level.Spawner{ID: 77, LOT: miniature.Crate, Keep: 2, Limit: -1, Active: true}}
		for x := range 3 {
			path.Points = append(path.Points, level.Point{Placement: lu.Placement{Position: at(float32(x), 0)}})
		}
		s.field.Paths = []level.Path{path}
	})
	ann := g.join(field)
	nodes := make(map[int32]bool)
	for range 30 {
		crates := ann.shown(miniature.Crate)
		equal(t, "crates", len(crates), 2)
		a, b := ann.constructionOf(crates[0]), ann.constructionOf(crates[1])
		equal(t, "the spawner, and two nodes", []any{a.Spawner.Value, a.SpawnerNode != b.SpawnerNode},
			[]any{lu.ObjectID(77), true})
		nodes[b.SpawnerNode.Value] = true
		ann.punch(crates[0])
		g.wait(leastRespawn)
	}
	equal(t, "nodes that were used", len(nodes), 3)
}

func TestASmashSetsOffOtherSpawners(t *testing.T) {
	ann := newGame(t, func(s *scenario) {
		s.spawner(miniature.Crate, at(3, 0), "spawner_name=0:Boxes", "grpNameQBShowBricks=0:Heap;")
		s.spawner(miniature.Bridge, at(6, 0), "spawnsGroupOnSmash=7:1", "spawnNetNameForSpawnGroupOnSmash=0:Boxes")
		s.spawner(miniature.Flag, at(9, 0), "spawner_name=0:Heap", "spawner_active_on_load=7:0")
	}).join(field)
	count := func() int { return len(ann.shown(miniature.Bridge)) + len(ann.shown(miniature.Flag)) }
	equal(t, "objects before", count(), 0)
	for range 2 {
		ann.punch(ann.first(miniature.Crate))
		ann.g.wait(usualRespawn)
		equal(t, "objects after", count(), 2)
	}
}

func TestEachInstanceHasItsOwnObjectsAndEndsWhenEmpty(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.spawner(miniature.Crate, at(3, 0), "respawn=3:3600")
		s.spawner(miniature.Enemy, at(20, 0))
	})
	g.config.InstanceSize = 1
	ann, bob := g.join(field), g.join(field)
	ann.punch(ann.first(miniature.Crate))
	equal(t, "crates for each", []int{len(ann.shown(miniature.Crate)), len(bob.shown(miniature.Crate))}, []int{0, 1})

	bob.Leave()
	g.wait(time.Minute)
	equal(t, "timers of the empty instance, whose end is one", bob.instance.timers.Len(), 1)
	ann = ann.logOutAndIn()
	equal(t, "crates on a quick return", len(ann.shown(miniature.Crate)), 0)
	g.wait(emptyLife)
	equal(t, "instances", g.Instances(), []InstanceStatus{{field, 1, "Gnarled Forest", 1}})
	ann.Leave()
	g.wait(emptyLife)
	equal(t, "instances at last", g.Instances(), []InstanceStatus{})
	equal(t, "crates in a new one", len(g.rejoin(ann.ID).shown(miniature.Crate)), 1)
}

func TestALevelsOwnObjectIsNotSentButCanBeUsed(t *testing.T) {
	var vendor, crate lu.ObjectID
	ann := newGame(t, func(s *scenario) {
		vendor, crate = s.place(miniature.Vendor, at(3, 0)), s.place(miniature.Crate, at(0, 3))
	}).join(field)
	equal(t, "objects, with the player", len(ann.seen), 2)
	ann.useObject(vendor)
	equal(t, "windows that open", len(got[*lu.VendorOpenWindow](ann)), 1)
	wantRefusal(t, ann.try(ann.castOf(1, crate, noChoices)[0]), "no side")
}

// newGameWithAPlacedCrate has one at the start, as placed object 4.
func newGameWithAPlacedCrate(t *testing.T) *game {
	config := newGame(t, nil).config
	config.Placed = []PlacedObject{{Number: 4, Map: firstMap, LOT: miniature.Crate,
		Placement: lu.Placement{Position: miniature.Start}}}
	return startGame(t, newDisk(), config)
}

func TestAPlacedObjectStandsBesideTheLevelsAndComesBack(t *testing.T) {
	g := newGameWithAPlacedCrate(t)
	ann := g.join(firstMap)
	equal(t, "crates", len(ann.shown(miniature.Crate)), 3)
	equal(t, "it names a spawner", ann.constructionOf(placedIDs+4).Spawner.Present, false)
	ann.punch(placedIDs + 4)
	equal(t, "crates after a blow", len(ann.shown(miniature.Crate)), 2)
	g.wait(usualRespawn)
	equal(t, "the oldest id", ann.first(miniature.Crate), placedIDs+4)
}

func TestAFullZoneCanStillBeEntered(t *testing.T) {
	var ids networkIDs
	objects := 0
	for _, free := ids.take(new(object)); free; _, free = ids.take(new(object)) {
		objects++
	}
	id, free := ids.take(nil)
	equal(t, "a player's id", []any{int(id), free}, []any{objects + 1, true})
	ids.release(1)
	id, _ = ids.take(nil)
	equal(t, "an id that was just freed is used again", id == 1, false)
}

func TestAClientThatJumpsAboutIsShownItsLastPlace(t *testing.T) {
	g := newGame(t, func(s *scenario) { s.spawner(miniature.Crate, at(500, 0)) })
	ann := g.join(field)
	for range 500 {
		ann.walk(at(0, 0))
		ann.walk(at(500, 0))
	}
	equal(t, "few jumps were followed", len(got[*lu.ReplicaDestruction](ann)) <= lookBurst, true)
	ann.walk(at(0, 0))
	g.wait(lookGap)
	equal(t, "crates in sight at the end", len(ann.shown(miniature.Crate)), 0)
}

// oddValues are what a config may hold in place of what its key is for.
var oddValues = []string{
	"7:1", "7:0", "1:-1", "1:0", "1:3", "5:4294967295", "1:2147483647", "3:1e38", "3:-1e38", "3:1e-30", "3:NaN", "0:",
	"0:Net", "0:Net;Net;",
	"0:1e38\x1f-1e38\x1f1e38", "0:0\x1f0\x1f0\x1f0", "0:0:1", "0:0:2", "0:L_AG_FANS", "0:L_AG_QB_Elevator",
	"0:L_FORCE_VOLUME_SERVER",
	"0:L_ACT_PLAYER_DEATH_TRIGGER", "0:L_TOUCH_MISSION_UPDATE_SERVER",
}

var configKeys = strings.Fields(`
	respawn max_to_spawn spawner_name groupID spawnsGroupOnSmash spawnNetNameForSpawnGroupOnSmash
	grpNameQBShowBricks trigger_id trigger_id custom_script_server custom_script_server is_smashable markedAsPhantom
	set_faction collectible_id compTime rebuild_reset_time tmeSmsh activityID rebuild_activators aggroRadius
	tetherRadius switch_reset_time respawnVol rspPos rspRot POI motionType climbable ForceAmt ForceX TouchCompleteID
	CheckPrecondition targetZone renderDisabled`)

// The tester checks that every packet decodes and that no update comes for an object that is not
// shown, and the game that no timer panics.
func TestNoMixOfComponentsAndConfigSpoilsAZone(t *testing.T) {
	writable := []cdclient.ComponentType{1, 2, 3, 5, 6, 7, 9, 11, 16, 17, 20, 23, 25, 26, 39, 40, 48, 49, 60, 67, 73,
		75, 77, 100, 114}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		g := newGame(t, func(s *scenario) {
			commands := []string{
				"destroyObj objGroup Net", "destroyObj self", "ResetSpawnerNetwork zone  Net", "CastSkill target  3",
				"destroyObj zone",
				"fireEvent objGroup Net turnOn", "SetPhysicsVolumeEffect self  Push,1",
				"DestroySpawnerNetworkObjects zone  Net",
			}
			for range 2 {
				event := pick(random,
					[]string{onCreate, onEnter, onExit, onInteract, onDestroy, onBuilt, onActivated, onDeactivated})
				s.trigger(event, pick(random, commands), pick(random, commands))
			}
			for lot := lu.LOT(40000); lot < 40030; lot++ {
				for range 1 + random.IntN(6) {
					s.define(lot, writable[random.IntN(len(writable))])
				}
				s.DestructibleComponent = append(s.DestructibleComponent,
					cdclient.Destructible{ID: int32(lot), Faction: 4, Health: random.Int32N(3)})
				s.ObjectSkills = append(s.ObjectSkills, cdclient.ObjectSkill{LOT: lot, Skill: miniature.EnemySkill})
				config := cube()
				for range 12 {
					config = append(config,
						configKeys[random.IntN(len(configKeys))]+"="+oddValues[random.IntN(len(oddValues))])
				}
				add := pick(random, []func(lu.LOT, lu.Vec3, ...string) lu.ObjectID{s.place, s.spawner})
				add(lot, at(random.Float32()*30, 0), config...)
			}
		})
		ann := g.join(field)
		for range 150 {
			ids := slices.Sorted(maps.Keys(ann.instance.objects))
			id := ids[random.IntN(len(ids))]
			if o := ann.instance.objects[id]; ann.sees(o) {
				ann.components(id)
			}
			ann.walk(at(random.Float32()*30, float32(random.IntN(10)/9*300)))
			for _, m := range append(ann.castOf(1, id, noChoices), &lu.RequestUse{Object: id}, new(lu.RequestResurrect)) {
				_ = ann.try(m) // Most of these are refused.
			}
			g.wait(time.Duration(random.IntN(3000)) * time.Millisecond)
		}
		ann.Leave()
		g.wait(emptyLife)
		equal(t, "instances that are left", len(g.Instances()), 0)
	}
}

func TestALineIsHeardByThoseInTheInstance(t *testing.T) {
	g := newGame(t, nil)
	ann := g.join(field)
	g.join(field)
	g.join(miniature.SecondWorld)
	equal(t, "listeners", ann.Say("Hello"), 2)
}

func TestAnObjectThatComesBackIsNewsThatMayWait(t *testing.T) {
	g := newGameWithAPlacedCrate(t)
	ann := g.join(firstMap)
	isConstruction := func(m wire.Message) bool {
		_, ok := m.(*lu.ReplicaConstruction)
		return ok
	}
	equal(t, "an object that she asked for by joining is news", slices.ContainsFunc(ann.news, isConstruction), false)
	ann.punch(placedIDs + 4)
	g.wait(usualRespawn)
	equal(t, "the crate that has come back is news", slices.ContainsFunc(ann.news, isConstruction), true)
}
