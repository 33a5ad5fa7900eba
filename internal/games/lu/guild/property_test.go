package guild

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var cast = []string{"Ann", "Bob", "Cy", "Di", "Ed", "Flo"}

// A simulation is the Manager's Outbox, and holds each announcement against the Store
// at the moment when it is made.
type simulation struct {
	*rapid.T
	manager *Manager
	store   *memory
	ids     map[string]lu.ObjectID
	lastID  lu.ObjectID
	shown   map[lu.ObjectID]ID // the social block of each who is online
	// orphaned holds the guilds that have lost a character since they were last used.
	orphaned map[ID]bool
	seen     map[string]int
}

func (s *simulation) SetGuild(player lu.ObjectID, id ID, _ string) {
	s.committed(player, id)
	s.shown[player] = id
}

func (s *simulation) Send(to lu.ObjectID, m wire.Message) {
	if _, online := s.shown[to]; !online {
		s.Fatalf("%T went to %d, who is offline", m, to)
	} else if _, err := m.Append(nil, wire.Context{From: wire.Server}); err != nil {
		s.Fatal(err)
	}
	switch m := m.(type) {
	case *lu.GuildCreateResponse:
		if m.Result == lu.GuildCreateResultCreated {
			s.committed(to, m.GuildID)
		}
	case *lu.GuildAddPlayer:
		s.seen["a third member"]++
		s.committed(m.PlayerID, s.shown[to])
	case *lu.GuildRemovePlayer:
		s.seen[m.Reason.String()]++
		s.committed(m.PlayerID, 0)
		if m.NewLeaderID != 0 {
			s.seen["a succession"]++
		}
	case *lu.GuildInviteFinalResponse:
		s.seen["an invitation that "+m.Response.String()]++
	case *lu.GuildLoginLogout:
		s.committed(m.PlayerID, s.shown[to])
	case *lu.PrivateChatMessage:
		s.committed(m.SenderID, s.shown[to])
	case *lu.GuildData:
		for _, row := range m.Members {
			s.seen[row.Rank.String()]++
			if stored, _ := s.store.guilds[s.shown[to]].member(row.PlayerID); stored.Rank != row.Rank {
				s.Fatalf("%s is listed as %v, and stored as %v", row.Name, row.Rank, stored.Rank)
			}
		}
	}
}

func (s *simulation) committed(player lu.ObjectID, id ID) {
	if stored := s.store.idOf(player); stored != id {
		s.Fatalf("%d is announced in guild %d, and stored in %d", player, id, stored)
	}
}

func (s *simulation) check() {
	guilds := make(map[lu.ObjectID]int)
	for id, g := range s.store.guilds {
		leaders := 0
		for _, m := range g.Members {
			if guilds[m.ID]++; guilds[m.ID] > 1 {
				s.Fatalf("%s is in two guilds", m.Name)
			} else if m.Rank < lu.GuildRankLeader || m.Rank > lu.GuildRankRecruit {
				s.Fatalf("%s has the rank %v", m.Name, m.Rank)
			} else if m.Rank == lu.GuildRankLeader {
				leaders++
			}
		}
		if leaders > 1 || leaders == 0 && !s.orphaned[id] {
			s.Fatalf("%s has %d leaders", g.Name, leaders)
		} else if len(g.Members) > s.manager.settings.Size {
			s.Fatalf("%s has %d members", g.Name, len(g.Members))
		}
		s.orphaned[id] = leaders == 0
	}
	for player, id := range s.shown {
		s.committed(player, id)
	}
}

func (s *simulation) create(name string) {
	s.lastID++
	s.ids[name], s.store.characters[s.lastID] = s.lastID, name
}

func (s *simulation) enter(name string) error {
	id := s.ids[name]
	_, online := s.shown[id]
	if !online {
		s.shown[id] = 0
	}
	err := s.manager.Enter(context.Background(), id, name, lu.Zone{Map: 1000})
	if err != nil && !online {
		delete(s.shown, id)
	}
	return err
}

func (s *simulation) exit(name string) {
	s.manager.Exit(s.ids[name])
	delete(s.shown, s.ids[name])
}

// step has one character do one thing. The likelier ones build guilds up.
func (s *simulation) step() error {
	ctx, h := context.Background(), s.manager
	name := rapid.SampledFrom(cast).Draw(s.T, "actor")
	other := rapid.SampledFrom(cast).Draw(s.T, "other")
	actor := s.ids[name]
	actions := "recruit recruit rank recruit create enter list invite kick accept leave decline say exit wait delete disband"
	switch rapid.SampledFrom(strings.Fields(actions)).Draw(s.T, "action") {
	case "enter":
		return s.enter(name)
	case "exit":
		s.exit(name)
	case "delete":
		s.exit(name)
		s.orphaned[s.store.idOf(actor)] = true
		s.store.apply(s.store.idOf(actor), Change{Remove: []Member{{ID: actor}}})
		delete(s.store.characters, actor)
		s.create(name)
	case "create":
		return h.Create(ctx, actor, rapid.SampledFrom([]string{"Bricks", "BRICKS", "Studs", "x"}).Draw(s.T, "name"))
	case "recruit":
		return errors.Join(h.Invite(ctx, actor, other), h.Answer(ctx, s.ids[other], true))
	case "invite":
		return h.Invite(ctx, actor, strings.ToUpper(other))
	case "accept":
		return h.Answer(ctx, actor, true)
	case "decline":
		return h.Answer(ctx, actor, false)
	case "leave":
		return h.Leave(ctx, actor)
	case "kick":
		return h.Kick(ctx, actor, other)
	case "rank":
		return h.SetRank(ctx, actor, other, rapid.SampledFrom([]lu.GuildRank{3, 2, 1, 4, 0, 5}).Draw(s.T, "rank"))
	case "disband":
		return h.Disband(ctx, actor)
	case "say":
		h.Say(actor, 0, "hello")
	case "list":
		err := h.List(ctx, actor)
		if err == nil {
			delete(s.orphaned, s.shown[actor])
		}
		return err
	case "wait":
		time.Sleep(h.settings.InviteLife / 2)
	}
	return nil
}

func TestAnySequenceOfActionsKeepsTheGuildsSound(t *testing.T) {
	enginetest.Seed(t)
	seen := make(map[string]int)
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			s := &simulation{
				T: t, store: &memory{characters: map[lu.ObjectID]string{}, guilds: map[ID]*Guild{}},
				ids: map[string]lu.ObjectID{}, shown: map[lu.ObjectID]ID{}, orphaned: map[ID]bool{}, seen: seen,
			}
			s.manager = NewManager(Settings{Size: rapid.IntRange(2, 5).Draw(t, "size"), InviteLife: time.Minute},
				s.store, s, time.Now)
			for _, name := range cast {
				s.create(name)
				_ = s.enter(name)
			}
			for range 200 {
				s.store.full = rapid.IntRange(0, 19).Draw(t, "disk") == 13
				if err := s.step(); err != nil && !s.store.full {
					t.Fatal(err)
				}
				s.check()
			}
		})
	})
	for _, want := range []string{
		"a third member", "left", "kicked", "a succession", "officer", "veteran",
		"an invitation that declined", "an invitation that failed",
	} {
		if seen[want] == 0 && !t.Failed() {
			t.Errorf("no sequence came to %q, but only to %q", want, slices.Sorted(maps.Keys(seen)))
		}
	}
}

func TestNames(t *testing.T) {
	settings := Settings{DeniedWords: []string{"Darn", "bad guys", " "}}
	for name, want := range map[string]bool{
		"abc": true, "O'Neil-Smith Co. 9": true, strings.Repeat("a", 30): true, "Darnell": true, "Bad Good Guys": true,
		"ab": false, strings.Repeat("a", 31): false, "a  b": false, "a_b": false, "Zoë": false, "abc\n": false,
		"oh-DARN": false, "The Bad Guys": false,
	} {
		if got := settings.allowsName(name); got != want {
			t.Errorf("%q is allowed: %t, want %t", name, got, want)
		}
	}
}
