package world

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	// dormantSide is the side of the areas by which spawners wait for their first player.
	dormantSide = 4 * sectorSide
	// spawnTries is how many random tiles a spawner tries before its own.
	spawnTries = 10
	// An admin's spawner replaces what it has lost after a time between these.
	minAdminSpawnDelay, maxAdminSpawnDelay = 30 * time.Second, time.Minute
)

// A spawner keeps a part of a map stocked. It makes nothing until a player first comes near, and
// then fills up at once. From there on it has a timer only while something of its own is missing.
type spawner struct {
	world   *World
	plan    *content.Spawner
	spawned []spawn
	timer   *sched.Timer
	started bool
	removed bool
}

// A spawn is a creature or an item that a spawner has in the world.
type spawn struct {
	serial uo.Serial
	entry  *content.SpawnEntry
}

// spawnedBy is the mechanism of an item that lies as its spawner left it. Such an item is not saved, and does not decay.
type spawnedBy struct{ spawner *spawner }

// leaveSpawner makes a spawned item an ordinary one, and reports whether it was spawned.
func (it *item) leaveSpawner() bool {
	origin, spawned := it.mechanism.(spawnedBy)
	if spawned {
		it.mechanism, it.transient = nil, false
		origin.spawner.lose(it.serial)
	}
	return spawned
}

func (w *World) newSpawner(plan *content.Spawner) *spawner { return &spawner{world: w, plan: plan} }

// addDormant lists a spawner in each area from which a player could soon see what it makes.
func (f *facet) addDormant(s *spawner) {
	const margin = wakeDistance * sectorSide
	b := s.plan.Bounds
	for x := max(b.X-margin, 0) / dormantSide; x <= min(b.X+b.Width+margin, f.Width)/dormantSide; x++ {
		for y := max(b.Y-margin, 0) / dormantSide; y <= min(b.Y+b.Height+margin, f.Height)/dormantSide; y++ {
			f.dormant[tile{x, y}] = append(f.dormant[tile{x, y}], s)
		}
	}
}

func (w *World) wakeSpawners(near Place) {
	f, area := w.facets[near.Map], tile{near.X / dormantSide, near.Y / dormantSide}
	for _, s := range f.dormant[area] {
		s.start()
	}
	delete(f.dormant, area)
}

func (s *spawner) start() {
	if s.started || s.removed {
		return
	}
	s.started = true
	for range s.plan.Count {
		if !s.spawnOne() {
			return
		}
	}
	s.replenish()
}

// lose notes that a creature has died or an item was taken.
func (s *spawner) lose(serial uo.Serial) {
	s.spawned = slices.DeleteFunc(s.spawned, func(sp spawn) bool { return sp.serial == serial })
	s.replenish()
}

func (s *spawner) replenish() {
	if s.removed || s.timer.Pending() || len(s.spawned) >= s.plan.Count {
		return
	}
	s.timer = s.world.sched.After(s.world.betweenTimes(s.plan.MinDelay, s.plan.MaxDelay), func() {
		if s.spawnOne() {
			s.replenish()
		}
	})
}

// spawnOne reports false if every entry is at its limit. If it finds no place it makes nothing, and is worth
// calling again.
func (s *spawner) spawnOne() bool {
	w, entry := s.world, s.pickEntry()
	if entry == nil {
		return false
	}
	at, ok := s.pickPlace(entry.Creature != nil && entry.Creature.Swims)
	if !ok {
		return true
	}
	if entry.Item != nil {
		it := w.newItem(entry.Item, 1)
		it.transient = true
		w.hideTreasure(it)
		w.putOnGround(it, at)
		it.mechanism = spawnedBy{s} // Only now, since any change takes it from its spawner.
		s.spawned = append(s.spawned, spawn{it.serial, entry})
		return true
	}
	m := w.newCreature(w.newCreatureSerial(), entry.Creature)
	m.settleAt(at)
	m.creature.spawner, m.creature.home, m.creature.roaming = s, s.plan.Point, s.plan.WalkingRange
	s.spawned = append(s.spawned, spawn{m.serial, entry})
	return true
}

// pickEntry draws by probability among the entries that are under their limits.
func (s *spawner) pickEntry() (picked *content.SpawnEntry) {
	total := 0
	for i := range s.plan.Entries {
		entry, count := &s.plan.Entries[i], 0
		for _, sp := range s.spawned {
			if sp.entry == entry {
				count++
			}
		}
		if count < entry.MaxCount {
			total += entry.Probability
			if s.world.between(1, total) <= entry.Probability {
				picked = entry
			}
		}
	}
	return picked
}

func (s *spawner) pickPlace(afloat bool) (Place, bool) {
	w, b, f := s.world, s.plan.Bounds, s.world.facets[s.plan.Map]
	settle, settleAtHome := f.scene.SettleLow, f.scene.Settle
	if afloat {
		settle, settleAtHome = f.Float, f.Float
	}
	for range spawnTries {
		x, y := w.between(b.X, b.X+max(b.Width, 1)-1), w.between(b.Y, b.Y+max(b.Height, 1)-1)
		point, ok := settle(terrain.Point{X: x, Y: y, Z: s.plan.Z})
		if at := (Place{Map: s.plan.Map, Point: point}); ok && !w.occupied(at) {
			return at, true
		}
	}
	point, ok := settleAtHome(s.plan.Point)
	return Place{Map: s.plan.Map, Point: point}, ok
}

// attachSpawner gives an admin's spawner, which is saved as an item, its mechanism. It
// returns nil if the content has no such creature or item now.
func (w *World) attachSpawner(it *item) *spawner {
	order := it.detail().Spawner
	entry := content.SpawnEntry{Creature: w.config.Content.Creature(order.Kind), MaxCount: order.Count, Probability: 1}
	if entry.Creature == nil {
		entry.Item = w.config.Content.Item(order.Kind)
	}
	if entry.Creature == nil && entry.Item == nil {
		return nil
	}
	s := w.newSpawner(&content.Spawner{
		Place: it.at, Count: order.Count, MinDelay: minAdminSpawnDelay, MaxDelay: maxAdminSpawnDelay,
		Bounds: terrain.Square(it.at.Point, order.Radius), WalkingRange: order.Radius,
		Entries: []content.SpawnEntry{entry},
	})
	it.mechanism = s
	return s
}

// remove ends a spawner, with all that it still has in the world.
func (s *spawner) remove() {
	s.removed = true
	s.timer.Stop()
	for _, sp := range slices.Clone(s.spawned) {
		if sp.entry.Item != nil {
			s.world.destroy(s.world.items[sp.serial])
		} else {
			s.world.mobiles[sp.serial].delete()
		}
	}
}
