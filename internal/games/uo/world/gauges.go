package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A gaugeKind is one of the three lines of a status bar. None of them is saved.
type gaugeKind int

const (
	hits gaugeKind = iota
	stamina
	mana
	gaugeCount
)

// scaledHits is what others are told of full health, so that they do not learn how much that is.
const scaledHits = 100

type gauge struct {
	level        int
	regeneration *sched.Timer // pending only while the gauge is not full
}

func (m *mobile) level(kind gaugeKind) int { return m.gauges[kind].level }

func (m *mobile) maximum(kind gaugeKind) int {
	switch {
	case kind == stamina:
		return m.dexterity()
	case kind == mana:
		return m.intelligence()
	case m.creature != nil:
		return m.creature.maxHits
	}
	return formula.MaxHits(m.strength())
}

func (m *mobile) fillGauges() {
	for kind := range gaugeCount {
		m.gauges[kind].level = m.maximum(kind)
	}
}

// adjust moves a gauge as far as its ends allow, shows that, and has it regenerate.
func (m *mobile) adjust(kind gaugeKind, by int) {
	g := &m.gauges[kind]
	level := min(max(g.level+by, 0), m.maximum(kind))
	if level != g.level {
		g.level = level
		m.showGauge(kind)
	}
	if level == m.maximum(kind) || m.dead() || !m.present {
		g.regeneration.Stop()
		return
	}
	if g.regeneration == nil {
		g.regeneration = m.world.sched.NewTimer(func() { m.regenerate(kind) })
	}
	if !g.regeneration.Pending() {
		g.regeneration.Reset(m.regenerationTime(kind))
	}
}

func (m *mobile) setLevel(kind gaugeKind, level int) { m.adjust(kind, level-m.level(kind)) }

// regenerateAll follows a change of the maximums, and a return to the world.
func (m *mobile) regenerateAll() {
	for kind := range gaugeCount {
		m.adjust(kind, 0)
	}
}

func (m *mobile) regenerate(kind gaugeKind) {
	if kind == hits && m.poisoned() {
		m.adjust(kind, 0)
		return
	}
	m.adjust(kind, 1)
	if p := m.player; kind == mana && p != nil {
		p.practice(meditation, 0.1)
		p.meditating = p.meditating && m.level(mana) < m.maximum(mana)
	}
}

func (m *mobile) regenerationTime(kind gaugeKind) time.Duration {
	switch kind {
	case hits:
		return formula.HitRegeneration
	case stamina:
		return formula.StaminaRegeneration
	}
	meditating := m.player != nil && m.player.meditating
	return formula.ManaRegeneration(m.intelligence(), m.skill(meditation), m.armorRating(true), meditating)
}

// showGauge tells the mobile's player the truth. Their party gets each gauge scaled, and all others only the hits.
func (m *mobile) showGauge(kind gaugeKind) {
	if m.player != nil {
		m.player.send(gaugeMessage(m.serial, kind, uo.Gauge{
			Max: uint16(m.maximum(kind)), Current: uint16(m.level(kind)),
		}))
	}
	var b broadcast
	scaled := gaugeMessage(m.serial, kind, m.scaled(kind))
	for p := range m.watchers {
		if p.mobile != m && (kind == hits || p.inPartyWith(m)) {
			p.socket.SendSoon(b.packet(p, scaled))
		}
	}
}

// scaled rounds up, so that whoever has a point left does not look empty.
func (m *mobile) scaled(kind gaugeKind) uo.Gauge {
	most := m.maximum(kind)
	return uo.Gauge{Max: scaledHits, Current: uint16((m.level(kind)*scaledHits + most - 1) / most)}
}

func gaugeMessage(serial uo.Serial, kind gaugeKind, g uo.Gauge) wire.Message {
	switch kind {
	case hits:
		return &uo.MobileHits{Serial: serial, Max: g.Max, Current: g.Current}
	case stamina:
		return &uo.MobileStamina{Serial: serial, Max: g.Max, Current: g.Current}
	}
	return &uo.MobileMana{Serial: serial, Max: g.Max, Current: g.Current}
}
