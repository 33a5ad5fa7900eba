package lu

import (
	"context"
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/protocol/lu"
)

// ErrNoGuild means that the player is in no guild.
var ErrNoGuild = errors.New("the player is in no guild")

// Guild asks for the player's guild and its members.
func (c *Client) Guild(ctx context.Context) (*lu.GuildData, error) {
	data, err := askInZone[*lu.GuildData](ctx, c, new(lu.RoutedGuildGetAll))
	if err == nil && data.Status != 0 {
		return nil, ErrNoGuild
	}
	return data, err
}

// CreateGuild founds a guild, and returns once [Client.Self] shows it.
func (c *Client) CreateGuild(ctx context.Context, name string) error {
	answer, err := askInZone[*lu.GuildCreateResponse](ctx, c, &lu.TmpGuildCreate{GuildName: name})
	if err == nil {
		err = refusedUnless(answer.Result, lu.GuildCreateResultCreated)
	}
	if err != nil {
		return fmt.Errorf("create guild %q: %w", name, err)
	}
	return c.Until(ctx, c.inGuild)
}

// Invite returns once the named player has been sent a [lu.GuildInvite]. What they
// say comes later, as a [lu.GuildInviteFinalResponse].
func (c *Client) Invite(ctx context.Context, name string) error {
	answer, err := askInZone[*lu.GuildInviteInitialResponse](ctx, c, &lu.RoutedGuildInvite{PlayerName: name})
	if err == nil {
		err = refusedUnless(answer.Response, lu.GuildInviteResultSent)
	}
	if err != nil {
		return fmt.Errorf("invite %q: %w", name, err)
	}
	return nil
}

// AcceptInvite joins the guild that has invited the player, and returns once
// [Client.Self] shows it.
func (c *Client) AcceptInvite(ctx context.Context) error {
	answer, err := askInZone[*lu.GuildInviteConfirm](ctx, c, new(lu.RoutedGuildInviteResponse))
	if err == nil && answer.Failed {
		err = new(RefusedError)
	}
	if err != nil {
		return fmt.Errorf("accept the invitation: %w", err)
	}
	return c.Until(ctx, c.inGuild)
}

// DeclineInvite turns the player's invitation down.
func (c *Client) DeclineInvite() error { return c.act(&lu.RoutedGuildInviteResponse{Declined: true}) }

// LeaveGuild returns once the player is out of their guild.
func (c *Client) LeaveGuild(ctx context.Context) error {
	if !c.inGuild() {
		return ErrNoGuild
	}
	if err := c.act(new(lu.RoutedGuildLeave)); err != nil {
		return err
	}
	return c.Until(ctx, func() bool { return !c.inGuild() })
}

// SayToGuild speaks to the guild's members, in whatever zone.
func (c *Client) SayToGuild(text string) error { return c.Command("/g " + text) }

// Kick puts a member out of the guild. The game has no packet for this, so it is a
// slash command, and a refusal is only a line of chat.
func (c *Client) Kick(name string) error { return c.Command("/gkick " + name) }

// SetRank gives a member a rank, or hands the guild over. It is a slash command, as
// [Client.Kick] is.
func (c *Client) SetRank(name string, rank lu.GuildRank) error {
	if rank == lu.GuildRankLeader {
		return c.Command("/gleader " + name)
	}
	return c.Command(fmt.Sprintf("/grank %s %v", name, rank))
}

// DisbandGuild deletes the guild that the player leads. It is a slash command, as
// [Client.Kick] is.
func (c *Client) DisbandGuild() error { return c.Command("/gdisband confirm") }

func (c *Client) inGuild() bool { return c.Self().GuildID != 0 }
