package guild

import (
	"context"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// Leave takes the player out of their guild, if they have one.
func (gm *Manager) Leave(ctx context.Context, id lu.ObjectID) error {
	return gm.manage(ctx, id, "", func(g *Guild, self Member) (string, error) {
		return "", gm.remove(ctx, g, self, lu.GuildLeaveReasonLeft)
	})
}

// Kick puts the named member out of the player's guild.
func (gm *Manager) Kick(ctx context.Context, id lu.ObjectID, name string) error {
	return gm.manage(ctx, id, noGuild, func(g *Guild, self Member) (string, error) {
		switch target, found := g.named(name); {
		case !found:
			return noMember, nil
		case target.is(self):
			return "You cannot kick yourself. Leave the guild from its window.", nil
		case !self.commands(target.Rank):
			return fmt.Sprintf("Your rank is too low to kick %s.", target.Name), nil
		default:
			return "", gm.remove(ctx, g, target, lu.GuildLeaveReasonKicked)
		}
	})
}

func (gm *Manager) remove(ctx context.Context, g *Guild, gone Member, reason lu.GuildLeaveReason) error {
	change := Change{Remove: []Member{gone}}
	news := &lu.GuildRemovePlayer{Reason: reason, PlayerName: gone.Name, PlayerID: gone.ID}
	if heir, needed := g.successor(gone.ID); needed {
		change.Put, news.NewLeaderID = []Member{heir}, heir.ID
	}
	if err := gm.commit(ctx, g, change); err != nil {
		return err
	}
	gm.broadcast(g.ID, news)
	if p := gm.players[gone.ID]; p != nil {
		gm.unenroll(p)
	}
	return nil
}

// SetRank gives the named member a rank. A new leader makes the old one an officer.
func (gm *Manager) SetRank(ctx context.Context, id lu.ObjectID, name string, rank lu.GuildRank) error {
	return gm.manage(ctx, id, noGuild, func(g *Guild, self Member) (string, error) {
		target, found := g.named(name)
		handover := rank == lu.GuildRankLeader && self.Rank == lu.GuildRankLeader
		switch {
		case !found:
			return noMember, nil
		case target.is(self):
			return "You cannot change your own rank.", nil
		case !self.commands(target.Rank):
			return fmt.Sprintf("Your rank is too low to change that of %s.", target.Name), nil
		case rank > lu.GuildRankRecruit || !self.commands(rank) && !handover:
			return fmt.Sprintf("You cannot make anyone %s.", title(rank)), nil
		case target.Rank == rank:
			return fmt.Sprintf("%s is already %s.", target.Name, title(rank)), nil
		}
		change := Change{Put: []Member{target.as(rank)}}
		if handover {
			change.Put = []Member{self.as(lu.GuildRankOfficer), target.as(rank)}
		}
		if err := gm.commit(ctx, g, change); err != nil {
			return "", err
		}
		gm.notify(id, fmt.Sprintf("%s is now %s.", target.Name, title(rank)))
		gm.refresh(g)
		return "", nil
	})
}

func title(rank lu.GuildRank) string {
	switch rank {
	case lu.GuildRankLeader:
		return "the leader"
	case lu.GuildRankOfficer:
		return "an officer"
	}
	return "a " + rank.String()
}

// Disband deletes the guild that the player leads.
func (gm *Manager) Disband(ctx context.Context, id lu.ObjectID) error {
	return gm.manage(ctx, id, noGuild, func(g *Guild, self Member) (string, error) {
		if self.Rank != lu.GuildRankLeader {
			return "Only the leader can disband the guild.", nil
		}
		if err := gm.commit(ctx, g, Change{Remove: slices.Clone(g.Members)}); err != nil {
			return "", err
		}
		for _, p := range slices.Clone(gm.byGuild[g.ID]) {
			// A client drops its guild window only when it is itself the one removed.
			gm.out.Send(p.id, &lu.GuildRemovePlayer{Reason: lu.GuildLeaveReasonLeft, PlayerName: p.name, PlayerID: p.id})
			gm.unenroll(p)
			gm.notify(p.id, fmt.Sprintf("%s has disbanded %s.", self.Name, g.Name))
		}
		return "", nil
	})
}

// A memberAction is something that a member does to their guild. A refusal is shown to them.
type memberAction func(g *Guild, self Member) (refusal string, err error)

// manage runs an action of a member, whose refusal is a notice. A player in no guild
// gets the notice toOutsider, if there is one.
func (gm *Manager) manage(ctx context.Context, id lu.ObjectID, toOutsider string, action memberAction) (err error) {
	gm.withPlayer(id, func(*player) {
		var g *Guild
		g, err = gm.guildOf(ctx, id)
		refusal := toOutsider
		if self, ok := g.member(id); ok && err == nil {
			refusal, err = action(g, self)
		}
		if err != nil {
			refusal = storeFailed
		}
		if refusal != "" {
			gm.notify(id, refusal)
		}
	})
	return err
}
