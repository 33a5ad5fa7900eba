package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

// Limits on what a client's skills may claim.
const (
	maxSkillBits = 8 << 10 // in bytes; a hundred targets take under a third of that
	// castGap is the least time between two casts of a skill that has no cooldown. Casts that the
	// network has bunched up may come castSlack early.
	castGap, castSlack = 100 * time.Millisecond, time.Second
	// maxPending bounds the parts of a player's casts that are yet to come, and pendingLife
	// is how long each may be late.
	maxPending  = 64
	pendingLife = 15 * time.Second
	// reachSlack is added to a skill's reach, for the size of the target and for positions that
	// are still on their way. The other two serve where a tree names no reach.
	reachSlack, blowReach, shotReach = 15, 15, 100
)

var errSkillTooLong = fmt.Errorf("a skill has at most %d bytes", maxSkillBits)

// casting is the state of a player's skills.
type casting struct {
	readyAt map[int32]time.Time // by skill
	pending []pendingCast       // oldest first
	// paid counts, by skill, the items that were consumed less the casts that they paid for. A
	// client reports the two apart, and it is not known in which order.
	paid map[int32]int

	boost        Vitals // what skills add to the maxima for a while
	absorption   int32  // damage that is not taken
	absorbsUntil time.Time
	summoned     []*object
}

// A pendingCast is a part of a player's cast that their client has yet to report.
type pendingCast struct {
	skill.Pending
	skill   int32
	expires time.Time
}

func (p *Player) startSkill(m *lu.StartSkill) error {
	id, turn := int32(m.SkillID), m.OriginatorRotation
	row, _ := p.world.files.Skill(id)
	switch {
	case len(m.Behaviors) > maxSkillBits:
		return errSkillTooLong
	case !geometry.Finite(m.ClickedPosition, lu.Vec3{X: m.Latency, Y: turn.W}, lu.Vec3{X: turn.X, Y: turn.Y, Z: turn.Z}):
		return errNotANumber
	case p.dead:
		return errDead
	case row.Imagination > p.vitals.Imagination:
		return fmt.Errorf("skill %d takes %d imagination", id, row.Imagination)
	}
	if err := p.useSkill(id, seconds(row.Cooldown)); err != nil {
		return err
	}
	p.echo(&lu.EchoStartSkill{
		Subject: p.ID, UsedMouse: m.UsedMouse, CastType: m.CastType, ClickedPosition: m.ClickedPosition, Originator: p.ID,
		Target: m.Target, OriginatorRotation: m.OriginatorRotation, Behaviors: m.Behaviors, SkillID: m.SkillID,
		SkillHandle: m.SkillHandle, Latency: m.Latency,
	})

	cast := skill.Cast{Behavior: row.Behavior, Caster: p.ID, Target: m.Target, IsEnemy: p.instance.isAttackable}
	result, err := p.world.skills.Read(cast, m.Behaviors)
	if !result.Failed {
		p.restore(Vitals{Imagination: -max(row.Imagination, 0)})
		p.raise(event{kind: skillTask, target: id})
	}
	return errors.Join(err, p.applyCast(id, result, blowReach))
}

// echo shows a part of the player's cast to the others who are near enough to see objects there.
func (p *Player) echo(m lu.GameMessage) {
	_, sight := p.instance.zone.sight()
	packet := p.instance.encode(m)
	for _, other := range p.instance.present {
		if other != p && geometry.Distance(other.viewpoint(), p.frame.Position) <= sight {
			other.sendShared(packet)
		}
	}
}

// useSkill checks that the skill is the player's and is rested, and starts its cooldown.
func (p *Player) useSkill(id int32, cooldown time.Duration) error {
	now, c := p.instance.timers.Now(), &p.casting
	if c.readyAt[id].After(now.Add(castSlack)) {
		return fmt.Errorf("skill %d is not ready yet", id)
	}
	isWorn := id > 0 && slices.Contains(p.gear.actions[:], id) || slices.Contains(p.gear.setSkills, id)
	if id != skill.BareHand && !isWorn {
		if err := p.payForCast(id); err != nil {
			return err
		}
	}
	if c.readyAt[id].After(now) {
		now = c.readyAt[id]
	}
	c.readyAt[id] = now.Add(max(cooldown, castGap))
	return nil
}

// consumedFor returns the skill that is cast by consuming an item of the LOT, or 0.
func (w *World) consumedFor(lot lu.LOT) int32 {
	found, _ := find(w.files.ObjectSkills(lot), func(s cdclient.ObjectSkill) bool { return s.CastOn == castOnConsume })
	return found.Skill
}

// payForCast takes the item whose skill the player casts, unless they have consumed it already.
func (p *Player) payForCast(id int32) error {
	if p.casting.paid[id] <= 0 {
		it, owned := find(p.Items, func(it Item) bool { return id > 0 && p.world.consumedFor(it.LOT) == id })
		if !owned {
			return fmt.Errorf("the player has no skill %d", id)
		}
		if err := p.consume(it); err != nil {
			return err
		}
	}
	p.casting.paid[id]--
	return nil
}

func (p *Player) consume(it Item) error {
	return p.transact(func() error {
		if _, err := p.takeItem(it.ID, 1, lu.LootSourceConsumption); err != nil {
			return err
		}
		p.tell(&lu.UseItemResult{Item: it.LOT, Success: true})
		p.raise(event{kind: consumeTask, target: int32(it.LOT)})
		return nil
	})
}

func (p *Player) consumeItem(m *lu.ClientItemConsumed) error {
	it, owned := p.item(m.ItemID)
	id := p.world.consumedFor(it.LOT)
	if !owned { // Its cast may have taken the last of the stack.
		for cast, paid := range p.casting.paid {
			p.casting.paid[cast] = max(paid, 0)
		}
		return nil
	}
	if p.casting.paid[id] >= 0 {
		if err := p.consume(it); err != nil {
			return err
		}
	}
	if id != 0 {
		p.casting.paid[id]++
	}
	return nil
}

func (p *Player) syncSkill(m *lu.SyncSkill) error {
	if len(m.Behaviors) > maxSkillBits {
		return errSkillTooLong
	}
	p.echo(&lu.EchoSyncSkill{
		Subject: p.ID, Done: m.Done, Behaviors: m.Behaviors, BehaviorHandle: m.BehaviorHandle, SkillHandle: m.SkillHandle,
	})
	part, found := p.takePending(func(c pendingCast) bool {
		return c.Carrier == skill.BySync &&
			c.Handle == m.BehaviorHandle
	})
	if !found { // It may belong to a behaviour that only the clients act on.
		return nil
	}
	result, err := p.world.skills.Read(part.Cast, m.Behaviors)
	return errors.Join(err, p.applyCast(part.skill, result, blowReach))
}

func (p *Player) projectileImpact(m *lu.RequestServerProjectileImpact) error {
	if len(m.Behaviors) > maxSkillBits {
		return errSkillTooLong
	}
	part, found := p.takePending(func(c pendingCast) bool {
		return c.Carrier == skill.ByProjectile &&
			c.Projectile == m.Projectile
	})
	if !found {
		return errors.New("the player has shot no such projectile")
	}
	p.echo(&lu.DoClientProjectileImpact{
		Subject: p.ID, Projectile: m.Projectile, Owner: p.ID, Target: m.Target, Behaviors: m.Behaviors,
	})
	part.Cast.Target = m.Target
	result, err := p.world.skills.Read(part.Cast, m.Behaviors)
	return errors.Join(err, p.applyCast(part.skill, result, shotReach))
}

// takePending finds a part of a cast, and uses up one of its times.
func (p *Player) takePending(wanted func(pendingCast) bool) (part pendingCast, found bool) {
	now, c := p.instance.timers.Now(), &p.casting
	c.pending = slices.DeleteFunc(c.pending,
		func(part pendingCast) bool { return part.Times == 0 || now.After(part.expires) })
	i := slices.IndexFunc(c.pending, wanted)
	if i < 0 || p.dead {
		return part, false
	}
	c.pending[i].Times--
	return c.pending[i], true
}

func (in *instance) isAttackable(id lu.ObjectID) bool {
	o := in.objects[id]
	return o != nil && o.attackable && !o.dead
}

// applyCast does what a player's cast claims, as far as the server's own state allows that.
func (p *Player) applyCast(id int32, result skill.Result, usualReach float32) (err error) {
	for _, e := range result.Effects {
		err = cmp.Or(err, p.applyEffect(id, e, cmp.Or(e.Reach, usualReach)+reachSlack))
	}
	for _, part := range result.Pending {
		if part.Carrier == skill.ByServer {
			p.repeatCast(id, part)
			continue
		}
		expires := p.instance.timers.Now().Add(part.Delay*time.Duration(part.Times) + pendingLife)
		kept := p.casting.pending[max(len(p.casting.pending)+1-maxPending, 0):]
		p.casting.pending = append(kept, pendingCast{part, id, expires})
	}
	return err
}

// repeatCast carries out a part of a player's cast that no message follows, such as a poison.
func (p *Player) repeatCast(id int32, part skill.Pending) {
	for n := range part.Times {
		p.instance.timers.After(part.Delay*time.Duration(n+1), func() {
			if !p.isPresent() {
				return
			}
			_, result, _ := p.world.skills.Write(part.Cast, skill.Choices{}) // It returns what came before an error.
			for _, e := range result.Effects {
				_ = p.applyEffect(id, e, shotReach) // A target that has gone meanwhile is nobody's fault.
			}
		})
	}
}

func (p *Player) applyEffect(id int32, e skill.Effect, within float32) error {
	in := p.instance
	other, o := in.player(e.Target), in.objects[e.Target]
	var at lu.Vec3
	switch {
	case e.Kind == skill.Spawn:
		p.summon(e)
		return nil
	case other != nil:
		at = other.frame.Position
	case o != nil && !o.dead:
		at = o.position()
	default: // Another player may just have smashed it.
		return nil
	}
	if distance := geometry.Distance(p.frame.Position, at); distance > within {
		return fmt.Errorf("a target is %.0f units away, and the skill reaches %.0f", distance, within)
	}

	switch {
	case other != nil && e.Kind != skill.Damage && (e.Amount >= 0 || other == p):
		other.benefit(e)
	case other != nil:
		return errors.New("players cannot harm each other")
	case e.Kind == skill.Event && o.script.event != nil:
		o.script.event(in, o, e.Name)
	case e.Kind == skill.Damage && !o.attackable:
		return fmt.Errorf("objects of LOT %d are on no side that players fight", o.lot)
	case e.Kind == skill.Damage:
		p.hit(o, e.Amount, id)
	case e.Kind == skill.Stun && o.enemy != nil:
		in.stun(o, e.Duration)
	}
	return nil
}
