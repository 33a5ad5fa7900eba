package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world/path"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	// huntRange is how far a hostile creature looks for a player.
	huntRange = 16
	// lookPause is how long it keeps to one foe before it looks for a nearer one.
	lookPause = 10 * time.Second
	// routePause bounds how often one creature searches for a way round a wall.
	routePause = 2 * time.Second
	// heelDistance is how near its owner an animal stays.
	heelDistance = 2
	followPause  = 200 * time.Millisecond // keeps up with a runner
	woundedPause = 800 * time.Millisecond // added in full at no hits
)

// pauses holds the time from one turn of a creature to its next.
var pauses = map[content.Pace]struct{ fighting, idle time.Duration }{
	content.PaceSlow:   {700 * time.Millisecond, 1500 * time.Millisecond},
	content.PaceNormal: {550 * time.Millisecond, 1350 * time.Millisecond},
	content.PaceFast:   {400 * time.Millisecond, 1200 * time.Millisecond},
	content.PaceRooted: {550 * time.Millisecond, 1350 * time.Millisecond},
}

// wake has a creature think, if it does not already. The first pause is random, so that a herd does not step as one.
func (m *mobile) wake() {
	w, c := m.world, m.creature
	if c.thinking == nil {
		c.thinking = w.sched.NewTimer(m.think)
	}
	if !c.thinking.Pending() {
		c.thinking.Reset(w.betweenTimes(0, pauses[c.kind.Pace].idle))
	}
}

// think takes one turn. A creature that no player is near sets no timer, and so sleeps until it is woken.
func (m *mobile) think() {
	c := m.creature
	if !m.facet().awakeAt(m.Point) {
		m.stopFighting()
		return
	}
	if c.kind.Hostile && c.owner == nil {
		m.lookForPrey()
	}
	pause := pauses[c.kind.Pace].idle
	switch {
	case m.fight.foe != nil:
		wounds := m.maximum(hits) - m.level(hits)
		pause = pauses[c.kind.Pace].fighting + woundedPause*time.Duration(wounds)/time.Duration(m.maximum(hits))
		m.fightOn()
	case c.owner != nil:
		if m.follow() {
			pause = followPause
		}
	default:
		m.wander()
	}
	c.thinking.Reset(pause)
}

func (m *mobile) lookForPrey() {
	w, c := m.world, m.creature
	if m.fight.foe != nil && w.now().Before(c.nextLook) {
		return
	}
	var prey *mobile
	for p := range w.playersNear(m.Place, huntRange) {
		nearer := prey == nil || m.Distance(p.Point) < m.Distance(prey.Point)
		if nearer && p.vulnerable() && m.hasLineTo(p.eyes()) {
			prey = p.mobile
		}
	}
	if prey != nil {
		c.nextLook = w.now().Add(lookPause)
		m.attack(prey)
	}
}

func (m *mobile) wander() {
	w, c := m.world, m.creature
	switch {
	case w.happens(0.01):
		w.playSound(m.Place, c.kind.Sounds.Idle)
	case w.happens(0.5):
	case m.Distance(c.home) > c.roaming:
		m.walkAbout(path.Toward(m.Point, c.home))
	case w.happens(0.25) || !m.walk(m.facing):
		m.walk(uo.Direction(w.between(0, 7)))
	}
}

// follow reports whether an animal is on its way to its owner.
func (m *mobile) follow() bool {
	owner := m.creature.owner
	if !owner.present || !within(2*sightRange, m.Place, owner.Place) || m.Distance(owner.Point) <= heelDistance {
		return false
	}
	return m.approach(owner.Point)
}

// fightOn moves and casts. The blows have a timer of their own.
func (m *mobile) fightOn() {
	w, c, foe := m.world, m.creature, m.fight.foe
	fleeBelow := 20 // percent of its hits
	if m.bodyType() == content.BodyAnimal {
		fleeBelow = 10
	}
	switch health := 100 * m.level(hits) / m.maximum(hits); {
	case health > 50:
		c.fleeing = false
	case health < fleeBelow && c.kind.Pace != content.PaceRooted && w.happens(0.1):
		c.fleeing = true
	}

	moved := true
	switch {
	case !m.canFight(foe):
		m.stopFighting()
	case m.casting != nil || m.tryCasting(foe):
	case c.fleeing:
		moved = false
		m.walkAbout(path.Toward(foe.Point, m.Point))
	case m.reaches(foe, 1):
		m.face(foe)
	default:
		moved = m.approach(foe.Point)
	}
	if !moved && m.Distance(foe.Point) > huntRange+1 {
		m.stopFighting()
	}
}

// approach takes a step toward a point, straight if it can and else round the walls. It reports whether it did.
func (m *mobile) approach(goal terrain.Point) bool {
	w, c := m.world, m.creature
	if c.kind.Pace == content.PaceRooted {
		return false
	}
	straight := path.Toward(m.Point, goal)
	_, open := m.stepFrom(m.Point, straight)
	if (!open || len(c.route) > 0) && !w.now().Before(c.nextRoute) { // The goal may have moved since the last search.
		c.nextRoute = w.now().Add(routePause)
		c.route = m.findRoute(goal)
	}
	if len(c.route) > 0 {
		next := c.route[0]
		c.route = c.route[1:]
		if m.walk(next) {
			return true
		}
		c.route = nil
	}
	return open && m.walkAbout(straight)
}

// findRoute lets a swimmer's way end on land, since it can bite from the water's edge.
func (m *mobile) findRoute(goal terrain.Point) []uo.Direction {
	return m.world.finder.Find(m.Point, goal, func(from terrain.Point, direction uo.Direction) (terrain.Point, bool) {
		to, ok := m.stepFrom(from, direction)
		return to, ok || m.creature.kind.Swims && to.Distance(goal) == 0
	})
}

// walkAbout steps in a direction, or in one next to it if that is blocked.
func (m *mobile) walkAbout(direction uo.Direction) bool {
	aside := uo.Direction(1 + 6*m.world.between(0, 1))
	return m.walk(direction) || m.walk((direction + aside).Facing()) || m.walk((direction - aside).Facing())
}

// stepFrom returns where a step of the creature's would lead, by land or by water.
func (m *mobile) stepFrom(from terrain.Point, direction uo.Direction) (terrain.Point, bool) {
	if m.creature.kind.Swims {
		return m.facet().Swim(from, direction)
	}
	return m.facet().scene.Step(from, direction)
}

// walk takes one step, unless the way is blocked or someone stands there.
func (m *mobile) walk(direction uo.Direction) bool {
	if m.creature.kind.Pace == content.PaceRooted {
		return false
	}
	from := m.Point
	to, ok := m.stepFrom(from, direction)
	if !ok || m.world.occupied(Place{Map: m.Map, Point: to}) {
		return false
	}
	m.facing = direction
	m.facet().moveMobile(m, to)
	m.showMove(from, false)
	if m.creature.owner != nil {
		m.saveSoon()
	}
	if m.isHealer() {
		for ghost := range m.world.playersNear(m.Place, healerRange+1) {
			ghost.seekRevival()
		}
	}
	return true
}

// face turns a creature to another mobile. A player's facing is the client's to change.
func (m *mobile) face(other *mobile) {
	if direction := path.Toward(m.Point, other.Point); m.creature != nil && direction != m.facing {
		m.facing = direction
		m.showChange()
	}
}
