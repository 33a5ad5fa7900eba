package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	bandageRange = 1
	// A bandage cures or revives only with so much of both Healing and Anatomy.
	curingSkill, revivingSkill = 60, 80
	healPotionPause            = 10 * time.Second
)

func (p *Player) useBandage(bandage *item) error {
	p.tell("Whom will you bandage?")
	p.askTarget(uo.TargetKindObject, uo.TargetIntentBeneficial, func(t target) error {
		return p.bandage(bandage, t.mobile)
	})
	return nil
}

func (p *Player) bandageAtOnce(m *uo.BandageTarget) error {
	bandage := p.world.items[m.Bandage]
	if bandage == nil || bandage.kind.Use != content.UseBandage {
		return refusal("That is no bandage.")
	}
	return p.bandage(bandage, p.mobileInSight(m.Target))
}

func (p *Player) bandage(bandage *item, patient *mobile) error {
	switch {
	case p.dead():
		return errDead
	case patient == nil:
		return refusal("A bandage cannot be used on that.")
	case !p.reaches(patient, bandageRange):
		return errTooFar
	case patient.dead() && !p.healsAt(revivingSkill):
		return refusal("It takes 80 in both Healing and Anatomy to raise the dead.")
	case patient.poisoned() && !p.healsAt(curingSkill):
		return refusal("It takes 60 in both Healing and Anatomy to treat poison.")
	case !patient.poisoned() && patient.level(hits) == patient.maximum(hits):
		return refusal("There is no wound to bandage.")
	}
	if err := p.checkSpend(bandage); err != nil {
		return err
	}
	p.world.reduce(bandage, 1)
	p.bandaging.Stop()
	p.bandaging = p.world.sched.After(formula.BandageTime(p.dexterity(), patient == p.mobile), func() {
		p.explain(p.finishBandage(patient))
	})
	p.tell("You begin to apply the bandage.")
	return nil
}

func (p *Player) healsAt(points float64) bool {
	return min(p.skill(healing), p.skill(anatomy)) >= points
}

func (p *Player) finishBandage(patient *mobile) error {
	w := p.world
	if !p.reaches(patient, bandageRange) {
		return refusal("You did not stay close enough to finish the bandage.")
	}
	w.playSound(patient.Place, bandageSound)
	p.practice(anatomy, 1)
	helps := p.try(healing, formula.BandageChance(p.skill(healing)))
	switch {
	case !helps, patient.dead() && !p.healsAt(revivingSkill), patient.poisoned() && !p.healsAt(curingSkill):
		return refusal("You apply the bandage, but it does not help.")
	case patient.dead():
		patient.player.offerLife()
	case patient.poisoned():
		patient.cure()
	default:
		patient.adjust(hits, formula.BandageHits(w.sched.Rand, p.skill(healing), p.skill(anatomy)))
	}
	p.tell("You finish applying the bandage.")
	return nil
}

// drink uses up a potion only if it would do some good.
func (p *Player) drink(potion *item) error {
	w := p.world
	if err := p.checkSpend(potion); err != nil {
		return err
	}
	switch potion.kind.Use {
	case content.UseHealPotion:
		if p.level(hits) == p.maximum(hits) {
			return refusal("You are already at full health.")
		}
		if w.now().Before(p.nextPotion) {
			return refusal("You must wait 10 seconds before another healing potion.")
		}
		p.nextPotion = w.now().Add(healPotionPause)
		p.adjust(hits, w.between(3, 10))
	case content.UseCurePotion:
		if !p.cure() {
			return refusal("You are not poisoned.")
		}
	case content.UseRefreshPotion:
		if p.level(stamina) == p.maximum(stamina) {
			return refusal("You are not tired.")
		}
		p.adjust(stamina, max(p.maximum(stamina)/4, 1))
	default:
		p.grantNightSight(dungeonLight / 2)
	}
	w.reduce(potion, 1)
	w.playSound(p.Place, drinkSound)
	return nil
}

func (p *Player) eat(food *item) error {
	if err := p.checkSpend(food); err != nil {
		return err
	}
	p.world.reduce(food, 1)
	p.adjust(stamina, p.world.between(6, 18))
	p.world.playSound(p.Place, eatSound)
	p.tell("You feel refreshed.")
	return nil
}
