package world

import (
	"fmt"
	"math"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// carriedWeight counts the body and all but the bank box.
func (m *mobile) carriedWeight() int {
	weight := formula.BodyWeight
	for _, it := range m.worn {
		if it.layer != uo.LayerBank {
			_, contents := it.load()
			weight += it.ownWeight() + contents
		}
	}
	return weight
}

// updateBurden follows an action that has changed the player's belongings.
func (p *Player) updateBurden() {
	if p.inPlay() {
		p.weight = p.carriedWeight()
		p.adjust(stamina, 0)
		p.confirm(p.ownStatus())
	}
}

func (p *Player) answerQuery(m *uo.MobileQuery) {
	switch other := p.mobileInSight(m.Serial); {
	case m.Type == uo.QueryTypeSkills:
		p.send(p.skills())
	case m.Type != uo.QueryTypeStatus || other == nil:
	case other == p.mobile:
		p.confirm(p.ownStatus())
	default:
		p.seeStatus(other)
	}
}

func (p *Player) seeStatus(m *mobile) {
	health := m.scaled(hits)
	p.send(&uo.MobileStatus{Serial: m.serial, Name: m.name, Hits: health.Current, MaxHits: health.Max})
	if p.inPartyWith(m) {
		p.send(&uo.MobileAttributes{Serial: m.serial, Hits: health, Mana: m.scaled(mana), Stamina: m.scaled(stamina)})
	}
}

func (p *Player) ownStatus() wire.Message {
	look, damage := &p.character.Look, p.weapon().Damage
	return &uo.MobileStatus{
		Serial: p.serial, Name: p.name, Level: statusLevel(p.version), Female: look.Female, Race: look.Race,
		Strength: uint16(p.strength()), Hits: uint16(p.level(hits)), MaxHits: uint16(p.maximum(hits)),
		Dexterity: uint16(p.dexterity()), Stamina: uint16(p.level(stamina)), MaxStamina: uint16(p.maximum(stamina)),
		Intelligence: uint16(p.intelligence()), Mana: uint16(p.level(mana)), MaxMana: uint16(p.maximum(mana)),
		Gold: uint32(p.backpack().amountOf(p.world.kinds.gold)), Armor: int16(math.Round(p.armorRating(false))),
		Weight: uint16(min(p.weight, math.MaxUint16)), MaxWeight: uint16(formula.MaxWeight(p.strength())),
		StatCap: formula.TotalStatCap, Followers: uint8(p.petCount()), MaxFollowers: maxPets,
		MinDamage: uint16(max(p.scaleBlow(damage.Min), 1)), MaxDamage: uint16(max(p.scaleBlow(damage.Max), 1)),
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

func (m *mobile) paperdollFor(p *Player) wire.Message {
	doll := &uo.DisplayPaperdoll{Serial: m.serial, Title: m.name}
	if m.atWar {
		doll.Flags |= uo.PaperdollFlagsWarMode
	}
	if m == p.mobile {
		doll.Flags |= uo.PaperdollFlagsMayUndress
	}
	return doll
}

// labelHues colors a name as the client colors its owner.
var labelHues = map[uo.Notoriety]uint16{
	uo.NotorietyInnocent: 0x59, uo.NotorietyAlly: 0x3f, uo.NotorietyAttackable: 0x3b2, uo.NotorietyCriminal: 0x3b2,
	uo.NotorietyEnemy: 0x90, uo.NotorietyMurderer: 0x22, uo.NotorietyInvulnerable: 0x35,
}

// look answers a single click with the name of what was clicked.
func (p *Player) look(serial uo.Serial) {
	if m := p.mobileInSight(serial); m != nil {
		p.send(m.utterance(speech{kind: uo.SpeechTypeLabel, hue: labelHues[m.notorietyFor(p)], text: m.name}))
	} else if it := p.world.items[serial]; it != nil && p.knows(it) {
		p.send(p.world.label(it))
	}
}

// label names an item in the client's own language, unless it has a name that the client cannot know.
func (w *World) label(it *item) wire.Message {
	if text := w.ownName(it); text != "" {
		if it.amount > 1 {
			text = fmt.Sprintf("%s : %d", text, it.amount)
		}
		m := uo.NewUnicodeMessage()
		m.Serial, m.Body, m.Type, m.Hue = it.serial, it.graphic, uo.SpeechTypeLabel, systemHue
		m.Language, m.Text = defaultLanguage, text
		return m
	}
	number := it.detail().Cliloc
	if number == 0 {
		number = graphicCliloc(it.graphic)
	}
	if it.amount > 1 {
		m := uo.NewLocalizedMessageAffix()
		m.Serial, m.Body, m.Type, m.Hue, m.Number = it.serial, it.graphic, uo.SpeechTypeLabel, systemHue, number
		m.Affix = fmt.Sprintf(" : %d", it.amount)
		return m
	}
	m := uo.NewLocalizedMessage()
	m.Serial, m.Body, m.Type, m.Hue, m.Number = it.serial, it.graphic, uo.SpeechTypeLabel, systemHue, number
	return m
}

// ownName returns "" for an item that is just what its graphic shows.
func (w *World) ownName(it *item) string {
	if label := it.detail().Label; label != "" {
		return label
	}
	if builtIn := content.Default().Item(it.kind.Name); builtIn != nil && builtIn.Label == it.kind.Label {
		return ""
	}
	return it.kind.Label
}

// graphicCliloc returns the number of the client's name for a graphic.
func graphicCliloc(graphic uint16) uo.Cliloc {
	if graphic < 0x4000 {
		return 1020000 + uo.Cliloc(graphic)
	}
	return 1078872 + uo.Cliloc(graphic)
}
