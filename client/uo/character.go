package uo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

var (
	errNotPlaying = errors.New("no character is in the world: play or create one first")
	errPlaying    = errors.New("a character is in the world already")
)

// allMaps is the client flags of an installation that has all six maps.
const allMaps = 0x3f

// A Character is what [Client.Create] asks for. All but the name may be left out.
type Character struct {
	Name   string
	Female bool
	Race   uo.Race // human if zero
	City   int     // the Index of one of [Client.Cities]

	// The stats add up to 90, and at most four skills to 120. Before 7.0.16.0 that
	// is 80, and three skills to 100. If none is given, they are a fighter's.
	Strength, Dexterity, Intelligence uint8
	Skills                            []uo.StartingSkill

	SkinHue, ShirtHue, TrousersHue uint16
	HairStyle, HairHue             uint16 // A style is an item id, or 0 for none.
	BeardStyle, BeardHue           uint16
}

// Characters returns the names of the account's characters, as the server last
// listed them.
func (c *Client) Characters() []string {
	c.shared.Lock()
	defer c.shared.Unlock()
	var names []string
	for _, slot := range c.shared.slots {
		if slot.Name != "" {
			names = append(names, slot.Name)
		}
	}
	return names
}

// Cities returns the places where a new character can start.
func (c *Client) Cities() []uo.City {
	c.shared.Lock()
	defer c.shared.Unlock()
	return slices.Clone(c.shared.cities)
}

// Create makes a character, and returns once it is in the world.
func (c *Client) Create(ctx context.Context, character Character) error {
	err := c.choose(ctx, entered, func(v *view) (wire.Message, error) {
		slot := v.slot("")
		if slot < 0 {
			return nil, errors.New("the account has no free slot")
		} else if character.City < 0 || character.City >= len(v.cities) {
			return nil, fmt.Errorf("there is no city %d; the server lists %d", character.City, len(v.cities))
		}
		v.self.Name = character.Name
		return character.request(c.config.Version, slot)
	})
	return describe("create", character.Name, err)
}

// Play returns once the named character is in the world.
func (c *Client) Play(ctx context.Context, name string) error {
	err := c.choose(ctx, entered, func(v *view) (wire.Message, error) {
		slot, err := v.usedSlot(name)
		if err != nil {
			return nil, err
		}
		m := uo.NewPlayCharacter()
		m.Name, m.Slot, m.ClientFlags = v.slots[slot].Name, uint32(slot), allMaps
		v.self.Name = m.Name
		return m, nil
	})
	return describe("play", name, err)
}

// Delete returns once the server has deleted the named character.
func (c *Client) Delete(ctx context.Context, name string) error {
	var before []uo.CharacterSlot
	deleted := func(v *view) bool { return !slices.Equal(v.slots, before) }
	err := c.choose(ctx, deleted, func(v *view) (wire.Message, error) {
		slot, err := v.usedSlot(name)
		before = v.slots
		return &uo.DeleteCharacter{Slot: uint32(slot)}, err
	})
	return describe("delete", name, err)
}

func entered(v *view) bool { return v.playing }

func describe(action, name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s character %q: %w", action, name, err)
	}
	return nil
}

// choose sends one request at the list of characters, and waits for its outcome.
func (c *Client) choose(ctx context.Context, granted func(*view) bool, request func(*view) (wire.Message, error)) error {
	if err := c.choosing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.choosing.Release(1)
	if c.playing() {
		return errPlaying
	}
	c.shared.Lock()
	c.shared.refused = nil
	m, err := request(&c.shared.view)
	c.shared.Unlock()
	if err != nil {
		return err
	}
	if err := c.Send(m); err != nil {
		return err
	}
	return c.await(ctx, func(v *view) (bool, error) { return granted(v), v.refused })
}

func (v *view) slot(name string) int {
	return slices.IndexFunc(v.slots, func(slot uo.CharacterSlot) bool { return strings.EqualFold(slot.Name, name) })
}

func (v *view) usedSlot(name string) (int, error) {
	if slot := v.slot(name); slot >= 0 && name != "" {
		return slot, nil
	}
	return 0, errors.New("the account has no character of that name")
}

// The skills of a fighter.
const (
	skillAnatomy = 1
	skillHealing = 17
	skillTactics = 27
	skillSwords  = 40
)

const firstSkinHue = 1002

func (ch Character) request(version wire.Version, slot int) (wire.Message, error) {
	fourSkills := version.AtLeast(uo.VersionFourSkills)
	skills := []uo.StartingSkill{{ID: skillSwords, Points: 50}, {ID: skillTactics, Points: 30}, {ID: skillHealing, Points: 20}}
	m := uo.NewCreateCharacterNew()
	d := &m.Character
	d.Strength, d.Dexterity, d.Intelligence = 45, 25, 10
	if fourSkills {
		d.Dexterity, skills = 35, append(skills, uo.StartingSkill{ID: skillAnatomy, Points: 20})
	}
	if ch.Strength|ch.Dexterity|ch.Intelligence != 0 {
		d.Strength, d.Dexterity, d.Intelligence = ch.Strength, ch.Dexterity, ch.Intelligence
	}
	if len(ch.Skills) > len(skills) {
		return nil, fmt.Errorf("version %v starts with at most %d skills", version, len(skills))
	} else if len(ch.Skills) > 0 {
		skills = padSkills(ch.Skills, len(skills))
	}
	copy(d.Skills[:], skills)

	d.RaceAndSex = 2 * uint8(cmp.Or(ch.Race, uo.RaceHuman))
	if !version.AtLeast(uo.VersionStygianAbyss) {
		d.RaceAndSex -= 2
	}
	d.RaceAndSex += wire.BoolByte(ch.Female)
	d.Name, d.ClientFlags, d.City, d.Slot = ch.Name, allMaps, uint16(ch.City), uint16(slot)
	d.SkinHue, d.ShirtHue, d.TrousersHue = cmp.Or(ch.SkinHue, firstSkinHue), ch.ShirtHue, ch.TrousersHue
	d.HairStyle, d.HairHue, d.BeardStyle, d.BeardHue = ch.HairStyle, ch.HairHue, ch.BeardStyle, ch.BeardHue

	if !fourSkills {
		old := uo.NewCreateCharacterOld()
		old.Character = *d
		return old, nil
	}
	d.FourthSkill = skills[3]
	return m, nil
}

// padSkills fills up with skills of no points. Servers refuse one named twice.
func padSkills(skills []uo.StartingSkill, n int) []uo.StartingSkill {
	skills = slices.Clone(skills)
	for id := uint8(0); len(skills) < n; id++ {
		if !slices.ContainsFunc(skills, func(s uo.StartingSkill) bool { return s.ID == id }) {
			skills = append(skills, uo.StartingSkill{ID: id})
		}
	}
	return skills
}
