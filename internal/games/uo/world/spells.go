package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	explosionDelay = 2500 * time.Millisecond
	gateLifetime   = 30 * time.Second
)

// The reagents, by their names in the content.
const (
	pearl      = "BlackPearl"
	bloodmoss  = "Bloodmoss"
	garlic     = "Garlic"
	ginseng    = "Ginseng"
	mandrake   = "MandrakeRoot"
	nightshade = "Nightshade"
	ash        = "SulfurousAsh"
	silk       = "SpidersSilk"
)

// A spell is one row of knownSpells.
type spell struct {
	number        int
	words         string
	reagents      []string
	aim           aim
	act           spellAct
	effect, sound uint16
}

// A spellAct is what a spell does once it has worked.
type spellAct func(s *spell, caster *mobile, t target)

func (s *spell) circle() int { return formula.Circle(s.number) }

// An aim says what a spell is cast at. Its check may refine the target's place.
type aim struct {
	kind   uo.TargetKind
	intent uo.TargetIntent
	check  func(caster *Player, t *target) error
}

var (
	atFoe        = aim{uo.TargetKindObject, uo.TargetIntentHarmful, checkFoe}
	atFriend     = aim{uo.TargetKindObject, uo.TargetIntentBeneficial, checkFriend}
	atGhost      = aim{uo.TargetKindObject, uo.TargetIntentBeneficial, checkGhost}
	atGround     = aim{uo.TargetKindPlace, uo.TargetIntentNeutral, checkGround}
	atOwnRune    = aim{uo.TargetKindObject, uo.TargetIntentNeutral, checkOwnRune}
	atMarkedRune = aim{uo.TargetKindObject, uo.TargetIntentNeutral, checkMarkedRune}
)

// knownSpells lists the spells that the shard has, of the client's 64.
func knownSpells() []spell {
	type names = []string
	return []spell{
		{4, "In Mani", names{garlic, ginseng, silk}, atFriend, heal(0.1, 5), sparkleEffect, 0x1f2},
		{5, "In Por Ylem", names{ash}, atFoe, hurl(damage{4, 7, 0.75}), 0x36e4, 0x1e5},
		{6, "In Lor", names{ash, silk}, atFriend, nightSight, sparkleEffect, 0x1e3},
		{11, "An Nox", names{garlic, ginseng}, atFriend, cure, 0x373a, 0x1e0},
		{18, "Vas Flam", names{pearl}, atFoe, hurl(damage{10, 16, 0.75}), 0x36d4, 0x44b},
		{20, "In Nox", names{nightshade}, atFoe, poison, 0x374a, 0x205},
		{22, "Rel Por", names{bloodmoss, mandrake}, atGround, blink, smokeEffect, travelSound},
		{29, "In Vas Mani", names{garlic, ginseng, mandrake, silk}, atFriend, heal(0.4, 10), sparkleEffect, 0x202},
		{30, "Por Ort Grav", names{mandrake, ash}, atFoe, lightning(damage{12, 20, 0.75}), 0, 0x29},
		{32, "Kal Ort Por", names{pearl, bloodmoss, mandrake}, atMarkedRune, recall, 0, 0x1fc},
		{42, "Corp Por", names{pearl, nightshade}, atFoe, hurl(damage{24, 41, 0.75}), 0x379f, 0x20a},
		{43, "Vas Ort Flam", names{bloodmoss, mandrake}, atFoe, explode(damage{23, 44, 0.75}), 0x36bd, 0x307},
		{45, "Kal Por Ylem", names{pearl, bloodmoss, mandrake}, atOwnRune, mark, 0x3779, 0x1fa},
		{51, "Kal Vas Flam", names{silk, ash}, atFoe, burn(damage{27, 48, 0.6}), 0x3709, 0x208},
		{52, "Vas Rel Por", names{pearl, mandrake, ash}, atMarkedRune, openGates, moongateGraphic, 0x20e},
		{59, "An Corp", names{bloodmoss, garlic, ginseng}, atGhost, resurrect, sparkleEffect, revivalSound},
	}
}

func (w *World) spellNumbered(number int) *spell {
	if i := slices.IndexFunc(w.spells, func(s spell) bool { return s.number == number }); i >= 0 {
		return &w.spells[i]
	}
	return nil
}

const errWrongTarget refusal = "That spell cannot be cast on that."

func checkFriend(caster *Player, t *target) error {
	switch {
	case t.mobile == nil || t.mobile.dead():
		return errWrongTarget
	case !caster.reaches(t.mobile, spellRange):
		return errOutOfSight
	}
	return nil
}

func checkFoe(caster *Player, t *target) error {
	return cmp.Or(checkFriend(caster, t), caster.checkHarm(t.mobile))
}

func checkGhost(caster *Player, t *target) error {
	switch {
	case t.mobile == nil || !t.mobile.dead():
		return errWrongTarget
	case !caster.reaches(t.mobile, 1):
		return errTooFar
	}
	return nil
}

func checkGround(caster *Player, t *target) error {
	if !caster.hasLineTo(terrain.Point{X: t.at.X, Y: t.at.Y, Z: t.at.Z + terrain.EyeHeight}) {
		return errOutOfSight
	}
	return caster.checkDestination(t)
}

// checkDestination moves the target to where one can stand, which must be on the same floor and free.
func (p *Player) checkDestination(t *target) error {
	w := p.world
	at, ok := w.standingPlace(t.at)
	switch {
	case formula.StepStamina(p.weight, p.strength(), false) > 0:
		return refusal("You are carrying too much to travel by magic.")
	case !ok || !w.facets[at.Map].sameFloor(at.Z, t.at.Z) || at != p.Place && w.occupied(at):
		return refusal("That place is blocked.")
	}
	t.at = at
	return nil
}

func checkOwnRune(caster *Player, t *target) error {
	if t.item == nil || t.item.kind.Use != content.UseRune || !t.item.inside(caster.backpack()) {
		return refusal("That spell needs a rune in your backpack.")
	}
	return nil
}

func checkMarkedRune(caster *Player, t *target) error {
	if t.item == nil || t.item.detail().Mark == nil {
		return refusal("That spell needs a rune that has been marked.")
	}
	mark := t.item.detail().Mark
	t.at = Place{Map: uo.Map(mark.Map), Point: terrain.Point{X: mark.X, Y: mark.Y, Z: mark.Z}}
	return cmp.Or(caster.checkReach(t.item), caster.checkEscape(), caster.checkDestination(t))
}

// show plays the spell's effect and sound on a mobile.
func (s *spell) show(on *mobile) {
	on.showEffect(s.effect)
	on.world.playSound(on.Place, s.sound)
}

func heal(shareOfMagery float64, maxRoll int) spellAct {
	return func(s *spell, caster *mobile, t target) {
		s.show(t.mobile)
		t.mobile.adjust(hits, int(shareOfMagery*caster.skill(magery))+caster.world.between(1, maxRoll))
	}
}

func nightSight(s *spell, caster *mobile, t target) {
	s.show(t.mobile)
	if p := t.mobile.player; p != nil {
		p.grantNightSight(int(dungeonLight * min(caster.skill(magery), 100) / 100))
	}
}

func cure(s *spell, _ *mobile, t target) {
	s.show(t.mobile)
	t.mobile.cure()
}

func resurrect(s *spell, _ *mobile, t target) {
	s.show(t.mobile)
	t.mobile.player.offerLife()
}

func (m *mobile) resists(s *spell, caster *mobile) bool {
	m.practice(resisting, 1)
	resisted := m.world.happens(formula.ResistChance(m.skill(resisting), caster.skill(magery), s.circle()))
	if resisted {
		m.tell("You feel yourself resisting the magic.")
	}
	return resisted
}

func poison(s *spell, caster *mobile, t target) {
	s.show(t.mobile)
	if !t.mobile.resists(s, caster) {
		t.mobile.envenom(caster)
	}
}

// A damage is what a spell rolls, and the share of it that is left when it is resisted.
type damage struct {
	least, most int
	resisted    float64
}

// deal doubles the damage on monsters and animals.
func (d damage) deal(s *spell, caster, victim *mobile) {
	caster.practice(evaluating, 1)
	roll := caster.world.between(d.least, d.most)
	amount := formula.SpellDamage(roll, caster.skill(magery), caster.skill(evaluating), victim.skill(resisting))
	if victim.resists(s, caster) {
		amount *= d.resisted
	}
	if !victim.human() {
		amount *= 2
	}
	victim.hurt(max(int(amount), 1), caster)
}

func hurl(d damage) spellAct {
	return func(s *spell, caster *mobile, t target) {
		caster.showMissile(s.effect, t.mobile)
		caster.world.playSound(caster.Place, s.sound)
		d.deal(s, caster, t.mobile)
	}
}

func lightning(d damage) spellAct {
	return func(s *spell, caster *mobile, t target) {
		t.mobile.showLightning()
		caster.world.playSound(t.at, s.sound)
		d.deal(s, caster, t.mobile)
	}
}

func burn(d damage) spellAct {
	return func(s *spell, caster *mobile, t target) {
		s.show(t.mobile)
		d.deal(s, caster, t.mobile)
	}
}

func explode(d damage) spellAct {
	return func(s *spell, caster *mobile, t target) {
		caster.world.sched.After(explosionDelay, func() {
			if t.mobile.vulnerable() {
				burn(d)(s, caster, t)
			}
		})
	}
}

func blink(s *spell, caster *mobile, t target) {
	caster.world.showEffectAt(caster.Place, s.effect)
	caster.player.travel(t.at, s.sound)
	caster.world.showEffectAt(t.at, s.effect)
}

func recall(s *spell, caster *mobile, t target) { caster.player.travel(t.at, s.sound) }

func mark(s *spell, caster *mobile, t target) {
	label := "a rune to " + terrain.MapName(int(caster.Map))
	if city := NearestCity(caster.world.config.Content.Cities, caster.Place); city != "" {
		label = "a rune to a place near " + city
	}
	t.item.details = &Details{Label: label, Mark: &MarkDetails{uint8(caster.Map), caster.X, caster.Y, caster.Z}}
	caster.world.update(t.item)
	s.show(caster)
}

func openGates(s *spell, caster *mobile, t target) {
	w := caster.world
	for _, ends := range [][2]Place{{caster.Place, t.at}, {t.at, caster.Place}} {
		gate := w.newFixture(sceneryKind, s.effect, 0)
		gate.mechanism = spellGate{gate, ends[1]}
		w.putOnGround(gate, ends[0])
		w.playSound(ends[0], s.sound)
		w.sched.After(gateLifetime, func() { w.destroy(gate) })
	}
}
