package world

import (
	"maps"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	// flagTime is how long a crime, or an attack on a player, is held against whoever did it.
	flagTime = 2 * time.Minute
	// murderersCount is how many reported kills make a murderer. One is forgotten in each murderMemory.
	murderersCount = 5
	murderMemory   = 8 * time.Hour

	// A townsperson this near a crime calls the guards at once.
	witnessRange = 8
	// A player can call them from this far, and for this long after the crime.
	callRange = 14
	callTime  = 15 * time.Second
	guardStay = 5 * time.Second
)

// An aggression is one player's attack on another, who may then fight back freely.
type aggression struct {
	expiry   *sched.Timer
	criminal bool // The victim was innocent, and may report a death as murder.
}

// vulnerable reports whether the mobile is there to be harmed.
func (m *mobile) vulnerable() bool {
	if m.character != nil {
		return m.present && !m.dead() && m.character.Notoriety != uo.NotorietyInvulnerable
	}
	return m.present && !m.isTownsperson()
}

// murders returns the reported kills that are not yet forgotten.
func (m *mobile) murders() int {
	c := m.character
	if c.Murders == 0 {
		return 0
	}
	return max(c.Murders-int(m.world.now().Sub(c.LastMurder)/murderMemory), 0)
}

func (m *mobile) murderer() bool {
	return m.murders() >= murderersCount || m.character.Notoriety == uo.NotorietyMurderer
}

func (m *mobile) outlaw() bool {
	return m.murderer() || m.character.criminal.Pending() || m.character.Notoriety == uo.NotorietyCriminal
}

// notorietyFor returns the color of the mobile's name on one player's screen.
func (m *mobile) notorietyFor(viewer *Player) uo.Notoriety {
	switch c := m.character; {
	case m.isTownsperson():
		return uo.NotorietyInvulnerable
	case viewer.owns(m):
		return uo.NotorietyAlly
	case c == nil && m.creature.owner != nil:
		return uo.NotorietyInnocent
	case c == nil:
		return uo.NotorietyAttackable
	case c.Notoriety != uo.NotorietyInnocent: // An admin has set it.
		return c.Notoriety
	case m.murderer():
		return uo.NotorietyMurderer
	case c.criminal.Pending():
		return uo.NotorietyCriminal
	case !c.lastAssault.IsZero() && viewer.character.aggressors[m.serial] != nil: // Most steps need no lookup.
		return uo.NotorietyAttackable
	}
	return uo.NotorietyInnocent
}

// noteAggression follows each harmful act of the player's against someone else.
func (p *Player) noteAggression(victim *mobile) {
	w := p.world
	crime := victim.notorietyFor(p) == uo.NotorietyInnocent
	if c := victim.character; c != nil {
		p.character.lastAssault = w.now()
		showAttacker := func() {
			if victim.player != nil && victim.player.shows(p.mobile) {
				victim.player.seeChange(p.mobile)
			}
		}
		a := c.aggressors[p.serial]
		if a == nil {
			a = &aggression{expiry: w.sched.NewTimer(func() {
				delete(c.aggressors, p.serial)
				showAttacker()
			})}
			if c.aggressors == nil {
				c.aggressors = make(map[uo.Serial]*aggression)
			}
			c.aggressors[p.serial] = a
			showAttacker()
			victim.tell("%s is attacking you!", p.name)
		}
		a.criminal = a.criminal || crime
		a.expiry.Reset(flagTime)
	}
	if crime {
		p.commitCrime()
	}
}

func (p *Player) commitCrime() {
	w, c := p.world, p.character
	c.lastCrime = w.now()
	if c.criminal.Pending() {
		c.criminal.Reset(flagTime)
	} else {
		c.criminal = w.sched.After(flagTime, p.showChange)
		p.showChange()
		p.tell("You have committed a crime.")
	}
	if p.nearest(witnessRange, (*mobile).isTownsperson) != nil {
		p.sendGuard()
	}
}

// mayLoot reports whether taking from a corpse is lawful.
func (p *Player) mayLoot(corpse *CorpseDetails) bool {
	owner := p.world.mobiles[corpse.Owner]
	return !corpse.Innocent || owner == p.mobile || owner != nil && p.inPartyWith(owner) && owner.player.partyMayLoot
}

// callGuards answers the keyword.
func (p *Player) callGuards() {
	for suspect := range p.world.playersNear(p.Place, callRange) {
		if suspect.character.criminal.Pending() && p.world.now().Sub(suspect.character.lastCrime) <= callTime {
			suspect.sendGuard()
		}
	}
}

// sendGuard has a guard kill the player, if they are in a guarded region. That is an action of its
// own, so that the crime is over and done before its author dies.
func (p *Player) sendGuard() {
	w := p.world
	w.sched.After(0, func() {
		if !p.inPlay() || !p.vulnerable() || !w.inRegion(p.Place, func(r *content.Region) bool { return r.Guarded }) {
			return
		}
		guard := w.newCreature(w.newCreatureSerial(), w.kinds.guard)
		guard.settleAt(p.Place)
		w.showEffectAt(p.Place, smokeEffect)
		w.playSound(p.Place, travelSound)
		guard.showAll(guard.utterance(speech{hue: systemHue, text: "This town is under the law!"}))
		p.die()
		w.sched.After(guardStay, guard.delete)
	})
}

// offerMurderReport asks a player who has just died about each one who attacked them unlawfully.
func (p *Player) offerMurderReport() {
	var killers []*mobile
	var g gump
	g.text("Will you report this as a murder by:")
	for _, serial := range slices.Sorted(maps.Keys(p.character.aggressors)) {
		a, killer := p.character.aggressors[serial], p.world.mobiles[serial]
		if a.criminal && killer != nil {
			a.criminal = false
			killers = append(killers, killer)
			g.addRow(gumpIndent, killer.name)
		}
	}
	if killers == nil {
		return
	}
	g.button(okButton, "Report it")
	g.button(cancelButton, "Forgive")
	p.showGump(murderGump, &g, func(*uo.GumpResponse) error {
		for _, killer := range killers {
			killer.character.Murders, killer.character.LastMurder = killer.murders()+1, p.world.now()
			killer.saveSoon()
			killer.showChange()
			killer.tell("You have been reported for a murder.")
		}
		return nil
	})
}
