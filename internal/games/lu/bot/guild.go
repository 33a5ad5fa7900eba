package bot

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/protocol/lu"
)

var (
	guildEcho  = bot.Event{Name: "guild_chat_echo", Missing: bot.LostChat}
	guildHeard = bot.Event{Name: "guild_chat_heard", Missing: bot.LostChat}
)

// A group's first bot founds a guild, and invites the rest.
type group struct {
	made, offered sync.Once
	ready         chan struct{} // closed once the founder is set
	founder       *player       // nil if there is none who can invite
}

func (p *player) group() *group {
	g := p.fleet.groups.At(p.Group)
	g.made.Do(func() { g.ready = make(chan struct{}) })
	return g
}

func (p *player) isFounder() bool { return p.Number%p.GroupSize == 0 }

// offerGuild tells the group, if this is its first bot, who will invite them.
func (p *player) offerGuild(founder *player) {
	if g := p.group(); p.isFounder() {
		g.offered.Do(func() {
			g.founder = founder
			close(g.ready)
		})
	}
}

// Settle gets the bot into a guild, unless it has one from an earlier visit.
func (p *player) Settle(ctx context.Context) error {
	defer p.offerGuild(nil)
	if !p.hasGuilds.Load() || p.GroupSize == 1 {
		return nil
	}
	if !p.isFounder() {
		select {
		case <-p.group().ready:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}

	limited, cancel := context.WithTimeout(ctx, p.Timeout())
	defer cancel()
	switch err := p.findGuild(limited); {
	case errors.As(err, new(*client.RefusedError)):
		p.Fault(bot.Refused, "%w", err)
	case errors.Is(err, context.DeadlineExceeded):
		p.Fault(bot.NoAnswer, "waited %v for its guild", p.Timeout())
	case err != nil:
		return err
	}
	if id := p.Self().GuildID; id != 0 {
		p.guild = p.fleet.guilds.At(id)
		p.Enter(p.guild)
	}
	return nil
}

func (p *player) findGuild(ctx context.Context) error {
	guild, err := p.Guild(ctx)
	switch {
	case errors.Is(err, client.ErrNoGuild) && p.isFounder():
		err = p.CreateGuild(ctx, guildName(p.Self().Name))
		if err == nil {
			p.offerGuild(p)
		}
	case errors.Is(err, client.ErrNoGuild):
		err = p.askToJoin(ctx)
	case err == nil && slices.ContainsFunc(guild.Members, p.leads):
		p.offerGuild(p)
	}
	return err
}

func (p *player) leads(m lu.GuildMember) bool {
	return m.PlayerID == p.id && m.Rank == lu.GuildRankLeader
}

func (p *player) askToJoin(ctx context.Context) error {
	founder := p.group().founder
	if founder == nil {
		return nil
	}
	_, err := client.Expect[*lu.GuildInvite](ctx, p.Client, func() error { return founder.Invite(ctx, p.Self().Name) })
	if err != nil {
		return err
	}
	return p.AcceptInvite(ctx)
}

// guildName keeps to what a guild's name may hold: 30 letters, digits and spaces.
func guildName(founder string) string {
	name := notInGuildName.ReplaceAllString(founder, "")
	return name[max(len(name)-18, 0):] + " and friends"
}

var notInGuildName = regexp.MustCompile(`[^A-Za-z0-9]`)
