package guild

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// An Outbox reaches the players who are online, in any zone. Its methods must keep
// their order, never wait for long, and not call the Hall.
type Outbox interface {
	// Send sends a message, which it must not change.
	Send(to lu.ObjectID, m wire.Message)
	// SetGuild shows a player's guild, or none, to them and to all who see them.
	SetGuild(player lu.ObjectID, id ID, name string)
}

// A Hall runs all the guilds of a server. It is safe for concurrent use, and its
// methods wait for the Store.
//
// An action names the character that does it, and is ignored unless that one has
// entered. A refusal is an answer to the player. An error is the Store's: then the
// action has changed nothing, and the player has been told that it failed.
type Hall struct {
	settings Settings
	store    Store
	out      Outbox

	mu      sync.Mutex // held for a whole action, so that all hear of changes in one order
	players map[lu.ObjectID]*player
	byName  map[string]*player // folded
	byGuild map[ID][]*player   // so that chat and presence do without the Store
}

// A player is a character that is online.
type player struct {
	id     lu.ObjectID
	name   string
	zone   lu.Zone
	guild  ID
	invite *invite
}

// NewHall returns a Hall in which nobody is online.
func NewHall(settings Settings, store Store, out Outbox) *Hall {
	return &Hall{
		settings: settings, store: store, out: out,
		players: make(map[lu.ObjectID]*player), byName: make(map[string]*player), byGuild: make(map[ID][]*player),
	}
}

// Enter notes that a character has logged in, or has changed zone. At login it calls
// [Outbox.SetGuild] for a member.
func (h *Hall) Enter(ctx context.Context, id lu.ObjectID, name string, zone lu.Zone) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	p, moved := h.players[id]
	if !moved {
		g, err := h.guildOf(ctx, id)
		if err != nil {
			return err
		}
		p = &player{id: id, name: name}
		h.players[id], h.byName[fold(name)] = p, p
		if g != nil {
			h.enroll(p, g)
		}
	}
	p.zone = zone
	h.tell(p.guild, &lu.GuildLoginLogout{PlayerName: p.name, PlayerID: id, Online: true, Zone: zone, WorldUpdateOnly: moved}, id)
	return nil
}

// Exit notes that a character has logged out, and so forgets its invitation.
func (h *Hall) Exit(id lu.ObjectID) {
	h.as(id, func(p *player) {
		h.tell(p.guild, &lu.GuildLoginLogout{PlayerName: p.name, PlayerID: id}, id)
		h.unlist(p)
		delete(h.players, id)
		if h.byName[fold(p.name)] == p { // A deleted character's name may have been taken.
			delete(h.byName, fold(p.name))
		}
	})
}

// Say sends a line to the speaker's guild, the speaker too.
func (h *Hall) Say(id lu.ObjectID, level lu.GMLevel, text string) {
	h.as(id, func(p *player) {
		if p.guild == 0 {
			h.notify(id, noGuild)
		}
		for _, to := range h.byGuild[p.guild] {
			m := lu.NewPrivateChatMessage()
			m.Channel, m.RecipientName, m.Text = lu.ChatChannelGuild, to.name, text
			m.SenderName, m.SenderID, m.GMLevel = p.name, id, level
			h.out.Send(to.id, m)
		}
	})
}

// List sends a player the members of their guild.
func (h *Hall) List(ctx context.Context, id lu.ObjectID) (err error) {
	h.as(id, func(*player) {
		var g *Guild
		if g, err = h.store.GuildOf(ctx, id); err == nil {
			err = h.ensureLeader(ctx, g, id)
		}
		if err != nil {
			h.notify(id, storeFailed)
		} else if self, ok := g.member(id); ok {
			h.out.Send(id, describe(g, h.rows(g), self))
		} else {
			h.out.Send(id, &lu.GuildData{Status: 1})
		}
	})
	return err
}

// as runs one action of a player.
func (h *Hall) as(id lu.ObjectID, action func(*player)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.players[id]; p != nil {
		action(p)
	}
}

func (h *Hall) guildOf(ctx context.Context, id lu.ObjectID) (*Guild, error) {
	g, err := h.store.GuildOf(ctx, id)
	if err != nil {
		return nil, err
	}
	return g, h.ensureLeader(ctx, g)
}

// ensureLeader replaces a leader whose character has been deleted, and shows that to
// the members, but for any that the caller will show it to.
func (h *Hall) ensureLeader(ctx context.Context, g *Guild, except ...lu.ObjectID) error {
	if g == nil {
		return nil
	}
	heir, needed := g.successor(0)
	if !needed {
		return nil
	}
	err := h.commit(ctx, g, Change{Put: []Member{heir}})
	if err == nil {
		h.refresh(g, except...)
	}
	return err
}

func (h *Hall) commit(ctx context.Context, g *Guild, change Change) error {
	if err := h.store.Commit(ctx, g.ID, change); err != nil {
		return fmt.Errorf("change guild %q: %w", g.Name, err)
	}
	g.apply(change)
	return nil
}

func (h *Hall) enroll(p *player, g *Guild) {
	p.guild = g.ID
	h.byGuild[g.ID] = append(h.byGuild[g.ID], p)
	h.out.SetGuild(p.id, g.ID, g.Name)
}

func (h *Hall) dismiss(p *player) {
	h.unlist(p)
	h.out.SetGuild(p.id, 0, "")
}

func (h *Hall) unlist(p *player) {
	if rest := slices.DeleteFunc(h.byGuild[p.guild], func(q *player) bool { return q == p }); len(rest) > 0 {
		h.byGuild[p.guild] = rest
	} else {
		delete(h.byGuild, p.guild)
	}
	p.guild = 0
}
