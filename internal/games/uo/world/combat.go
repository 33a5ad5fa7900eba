package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	// A fight ends after this long without a blow, or at this distance.
	quietTime     = time.Minute
	maxFightRange = 48
	// swingRetry is how often a blow that is due looks again for a foe out of reach.
	swingRetry = 250 * time.Millisecond
	// aimTime is how long an archer must have stood still.
	aimTime = time.Second
)

// A fight is one mobile's side of it.
type fight struct {
	foe       *mobile
	swing     *sched.Timer // pending for as long as there is a foe
	nextSwing time.Time
	lastBlow  time.Time // given or taken
}

func (p *Player) warMode() wire.Message {
	m := uo.NewSetWarMode()
	m.WarMode = p.atWar
	return m
}

func (p *Player) setWarMode(atWar bool) {
	if p.dead() {
		p.changeVisibility(func() { p.atWar = atWar })
	} else {
		p.atWar = atWar
		p.showMove(p.Point, false)
	}
	p.send(p.warMode())
	if !atWar {
		p.stopFighting()
	}
}

func (p *Player) requestAttack(serial uo.Serial) error {
	victim := p.mobileInSight(serial)
	err := p.checkHarm(victim)
	if err == nil && victim == p.mobile {
		err = refusal("You cannot attack yourself.")
	}
	if err == nil {
		p.attack(victim)
	}
	p.showFoe()
	return err
}

func (p *Player) checkHarm(victim *mobile) error {
	switch {
	case p.dead():
		return errDead
	case victim == nil:
		return errOutOfSight
	case !victim.vulnerable():
		return refusal("That cannot be harmed.")
	}
	return nil
}

func (p *Player) showFoe() {
	m := new(uo.ChangeCombatant)
	if p.fight.foe != nil {
		m.Serial = p.fight.foe.serial
	}
	p.send(m)
}

// attack makes another mobile this one's foe.
func (m *mobile) attack(victim *mobile) {
	m.engage(victim)
	m.provoke(victim)
}

// provoke follows every harmful act. The law takes note of it, and a victim who has no foe fights back.
func (m *mobile) provoke(victim *mobile) {
	if victim == m {
		return
	}
	victim.fight.lastBlow = m.world.now()
	if m.player != nil {
		m.player.noteAggression(victim)
	}
	if victim.fight.foe == nil && !m.owns(victim) && victim.canFight(m) {
		victim.engage(m)
		if victim.player != nil {
			victim.player.showFoe()
		}
	}
}

func (m *mobile) engage(foe *mobile) {
	w, f := m.world, &m.fight
	if f.foe == foe {
		return
	}
	f.foe, f.lastBlow = foe, w.now()
	if f.swing == nil {
		f.swing = w.sched.NewTimer(m.swing)
	}
	f.swing.Reset(0)
	if c := m.creature; c != nil {
		c.route = nil
		w.playSound(m.Place, c.kind.Sounds.Anger)
	}
}

func (m *mobile) stopFighting() {
	if m.fight.foe == nil {
		return
	}
	m.fight.foe = nil
	m.fight.swing.Stop()
	if m.player != nil {
		m.player.showFoe()
	}
}

func (m *mobile) canFight(foe *mobile) bool {
	return foe.vulnerable() && within(maxFightRange, m.Place, foe.Place)
}

// weapon returns how the mobile strikes. A creature's damage is its own, whatever it is drawn with.
func (m *mobile) weapon() *content.Weapon {
	if m.character != nil {
		for _, it := range m.worn {
			if it.kind.Weapon != nil && it.shownOnBody() {
				return it.kind.Weapon
			}
		}
	}
	return m.world.kinds.fists.Weapon
}

func (m *mobile) restartSwing() {
	m.fight.nextSwing = m.world.now().Add(formula.SwingDelay(m.level(stamina), m.weapon().Speed))
}

// swing strikes the foe if a blow is due and can land, and sets its own timer again.
func (m *mobile) swing() {
	f, now, weapon := &m.fight, m.world.now(), m.weapon()
	foe := f.foe
	aiming := weapon.Ammo != nil && m.player != nil && now.Before(m.player.lastStep.Add(aimTime))
	fleeing := m.creature != nil && m.creature.fleeing
	switch {
	case !m.canFight(foe) || now.Sub(f.lastBlow) > quietTime:
		m.stopFighting()
	case now.Before(f.nextSwing):
		f.swing.Reset(f.nextSwing.Sub(now))
	case aiming || fleeing || m.casting != nil || !m.reaches(foe, weapon.Range):
		f.swing.Reset(swingRetry)
	default:
		m.restartSwing()
		f.swing.Reset(f.nextSwing.Sub(now))
		m.strike(foe, weapon)
	}
}

func (m *mobile) strike(foe *mobile, weapon *content.Weapon) {
	w := m.world
	if weapon.Ammo != nil {
		if err := m.player.spendAmmo(weapon.Ammo); err != nil {
			m.player.explain(err)
			m.stopFighting()
			return
		}
		m.showMissile(weapon.Projectile, foe)
	}
	m.fight.lastBlow = w.now()
	m.provoke(foe)
	m.face(foe)
	m.animate(m.swingAnimation(weapon))
	w.playSound(m.Place, m.sounds().Attack)
	if p := m.player; p != nil {
		p.meditating = false
		p.send(&uo.Swing{Attacker: m.serial, Defender: foe.serial})
	}
	if !m.try(weapon.Skill, formula.HitChance(m.skill(weapon.Skill), foe.skill(foe.weapon().Skill))) {
		w.playSound(m.Place, weapon.MissSound)
		return
	}

	w.playSound(m.Place, weapon.HitSound)
	m.practice(tactics, 1)
	m.practice(anatomy, 1)
	roll := weapon.Damage
	if m.creature != nil {
		roll = m.creature.kind.Damage
	}
	damage := m.scaleBlow(w.roll(roll))
	if m.character == nil || foe.creature == nil {
		damage /= 2
	}
	if m.creature != nil && m.creature.kind.Poisons && w.happens(0.5) {
		foe.envenom(m)
	}
	foe.hurt(max(damage-foe.absorb(weapon.Ammo != nil), 1), m)
}

func (p *Player) spendAmmo(kind *content.Item) error {
	if err := p.world.mayChange(); err != nil {
		return err
	}
	if !p.world.consume(p.backpack(), kind, 1) {
		return refusal("You have no " + kind.Label + " to shoot.")
	}
	return nil
}

func (m *mobile) scaleBlow(roll int) int {
	return formula.BlowDamage(roll, m.strength(), m.skill(tactics), m.skill(anatomy))
}

// armorParts says which part of the body the armor on each layer covers.
var armorParts = map[uo.Layer]formula.BodyPart{
	uo.LayerNeck: formula.Neck, uo.LayerGloves: formula.Hands, uo.LayerArms: formula.Arms, uo.LayerHelmet: formula.Head,
	uo.LayerTrousers: formula.Legs, uo.LayerInnerLegs: formula.Legs, uo.LayerOuterLegs: formula.Legs,
	uo.LayerInnerTorso: formula.Chest, uo.LayerShirt: formula.Chest,
}

// absorb returns what the mobile's shield and armor take off one blow.
func (m *mobile) absorb(arrow bool) (absorbed int) {
	random := m.world.sched.Rand
	struck := formula.StruckPart(random)
	if m.creature != nil {
		return formula.Absorbed(random, int(struck.Share(m.creature.kind.Armor)))
	}
	rating := 0
	for _, it := range m.worn {
		if part, covers := armorParts[it.layer]; covers && part == struck && it.kind.Armor != nil {
			rating = max(rating, it.kind.Armor.Rating)
		}
	}
	if held := m.wornOn(uo.LayerTwoHanded); held != nil && held.kind.Armor != nil {
		if chance, parried := formula.Parry(m.skill(parrying), held.kind.Armor.Rating, arrow); m.try(parrying, chance) {
			absorbed = parried
		}
	}
	return absorbed + formula.Absorbed(random, rating)
}

// armorRating sums each piece's rating by its share of the body.
func (m *mobile) armorRating(onlyMetal bool) (rating float64) {
	for _, it := range m.worn {
		if part, covers := armorParts[it.layer]; covers && it.kind.Armor != nil && (it.kind.Armor.Metal || !onlyMetal) {
			rating += part.Share(it.kind.Armor.Rating)
		}
	}
	return rating
}

// hurt takes hits from a mobile, which dies below 0. The one who did it may have left the world since.
func (m *mobile) hurt(damage int, by *mobile) {
	if !m.vulnerable() {
		return
	}
	number := &uo.Damage{Serial: m.serial, Amount: uint16(min(damage, 0xffff))}
	for p := range m.watchers {
		if (p.mobile == m || p.mobile == by) && p.version.AtLeast(uo.VersionDamagePacket) {
			p.send(number)
		}
	}
	if damage > m.level(hits) {
		m.die()
		return
	}
	m.adjust(hits, -damage)
	m.spoilCast()
	if m.player != nil {
		m.player.meditating = false
	}
	if !m.mounted() {
		m.animate(flinches[m.bodyType()])
	}
	m.world.playSound(m.Place, m.sounds().Hurt)
}

var flinches = map[content.BodyType]animation{
	content.BodyHuman: {20, 5}, content.BodyMonster: {10, 4}, content.BodyAnimal: {7, 5},
}

// ridersSwings maps the actions of two-handed weapons and bows to those on horseback.
var ridersSwings = map[uint16]uint16{12: 29, 13: 29, 14: 29, 18: 27, 19: 28}

func (m *mobile) swingAnimation(weapon *content.Weapon) animation {
	const frames, ridersSwing = 7, 26
	switch {
	case m.bodyType() == content.BodyMonster:
		return animation{uint16(m.world.between(4, 6)), frames}
	case m.bodyType() == content.BodyAnimal:
		return animation{uint16(m.world.between(5, 6)), frames}
	case m.mounted():
		return animation{max(ridersSwings[weapon.Action], ridersSwing), frames}
	}
	return animation{weapon.Action, frames}
}
