package world

import (
	"net/netip"
	"testing"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

func (b *testBoard) follower(name string) *tab {
	p := &tab{t: b.t}
	p.Client = b.ConnectFollower(p, netip.MustParseAddr(local), Welcome{Editable: true})
	p.join(name)
	return p
}

var teal = [4]uint8{0x2c, 0x1c, 0x0c, 0x12}

// enter reports a room of a teal dungeon, and returns the map that the player's pin is then on.
func (p *tab) enter(level, room uint8) uint8 {
	dungeon := DungeonSighting{Palette: teal, Start: 59, Level: level, Room: room}
	check(p.t, p.Request(Request{Sighting: &Sighting{Screen: 0x37, Dungeon: dungeon}}))
	return p.board.state.Locations[p.slot()].Map
}

func TestAFollowerOpensTheMapThatZHelperWouldAndLeavesATrail(t *testing.T) {
	b := newTestBoard(t)
	page, program, follower := b.play("Link"), b.zhelper("Zelda"), b.follower("Link")
	follower.enter(3, 59)
	follower.enter(3, 51)
	page.wantProgress(cellValues{"visited/0/59": one, "visited/0/51": one})
	if at := page.news.Locations[0]; at != (location{Screen: 0x37, Area: 2, Map: 0, Room: 51}) {
		t.Errorf("the page shows the pin at %+v", at)
	}
	if c := &program.copy; c.AutoLevels[0] != 3 || c.DungeonColors[0] != 0x928318 || c.DungeonStarts[0] != 59 {
		t.Errorf("ZHelper has level %d, colour %x and start %d", c.AutoLevels[0], c.DungeonColors[0], c.DungeonStarts[0])
	}
	check(t, program.Handle(&zhelper.DungeonMapRequest{Palette: teal, Start: 59}))
	if answer := program.received[len(program.received)-1].(*zhelper.DungeonMapResponse); answer.Map != 0 {
		t.Errorf("ZHelper was given map %d", answer.Map)
	}

	follower.Leave()
	if at := page.news.Locations[0]; at.Screen != zhelper.None || b.PlayerCount() != 2 {
		t.Errorf("without its follower, the pin is at %+v", at)
	}
}

func TestLevelsThatLookAlikeGetMapsOfTheirOwn(t *testing.T) {
	b := newTestBoard(t)
	page, follower := b.play("Link"), b.follower("Link")
	page.mark("number/0", value{number: 8})
	page.mark("number/6", value{number: 4})
	for _, step := range []struct{ level, wantMap uint8 }{{5, 1}, {7, 2}, {5, 1}, {4, 6}} {
		if got := follower.enter(step.level, 59); got != step.wantMap {
			t.Errorf("level %d is on map %d, want %d", step.level, got, step.wantMap)
		}
	}
}

func TestNobodyIsFollowedInARace(t *testing.T) {
	b := newTestBoard(t)
	page, follower := b.play("Link"), b.follower("Link")
	follower.enter(1, 59)
	page.mark(raceCell, one)
	if dungeon := follower.enter(2, 60); dungeon != zhelper.None || b.state.hasKey(1) || !*follower.news.Race {
		t.Errorf("the pin is on map %d, a map was opened, or the follower was not told", dungeon)
	}
	at := zhelper.Location{Area: zhelper.AreaDungeon, Room: 1}
	check(t, b.zhelper("Link").Handle(&zhelper.SetPlayerLocation{Location: at}))
	page.wantProgress(cellValues{"visited/0/59": one})

	page.mark(raceCell, value{})
	if dungeon := follower.enter(2, 60); dungeon != 1 || *follower.news.Race {
		t.Errorf("after the race, the pin is on map %d", dungeon)
	}
}
