package content

import (
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// A City is a town of Felucca at whose inn a character can start.
type City struct {
	Name, Inn   string
	Description uo.Cliloc
	terrain.Place
	Area terrain.Rect
}

// A Gate is a public moongate, which leads to all the others.
type Gate struct {
	Name   string
	Cliloc uo.Cliloc // its name in the client's language; 0 if it has none
	terrain.Place
}

// A Teleporter moves whoever steps onto its tile.
type Teleporter struct{ From, To terrain.Place }

// A Decoration is an item that never moves, such as a chair, a sign or an ankh.
type Decoration struct {
	terrain.Place
	Graphic, Hue uint16
	// Label or Cliloc is what a click on it shows. With neither, it is its graphic's name.
	Label  string
	Cliloc uo.Cliloc
}

// A Region is a part of a map with rules of its own.
type Region struct {
	Name    string
	Map     uo.Map
	Areas   []terrain.Rect
	Guarded bool
	Dungeon bool
}

// Contains reports whether the place is in the region, at any height.
func (r *Region) Contains(p terrain.Place) bool {
	return r.Map == p.Map && slices.ContainsFunc(r.Areas, func(area terrain.Rect) bool { return area.Contains(p.X, p.Y) })
}

// gateGuardRange is how far the guards' protection reaches round a moongate.
const gateGuardRange = 6

func (g *Gate) area() terrain.Rect { return terrain.Square(g.Point, gateGuardRange) }

// guardCitiesAndGates adds the regions that a world has without ModernUO's.
func (c *Content) guardCitiesAndGates() {
	guard := func(name string, m uo.Map, area terrain.Rect) {
		c.Regions = append(c.Regions, &Region{Name: name, Map: m, Areas: []terrain.Rect{area}, Guarded: true})
	}
	for _, city := range c.Cities {
		guard(city.Name, city.Map, city.Area)
	}
	for _, gate := range c.Gates {
		guard(gate.Name+" moongate", gate.Map, gate.area())
	}
}

func readCity(r row, c *City) {
	r.text("inn", &c.Inn)
	integer(r, "description", &c.Description, 0, mostCliloc)
	r.point("at", &c.Point)
	r.rect("area", &c.Area)
	r.require(c.Area.Contains(c.X, c.Y), "it needs a point `at` that lies in its `area`")
	r.require(fitsCityList(c.Name) && fitsCityList(c.Inn), "a city and its inn have names of up to 30 Latin-1 characters")
}

func fitsCityList(name string) bool {
	letters := []rune(name)
	return len(letters) <= 30 && !slices.ContainsFunc(letters, func(r rune) bool { return r > 0xff })
}

func readGate(r row, g *Gate) {
	integer(r, "cliloc", &g.Cliloc, 0, mostCliloc)
	r.place("at", "map", &g.Place)
}

func readTeleporter(r row, t *Teleporter) {
	r.place("from", "map", &t.From)
	t.To.Map = t.From.Map
	r.place("to", "to_map", &t.To)
}

func readDecoration(r row, d *Decoration) {
	r.place("at", "map", &d.Place)
	integer(r, "graphic", &d.Graphic, 1, 0xffff)
	integer(r, "hue", &d.Hue, 0, 0xffff)
	r.text("label", &d.Label)
	integer(r, "cliloc", &d.Cliloc, 0, mostCliloc)
	r.require(d.Graphic != 0, "it needs a graphic")
}

func readRegion(r row, region *Region) {
	choice(r, "map", &region.Map, mapNames)
	var area terrain.Rect
	if r.rect("area", &area) {
		region.Areas = []terrain.Rect{area}
	}
	r.boolean("guarded", &region.Guarded)
	r.boolean("dungeon", &region.Dungeon)
	r.require(region.Areas != nil, "it needs an area")
}

const mostCliloc = 1<<31 - 1

// mapNames holds the name of each map by its number.
var mapNames = func() (names []string) {
	for number := range len(terrain.Atlas{}) {
		names = append(names, terrain.MapName(number))
	}
	return names
}()
