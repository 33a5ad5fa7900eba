package world

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// archmage never fizzles, and has every spell in their book.
func (s *shard) archmage() *tester {
	p := s.joinAs(mage("Ann"), at(0, 0), modern)
	p.train(120, magery)
	p.train(0, evaluating, meditation)
	p.setStats(100, 50, 255)
	s.do(func() {
		book := p.carried("Spellbook")
		book.details = &Details{Spells: ^uint64(0)}
		s.update(book)
	})
	return p
}

// cast returns when the cursor has come.
func (p *tester) cast(number int) {
	p.shard.wait(castRecovery)
	p.request(&uo.CastSpell{Spell: uint16(number)})
	p.shard.wait(formula.CastTime(formula.Circle(number)))
}

func TestASpellIsAskedForInThreeWays(t *testing.T) {
	s := newShard(t)
	ann := s.joinAs(mage("Ann"), at(0, 0), modern)
	ann.wear(ann.carried("Dagger"))
	for _, request := range []wire.Message{
		&uo.CastSpell{Spell: 4},
		&uo.TextCommand{Action: uo.TextActionCastSpell, Text: "4"},
		&uo.TextCommand{Action: uo.TextActionCastFromBook, Text: fmt.Sprint("4 ", ann.carried("Spellbook").serial)},
	} {
		s.wait(time.Second)
		ann.request(request)
		if words := last[*uo.UnicodeMessage](ann); words.Text != "In Mani" || words.Type != uo.SpeechTypeSpell {
			t.Errorf("she said %+v", words)
		}
		want(t, "frozen while she casts", last[*uo.MobileMoving](ann).Flags&uo.MobileFlagsFrozen != 0, true)
		took := s.waitUntil("a cursor came", time.Second, func() bool { return ann.cursor != nil })
		want(t, "the time to cast", took, 500*time.Millisecond)
	}
	want(t, "daggers moved to the backpack", ann.has("Dagger"), 1)
	ann.request(&uo.CastSpell{Spell: 4})
	ann.wantTold("not yet recovered")
}

func TestASpellThatIsRefusedCostsNothing(t *testing.T) {
	s := newShard(t, withStatics(wall(2, -1, 1)...))
	ann := s.archmage()
	hidden, far, banker := s.post("Cow", at(3, 0)), s.post("Cow", at(0, 13)), s.post("Banker", at(0, 1))
	entries := s.disk.entries
	for number := range 70 {
		if s.spellNumbered(number) == nil {
			ann.request(&uo.CastSpell{Spell: uint16(number)})
			want(t, "the answer to a spell that the shard lacks", ann.heard(), string(errNoSuchSpell))
		}
	}
	for serial, why := range map[uo.Serial]string{
		hidden.serial: "cannot see", far.serial: "too far", banker.serial: "cannot be harmed",
		ann.backpack().serial: "cannot be cast on",
	} {
		ann.cast(18)
		ann.pointAt(serial)
		ann.wantTold(why)
	}
	ann.cast(18)
	ann.request(&uo.TargetResponse{Cursor: ann.cursor.number + 1, Serial: ann.serial})
	s.wait(cursorLifetime)
	want(t, "the cursor after 30 s", last[*uo.TargetRequest](ann).Intent, uo.TargetIntentCancel)
	ann.request(&uo.TargetResponse{Cursor: ann.lastCursor, Serial: ann.serial})

	ann.request(&uo.CastSpell{Spell: 18})
	ann.request(&uo.MovementRequest{Direction: uo.DirectionEast})
	ann.wantAnswer("MovementRejection")
	s.do(func() { ann.hurt(1, nil) })
	ann.wantTold("ruined")
	want(t, "mana and entries", [2]int{ann.level(mana), s.disk.entries}, [2]int{255, entries})

	s.do(func() { s.destroy(ann.carried("BlackPearl")) })
	ann.cast(18)
	ann.wantTold("black pearl")
	s.join("Bob", at(0, 0)).cast(4)
}

func TestAFizzleTakesReagentsButNoMana(t *testing.T) {
	s := newShard(t)
	ann := s.archmage()
	ann.train(0, magery)
	ann.cast(29)
	ann.pointAt(ann.serial)
	ann.wantTold("fizzles")
	want(t, "the sound", last[*uo.SoundEffect](ann).Sound, 0x5c)
	want(t, "garlic, ash and mana", [3]int{ann.has("Garlic"), ann.has("SulfurousAsh"), ann.level(mana)},
		[3]int{29, 30, 255})
}

func TestEachHarmfulSpellDealsItsDamageDoubledOnMonsters(t *testing.T) {
	s := newShard(t, withDummy)
	ann, dummy := s.archmage(), s.spawn("Dummy", at(10, 0))
	for number, c := range map[int]struct{ mana, least, most int }{
		5: {4, 4, 7}, 18: {9, 10, 16}, 30: {11, 12, 20}, 42: {20, 24, 41}, 43: {20, 23, 44}, 51: {40, 27, 48},
	} {
		ann.setStats(100, 100, 255)
		ann.cast(number)
		ann.pointAt(dummy.serial)
		want(t, fmt.Sprint("the mana of spell ", number), 255-ann.level(mana), c.mana)
		want(t, "whether the damage is yet to come", len(ann.damageTo(dummy)) == 0, number == 43)
		s.wait(explosionDelay)
		wantBetween(t, fmt.Sprint("the damage of spell ", number), ann.damageTo(dummy)[0], 2*c.least, 2*c.most*105/100)
	}
	ann.cast(20)
	ann.pointAt(dummy.serial)
	s.wait(time.Minute)
	want(t, "ticks of poison", len(ann.damageTo(dummy)), 10)
}

func TestTheHelpfulSpells(t *testing.T) {
	s := newShard(t)
	ann, bob := s.archmage(), s.join("Bob", at(1, 0)).sturdy()
	castOnBob := func(number int) {
		ann.cast(number)
		ann.pointAt(bob.serial)
	}
	s.do(func() { bob.setLevel(hits, 0) })
	castOnBob(4)
	wantBetween(t, "hits after Heal", bob.level(hits), 13, 17)
	castOnBob(29)
	wantBetween(t, "hits after Greater Heal", bob.level(hits), 13+49, 17+58)
	s.do(func() { bob.envenom(nil) })
	castOnBob(11)
	want(t, "poisoned after Cure", bob.poisoned(), false)
	castOnBob(6)
	want(t, "his sight", last[*uo.PersonalLightLevel](bob).Level, 26)
	bob.kill()
	castOnBob(59)
	bob.press(revivalGump, okButton)
	want(t, "dead after Resurrection", bob.dead(), false)

	ann.cast(22)
	ann.pointTo(bob.Place)
	ann.wantTold("blocked")
	ann.cast(22)
	ann.pointTo(at(0, 12))
	want(t, "her place after Teleport", ann.Place, at(0, 12))
	want(t, "the height at which her client is put", last[*uo.MobileUpdate](ann).Z, 0)
	bob.checkScreen()
}

func TestMarkAndRecallWorkAcrossARestart(t *testing.T) {
	s := newShard(t)
	ann := s.archmage()
	stone := s.stow("RecallRune", 1, ann.backpack()).serial
	ann.cast(32)
	ann.pointAt(stone)
	ann.wantTold("has been marked")
	ann.cast(45)
	ann.pointAt(stone)
	ann.jump(at(500, 500))

	s.restart()
	ann = ann.again()
	ann.request(&uo.LookRequest{Serial: stone})
	ann.wantTold("near Yew")
	bob := s.join("Bob", at(501, 500))
	ann.request(&uo.AttackRequest{Serial: bob.serial})
	ann.request(&uo.SetWarMode{})
	bob.request(&uo.SetWarMode{})
	ann.cast(32)
	ann.pointAt(stone)
	ann.wantTold("criminal")
	s.wait(flagTime)

	ann.cast(52)
	ann.pointAt(stone)
	bob.stride(uo.DirectionWest, 1)
	want(t, "Bob's place after stepping into her gate", bob.Place, at(0, 0))
	ann.cast(32)
	ann.pointAt(stone)
	ann.wantTold("blocked")
	bob.stride(uo.DirectionWest, 1)
	ann.cast(32)
	ann.pointAt(stone)
	want(t, "her place after Recall", ann.Place, at(0, 0))
	s.wait(gateLifetime)
	want(t, "gates after 30 s", len(ann.conn.screen.itemsIn(0)), 0)
}

func TestAScrollIsCastOrCopiedIntoABook(t *testing.T) {
	s := newShard(t)
	ann := s.joinAs(mage("Ann"), at(0, 0), classic)
	book, scrolls := ann.carried("Spellbook"), s.stow("GreaterHealScroll", 3, ann.backpack())
	s.do(func() { book.details = nil })
	ann.cast(29)
	ann.wantTold("do not have that spell")
	ann.doubleClick(scrolls.serial)
	s.wait(2 * time.Second)
	ann.pointAt(ann.serial)
	want(t, "scrolls and garlic after a cast", [2]int{scrolls.amount, ann.has("Garlic")}, [2]int{2, 30})

	ann.move(scrolls, book.serial)
	ann.move(scrolls, book.serial)
	ann.wantTold("already in the book")
	want(t, "scrolls", ann.has("GreaterHealScroll"), 1)
	ann.checkScreen()
	s.crash()
	ann = ann.again()
	ann.request(&uo.TextCommand{Action: uo.TextActionOpenSpellbook})
	want(t, "the packets", ann.answer(), "ContainerContentUpdate DisplayContainer NewSpellbookContent")
	want(t, "the spells", last[*uo.NewSpellbookContent](ann).Spells, 1<<28)
}

func TestMeditationDoublesTheReturnOfMana(t *testing.T) {
	s := newShard(t)
	ann := s.joinAs(mage("Ann"), at(0, 0), modern)
	ann.train(100, meditation)
	refill := func(begin func()) time.Duration {
		s.do(func() { ann.setLevel(mana, 0) })
		begin()
		return s.waitUntil("it was full", 5*time.Minute, func() bool { return ann.level(mana) == 50 })
	}
	idle := refill(func() {})
	trance := refill(func() { ann.request(&uo.TextCommand{Action: uo.TextActionUseSkill, Text: "46 0"}) })
	want(t, "the trance", strings.Contains(ann.heard(), "trance"), true)
	wantBetween(t, "the ratio", idle.Seconds()/trance.Seconds(), 1.9, 2)
}
