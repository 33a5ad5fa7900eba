package world

import (
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

var withTown = withTables("[regions]\nTown = { area = [50, 50, 30, 30], guarded = true }")

func (p *tester) colorOf(other *tester) uo.Notoriety {
	return p.conn.screen.mobiles[other.serial].notoriety
}

func TestNotorietyIsPerViewerAndWearsOff(t *testing.T) {
	s := newShard(t)
	ann, bob, eve := s.join("Ann", at(0, 0)), s.join("Bob", at(5, 0)), s.join("Eve", at(0, 5))
	ann.request(&uo.AttackRequest{Serial: bob.serial})
	want(t, "Ann after attacking an innocent", eve.colorOf(ann), uo.NotorietyCriminal)
	eve.request(&uo.AttackRequest{Serial: ann.serial})
	want(t, "Eve to Bob, after attacking a criminal", bob.colorOf(eve), uo.NotorietyInnocent)
	want(t, "Eve to Ann", ann.colorOf(eve), uo.NotorietyAttackable)

	ann.logOut()
	ann = ann.again()
	want(t, "Ann after logging in again", bob.colorOf(ann), uo.NotorietyCriminal)
	s.wait(2 * time.Minute)
	for _, p := range []*tester{ann, bob, eve} {
		p.checkScreen()
	}
	want(t, "both after two minutes", [2]uo.Notoriety{eve.colorOf(ann), ann.colorOf(eve)}, [2]uo.Notoriety{1, 1})
}

func TestFiveReportedKillsMakeAMurdererForAWhile(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(5, 0))
	for _, button := range []uint32{okButton, cancelButton, okButton, okButton, okButton, okButton} {
		want(t, "a murderer too soon", ann.murderer(), false)
		s.wait(3 * time.Minute)
		ann.request(&uo.AttackRequest{Serial: bob.serial})
		bob.kill()
		bob.press(murderGump, button)
		bob.press(murderGump, okButton) // A second answer counts for nothing.
		s.do(func() { _ = bob.revive() })
	}
	s.restart()
	ann, bob = ann.again(), bob.again()
	want(t, "Ann after a restart", bob.colorOf(ann), uo.NotorietyMurderer)
	s.wait(murderMemory)
	want(t, "murders after eight hours", ann.murders(), 4)
}

func TestGuardsAnswerOnlyPlayersCrimesInTown(t *testing.T) {
	s := newShard(t, withTown)
	ann, bob := s.join("Ann", at(0, 0)).sturdy(), s.join("Bob", at(5, 0)).sturdy()
	orc := s.spawn("Orc", at(6, 0))
	s.wait(10 * time.Second)
	bob.say("Guards!")
	s.wait(time.Second)
	want(t, "whom the orc fights", orc.fight.foe, bob.mobile)
	s.do(orc.delete)

	ann.request(&uo.AttackRequest{Serial: bob.serial})
	s.wait(16 * time.Second)
	bob.say("guards")
	s.wait(time.Second)
	want(t, "dead after a late call", ann.dead(), false)
	ann.request(&uo.AttackRequest{Serial: bob.serial})
	bob.request(&uo.UnicodeSpeech{Text: "Wachen", Keywords: []uint16{7}})
	s.wait(0)
	want(t, "dead after a prompt call", ann.dead(), true)
	s.wait(guardStay)
	want(t, "guards left", len(s.Creatures()), 0)
	bob.checkScreen()

	for where, dies := range map[Place]bool{at(10, 0): true, at(20, 0): false} {
		thief := s.join(map[bool]string{true: "Eve", false: "Mallory"}[dies], where)
		s.post("Tailor", at(16, 0))
		thief.request(&uo.AttackRequest{Serial: bob.serial})
		s.wait(0)
		want(t, "dead after a crime before a townsman", thief.dead(), dies)
	}
}

func TestTownsfolkCannotBeHarmed(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	ann.request(&uo.AttackRequest{Serial: s.post("Banker", at(1, 0)).serial})
	ann.wantTold("cannot be harmed")
	want(t, "her foe", last[*uo.ChangeCombatant](ann).Serial, 0)
}

func TestLootingIsACrimeByWhatTheDeadWereAtDeath(t *testing.T) {
	for _, criminal := range []bool{false, true} {
		s := newShard(t)
		ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
		own, other := s.stow("Apple", 1, ann.backpack()), s.stow("Ale", 1, ann.backpack())
		if criminal {
			s.do(ann.commitCrime)
		}
		ann.kill()
		s.restart()
		ann, bob = ann.again(), bob.again()
		s.do(func() { _ = ann.revive() })
		ann.move(s.items[own.serial], ann.serial)
		bob.move(s.items[other.serial], bob.serial)
		want(t, "the owner's crime and the stranger's", [2]bool{ann.outlaw(), bob.outlaw()}, [2]bool{false, !criminal})
	}
}
