package world

import (
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
)

// corpseLife is how long a creature lies before it is removed, so that it is seen to fall.
const corpseLife = 12 * time.Second

// hit deals an object a player's blow, which was struck with the skill.
func (p *Player) hit(o *object, amount int32, skill int32) {
	in := p.instance
	after := o.vitals().damaged(amount)
	if after.Health > 0 {
		o.setVitals(after)
		in.showStats(o)
		in.provoke(o, p)
		return
	}
	in.smash(o, p)
	p.raise(event{kind: skillTask, target: skill, detail: int32(o.lot)})
}

// smash ends an object's life. The player, unless nil, gets its loot and the credit.
func (in *instance) smash(o *object, by *Player) {
	if o.dead || o.gone || o == in.control {
		return
	}
	o.dead = true
	o.setVitals(Vitals{})
	in.showStats(o)
	death := lu.NewDie()
	if by != nil {
		death.Cause.Killer, death.LootOwner = by.ID, by.ID
	}
	in.tellViewers(o, death)
	if o.build != nil {
		in.tearDownQuickbuild(o)
		in.setBuildState(o, lu.RebuildStateResetting, 0)
	}
	if o.enemy != nil {
		in.setCombatState(o, lu.CombatStateDead, nil)
	}

	row, listed := in.world.files.Destructible(o.lot)
	if by != nil {
		by.creditSmash(o)
		if listed {
			by.dropLoot(o, row.LootMatrix, row.CoinsIndex, row.Level)
		}
	}
	if o.script.smashed != nil {
		o.script.smashed(in, o, by)
	}
	in.fire(o, onDestroy, by)
	in.spawnAfterSmash(o)
	if listed && !o.smashable && o.build == nil && row.DeathBehavior == 0 {
		in.timers.After(corpseLife, func() { in.remove(o) })
	} else {
		in.remove(o)
	}
}

func (p *Player) creditSmash(o *object) {
	statistic := lu.StatisticSmashablesSmashed
	if o.has(lu.ComponentSetCombatAI) {
		statistic = lu.StatisticEnemiesSmashed
	}
	p.countAndTell(statistic, 1)
	for _, member := range p.teammates() {
		member.raise(event{kind: smashTask, target: int32(o.lot)})
	}
}
