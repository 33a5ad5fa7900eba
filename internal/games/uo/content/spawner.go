package content

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// A Spawner keeps a part of a map stocked with creatures, or with items on the ground.
type Spawner struct {
	terrain.Place
	Count              int // the most that it has in the world at once
	MinDelay, MaxDelay time.Duration
	Bounds             terrain.Rect // where they appear
	WalkingRange       int          // how far a creature may wander before it turns home
	Entries            []SpawnEntry // never empty
}

// A SpawnEntry is one thing that a spawner can make. It has either a Creature or an Item.
type SpawnEntry struct {
	Creature    *Creature
	Item        *Item
	MaxCount    int
	Probability int // its weight among the entries, which is 1 or more
}

// Spawners lists the spawners of the maps in the atlas. Unless the operator has
// ModernUO's, they include the townsfolk of each city and the creatures of the wilds.
func (c *Content) Spawners(atlas terrain.Atlas) []*Spawner {
	spawners := slices.Clone(c.spawners)
	if c.imported == nil || c.imported.spawners == 0 {
		felucca := atlas[uo.MapFelucca]
		spawners = slices.Concat(spawners, c.townSpawners(felucca), c.wildSpawners(felucca))
	}
	return slices.DeleteFunc(spawners, func(s *Spawner) bool { return s.Count == 0 || !atlas.Contains(s.Place) })
}

// A resident is a townsperson whom every city has.
type resident struct {
	creature *Creature
	dx, dy   int // from where new characters start
}

// residentRange is how far from their places townsfolk appear and wander.
const residentRange = 2

// placeIn moves the resident's place toward the inn until one can stand there, so
// that no city lacks a trade because its map has a canal or a wall in that spot.
func (r *resident) placeIn(city *City, scene *terrain.Scene) terrain.Place {
	at, steps := city.Place, max(r.dx, -r.dx, r.dy, -r.dy)
	for step := steps; step > 0; step-- {
		at.X, at.Y = city.X+r.dx*step/steps, city.Y+r.dy*step/steps
		if _, ok := scene.SettleLow(at.Point); ok {
			return at
		}
	}
	return city.Place
}

func (c *Content) townSpawners(felucca *terrain.Map) []*Spawner {
	var spawners []*Spawner
	scene := terrain.NewScene(felucca, nil)
	for _, city := range c.Cities {
		for _, r := range c.townsfolk {
			at := r.placeIn(city, scene)
			spawners = append(spawners, &Spawner{
				Place: at, Count: 1, MinDelay: 10 * time.Second, MaxDelay: 20 * time.Second,
				Bounds: terrain.Square(at.Point, residentRange), WalkingRange: residentRange,
				Entries: []SpawnEntry{{Creature: r.creature, MaxCount: 1, Probability: 1}},
			})
		}
	}
	return spawners
}

// A wildBand is what lives at some distance from the nearest city or gate, and beyond.
type wildBand struct {
	distance int
	count    int
	entries  []SpawnEntry
}

const (
	// wildSide is the side of the square that one wild spawner stocks.
	wildSide         = 48
	wildWalkingRange = wildSide / 2
	// safeDistance keeps a hostile creature at the edge of its square from seeing into a city.
	safeDistance = 30
	// mainlandWidth is where Felucca's open land ends. The dungeons lie east of it.
	mainlandWidth = 5120
)

// wildSpawners gives a spawner to each square of the mainland in whose middle one can stand.
func (c *Content) wildSpawners(felucca *terrain.Map) []*Spawner {
	bands := slices.SortedStableFunc(slices.Values(c.wilds), func(a, b *wildBand) int {
		return cmp.Compare(b.distance, a.distance)
	})
	havens := c.havens()
	var spawners []*Spawner
	for x := 0; x+wildSide <= min(felucca.Width, mainlandWidth); x += wildSide {
		for y := 0; y+wildSide <= felucca.Height; y += wildSide {
			middle, ok := felucca.Ground(x+wildSide/2, y+wildSide/2)
			square := terrain.Rect{X: x, Y: y, Width: wildSide, Height: wildSide}
			distance := mainlandWidth
			for _, haven := range havens {
				distance = min(distance, square.Distance(haven))
			}
			band := slices.IndexFunc(bands, func(b *wildBand) bool { return b.distance <= distance })
			if !ok || band < 0 {
				continue
			}
			spawners = append(spawners, &Spawner{
				Place: terrain.Place{Map: uo.MapFelucca, Point: middle},
				Count: bands[band].count, MinDelay: time.Minute, MaxDelay: 3 * time.Minute,
				Bounds: square, WalkingRange: wildWalkingRange, Entries: bands[band].entries,
			})
		}
	}
	return spawners
}

// havens lists the parts of Felucca that hostile creatures are kept away from.
func (c *Content) havens() []terrain.Rect {
	var areas []terrain.Rect
	for _, region := range c.Regions {
		if region.Guarded && region.Map == uo.MapFelucca {
			areas = append(areas, region.Areas...)
		}
	}
	return areas
}

const (
	mostSpawned    = 1000
	mostSpawnRange = 1000
)

func (l *loader) readSpawner(r row, s *Spawner) {
	radius := s.Bounds.Width / 2
	if s.Entries == nil {
		radius = 5
		*s = Spawner{Count: 1, MinDelay: 5 * time.Minute, MaxDelay: 10 * time.Minute, WalkingRange: 10}
	}
	r.place("at", "map", &s.Place)
	integer(r, "count", &s.Count, 0, mostSpawned)
	integer(r, "range", &radius, 0, mostSpawnRange)
	s.Bounds = terrain.Square(s.Point, radius)
	integer(r, "walking_range", &s.WalkingRange, 0, mostSpawnRange)
	var seconds Range
	if r.span("delay", &seconds, 7*24*60*60) {
		r.require(seconds.Min > 0, "its delay is 1 second or more")
		s.MinDelay, s.MaxDelay = time.Duration(seconds.Min)*time.Second, time.Duration(seconds.Max)*time.Second
	}
	l.readSpawnEntries(r, &s.Entries)
}

// readSpawnEntries gives each name the same chance, so a name that is listed twice comes twice as often.
func (l *loader) readSpawnEntries(r row, entries *[]SpawnEntry) {
	creatures, hasCreatures := lookUpAll(r, "creatures", "creature", l.creatures)
	items, hasItems := lookUpAll(r, "items", "item", l.items)
	if hasCreatures || hasItems {
		*entries = nil
	}
	for _, creature := range creatures {
		*entries = append(*entries, SpawnEntry{Creature: creature, MaxCount: mostSpawned, Probability: 1})
	}
	for _, item := range items {
		*entries = append(*entries, SpawnEntry{Item: item, MaxCount: mostSpawned, Probability: 1})
	}
	r.require(len(*entries) > 0, "it needs creatures or items")
}

func (l *loader) readResident(r row, person *resident) {
	if creature := lookUp(r, "creature", "creature", l.creatures); creature != nil {
		person.creature = creature
	}
	if offset, ok := r.integers("offset", 2, -100, 100); ok {
		person.dx, person.dy = offset[0], offset[1]
	}
	r.require(person.creature != nil, "it needs a creature")
}

func (l *loader) readWildBand(r row, band *wildBand) {
	integer(r, "distance", &band.distance, 0, mainlandWidth)
	integer(r, "count", &band.count, 0, mostSpawned)
	l.readSpawnEntries(r, &band.entries)
	l.checkLast(func() {
		for _, entry := range band.entries {
			if entry.Creature != nil && entry.Creature.Hostile {
				r.require(band.distance >= safeDistance, entry.Creature.Name+" is hostile, so the distance must be 30 or more")
			}
		}
	})
}
