package uo

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// How often ClassicUO pings, in the world and before it.
const (
	pingInWorld = time.Second
	pingInLobby = time.Minute
)

// run serves the game connection until the session ends.
func (c *Client) run() {
	defer close(c.done)
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(c.ping)
	background.Go(c.obeyPushes)
	for {
		if _, err := c.receive(); err != nil {
			return
		}
	}
}

// receive handles the server's next message. An error ends the session.
func (c *Client) receive() (wire.Message, error) {
	for c.ctx.Err() == nil {
		m, err := c.link().messages.ReadMessage()
		if err == nil {
			c.handle(m)
			return m, nil
		} else if !errors.As(err, new(*wire.Error)) {
			c.stop(fmt.Errorf("the connection was lost: %w", err))
		}
	}
	return nil, context.Cause(c.ctx)
}

func (c *Client) handle(m wire.Message) {
	c.shared.Lock()
	answers := c.shared.apply(m)
	if c.shared.changed != nil {
		close(c.shared.changed)
		c.shared.changed = nil
	}
	c.shared.Unlock()

	switch m := m.(type) {
	case *uo.ClientVersionRequest, *uo.LoginConfirmation:
		answers = append(answers, c.versionReport())
	case *uo.MovePlayer:
		select {
		case c.pushes <- m.Direction:
		default:
		}
	}
	for _, answer := range answers {
		_ = c.Send(answer) // A failure ends the session.
	}

	if c.config.OnMessage != nil {
		c.config.OnMessage(c, m)
	}
	if speech, ok := speechIn(m); ok && c.config.OnSpeech != nil {
		c.config.OnSpeech(c, speech)
	}
}

// ping keeps the server from taking the client for gone.
func (c *Client) ping() {
	ticker := time.NewTicker(pingInWorld)
	defer ticker.Stop()
	for ticks := 1; ; ticks++ {
		select {
		case <-c.ctx.Done():
			return
		case <-ticker.C:
			if c.playing() || ticks%int(pingInLobby/pingInWorld) == 0 {
				_ = c.Send(&uo.PingRequest{Sequence: uint8(ticks)})
			}
		}
	}
}
