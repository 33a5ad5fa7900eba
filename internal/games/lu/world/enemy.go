package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const (
	thinkPeriod = 500 * time.Millisecond
	// What an enemy has where the database is silent.
	usualAggro, usualTether, usualSpeed = 25, 100, 10
	// maxAggro keeps all that an enemy notices within the distance that players look over.
	maxAggro = leastLook - wakeMargin
	// wakeMargin covers the way that a player can go between two looks.
	wakeMargin = 2 * lookStep
	// closeEnough is how near an enemy comes, and from where it strikes if its skill names no range.
	closeEnough = 5
)

// An enemy is the mind of an object that fights players. It has no map of the ground, so it
// goes in straight lines.
type enemy struct {
	aggro, tether           float32 // from itself, and from its home
	chaseSpeed, returnSpeed float32

	frame     lu.Frame // as clients were last told
	heading   lu.Vec3  // where it will be when it next thinks
	state     lu.CombatState
	target    *Player
	busyUntil time.Time
	readyAt   map[int32]time.Time // by skill
	thinking  *sched.Timer        // not set while it sleeps
}

func (e *enemy) component() wire.Optional[lu.CombatAI] {
	ai := lu.CombatAI{State: e.state}
	if e.target != nil {
		ai.Target = e.target.ID
	}
	return wire.Some(ai)
}

// setUpEnemy gives an object a mind, if it is on a side that fights players.
func (in *instance) setUpEnemy(o *object) {
	files := in.world.files
	fightsPlayers := func(faction int32) bool { return slices.Contains(files.Enemies(faction), playerFaction) }
	if o.build != nil || !slices.ContainsFunc(o.factions, fightsPlayers) {
		return
	}
	positiveOr := func(value, usual float32) float32 { return cmp.Or(max(value, 0), usual) }
	row, _ := files.CombatAI(o.lot)
	o.enemy = &enemy{
		aggro:   min(positiveOr(o.config.Float("aggroRadius", row.AggroRadius), usualAggro), maxAggro),
		tether:  positiveOr(o.config.Float("tetherRadius", row.HardTetherRadius), usualTether),
		frame:   lu.Frame{Position: o.at.Position, Rotation: o.at.Rotation, OnGround: true},
		heading: o.at.Position,
	}
	if o.has(lu.ComponentSetControllablePhysics) {
		physics, _ := files.Physics(o.lot)
		speed := positiveOr(physics.Speed, usualSpeed)
		o.enemy.chaseSpeed, o.enemy.returnSpeed = speed*positiveOr(row.PursuitSpeed, 1),
			speed*positiveOr(row.TetherSpeed, 1)
	}
}

func (e *enemy) mightNotice(p *Player) bool {
	return geometry.Distance(p.frame.Position, e.frame.Position) <= e.aggro+wakeMargin
}

func (in *instance) wakeIfNear(o *object, p *Player) {
	if o.enemy.mightNotice(p) {
		in.wake(o)
	}
}

func (in *instance) wake(o *object) {
	if !o.dead && !o.enemy.thinking.Pending() {
		o.enemy.thinking = in.timers.Every(thinkPeriod, func() { in.think(o) })
	}
}

// provoke turns an enemy that has no target against the player who has hit it.
func (in *instance) provoke(o *object, by *Player) {
	if o.enemy == nil {
		return
	}
	in.wake(o)
	if o.enemy.state == lu.CombatStateIdle {
		in.setCombatState(o, lu.CombatStateAttacking, by)
	}
}

func (in *instance) stun(o *object, duration time.Duration) {
	if until := in.timers.Now().Add(duration); until.After(o.enemy.busyUntil) {
		o.enemy.busyUntil = until
	}
}

func (in *instance) setCombatState(o *object, state lu.CombatState, target *Player) {
	e := o.enemy
	if state == lu.CombatStateDead {
		e.thinking.Stop()
		in.walk(o, e.frame.Position, 0)
	}
	if e.state != state || e.target != target {
		e.state, e.target = state, target
		in.update(o, func(c *lu.Components) { c.CombatAI = e.component() })
	}
}

func (in *instance) think(o *object) {
	e := o.enemy
	e.frame.Position = e.heading
	if e.state != lu.CombatStateReturning && !o.mayFight(e.target) {
		in.chooseTarget(o)
	}
	switch {
	case in.timers.Now().Before(e.busyUntil):
		in.walk(o, e.frame.Position, 0)
	case e.state == lu.CombatStateAttacking:
		in.fight(o)
	case e.state == lu.CombatStateReturning:
		in.goHome(o)
	case !slices.ContainsFunc(in.present, e.mightNotice):
		e.thinking.Stop()
	}
}

// mayFight reports whether a player, who may be nil, is alive and within the enemy's tether.
func (o *object) mayFight(p *Player) bool {
	return p != nil && p.isPresent() && !p.dead && geometry.Distance(p.frame.Position, o.at.Position) <= o.enemy.tether
}

func (in *instance) chooseTarget(o *object) {
	var nearest *Player
	for _, p := range in.present {
		distance := p.distanceTo(o)
		if distance <= o.enemy.aggro && o.mayFight(p) && (nearest == nil || distance < nearest.distanceTo(o)) {
			nearest = p
		}
	}
	switch {
	case nearest != nil:
		in.setCombatState(o, lu.CombatStateAttacking, nearest)
	case o.enemy.state == lu.CombatStateAttacking:
		in.setCombatState(o, lu.CombatStateReturning, nil)
	}
}

func (in *instance) goHome(o *object) {
	in.walk(o, o.at.Position, o.enemy.returnSpeed)
	if o.enemy.frame.Position == o.at.Position {
		o.damage = Vitals{}
		in.showStats(o)
		in.setCombatState(o, lu.CombatStateIdle, nil)
	}
}

func (in *instance) fight(o *object) {
	e, target := o.enemy, o.enemy.target
	goal := target.frame.Position
	if !target.frame.OnGround { // It would otherwise follow a jump into the air.
		goal.Y = e.frame.Position.Y
	}
	id, found := in.drawSkill(o, target.distanceTo(o))
	if !found {
		in.walk(o, geometry.Toward(goal, e.frame.Position, closeEnough-1), e.chaseSpeed)
		return
	}
	e.frame.Rotation, e.heading = geometry.Facing(e.frame.Position, goal), e.frame.Position
	e.frame.Velocity = wire.Optional[lu.Vec3]{}
	in.showMotion(o)
	row, _ := in.world.files.Skill(id)
	e.busyUntil = in.timers.Now().Add(target.receiveSkill(id, o))
	e.readyAt = with(e.readyAt, id, e.busyUntil.Add(seconds(row.Cooldown)))
}

// drawSkill picks by weight among the enemy's skills that are rested, and fit the distance.
func (in *instance) drawSkill(o *object, distance float32) (id int32, found bool) {
	var total int64
	for _, s := range in.world.files.ObjectSkills(o.lot) {
		row, known := in.world.files.Skill(s.Skill)
		least, most := in.world.skills.Range(row.Behavior)
		isRested := !in.timers.Now().Before(o.enemy.readyAt[s.Skill])
		if known && isRested && distance >= least && distance <= max(most, closeEnough) && in.replaces(&total, s.Weight) {
			id, found = s.Skill, true
		}
	}
	return id, found
}

// walk sets the enemy off towards a goal, or stops it if it is there. Clients carry the motion
// on by its velocity until it next thinks.
func (in *instance) walk(o *object, goal lu.Vec3, speed float32) {
	e, period := o.enemy, float32(thinkPeriod.Seconds())
	from, wasMoving := e.frame.Position, e.frame.Velocity.Present
	e.heading = geometry.Toward(from, goal, speed*period)
	isMoving := e.heading != from
	e.frame.Velocity = wire.Optional[lu.Vec3]{Value: geometry.Scale(geometry.Sub(e.heading, from), 1/period),
		Present: isMoving}
	if isMoving {
		e.frame.Rotation = geometry.Facing(from, e.heading)
	}
	if isMoving || wasMoving {
		in.showMotion(o)
	}
}

func (in *instance) showMotion(o *object) {
	if o.has(lu.ComponentSetControllablePhysics) {
		in.update(o, func(c *lu.Components) { c.ControllablePhysics.Motion = wire.Some(lu.Motion{Frame: o.enemy.frame}) })
	}
}
