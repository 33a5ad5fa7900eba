package company_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const ann, bob, cat, dan, eve lu.ObjectID = 1, 2, 3, 4, 5

func nameOf(id lu.ObjectID) string {
	if id <= eve {
		return []string{"Nobody", "Ann", "Bob", "Cat", "Dan", "Eve"}[id]
	}
	return fmt.Sprint("Guest", id)
}

// A client keeps what it is sent.
type client struct {
	t           *testing.T
	inbox, held []wire.Message
	holds       int
}

func (c *client) SendNow(m wire.Message) {
	if _, err := m.Append(nil, wire.Context{From: wire.Server}); err != nil {
		c.t.Errorf("%T cannot be written: %v", m, err)
	}
	c.inbox = append(c.inbox, m)
}

func (c *client) Send(m wire.Message) {
	c.held = append(c.held, m)
	c.flush()
}

func (c *client) flush() {
	for ; c.holds == 0 && len(c.held) > 0; c.held = c.held[1:] {
		c.SendNow(c.held[0])
	}
}

func (c *client) Hold() func(error) {
	c.holds++
	return func(error) {
		c.holds--
		c.flush()
	}
}

// A server is a Manager with a disk in memory, which commits only when it is told to.
type server struct {
	*company.Manager
	t       *testing.T
	clients map[lu.ObjectID]*client
	stored  company.Stored
	waiting []company.Change
	fault   error
}

// start returns a server with so many characters, all online in zone 1000.
func start(t *testing.T, characters lu.ObjectID) *server {
	s := &server{t: t}
	for id := ann; id <= characters; id++ {
		s.stored.Characters = append(s.stored.Characters, company.Character{ID: id, Name: nameOf(id)})
	}
	s.restart()
	return s
}

// restart loses what has not been committed.
func (s *server) restart() {
	s.Manager, s.clients, s.waiting = company.NewManager(s.stored, s), make(map[lu.ObjectID]*client), nil
	for _, c := range s.stored.Characters {
		s.enter(c.ID, 1000)
	}
	s.clear()
}

func (s *server) enter(id lu.ObjectID, zone uint16) {
	s.clients[id] = &client{t: s.t}
	s.Enter(id, lu.Zone{Map: zone}, s.clients[id])
}

func (s *server) Fault() error { return s.fault }

func (s *server) Append(c company.Change) { s.waiting = append(s.waiting, c) }

func (s *server) commit() {
	for _, c := range s.waiting {
		for _, tie := range slices.Concat(c.Ties, c.Untied) {
			s.stored.Ties = slices.DeleteFunc(s.stored.Ties, func(old company.Tie) bool {
				return old.From == tie.From && old.To == tie.To && old.Kind == tie.Kind
			})
		}
		s.stored.Ties = append(s.stored.Ties, c.Ties...)
		s.stored.Letters = slices.DeleteFunc(append(s.stored.Letters, c.Letters...), func(l company.Letter) bool {
			return slices.Contains(c.DeletedLetters, l.ID)
		})
		c.Done(nil)
	}
	s.waiting = nil
}

func (s *server) clear() {
	s.commit()
	for _, c := range s.clients {
		c.inbox = nil
	}
}

// expect commits, and compares what a player has been sent since the last time.
func (s *server) expect(id lu.ObjectID, want ...string) {
	s.t.Helper()
	s.commit()
	s.expectUncommitted(id, want...)
}

func (s *server) expectUncommitted(id lu.ObjectID, want ...string) {
	s.t.Helper()
	var got []string
	for _, m := range s.clients[id].inbox {
		got = append(got, describe(m))
	}
	s.clients[id].inbox = nil
	if !slices.Equal(got, want) {
		s.t.Errorf("%s got %q, want %q", nameOf(id), got, want)
	}
}

func describe(m wire.Message) string {
	words := func(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }
	flag := func(set bool, word string) string { return map[bool]string{true: " " + word}[set] }
	switch m := m.(type) {
	case *lu.GeneralChatMessage:
		return m.Text
	case *lu.PrivateChatMessage:
		return words(m.Channel, m.SenderName+":", m.Text)
	case *lu.AddFriendRequest:
		return words("asked by", m.SenderName)
	case *lu.AddFriendResponse:
		return words(m.Result, m.PlayerName, m.Zone.Map) + flag(m.BestFriend, "best")
	case *lu.FriendUpdateNotify:
		return words(m.Event, m.PlayerName, m.Zone.Map)
	case *lu.RemoveFriendResponse:
		return words("removed", m.PlayerName, m.Removed)
	case *lu.GetFriendsListResponse:
		list := "friends"
		for _, f := range m.Friends {
			list += " " + f.Name + flag(f.Online, "online") + flag(f.BestFriend, "best")
		}
		return list
	case *lu.AddIgnoreResponse:
		return words(m.Result, m.PlayerName)
	case *lu.RemoveIgnoreResponse:
		return words("heard", m.PlayerName, !m.Failed)
	case *lu.GetIgnoreListResponse:
		return words("ignoring", m.Ignored)
	case *lu.TeamInviteInitialResponse:
		return words("invited", m.PlayerName, !m.Failed)
	case *lu.TeamInvite:
		return words("invited by", m.InviterName)
	case *lu.TeamInviteConfirm:
		return words("joined", m.LeaderName)
	case *lu.TeamSetLeader:
		return words("leader", nameOf(m.PlayerID))
	case *lu.TeamAddPlayer:
		return words("member", m.PlayerName, m.Zone.Map)
	case *lu.TeamRemovePlayer:
		return words("gone", m.PlayerName, "under", nameOf(m.LeaderID)) + flag(m.Kicked, "kicked") + flag(m.Disband, "disband")
	case *lu.TeamSetOffWorldFlag:
		return words("moved", nameOf(m.PlayerID), m.Zone.Map)
	case *lu.TeamGetStatusResponse:
		return words("team of", m.LeaderName, m.LootRule)
	case *lu.MailUnreadCountResponse:
		return words("unread", m.Unread)
	case *lu.MailListResponse:
		list := "letters"
		for _, l := range m.Letters {
			list += " " + words(l.ID, l.AttachmentLOT) + flag(l.IsRead, "read")
		}
		return list
	case *lu.MailMarkAsReadResponse:
		return words(m.Result, m.MailID)
	case *lu.MailDeleteResponse:
		return words(m.Result, m.MailID)
	}
	return m.WireInfo().Name
}

func (s *server) befriend(a, b lu.ObjectID) {
	s.AskFriend(a, nameOf(b), false)
	s.AnswerFriend(b, nameOf(a), lu.FriendAnswerAccepted)
	s.clear()
}

func (s *server) teamUp(host lu.ObjectID, guests ...lu.ObjectID) {
	for _, guest := range guests {
		s.InviteToTeam(host, nameOf(guest))
		s.AnswerTeamInvite(guest, host, true)
	}
	s.clear()
}
