package world

import (
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func TestACheckpointIsSentKeptAndArrivedAt(t *testing.T) {
	ann := newGame(t, nil).join(firstMap)
	ann.walk(miniature.Checkpoint)
	ann.walk(miniature.Checkpoint)
	equal(t, "checkpoints", got[*lu.PlayerReachedRespawnCheckpoint](ann),
		[]*lu.PlayerReachedRespawnCheckpoint{{Subject: ann.ID, Position: miniature.Rebuilt, Rotation: lu.Quat{W: 1}}})
	ann.walk(miniature.Start)
	ann.do(new(lu.RequestSmashPlayer))
	equal(t, "where one who left dead comes back", ann.logOutAndIn().frame.Position, miniature.Rebuilt)
}

func TestAFallThroughAThinPlaneKillsAndTheWayBackDoesNot(t *testing.T) {
	ann := newGame(t, nil).join(firstMap)
	for range 2 {
		ann.walk(miniature.Abyss)
		equal(t, "deaths by the fall", len(got[*lu.Die](ann)), 1)
		ann.do(new(lu.RequestResurrect))
		ann.walk(miniature.Abyss) // The client may report the old place once more.
		ann.walk(miniature.Start)
		equal(t, "deaths on the way back", len(got[*lu.Die](ann)), 0)
	}
	ann.command("teleport 0 -50 0")
	ann.walk(miniature.Start)
	ann.walk(miniature.Abyss)
	equal(t, "deaths by a teleport", len(got[*lu.Die](ann)), 0)
}

func TestNobodyFallsForEverWithoutFiles(t *testing.T) {
	g := startGame(t, newDisk(), Config{Limits: DefaultLimits()})
	ann := g.join(firstMap)
	start, deep := ann.frame.Position, lu.Vec3{Y: highestFloor - 1}
	ann.walk(deep)
	equal(t, "deaths", len(got[*lu.Die](ann)), 1)
	ann.do(new(lu.RequestResurrect))
	equal(t, "where the player is put", got[*lu.Teleport](ann)[0].Position, start)
	ann.walk(deep)
	equal(t, "deaths by a move that was on its way", len(got[*lu.Die](ann)), 0)
	g.wait(jumpTimeout)
	ann.walk(deep)
	equal(t, "deaths of one who goes on falling", len(got[*lu.Die](ann)), 1)

	ann.Leave()
	g.settle()
	stored := g.disk.stored[ann.ID]
	stored.Place = Place{Map: firstMap, Position: lu.Vec3{Y: -1e6}}
	g.disk.stored[ann.ID] = stored
	equal(t, "where one who was stored in a fall enters", g.rejoin(ann.ID).frame.Position, start)
}

func TestASwitchFiresItsTriggerAndGoesOffAgain(t *testing.T) {
	ann := newGame(t, nil).join(firstMap)
	button := ann.first(miniature.Switch)
	ann.walk(lu.Vec3{X: 60, Y: 100, Z: 60})
	equal(t, "barrels", len(ann.shown(miniature.Barrel)), 2)
	ann.useObject(button)
	ann.g.wait(5 * time.Second)
	states := ann.updates(button)
	equal(t, "the switch's states", []any{len(states), states[0].SwitchOn, states[1].SwitchOn}, []any{2, true, false})
}

func TestTheCommandsOfTriggers(t *testing.T) {
	crates := func(c *tester) int { return len(c.shown(miniature.Crate)) }
	for name, c := range map[string]struct {
		commands []string
		holds    func(*tester) bool
	}{
		"a place is discovered": {[]string{"updateMission target  exploretask,1,1,1,Lookout"},
			func(c *tester) bool { return c.Missions[miniature.FindLookout].timesCompleted() == 1 }},
		"a skill is cast": {[]string{"CastSkill allPlayers  3"},
			func(c *tester) bool { return c.vitals.Health == 3 && len(got[*lu.EchoSyncSkill](c)) == 1 }},
		"a volume pushes": {[]string{"SetPhysicsVolumeEffect objGroup Wind Repel,5,0,1,0"}, func(c *tester) bool {
			want := lu.Force{Kind: lu.ForceKindRepel, Amount: 5, Direction: wire.Some(lu.Vec3{Y: 1})}
			return c.updates(c.first(miniature.Volume))[0].Phantom.Change.Value.Force.Value == want
		}},
		"an object is destroyed": {[]string{"destroyObj objGroup Boxes"},
			func(c *tester) bool { return len(got[*lu.Die](c)) == 1 && len(got[*lu.DropClientLoot](c)) == 0 }},
		"a network stops": {[]string{"DeactivateSpawnerNetwork zone  Net", "DestroySpawnerNetworkObjects zone  Net"},
			func(c *tester) bool { return crates(c) == 0 }},
		"a network is emptied, and fills again": {[]string{"DestroySpawnerNetworkObjects zone  Net"},
			func(c *tester) bool { return len(got[*lu.ReplicaDestruction](c)) == 1 && crates(c) == 1 }},
		"a network is reset": {[]string{"ResetSpawnerNetwork zone  Net", "ResetSpawnerNetwork zone  Net"},
			func(c *tester) bool { return len(got[*lu.ReplicaDestruction](c)) == 2 && crates(c) == 1 }},
		"it turns itself off": {[]string{"toggleTrigger self  0", "ResetSpawnerNetwork zone  Net"}, func(c *tester) bool {
			c.walk(at(0, 0))
			c.walk(at(20, 0))
			return len(got[*lu.ReplicaDestruction](c)) == 1
		}},
	} {
		t.Run(name, func(t *testing.T) {
			ann := newGame(t, func(s *scenario) {
				s.place(miniature.Volume, at(20, 0), cube(s.trigger(onEnter, c.commands...))...)
				s.spawner(miniature.Crate, at(30, 0), "spawner_name=0:Net", "groupID=0:Boxes;")
				s.spawner(miniature.Volume, at(40, 0), "groupID=0:Wind;")
			}).join(field)
			ann.walk(at(20, 0))
			ann.g.wait(time.Minute)
			equal(t, "it has happened", c.holds(ann), true)
		})
	}
}

func TestLeavingAVolumeOrTheZoneFiresOnExit(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		s.place(miniature.Volume, at(20, 0), cube(s.trigger(onExit, "ResetSpawnerNetwork zone  Net"))...)
		s.spawner(miniature.Crate, at(30, 0), "spawner_name=0:Net")
	})
	ann, bob := g.join(field), g.join(field)
	first := bob.first(miniature.Crate)
	ann.walk(at(20, 0))
	equal(t, "the crate while Ann is inside", bob.first(miniature.Crate), first)
	ann.walk(at(0, 0))
	ann.walk(at(20, 0))
	ann.Leave()
	equal(t, "the crate after two exits", bob.first(miniature.Crate), first+2)
}

func TestTriggersThatSetEachOtherOffComeToAnEnd(t *testing.T) {
	g := newGame(t, func(s *scenario) {
		const reset = "ResetSpawnerNetwork zone  Net"
		again := s.trigger(onCreate, reset, reset, reset)
		for range 5 {
			s.spawner(miniature.Crate, at(3, 0), "spawner_name=0:Net", again)
		}
		s.spawner(miniature.Flag, at(3, 0), s.trigger(onCreate, "destroyObj self"))
	})
	ann := g.join(field)
	g.wait(time.Minute)
	equal(t, "crates and flags", []int{len(ann.shown(miniature.Crate)), len(ann.shown(miniature.Flag))}, []int{5, 0})
}

func TestAPlatformTellsItsState(t *testing.T) {
	ann := newGame(t, nil).join(firstMap)
	lift := ann.first(miniature.Lift)
	equal(t, "its motion type", ann.components(lift).SimplePhysics.MotionType.Value, lu.MotionTypeKeyframed)
	ann.do(&lu.RequestPlatformResync{Subject: lift})
	answer := got[*lu.PlatformResync](ann)[0]
	equal(t, "the answer", []any{answer.Subject, answer.State}, []any{lift, int32(platformMoving)})
}

func TestOneWhoHasFallenWhereNoEntranceIsKnownReturnsToTheStart(t *testing.T) {
	g := startGame(t, newDisk(), Config{Limits: DefaultLimits()})
	g.admins = true
	ann := g.join(field)
	ann.walk(lu.Vec3{Y: highestFloor - 1})
	g.admins = false
	equal(t, "the place", ann.logOutAndIn().Place.Position, g.Start().Position)
}
