package world

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// The limits of the client's creation screens. A total may be lower: before 7.0.16
// the client sends only three of a profession's four skills.
const (
	minStartingStat, maxStartingStat = 10, 60
	maxStartingStats                 = 90
	maxStartingSkill                 = 50
	maxStartingSkills                = 120
)

// startingSpells is the spells in a new mage's book.
const startingSpells = 0x382a8c38

// ErrBadName means that a new character cannot have the name it asks for.
var ErrBadName = errors.New(
	"a name has two or more characters, a letter first, and single spaces or . ' - between its letters and digits")

// namePattern keeps to Latin-1, which is what packets hold. It takes every name that ClassicUO does.
var namePattern = regexp.MustCompile(`^[A-Za-zÀ-ÖØ-öø-ÿ](?:(?:[ '.-]|\. )?[0-9A-Za-zÀ-ÖØ-öø-ÿ])*['.-]?$`)

// NewCharacter checks what the creation screens sent, and returns a character that lacks
// its serial, account and slot. The list of cities was made for a client of version listed.
func (w *World) NewCharacter(draft *uo.CharacterDraft, version, listed wire.Version) (Character, error) {
	c := Character{
		Name: strings.TrimSpace(draft.Name), Look: newLook(draft, version), Profession: int(draft.Profession),
		Stats: [statCount]uint8{draft.Strength, draft.Dexterity, draft.Intelligence},
		Place: w.chosenCity(int(draft.City), listed).Place, Facing: uo.DirectionSouth, Notoriety: uo.NotorietyInnocent,
	}
	if len([]rune(c.Name)) < 2 || !namePattern.MatchString(c.Name) || names.Equal(c.Name, systemName) {
		return c, ErrBadName
	}
	if slices.Min(c.Stats[:]) < minStartingStat || slices.Max(c.Stats[:]) > maxStartingStat ||
		sum(c.Stats[:]) > maxStartingStats {
		return c, fmt.Errorf("its stats are %d, %d and %d, where each must be %d to %d and their sum at most %d",
			draft.Strength, draft.Dexterity, draft.Intelligence, minStartingStat, maxStartingStat, maxStartingStats)
	}
	err := c.learn(append(draft.Skills[:], draft.FourthSkill))
	return c, err
}

func sum[T uint8 | uint16](values []T) (total int) {
	for _, value := range values {
		total += int(value)
	}
	return total
}

func (c *Character) learn(skills []uo.StartingSkill) error {
	for _, skill := range skills {
		switch {
		case skill.Points == 0: // A choice that was left empty may have any id.
			continue
		case int(skill.ID) >= SkillCount:
			return fmt.Errorf("there is no skill %d", skill.ID)
		case c.Skills[skill.ID] != 0:
			return fmt.Errorf("it chooses skill %d twice", skill.ID)
		case skill.Points > maxStartingSkill:
			return fmt.Errorf("skill %d has %d points, where the most is %d", skill.ID, skill.Points, maxStartingSkill)
		}
		c.Skills[skill.ID] = 10 * uint16(skill.Points)
	}
	if points := sum(c.Skills[:]) / 10; points > maxStartingSkills {
		return fmt.Errorf("its skills have %d points, where the most is %d", points, maxStartingSkills)
	}
	return nil
}

// dress gives a character what it lacks as it enters: at the first time its belongings,
// and after each start of the server what is drawn on it but not saved.
func (m *mobile) dress() {
	if !m.character.Outfitted {
		m.outfit()
	}
	look := &m.character.Look
	m.wearFixture(hairKind, uo.LayerHair, look.HairStyle, look.HairHue)
	m.wearFixture(hairKind, uo.LayerBeard, look.BeardStyle, look.BeardHue)
	if m.dead() {
		m.wearShroud()
	}
}

// wearFixture puts something that cannot be taken off onto a layer, if that is free. Graphic 0 is nothing.
func (m *mobile) wearFixture(kind *content.Item, layer uo.Layer, graphic, hue uint16) {
	if graphic != 0 && m.wornOn(layer) == nil {
		m.world.putOn(m.world.newFixture(kind, graphic, hue), m, layer)
	}
}

// outfit gives a character its containers, clothes and starting gear, in one entry with the note that it has them.
func (m *mobile) outfit() {
	w, c := m.world, m.character
	c.Outfitted = true
	m.saveNow()
	for _, container := range []struct {
		kind  *content.Item
		layer uo.Layer
	}{{w.kinds.backpack, uo.LayerBackpack}, {w.kinds.bankBox, uo.LayerBank}} {
		it := w.newItem(container.kind, 1)
		it.fixed = true
		w.putOn(it, m, container.layer)
	}
	if races[c.Look.Race].dressed {
		m.issue(w.kinds.shirt, 1, c.Look.ShirtHue)
		m.issue(w.kinds.trousers, 1, c.Look.TrousersHue)
		m.issue(w.kinds.shoes, 1, 0)
	}
	var skills []int
	for skill, tenths := range c.Skills {
		if tenths > 0 {
			skills = append(skills, skill)
		}
	}
	for _, stack := range w.config.Content.StartingGear(c.Profession, skills) {
		m.issue(stack.Item, stack.Amount, stack.Item.Hue)
	}
}

// issue hands out one piece of starting gear. What is held in the hands starts in the backpack.
func (m *mobile) issue(kind *content.Item, amount int, hue uint16) {
	w := m.world
	it := w.newItem(kind, amount)
	it.hue, it.starting = hue, true
	if kind.Use == content.UseSpellbook {
		it.details = &Details{Spells: startingSpells}
	}
	if kind.Layer > uo.LayerTwoHanded && races[m.character.Look.Race].dressed && m.checkWear(kind) == nil {
		w.putOn(it, m, kind.Layer)
	} else if w.store(it, m.backpack()) != nil {
		w.putInto(it, m.wornOn(uo.LayerBank))
	}
}

// findFooting mends a place that the map files have changed under since the character
// last played. It returns what the player should be told of that, if anything.
func (m *mobile) findFooting() (notice string) {
	w, c := m.world, m.character
	m.saveSoon()
	if c.Stranded != nil && w.config.Atlas.Contains(*c.Stranded) {
		m.Place, c.Stranded = *c.Stranded, nil
		notice = "The shard has your map again, so you are back where you were."
	}
	if !w.config.Atlas.Contains(m.Place) {
		if c.Stranded == nil {
			c.Stranded = new(m.Place)
		}
		m.Place = w.cities[0].Place
		return "The shard runs without the map that you were on. You will return there when it has that map again."
	}
	const searchRadius = 3
	for radius := range searchRadius + 1 {
		for direction := range uo.Direction(8) {
			near := m.Place
			dx, dy := direction.Offset()
			near.X, near.Y = near.X+radius*dx, near.Y+radius*dy
			if at, ok := w.standingPlace(near); ok {
				m.Place = at
				return notice
			}
		}
	}
	m.Place = w.cities[0].Place
	return "There was no room to stand where you left, so you are in " + w.cities[0].Name + "."
}
