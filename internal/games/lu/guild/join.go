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

func (i *invite) pending() bool { return i != nil && time.Now().Before(i.expires) }

// Create founds a guild, with the player as its leader.
func (h *Hall) Create(ctx context.Context, id lu.ObjectID, name string) (err error) {
	h.as(id, func(p *player) {
		answer := &lu.GuildCreateResponse{GuildName: strings.Trim(name, " ")}
		answer.GuildID, answer.Result, err = h.found(ctx, p, answer.GuildName)
		h.out.Send(id, answer)
		if answer.Result == lu.GuildCreateResultCreated {
			p.invite = nil
			h.enroll(p, &Guild{ID: answer.GuildID, Name: answer.GuildName})
		}
	})
	return err
}

func (h *Hall) found(ctx context.Context, p *player, name string) (ID, lu.GuildCreateResult, error) {
	if p.guild != 0 {
		return 0, lu.GuildCreateResultFailed, nil
	} else if !h.settings.allowsName(name) {
		return 0, lu.GuildCreateResultBadName, nil
	}
	id, err := h.store.Found(ctx, name, p.joining(lu.GuildRankLeader))
	if errors.Is(err, ErrNameTaken) {
		return 0, lu.GuildCreateResultExists, nil
	} else if err != nil {
		return 0, lu.GuildCreateResultFailed, err
	}
	return id, lu.GuildCreateResultCreated, nil
}

func (p *player) joining(rank lu.GuildRank) Member {
	return Member{ID: p.id, Name: p.name, Rank: rank, Joined: time.Now()}
}

// Invite asks the named player to join the inviter's guild.
func (h *Hall) Invite(ctx context.Context, id lu.ObjectID, name string) (err error) {
	h.as(id, func(p *player) {
		answer := &lu.GuildInviteInitialResponse{Response: lu.GuildInviteResultFailed, PlayerName: name}
		var g *Guild
		if g, err = h.guildOf(ctx, id); err != nil {
			h.out.Send(id, answer)
			return
		}
		target := h.byName[fold(name)]
		switch self, _ := g.member(id); {
		case !self.manages():
		case target == nil:
			var exists bool
			if exists, err = h.store.HasCharacter(ctx, name); exists {
				answer.Response = lu.GuildInviteResultNotOnline
			}
		default:
			answer.Response, answer.PlayerName = h.judgeInvite(g, p, target), target.name
		}
		h.out.Send(id, answer)
		if answer.Response == lu.GuildInviteResultSent {
			target.invite = &invite{g.ID, id, time.Now().Add(h.settings.InviteLife)}
			h.out.Send(target.id, &lu.GuildInvite{InviterName: p.name, GuildName: g.Name})
		}
	})
	return err
}

func (h *Hall) judgeInvite(g *Guild, inviter, target *player) lu.GuildInviteResult {
	switch {
	case target == inviter:
		return lu.GuildInviteResultFailed
	case target.guild != 0:
		return lu.GuildInviteResultAlreadyInGuild
	case target.invite.pending():
		return lu.GuildInviteResultInvitePending
	case h.full(g):
		return lu.GuildInviteResultFailed
	}
	return lu.GuildInviteResultSent
}

func (h *Hall) full(g *Guild) bool { return len(g.Members) >= h.settings.Size }

// Answer accepts or declines the player's invitation, and uses it up.
func (h *Hall) Answer(ctx context.Context, id lu.ObjectID, accept bool) (err error) {
	h.as(id, func(p *player) {
		invite := p.invite
		p.invite = nil
		var g *Guild
		if invite != nil {
			if g, err = h.store.Guild(ctx, invite.guild); err == nil {
				err = h.ensureLeader(ctx, g)
			}
		}
		switch valid := err == nil && g != nil && invite.pending(); {
		case valid && accept:
			err = h.join(ctx, g, p, invite.inviter)
		case valid:
			h.conclude(invite.inviter, p, lu.GuildInviteFinalResultDeclined)
		case accept && g != nil:
			h.out.Send(id, &lu.GuildInviteConfirm{Failed: true, GuildName: g.Name})
		case accept:
			h.out.Send(id, &lu.GuildInviteConfirm{Failed: true})
		}
	})
	return err
}

func (h *Hall) join(ctx context.Context, g *Guild, p *player, inviter lu.ObjectID) (err error) {
	recruit := p.joining(lu.GuildRankRecruit)
	refused := h.full(g) || p.guild != 0
	if !refused {
		err = h.commit(ctx, g, Change{Put: []Member{recruit}})
	}
	if refused || err != nil {
		h.conclude(inviter, p, lu.GuildInviteFinalResultFailed)
		h.out.Send(p.id, &lu.GuildInviteConfirm{Failed: true, GuildName: g.Name})
		return err
	}

	h.out.Send(p.id, &lu.GuildInviteConfirm{GuildName: g.Name})
	h.enroll(p, g)
	// The inviter gets the list instead, or their client would print "joined" twice.
	h.tell(g.ID, &lu.GuildAddPlayer{PlayerName: p.name, PlayerID: p.id, Rank: recruit.Rank, Zone: p.zone, Online: true}, p.id, inviter)
	h.conclude(inviter, p, lu.GuildInviteFinalResultJoined)
	if member, ok := g.member(inviter); ok && h.players[inviter] != nil {
		h.out.Send(inviter, describe(g, h.rows(g), member))
	}
	return nil
}

func (h *Hall) conclude(inviter lu.ObjectID, invited *player, result lu.GuildInviteFinalResult) {
	if h.players[inviter] != nil {
		h.out.Send(inviter, &lu.GuildInviteFinalResponse{Response: result, PlayerName: invited.name})
	}
}
