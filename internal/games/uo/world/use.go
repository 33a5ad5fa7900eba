package world

import (
	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
)

// paperdollBit in a double click asks for the paperdoll even of a rider.
const paperdollBit = 0x8000_0000

// use answers a double click.
func (p *Player) use(serial uo.Serial) error {
	if it := p.world.items[serial]; it != nil {
		p.nextLift = p.world.now().Add(liftDelay)
		return p.useItem(it)
	}
	switch m := p.mobileInSight(serial &^ paperdollBit); {
	case m == nil:
		return errOutOfSight
	case serial == p.serial && p.mounted():
		return p.requestDismount()
	case m.creature != nil && m.creature.kind.MountGraphic != 0:
		return p.mount(m)
	case m.isHealer() && p.dead():
		return p.askHealer(m)
	case m.human():
		p.send(m.paperdollFor(p))
	default:
		p.look(m.serial)
	}
	return nil
}

func (p *Player) useItem(it *item) error {
	if mechanism, ok := it.mechanism.(usable); ok {
		return mechanism.use(p)
	}
	if it.root().layer == layerTrade && it.asContainer() != nil && p.knows(it) { // Both may look into what is offered.
		p.open(it)
		return nil
	}
	if it.kind == sceneryKind || it.kind == spawnerKind {
		p.look(it.serial)
		return nil
	}
	if p.dead() && it != p.backpack() {
		return errDead
	}
	if err := p.checkReach(it); err != nil {
		return err
	}
	if it.asContainer() != nil {
		p.open(it)
		return nil
	}

	switch it.kind.Use {
	case content.UseBandage:
		return p.useBandage(it)
	case content.UseHealPotion, content.UseCurePotion, content.UseRefreshPotion, content.UseNightSightPotion:
		return p.drink(it)
	case content.UseFood:
		return p.eat(it)
	case content.UseSpellbook:
		p.openSpellbook(it)
		return nil
	case content.UseScroll:
		return p.beginCast(it.kind.Spell, it)
	case content.UseRune:
		return refusal("Cast Mark on a rune to store a place in it, and Recall or Gate Travel to go there.")
	}
	if it.kind.Layer != 0 && it.wearer == nil {
		return refusal("Drag that onto your paperdoll to wear it.")
	}
	return errNotHere
}

// checkSpend decides whether the player can use up an item now. Taking from an innocent's corpse is a crime, so
// that must be done by lifting.
func (p *Player) checkSpend(it *item) error {
	if err := p.checkReach(it); err != nil {
		return err
	}
	if it.root().kind == p.world.kinds.corpse {
		return refusal("Take that out of the corpse first.")
	}
	return p.world.mayChange()
}
