package server

import (
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
)

// maySay reports whether others may hear the text, and if not tells the player why.
func (c *connection) maySay(text string) bool {
	if strings.TrimSpace(text) == "" {
		return false
	}
	if mute := c.login.session.Account().Mute; mute != nil {
		c.notice("You are muted " + mute.String() + ".")
		return false
	}
	if err := c.server.options.CheckLength(text); err != nil {
		c.notice("Your line was not sent: " + err.Error() + ".")
		return false
	}
	return true
}

func (c *connection) say(m *lu.WorldGeneralChatMessage) error {
	if c.maySay(m.Text) {
		c.conn.Charge(listenerCost * c.player.Say(m.Text))
	}
	return nil
}

func (c *connection) whisper(m *lu.RoutedPrivateChatMessage) error {
	if !c.maySay(m.Text) {
		return nil
	}
	s := c.server
	line := lu.NewPrivateChatMessage()
	line.SenderName, line.SenderID, line.GMLevel = c.presence.name, c.presence.id, c.player.Status().GMLevel
	line.RecipientName, line.Text, line.Result = m.RecipientName, m.Text, lu.WhisperResultNotOnline
	id, err := s.storage.FindCharacter(c.conn.Context(), m.RecipientName)
	s.locked(func() {
		if to := s.online[id]; to != nil && to.arrived {
			line.RecipientName, line.RecipientGMLevel = to.name, to.player.Status().GMLevel
			line.Result = lu.WhisperResultReceived
			if !s.company.Ignores(id, c.presence.id) {
				to.connection.sendNow(line)
			}
			line.Result = lu.WhisperResultSent
		}
	})
	c.sendNow(line)
	return err
}

// checkString accepts everything, since the list of allowed words is the game's.
func (c *connection) checkString(m *lu.StringCheck) error {
	c.answer(&lu.ChatModerationString{Accepted: true, RequestID: m.RequestID, ChatMode: m.ChatMode,
		Recipient: m.Recipient})
	return nil
}

func (c *connection) tellChatMode(m *lu.RoutedRequestMinimumChatMode) error {
	c.sendNow(&lu.MinimumChatModeResponse{Channel: m.Channel})
	return nil
}

func (c *connection) tellWhisperMode(m *lu.RoutedRequestMinimumChatModePrivate) error {
	c.sendNow(&lu.MinimumChatModeResponsePrivate{Channel: m.Channel, RecipientName: m.RecipientName})
	return nil
}
