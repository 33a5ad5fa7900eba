package zhelper_test

import (
	"testing"

	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// An exchange sets one cell in a page, and then changes it from ZHelper.
type exchange struct {
	cell, pick, shown string
	sent              zhelper.Packet // what the pick is on the wire
	reply             zhelper.Packet
	replyShown        string
}

// Ann and Bob have the pages, and take turns. Cy has ZHelper, and slot 2.
var (
	mapExchanges = []exchange{
		{"screen/52", "Bomb shop", "D5 · Lake · Bomb shop", &zhelper.SetOverworldIcon{Screen: 0x34, Icon: 30},
			&zhelper.SetOverworldIcon{Screen: 52, Icon: 35}, "100 rupees"},
		{"screen/1", "My marker", "Bob's marker", &zhelper.SetOverworldMarker{Screen: 1, Slot: 1, Marked: true},
			&zhelper.SetOverworldMarker{Screen: 1, Slot: 2, Marked: true}, "Cy's marker"},
		{"screen/119", "Start", "· start", &zhelper.SetStartMarker{Screen: 119},
			&zhelper.SetOverworldIcon{Screen: 119, Icon: 21}, "Wood sword cave · start"},
		{"item/13", "Raft", "Raft", &zhelper.SetItemBox{Box: 13, Item: 8},
			&zhelper.SetItemBox{Box: 13, Item: 14}, "Wand"},
		{"hint/8", "Lake", "Lake", &zhelper.SetLocationHint{Hint: 8, Region: 7},
			&zhelper.SetLocationHint{Hint: 8, Region: 3}, "Desert"},
		{"room/0/59", "Compass", "room H4 · Compass", &zhelper.SetDungeonIcon{Room: 59, Icon: 7},
			&zhelper.SetDungeonIcon{Room: 59, Icon: 32}, "Stair 1"},
		{"room/0/9", "My marker", "Ann's marker", &zhelper.SetDungeonMarker{Room: 9, Marked: true},
			&zhelper.SetDungeonMarker{Room: 9, Slot: 2, Marked: true}, "Cy's marker"},
		{"room/0/60", "Start", "· start", &zhelper.SetStartMarker{Map: 1, Screen: 60},
			&zhelper.SetDungeonIcon{Room: 60, Icon: 1}, "Cleared · start"},
		{"horizontal_door/0/55", "Locked", "H7–H8 · Locked", &zhelper.SetHorizontalDoor{Door: 55, Icon: 10},
			&zhelper.SetHorizontalDoor{Door: 55, Icon: 3}, "Shutter"},
		{"vertical_door/0/9", "Bombable", "B2–C2 · Bombable", &zhelper.SetVerticalDoor{Door: 9, Icon: 11},
			&zhelper.SetVerticalDoor{Door: 9, Icon: 2}, "Passage"},
		{"number/0", "Level 4", "Level 4", &zhelper.SetDungeonNumber{Number: 4},
			&zhelper.SetDungeonNumber{Number: 6}, "Level 6"},
	}
	classicExchanges = []exchange{
		{"classic/3/127", "Zelda", "Zelda", &zhelper.SetClassicIcon{Map: 3, Screen: 127, Icon: 18},
			&zhelper.SetClassicIcon{Map: 3, Screen: 127, Icon: 16}, "Gannon"},
		{"classic/3/0", "My marker", "Ann's marker", &zhelper.SetClassicMarker{Map: 3, Marked: true},
			&zhelper.SetClassicMarker{Map: 3, Slot: 2, Marked: true}, "Cy's marker"},
	}
)

func TestTwoPagesAndZHelperShareEveryKindOfChange(t *testing.T) {
	inBothBrowsers(t, func(t *testing.T, s *site) {
		first, second := s.play("Ann"), s.play("Bob")
		cy := s.dial("Cy", 0x0000ff)
		run := func(exchanges []exchange) {
			for _, e := range exchanges {
				first.pick(e.cell, e.pick)
				second.shows(e.cell, e.shown)
				awaitBoard(t, cy, e.cell+" "+e.pick, func(b zhelper.Board) bool {
					with := b
					return with.Apply(e.sent) == nil && with == b
				})
				check(t, cy.Send(e.reply))
				first.shows(e.cell, e.replyShown)
				second.shows(e.cell, e.replyShown)
				first, second = second, first
			}
		}
		run(mapExchanges)

		browsertest.Eval[bool](first.Page, `(input => (input.value = "#ffa040", input.dispatchEvent(new Event("change"))))(
			document.querySelector("[data-color]"))`)
		awaitBoard(t, cy, "the colour", func(b zhelper.Board) bool { return b.DungeonColors[0] == 0x40a0ff })
		check(t, cy.SetDungeonColor(0, 0x80928318))
		check(t, cy.SetOverworldStart(0))
		check(t, cy.SetDungeonStart(0, 0))
		check(t, cy.SetLocation(zhelper.Location{Screen: 3, Area: zhelper.AreaDungeon, Map: 0, Room: 10}))
		check(t, cy.Send(&zhelper.SetAutoLevel{Map: 2, Level: 8}))
		for _, p := range []tab{first, second} {
			p.Wait(`document.querySelector("[data-color]").value === "#188392"`)
			p.shows("screen/0", "· start")
			p.shows("room/0/0", "· start")
			p.WaitFor(at("room/0/10") + ` [aria-label="Cy is here"]`)
			p.WaitFor(`[data-place="map/2"][aria-label="Open Level 8"]`)
			p.Press("Classic")
			p.Press("2nd quest 7–9")
		}
		run(classicExchanges)
		first.WaitFor(`.feed li[title="Cy: Gannon · 2nd quest 7–9, room H16"]`)
	})
}
