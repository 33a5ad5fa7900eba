package raknet

import (
	"context"
	"os"
	"sync"
	"time"
)

// A waiter blocks the calls of one direction until they can go on, or until their deadline.
type waiter struct {
	sync.Cond
	deadline time.Time
}

func (w *waiter) setDeadline(t time.Time) {
	w.L.Lock()
	defer w.L.Unlock()
	w.deadline = t
	w.Broadcast()
}

func (w *waiter) wake() {
	w.L.Lock()
	defer w.L.Unlock()
	w.Broadcast()
}

// wait returns nil once ready is true. The lock must be held.
func (w *waiter) wait(ctx context.Context, ready func() bool) error {
	for {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !w.deadline.IsZero() && time.Until(w.deadline) <= 0:
			return os.ErrDeadlineExceeded
		case ready():
			return nil
		}
		w.sleep(ctx)
	}
}

func (w *waiter) sleep(ctx context.Context) {
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, w.wake)()
	}
	if !w.deadline.IsZero() {
		defer time.AfterFunc(time.Until(w.deadline), w.wake).Stop()
	}
	w.Wait()
}
