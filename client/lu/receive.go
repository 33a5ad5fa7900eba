package lu

import (
	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// run reads from the server until the session ends.
func (c *Client) run() {
	defer c.session.Finish()
	for c.session.Err() == nil {
		_, _ = c.receive() // The session keeps the error.
	}
}

// receive handles the server's next message. An error has ended the session.
func (c *Client) receive() (wire.Message, error) {
	m, err := session.Read(c.shared.link.messages) // Only this goroutine changes the link.
	if err == nil {
		err = c.handle(m)
	}
	if err != nil {
		c.session.End(err)
	}
	return m, c.session.Err()
}

func (c *Client) handle(m wire.Message) error {
	if m, ok := m.(*lu.LoadStaticZone); ok && c.config.Files != nil {
		layouts := c.config.Files.layoutsOf(m.Zone.Map) // This may read files, so it comes before the lock.
		c.shared.Lock()
		c.shared.layouts = layouts
		c.shared.Unlock()
	}
	c.session.Deliver(m, func() { c.takeIn(m) })

	switch m := m.(type) {
	case *lu.DisconnectNotify:
		return &DisconnectedError{m.Reason}
	case *lu.TransferToWorld:
		return c.joinWorld(m.Host, m.Port)
	}
	return nil
}

// takeIn brings the view up to date, and then shows m to the callbacks.
func (c *Client) takeIn(m wire.Message) {
	c.shared.Lock()
	answer := c.shared.apply(m)
	c.shared.Unlock()
	if answer != nil {
		_ = c.Send(answer) // If the connection has ended, the next read tells why.
	}
	if c.config.OnMessage != nil {
		c.config.OnMessage(c, m)
	}
	if chat, ok := chatIn(m); ok && c.config.OnChat != nil {
		c.config.OnChat(c, chat)
	}
}
