package zhelper

import (
	"errors"
	"fmt"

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

func (c *Client) read() {
	defer close(c.done)
	for c.ctx.Err() == nil {
		m, err := c.messages.ReadMessage()
		if err == nil {
			c.receive(m)
		} else if !errors.As(err, new(*wire.Error)) {
			c.stop(fmt.Errorf("the connection was lost: %w", err))
		}
	}
}

func (c *Client) receive(m wire.Message) {
	changed := c.absorb(m)
	if c.config.OnMessage != nil {
		c.config.OnMessage(c, m)
	}
	if changed && c.stage == playing && c.config.OnChange != nil {
		c.config.OnChange(c, m.(zhelper.Packet))
	}
	c.follow(m)
}

// absorb takes in what m says, and reports whether the board changed.
func (c *Client) absorb(m wire.Message) (changed bool) {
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

// follow keeps up the client's side of the conversation. A Send that fails ends
// the session by itself.
func (c *Client) follow(m wire.Message) {
	switch m.(type) {
	case *zhelper.HandshakeResponse:
		c.advance(awaitingSlot)
		_ = c.Send(zhelper.NewSyncRequest())
	case *zhelper.SyncPlayers: // The first packet of a sync.
		c.advance(awaitingSync)
	case *zhelper.SyncAutoLevels: // The last, but also sent alone.
		if c.advance(syncing) {
			close(c.synced)
		}
	case *zhelper.Ping:
		_ = c.Send(zhelper.NewPing())
	case *zhelper.Disconnect:
		if c.stage == awaitingSlot {
			c.stop(ErrFull)
		} else {
			c.stop(ErrDisconnected)
		}
	}
}

// advance goes on to the next stage, if the client is at the given one.
func (c *Client) advance(from stage) bool {
	if c.stage != from {
		return false
	}
	c.stage++
	return true
}
