package intercept

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/wire"
)

// maxWaiting bounds what waits in one direction, where each message costs its bytes and itemCost.
// Past that, no more is read from its sender.
const maxWaiting, itemCost = 4 << 20, 256

// A direction is what one side of a connection sends.
type direction struct {
	connection *Connection
	from       wire.Side
	out        Sender
	room       *semaphore.Weighted

	// These belong to the caller of Pass.
	scratch            traffic.Scratch
	loadedFrom, loaded *traffic.Message
	warnedUnframed     bool

	mu      sync.Mutex
	batches [][]item // The first is being sent, by a goroutine that runs while there are any.
	err     error
}

func (d *direction) init(c *Connection, from wire.Side, out Sender) {
	d.connection, d.from, d.out, d.room = c, from, out, semaphore.NewWeighted(maxWaiting)
}

func (it item) waits() bool { return it.held != nil || !it.due.IsZero() }

func costOf(batch []item) (cost int64) {
	for _, it := range batch {
		cost += int64(len(it.message.Bytes) + itemCost)
	}
	return min(cost, maxWaiting)
}

// enqueue sends a batch at once if nothing waits, in it or before it.
func (d *direction) enqueue(batch []item) error {
	d.mu.Lock()
	idle, err := len(d.batches) == 0, d.err
	d.mu.Unlock()
	if idle && !slices.ContainsFunc(batch, item.waits) {
		return cmp.Or(err, d.send(batch))
	}
	if closed := d.room.Acquire(d.connection.ctx, costOf(batch)); closed != nil {
		for _, it := range batch {
			d.abandon(it.held)
		}
		return closed
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.batches = append(d.batches, batch)
	if len(d.batches) == 1 {
		d.connection.running.Go(func() { d.sendAll(batch) })
	}
	return err
}

func (d *direction) sendAll(batch []item) {
	for batch != nil {
		err := d.send(batch)
		d.room.Release(costOf(batch))

		d.mu.Lock()
		d.batches[0], batch = nil, nil
		d.batches, d.err = d.batches[1:], cmp.Or(d.err, err)
		if len(d.batches) > 0 {
			batch = d.batches[0]
		}
		d.mu.Unlock()
	}
}

func (d *direction) awaitEmpty() {
	if d.room.Acquire(d.connection.ctx, maxWaiting) == nil {
		d.room.Release(maxWaiting)
	}
}

// send sends the items together, but for what comes before one that waits. It goes on after an
// error, so that every held message is settled.
func (d *direction) send(batch []item) (err error) {
	c := d.connection
	var frames []link.Frame
	flush := func() {
		if frames != nil {
			err, frames = cmp.Or(err, d.out.Send(frames...)), nil
		}
	}
	for _, it := range batch {
		if it.waits() {
			flush()
			it.message = d.await(it)
		}
		c.tell(it.message) // It is told first, so that no answer is seen ahead of its question.
		switch m := it.message; {
		case m.Was(traffic.Dropped):
		case m.From == d.from:
			frames = append(frames, it.outgoing())
		default:
			if err := c.direction(m.From).out.Send(it.outgoing()); err != nil {
				c.interceptor.warn("cannot send a hook's message", "message", m.Name, "connection", c.shown.ID, "err", err)
			}
		}
	}
	flush()
	return err
}

func (it item) outgoing() link.Frame {
	frame := it.frame
	if it.message.Extras().Change != nil {
		frame = link.Frame{Reliability: frame.Reliability, Channel: frame.Channel}
	}
	frame.Bytes = it.message.Bytes
	return frame
}

// await returns the message as it is to go on, once its time has come.
func (d *direction) await(it item) *traffic.Message {
	c, m := d.connection, it.message
	if it.held != nil {
		var decided decision
		select {
		case decided = <-it.held.decided:
		case <-c.silent.Done():
			d.abandon(it.held)
			decided = <-it.held.decided
		}
		if decided.bytes == nil {
			return dropped(m, decided.by)
		}
		m = c.changed(m, decided.bytes, decided.by)
	}
	select {
	case <-time.After(time.Until(it.due)):
		return m
	case <-c.ctx.Done():
		return dropped(m, byClosing)
	}
}

func (d *direction) abandon(h *Held) {
	if h != nil {
		_ = d.connection.interceptor.decide(h.ID, decision{by: byClosing}) // A person may have come first.
	}
}
