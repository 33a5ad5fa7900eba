package transport

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/wire"
)

// A FloodLimit says how fast the server takes one client's messages. A client past it is
// not dropped. It is only read more slowly, so its flood stays in its own socket and
// fills nobody else's queue. The zero FloodLimit sets no limit.
type FloodLimit struct {
	Rate        int           // cost a second, in a unit of the game's choice
	Burst       time.Duration // how much of that rate may be spent at once
	MessageCost int           // of any message; a game adds to it with [Conn.Charge]
}

// Even a burst is read in turns, each with at most what the rate allows in turnWorth. Otherwise the goroutines
// of a few clients who flood would keep every core until their bursts were spent.
const turnPeriod, turnWorth = 10 * time.Millisecond, 40 * time.Millisecond

// A throttle holds one connection to a [FloodLimit].
type throttle struct {
	limiter     *rate.Limiter // nil for no limit
	messageCost int
	debt        int // to be waited for before the next message is read

	turnCost, turnLeft int
	turnEnds           time.Time
}

func newThrottle(limit FloodLimit) throttle {
	if limit.Rate == 0 {
		return throttle{}
	}
	burst := int(float64(limit.Rate) * limit.Burst.Seconds())
	return throttle{
		limiter: rate.NewLimiter(rate.Limit(limit.Rate), burst), messageCost: limit.MessageCost,
		turnCost: int(float64(limit.Rate) * turnWorth.Seconds()),
	}
}

// pay waits until the debt is covered, or the context ends.
func (t *throttle) pay(ctx context.Context) {
	t.turnLeft -= t.debt
	if t.turnLeft < 0 {
		time.Sleep(time.Until(t.turnEnds))
		t.turnLeft, t.turnEnds = t.turnCost, time.Now().Add(turnPeriod)
	}
	_ = t.limiter.WaitN(ctx, min(t.debt, t.limiter.Burst()))
}

// spent reports whether the client has used up its burst.
func (t *throttle) spent() bool { return t.limiter != nil && t.limiter.Tokens() < float64(t.debt) }

// Charge adds to what the last message costs, for one that is dear to answer or that
// reaches many players. It is for the goroutine that serves the connection.
func (c *baseConn) Charge(cost int) { c.throttle.debt += cost }

// ExpectEvery closes the connection when d passes without a message, from now on. With
// 0 it stays open. It is for the goroutine that serves the connection.
func (c *baseConn) ExpectEvery(d time.Duration) {
	c.silenceLimit = d
	if d > 0 {
		c.silence.Reset(d)
	} else {
		c.silence.Stop()
	}
}

// mayReceive waits until the client has paid for its messages so far. It reports false
// once the connection is closing.
func (c *baseConn) mayReceive() bool {
	t := &c.throttle
	if t.limiter != nil && t.debt > 0 {
		t.pay(c.ctx)
	}
	t.debt = t.messageCost
	if c.silenceLimit > 0 { // The time spent on the last message was not the client's silence.
		c.silence.Reset(c.silenceLimit)
	}
	return c.ctx.Err() == nil
}

// Messages yields what the client sends, within the flood limit, until the connection
// closes. A malformed message is logged and skipped, or ends a [Protocol.Strict]
// connection. A loop over it may be left, and another begun.
func (c *Conn) Messages(yield func(wire.Message) bool) {
	for c.mayReceive() {
		m, err := c.Receive()
		switch {
		case err == nil:
			if !yield(m) {
				return
			}
		case c.listener.protocol.Strict:
			c.Close(err)
		case errors.As(err, new(*wire.Error)) && c.ctx.Err() == nil:
			c.WarnLimited("skipped a malformed packet", "err", err)
		}
		// What a client sent before it left is handled, but the megabytes of a flood would take hours.
		if c.writer.failed.Load() && c.throttle.spent() {
			c.Close(errHungUp)
		}
	}
}

// Packets yields what the client sends, within the flood limit, until the connection closes.
func (c *UDPConn) Packets(yield func([]byte) bool) {
	for c.mayReceive() {
		packet, err := c.Receive()
		if err != nil || !yield(packet) {
			return
		}
		// As over TCP, a flood is not read to its end once its sender has gone.
		if c.throttle.spent() && c.link.Ended() {
			c.Close(errHungUp)
		}
	}
}
