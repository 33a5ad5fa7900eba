package server

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// notice is a line from the server itself.
func notice(text string) *lu.GeneralChatMessage {
	m := lu.NewGeneralChatMessage()
	m.Text = text
	return m
}

// checkLength refuses a client's text that is too long to keep or pass on.
func (s *Server) checkLength(text string) error {
	if wire.UTF16LE.Units(text) > s.options.MaxText {
		return fmt.Errorf("it is longer than %d characters", s.options.MaxText)
	}
	return nil
}

// maySay reports whether others may hear the text, and if not tells the player why.
func (c *connection) maySay(text string) bool {
	if strings.TrimSpace(text) == "" {
		return false
	}
	if mute := c.login.session.Account().Mute; mute != nil {
		c.player.notice("You are muted " + mute.String() + ".")
		return false
	}
	if err := c.checkLength(text); err != nil {
		c.player.notice("Your line was not sent: " + err.Error() + ".")
		return false
	}
	return true
}

// say is local whatever channel the client names, so that no line can pass for the
// server's or a guild's.
func (c *connection) say(m *lu.WorldGeneralChatMessage) error {
	if p := c.player; c.maySay(m.Text) {
		line := lu.NewGeneralChatMessage()
		line.SenderName, line.SenderID, line.GMLevel, line.Text = p.name, p.id, p.gmLevel(), m.Text
		p.instance.broadcast(line, nil)
	}
	return nil
}

func (c *connection) whisper(m *lu.RoutedPrivateChatMessage) error {
	if !c.maySay(m.Text) {
		return nil
	}
	p := c.player
	line := lu.NewPrivateChatMessage()
	line.SenderName, line.SenderID, line.GMLevel, line.Text = p.name, p.id, p.gmLevel(), m.Text
	line.RecipientName, line.Result = m.RecipientName, lu.WhisperResultNotOnline
	for _, to := range c.players {
		if strings.EqualFold(to.name, m.RecipientName) && to.inSight() {
			line.RecipientName, line.RecipientGMLevel, line.Result = to.name, to.gmLevel(), lu.WhisperResultReceived
			to.send(line)
			line.Result = lu.WhisperResultSent
			break
		}
	}
	p.send(line)
	return nil
}

// checkString accepts everything, since the list of allowed words is the game's.
func (c *connection) checkString(m *lu.StringCheck) error {
	c.send(&lu.ChatModerationString{Accepted: true, RequestID: m.RequestID, ChatMode: m.ChatMode, Recipient: m.Recipient})
	return nil
}

func (c *connection) tellChatMode(m *lu.RoutedRequestMinimumChatMode) error {
	c.send(&lu.MinimumChatModeResponse{Channel: m.Channel})
	return nil
}

func (c *connection) tellWhisperMode(m *lu.RoutedRequestMinimumChatModePrivate) error {
	c.send(&lu.MinimumChatModeResponsePrivate{Channel: m.Channel, RecipientName: m.RecipientName})
	return nil
}

func (c *connection) emote(m *lu.PlayEmote) error {
	if m.EmoteID != 0 {
		c.player.perform(&lu.EmotePlayed{EmoteID: m.EmoteID, Target: m.Target})
	}
	return nil
}
