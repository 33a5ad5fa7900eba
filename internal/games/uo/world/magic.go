package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	spellRange    = 12
	castRecovery  = 750 * time.Millisecond
	spellbookGump = 0xffff
	// A creature waits for a time between these from one spell to the next.
	minCreatureCastPause, maxCreatureCastPause = 4 * time.Second, 10 * time.Second
)

const errNoSuchSpell refusal = "That spell is not on this shard, so it has cost you nothing."

// castAnimations has the gesture of each type of body that has one.
var castAnimations = map[content.BodyType]animation{content.BodyHuman: {16, 7}, content.BodyMonster: {12, 7}}

// A casting is a spell whose words have been spoken. Its caster stands still until the timer fires.
type casting struct {
	circle int
	timer  *sched.Timer
}

// spellbook returns the first book that suits, in the player's hand or at the top of their backpack.
func (p *Player) spellbook(suits func(spells uint64) bool) *item {
	for _, it := range slices.Concat(p.worn, p.backpack().contents) {
		if it.kind.Use == content.UseSpellbook && it.layer != layerCursor && suits(it.detail().Spells) {
			return it
		}
	}
	return nil
}

func spellBit(number int) uint64 { return 1 << (number - 1) }

func (p *Player) openOwnSpellbook() error {
	book := p.spellbook(func(uint64) bool { return true })
	if book == nil {
		return refusal("You have no spellbook. A mage in town sells them.")
	}
	p.openSpellbook(book)
	return nil
}

func (p *Player) openSpellbook(book *item) {
	window := uo.NewDisplayContainer()
	window.Serial, window.Gump = book.serial, spellbookGump
	p.seeItem(book)
	p.confirm(window)
	p.showSpells(book)
}

func (p *Player) showSpells(book *item) {
	m := uo.NewNewSpellbookContent()
	m.Serial, m.ItemID, m.FirstSpell, m.Spells = book.serial, book.graphic, 1, book.detail().Spells
	p.confirm(m)
}

// inscribe copies the spell of a scroll that was dropped on a book. The rest of a pile of scrolls goes back.
func (p *Player) inscribe(scroll, book *item) error {
	known, bit := book.detail().Spells, spellBit(scroll.kind.Spell)
	if known&bit != 0 {
		return refusal("That spell is already in the book.")
	}
	book.details = &Details{Spells: known | bit}
	p.world.update(book)
	p.world.reduce(scroll, 1)
	if !scroll.deleted {
		p.putBack(scroll)
	}
	p.showSpells(book)
	p.hear(inscribeSound)
	return nil
}

func (p *Player) castFromBook(number int) error {
	hasIt := func(known uint64) bool { return known&spellBit(number) != 0 }
	if p.world.spellNumbered(number) != nil && p.spellbook(hasIt) == nil {
		return refusal("You do not have that spell in a spellbook.")
	}
	return p.beginCast(number, nil)
}

// beginCast speaks the words of a spell. Nothing is spent until the player has picked a target that suits it.
func (p *Player) beginCast(number int, scroll *item) error {
	w, s := p.world, p.world.spellNumbered(number)
	switch {
	case s == nil:
		return errNoSuchSpell
	case p.dead():
		return errDead
	case p.casting != nil:
		return refusal("You are already casting a spell.")
	case w.now().Before(p.nextCast):
		return refusal("You have not yet recovered from your last spell.")
	}
	if err := p.checkMeans(s, scroll); err != nil {
		return err
	}
	p.cancelCursor()
	p.meditating = false
	for _, it := range slices.Clone(p.worn) {
		if it.kind.Weapon != nil && it.shownOnBody() {
			p.give(it)
		}
	}
	p.showAll(p.utterance(speech{kind: uo.SpeechTypeSpell, hue: systemHue, text: s.words}))
	p.startCasting(s, func() {
		p.nextCast = w.now().Add(castRecovery)
		p.askTarget(s.aim.kind, s.aim.intent, func(t target) error { return p.finishCast(s, scroll, t) })
	})
	return nil
}

// checkMeans decides whether the player has what a spell takes. A scroll stands in for the reagents.
func (p *Player) checkMeans(s *spell, scroll *item) error {
	if p.level(mana) < formula.ManaCost(s.circle()) {
		return refusal("You do not have enough mana for that spell.")
	}
	if scroll != nil {
		return p.checkSpend(scroll)
	}
	for _, name := range s.reagents {
		if kind := p.world.config.Content.Item(name); p.backpack().amountOf(kind) == 0 {
			return refusal("You need more reagents for that spell: " + kind.Label + ".")
		}
	}
	return p.world.mayChange()
}

func (m *mobile) startCasting(s *spell, ready func()) {
	if a, has := castAnimations[m.bodyType()]; has && !m.mounted() {
		m.animate(a)
	}
	m.casting = &casting{circle: s.circle(), timer: m.world.sched.After(formula.CastTime(s.circle()), func() {
		m.stopCasting()
		ready()
	})}
	m.showFreeze()
}

func (m *mobile) stopCasting() {
	if m.casting != nil {
		m.casting.timer.Stop()
		m.casting = nil
		m.showFreeze()
	}
}

// showFreeze tells a caster's client whether it may walk, which spares it a step that would be rejected.
func (m *mobile) showFreeze() {
	if m.player != nil {
		m.player.seeChange(m)
	}
}

// spoilCast follows damage, which breaks any spell above the first circle.
func (m *mobile) spoilCast() {
	if m.casting != nil && m.casting.circle > 1 {
		m.stopCasting()
		m.tell("Your concentration is broken, and the spell is ruined.")
	}
}

// finishCast takes the reagents whether or not the spell fizzles, and the mana or the scroll only if it works.
func (p *Player) finishCast(s *spell, scroll *item, t target) error {
	w := p.world
	if !within(spellRange, p.Place, t.at) {
		return errTooFar
	}
	if err := cmp.Or(s.aim.check(p, &t), p.checkMeans(s, scroll)); err != nil {
		return err
	}
	if scroll == nil {
		for _, name := range s.reagents {
			w.consume(p.backpack(), w.config.Content.Item(name), 1)
		}
	}
	p.release(s, t, scroll)
	return nil
}

// release rolls for a spell, and if it works lets it act.
func (m *mobile) release(s *spell, t target, scroll *item) {
	if !m.try(magery, formula.CastChance(m.skill(magery), s.circle(), scroll != nil)) {
		m.showEffect(fizzleEffect)
		m.world.playSound(m.Place, fizzleSound)
		m.tell("The spell fizzles.")
		return
	}
	if scroll != nil {
		m.world.reduce(scroll, 1)
	}
	m.adjust(mana, -formula.ManaCost(s.circle()))
	if s.aim.intent == uo.TargetIntentHarmful {
		m.fight.lastBlow = m.world.now()
		m.provoke(t.mobile)
	}
	s.act(s, m, t)
}

// tryCasting has a creature that knows magic begin a harmful spell, if one is due. It needs no reagents.
func (m *mobile) tryCasting(foe *mobile) bool {
	w, c := m.world, m.creature
	if c.kind.Magery == 0 || c.fleeing || w.now().Before(c.nextSpell) || !m.reaches(foe, spellRange) {
		return false
	}
	c.nextSpell = w.now().Add(w.betweenTimes(minCreatureCastPause, maxCreatureCastPause))
	var known []spell
	for _, s := range w.spells {
		if s.aim.intent == uo.TargetIntentHarmful && m.level(mana) >= formula.ManaCost(s.circle()) &&
			formula.CastChance(m.skill(magery), s.circle(), false) >= 0.5 {
			known = append(known, s)
		}
	}
	if known == nil {
		return false
	}
	s := &known[w.between(0, len(known)-1)]
	m.face(foe)
	m.startCasting(s, func() {
		if foe.vulnerable() && m.reaches(foe, spellRange) {
			m.release(s, target{mobile: foe, at: foe.Place}, nil)
		}
	})
	return true
}
