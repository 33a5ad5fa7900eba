package raknet

import (
	"context"
	"os"
	"sync"
	"time"
)

// A gate is where the calls of one direction wait, until a deadline at most.
type gate struct {
	sync.Cond
	deadline time.Time
}

func (g *gate) setDeadline(t time.Time) {
	g.L.Lock()
	defer g.L.Unlock()
	g.deadline = t
	g.Broadcast()
}

func (g *gate) wake() {
	g.L.Lock()
	defer g.L.Unlock()
	g.Broadcast()
}

// wait returns nil once ready is true. The lock must be held.
func (g *gate) wait(ctx context.Context, ready func() bool) error {
	for {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !g.deadline.IsZero() && time.Until(g.deadline) <= 0:
			return os.ErrDeadlineExceeded
		case ready():
			return nil
		}
		g.sleep(ctx)
	}
}

func (g *gate) sleep(ctx context.Context) {
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, g.wake)()
	}
	if !g.deadline.IsZero() {
		defer time.AfterFunc(time.Until(g.deadline), g.wake).Stop()
	}
	g.Wait()
}
