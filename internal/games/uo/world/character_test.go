package world

import (
	"errors"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

func fighter(name string) *uo.CharacterDraft {
	return &uo.CharacterDraft{
		Name: name, Strength: 45, Dexterity: 35, Intelligence: 10,
		Skills: [3]uo.StartingSkill{{ID: 0, Points: 50}, {ID: 57, Points: 50}},
	}
}

func TestNames(t *testing.T) {
	w := newShard(t)
	for name, good := range map[string]bool{
		"Al": true, " Aldous Fenn ": true, "O'Neil": true, "St. John Jr.": true, "Anne-Zoë": true, "bot12": true,
		"Anns'": true, "A-": true, "Dash-": true,
		"": false, "A": false, "12": false, "Two  Spaces": false, "Dash--": false, "system": false,
		"<b>Bold": false, "Line\nBreak": false, "Ann\u00a0": true, "A\u00adnn": false, "Ann×2": false, "Ωmega": false,
	} {
		c, err := w.NewCharacter(fighter(name), 0, 0)
		if good && (err != nil || c.Name != strings.TrimSpace(name)) || !good && !errors.Is(err, ErrBadName) {
			t.Errorf("%q gave %q, %v", name, c.Name, err)
		}
	}
}

func TestStatsAndSkills(t *testing.T) {
	w := newShard(t)
	type draft = uo.CharacterDraft
	for i, c := range []struct {
		change func(*draft)
		want   string
	}{
		{func(d *draft) { d.Strength = 35 }, ""},
		{func(d *draft) { d.FourthSkill = uo.StartingSkill{ID: 3, Points: 20} }, ""},
		{func(d *draft) { d.Skills[2].ID = 255 }, ""},
		{func(d *draft) {
			d.Skills = [3]uo.StartingSkill{{ID: 1, Points: 30}, {ID: 2, Points: 30}, {ID: 3, Points: 30}}
		}, ""},
		{func(d *draft) { d.Strength = 46 }, "stats"},
		{func(d *draft) { d.Strength, d.Dexterity = 61, 19 }, "stats"},
		{func(d *draft) { d.Strength, d.Intelligence = 46, 9 }, "stats"},
		{func(d *draft) { d.Strength, d.Dexterity = 168, 168 }, "stats"}, // 90, in a byte
		{func(d *draft) { d.FourthSkill = uo.StartingSkill{ID: 3, Points: 21} }, "121 points"},
		{func(d *draft) { d.FourthSkill = uo.StartingSkill{ID: 57, Points: 20} }, "twice"},
		{func(d *draft) { d.Skills[0].ID = 58 }, "no skill 58"},
		{func(d *draft) { d.Skills[0].Points = 70 }, "the most is 50"},
	} {
		d := fighter("Ann")
		c.change(d)
		_, err := w.NewCharacter(d, 0, 0)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}

func TestRaceAndSexFollowTheVersion(t *testing.T) {
	for major, bodies := range map[uint16][]uint16{
		6: {400, 401, 605, 606},
		7: {400, 401, 400, 401, 605, 606, 666, 667, 400},
	} {
		for number, want := range bodies {
			look := newLook(&uo.CharacterDraft{RaceAndSex: uint8(number)}, wire.NewVersion(major, 0, 0, 0))
			if look.body(false) != want {
				t.Errorf("%d from version %d has body %d", number, major, look.body(false))
			}
		}
	}
}

func TestALookKeepsOnlyWhatItsRaceCanHave(t *testing.T) {
	draft := uo.CharacterDraft{
		SkinHue: 0x83f0, HairStyle: 0x203c, HairHue: 1149, BeardStyle: 0x203e, BeardHue: 1, ShirtHue: 1001,
		TrousersHue: 1002,
	}
	for raceAndSex, want := range map[uint8]Look{
		2: {
			Race: uo.RaceHuman, SkinHue: 0x3f0, HairStyle: 0x203c, HairHue: 1149, BeardStyle: 0x203e, BeardHue: 1102,
			ShirtHue: 1001,
		},
		3: {Race: uo.RaceHuman, Female: true, SkinHue: 0x3f0, HairStyle: 0x203c, HairHue: 1149, ShirtHue: 1001},
		6: {Race: uo.RaceGargoyle, SkinHue: 0x6db, ShirtHue: 1001},
	} {
		draft.RaceAndSex = raceAndSex
		if got := newLook(&draft, 0); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

// ClassicUO before 7.0.13 offers the fourth city, draws each by its position, and answers with its index.
func TestAnOldClientStartsInBritainAndDrawsTheCitiesInTheirPlaces(t *testing.T) {
	w := newShard(t)
	var drawn []string
	for _, city := range w.Cities(classic) {
		drawn = append(drawn, city.Name)
		draft := fighter("Ann")
		draft.City = uint16(city.Index)
		c, _ := w.NewCharacter(draft, modern, classic)
		want(t, "the start in "+city.Name, c.Place, w.cityNamed(city.Name).Place)
	}
	want(t, "the list", strings.Join(drawn, ", "),
		"Yew, Minoc, Britain, Britain, Trinsic, Moonglow, Jhelom, Skara Brae, Vesper")
}
