package lu

import (
	"context"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Friends asks for the player's friends.
func (c *Client) Friends(ctx context.Context) ([]lu.Friend, error) {
	answer, err := askInZone[*lu.GetFriendsListResponse](ctx, c, new(lu.RoutedGetFriendsList))
	if err != nil {
		return nil, err
	}
	return answer.Friends, refusedIf(answer.Failed)
}

func refusedIf(failed bool) error {
	if failed {
		return new(RefusedError)
	}
	return nil
}

// Befriend sends the named player a [lu.AddFriendRequest], and returns once they have accepted.
func (c *Client) Befriend(ctx context.Context, name string) error {
	return c.awaitFriendship(ctx, name, &lu.RoutedAddFriendRequest{PlayerName: name})
}

// AcceptFriend accepts the named player's request.
func (c *Client) AcceptFriend(ctx context.Context, name string) error {
	return c.awaitFriendship(ctx, name, &lu.RoutedAddFriendResponse{Answer: lu.FriendAnswerAccepted, PlayerName: name})
}

// awaitFriendship keeps no other request waiting, since its answer names the friend and may take long.
func (c *Client) awaitFriendship(ctx context.Context, name string, request wire.Message) error {
	var result lu.AddFriendResult
	_, err := c.session.Await(ctx, func() error { return c.act(request) }, func(m wire.Message) bool {
		answer, ok := m.(*lu.AddFriendResponse)
		if !ok || !strings.EqualFold(answer.PlayerName, name) {
			return false
		}
		result = answer.Result
		return result != lu.AddFriendResultAwaitingApproval
	})
	if err != nil {
		return err
	}
	return refusedUnless(result, lu.AddFriendResultAccepted)
}

// DeclineFriend turns the named player's request down.
func (c *Client) DeclineFriend(name string) error {
	return c.act(&lu.RoutedAddFriendResponse{Answer: lu.FriendAnswerDeclined, PlayerName: name})
}

// Unfriend ends a friendship.
func (c *Client) Unfriend(ctx context.Context, name string) error {
	answer, err := askInZone[*lu.RemoveFriendResponse](ctx, c, &lu.RoutedRemoveFriend{PlayerName: name})
	if err != nil {
		return err
	}
	return refusedIf(!answer.Removed)
}

// Ignore keeps the named player's whispers, requests and letters away.
func (c *Client) Ignore(ctx context.Context, name string) error {
	answer, err := askInZone[*lu.AddIgnoreResponse](ctx, c, &lu.RoutedAddIgnore{PlayerName: name})
	if err != nil {
		return err
	}
	return refusedUnless(answer.Result, lu.AddIgnoreResultIgnored)
}

// StopIgnoring undoes [Client.Ignore].
func (c *Client) StopIgnoring(ctx context.Context, name string) error {
	answer, err := askInZone[*lu.RemoveIgnoreResponse](ctx, c, &lu.RoutedRemoveIgnore{PlayerName: name})
	if err != nil {
		return err
	}
	return refusedIf(answer.Failed)
}

// Team returns the others in the player's team.
func (c *Client) Team() []lu.ObjectID {
	return read(c, func(v *view) []lu.ObjectID { return slices.Clone(v.team) })
}

// InviteToTeam returns once the named player has been sent a [lu.TeamInvite].
func (c *Client) InviteToTeam(ctx context.Context, name string) error {
	answer, err := askInZone[*lu.TeamInviteInitialResponse](ctx, c, &lu.RoutedTeamInvite{PlayerName: name})
	if err != nil {
		return err
	}
	return refusedIf(answer.Failed)
}

// JoinTeam accepts a player's invitation, and returns once [Client.Team] shows them. The game
// has no refusal but a line of chat: if the team is full, it waits for ctx.
func (c *Client) JoinTeam(ctx context.Context, inviter lu.ObjectID) error {
	if err := c.act(&lu.RoutedTeamInviteResponse{Answer: lu.TeamAnswerAccepted, InviterID: inviter}); err != nil {
		return err
	}
	return c.Until(ctx, func() bool { return slices.Contains(c.Team(), inviter) })
}

// LeaveTeam returns once the player is in no team.
func (c *Client) LeaveTeam(ctx context.Context) error {
	if err := c.act(new(lu.RoutedTeamLeave)); err != nil {
		return err
	}
	return c.Until(ctx, func() bool { return len(c.Team()) == 0 })
}

// SayToTeam speaks to the team's members, in whatever zone.
func (c *Client) SayToTeam(text string) error {
	return c.act(&lu.RoutedGeneralChatMessage{Channel: lu.ChatChannelTeam, Text: text})
}
