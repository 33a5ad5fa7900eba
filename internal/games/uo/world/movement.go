package world

import (
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	// aboveAllGround is the greatest height at which a person fits under the top of the world.
	aboveAllGround = 127 - terrain.PersonHeight
	// innRadius is how far round a city's starting point the floor is taken to be the inn's.
	innRadius = 3
)

func (p *Player) requestMove(request uo.MovementRequest) {
	if !p.throttle.admit(request) {
		p.reject(request)
		return
	}
	p.moveAsDue()
}

// moveAsDue carries out the requests that the throttle lets through, and sets the timer for the next.
func (p *Player) moveAsDue() {
	for now := p.world.now(); ; {
		request, wait, ok := p.throttle.take(now, p.facing)
		if !ok {
			if wait > 0 {
				p.stepTimer.Reset(wait)
			}
			return
		}
		p.bankOpen = false // Even a turn closes it.
		if request.Direction.Facing() != p.facing {
			p.turn(request)
			continue
		}
		running := runs(request.Direction, p.character.Speed)
		to, ok := p.tryStep(running)
		if !ok {
			p.reject(request)
			continue
		}
		p.throttle.stepped(now, running, p.fast())
		p.lastStep = now
		p.acknowledge(request)
		p.step(to, running)
	}
}

// fast reports whether the player's steps take half the time.
func (p *Player) fast() bool {
	mode := p.character.Speed
	return mode == uo.SpeedModeMounted || mode == uo.SpeedModeMountedNoRunning || p.mounted()
}

func (p *Player) turn(request uo.MovementRequest) {
	p.facing = request.Direction.Facing()
	p.savePlaceSoon()
	p.acknowledge(request)
	p.showMove(p.Point, runs(request.Direction, p.character.Speed))
}

// tryStep returns where a step leads, and takes the stamina that it costs an overloaded player.
func (p *Player) tryStep(running bool) (to terrain.Point, ok bool) {
	if p.dead() {
		return p.facet().ghostScene.Step(p.Point, p.facing)
	}
	if p.casting != nil {
		return to, false
	}
	to, ok = p.facet().scene.Step(p.Point, p.facing)
	if cost := formula.StepStamina(p.weight, p.strength(), running); ok && cost > 0 {
		p.adjust(stamina, -cost)
		if p.level(stamina) == 0 {
			p.tell("You are too tired to move, because you are carrying too much.")
			return to, false
		}
	}
	return to, ok
}

func (p *Player) step(to terrain.Point, running bool) {
	from := p.Point
	crossed := p.facet().moveMobile(p.mobile, to)
	p.savePlaceSoon()
	p.showMove(from, running)
	p.shiftView(from)
	if crossed {
		p.world.wakeSpawners(p.Place)
	}
	p.arrived()
	p.workTriggers()
}

// arrived follows every change of the player's place.
func (p *Player) arrived() {
	p.meditating = false
	if p.trade != nil && !within(tradeRange, p.Place, p.trade.partnerOf(p).Place) {
		p.cancelTrade()
	}
	p.seekRevival()
}

func (p *Player) acknowledge(request uo.MovementRequest) {
	p.send(&uo.MovementAcknowledgment{Sequence: request.Sequence, Notoriety: p.notorietyFor(p)})
}

func (p *Player) reject(request uo.MovementRequest) {
	p.throttle.reset()
	p.send(&uo.MovementRejection{
		Sequence: request.Sequence, X: uint16(p.X), Y: uint16(p.Y), Z: int8(p.clientHeight()), Direction: p.facing,
	})
}

// clientHeight returns the height at which the player's own client is told to stand.
//
// Without map files the server knows the ground only at the inns, at the gates and where the client
// has pointed. A client that is put below its own ground cannot walk, but from any height
// above it steps down.
func (p *Player) clientHeight() int {
	atInn := func(c content.City) bool { return c.Z == p.Z && within(innRadius, c.Place, p.Place) }
	atGate := func(g content.Gate) bool { return g.Place == p.Place }
	if !p.facet().IsLevel() || p.Place == p.pointedAt ||
		slices.ContainsFunc(p.world.cities, atInn) || slices.ContainsFunc(p.world.gates, atGate) {
		return p.Z
	}
	return max(p.Z, aboveAllGround)
}

func (p *Player) placeClient() { p.placeClientAt(p.clientHeight()) }

// placeClientAt tells the client where it is, which starts the sequence of steps again.
func (p *Player) placeClientAt(z int) {
	p.throttle.reset()
	p.send(&uo.MobileUpdate{
		Serial: p.serial, Body: p.body, Hue: p.hue, Flags: p.flags(p.version),
		X: uint16(p.X), Y: uint16(p.Y), Z: int8(z), Direction: p.facing,
	})
}

func (p *Player) resynchronize() {
	p.placeClient()
	p.seeMobile(p.mobile)
	p.seeSurroundings()
}

// teleport needs a place on one of the world's maps. The player's animals come along if they are near.
func (p *Player) teleport(to Place) {
	from := p.Place
	p.forgetSurroundings()
	p.disappear()
	if to.Map != from.Map {
		p.send(&uo.MapChange{Map: to.Map})
	}
	p.Place, p.bankOpen = to, false
	p.saveSoon()
	p.placeClient()
	p.seeMobile(p.mobile)
	p.appearAt(to)
	p.bringPets(from)
	p.updateLight()
	p.arrived()
}
