package world

import (
	"time"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// paceBurst is how many updates a player may send ahead of their share. It bounds the
// backlog that a flood leaves in the queues, and so the delay of everyone else's marks.
const paceBurst = 24

// A pace shares out the rate at which the queues of ZHelper's clients drain, equally
// among the players who are using it. A player alone has all of it.
type pace struct {
	gap time.Duration
	// busyUntil is when each slot's share will have covered what it has sent. It belongs
	// to the slot, so that neither reconnecting nor a new name gains anything.
	busyUntil [zhelper.MaxPlayers]time.Time
}

// charge counts one update against a slot.
func (p *pace) charge(slot int, now time.Time) {
	senders := 1
	for other, until := range p.busyUntil {
		if other != slot && until.After(now) {
			senders++
		}
	}
	if p.busyUntil[slot].Before(now) {
		p.busyUntil[slot] = now
	}
	p.busyUntil[slot] = p.busyUntil[slot].Add(time.Duration(senders) * p.gap)
}

// Delay returns how long the server should wait before it reads the client's next message.
func (c *Client) Delay() time.Duration {
	b := c.board
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.player == nil {
		return 0
	}
	allowed := b.sched.Now().Add(paceBurst * b.pace.gap)
	return max(b.pace.busyUntil[c.player.slot].Sub(allowed), 0)
}
