package lu

import (
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Chat is a line that the player has heard.
type Chat struct {
	Channel    lu.ChatChannel
	Speaker    lu.ObjectID // 0 for a notice from the system
	Name, Text string
}

func chatIn(m wire.Message) (Chat, bool) {
	switch m := m.(type) {
	case *lu.GeneralChatMessage:
		return Chat{m.Channel, m.SenderID, m.SenderName, m.Text}, true
	case *lu.PrivateChatMessage:
		return Chat{m.Channel, m.SenderID, m.SenderName, m.Text}, true
	}
	return Chat{}, false
}

// Say speaks to everyone in the zone.
func (c *Client) Say(text string) error {
	m := lu.NewWorldGeneralChatMessage()
	m.Text = text
	return c.act(m)
}

// Command runs a slash command, such as "/help". The slash may be left out.
func (c *Client) Command(line string) error {
	return c.act(&lu.ParseChatMessage{Text: "/" + strings.TrimPrefix(line, "/")})
}

// Emote plays an emote at nobody.
func (c *Client) Emote(id int32) error { return c.act(&lu.PlayEmote{EmoteID: id}) }

// MoveTo has the player stand still at a position, facing as before.
func (c *Client) MoveTo(position lu.Vec3) error {
	frame := lu.NewFrame()
	frame.Position, frame.Rotation, frame.OnGround = position, c.Self().Rotation, true
	return c.Move(frame)
}

// Move tells the server where the player is and how they move. The server takes the
// client's word, and does not answer.
func (c *Client) Move(frame lu.Frame) error {
	m := lu.NewPositionUpdate()
	m.Frame = frame
	if err := c.act(m); err != nil {
		return err
	}
	c.shared.Lock()
	defer c.shared.Unlock()
	c.shared.self.Frame = frame
	return nil
}

// act sends what only a player in a zone may.
func (c *Client) act(m wire.Message) error {
	if !c.playing() {
		return errNotPlaying
	}
	return c.Send(m)
}
