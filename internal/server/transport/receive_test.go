package transport

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFloodIsReadAtItsLimitAfterTheBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		c := &baseConn{ctx: ctx, throttle: newThrottle(FloodLimit{Rate: 10, Burst: 5 * time.Second, MessageCost: 2})}
		timeOf := func(messages, charge int) time.Duration {
			start := time.Now()
			for range messages {
				c.Charge(charge)
				c.mayReceive()
			}
			return time.Since(start).Round(time.Millisecond)
		}
		c.mayReceive()
		burst, paced, dear := timeOf(25, 0), timeOf(10, 0), timeOf(3, 8)
		if burst != 0 || paced != 2*time.Second || dear != 3*time.Second {
			t.Errorf("the burst took %v, ten more messages %v, and three dear ones %v", burst, paced, dear)
		}
		if huge := timeOf(1, 1_000_000); huge != 5*time.Second {
			t.Errorf("a cost above the whole burst took %v", huge)
		}
		cancel()
		if c.mayReceive() {
			t.Error("a closing connection is still read")
		}
	})
}
