package world

import (
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	// paperdollBit in a double click asks for the paperdoll even of a rider.
	paperdollBit = 0x8000_0000
	skillCap     = 1000 // in tenths
	statCap      = 225
)

// Handle acts on a message from the player's client, and skips any that means
// nothing in this world.
func (p *Player) Handle(m wire.Message) {
	switch m := m.(type) {
	case *uo.UnicodeSpeech:
		p.speak(speech{m.Type, m.Hue, m.Language, m.Text})
	case *uo.ASCIISpeech:
		p.speak(speech{m.Type, m.Hue, defaultLanguage, m.Text})
	default:
		p.world.mu.Lock()
		defer p.world.mu.Unlock()
		p.answer(m)
	}
}

func (p *Player) answer(m wire.Message) {
	switch m := m.(type) {
	case *uo.MovementRequest:
		p.requestMove(*m)
	case *uo.Resynchronize:
		p.resynchronize()
	case *uo.TimeSyncRequest:
		if p.version.AtLeast(uo.VersionHighSeas) { // Before that the id is a poll.
			ticks := time.Since(p.world.started).Milliseconds()
			p.send(&uo.TimeSyncResponse{Ticks: [3]int64{ticks, ticks, ticks}})
		}
	case *uo.SetUpdateRange:
		p.send(&uo.ChangeUpdateRange{Range: sightRange})
	case *uo.SetWarMode:
		p.atWar = m.WarMode
		p.send(p.warMode())
		p.showChange()
	case *uo.ChangeSkillLock:
		if m.Skill < skillCount && m.Lock <= uo.SkillLockLocked {
			p.character.SkillLocks[m.Skill] = uint8(m.Lock)
			p.changed()
		}
	case *uo.MobileQuery:
		p.answerQuery(m)
	case *uo.LookRequest:
		p.describe(m.Serial, (*Player).label)
	case *uo.UseRequest:
		p.describe(m.Serial&^paperdollBit, (*Player).paperdoll)
	case *uo.MobileNameRequest:
		p.describe(m.Serial, (*Player).nameplate)
	}
}

func (p *Player) answerQuery(m *uo.MobileQuery) {
	switch {
	case m.Type == uo.QueryTypeSkills:
		p.send(p.skills())
	case m.Type == uo.QueryTypeStatus && m.Serial == p.character.Serial:
		p.send(p.ownStatus())
	case m.Type == uo.QueryTypeStatus:
		p.describe(m.Serial, (*Player).publicStatus)
	}
}

// describe answers a question about a player, but only about one in sight.
func (p *Player) describe(serial uo.Serial, description func(*Player) wire.Message) {
	if other := p.inSight(serial); other != nil {
		p.send(description(other))
	}
}

func (p *Player) warMode() wire.Message {
	m := uo.NewSetWarMode()
	m.WarMode = p.atWar
	return m
}

func (p *Player) nameplate() wire.Message {
	return &uo.MobileName{Serial: p.character.Serial, Name: p.character.Name}
}

// labelHues colours a name as the client colours its owner.
var labelHues = map[uo.Notoriety]uint16{
	uo.NotorietyInnocent: 0x59, uo.NotorietyAlly: 0x3f, uo.NotorietyAttackable: 0x3b2, uo.NotorietyCriminal: 0x3b2,
	uo.NotorietyEnemy: 0x90, uo.NotorietyMurderer: 0x22, uo.NotorietyInvulnerable: 0x35,
}

func (p *Player) label() wire.Message {
	return p.utterance(speech{uo.SpeechTypeLabel, labelHues[p.character.Notoriety], defaultLanguage, p.character.Name})
}

func (p *Player) paperdoll() wire.Message {
	m := &uo.DisplayPaperdoll{Serial: p.character.Serial, Title: p.character.Name}
	if p.atWar {
		m.Flags = uo.PaperdollFlagsWarMode
	}
	return m
}

// publicStatus shows full health, and hides how much that is.
func (p *Player) publicStatus() wire.Message {
	return &uo.MobileStatus{Serial: p.character.Serial, Name: p.character.Name, Hits: 100, MaxHits: 100}
}

func (p *Player) ownStatus() wire.Message {
	c := &p.character
	strength, dexterity, intelligence := uint16(c.Strength), uint16(c.Dexterity), uint16(c.Intelligence)
	hits := 50 + strength/2
	return &uo.MobileStatus{
		Serial: c.Serial, Name: c.Name, Level: statusLevel(p.version), Female: c.Look.Female, Race: c.Look.Race,
		Strength: strength, Hits: hits, MaxHits: hits, MaxWeight: 40 + strength*7/2,
		Dexterity: dexterity, Stamina: dexterity, MaxStamina: dexterity,
		Intelligence: intelligence, Mana: intelligence, MaxMana: intelligence,
		StatCap: statCap,
	}
}

// statusLevel returns a level that the client is sure to know.
func statusLevel(version wire.Version) uint8 {
	switch {
	case version.AtLeast(uo.VersionCombatStatus):
		return 6
	case version.AtLeast(wire.NewVersion(5, 0, 0, 0)):
		return 5
	case version.AtLeast(wire.NewVersion(4, 0, 0, 0)):
		return 4
	}
	return 1
}

func (p *Player) skills() wire.Message {
	m := &uo.SkillsUpdate{Form: uo.SkillsFormAllWithCaps, Skills: make([]uo.Skill, skillCount)}
	for id := range m.Skills {
		tenths := 10 * uint16(p.character.Skills[id])
		m.Skills[id] = uo.Skill{ID: uint16(id + 1), Value: tenths, Base: tenths, Lock: uo.SkillLock(p.character.SkillLocks[id]), Cap: skillCap}
	}
	return m
}
