package uo

import (
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A Status is what the player's status window shows, besides the hits that [Client.Self] has.
type Status struct {
	Strength, Dexterity, Intelligence int
	Stamina, MaxStamina               int
	Mana, MaxMana                     int
	Gold, Armor, Weight               int

	WarMode bool
	// Combatant is whom the player is fighting, or 0.
	Combatant uo.Serial
}

// Status returns what the server has last told of the player.
func (c *Client) Status() Status { return inView(c, func(v *view) Status { return v.status }) }

func (v *view) applyToStatus(m wire.Message) {
	switch m := m.(type) {
	case *uo.MobileStatus:
		v.change(m.Serial, func(it *Mobile) { it.Name = m.Name })
		v.setHits(m.Serial, m.Hits, m.MaxHits)
		if s := &v.status; m.Serial == v.self.Serial && m.Level > 0 {
			s.Strength, s.Dexterity, s.Intelligence = int(m.Strength), int(m.Dexterity), int(m.Intelligence)
			s.Gold, s.Armor, s.Weight = int(m.Gold), int(m.Armor), int(m.Weight)
			v.setMana(m.Serial, m.Mana, m.MaxMana)
			v.setStamina(m.Serial, m.Stamina, m.MaxStamina)
		}
	case *uo.MobileAttributes:
		v.setHits(m.Serial, m.Hits.Current, m.Hits.Max)
		v.setMana(m.Serial, m.Mana.Current, m.Mana.Max)
		v.setStamina(m.Serial, m.Stamina.Current, m.Stamina.Max)
	case *uo.MobileHits:
		v.setHits(m.Serial, m.Current, m.Max)
	case *uo.MobileMana:
		v.setMana(m.Serial, m.Current, m.Max)
	case *uo.MobileStamina:
		v.setStamina(m.Serial, m.Current, m.Max)
	case *uo.SetWarMode:
		v.status.WarMode = m.WarMode
	case *uo.ChangeCombatant:
		v.status.Combatant = m.Serial
	}
}

func (v *view) setHits(serial uo.Serial, current, most uint16) {
	v.change(serial, func(m *Mobile) { m.Hits, m.MaxHits = int(current), int(most) })
}

func (v *view) setMana(serial uo.Serial, current, most uint16) {
	if serial == v.self.Serial {
		v.status.Mana, v.status.MaxMana = int(current), int(most)
	}
}

func (v *view) setStamina(serial uo.Serial, current, most uint16) {
	if serial == v.self.Serial {
		v.status.Stamina, v.status.MaxStamina = int(current), int(most)
	}
}
