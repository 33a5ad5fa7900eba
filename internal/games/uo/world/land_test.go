package world

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/protocol/uo"
)

// doubleDoor has its leaves one tile south of the players' spot, and next to that on the east.
var doubleDoor = withStatics(
	terraintest.Tile{X: -1, Y: 1, Kind: terraintest.WestFrame},
	terraintest.Tile{X: 2, Y: 1, Kind: terraintest.EastFrame})

func (s *shard) itemAt(where Place) *item {
	s.t.Helper()
	for it := range s.itemsNear(where, 0) {
		return it
	}
	s.t.Fatalf("nothing lies at %v", where)
	return nil
}

func TestFramesThreeApartGetTwoDoorsThatBlockUntilOpened(t *testing.T) {
	s := newShard(t, doubleDoor)
	ann := s.join("Ann", at(0, 0))
	west, east := s.itemAt(at(0, 1)), s.itemAt(at(1, 1))
	want(t, "the graphics", [2]uint16{west.graphic, east.graphic}, [2]uint16{0x6a5, 0x6a7})
	ann.stride(uo.DirectionSouth, 1)
	ann.wantAnswer("MovementRejection")

	ann.request(&uo.TextCommand{Action: uo.TextActionOpenDoor})
	want(t, "the sound", last[*uo.SoundEffect](ann).Sound, 0xea)
	want(t, "the open leaves", [2]Place{west.at, east.at}, [2]Place{at(-1, 2), at(2, 2)})
	ann.stride(uo.DirectionSouth, 1)
	want(t, "her place", ann.Place, at(0, 1))

	s.wait(25 * time.Second)
	want(t, "the graphics while she stands in the way", [2]uint16{west.graphic, east.graphic}, [2]uint16{0x6a6, 0x6a7})
	ann.doubleClick(west.serial)
	ann.wantTold("in the way")
	ann.stride(uo.DirectionSouth, 1)
	s.wait(5 * time.Second)
	want(t, "the west leaf once she has gone", west.at, at(0, 1))
	ann.checkScreen()

	ann.stride(uo.DirectionSouth, 2)
	ann.doubleClick(west.serial)
	ann.wantTold("too far")
	want(t, "items on the disk that are doors",
		slices.ContainsFunc(inOrder(s.disk.items), func(r ItemRecord) bool { return r.Parent == 0 }), false)
}

func TestItemsBlockOrBearAStep(t *testing.T) {
	s := newShard(t, withStatics(), withTables(`
[items]
Box = { label = "box", graphic = 0x602 }
[decorations]
Step = { at = [65, 64, 0], graphic = 0x602 }`))
	ann := s.join("Ann", at(0, 0))
	s.lay("Box", 1, at(0, 1))
	ann.stride(uo.DirectionSouth, 1)
	want(t, "her place after a step at a loose box", ann.Place, at(0, 0))
	ann.stride(uo.DirectionEast, 1)
	want(t, "her height on a fixed one", ann.Z, 2)
}

func TestATwoWayTeleporterMovesAPlayerOnce(t *testing.T) {
	s := newShard(t, withTables(`
[teleporters]
Down = { from = [65, 64, 0], to = [6000, 500, 0] }
Up = { from = [6000, 500, 0], to = [65, 64, 0] }
[regions]
Cave = { area = [5900, 400, 200, 200], dungeon = true }`))
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(0, 1))
	ann.stride(uo.DirectionEast, 1)
	want(t, "her place", ann.Point, terrain.Point{X: 6000, Y: 500})
	want(t, "the light", last[*uo.GlobalLightLevel](ann).Level, 26)
	ann.checkScreen()
	bob.checkScreen()
	ann.stride(uo.DirectionEast, 1)
	ann.stride(uo.DirectionWest, 1)
	want(t, "her place after stepping back on", ann.Place, at(1, 0))
	bob.checkScreen()
}

func TestAMoongateLeadsToTheOthersFromBesideIt(t *testing.T) {
	s := newShard(t)
	britain := s.gates[1].Place
	beside := britain
	beside.X--
	ann := s.join("Ann", beside)
	ann.stride(uo.DirectionEast, 1)
	list := last[*uo.Gump](ann)
	if strings.Count(list.Layout, "{ radio ") != 9 || !slices.Contains(list.Lines, "Trinsic") {
		t.Fatalf("the list is %+v", list)
	}
	ann.stride(uo.DirectionEast, 5)
	ann.press(moongateGump, okButton, 5)
	want(t, "how far an answer from 5 tiles took her", ann.Distance(britain.Point), 5)

	ann.jump(beside)
	ann.press(moongateGump, okButton, 5)
	want(t, "her place after an answer to no question", ann.Place, beside)
	gate := s.itemAt(britain)
	for _, switches := range [][]uint32{nil, {9}, {1, 2}} {
		ann.doubleClick(gate.serial)
		ann.press(moongateGump, okButton, switches...)
		ann.wantTold("no destination")
	}
	ann.doubleClick(gate.serial)
	ann.press(moongateGump, okButton, 5)
	want(t, "where her client is put", [3]int{ann.X, ann.Y, int(last[*uo.MobileUpdate](ann).Z)}, [3]int{1828, 2948, -20})
	want(t, "lists on arrival", len(all[*uo.Gump](ann)), 0)

	s.do(ann.commitCrime)
	ann.doubleClick(s.itemAt(ann.Place).serial)
	ann.wantTold("criminal")
}

func TestADayTakesTwoHours(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	minutes := map[int]int{}
	for range 120 {
		s.wait(time.Minute)
		minutes[ann.light]++
	}
	wantBetween(t, "minutes of day", minutes[dayLight], 80, 82)
	wantBetween(t, "minutes of night", minutes[nightLight], 19, 21)
	want(t, "changes of the light", len(all[*uo.GlobalLightLevel](ann)), 24)
}

func TestWithoutMapFilesAClientIsNeverPutBelowItsGround(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", s.cities[0].Place)
	ann.request(&uo.Resynchronize{})
	want(t, "the height at the inn", last[*uo.MobileUpdate](ann).Z, 10)
	ann.stride(uo.DirectionSouth, 24)
	uphill := ann.Place
	ann.request(&uo.Resynchronize{})
	want(t, "the height after a resync", last[*uo.MobileUpdate](ann).Z, aboveAllGround)
	ann.request(&uo.MovementRequest{Sequence: 9})
	want(t, "the height after a rejection", last[*uo.MovementRejection](ann).Z, aboveAllGround)

	s.restart()
	c := &connection{t: t, version: modern, screen: newScreen(ann.serial), outbox: ann.conn.outbox}
	if _, err := s.Enter(int64(ann.serial), 0, c, Link{Version: modern}); err != nil {
		t.Fatal(err)
	}
	m := c.messages[0].(*uo.LoginConfirmation)
	want(t, "the place at the next login", [3]int{int(m.X), int(m.Y), int(m.Z)},
		[3]int{uphill.X, uphill.Y, aboveAllGround})
}

func TestHelpOffersAWayOut(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	for button, z := range map[uint32]int8{liftButton: aboveAllGround, lowerButton: 0} {
		ann.request(&uo.HelpRequest{})
		ann.press(helpGump, button)
		want(t, "the height", last[*uo.MobileUpdate](ann).Z, z)
	}
	ann.say("[stuck")
	ann.press(helpGump, rescueButton)
	want(t, "her place", ann.Place, s.cityNamed("Yew").Place)

	ann.jump(at(0, 0))
	ann.request(&uo.HelpRequest{})
	ann.press(helpGump, rescueButton)
	ann.wantTold("in a few minutes")
	ann.kill()
	ann.request(&uo.HelpRequest{})
	ann.press(helpGump, rescueButton)
	want(t, "a ghost's place", ann.Place, s.cityNamed("Yew").Place)
}

func TestAStartWithoutAMapLosesNeitherAPlaceNorWhatLiesThere(t *testing.T) {
	withTokuno := func(t testing.TB, c *Config) {
		withStatics()(t, c)
		c.Atlas[uo.MapTokuno] = c.Atlas[uo.MapFelucca]
	}
	s := newShard(t, withTokuno)
	abroad := Place{Map: uo.MapTokuno, Point: at(3, 4).Point}
	ann := s.join("Ann", abroad)
	apple := s.stow("Apple", 1, s.lay("Bag", 1, abroad))

	for range 2 {
		s.restart(func(_ testing.TB, c *Config) { c.Atlas = terrain.Level() })
		ann = ann.again()
		want(t, "her map without the files", ann.Map, uo.MapFelucca)
		ann.stride(uo.DirectionEast, 2)
	}
	s.restart(withTokuno)
	want(t, "her place with the files again", ann.again().Place, abroad)
	want(t, "the apple's place", s.items[apple.serial].root().at, abroad)
}

func TestACharacterInAWallEntersBesideIt(t *testing.T) {
	s := newShard(t, withStatics(wall(0, -1, 1)...))
	want(t, "how far she was moved", s.join("Ann", at(0, 0)).Distance(at(0, 0).Point), 1)
}
