package zhelper

import (
	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// A stage is how far a client is with joining.
type stage int

const (
	awaitingSlot stage = iota
	awaitingSync
	syncing
	playing
)

func (c *Client) stage() stage {
	c.shared.Lock()
	defer c.shared.Unlock()
	return c.shared.stage
}

func (c *Client) read() {
	defer c.session.Finish()
	for c.session.Err() == nil {
		m, err := session.Read(c.messages)
		if err != nil {
			c.session.End(err)
			return
		}
		c.session.Deliver(m, func() { c.receive(m) })
	}
}

func (c *Client) receive(m wire.Message) {
	changed := c.apply(m)
	if c.config.OnMessage != nil {
		c.config.OnMessage(c, m)
	}
	if changed && c.stage() == playing && c.config.OnChange != nil {
		c.config.OnChange(c, m.(zhelper.Packet))
	}
	c.respond(m)
}

// apply takes in what m says, and reports whether the board changed.
func (c *Client) apply(m wire.Message) (changed bool) {
	c.shared.Lock()
	defer c.shared.Unlock()
	before := c.shared.board
	if c.shared.board.Apply(m) != nil {
		return false // Out of range: the copy stays one that is safe to index by.
	}
	switch m := m.(type) {
	case *zhelper.HandshakeResponse:
		c.shared.slot = int8(m.Slot)
	case *zhelper.DungeonMapResponse:
		if waiters := c.shared.mapWaiters; len(waiters) > 0 {
			waiters[0] <- m.Map
			c.shared.mapWaiters = waiters[1:]
		}
	}
	return c.shared.board != before
}

// respond keeps up the client's side of the conversation. A Send that fails ends
// the session by itself.
func (c *Client) respond(m wire.Message) {
	switch m.(type) {
	case *zhelper.HandshakeResponse:
		c.advance(awaitingSlot)
		_ = c.Send(zhelper.NewSyncRequest())
	case *zhelper.SyncPlayers: // The first packet of a sync.
		c.advance(awaitingSync)
	case *zhelper.SyncAutoLevels: // The last, but also sent alone.
		c.advance(syncing)
	case *zhelper.Ping:
		_ = c.Send(zhelper.NewPing())
	case *zhelper.Disconnect:
		if c.stage() == awaitingSlot {
			c.session.End(ErrFull)
		} else {
			c.session.End(ErrDisconnected)
		}
	}
}

// advance goes on to the next stage, if the client is at the given one.
func (c *Client) advance(from stage) {
	c.shared.Lock()
	defer c.shared.Unlock()
	if c.shared.stage == from {
		c.shared.stage++
	}
}
