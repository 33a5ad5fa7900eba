package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
)

// How far from home a creature wanders if no spawner says.
const (
	wildRoaming = 10
	townRoaming = 2
)

// A creature is the part of a mobile that the server plays: an animal, a monster or a townsperson.
type creature struct {
	kind    *content.Creature
	maxHits int
	kept    bool     // It is saved, since an admin added it or a player owns it.
	spawner *spawner // that made it, or nil
	owner   *mobile
	stock   *stock // of a vendor, from the first customer on

	home     terrain.Point
	roaming  int
	thinking *sched.Timer // not pending while it sleeps
	fleeing  bool
	route    []uo.Direction // round a wall, to its foe

	nextLook, nextRoute, nextSpell time.Time
}

// newCreature returns a creature that is on no map yet.
func (w *World) newCreature(serial uo.Serial, kind *content.Creature) *mobile {
	oneOf := func(values []uint16) uint16 { return values[w.between(0, len(values)-1)] }
	m := &mobile{
		world: w, serial: serial, name: latin1(kind.Label, nameLength),
		body: oneOf(kind.Bodies), hue: oneOf(kind.Hues), facing: uo.Direction(w.between(0, 7)),
		creature: &creature{kind: kind, maxHits: w.roll(kind.Hits), roaming: wildRoaming},
	}
	w.mobiles[serial] = m
	m.fillGauges()
	for _, garment := range kind.Outfit {
		m.wearFixture(garment.Item, garment.Item.Layer, garment.Item.Graphic, garment.Hue)
	}
	if m.isTownsperson() {
		m.creature.roaming = townRoaming
		human := races[uo.RaceHuman]
		anyOf := func(s span) uint16 { return uint16(w.between(int(s.first), int(s.last))) }
		m.wearFixture(hairKind, uo.LayerHair, anyOf(human.hair[0]), anyOf(human.hairHues))
	}
	return m
}

// settleAt puts a new creature into the world, and makes that place its home.
func (m *mobile) settleAt(at Place) {
	m.creature.home = at.Point
	m.saveNow()
	m.appearAt(at)
}

// release ends a deleted creature's ties to the rest of the world.
func (c *creature) release(m *mobile) {
	c.thinking.Stop()
	if c.spawner != nil {
		c.spawner.lose(m.serial)
	}
	if c.owner != nil {
		c.owner.character.pets = without(c.owner.character.pets, m)
	}
}

func (m *mobile) isVendor() bool { return m.creature != nil && m.creature.kind.Shop != nil }
func (m *mobile) isBanker() bool { return m.creature != nil && m.creature.kind.Banker }
func (m *mobile) isHealer() bool { return m.creature != nil && m.creature.kind.Healer }

// isTownsperson reports whether the mobile serves players. Nothing can harm such a one.
func (m *mobile) isTownsperson() bool {
	return m.isVendor() || m.isBanker() || m.isHealer() || m.creature != nil && m.creature.kind.Guard
}

// The voices of men and women.
var (
	manSounds   = content.Sounds{Hurt: 0x154, Death: 0x423}
	womanSounds = content.Sounds{Hurt: 0x14b, Death: 0x314}
)

func (m *mobile) sounds() *content.Sounds {
	switch {
	case m.creature != nil:
		return &m.creature.kind.Sounds
	case m.character.Look.Female:
		return &womanSounds
	}
	return &manSounds
}
