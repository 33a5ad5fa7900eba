package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	// A player has at most maxSummoned objects that their skills have made, each for summonLife
	// unless the skill says otherwise.
	maxSummoned = 8
	summonLife  = time.Minute
	// maxCastParts bounds the later parts of one cast of an object's.
	maxCastParts = 200
	// dodge is how far a player must have moved for a projectile to miss them.
	dodge = 6
)

// maximaOf returns what an effect adds to the maxima.
func maximaOf(e skill.Effect) (raised Vitals) {
	switch e.Kind {
	case skill.MaxHealth:
		raised.Health = e.Amount
	case skill.MaxArmor:
		raised.Armor = e.Amount
	case skill.MaxImagination:
		raised.Imagination = e.Amount
	default:
	}
	return raised
}

// raisesMaxima returns what a skill adds to the maxima while its item is worn.
func (w *World) raisesMaxima(id int32) (raised Vitals) {
	const anyone = 1
	cast, _ := w.skills.Cast(id, anyone, anyone)
	_, result, _ := w.skills.Write(cast, skill.Choices{}) // It returns what came before an error.
	for _, e := range result.Effects {
		raised = raised.plus(maximaOf(e))
	}
	return raised
}

// benefit applies an effect other than damage to the player.
func (p *Player) benefit(e skill.Effect) {
	c, timers := &p.casting, p.instance.timers
	switch raised := maximaOf(e); {
	case e.Kind == skill.Heal:
		p.restore(Vitals{Health: e.Amount})
	case e.Kind == skill.Repair:
		p.restore(Vitals{Armor: e.Amount})
	case e.Kind == skill.Imagination:
		p.restore(Vitals{Imagination: e.Amount})
	case e.Kind == skill.Absorb && e.Amount > c.absorption:
		c.absorption, c.absorbsUntil = e.Amount, timers.Now().Add(cmp.Or(e.Duration, time.Minute))
	case raised != Vitals{} && e.Duration > 0:
		c.boost = c.boost.plus(raised)
		p.refreshGear()
		timers.After(e.Duration, func() {
			if p.isPresent() {
				c.boost = c.boost.plus(Vitals{-raised.Health, -raised.Armor, -raised.Imagination})
				p.refreshGear()
			}
		})
	}
}

// absorb returns what is left of a hit after the player's shield, if they have one.
func (p *Player) absorb(damage int32) int32 {
	c := &p.casting
	if p.instance.timers.Now().After(c.absorbsUntil) {
		c.absorption = 0
	}
	absorbed := min(c.absorption, damage)
	c.absorption -= absorbed
	return damage - absorbed
}

// summon makes the object of a player's skill. Their oldest makes room for it.
func (p *Player) summon(e skill.Effect) {
	in, c := p.instance, &p.casting
	c.summoned = slices.DeleteFunc(c.summoned, func(o *object) bool { return o.gone })
	if len(c.summoned) == maxSummoned {
		in.remove(c.summoned[0])
	}
	at := lu.Placement{Position: p.frame.Position, Rotation: p.frame.Rotation}
	at.Position = geometry.Ahead(at, float32(e.Amount))
	if o := in.addForAWhile(e.LOT, at, cmp.Or(e.Duration, summonLife)); o != nil {
		c.summoned = append(c.summoned, o)
	}
}

// A serverCast is a skill whose bits the server writes: an enemy's, a trigger's or a powerup's.
type serverCast struct {
	in     *instance
	caster *object // nil for a powerup, which the target casts
	target *Player
	handle uint32
	parts  int
}

// receiveSkill has a skill cast on the player, by an object or else by themselves. It returns
// how long the caster is busy with that.
func (p *Player) receiveSkill(id int32, from *object) (busy time.Duration) {
	in := p.instance
	c := &serverCast{in: in, caster: from, target: p, handle: uint32(in.newTransientID())}
	caster, facing := p.ID, p.frame.Rotation
	if from != nil {
		caster, facing = from.id, geometry.Facing(from.position(), p.frame.Position)
	}
	cast, known := in.world.skills.Cast(id, caster, p.ID)
	if !known {
		return 0
	}
	return c.write(cast, func(bits []byte) lu.GameMessage {
		return &lu.EchoStartSkill{
			Originator: caster, Target: p.ID, OriginatorRotation: quat(facing),
			Behaviors: bits, SkillID: uint32(id), SkillHandle: c.handle,
		}
	})
}

// write walks one part of the cast, shows it in the message that echo makes, unless that is
// nil, and carries it out. A tree that cannot be written does nothing at all.
func (c *serverCast) write(cast skill.Cast, echo func(bits []byte) lu.GameMessage) (busy time.Duration) {
	in := c.in
	choices := skill.Choices{Strike: c.strike, NewID: in.newTransientID}
	if c.caster != nil && c.caster.enemy != nil {
		choices.Targets = c.playersWithin
	}
	bits, result, err := in.world.skills.Write(cast, choices)
	if err != nil {
		return 0
	}
	switch {
	case echo == nil:
	case c.caster == nil:
		c.target.tellAll(echo(bits))
	default:
		in.tellViewers(c.caster, echo(bits))
	}
	for _, e := range result.Effects {
		switch p := in.player(e.Target); {
		case p == nil:
		case e.Kind == skill.Damage:
			p.hurt(e.Amount, cast.Caster)
		default:
			p.benefit(e)
		}
	}
	for _, part := range result.Pending {
		c.schedule(part)
	}
	return result.Busy
}

func (c *serverCast) schedule(part skill.Pending) {
	aim := c.target.frame.Position
	if part.Carrier == skill.ByProjectile && c.caster != nil && part.Speed > 0 {
		part.Delay = seconds(geometry.Distance(c.caster.position(), aim) / part.Speed)
	}
	for n := range min(part.Times, maxCastParts-c.parts) {
		c.parts++
		c.in.timers.After(part.Delay*time.Duration(n+1), func() {
			if !c.target.isPresent() || c.caster != nil && (c.caster.dead || c.caster.gone) {
				return
			}
			switch {
			case part.Carrier == skill.ByServer:
				c.write(part.Cast, nil)
			case part.Carrier == skill.BySync:
				c.write(part.Cast, func(bits []byte) lu.GameMessage {
					return &lu.EchoSyncSkill{Done: n == part.Times-1, Behaviors: bits, BehaviorHandle: part.Handle,
						SkillHandle: c.handle}
				})
			case geometry.Distance(aim, c.target.frame.Position) <= dodge:
				c.write(part.Cast, func(bits []byte) lu.GameMessage {
					return &lu.DoClientProjectileImpact{
						Projectile: part.Projectile, Owner: part.Cast.Caster, Target: part.Cast.Target, Behaviors: bits,
					}
				})
			}
		})
	}
}

// playersWithin returns the living players near the caster, its own target first.
func (c *serverCast) playersWithin(distance float32) (ids []lu.ObjectID) {
	for _, p := range c.in.present {
		if !p.dead && p.distanceTo(c.caster) <= distance {
			ids = append(ids, p.ID)
			if p == c.target {
				ids[0], ids[len(ids)-1] = p.ID, ids[0]
			}
		}
	}
	return ids
}

func (c *serverCast) strike(target lu.ObjectID, damage int32) skill.Blow {
	p := c.in.player(target)
	if p == nil || p.isImmune() {
		return skill.Blow{Immune: true}
	}
	after := p.vitals.damaged(max(damage-p.casting.absorption, 0))
	return skill.Blow{Armor: p.vitals.Armor - after.Armor, Health: p.vitals.Health - after.Health,
		Died: after.Health == 0}
}
