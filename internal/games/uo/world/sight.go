package world

import (
	"iter"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// sightRange is the same for everyone, so two players come into each other's
// sight together, and nobody needs a list of whom they see.
const sightRange = 18

// watchers yields the other players in sight.
func (p *Player) watchers() iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for other := range p.grid().within(sightRange, p.character.Point) {
			if other != p && !yield(other) {
				return
			}
		}
	}
}

// inSight returns the player with that serial, who may be p, or nil.
func (p *Player) inSight(serial uo.Serial) *Player {
	for other := range p.grid().within(sightRange, p.character.Point) {
		if other.character.Serial == serial {
			return other
		}
	}
	return nil
}

// appear introduces the player and all in sight to each other.
func (p *Player) appear() {
	for other := range p.watchers() {
		p.meet(other)
	}
}

func (p *Player) meet(other *Player) {
	p.see(other)
	other.client.SendSoon(p.incomingFor(other.version))
}

func (p *Player) vanish() {
	gone := p.world.share(&uo.RemoveEntity{Serial: p.character.Serial})
	for other := range p.watchers() {
		other.client.SendSoon(gone)
	}
}

// showChange tells those in sight of a change other than a step.
func (p *Player) showChange() {
	p.changed()
	p.showMove(p.character.Point, false)
}

// showMove tells all whom it concerns of a move by at most one tile.
func (p *Player) showMove(from terrain.Point, running bool) {
	var moving, gone []byte
	to := p.character.Point
	for other := range p.grid().within(sightRange+1, to) {
		saw, sees := other.character.Distance(from) <= sightRange, other.character.Distance(to) <= sightRange
		switch {
		case other == p:
		case saw && sees:
			if moving == nil {
				moving = p.world.share(p.moving(running))
			}
			other.client.SendSoon(moving)
		case sees:
			p.meet(other)
		case saw:
			if gone == nil {
				gone = p.world.share(&uo.RemoveEntity{Serial: p.character.Serial})
			}
			other.client.SendSoon(gone)
			p.send(&uo.RemoveEntity{Serial: other.character.Serial})
		}
	}
}

// see shows p the whole of a player.
func (p *Player) see(other *Player) { p.client.Send(other.incomingFor(p.version)) }

// incomingFor returns the packet that brings p into a client's sight.
func (p *Player) incomingFor(version wire.Version) []byte {
	packet := &p.incoming[0]
	if version.AtLeast(uo.VersionAlwaysHued) {
		packet = &p.incoming[1]
	}
	if *packet == nil {
		m := p.moving(false)
		*packet = p.world.encoder.Compressed(&uo.MobileIncoming{
			Serial: m.Serial, Body: m.Body, X: m.X, Y: m.Y, Z: m.Z, Direction: m.Direction,
			Hue: m.Hue, Flags: m.Flags, Notoriety: m.Notoriety, Items: p.character.Look.worn(m.Serial),
		}, version)
	}
	return *packet
}

func (p *Player) moving(running bool) *uo.MobileMoving {
	c := &p.character
	m := &uo.MobileMoving{
		Serial: c.Serial, Body: c.Look.body(), X: uint16(c.X), Y: uint16(c.Y), Z: int8(c.Z), Direction: c.Facing,
		Hue: c.Look.bodyHue(), Flags: p.flags(), Notoriety: c.Notoriety,
	}
	if running {
		m.Direction |= uo.DirectionRunning
	}
	return m
}

func (p *Player) flags() uo.MobileFlags {
	var flags uo.MobileFlags
	if p.character.Look.Female {
		flags |= uo.MobileFlagsFemale
	}
	if p.atWar {
		flags |= uo.MobileFlagsWarMode
	}
	return flags
}
