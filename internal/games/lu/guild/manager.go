package guild

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// An Outbox reaches the players who are online, in any zone. Its methods must keep
// their order, never wait for long, and not call the Manager.
type Outbox interface {
	// Send sends a message, which it must not change.
	Send(to lu.ObjectID, m wire.Message)
	// SetGuild shows a player's guild, or none, to them and to all who see them.
	SetGuild(player lu.ObjectID, id ID, name string)
}

// A Manager runs all the guilds of a server. It is safe for concurrent use, and its
// methods wait for the Store.
//
// An action names the character that does it, and is ignored unless that one has
// entered. A refusal is an answer to the player. An error is the Store's: then the
// action has changed nothing, and the player has been told that it failed.
type Manager struct {
	settings Settings
	store    Store
	out      Outbox
	now      func() time.Time

	mu      sync.Mutex // held for a whole action, so that all hear of changes in one order
	players map[lu.ObjectID]*player
	byGuild map[ID][]*player // so that chat and presence do without the Store
}

// A player is a character that is online.
type player struct {
	id     lu.ObjectID
	name   string
	zone   lu.Zone
	guild  ID
	invite *invite
}

// NewManager returns a Manager in which nobody is online.
func NewManager(settings Settings, store Store, out Outbox, now func() time.Time) *Manager {
	return &Manager{
		settings: settings, store: store, out: out, now: now,
		players: make(map[lu.ObjectID]*player), byGuild: make(map[ID][]*player),
	}
}

// Enter notes that a character has logged in, or has changed zone. At login it calls
// [Outbox.SetGuild] for a member.
func (gm *Manager) Enter(ctx context.Context, id lu.ObjectID, name string, zone lu.Zone) error {
	gm.mu.Lock()
	defer gm.mu.Unlock()
	p, moved := gm.players[id]
	if !moved {
		g, err := gm.guildOf(ctx, id)
		if err != nil {
			return err
		}
		p = &player{id: id, name: name}
		gm.players[id] = p
		if g != nil {
			gm.enroll(p, g)
		}
	}
	p.zone = zone
	news := &lu.GuildLoginLogout{PlayerName: p.name, PlayerID: id, Online: true, Zone: zone, WorldUpdateOnly: moved}
	gm.broadcast(p.guild, news, id)
	return nil
}

// Exit notes that a character has logged out, and so forgets its invitation.
func (gm *Manager) Exit(id lu.ObjectID) {
	gm.withPlayer(id, func(p *player) {
		gm.broadcast(p.guild, &lu.GuildLoginLogout{PlayerName: p.name, PlayerID: id}, id)
		gm.unlist(p)
		delete(gm.players, id)
	})
}

// Say sends a line to the speaker's guild, the speaker too.
func (gm *Manager) Say(id lu.ObjectID, level lu.GMLevel, text string) {
	gm.withPlayer(id, func(p *player) {
		if p.guild == 0 {
			gm.notify(id, noGuild)
		}
		for _, to := range gm.byGuild[p.guild] {
			m := lu.NewPrivateChatMessage()
			m.Channel, m.RecipientName, m.Text = lu.ChatChannelGuild, to.name, text
			m.SenderName, m.SenderID, m.GMLevel = p.name, id, level
			gm.out.Send(to.id, m)
		}
	})
}

// List sends a player the members of their guild.
func (gm *Manager) List(ctx context.Context, id lu.ObjectID) (err error) {
	gm.withPlayer(id, func(*player) {
		var g *Guild
		g, err = gm.store.GuildOf(ctx, id)
		if err == nil {
			err = gm.ensureLeader(ctx, g, id)
		}
		if err != nil {
			gm.notify(id, storeFailed)
		} else if self, ok := g.member(id); ok {
			gm.out.Send(id, describe(g, gm.rows(g), self))
		} else {
			gm.out.Send(id, &lu.GuildData{Status: 1})
		}
	})
	return err
}

// withPlayer runs one action of a player.
func (gm *Manager) withPlayer(id lu.ObjectID, action func(*player)) {
	gm.mu.Lock()
	defer gm.mu.Unlock()
	if p := gm.players[id]; p != nil {
		action(p)
	}
}

func (gm *Manager) guildOf(ctx context.Context, id lu.ObjectID) (*Guild, error) {
	g, err := gm.store.GuildOf(ctx, id)
	if err != nil {
		return nil, err
	}
	return g, gm.ensureLeader(ctx, g)
}

// ensureLeader replaces a leader whose character has been deleted, and shows that to
// the members, but for any that the caller will show it to.
func (gm *Manager) ensureLeader(ctx context.Context, g *Guild, except ...lu.ObjectID) error {
	if g == nil {
		return nil
	}
	heir, needed := g.successor(0)
	if !needed {
		return nil
	}
	err := gm.commit(ctx, g, Change{Put: []Member{heir}})
	if err == nil {
		gm.refresh(g, except...)
	}
	return err
}

func (gm *Manager) commit(ctx context.Context, g *Guild, change Change) error {
	if err := gm.store.Commit(ctx, g.ID, change); err != nil {
		return fmt.Errorf("change guild %q: %w", g.Name, err)
	}
	g.apply(change)
	return nil
}

func (gm *Manager) enroll(p *player, g *Guild) {
	p.guild = g.ID
	gm.byGuild[g.ID] = append(gm.byGuild[g.ID], p)
	gm.out.SetGuild(p.id, g.ID, g.Name)
}

func (gm *Manager) unenroll(p *player) {
	gm.unlist(p)
	gm.out.SetGuild(p.id, 0, "")
}

func (gm *Manager) unlist(p *player) {
	if rest := slices.DeleteFunc(gm.byGuild[p.guild], func(q *player) bool { return q == p }); len(rest) > 0 {
		gm.byGuild[p.guild] = rest
	} else {
		delete(gm.byGuild, p.guild)
	}
	p.guild = 0
}
