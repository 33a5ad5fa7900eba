package uo

import (
	"sync"
	"time"

	"github.com/retrowire/retrowire/client/internal/session"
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
	defer c.session.Finish()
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
	if err := c.session.Err(); err != nil {
		return nil, err
	}
	m, err := session.Read(c.shared.link.messages) // Only this goroutine changes the link.
	if err != nil {
		c.session.End(err)
		return nil, c.session.Err()
	}
	c.session.Deliver(m, func() { c.handle(m) })
	return m, nil
}

func (c *Client) handle(m wire.Message) {
	answers := inView(c, func(v *view) []wire.Message { return v.apply(m) })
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
		case <-c.session.Context().Done():
			return
		case <-ticker.C:
			if c.playing() || ticks%int(pingInLobby/pingInWorld) == 0 {
				_ = c.Send(&uo.PingRequest{Sequence: uint8(ticks)})
			}
		}
	}
}
