package server

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// companyClient implements [company.Client].
type companyClient struct{ *connection }

func (c companyClient) Send(m wire.Message)    { c.connection.Send(c.server.encode(m)) }
func (c companyClient) SendNow(m wire.Message) { c.sendNow(m) }

// toCompany returns the row of a message that only the company's manager acts on. A client
// asks for its lists while it is still loading.
func toCompany[M wire.Message](request func(*company.Manager, lu.ObjectID, M)) handler {
	return handle(loading|playing, func(c *connection, m M) error {
		request(c.server.company, c.presence.id, m)
		return nil
	})
}

func companyHandlers() []handler {
	type manager = *company.Manager
	type id = lu.ObjectID
	return []handler{
		toCompany(func(c manager, p id, _ *lu.RoutedGetFriendsList) { c.ListFriends(p) }),
		toCompany(func(c manager, p id, m *lu.RoutedAddFriendRequest) { c.AskFriend(p, m.PlayerName, m.BestFriend) }),
		toCompany(func(c manager, p id, m *lu.RoutedAddFriendResponse) { c.AnswerFriend(p, m.PlayerName, m.Answer) }),
		toCompany(func(c manager, p id, m *lu.RoutedRemoveFriend) { c.RemoveFriend(p, m.PlayerName) }),

		toCompany(func(c manager, p id, _ *lu.RoutedGetIgnoreList) { c.ListIgnored(p) }),
		toCompany(func(c manager, p id, m *lu.RoutedAddIgnore) { c.Ignore(p, m.PlayerName) }),
		toCompany(func(c manager, p id, m *lu.RoutedRemoveIgnore) { c.StopIgnoring(p, m.PlayerName) }),

		toCompany(func(c manager, p id, _ *lu.RoutedTeamGetStatus) { c.DescribeTeam(p) }),
		toCompany(func(c manager, p id, m *lu.RoutedTeamInvite) { c.InviteToTeam(p, m.PlayerName) }),
		toCompany(func(c manager, p id, m *lu.RoutedTeamInviteResponse) {
			c.AnswerTeamInvite(p, m.InviterID, m.Answer == lu.TeamAnswerAccepted)
		}),
		toCompany(func(c manager, p id, _ *lu.RoutedTeamLeave) { c.LeaveTeam(p) }),
		toCompany(func(c manager, p id, m *lu.RoutedTeamKick) { c.KickFromTeam(p, m.PlayerName) }),
		toCompany(func(c manager, p id, m *lu.RoutedTeamSetLeader) { c.HandTeamOver(p, m.PlayerName) }),
		toCompany(func(c manager, p id, m *lu.RoutedTeamSetLoot) { c.SetLootRule(p, m.LootRule) }),
		handle(playing, (*connection).sayToTeam),

		toCompany(func(c manager, p id, _ *lu.MailUnreadCountRequest) { c.CountUnread(p) }),
		toCompany(func(c manager, p id, _ *lu.MailListRequest) { c.ListLetters(p) }),
		toCompany(func(c manager, p id, m *lu.MailMarkAsReadRequest) { c.MarkRead(p, m.MailID) }),
		toCompany(func(c manager, p id, m *lu.MailDeleteRequest) { c.DeleteLetter(p, m.MailID) }),
		handle(playing, (*connection).sendMail),
	}
}

func (c *connection) sayToTeam(m *lu.RoutedGeneralChatMessage) error {
	if m.Channel != lu.ChatChannelTeam && m.Channel != lu.ChatChannelTeamLocal {
		c.notice("There is no such channel here.")
		return fmt.Errorf("nobody hears the channel %v", m.Channel)
	}
	if c.maySay(m.Text) {
		c.server.company.SayToTeam(c.presence.id, c.player.Status().GMLevel, m.Text)
	}
	return nil
}

func (c *connection) sendMail(m *lu.MailCreateRequest) error {
	if c.login.session.Account().Mute != nil {
		c.answer(&lu.MailCreateResponse{Result: lu.MailSendResultSenderMuted})
		return nil
	}
	c.player.SendMail(m)
	return nil
}
