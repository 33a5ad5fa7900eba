package world

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

// withDummy adds a creature that stands still, strikes for 1 and takes long to kill.
var withDummy = withTables(`[creatures]
Dummy = { like = "Cow", hits = 60000, damage = 0, armor = 0, skills = [50, 0, 0], pace = "rooted" }
Brute = { like = "Dummy", damage = 40, skills = [255, 50, 0], stats = [1, 100, 1], hostile = true }`)

// damageTo returns the numbers that the player has seen over a mobile.
func (p *tester) damageTo(m *mobile) (amounts []int) {
	for _, number := range all[*uo.Damage](p) {
		if number.Serial == m.serial {
			amounts = append(amounts, int(number.Amount))
		}
	}
	return amounts
}

func TestAKatanaSwingsEvery1290msAndEqualSkillsHitHalfTheTime(t *testing.T) {
	s := newShard(t, withDummy)
	ann, dummy := s.join("Ann", at(0, 0)).sturdy(), s.spawn("Dummy", at(1, 0))
	ann.train(50, swords, tactics)
	ann.train(0, anatomy)
	ann.wear(ann.carried("Katana"))
	ann.request(&uo.AttackRequest{Serial: dummy.serial})
	want(t, "her foe", last[*uo.ChangeCombatant](ann).Serial, dummy.serial)
	s.wait(1290 * time.Millisecond)
	want(t, "swings before the delay of a weapon just taken up", len(all[*uo.Swing](ann)), 0)
	s.wait(1292 * time.Second)
	want(t, "swings", len(all[*uo.Swing](ann)), 1000)
	blows := ann.damageTo(dummy)
	wantBetween(t, "hits", len(blows), 455, 545)
	want(t, "the weakest and the strongest blow", [2]int{slices.Min(blows), slices.Max(blows)}, [2]int{7, 39})

	ann.request(&uo.SetWarMode{})
	want(t, "her foe at peace", last[*uo.ChangeCombatant](ann).Serial, 0)
}

func TestAFightEndsAfterAQuietMinute(t *testing.T) {
	s := newShard(t, withDummy)
	ann := s.join("Ann", at(0, 0))
	ann.request(&uo.AttackRequest{Serial: s.spawn("Dummy", at(5, 0)).serial})
	took := s.waitUntil("it ended", 2*time.Minute, func() bool { return last[*uo.ChangeCombatant](ann).Serial == 0 })
	wantBetween(t, "its length", took, time.Minute, 61*time.Second)
	want(t, "swings from five tiles", len(all[*uo.Swing](ann)), 0)
}

func TestArmorAndAShieldTakeFromEachBlow(t *testing.T) {
	meanBlow := func(gear ...string) float64 {
		s := newShard(t, withDummy)
		ann := s.joinAs(mage("Ann"), at(0, 0), modern).sturdy()
		ann.train(100, parrying)
		for _, name := range gear {
			if old := ann.wornOn(s.kind(name).Layer); old != nil {
				ann.move(old, ann.serial)
			}
			ann.wear(s.stow(name, 1, ann.backpack()))
		}
		s.spawn("Brute", at(1, 0))
		for range 200 {
			s.wait(2500 * time.Millisecond)
			s.do(ann.restoreGauges)
		}
		blows, total := ann.damageTo(ann.mobile), 0
		for _, blow := range blows {
			total += blow
		}
		return float64(total) / float64(len(blows))
	}
	want(t, "a creature's 40, halved", meanBlow(), 20)
	wantBetween(t, "behind a heater shield", meanBlow("HeaterShield"), 15, 16)
	wantBetween(t, "in a leather chest", meanBlow("LeatherChest"), 16, 17.5)
	want(t, "in full plate",
		meanBlow("PlateChest", "PlateLegs", "PlateArms", "PlateGloves", "PlateGorget", "PlateHelm"), 1)
}

func TestABowNeedsArrowsAndAStillArcher(t *testing.T) {
	s := newShard(t, withDummy)
	ann, dummy := s.join("Ann", at(0, 0)).sturdy(), s.spawn("Dummy", at(8, 0))
	ann.wear(s.stow("Bow", 1, ann.backpack()))
	s.stow("Arrow", 3, ann.backpack())
	ann.request(&uo.AttackRequest{Serial: dummy.serial})
	for range 10 {
		ann.stride(uo.DirectionSouth, 1)
		ann.stride(uo.DirectionNorth, 1)
	}
	want(t, "arrows while she walks", ann.has("Arrow"), 3)
	s.wait(time.Minute)
	want(t, "arrows in flight", len(all[*uo.GraphicalEffect](ann)), 3)
	ann.wantTold("no arrow")
	ann.checkScreen()
}

func TestOthersSeeScaledHitsAndWoundsHeal(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(5, 0))
	s.do(func() {
		ann.hurt(36, nil)
		ann.adjust(stamina, -10)
	})
	want(t, "her own", *last[*uo.MobileHits](ann), uo.MobileHits{Serial: ann.serial, Max: 72, Current: 36})
	want(t, "on Bob's screen", *last[*uo.MobileHits](bob), uo.MobileHits{Serial: ann.serial, Max: 100, Current: 50})
	want(t, "what Bob learns of her stamina", len(all[*uo.MobileStamina](bob)), 0)
	bob.request(&uo.MobileQuery{Type: uo.QueryTypeStatus, Serial: ann.serial})
	bar := last[*uo.MobileStatus](bob)
	want(t, "in his status bar", [3]uint16{bar.Hits, bar.MaxHits, uint16(bar.Level)}, [3]uint16{50, 100, 0})
	s.wait(56 * time.Second)
	want(t, "hits and stamina", [2]int{ann.level(hits), ann.level(stamina)}, [2]int{41, 33})
	s.do(func() { ann.hurt(41, nil) })
	want(t, "dead at 0 hits", ann.dead(), false)
}

func TestDeathLeavesStartingGearAndPutsTheRestOnTheCorpse(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.joinAs(warrior("Bob"), at(1, 0), classic)
	helm, bag := s.stow("PlateHelm", 1, ann.backpack()), s.stow("Bag", 1, ann.backpack())
	book, apple := s.stow("Spellbook", 1, bag), s.stow("Apple", 1, bag)
	ann.wear(helm)
	ann.move(ann.carried("Dagger"), bag.serial)
	entries := s.disk.entries
	ann.kill()
	want(t, "entries", s.disk.entries-entries, 1)

	corpse := s.items[last[*uo.DeathAnimation](bob).Corpse]
	want(t, "what the corpse wears", last[*uo.CorpseEquipment](bob).Items[0],
		uo.CorpseItem{Layer: 7, Serial: helm.serial})
	if helm.container != corpse || !apple.inside(corpse) || book.container != ann.backpack() ||
		ann.has("Dagger") != 1 || ann.has("Shirt") != 1 {
		t.Error("the items are not where they should be")
	}
	ann.wantAnswer("DeathStatus")
	want(t, "her body", ann.conn.screen.mobiles[ann.serial].body, 402)
	ann.checkScreen()
	bob.checkScreen()

	s.wait(7 * time.Minute)
	wantBetween(t, "the graphic after 7 minutes", int(corpse.graphic), firstBones, lastBones)
	s.restart()
	ann = ann.again()
	want(t, "her shroud after a restart", ann.wornOn(uo.LayerOuterTorso).graphic, 0x204e)
	want(t, "the bones' contents", len(s.items[corpse.serial].contents), 2)
	s.wait(7 * time.Minute)
	want(t, "the apple after 7 more", s.disk.items[apple.serial], ItemRecord{})
}

func TestAGhostPassesDoorsLiftsNothingAndRevivesWithTenHits(t *testing.T) {
	s := newShard(t, doubleDoor)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
	s.post("Healer", at(0, 8))
	ann.kill()
	ann.grab(ann.carried("Dagger"), 1)
	ann.wantAnswer("LiftReject")
	ann.say("help me")
	ann.wantTold("help me")
	if heard := last[*uo.UnicodeMessage](bob).Text; strings.Trim(heard, "oO ") != "" || len(heard) != 7 {
		t.Errorf("the living hear %q", heard)
	}
	for _, atWar := range []bool{true, false} {
		ann.request(&uo.SetWarMode{WarMode: atWar})
		_, shown := bob.conn.screen.mobiles[ann.serial]
		want(t, "whether the living see her", shown, atWar)
	}

	ann.stride(uo.DirectionSouth, 3)
	want(t, "offers at five tiles", len(all[*uo.Gump](ann)), 0)
	ann.stride(uo.DirectionSouth, 1)
	want(t, "the offer at four", gumpKind(last[*uo.Gump](ann).TypeID), revivalGump)
	ann.press(revivalGump, okButton)
	want(t, "her gauges", [3]int{ann.level(hits), ann.level(stamina), ann.level(mana)}, [3]int{10, 35, 0})
	robe := ann.wornOn(uo.LayerOuterTorso)
	want(t, "her body and robe", [3]uint16{
		ann.conn.screen.mobiles[ann.serial].body, robe.graphic, robe.hue,
	}, [3]uint16{400, 0x1f03, 0x8fd})
	bob.checkScreen()
	s.crash()
	want(t, "dead after a crash", ann.again().dead(), false)
}

func TestAnAnkhRaisesWhomAHealerRefuses(t *testing.T) {
	s := newShard(t, withTables("[decorations]\nAnkh = { at = [74, 64, 0], graphic = 4 }"))
	ann := s.join("Ann", at(0, 0))
	ann.character.Murders, ann.character.LastMurder = 5, s.now()
	s.post("Healer", at(0, 1))
	ann.kill()
	ann.wantTold("no murderers")
	ann.stride(uo.DirectionEast, 8)
	ann.stride(uo.DirectionWest, 20)
	ann.press(revivalGump, okButton)
	ann.wantTold("strayed too far")
	ann.jump(at(8, 0))
	ann.press(revivalGump, okButton)
	want(t, "dead", ann.dead(), false)
}

func TestBandagesHealCureAndRaise(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)).sturdy(), s.join("Bob", at(1, 0))
	bandages := ann.carried("Bandage")
	apply := func(patient *tester) {
		ann.doubleClick(bandages.serial)
		ann.pointAt(patient.serial)
	}
	apply(ann)
	ann.wantTold("no wound")
	s.do(func() { bob.envenom(nil) })
	apply(bob)
	ann.wantTold("takes 60")
	want(t, "bandages", bandages.amount, 53)

	ann.train(100, healing, anatomy)
	apply(bob)
	s.wait(3 * time.Second)
	want(t, "poisoned", bob.poisoned(), false)
	s.do(func() { ann.setLevel(hits, 10) })
	apply(ann)
	took := s.waitUntil("it healed her", time.Minute, func() bool { return ann.level(hits) > 11 })
	wantBetween(t, "the time", took, 10600*time.Millisecond, 10650*time.Millisecond)
	wantBetween(t, "her hits", ann.level(hits), 10+43, 10+80)

	bob.kill()
	bob.request(&uo.SetWarMode{WarMode: true})
	ann.request(&uo.BandageTarget{Bandage: bandages.serial, Target: bob.serial})
	s.wait(3 * time.Second)
	bob.press(revivalGump, okButton)
	want(t, "dead", bob.dead(), false)
	apply(bob)
	bob.stride(uo.DirectionEast, 1)
	s.wait(3 * time.Second)
	ann.wantTold("did not stay close")
	want(t, "bandages", bandages.amount, 49)
}

func TestAPotionIsUsedUpOnlyIfItHelps(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	for name, ail := range map[string]func(){
		"LesserHealPotion": func() { ann.setLevel(hits, 5) },
		"LesserCurePotion": func() { ann.envenom(nil) },
		"RefreshPotion":    func() { ann.setLevel(stamina, 5) },
	} {
		potion := s.stow(name, 1, ann.backpack())
		ann.doubleClick(potion.serial)
		want(t, name+" used for nothing", potion.deleted, false)
		s.do(ail)
		ann.doubleClick(potion.serial)
		want(t, name+" used", potion.deleted, true)
	}
	wantBetween(t, "hits", ann.level(hits), 8, 15)
	want(t, "stamina", ann.level(stamina), 13)
	want(t, "poisoned", ann.poisoned(), false)
	ann.doubleClick(s.stow("LesserHealPotion", 1, ann.backpack()).serial)
	ann.wantTold("wait 10 seconds")
	ann.doubleClick(s.stow("NightSightPotion", 1, ann.backpack()).serial)
	want(t, "her sight", last[*uo.PersonalLightLevel](ann).Level, 13)
	s.wait(39 * time.Minute)
	want(t, "her sight later", last[*uo.PersonalLightLevel](ann).Level, 0)
}

func TestSkillsAndStatsRiseAtTheOperatorsRateAndAreSaved(t *testing.T) {
	gain := func(rate int) (tenths uint16, stats int) {
		s := newShard(t, withDummy, func(_ testing.TB, c *Config) { c.GainRate = rate })
		ann := s.join("Ann", at(0, 0))
		ann.wear(ann.carried("Katana"))
		ann.request(&uo.ChangeSkillLock{Skill: tactics, Lock: uo.SkillLockLocked})
		ann.request(&uo.StatLockChange{Stat: uo.StatDexterity, Lock: uo.StatLockLocked})
		ann.request(&uo.AttackRequest{Serial: s.spawn("Dummy", at(1, 0)).serial})
		s.wait(4 * time.Minute)
		want(t, "the form of an update", last[*uo.SkillsUpdate](ann).Form, uo.SkillsFormOneWithCap)
		s.restart()
		c := ann.again().character
		want(t, "a locked skill and stat", [2]int{int(c.Skills[tactics]), int(c.Stats[uo.StatDexterity])},
			[2]int{300, 35})
		return c.Skills[swords] - 300, sum(c.Stats[:]) - 90
	}
	slow, _ := gain(1)
	fast, stats := gain(10)
	wantBetween(t, "tenths in four minutes", int(slow), 40, 80)
	wantBetween(t, "tenths at ten times the rate", int(fast), 400, 600)
	wantBetween(t, "stat points at that rate", stats, 2, 6)
}

func TestTheGainsOfOneTryAreShownOnce(t *testing.T) {
	s := newShard(t, func(_ testing.TB, c *Config) { c.GainRate = 100 })
	ann := s.join("Ann", at(0, 0))
	s.do(func() { ann.try(swords, 0.5) })
	want(t, "updates", len(all[*uo.SkillsUpdate](ann)), 1)
	wantBetween(t, "the skill that is shown", int(last[*uo.SkillsUpdate](ann).Skill.Value), 320, 380)
}

func TestAtTheCapsOnlyADownArrowMakesRoom(t *testing.T) {
	s := newShard(t, func(_ testing.TB, c *Config) { c.GainRate = 1000 })
	ann := s.joinAs(mage("Ann"), at(0, 0), modern)
	c := ann.character
	ann.train(100, 2, 3, 4, 6, 7, 8)
	ann.setStats(100, 100, 25)
	s.do(func() { ann.try(magery, 0.5) })
	want(t, "Magery at the cap", c.Skills[magery], 500)
	c.SkillLocks[2], c.StatLocks[uo.StatStrength] = uo.SkillLockDown, uo.StatLockDown
	s.do(func() { ann.try(magery, 0.5) })
	if c.Skills[magery] == 500 || sum(c.Skills[:]) != 7000 || c.Stats != [3]uint8{99, 100, 26} {
		t.Errorf("Magery is %d of %d, and the stats are %v", c.Skills[magery], sum(c.Skills[:]), c.Stats)
	}
}
