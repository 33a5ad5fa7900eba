package world

import "github.com/retrowire/retrowire/protocol/uo"

const (
	healerRange = 4
	ankhRange   = 2
	// offerRange is how far a ghost may drift from where it was offered life, and still accept.
	offerRange  = 8
	revivedHits = 10

	firstAnkhGraphic, lastAnkhGraphic = 2, 5
)

// An ankh raises any ghost, even a murderer's.
type ankh struct{ item *item }

func (a ankh) use(p *Player) error {
	switch {
	case !p.dead():
		return refusal("You are not dead.")
	case !within(ankhRange, p.Place, a.item.at):
		return errTooFar
	}
	p.offerLife()
	return nil
}

// seekRevival offers life to a ghost that has just come near an ankh or a healer, but not again while it stays there.
func (p *Player) seekRevival() {
	if !p.dead() {
		return
	}
	byAnkh := false
	for it := range p.world.itemsNear(p.Place, ankhRange) {
		if _, is := it.mechanism.(ankh); is {
			byAnkh = true
		}
	}
	healer := p.nearest(healerRange, func(m *mobile) bool { return m.isHealer() && m.hasLineTo(p.eyes()) })
	wasNear := p.nearReviver
	p.nearReviver = byAnkh || healer != nil
	switch {
	case wasNear:
	case byAnkh:
		p.offerLife()
	case healer != nil:
		p.explain(p.askHealer(healer))
	}
}

func (p *Player) askHealer(healer *mobile) error {
	switch {
	case !p.reaches(healer, healerRange):
		return errTooFar
	case p.murderer():
		healer.sayTo(p, "I raise no murderers. Seek an ankh, as by the moongate of Buccaneer's Den.")
	case p.outlaw():
		healer.sayTo(p, "I raise no criminals. Double-click me when your crime is forgotten.")
	default:
		p.offerLife()
	}
	return nil
}

func (p *Player) offerLife() {
	offeredAt := p.Place
	var g gump
	g.text("You can be brought back to life here.")
	g.button(okButton, "Live again")
	g.button(cancelButton, "Stay a ghost")
	p.showGump(revivalGump, &g, func(*uo.GumpResponse) error {
		if !within(offerRange, p.Place, offeredAt) {
			return refusal("You have strayed too far from the one who offered you life.")
		}
		if _, fits := p.world.standingPlace(p.Place); !fits { // A ghost can stand in a shut door.
			return refusal("There is no room for a body here.")
		}
		return p.revive()
	})
}

func (p *Player) revive() error {
	w := p.world
	if !p.dead() {
		return refusal("Only a ghost can be brought back to life.")
	}
	if err := w.mayChange(); err != nil {
		return err
	}
	p.closeGump(revivalGump)
	p.nearReviver = false
	p.changeBody(func() {
		p.character.Dead = false
		w.destroy(p.wornOn(uo.LayerOuterTorso))
		robe := w.newItem(w.kinds.deathRobe, 1)
		robe.starting = true
		w.putOn(robe, p.mobile, uo.LayerOuterTorso)
	})
	p.setLevel(hits, revivedHits)
	p.setLevel(stamina, p.maximum(stamina))
	p.setLevel(mana, 0)
	p.showEffect(sparkleEffect)
	w.playSound(p.Place, revivalSound)
	return nil
}
