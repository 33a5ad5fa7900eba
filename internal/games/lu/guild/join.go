package guild

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
)

// An invite is kept by the player who may accept it.
type invite struct {
	guild   ID
	inviter lu.ObjectID
	expires time.Time
}

func (i *invite) pending(now time.Time) bool { return i != nil && now.Before(i.expires) }

// Create founds a guild, with the player as its leader.
func (gm *Manager) Create(ctx context.Context, id lu.ObjectID, name string) (err error) {
	gm.withPlayer(id, func(p *player) {
		answer := &lu.GuildCreateResponse{GuildName: strings.Trim(name, " ")}
		answer.GuildID, answer.Result, err = gm.found(ctx, p, answer.GuildName)
		gm.out.Send(id, answer)
		if answer.Result == lu.GuildCreateResultCreated {
			p.invite = nil
			gm.enroll(p, &Guild{ID: answer.GuildID, Name: answer.GuildName})
		}
	})
	return err
}

func (gm *Manager) found(ctx context.Context, p *player, name string) (ID, lu.GuildCreateResult, error) {
	if p.guild != 0 {
		return 0, lu.GuildCreateResultFailed, nil
	} else if !gm.settings.allowsName(name) {
		return 0, lu.GuildCreateResultBadName, nil
	}
	id, err := gm.store.Found(ctx, name, gm.newMember(p, lu.GuildRankLeader))
	if errors.Is(err, ErrNameTaken) {
		return 0, lu.GuildCreateResultExists, nil
	} else if err != nil {
		return 0, lu.GuildCreateResultFailed, err
	}
	return id, lu.GuildCreateResultCreated, nil
}

func (gm *Manager) newMember(p *player, rank lu.GuildRank) Member {
	return Member{ID: p.id, Name: p.name, Rank: rank, Joined: gm.now()}
}

// Invite asks the named player to join the inviter's guild.
func (gm *Manager) Invite(ctx context.Context, id lu.ObjectID, name string) (err error) {
	gm.withPlayer(id, func(p *player) {
		answer := &lu.GuildInviteInitialResponse{Response: lu.GuildInviteResultFailed, PlayerName: name}
		var g *Guild
		var named lu.ObjectID
		g, err = gm.guildOf(ctx, id)
		if self, _ := g.member(id); err == nil && self.manages() {
			named, err = gm.store.FindCharacter(ctx, name)
		}
		target := gm.players[named]
		switch {
		case target != nil:
			answer.Response, answer.PlayerName = gm.checkInvite(g, p, target), target.name
		case named != 0:
			answer.Response = lu.GuildInviteResultNotOnline
		}
		gm.out.Send(id, answer)
		if answer.Response == lu.GuildInviteResultSent {
			target.invite = &invite{g.ID, id, gm.now().Add(gm.settings.InviteLife)}
			gm.out.Send(target.id, &lu.GuildInvite{InviterName: p.name, GuildName: g.Name})
		}
	})
	return err
}

func (gm *Manager) checkInvite(g *Guild, inviter, target *player) lu.GuildInviteResult {
	switch {
	case target == inviter:
		return lu.GuildInviteResultFailed
	case target.guild != 0:
		return lu.GuildInviteResultAlreadyInGuild
	case target.invite.pending(gm.now()):
		return lu.GuildInviteResultInvitePending
	case gm.full(g):
		return lu.GuildInviteResultFailed
	}
	return lu.GuildInviteResultSent
}

func (gm *Manager) full(g *Guild) bool { return len(g.Members) >= gm.settings.Size }

// Answer accepts or declines the player's invitation, and uses it up.
func (gm *Manager) Answer(ctx context.Context, id lu.ObjectID, accept bool) (err error) {
	gm.withPlayer(id, func(p *player) {
		invite := p.invite
		p.invite = nil
		var g *Guild
		if invite != nil {
			g, err = gm.store.Guild(ctx, invite.guild)
			if err == nil {
				err = gm.ensureLeader(ctx, g)
			}
		}
		switch valid := err == nil && g != nil && invite.pending(gm.now()); {
		case valid && accept:
			err = gm.join(ctx, g, p, invite.inviter)
		case valid:
			gm.tellInviter(invite.inviter, p, lu.GuildInviteFinalResultDeclined)
		case accept && g != nil:
			gm.out.Send(id, &lu.GuildInviteConfirm{Failed: true, GuildName: g.Name})
		case accept:
			gm.out.Send(id, &lu.GuildInviteConfirm{Failed: true})
		}
	})
	return err
}

func (gm *Manager) join(ctx context.Context, g *Guild, p *player, inviter lu.ObjectID) (err error) {
	recruit := gm.newMember(p, lu.GuildRankRecruit)
	refused := gm.full(g) || p.guild != 0
	if !refused {
		err = gm.commit(ctx, g, Change{Put: []Member{recruit}})
	}
	if refused || err != nil {
		gm.tellInviter(inviter, p, lu.GuildInviteFinalResultFailed)
		gm.out.Send(p.id, &lu.GuildInviteConfirm{Failed: true, GuildName: g.Name})
		return err
	}

	gm.out.Send(p.id, &lu.GuildInviteConfirm{GuildName: g.Name})
	gm.enroll(p, g)
	// The inviter gets the list instead, or their client would print "joined" twice.
	news := &lu.GuildAddPlayer{PlayerName: p.name, PlayerID: p.id, Rank: recruit.Rank, Zone: p.zone, Online: true}
	gm.broadcast(g.ID, news, p.id, inviter)
	gm.tellInviter(inviter, p, lu.GuildInviteFinalResultJoined)
	if member, ok := g.member(inviter); ok && gm.players[inviter] != nil {
		gm.out.Send(inviter, describe(g, gm.rows(g), member))
	}
	return nil
}

func (gm *Manager) tellInviter(inviter lu.ObjectID, invited *player, result lu.GuildInviteFinalResult) {
	if gm.players[inviter] != nil {
		gm.out.Send(inviter, &lu.GuildInviteFinalResponse{Response: result, PlayerName: invited.name})
	}
}
