package lu

import (
	"context"
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// run reads from the server until the session ends.
func (c *Client) run() {
	defer close(c.done)
	for c.ctx.Err() == nil {
		_, _ = c.receive()
	}
}

// receive handles the server's next message. An error has ended the session.
func (c *Client) receive() (wire.Message, error) {
	m, err := c.link().receive()
	if err == nil {
		err = c.handle(m)
	}
	if err != nil {
		c.stop(err)
	}
	return m, context.Cause(c.ctx)
}

// receive returns the next message that can be decoded.
func (l link) receive() (wire.Message, error) {
	for {
		m, err := l.messages.ReadMessage()
		if err == nil {
			return m, nil
		} else if !errors.As(err, new(*wire.Error)) {
			return nil, fmt.Errorf("the connection was lost: %w", err)
		}
	}
}

func (c *Client) handle(m wire.Message) error {
	c.shared.Lock()
	c.shared.received++
	answer := c.shared.apply(m)
	c.shared.Unlock()
	if answer != nil {
		_ = c.Send(answer) // If the connection has ended, the next read tells why.
	}
	c.report(m)

	switch m := m.(type) {
	case *lu.DisconnectNotify:
		return &DisconnectedError{m.Reason}
	case *lu.TransferToWorld:
		return c.joinWorld(m.Host, m.Port)
	}
	return nil
}

// report shows m to the callbacks, and then to whoever waits.
func (c *Client) report(m wire.Message) {
	if c.config.OnMessage != nil {
		c.config.OnMessage(c, m)
	}
	if chat, ok := chatIn(m); ok && c.config.OnChat != nil {
		c.config.OnChat(c, chat)
	}
	c.wake(m)
}
