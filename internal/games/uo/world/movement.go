package world

import (
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

func (p *Player) requestMove(request uo.MovementRequest) {
	if !p.throttle.admit(request) {
		p.reject(request)
		return
	}
	p.moveAsDue()
}

// moveAsDue carries out the requests that the throttle lets through, and sets
// the timer for the next.
func (p *Player) moveAsDue() {
	for now := time.Now(); ; {
		request, wait, ok := p.throttle.take(now, p.character.Facing)
		if !ok {
			p.wakeAfter(wait)
			return
		}
		p.move(request, now)
	}
}

func (p *Player) wakeAfter(wait time.Duration) {
	switch {
	case wait == 0:
	case p.wake != nil:
		p.wake.Reset(wait)
	default:
		p.wake = time.AfterFunc(wait, func() {
			p.world.mu.Lock()
			defer p.world.mu.Unlock()
			p.moveAsDue()
		})
	}
}

// move turns the player, or steps if they face that way.
func (p *Player) move(request uo.MovementRequest, now time.Time) {
	c := &p.character
	from, direction, running := c.Point, request.Direction.Facing(), runs(request.Direction, c.Speed)
	if direction == c.Facing {
		to, ok := p.terrain().Step(from, direction)
		if !ok {
			p.reject(request)
			return
		}
		p.grid().move(p, to)
		p.throttle.stepped(now, running, c.Speed)
	}
	c.Facing = direction
	p.changed()
	p.send(&uo.MovementAcknowledgment{Sequence: request.Sequence, Notoriety: c.Notoriety})
	p.showMove(from, running)
}

func (p *Player) reject(request uo.MovementRequest) {
	c := &p.character
	p.throttle.reset()
	p.send(&uo.MovementRejection{Sequence: request.Sequence, X: uint16(c.X), Y: uint16(c.Y), Z: int8(c.Z), Direction: c.Facing})
}

// placeClient tells the client where it is, which starts the sequence again.
func (p *Player) placeClient() {
	c := &p.character
	p.throttle.reset()
	p.send(&uo.MobileUpdate{
		Serial: c.Serial, Body: c.Look.body(), Hue: c.Look.bodyHue(), Flags: p.flags(),
		X: uint16(c.X), Y: uint16(c.Y), Z: int8(c.Z), Direction: c.Facing,
	})
}

func (p *Player) resynchronize() {
	p.placeClient()
	p.see(p)
	for other := range p.watchers() {
		p.see(other)
	}
}

// teleport needs a place that is on one of the world's maps.
func (p *Player) teleport(to Place) {
	c := &p.character
	p.vanish()
	for other := range p.watchers() {
		p.send(&uo.RemoveEntity{Serial: other.character.Serial})
	}
	if to.Map != c.Map {
		p.send(&uo.MapChange{Map: to.Map})
	}
	p.grid().remove(p)
	c.Place = to
	p.grid().add(p)
	p.changed()
	p.placeClient()
	p.see(p)
	p.appear()
}
