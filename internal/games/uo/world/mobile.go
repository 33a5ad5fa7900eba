package world

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
)

// A mobile is anything that walks. It has either a character or a creature.
type mobile struct {
	Place
	player    *Player // nil unless the character is being played
	character *character
	creature  *creature
	world     *World

	serial    uo.Serial
	body, hue uint16
	facing    uo.Direction
	present   bool // It is on a map. A character is so only while it is played.
	atWar     bool
	deleted   bool
	inAction  bool // It is listed in the current action.
	unsaved   bool // It is listed for the periodic save.
	changed   bool // That has more to store than its place.

	name    string
	worn    []*item
	gauges  [gaugeCount]gauge
	fight   fight
	casting *casting
	poison  *sched.Timer
}

// A character is the part of a player that stays in the world's memory between logins.
type character struct {
	// The mobile has the current place and facing. Those in here are as they were loaded.
	Character

	pets         []*mobile
	criminal     *sched.Timer // pending for as long as they are one
	lastCrime    time.Time
	lastAssault  time.Time // when they last harmed a player
	aggressors   map[uo.Serial]*aggression
	nextStatGain [statCount]time.Time
	nextRescue   time.Time
}

func (m *mobile) facet() *facet { return m.world.facets[m.Map] }

// lasts reports whether the mobile is kept over a restart.
func (m *mobile) lasts() bool { return m.character != nil || m.creature.kept }

func (m *mobile) dead() bool { return m.character != nil && m.character.Dead }

func (m *mobile) bodyType() content.BodyType {
	if m.creature != nil {
		return m.creature.kind.BodyType
	}
	return content.BodyHuman
}

func (m *mobile) human() bool { return m.bodyType() == content.BodyHuman }

// wornOn returns the item on a layer, or nil.
func (m *mobile) wornOn(layer uo.Layer) *item {
	if i := slices.IndexFunc(m.worn, func(it *item) bool { return it.layer == layer }); i >= 0 {
		return m.worn[i]
	}
	return nil
}

// backpack is never nil for a character that has been outfitted.
func (m *mobile) backpack() *item { return m.wornOn(uo.LayerBackpack) }

func (m *mobile) mounted() bool { return m.wornOn(uo.LayerMount) != nil }

func (m *mobile) strength() int {
	if m.creature != nil {
		return m.creature.kind.Strength
	}
	return int(m.character.Stats[uo.StatStrength])
}

// dexterity is lowered by heavy armor.
func (m *mobile) dexterity() int {
	if m.creature != nil {
		return m.creature.kind.Dexterity
	}
	dexterity := int(m.character.Stats[uo.StatDexterity])
	for _, it := range m.worn {
		if armor := it.kind.Armor; armor != nil && it.shownOnBody() {
			dexterity += armor.Dexterity
		}
	}
	return max(dexterity, 1)
}

func (m *mobile) intelligence() int {
	if m.creature != nil {
		return m.creature.kind.Intelligence
	}
	return int(m.character.Stats[uo.StatIntelligence])
}

func (m *mobile) eyes() terrain.Point {
	return terrain.Point{X: m.X, Y: m.Y, Z: m.Z + terrain.EyeHeight}
}

// hasLineTo reports whether no wall is between the mobile's eyes and a point of its map.
func (m *mobile) hasLineTo(to terrain.Point) bool { return m.facet().scene.LineOfSight(m.eyes(), to) }

// reaches reports whether another mobile is within the distance, with no wall between them.
func (m *mobile) reaches(other *mobile, distance int) bool {
	return other.present && within(distance, m.Place, other.Place) && (other == m || m.hasLineTo(other.eyes()))
}

// tell shows a line from the system, if the mobile is a player.
func (m *mobile) tell(format string, args ...any) {
	if m.player != nil {
		m.player.tell(format, args...)
	}
}

// halt ends all that the mobile is doing or suffering, as it dies or leaves the world.
func (m *mobile) halt() {
	m.stopFighting()
	m.stopCasting()
	m.cure()
	for i := range m.gauges {
		m.gauges[i].regeneration.Stop()
	}
}

// delete takes a mobile out of the world for good, with all that it has. A character must not be in play.
func (m *mobile) delete() {
	w := m.world
	m.deleted = true
	m.saveNow()
	m.halt()
	m.disappear()
	for _, it := range slices.Clone(m.worn) {
		w.destroy(it)
	}
	delete(w.mobiles, m.serial)
	if m.creature != nil {
		m.creature.release(m)
		return
	}
	w.roster.remove(m)
	for _, pet := range slices.Clone(m.character.pets) {
		pet.delete()
	}
}
