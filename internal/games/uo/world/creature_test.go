package world

import (
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

// sturdy makes a player outlast a test's blows.
func (p *tester) sturdy() *tester {
	p.setStats(255, 100, 10)
	return p
}

func TestACreatureFarFromEveryPlayerTakesNoSteps(t *testing.T) {
	s := newShard(t)
	cow := s.spawn("Cow", at(0, 0))
	ann := s.join("Ann", at(60, 0))
	s.wait(time.Hour)
	want(t, "its place", cow.Place, at(0, 0))

	ann.stride(uo.DirectionWest, 15)
	s.waitUntil("it wandered", time.Minute, func() bool { return cow.Place != at(0, 0) })
	ann.jump(at(0, 0))
	for range 600 {
		s.wait(time.Second)
		wantBetween(t, "its distance from home", cow.Distance(at(0, 0).Point), 0, wildRoaming+2)
	}
	ann.checkScreen()
	ann.logOut()
	s.wait(2 * time.Second)
	want(t, "timers with nobody playing", s.sched.Len(), 0)
}

func TestAnOrcChasesRoundAWall(t *testing.T) {
	s := newShard(t, withStatics(wall(3, -6, 6)...))
	ann := s.join("Ann", at(0, 0)).sturdy()
	orc := s.spawn("Orc", at(4, 0))
	orc.creature.roaming = 0
	s.wait(10 * time.Second)
	want(t, "its foe while the wall hides her", orc.fight.foe, nil)

	ann.jump(at(orc.X-at(0, 0).X+2, 0))
	s.waitUntil("it saw her", 2*time.Second, func() bool { return orc.fight.foe == ann.mobile })
	ann.jump(at(0, 0))
	took := s.waitUntil("it came round", 15*time.Second, func() bool { return orc.Distance(ann.Point) == 1 })
	wantBetween(t, "the time for the way round", took, 6*time.Second, 10*time.Second)
	s.waitUntil("it hit her", time.Minute, func() bool { return ann.level(hits) < ann.maximum(hits) })
	want(t, "whom she fights back", last[*uo.ChangeCombatant](ann).Serial, orc.serial)

	ann.jump(at(-60, 0))
	s.wait(2 * time.Second)
	want(t, "its foe once she is gone", orc.fight.foe, nil)
}

func TestACowOnlyFightsBack(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	cow := s.spawn("Cow", at(1, 0))
	s.wait(5 * time.Minute)
	want(t, "its foe", cow.fight.foe, nil)
	ann.request(&uo.AttackRequest{Serial: cow.serial})
	want(t, "its foe after her attack", cow.fight.foe, ann.mobile)
	want(t, "whether that was a crime", ann.outlaw(), false)
}

func TestAWoundedMonsterFlees(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0)).sturdy()
	troll := s.spawn("Troll", at(1, 0))
	s.do(func() { troll.setLevel(hits, 5) })
	s.waitUntil("it attacked", 2*time.Second, func() bool { return troll.fight.foe != nil })
	s.do(func() { ann.fight.nextSwing = s.now().Add(time.Hour) })
	s.waitUntil("it ran", 2*time.Minute, func() bool { return troll.Distance(ann.Point) > 10 })
}

func TestSomeCreaturesCastPoisonOrStayRooted(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0)).sturdy()
	reaper := s.spawn("Reaper", at(8, 0))
	s.waitUntil("a spell hurt her", time.Minute, func() bool { return ann.level(hits) < ann.maximum(hits) })
	want(t, "the reaper's place", reaper.Place, at(8, 0))
	wantBetween(t, "its mana", reaper.level(mana), 0, reaper.maximum(mana)-1)
	s.do(reaper.delete)

	s.do(func() { ann.cure() })
	s.spawn("GiantSpider", at(1, 0))
	s.waitUntil("a bite poisoned her", 2*time.Minute, ann.poisoned)
	want(t, "her health bar", last[*uo.MobileHealthbar](ann).States[0].Level, 1)
}

func TestADeadOrcLeavesItsBodyWithGoldAndIsReplaced(t *testing.T) {
	s := newShard(t, withTables("[spawners]\nCamp = { at = [70, 64, 0], creatures = [\"Orc\"], range = 1, delay = [60, 90] }"))
	want(t, "creatures before anyone has come", len(s.Creatures()), 0)
	ann, old := s.join("Ann", at(0, 0)).sturdy(), s.joinAs(warrior("Old"), at(-11, 0), classic)
	ann.wear(ann.carried("Katana"))
	orc := s.mobiles[s.Creatures()[0].Serial]
	entries := s.disk.entries
	s.waitUntil("she had killed it", 2*time.Minute, func() bool {
		if orc.creature.fleeing {
			ann.jump(orc.Place)
		}
		return orc.deleted
	})
	want(t, "entries for the fight", s.disk.entries, entries)
	want(t, "her foe", last[*uo.ChangeCombatant](ann).Serial, 0)
	corpse := s.items[last[*uo.DeathAnimation](ann).Corpse]
	if shown := ann.conn.screen.items[corpse.serial]; shown.graphic != 0x2006 || shown.amount != 17 {
		t.Errorf("the corpse is shown as %+v", shown)
	}
	old.checkScreen()

	ann.doubleClick(corpse.serial)
	gold := last[*uo.ContainerContent](ann).Items[0]
	wantBetween(t, "its gold", int(gold.Amount), 30, 75)
	ann.move(s.items[gold.Serial], ann.serial)
	want(t, "her gold on the disk", s.disk.items[ann.carried("Gold").serial].Amount, 1000+int(gold.Amount))
	ann.move(ann.carried("Dagger"), corpse.serial)
	want(t, "daggers, which a corpse does not take", ann.has("Dagger"), 1)

	ann.character.Notoriety = uo.NotorietyInvulnerable
	took := s.waitUntil("another came", 2*time.Minute, func() bool { return len(s.Creatures()) == 1 })
	wantBetween(t, "the delay", took, 58*time.Second, 90*time.Second)
	s.wait(7 * time.Minute)
	want(t, "the corpse is gone", corpse.deleted, true)
	want(t, "creatures", len(s.Creatures()), 1)
}

func TestASpawnedItemIsSavedOnceItIsTaken(t *testing.T) {
	s := newShard(t, withTables("[spawners]\nPatch = { at = [65, 64, 0], items = [\"Garlic\"], range = 0, delay = 60 }"))
	ann := s.join("Ann", at(0, 0))
	s.wait(2 * time.Hour)
	ann.move(s.itemAt(at(1, 0)), ann.serial)
	s.wait(time.Minute)
	ann.move(s.itemAt(at(1, 0)), ann.serial)
	s.crash()
	want(t, "her garlic", ann.again().has("Garlic"), 2)
}

func TestWhatIsPutIntoASpawnedBagIsSaved(t *testing.T) {
	s := newShard(t, withTables("[spawners]\nLuggage = { at = [65, 64, 0], items = [\"Bag\"], range = 0 }"))
	ann := s.join("Ann", at(0, 0))
	bag, gold := s.itemAt(at(1, 0)), ann.carried("Gold")
	ann.move(gold, bag.serial)
	s.crash()
	want(t, "the gold in the bag", s.items[bag.serial].amountOf(s.kinds.gold), 1000)
}

func TestTheWildsGrowHarderWithDistance(t *testing.T) {
	s := newShard(t, withWilds)
	ann := s.join("Ann", s.cities[0].Place)
	ann.character.Notoriety = uo.NotorietyInvulnerable
	previous := -1
	for _, east := range []int{260, 330, 480, 1100} {
		to := s.cities[0].Place
		to.X += east
		to.Y -= east / 4
		ann.jump(to)
		health, count := 0, 0
		for m := range s.mobilesNear(to, 48) {
			if m.creature != nil && !m.isTownsperson() {
				health += m.maximum(hits)
				count++
			}
		}
		if count == 0 || health/count <= previous {
			t.Fatalf("%d tiles east, %d creatures have %d hits together, after %d each nearer in", east, count, health,
				previous)
		}
		previous = health / count
	}
}
