// Package world holds the rules of an Ultima Online shard. It knows no socket and
// no disk, and takes its time and its random numbers from a scheduler.
//
// A world holds mobiles, which are the players' characters and the creatures, and
// items. Every item is in one place: on the ground, in a container or on a mobile.
//
// All that happens under one hold of the world's lock is an action. When the lock is
// released, what the action has changed of lasting things goes to the journal as one
// entry, so no crash can come between the two halves of a trade or a purchase.
package world

import (
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/internal/games/uo/world/path"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
)

// A Place is a point on one of the maps.
type Place = terrain.Place

// Config is what a [World] is made from.
type Config struct {
	Name    string // of the shard, for the greeting
	Atlas   terrain.Atlas
	Content *content.Content
	// GainRate multiplies how fast skills and stats rise.
	GainRate int
	Journal  Journal
	Sched    sched.Config
}

// A World is safe for concurrent use.
type World struct {
	config  Config
	kinds   kinds
	spells  []spell
	cities  []content.City // at the heights that the map gives them
	gates   []content.Gate // likewise, and only those on a map that is loaded
	started time.Time

	// mu guards the fields below, and every mobile, item and player. Whoever holds it waits for nothing.
	mu      actionLock
	sched   *sched.Scheduler
	facets  [len(terrain.Atlas{})]*facet
	mobiles map[uo.Serial]*mobile // the creatures, and every character whether it is played or not
	items   map[uo.Serial]*item
	serials Serials
	roster  roster
	players map[int64]*Player // by account
	unsaved []*mobile         // changed in ways that can wait for the periodic save
	decay   decayQueue
	action  action
	encoder Encoder
	viewers []*Player // room for showMove, so that a step in a crowd makes no list
	finder  path.Finder
}

// An actionLock is a mutex that ends the world's current action as it is released.
type actionLock struct {
	sync.Mutex
	world *World
}

func (l *actionLock) Unlock() {
	defer l.Mutex.Unlock()
	l.world.endAction()
}

// New builds a world from what was saved of it, and from content that has passed [CheckContent].
func New(config Config, saved *Records) *World {
	w := &World{
		config:  config,
		kinds:   findKinds(config.Content),
		spells:  knownSpells(),
		mobiles: make(map[uo.Serial]*mobile, len(saved.Characters)+len(saved.Creatures)),
		items:   make(map[uo.Serial]*item, len(saved.Items)),
		serials: saved.Serials,
		roster:  newRoster(),
		players: make(map[int64]*Player),
	}
	w.mu.world = w
	w.sched = sched.New(&w.mu, config.Sched)
	w.started = w.now()
	w.decay.timer = w.sched.NewTimer(w.decayDue)
	for number, m := range config.Atlas {
		if m != nil {
			w.facets[number] = newFacet(m)
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	w.settleCities()
	w.restore(saved)
	w.placeDoors()
	w.placeDecorations()
	w.placeGatesAndTeleporters()
	for _, plan := range config.Content.Spawners(config.Atlas) {
		w.facets[plan.Map].addDormant(w.newSpawner(plan))
	}
	return w
}

// Close stops the world's time. What has changed can still be saved.
func (w *World) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sched.Close()
}

func (w *World) now() time.Time { return w.sched.Now() }

// happens reports whether something with that chance, from 0 to 1, happens this time.
func (w *World) happens(chance float64) bool { return w.sched.Rand.Float64() < chance }

func (w *World) between(least, most int) int { return formula.Between(w.sched.Rand, least, most) }

func (w *World) roll(r content.Range) int { return w.between(r.Min, r.Max) }

func (w *World) betweenTimes(least, most time.Duration) time.Duration {
	return least + time.Duration(w.sched.Rand.Int64N(int64(max(most-least, 0))+1))
}

// within reports whether two places are on one map, and at most so many tiles apart.
func within(distance int, a, b Place) bool { return a.Map == b.Map && a.Distance(b.Point) <= distance }

// A refusal says why a request is not carried out, in a sentence for the player.
type refusal string

func (r refusal) Error() string { return string(r) }

// The refusals that many requests share.
const (
	errTooFar     refusal = "That is too far away."
	errOutOfSight refusal = "You cannot see that."
	errDead       refusal = "You cannot do that while you are dead."
	errNotYours   refusal = "That is not yours."
	errNotHere    refusal = "That does nothing on this shard."
)
