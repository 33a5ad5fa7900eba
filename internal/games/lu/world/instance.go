package world

import (
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// emptyLife is how long an instance is kept after its last player has left. It sleeps
// meanwhile: nothing in it repeats unless a player is near.
const emptyLife = 5 * time.Minute

// Where the ids of what is never stored begin. Those of characters and items are below
// the first, and those of placed objects below the second.
const (
	transientIDs lu.ObjectID = 0x1100_0000_0000_0000
	spawnedIDs               = placedIDs + 1<<40
)

// An instance is one copy of a zone, with its own objects and the players who can meet in it.
type instance struct {
	world   *World
	zone    *zone
	id      lu.Zone
	journal Journal
	seats   int // that are taken; World.mu guards it

	mu          sync.Mutex
	timers      *sched.Scheduler
	end         *sched.Timer
	transaction *transaction // the one under way, if any
	lastID      lu.ObjectID  // the counter in transient and spawned ids

	players []*Player // all who have a seat
	present []*Player // those who have loaded the zone, in the order in which they did
	asker   *Player   // whose request is being handled, if anyone's

	constructed lu.ReplicaConstruction // reused for each object that comes into sight, since it is large

	moves moveBatcher

	control    *object // nil until the instance is populated
	objects    map[lu.ObjectID]*object
	networkIDs networkIDs
	grid       geometry.Grid[*object] // what is shown or woken by a player who comes near
	groups     map[string][]*object
	volumes    []volume
	landmarks  []*object // launchpads and build borders
	spawners   []spawner // in the order of the zone's
	placed     []*spawner
	stocks     map[lu.LOT][]lu.StockItem
	toggled    map[*level.Trigger]bool // the triggers that are not as they were at the start
	triggerRun triggerRun

	objectUpdate lu.ReplicaSerialization // reused for each update, since it is large
}

func newInstance(w *World, z *zone, number uint16, config sched.Config) *instance {
	in := &instance{world: w, zone: z, id: lu.Zone{Map: z.id, Instance: number}, journal: w.config.Journal}
	in.timers = sched.New(&in.mu, config)
	in.end = in.timers.NewTimer(func() {
		if w.forget(in) {
			in.timers.Close()
		}
	})
	return in
}

func (in *instance) locked(work func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	work()
}

// populate makes the instance's objects, when its first player comes.
func (in *instance) populate() {
	z := in.zone
	in.moves = newMoveBatcher(in)
	in.objects = make(map[lu.ObjectID]*object, len(z.fixtures)+len(z.spawners))
	in.groups, in.stocks = make(map[string][]*object), make(map[lu.LOT][]lu.StockItem)
	in.toggled = make(map[*level.Trigger]bool)
	in.spawners = make([]spawner, len(z.spawners))
	for i := range z.spawners {
		in.spawners[i] = spawner{spawnerPlan: &z.spawners[i], active: z.spawners[i].activeAtStart}
	}

	in.control = in.add(&object{template: z.control, id: zoneControlID})
	fixtures := make([]object, len(z.fixtures))
	for i, t := range z.fixtures {
		fixtures[i] = object{template: t, id: t.levelID}
		in.register(&fixtures[i])
	}
	for i := range in.spawners {
		in.fill(&in.spawners[i])
	}
	for i := range fixtures { // They start last, since their triggers may name any group.
		in.start(&fixtures[i])
	}
	in.syncPlaced()
}

// newTransientID returns an id for a drop, a trade or the like.
func (in *instance) newTransientID() lu.ObjectID {
	in.lastID++
	return transientIDs + in.lastID
}

func (in *instance) newObjectID() lu.ObjectID {
	in.lastID++
	return spawnedIDs + in.lastID
}

// player returns the one with the id, or nil unless they can be seen here.
func (in *instance) player(id lu.ObjectID) *Player {
	found, _ := find(in.present, func(p *Player) bool { return p.ID == id })
	return found
}

func (in *instance) encode(m wire.Message) []byte { return Encode(m, in.world.log) }

// broadcast sends a message to all who are here but one, who may be nil.
func (in *instance) broadcast(m wire.Message, except *Player) {
	packet := in.encode(m)
	for _, p := range in.present {
		if p != except {
			p.sendShared(packet)
		}
	}
}

// between returns a random number from least to most.
func (in *instance) between(least, most int32) int32 {
	return least + int32(in.timers.Rand.Int64N(max(int64(most)-int64(least), 0)+1))
}

// replaces draws by weight from candidates that come one at a time. It reports whether this one
// takes the place of the one drawn so far, and adds its weight to the total.
func (in *instance) replaces(total *int64, weight int32) bool {
	*total += int64(max(weight, 1))
	return in.timers.Rand.Int64N(*total) < int64(max(weight, 1))
}

// seconds converts a time from the game's files, and keeps it within a day.
func seconds(n float32) time.Duration {
	return time.Duration(float64(min(max(n, 0), 86_400)) * float64(time.Second))
}
