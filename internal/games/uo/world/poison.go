package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	poisonTicks  = 10
	poisonPeriod = 3 * time.Second
)

func (m *mobile) poisoned() bool { return m.poison != nil }

// envenom poisons the mobile, unless it is so already.
func (m *mobile) envenom(by *mobile) {
	if m.poisoned() || !m.vulnerable() {
		return
	}
	ticksLeft := poisonTicks
	m.poison = m.world.sched.Every(poisonPeriod, func() {
		m.hurt(formula.PoisonDamage(m.level(hits)), by)
		ticksLeft--
		if ticksLeft == 0 && m.cure() {
			m.tell("The poison has worn off.")
		}
	})
	m.showPoison()
	m.tell("You have been poisoned.")
}

// cure reports whether there was poison to end.
func (m *mobile) cure() bool {
	if !m.poisoned() {
		return false
	}
	m.poison.Stop()
	m.poison = nil
	m.showPoison()
	return true
}

func (m *mobile) showPoison() {
	for p := range m.watchers {
		p.seePoison(m)
	}
}

// seePoison colors a health bar. Clients before 7.0 take that from the mobile's flags.
func (p *Player) seePoison(m *mobile) {
	if !p.version.AtLeast(uo.VersionStygianAbyss) {
		p.seeChange(m)
		return
	}
	state := uo.HealthbarState{Color: uo.HealthbarColorPoisoned}
	if m.poisoned() {
		state.Level = 1
	}
	p.send(&uo.MobileHealthbar{Serial: m.serial, States: []uo.HealthbarState{state}})
}
