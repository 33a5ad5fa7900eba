package transport

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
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
		if burst != 24*turnPeriod || burst+paced != 2*time.Second || dear != 3*time.Second {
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

func TestTheFloodOfAClientThatHasGoneIsNotReadToItsEnd(t *testing.T) {
	ended := make(chan error, 1)
	protocol := Protocol{
		NewConn: newLetterConn, JoinTimeout: time.Hour,
		Flood: FloodLimit{Rate: 100, Burst: 100 * time.Millisecond, MessageCost: 1},
		Serve: func(c *Conn) {
			for range c.Messages {
				c.Send([]byte("a"))
			}
			ended <- context.Cause(c.Context())
		},
	}
	l, err := NewNetwork().Serve(t.Context(), 0, protocol, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	flooder := connect(t, l)
	flooder.send(strings.Repeat("a", 30_000)) // That is enough for five minutes.
	flooder.echoes("a")
	flooder.Close()
	expectHangUp(t, ended)
}

func expectHangUp(t *testing.T, ended <-chan error) {
	t.Helper()
	select {
	case err := <-ended:
		if !errors.Is(err, errHungUp) {
			t.Errorf("it ended with %v", err)
		}
	case <-time.After(testutil.Timeout):
		t.Error("it is still being read")
	}
}
