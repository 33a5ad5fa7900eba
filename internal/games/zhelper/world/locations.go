package world

import "github.com/retrowire/retrowire/protocol/zhelper"

func (b *Board) inRace() bool { return b.state.extras[raceCell] != value{} }

// setLocation moves the pin of c's player, and notes a room as visited. A race has no such aid.
func (b *Board) setLocation(c *Client, at zhelper.Location) {
	p := c.player
	b.state.Locations[p.slot], p.locator = at, c
	if at.Area != zhelper.AreaDungeon || at.Map == zhelper.None || at.Room == zhelper.None || b.inRace() {
		return
	}
	if room := cellAt("visited", at.Map, at.Room, uint8(p.slot)); b.state.extras[room] == (value{}) {
		b.state.extras[room] = value{number: 1}
		b.showCell(room)
	}
}

func (b *Board) clearLocation(p *player) {
	b.state.Locations[p.slot], p.locator = zhelper.Nowhere(), nil
	b.showLocations()
}

// follow does for a follower what ZHelper does with a map request, a level and a location.
func (b *Board) follow(c *Client, s Sighting) {
	if b.inRace() {
		return
	}
	at := zhelper.Nowhere()
	at.Screen = s.Screen
	if d := s.Dungeon; d != (DungeonSighting{}) {
		at.Area, at.Map, at.Room = zhelper.AreaDungeon, b.mapOfSighting(d), d.Room
	} else if s.Screen != zhelper.None {
		at.Area = zhelper.AreaOverworld
	}
	b.setLocation(c, at.Normalized())
	b.showLocations()
}

// tellFollowers is for when race mode has changed, or the maps that the followers' pins
// were on have been replaced. It takes those pins away until their players next move.
func (b *Board) tellFollowers() {
	for c := range b.clients {
		if c.kind != followerClient {
			continue
		}
		c.tell(latestRace, News{Race: new(b.inRace())})
		if c.player.locator == c {
			b.clearLocation(c.player)
		}
	}
}

func (b *Board) sendPositions() {
	positions := zhelper.NewPlayerPositions()
	positions.Locations = b.state.Locations
	b.broadcast(latestPositions, positions)
	b.showLocations()
}

func (b *Board) showLocations() {
	if b.shownLocations != b.state.Locations {
		b.shownLocations = b.state.Locations
		b.show(latestPositions, News{Locations: b.locations()})
	}
}

func (b *Board) locations() []location {
	locations := make([]location, zhelper.MaxPlayers)
	for slot, l := range b.state.Locations {
		locations[slot] = location{l.Screen, uint8(l.Area), l.Map, l.Room}
	}
	return locations
}
