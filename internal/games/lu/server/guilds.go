package server

import (
	"context"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/guild"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// maxHeld is how many guild messages wait for a player who is loading a zone. Past
// that the oldest goes: the client asks for its guild afresh when it arrives.
const maxHeld = 64

// guildOutbox implements [guild.Outbox]. The hall's lock is taken before the world's.
type guildOutbox struct{ *Server }

func (o guildOutbox) Send(to lu.ObjectID, m wire.Message) {
	o.locked(func() {
		if p := o.players[to]; p != nil && p.inSight() {
			p.send(m)
		} else if p != nil {
			p.held = append(p.held[max(len(p.held)+1-maxHeld, 0):], m)
		}
	})
}

func (o guildOutbox) SetGuild(player lu.ObjectID, id guild.ID, name string) {
	o.locked(func() {
		if p := o.players[player]; p != nil {
			p.social.GuildID, p.social.GuildName = id, name
			p.update(lu.Player{Character: lu.Character{Social: wire.Some(p.social)}}, nil)
		}
	})
}

// sendHeld sends what the player's guild had for them while they were loading.
func (p *player) sendHeld() {
	for _, m := range p.held {
		p.send(m)
	}
	p.held = nil
}

// inHall lets go of the world for an action of the player in the hall of guilds. A
// client that hangs up does not cut it short, and the hall tells them of a failure.
func (c *connection) inHall(action func(ctx context.Context, id lu.ObjectID) error) error {
	id := c.player.id
	c.unlocked(func() {
		if err := action(context.Background(), id); err != nil {
			c.conn.Log.Error("a guild's action failed", "err", err)
		}
	})
	return nil
}

// enterHall tells the player's guild where they now are. Without its answer the
// player would be shown in no guild, so a failure ends the connection.
func (c *connection) enterHall() (err error) {
	id, name, zone := c.player.id, c.player.name, c.player.instance.zone
	if c.unlocked(func() { err = c.guilds.Enter(context.Background(), id, name, zone) }); err != nil {
		c.dismiss(lu.DisconnectReasonSaveFailed, err)
	}
	return err
}

func (c *connection) createGuild(m *lu.TmpGuildCreate) error {
	return c.inHall(func(ctx context.Context, id lu.ObjectID) error { return c.guilds.Create(ctx, id, m.GuildName) })
}

func (c *connection) inviteToGuild(m *lu.RoutedGuildInvite) error {
	return c.inHall(func(ctx context.Context, id lu.ObjectID) error { return c.guilds.Invite(ctx, id, m.PlayerName) })
}

func (c *connection) answerGuild(m *lu.RoutedGuildInviteResponse) error {
	return c.inHall(func(ctx context.Context, id lu.ObjectID) error { return c.guilds.Answer(ctx, id, !m.Declined) })
}

func (c *connection) leaveGuild(*lu.RoutedGuildLeave) error { return c.inHall(c.guilds.Leave) }

func (c *connection) listGuild(*lu.RoutedGuildGetAll) error { return c.inHall(c.guilds.List) }

func (c *connection) guildChatCommand(text string) error {
	if id, level := c.player.id, c.player.gmLevel(); c.maySay(text) {
		c.unlocked(func() { c.guilds.Say(id, level, text) })
	}
	return nil
}

func (c *connection) guildCreateCommand(string) error {
	c.player.tell(&lu.DisplayGuildCreateBox{Show: true})
	return nil
}

func (c *connection) guildKickCommand(name string) error {
	if name == "" {
		return errUsage
	}
	return c.inHall(func(ctx context.Context, id lu.ObjectID) error { return c.guilds.Kick(ctx, id, name) })
}

func (c *connection) guildRankCommand(args string) error {
	last := strings.LastIndexByte(args, ' ') + 1 // A name may have spaces.
	for _, rank := range []lu.GuildRank{lu.GuildRankOfficer, lu.GuildRankVeteran, lu.GuildRankRecruit} {
		if strings.EqualFold(args[last:], rank.String()) {
			return c.setGuildRank(strings.TrimSpace(args[:last]), rank)
		}
	}
	return errUsage
}

func (c *connection) guildLeaderCommand(name string) error {
	return c.setGuildRank(name, lu.GuildRankLeader)
}

func (c *connection) setGuildRank(name string, rank lu.GuildRank) error {
	if name == "" {
		return errUsage
	}
	return c.inHall(func(ctx context.Context, id lu.ObjectID) error { return c.guilds.SetRank(ctx, id, name, rank) })
}

func (c *connection) guildDisbandCommand(args string) error {
	if !strings.EqualFold(args, "confirm") {
		c.player.notice("Disbanding removes every member, and cannot be undone. To go ahead, type /gdisband confirm.")
		return nil
	}
	return c.inHall(c.guilds.Disband)
}
