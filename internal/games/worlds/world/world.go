// Package world holds the rules of Worlds: who is in which room, what each user is
// shown, chat, buddies and the rooms' shared values. It has no socket and no database,
// and takes its time and its random numbers from a scheduler.
package world

import (
	"strings"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// Options are the limits and habits that an operator may change.
type Options struct {
	Greeting string // of any number of lines

	MaxUsers         int
	MaxSubscriptions int // of one user
	MaxBuddies       int // of one user
	MaxProperties    int // of one user
	MaxValues        int // shared values, in all rooms
	MaxAccountValues int // shared values that one account was the last to set

	MovePeriod time.Duration // the least time between two batches of a room's moves
}

// DefaultOptions returns the options that the documentation describes.
func DefaultOptions() Options {
	return Options{
		Greeting:         "Welcome to Worlds.",
		MaxUsers:         10_000,
		MaxSubscriptions: 128,
		MaxBuddies:       1000,
		MaxProperties:    64,
		MaxValues:        200_000,
		MaxAccountValues: 4000,
		MovePeriod:       250 * time.Millisecond,
	}
}

type set[T comparable] = map[T]struct{}

// A World is all that users share. Its exported methods, and those of a [Session], take
// its lock. Nothing that holds the lock waits for a socket or the disk.
type World struct {
	options  Options
	greeting []byte

	mu        sync.Mutex
	sched     *sched.Scheduler
	byName    map[string]*user // by folded name
	byAccount map[int64]*user
	watchers  map[string]set[*user] // for each folded name, those who have it as a buddy
	boots     map[int64]*boot       // by account
	departed  map[int64]*departure  // by account
	rooms     *directory
	values    *sharedValues
	update    update // reused for one viewer after another
}

// New returns a world that has no users yet. The values are those that were saved, oldest
// first. All are taken, even if the limits have been lowered since.
func New(options Options, timing sched.Config, saved []Value) *World {
	w := &World{
		options:   options,
		byName:    make(map[string]*user),
		byAccount: make(map[int64]*user),
		watchers:  make(map[string]set[*user]),
		boots:     make(map[int64]*boot),
		departed:  make(map[int64]*departure),
		rooms:     newDirectory(),
		values:    newSharedValues(options, saved),
	}
	w.sched = sched.New(&w.mu, timing)
	for line := range strings.Lines(strings.ToValidUTF8(options.Greeting, "?")) {
		if line := strings.TrimSpace(line); line != "" {
			w.greeting = append(w.greeting, Notice(line)...)
		}
	}
	return w
}

// Close stops the world's timers.
func (w *World) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sched.Close()
}

// A Presence tells the operator where a user is.
type Presence struct {
	Name    string
	Account string
	Room    string // empty between rooms
	Place   worlds.Place
}

// Users returns those who are online, in no order.
func (w *World) Users() []Presence {
	w.mu.Lock()
	defer w.mu.Unlock()
	users := make([]Presence, 0, len(w.byAccount))
	for _, u := range w.byAccount {
		p := Presence{Name: u.name, Account: u.latest().client.Account().Name, Place: u.place}
		if u.room != nil {
			p.Room = u.room.name
		}
		users = append(users, p)
	}
	return users
}

// UserCount returns how many users are online.
func (w *World) UserCount() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.byAccount)
}

// Announce sends a line from the server to everyone.
func (w *World) Announce(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.broadcast(Notice(text))
}

// broadcast sends a packet to everyone, in a room or not.
func (w *World) broadcast(packet []byte) {
	for _, u := range w.byAccount {
		u.send(packet)
	}
}
