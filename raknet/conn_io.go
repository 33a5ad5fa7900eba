package raknet

import (
	"time"

	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/raknet/internal/reliable"
)

// This file joins a Conn's session to the socket and the clock. A Conn has no
// goroutine: the socket's reader calls input, and its writer calls flush.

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

// schedule sees to it that flush runs when the session next has work. The alarm is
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
	case due < c.alarmAt:
		c.alarmAt = due
		c.socket.setAlarm(c, due)
	}
}

func (c *Conn) alarmRang() {
	c.update(func(time.Duration) { c.alarmAt = reliable.Never })
}

// flush puts the datagrams that are due into a batch, and returns how many. If they do not all
// fit, other connections have a turn first. Once it reports that the connection has finished,
// the caller must send the batch and call finish.
func (c *Conn) flush(batch []udpsock.Datagram) (n int, finished bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	for ; n < len(batch); n++ {
		datagram := c.session.output(now, batch[n].Data[:0])
		if datagram == nil {
			finished = c.session.state == ended
			break
		}
		batch[n] = udpsock.Datagram{Data: datagram, Path: c.path}
	}
	c.scheduled = finished
	c.schedule(now)
	c.wakeWaiters()
	return n, finished
}

func (c *Conn) finish() {
	c.socket.cancelAlarm(c)
	c.onEnd(c)
	close(c.done)
}
