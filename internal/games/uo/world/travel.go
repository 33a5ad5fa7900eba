package world

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	moongateGraphic = 0xf6c
	// heatOfBattle is how long after harming a player nobody can get away by magic.
	heatOfBattle = 30 * time.Second
)

// A teleporter is unseen, and moves whoever steps onto its tile at its height. Arriving on it does nothing.
type teleporter struct {
	z  int
	to Place
}

func (w *World) placeGatesAndTeleporters() {
	atlas := w.config.Atlas
	for _, plan := range w.config.Content.Gates {
		if !atlas.Contains(plan.Place) {
			continue
		}
		gate := *plan
		gate.Place, _ = w.standingPlace(plan.Place)
		w.gates = append(w.gates, gate)
		it := w.newFixture(sceneryKind, moongateGraphic, 0)
		it.mechanism = moongate{it}
		w.putOnGround(it, gate.Place)
	}
	for _, plan := range slices.Backward(w.config.Content.Teleporters) { // Of two on one tile, the later counts.
		if atlas.Contains(plan.From) && atlas.Contains(plan.To) {
			f, at := w.facets[plan.From.Map], tile{plan.From.X, plan.From.Y}
			f.teleporters[at] = append(f.teleporters[at], teleporter{plan.From.Z, plan.To})
		}
	}
}

// workTriggers follows a step, and no other change of place.
func (p *Player) workTriggers() {
	f := p.facet()
	for _, t := range f.teleporters[tile{p.X, p.Y}] {
		if f.sameFloor(p.Z, t.z) {
			to, _ := p.world.standingPlace(t.to)
			p.teleport(to)
			return
		}
	}
	var underfoot trigger
	for it := range p.world.itemsNear(p.Place, 0) {
		if t, ok := it.mechanism.(trigger); ok && f.sameFloor(p.Z, it.at.Z) {
			underfoot = t
		}
	}
	if underfoot != nil {
		underfoot.stepOn(p)
	}
}

// checkEscape refuses magical travel to those whom others have a right to catch.
func (p *Player) checkEscape() error {
	switch {
	case p.character.criminal.Pending():
		return refusal("You are a criminal, and cannot escape so easily.")
	case p.world.now().Before(p.character.lastAssault.Add(heatOfBattle)):
		return refusal("You cannot flee in the heat of battle.")
	case p.casting != nil:
		return refusal("You are busy with a spell.")
	}
	return nil
}

// travel teleports the player with the sound of magic at both ends.
func (p *Player) travel(to Place, sound uint16) {
	p.world.playSound(p.Place, sound)
	p.teleport(to)
	p.world.playSound(to, sound)
}

// A moongate is one of the public gates, each of which leads to all the others.
type moongate struct{ item *item }

func (g moongate) stepOn(p *Player) { p.explain(g.use(p)) }

func (g moongate) use(p *Player) error {
	if err := p.checkGate(g.item, 1); err != nil {
		return err
	}
	gates := p.world.gates
	var list gump
	list.text("Pick your destination:")
	for i, gate := range gates {
		list.radio(i, gate.Name)
	}
	list.button(okButton, "Travel")
	list.button(cancelButton, "Stay")
	p.showGump(moongateGump, &list, func(m *uo.GumpResponse) error {
		if err := p.checkGate(g.item, armsReach); err != nil {
			return err
		}
		if len(m.Switches) != 1 || m.Switches[0] >= uint32(len(gates)) {
			return refusal("You have picked no destination.")
		}
		p.travel(gates[m.Switches[0]].Place, travelSound)
		return nil
	})
	return nil
}

func (p *Player) checkGate(gate *item, distance int) error {
	if !within(distance, p.Place, gate.at) {
		return errTooFar
	}
	return p.checkEscape()
}

// A spellGate is one end of a Gate Travel.
type spellGate struct {
	item *item
	to   Place
}

func (g spellGate) stepOn(p *Player) { p.explain(g.use(p)) }

func (g spellGate) use(p *Player) error {
	if err := p.checkGate(g.item, 1); err != nil {
		return err
	}
	p.travel(g.to, travelSound)
	return nil
}
