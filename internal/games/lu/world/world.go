// Package world holds the rules of LEGO Universe's zones. It has no socket, no SQL and no
// clock of its own: it is given a [Journal], a [Client] for each player, and the time.
//
// Each instance of a zone has one lock and one scheduler, and a [Player] is one visit to
// one instance. So a rule never needs a second instance's lock. [World.mu] guards only the
// list of instances and what admins have placed, and is taken after an instance's lock.
package world

import (
	"cmp"
	"log/slog"
	"math"
	"slices"
	"sync"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Limits are what the operator may tune.
type Limits struct {
	InstanceSize int // players
	MaxText      int // UTF-16 units that one player may have kept, or passed on
	MaxFlags     int // of one character
	MaxObjects   int // that admins may place in one map
}

// DefaultLimits returns the limits that the manual describes.
func DefaultLimits() Limits {
	return Limits{InstanceSize: 50, MaxText: 4096, MaxFlags: 10_000, MaxObjects: 1000}
}

// Config is what a [World] is made from.
type Config struct {
	Limits
	// Files is the game's database, or nil if the operator has named none.
	Files *cdclient.Database
	// LoadZone reads a map's level. It is called once for each map that the database gives
	// a file, when that is first needed, and with no lock held.
	LoadZone func(mapID uint16) (*level.Zone, error)
	Placed   []PlacedObject // oldest first
	// Company has the teams and the mailboxes. If it is nil, nobody has either.
	Company *company.Manager
	Journal Journal
	Sched   sched.Config
	// Load tells how busy the server is with sending, where 1 is too busy to send each move at once.
	// If it is nil, the server always is.
	Load func() float64
}

// A World is all the zones of one server. It is safe for concurrent use.
type World struct {
	config      Config
	log         *slog.Logger
	files       *cdclient.Database // empty if there is none
	company     *company.Manager
	skills      *skill.Trees
	tasks       taskIndex
	scripts     scriptTable
	playersFoes []int32 // the factions that players can attack
	handlers    map[string]handler
	zones       map[uint16]func() *zone // each loads its zone on the first call

	mu        sync.Mutex
	instances map[uint16][]*instance    // by map, in the order of their numbers
	placed    map[uint16][]PlacedObject // by map; each slice is replaced, never changed
	lastPlace int64                     // the highest number of a placed object
	started   uint64                    // how many instances there have been
}

// New returns a world in which no instance runs yet.
func New(config Config) *World {
	w := &World{
		config: config, log: config.Sched.Log, files: config.Files, scripts: newScriptTable(),
		handlers:  newHandlerTable(),
		zones:     make(map[uint16]func() *zone),
		instances: make(map[uint16][]*instance),
		placed:    make(map[uint16][]PlacedObject),
	}
	w.company = cmp.Or(config.Company, company.NewManager(company.Stored{}, nil))
	if w.files == nil {
		w.files = cdclient.New(cdclient.Tables{}, nil)
	}
	w.skills, w.tasks = skill.NewTrees(w.files), newTaskIndex(w.files)
	w.playersFoes = w.files.Enemies(playerFaction)
	add := func(id uint16) { w.zones[id] = sync.OnceValue(func() *zone { return w.loadZone(id) }) }
	for id := range knownMaps {
		add(id)
	}
	for _, row := range w.files.Zones() {
		if row.Map > 0 && row.Map <= math.MaxUint16 && row.File != "" {
			add(uint16(row.Map))
		}
	}
	w.restorePlaced(config.Placed)
	return w
}

// takeSeat finds room in the first instance of a zone that has any, or starts one.
func (w *World) takeSeat(z *zone) *instance {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := w.instances[z.id]
	i := slices.IndexFunc(all, func(in *instance) bool { return in.seats < w.config.InstanceSize })
	if i < 0 {
		i = 0
		for i < len(all) && int(all[i].id.Instance) == i+1 {
			i++
		}
		config := w.config.Sched
		config.Seed += w.started
		w.started++
		all = slices.Insert(all, i, newInstance(w, z, uint16(i+1), config))
		w.instances[z.id] = all
	}
	all[i].seats++
	return all[i]
}

func (w *World) freeSeat(in *instance) {
	w.mu.Lock()
	defer w.mu.Unlock()
	in.seats--
}

// forget takes an instance off the list, unless a player is on the way into it.
func (w *World) forget(in *instance) (forgotten bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if in.seats > 0 {
		return false
	}
	w.instances[in.id.Map] = slices.DeleteFunc(w.instances[in.id.Map], func(other *instance) bool { return other == in })
	return true
}

// eachInstance calls visit for one instance after another, with its lock held.
func (w *World) eachInstance(visit func(*instance)) {
	var all []*instance
	w.mu.Lock()
	for _, id := range w.Maps() {
		all = append(all, w.instances[id]...)
	}
	w.mu.Unlock()
	for _, in := range all {
		in.locked(func() { visit(in) })
	}
}

// SaveChanges hands the journal what changes all the time, such as positions.
func (w *World) SaveChanges() { w.eachInstance((*instance).saveChanges) }

// Close stops every timer. The players must have left.
func (w *World) Close() { w.eachInstance(func(in *instance) { in.timers.Close() }) }

// Encode returns a server's message as a packet. If the message does not fit its layout,
// it logs that and returns nil, which is never sent.
func Encode(m wire.Message, log *slog.Logger) []byte {
	const usualSize = 128
	packet, err := m.Append(make([]byte, 0, usualSize), wire.Context{From: wire.Server})
	if err != nil {
		log.Error("cannot write a message; please report this", "message", m.WireInfo().Name, "err", err)
		return nil
	}
	return packet
}

// Notice returns a line of chat from the server itself.
func Notice(text string) *lu.GeneralChatMessage {
	m := lu.NewGeneralChatMessage()
	m.Text = text
	return m
}
