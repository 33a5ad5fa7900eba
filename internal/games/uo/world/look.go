package world

import (
	"slices"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A Look is how a character is drawn. A style is an item id, or 0 for none.
type Look struct {
	Race                  uo.Race
	Female                bool
	SkinHue               uint16
	HairStyle, HairHue    uint16
	BeardStyle, BeardHue  uint16
	ShirtHue, TrousersHue uint16
}

const (
	lastHue = 3000
	// partialHue colours only the grey parts of a picture, which on a body are skin.
	partialHue = 0x8000
)

// A span is the numbers from first to last.
type span struct{ first, last uint16 }

func (s span) has(n uint16) bool { return s.first <= n && n <= s.last }

// clamp replaces a hue outside the span by its first.
func (s span) clamp(hue uint16) uint16 {
	hue &^= partialHue
	if s.has(hue) {
		return hue
	}
	return s.first
}

var (
	anyHue = span{0, lastHue}
	dyes   = span{0, 1001}
)

// races has what each race can look like. Elves' colours are scattered over
// the whole table, and so are gargoyles' horns.
var races = map[uo.Race]struct {
	maleBody, maleGhost uint16 // The female ones are the next.
	skinHues, hairHues  span
	hair, beards        []span
	dressed             bool // whether human clothes fit
}{
	uo.RaceHuman: {
		maleBody: 400, maleGhost: 402, skinHues: span{1002, 1058}, hairHues: span{1102, 1149}, dressed: true,
		hair: []span{{0x203b, 0x203d}, {0x2044, 0x204a}}, beards: []span{{0x203e, 0x2041}, {0x204b, 0x204d}},
	},
	uo.RaceElf: {
		maleBody: 605, maleGhost: 607, skinHues: anyHue, hairHues: anyHue, dressed: true,
		hair: []span{{0x2fbf, 0x2fc2}, {0x2fcc, 0x2fd1}},
	},
	uo.RaceGargoyle: {
		maleBody: 666, maleGhost: 694, skinHues: span{0x6db, 0x6f3}, hairHues: anyHue,
		hair:   []span{{0x4258, 0x425f}, {0x4261, 0x4262}, {0x4273, 0x4275}, {0x42aa, 0x42ab}, {0x42b0, 0x42b1}},
		beards: []span{{0x42ad, 0x42b0}},
	},
}

// newLook replaces what no creation screen offers. Every client in sight has to
// draw the result, and any item at all could be passed off as hair.
func newLook(draft *uo.CharacterDraft, version wire.Version) Look {
	look := Look{Race: uo.Race(draft.RaceAndSex / 2), Female: draft.RaceAndSex%2 == 1}
	if !version.AtLeast(uo.VersionStygianAbyss) {
		look.Race++
	}
	if _, known := races[look.Race]; !known {
		look.Race = uo.RaceHuman
	}
	race := races[look.Race]
	look.SkinHue = race.skinHues.clamp(draft.SkinHue)
	look.ShirtHue, look.TrousersHue = dyes.clamp(draft.ShirtHue), dyes.clamp(draft.TrousersHue)
	if among(race.hair, draft.HairStyle) {
		look.HairStyle, look.HairHue = draft.HairStyle, race.hairHues.clamp(draft.HairHue)
	}
	if among(race.beards, draft.BeardStyle) && !look.Female {
		look.BeardStyle, look.BeardHue = draft.BeardStyle, race.hairHues.clamp(draft.BeardHue)
	}
	return look
}

func among(spans []span, n uint16) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.has(n) })
}

func (l *Look) body(dead bool) uint16 {
	body := races[l.Race].maleBody
	if dead {
		body = races[l.Race].maleGhost
	}
	if l.Female {
		body++
	}
	return body
}

func (l *Look) bodyHue() uint16 { return l.SkinHue | partialHue }
