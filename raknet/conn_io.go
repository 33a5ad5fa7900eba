package raknet

import (
	"time"

	"github.com/retrowire/retrowire/raknet/internal/reliable"
)

// This file joins a Conn's session to the socket and the clock. A Conn has no
// goroutine: the socket's reader calls input, and its writer calls flush.

// maxBurst is how many datagrams one connection writes before others have a turn.
const maxBurst = 16

func (c *Conn) now() time.Duration { return time.Since(c.start) }

// update changes the session, and then acts on what follows from that.
func (c *Conn) update(change func(now time.Duration)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	change(now)
	c.schedule(now)
	c.wakeWaiters()
}

func (c *Conn) wakeWaiters() {
	if c.writable() {
		c.writing.Broadcast()
	}
	if c.readable() {
		c.reading.Broadcast()
	}
}

// progress is what a socket's owner needs to know of a session.
type progress struct {
	opened, proven, ended bool
	held                  int
}

func (c *Conn) input(datagram []byte) (p progress) {
	c.update(func(now time.Duration) {
		c.session.input(now, datagram)
		p = progress{c.session.opened, c.session.link.Proven(), c.session.state == ended, c.session.held()}
	})
	return p
}

func (c *Conn) held() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.held()
}

// discard is abort that also forgets what has not been read.
func (c *Conn) discard(reason error) {
	c.update(func(now time.Duration) {
		c.session.end(reason)
		c.session.close(now)
	})
}

// abort ends the connection without telling the peer.
func (c *Conn) abort(reason error) {
	c.update(func(time.Duration) { c.session.end(reason) })
}

// schedule sees to it that flush runs when the session next has work. The timer is
// only ever brought forward: to wake for nothing is cheaper than to move it for
// every message.
func (c *Conn) schedule(now time.Duration) {
	if c.scheduled {
		return
	}
	switch due := c.session.due(); {
	case due <= now || c.session.state == ended:
		c.scheduled = true
		c.socket.schedule(c)
	case due >= c.timerAt:
	case c.timer == nil:
		c.timer, c.timerAt = time.AfterFunc(due-now, c.timerFired), due
	default:
		c.timer.Reset(due - now)
		c.timerAt = due
	}
}

func (c *Conn) timerFired() {
	c.update(func(time.Duration) { c.timerAt = reliable.Never })
}

// flush writes the datagrams that are due, using buffer for each.
func (c *Conn) flush(buffer []byte) {
	c.mu.Lock()
	now, idle := c.now(), false
	for range maxBurst {
		datagram := c.session.output(now, buffer)
		idle = datagram == nil
		if idle {
			break
		}
		c.mu.Unlock()
		c.socket.write(datagram, c.path)
		c.mu.Lock()
		now = c.now()
	}
	finished := idle && c.session.state == ended
	c.scheduled = finished
	c.schedule(now)
	c.wakeWaiters()
	if finished && c.timer != nil {
		c.timer.Stop()
	}
	c.mu.Unlock()
	if finished {
		c.onEnd(c)
		close(c.done)
	}
}
