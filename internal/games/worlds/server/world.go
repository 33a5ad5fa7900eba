package server

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// Why the world sends a user away.
var (
	errReplaced = errors.New("the account logged in again elsewhere")
	errBooted   = errors.New("an admin booted the user")
)

// bootMemory is how long a booted client has to come back by itself, and be refused.
const bootMemory = 2 * time.Minute

type set[T comparable] = map[T]struct{}

// A peer is a user's connection. Neither method waits, and Send makes a copy.
type peer interface {
	Send(packet []byte)
	Close(reason error)
}

// A user is someone who has logged in. What follows the first group of fields
// is guarded by the world's lock.
type user struct {
	peer
	name    string
	session *account.Session
	account int64

	online     bool
	room       *room // nil between rooms
	place      worlds.Place
	properties properties
	buddies    set[string] // in lower case
	asked      []*room     // whose numbers it was given last; oldest first
	view
}

// A world is all that users share. Nothing that holds its lock waits for a
// socket or the disk. Connections and timers come in by the methods that take
// the lock, which are those of this file and [world.handle].
type world struct {
	options Options

	mu        sync.Mutex
	byName    map[string]*user // in lower case, as are the keys of watchers
	byAccount map[int64]*user
	watchers  map[string]set[*user] // who has a name among their buddies
	booted    map[int64]time.Time
	rooms     *directory
	state     *sharedState
	update    update // reused for one viewer after another
}

func newWorld(options Options) *world {
	return &world{
		options:   options,
		byName:    make(map[string]*user),
		byAccount: make(map[int64]*user),
		watchers:  make(map[string]set[*user]),
		booted:    make(map[int64]time.Time),
		rooms:     newDirectory(),
		state:     newSharedState(options),
	}
}

// refusal says why an account with the right password cannot come in, if so.
func (w *world) refusal(a account.Account) worlds.ErrorCode {
	w.mu.Lock()
	defer w.mu.Unlock()
	bootedAt := w.booted[a.ID]
	delete(w.booted, a.ID)
	switch {
	case time.Since(bootedAt) < bootMemory:
		return worlds.ErrorCodeBadAccount
	case len(w.byAccount) >= w.options.MaxUsers && w.byAccount[a.ID] == nil && !a.Admin:
		return worlds.ErrorCodeMaxOrdinary
	}
	return worlds.ErrorCodeOK
}

// join brings a user in, in the place of an earlier login. The welcome is the
// first thing that the user is sent.
func (w *world) join(u *user, welcome []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := strings.ToLower(u.name)
	former := w.byName[key]
	seamless := former != nil && former.name == u.name // Buddies need not hear of it.
	// The two differ when a name has just changed hands.
	for _, old := range []*user{w.byAccount[u.account], former} {
		if old != nil && old.online {
			old.notice("You have logged in from somewhere else.")
			w.remove(old)
			if old != former || !seamless {
				w.tellWatchers(old, worlds.BuddyStatusOffline)
			}
			old.Close(errReplaced)
		}
	}
	u.online = true
	w.byName[key], w.byAccount[u.account] = u, u
	u.Send(welcome)
	if !seamless {
		w.tellWatchers(u, worlds.BuddyStatusOnline)
	}
}

// leave takes a user out, who is sent nothing more. It may be called twice.
func (w *world) leave(u *user) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if u.online {
		w.remove(u)
		w.tellWatchers(u, worlds.BuddyStatusOffline)
	}
}

// boot disconnects a user, and returns their name, or "" if none is online. The
// client logs in again by itself, and stops only when that is refused.
func (w *world) boot(name, by string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	u := w.byName[strings.ToLower(name)]
	if u == nil {
		return ""
	}
	w.booted[u.account] = time.Now()
	u.notice("You were booted by " + by + ".")
	u.Close(errBooted)
	return u.name
}

// broadcast sends a line to everyone, in a room or not.
func (w *world) broadcast(sender, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	packet := chatLines(sender, text)
	for _, u := range w.byAccount {
		u.Send(packet)
	}
}

// batch is a room's timer. Rooms that began together must drift apart, or chat would
// wait behind the writes to all of them.
func (w *world) batch(r *room) {
	w.mu.Lock()
	defer w.mu.Unlock()
	period := w.options.MovePeriod
	r.planned, r.nextBatch = false, time.Now().Add(period+rand.N(period/4+1))
	w.settle(r)
}

func (w *world) remove(u *user) {
	u.online = false
	delete(w.byName, strings.ToLower(u.name))
	delete(w.byAccount, u.account)
	for r := range u.subscriptions {
		delete(r.viewers, u)
		w.rooms.release(r)
	}
	for _, r := range u.asked {
		w.rooms.release(r)
	}
	for name := range u.buddies {
		w.dropBuddy(u, name)
	}
	u.view, u.asked = view{}, nil
	w.relocate(u, nil, u.place, teleported)
}

// handle does what a user asks. It returns about how many bytes that sent to any
// one other user, and an error if the request passed a limit.
func (w *world) handle(u *user, m wire.Message) (reach int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !u.online {
		return 0, nil
	}
	switch m := m.(type) {
	case *worlds.RoomIDRq:
		return 0, w.tellRoomNumber(u, m.RoomName)
	case *worlds.Subscrib:
		return 0, w.subscribe(u, m)
	case *worlds.SubDist:
		w.setDistance(u, m)
	case *worlds.Unsubscr:
		w.unsubscribe(u, w.rooms.byNumber[m.Room])
	case *worlds.LongLoc:
		w.walk(u, m.Place)
	case *worlds.RoomChng:
		return w.relocate(u, w.rooms.byNumber[m.Room], m.Place, walked), nil
	case *worlds.Teleport:
		if m.Entry == 0 {
			return w.relocate(u, nil, m.Place, teleported), nil
		}
		return w.relocate(u, w.rooms.byNumber[m.Room], m.Place, teleported), nil
	case *worlds.PropReq:
		w.tellProperties(u, m.ObjID, m.IDs)
	case *worlds.PropSet:
		return w.setProperties(u, m.ObjID, asText(m.Properties))
	case *worlds.Prop:
		return w.setProperties(u, m.ObjID, fromOldList(m.Properties))
	case *worlds.FingReq:
		w.finger(u, m.Name)
	case *worlds.Text:
		return w.say(u, m.Text)
	case *worlds.Whisper:
		return w.whisper(u, m.ObjID.Name, m.Text)
	case *worlds.BuddyListUpdate:
		return 0, w.updateBuddies(u, m)
	}
	// The rest need nothing. Channel is one: a channel is only a part of a room's name.
	return 0, nil
}
