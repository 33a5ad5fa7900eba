package lu

import (
	"context"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Expect runs action, and returns the first M that c receives from then on. Since
// it listens first, it cannot miss a quick answer.
func Expect[M wire.Message](ctx context.Context, c *Client, action func() error) (M, error) {
	m, err := c.await(ctx, action, is[M])
	found, _ := m.(M)
	return found, err
}

// Until returns once the condition holds. It tests that now, and again after messages
// have been taken in and shown to the callbacks. The condition may use the Client.
func (c *Client) Until(ctx context.Context, condition func() bool) error {
	for {
		w := c.watch(nil)
		if condition() {
			c.unwatch(w)
			return nil
		} else if _, err := c.waitFor(ctx, w); err != nil {
			return err
		}
	}
}

// A watcher waits for one message.
type watcher struct {
	wants func(wire.Message) bool // called with the lock held; nil for Until
	since int                     // how many messages had been taken in when it began
	found chan wire.Message
}

func is[M wire.Message](m wire.Message) bool {
	_, ok := m.(M)
	return ok
}

// ask sends a request, and returns its answer.
func ask[M wire.Message](ctx context.Context, c *Client, request wire.Message) (M, error) {
	m, err := c.request(ctx, request, is[M])
	answer, _ := m.(M)
	return answer, err
}

func (c *Client) request(ctx context.Context, request wire.Message, answers func(wire.Message) bool) (wire.Message, error) {
	if err := c.asking.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.asking.Release(1)
	return c.await(ctx, func() error { return c.Send(request) }, answers)
}

func (c *Client) await(ctx context.Context, action func() error, wants func(wire.Message) bool) (wire.Message, error) {
	w := c.watch(wants)
	if err := action(); err != nil {
		c.unwatch(w)
		return nil, err
	}
	return c.waitFor(ctx, w)
}

func (c *Client) watch(wants func(wire.Message) bool) *watcher {
	c.shared.Lock()
	defer c.shared.Unlock()
	w := &watcher{wants, c.shared.received, make(chan wire.Message, 1)}
	c.shared.watchers = append(c.shared.watchers, w)
	return w
}

func (c *Client) unwatch(w *watcher) {
	c.shared.Lock()
	defer c.shared.Unlock()
	c.shared.watchers = slices.DeleteFunc(c.shared.watchers, func(other *watcher) bool { return other == w })
}

func (c *Client) waitFor(ctx context.Context, w *watcher) (wire.Message, error) {
	defer c.unwatch(w)
	select {
	case m := <-w.found:
		return m, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-c.done:
		if len(w.found) > 0 { // The last message was the one.
			return <-w.found, nil
		}
		return nil, context.Cause(c.ctx)
	}
}

// wake hands m to the watchers that want it.
func (c *Client) wake(m wire.Message) {
	c.shared.Lock()
	defer c.shared.Unlock()
	c.shared.watchers = slices.DeleteFunc(c.shared.watchers, func(w *watcher) bool {
		// One that began while m was with the callbacks must not take it for an answer.
		wanted := w.wants == nil || w.since < c.shared.received && w.wants(m)
		if !wanted {
			return false
		}
		if update, ok := m.(*lu.ReplicaSerialization); ok && c.config.ReuseUpdates {
			m = new(*update)
		}
		w.found <- m
		return true
	})
}
