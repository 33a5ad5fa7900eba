// Package company holds the rules of LEGO Universe that join players across zones: friends,
// ignoring, teams and mail. It has no socket, no SQL and no clock.
//
// A [Manager] changes its memory and then hands the rows to a [Journal]. It calls nothing that
// takes a zone's lock, so the rules of a zone may call it while they hold theirs.
package company

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A Client is an online player's connection. Its methods never wait, and never call the Manager.
type Client interface {
	// Send sends a message, after all that a Hold keeps back.
	Send(wire.Message)
	// SendNow sends a message that need not wait for the disk.
	SendNow(wire.Message)
	// Hold keeps back what Send is given from now on, until release is called.
	Hold() (release func(error))
}

// A Journal takes changes to the disk. Its methods never wait.
type Journal interface {
	// Fault returns why nothing can be saved now, or nil.
	Fault() error
	// Append stores a change after all the earlier ones, whole or not at all.
	Append(Change)
}

// A Change is one entry of the journal.
type Change struct {
	Ties, Untied   []Tie
	Letters        []Letter // new or changed
	DeletedLetters []lu.ObjectID
	// Delayed is called if the change has to wait for a failing disk.
	Delayed func(error)
	// Done is called once the change is stored, or with the reason why it never will be.
	Done func(error)
}

// A Tie is what one character thinks of another. A friendship is a tie each way.
type Tie struct {
	From, To lu.ObjectID
	Kind     TieKind
	Best     bool // From wishes To for a best friend. They are best friends if both do.
}

// A TieKind says what a tie is. Its values are stored.
type TieKind uint8

// The kinds of tie.
const (
	Friend TieKind = 1
	Ignore TieKind = 2
)

// A Character is any character of the server, online or not.
type Character struct {
	ID      lu.ObjectID
	Account int64
	Name    string
}

// Stored is all that a Manager starts with.
type Stored struct {
	Characters []Character
	Ties       []Tie
	Letters    []Letter // oldest first
}

// A Manager runs the company of all of a server's players. It is safe for concurrent use.
//
// A request names the character that makes it, and is ignored unless that one has entered.
// A refusal is an answer to the player.
type Manager struct {
	journal Journal

	mu     sync.Mutex
	people map[lu.ObjectID]*person
	byName map[string][]*person // by folded name; only old data folders have more than one
}

// A person is a character with its ties and letters.
type person struct {
	Character
	friends map[*person]bool // The value is the wish to be best friends.
	ignored map[*person]bool
	letters []Letter // oldest first
	presence
}

// presence is what lasts only while a character is online.
type presence struct {
	client Client // nil while it is not
	zone   lu.Zone
	team   *team
	// These have asked the character, and wait for an answer.
	wouldBefriend, wouldTeamUp []*person
}

// NewManager returns a Manager in which nobody is online.
func NewManager(stored Stored, journal Journal) *Manager {
	m := &Manager{journal: journal, people: make(map[lu.ObjectID]*person), byName: make(map[string][]*person)}
	for _, c := range stored.Characters {
		m.SetCharacter(c)
	}
	m.apply(Change{Ties: stored.Ties, Letters: stored.Letters})
	return m
}

// SetCharacter notes a new character, or another name for a known one.
func (m *Manager) SetCharacter(c Character) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.people[c.ID]
	if p == nil {
		p = &person{friends: make(map[*person]bool), ignored: make(map[*person]bool)}
		m.people[c.ID] = p
	}
	m.unlist(p)
	p.Character = c
	m.byName[names.Fold(c.Name)] = append(m.byName[names.Fold(c.Name)], p)
}

func (m *Manager) unlist(p *person) {
	key := names.Fold(p.Name)
	m.byName[key] = without(m.byName[key], p)
	if len(m.byName[key]) == 0 {
		delete(m.byName, key)
	}
}

// Forget notes that characters have been deleted, and their rows with them.
func (m *Manager) Forget(deleted func(Character) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.people {
		if !deleted(p.Character) {
			continue
		}
		p.exit()
		for friend := range p.friends {
			delete(friend.friends, p)
			friend.send(&lu.RemoveFriendResponse{Removed: true, PlayerName: p.Name})
		}
		m.unlist(p)
		delete(m.people, p.ID)
		for _, other := range m.people {
			delete(other.ignored, p)
		}
	}
}

// Enter notes that a character has logged in, or has come to another zone on that connection.
func (m *Manager) Enter(id lu.ObjectID, zone lu.Zone, client Client) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.people[id]
	if p == nil {
		return
	}
	event := lu.FriendEventLogin
	if p.online() {
		event = lu.FriendEventTransfer
	}
	p.client, p.zone = client, zone
	p.tellFriends(event)
	p.team.tellZoneOf(p)
}

// Exit notes that a character has logged out.
func (m *Manager) Exit(id lu.ObjectID) { m.as(id, (*person).exit) }

func (p *person) exit() {
	if p.online() {
		p.client = nil
		p.leaveTeam(false)
		p.presence = presence{}
		p.tellFriends(lu.FriendEventLogout)
	}
}

// as runs one request of a character that is online.
func (m *Manager) as(id lu.ObjectID, request func(*person)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.people[id]; p.online() {
		request(p)
	}
}

// named returns the character of that name, or nil. The very spelling wins over one that folds alike.
func (m *Manager) named(name string) *person {
	alike := m.byName[names.Fold(name)]
	if len(alike) == 0 {
		return nil
	}
	return alike[max(slices.IndexFunc(alike, func(p *person) bool { return p.Name == name }), 0)]
}

// commit makes a change. What is then sent to the people waits until it is on the disk. If the
// disk fails, it changes nothing, and sends the first of them the refusal at once.
func (m *Manager) commit(change Change, refusal wire.Message, people ...*person) (done bool) {
	asker := people[0].client
	if m.journal.Fault() != nil {
		asker.SendNow(refusal)
		asker.SendNow(notice("The server cannot save just now, so that was not done."))
		return false
	}
	m.apply(change)
	var releases []func(error)
	for _, p := range people {
		if p.online() {
			releases = append(releases, p.client.Hold())
		}
	}
	change.Done = func(err error) {
		for _, release := range releases {
			release(err)
		}
	}
	change.Delayed = func(error) {
		asker.SendNow(notice("The server cannot save just now. What you did last will show once it can."))
	}
	m.journal.Append(change)
	return true
}

// apply changes the memory. It passes over rows of characters that are gone, as the database does.
func (m *Manager) apply(change Change) {
	for _, tie := range change.Ties {
		if from, to := m.people[tie.From], m.people[tie.To]; from != nil && to != nil {
			from.ties(tie.Kind)[to] = tie.Best
		}
	}
	for _, tie := range change.Untied {
		delete(m.people[tie.From].ties(tie.Kind), m.people[tie.To])
	}
	for _, letter := range change.Letters {
		if p := m.people[letter.Recipient]; p != nil {
			p.putLetter(letter)
		}
	}
}

func (p *person) ties(kind TieKind) map[*person]bool {
	if kind == Friend {
		return p.friends
	}
	return p.ignored
}

func (p *person) tiedTo(kind TieKind, other *person) bool {
	_, tied := p.ties(kind)[other]
	return tied
}

func (p *person) online() bool { return p != nil && p.client != nil }

func (p *person) send(m wire.Message) {
	if p.online() {
		p.client.Send(m)
	}
}

func (p *person) sendNow(m wire.Message) {
	if p.online() {
		p.client.SendNow(m)
	}
}

func notice(text string) wire.Message {
	m := lu.NewGeneralChatMessage()
	m.Text = text
	return m
}

func without(people []*person, p *person) []*person {
	return slices.DeleteFunc(people, func(other *person) bool { return other == p })
}

// inOrder returns the people by id, so that no list depends on the order of a map.
func inOrder(people map[*person]bool) []*person {
	return slices.SortedFunc(maps.Keys(people), func(a, b *person) int { return cmp.Compare(a.ID, b.ID) })
}

// maxInvitations is how many requests of one kind wait for a player. The oldest then lapses.
const maxInvitations = 16

// invited returns the list with the asker as its newest, and whether they were on it already.
func invited(list []*person, asker *person) (_ []*person, again bool) {
	if slices.Contains(list, asker) {
		return list, true
	}
	return append(list[max(len(list)+1-maxInvitations, 0):], asker), false
}
