package server

import (
	"context"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/guild"
	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// guildOutbox implements [guild.Outbox].
type guildOutbox struct{ *Server }

func (o guildOutbox) Send(to lu.ObjectID, m wire.Message) {
	o.locked(func() {
		if p := o.online[to]; p != nil {
			p.deliver(m)
		}
	})
}

func (o guildOutbox) SetGuild(player lu.ObjectID, id guild.ID, name string) {
	o.locked(func() {
		p := o.online[player]
		if p == nil {
			return
		}
		p.guild = lu.Social{GuildID: id, GuildName: name}
		if p.player != nil {
			p.player.SetGuild(id, name)
		}
	})
}

// guildAction runs an action of the player's in the guild manager, which tells them of a failure.
// A client that hangs up does not cut it short.
func (c *connection) guildAction(action func(*guild.Manager, context.Context, lu.ObjectID) error) error {
	if err := action(c.server.guilds, context.Background(), c.presence.id); err != nil {
		c.conn.Log.Error("a guild's action failed", "err", err)
	}
	return nil
}

// guildActionOn is guildAction for one that takes a name, or the like.
func guildActionOn[T any](c *connection, action func(*guild.Manager, context.Context, lu.ObjectID, T) error, on T) error {
	return c.guildAction(func(guilds *guild.Manager, ctx context.Context, id lu.ObjectID) error {
		return action(guilds, ctx, id, on)
	})
}

func (c *connection) createGuild(m *lu.TmpGuildCreate) error {
	return guildActionOn(c, (*guild.Manager).Create, m.GuildName)
}

func (c *connection) inviteToGuild(m *lu.RoutedGuildInvite) error {
	return guildActionOn(c, (*guild.Manager).Invite, m.PlayerName)
}

func (c *connection) answerGuild(m *lu.RoutedGuildInviteResponse) error {
	return guildActionOn(c, (*guild.Manager).Answer, !m.Declined)
}

func (c *connection) leaveGuild(*lu.RoutedGuildLeave) error {
	return c.guildAction((*guild.Manager).Leave)
}

func (c *connection) listGuild(*lu.RoutedGuildGetAll) error {
	return c.guildAction((*guild.Manager).List)
}

func (c *connection) guildChatCommand(text string) error {
	if c.maySay(text) {
		c.server.guilds.Say(c.presence.id, c.player.Status().GMLevel, text)
	}
	return nil
}

func (c *connection) guildCreateCommand(string) error {
	c.sendNow(&lu.DisplayGuildCreateBox{Subject: c.presence.id, Show: true})
	return nil
}

func (c *connection) guildKickCommand(name string) error {
	if name == "" {
		return command.ErrUsage
	}
	return guildActionOn(c, (*guild.Manager).Kick, name)
}

func (c *connection) guildRankCommand(args string) error {
	last := strings.LastIndexByte(args, ' ') + 1 // A name may have spaces.
	for _, rank := range []lu.GuildRank{lu.GuildRankOfficer, lu.GuildRankVeteran, lu.GuildRankRecruit} {
		if strings.EqualFold(args[last:], rank.String()) {
			return c.setGuildRank(strings.TrimSpace(args[:last]), rank)
		}
	}
	return command.ErrUsage
}

func (c *connection) guildLeaderCommand(name string) error {
	return c.setGuildRank(name, lu.GuildRankLeader)
}

func (c *connection) setGuildRank(name string, rank lu.GuildRank) error {
	if name == "" {
		return command.ErrUsage
	}
	return c.guildAction(func(guilds *guild.Manager, ctx context.Context, id lu.ObjectID) error {
		return guilds.SetRank(ctx, id, name, rank)
	})
}

func (c *connection) guildDisbandCommand(args string) error {
	if !strings.EqualFold(args, "confirm") {
		c.notice("Disbanding removes every member, and cannot be undone. To go ahead, type /gdisband confirm.")
		return nil
	}
	return c.guildAction((*guild.Manager).Disband)
}
