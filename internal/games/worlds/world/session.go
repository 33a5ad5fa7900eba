package world

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// ErrFull is from [World.CheckEntry].
var ErrFull = errors.New("the server is full")

var errReplaced = errors.New("the account logged in again elsewhere")

// returnTime is how long the world expects a client to come back by itself, after it has
// lost a connection or left one for the room port.
const returnTime = 2 * time.Minute

// A Client is a connection whose password has been checked. Its methods are called under
// the world's lock, and must not wait.
type Client interface {
	// Send queues a copy of a packet.
	Send(packet []byte)
	// SendSoon is Send for news of others, which a busy server may hold back for a moment.
	SendSoon(packet []byte)
	// Close ends the connection, once what is queued has gone out.
	Close(reason error)
	// Account returns the account as it is now.
	Account() Account
	// Audit adds what this user did as an admin to the admins' log.
	Audit(action, target, detail string)
}

// An Account is what the rules need to know of one.
type Account struct {
	ID    int64
	Name  string
	Admin bool
	Mute  string // until when and why, or empty if the account may speak
}

// A Login is what a client has said of itself, and where it came in.
type Login struct {
	Name       string
	Properties []worlds.Property // that the user starts with
	MaxInView  int               // or [Unlimited]
	// Answer is the packet that accepts the login. It is sent before any other.
	Answer []byte

	// RoomPort is where this client is sent for its rooms. If it is not valid, the rooms
	// are on the client's one connection.
	RoomPort netip.AddrPort
	// OnRoomPort says that this is the connection to that port.
	OnRoomPort bool
}

// A Session is one connection of a user. A user has one, or with a room port up to two:
// the first login's, and the room port's.
type Session struct {
	world      *World
	client     Client
	user       *user // nil once the session has ended
	maxInView  int
	roomPort   netip.AddrPort
	onRoomPort bool
}

// A user is someone who is online.
type user struct {
	name       string
	foldedName string
	account    int64
	sessions   []*Session // in the order of their logins
	greeted    bool

	room       *room // nil between rooms
	place      worlds.Place
	properties properties
	buddies    set[string] // by folded name
	asked      []*room     // those whose numbers it was given last, oldest first
	view
}

// latest returns the session that is sent all but the answers to another's requests.
func (u *user) latest() *Session { return u.sessions[len(u.sessions)-1] }

func (u *user) send(packet []byte) { u.latest().client.Send(packet) }

func (u *user) sendSoon(packet []byte) { u.latest().client.SendSoon(packet) }

// A departure keeps a user's avatar and other properties for a login on the room port.
// A client sends them only to the first port, and may hang up there before it goes on.
type departure struct {
	properties properties
	greeted    bool
	expiry     *sched.Timer
}

// CheckEntry says why an account with the right password cannot come in, if it cannot.
// The error is [ErrFull] or a [*BootError].
func (w *World) CheckEntry(a Account) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.refuseBooted(a.ID); err != nil {
		return err
	}
	if len(w.byAccount) >= w.options.MaxUsers && w.byAccount[a.ID] == nil && !a.Admin {
		return ErrFull
	}
	return nil
}

// Join brings a client in. A login on the room port continues the account's visit, and
// any other login replaces it.
func (w *World) Join(client Client, login Login) *Session {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := &Session{
		world: w, client: client, maxInView: login.MaxInView, roomPort: login.RoomPort, onRoomPort: login.OnRoomPort,
	}
	client.Send(login.Answer)
	if u := w.byAccount[client.Account().ID]; u != nil && login.OnRoomPort && u.name == login.Name {
		w.attach(u, s)
	} else {
		w.add(s, login)
	}
	if !s.roomPort.IsValid() {
		s.greet()
	}
	return s
}

// attach gives a user a connection to the room port, in the place of an earlier one.
func (w *World) attach(u *user, s *Session) {
	if old := u.latest(); old.onRoomPort {
		old.replace()
		u.sessions = u.sessions[:len(u.sessions)-1]
	}
	s.user = u
	u.sessions = append(u.sessions, s)
	w.leaveRooms(u)
	u.view = newView(s.maxInView)
}

// add makes a new user of a session.
func (w *World) add(s *Session, login Login) {
	u := &user{
		name: login.Name, foldedName: names.Fold(login.Name), account: s.client.Account().ID,
		sessions: []*Session{s}, buddies: make(set[string]), view: newView(s.maxInView),
	}
	s.user = u
	// Being awake is stated, since the client reuses the avatars of those who have left.
	u.properties = u.properties.with(worlds.Property{
		ID: worlds.PropertyIDAsleep, Flags: worlds.PropertyFlagsAutoUpdate, Access: worlds.PropertyAccessPossess,
	})
	for _, p := range login.Properties {
		u.properties = u.properties.with(p)
	}
	if d := w.takeDeparture(u.account); d != nil && s.onRoomPort {
		u.properties, u.greeted = d.properties, d.greeted
	}

	namesake := w.byName[u.foldedName]
	sameName := namesake != nil && namesake.name == u.name // Then buddies need not hear of the change.
	// These two differ when a name has just passed from one account to another.
	for _, old := range slices.Compact([]*user{w.byAccount[u.account], namesake}) {
		if old == nil {
			continue
		}
		for _, session := range old.sessions {
			session.replace()
		}
		w.remove(old)
		if old != namesake || !sameName {
			w.tellWatchers(old, worlds.BuddyStatusOffline)
		}
	}
	w.byName[u.foldedName], w.byAccount[u.account] = u, u
	if !sameName {
		w.tellWatchers(u, worlds.BuddyStatusOnline)
	}
}

// replace ends a session because of a newer login.
func (s *Session) replace() {
	if s == s.user.latest() {
		s.notify("You have logged in from somewhere else.")
	}
	s.user = nil
	s.client.Close(errReplaced)
}

// greet sends the greeting, once in a visit. With a room port that is put off until the
// client has set its avatar or entered a room, as it was on the official servers.
func (s *Session) greet() {
	if s.user.greeted {
		return
	}
	s.user.greeted = true
	if len(s.world.greeting) > 0 {
		s.client.Send(s.world.greeting)
	} else if s.roomPort.IsValid() {
		// A bot may wait for the greeting before it goes on, and takes any packet for it.
		s.client.Send(propertyAnswer(serverID, nil))
	}
}

// Leave ends a session, which is sent nothing more. It may be called twice. The user
// stays online if they have another.
func (s *Session) Leave() {
	w := s.world
	w.mu.Lock()
	defer w.mu.Unlock()
	u := s.user
	if u == nil {
		return
	}
	s.user = nil
	switch {
	case len(u.sessions) == 1:
		w.remove(u)
		w.tellWatchers(u, worlds.BuddyStatusOffline)
		if s.roomPort.IsValid() {
			w.keepDeparture(u)
		}
	case s == u.latest():
		u.sessions = u.sessions[:1]
		w.leaveRooms(u)
		u.view = newView(u.latest().maxInView)
	default:
		u.sessions = u.sessions[1:]
	}
}

func (w *World) remove(u *user) {
	delete(w.byName, u.foldedName)
	delete(w.byAccount, u.account)
	for name := range u.buddies {
		w.dropBuddy(u, name)
	}
	for _, r := range u.asked {
		w.rooms.release(r)
	}
	w.leaveRooms(u)
}

// leaveRooms takes a user out of their room and ends their subscriptions. It sends that
// user nothing, since the connection that was shown those rooms is no longer in use.
func (w *World) leaveRooms(u *user) {
	for r := range u.subscriptions {
		delete(r.viewers, u)
		w.rooms.release(r)
	}
	u.view = view{}
	w.relocate(u, nil, u.place, teleported)
}

func (w *World) keepDeparture(u *user) {
	account := u.account
	expiry := w.sched.After(returnTime, func() { delete(w.departed, account) })
	w.departed[account] = &departure{u.properties, u.greeted, expiry}
}

func (w *World) takeDeparture(account int64) *departure {
	d := w.departed[account]
	if d != nil {
		d.expiry.Stop()
		delete(w.departed, account)
	}
	return d
}
