package world

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	skillCount = 58
	systemName = "System"

	// The limits of the client's creation screens.
	leastStat, mostStat = 10, 60
	mostSkill           = 50
)

// ErrBadName means that a new character cannot have the name it asks for.
var ErrBadName = errors.New("a name has two or more letters and digits, with a letter first and single spaces or . ' - between them")

// namePattern keeps to Latin-1, which is what packets hold.
var namePattern = regexp.MustCompile(`^[A-Za-zÀ-ÖØ-öø-ÿ](?:(?:[ '.-]|\. )?[0-9A-Za-zÀ-ÖØ-öø-ÿ])+\.?$`)

// A Character is all that lasts of a player.
type Character struct {
	Serial uo.Serial
	Name   string
	Look   Look

	Strength, Dexterity, Intelligence uint8
	Skills                            [skillCount]uint8 // whole points

	// Play changes these.
	Place
	Facing     uo.Direction
	Notoriety  uo.Notoriety
	Speed      uo.SpeedMode
	SkillLocks [skillCount]uint8
}

// A Place is a point on one of the maps.
type Place struct {
	Map uo.Map
	terrain.Point
}

// NewCharacter checks what the creation screens sent, and returns a character
// that lacks only its serial.
func (w *World) NewCharacter(draft *uo.CharacterDraft, version wire.Version) (Character, error) {
	c := Character{
		Name:     strings.TrimSpace(draft.Name),
		Strength: draft.Strength, Dexterity: draft.Dexterity, Intelligence: draft.Intelligence,
		Place:  w.cities[0].place(),
		Facing: uo.DirectionSouth, Notoriety: uo.NotorietyInnocent,
	}
	if !namePattern.MatchString(c.Name) || strings.EqualFold(c.Name, systemName) {
		return c, ErrBadName
	}
	if int(draft.City) < len(w.cities) {
		c.Place = w.cities[draft.City].place()
	}
	c.Look = newLook(draft, version)
	if err := checkStats(int(c.Strength), int(c.Dexterity), int(c.Intelligence)); err != nil {
		return c, err
	}
	err := c.learn(append(draft.Skills[:], draft.FourthSkill))
	return c, err
}

func checkStats(strength, dexterity, intelligence int) error {
	sum := strength + dexterity + intelligence
	if min(strength, dexterity, intelligence) < leastStat || max(strength, dexterity, intelligence) > mostStat || sum != 80 && sum != 90 {
		return fmt.Errorf("its stats are %d, %d and %d, where each must be %d to %d and their sum 80 or 90",
			strength, dexterity, intelligence, leastStat, mostStat)
	}
	return nil
}

func (c *Character) learn(skills []uo.StartingSkill) error {
	sum := 0
	for _, skill := range skills {
		switch {
		case skill.Points == 0: // A choice left empty, with any id.
			continue
		case skill.ID >= skillCount:
			return fmt.Errorf("there is no skill %d", skill.ID)
		case c.Skills[skill.ID] != 0:
			return fmt.Errorf("it chooses skill %d twice", skill.ID)
		case skill.Points > mostSkill:
			return fmt.Errorf("skill %d has %d points, where the most is %d", skill.ID, skill.Points, mostSkill)
		}
		c.Skills[skill.ID] = skill.Points
		sum += int(skill.Points)
	}
	if sum != 100 && sum != 120 {
		return fmt.Errorf("its skills have %d points, where they must have 100 or 120", sum)
	}
	return nil
}
