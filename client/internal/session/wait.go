package session

import (
	"context"
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// A waiter is a caller who waits for one message.
type waiter struct {
	wants func(wire.Message) bool // nil for a caller of Until, whom any message wakes
	since int64                   // how many messages had arrived when it began
	found chan wire.Message
}

// Deliver calls handle, which takes m into the client's state and shows it to the
// callbacks. Then it hands m to the callers who wait for it.
func (s *Session) Deliver(m wire.Message, handle func()) {
	number := s.received.Add(1)
	handle()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiters = slices.DeleteFunc(s.waiters, func(w *waiter) bool {
		switch {
		case w.wants == nil:
			w.found <- nil
		case w.since >= number || !w.wants(m): // A message cannot answer a request that came after it.
			return false
		case s.Retain != nil:
			w.found <- s.Retain(m)
		default:
			w.found <- m
		}
		return true
	})
}

// Await runs action, and returns the first message from then on that wants accepts.
// Since it listens first, it cannot miss a quick answer. The function wants may take
// the client's lock, so the caller must not hold that.
func (s *Session) Await(ctx context.Context, action func() error, wants func(wire.Message) bool) (wire.Message, error) {
	w := s.addWaiter(wants)
	defer s.removeWaiter(w)
	if err := action(); err != nil {
		return nil, err
	}
	return s.waitFor(ctx, w)
}

// Expect is [Session.Await] for the first message of type M.
func Expect[M wire.Message](ctx context.Context, s *Session, action func() error) (M, error) {
	m, err := s.Await(ctx, action, Is[M])
	found, _ := m.(M)
	return found, err
}

// Is reports whether m has type M.
func Is[M wire.Message](m wire.Message) bool {
	_, ok := m.(M)
	return ok
}

// Until returns once the condition holds. It tests that now, and again after messages
// have been delivered. The condition may use the client.
func (s *Session) Until(ctx context.Context, condition func() bool) error {
	if condition() { // As a rule there is nothing to wait for, and no need of a waiter.
		return nil
	}
	for {
		if holds, err := s.testAndWait(ctx, condition); holds || err != nil {
			return err
		}
	}
}

// testAndWait waits for the next message, unless the condition holds already.
func (s *Session) testAndWait(ctx context.Context, condition func() bool) (holds bool, err error) {
	w := s.addWaiter(nil)
	defer s.removeWaiter(w)
	if condition() {
		return true, nil
	}
	_, err = s.waitFor(ctx, w)
	return false, err
}

func (s *Session) addWaiter(wants func(wire.Message) bool) *waiter {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &waiter{wants: wants, since: s.received.Load(), found: make(chan wire.Message, 1)}
	s.waiters = append(s.waiters, w)
	return w
}

func (s *Session) removeWaiter(w *waiter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiters = slices.DeleteFunc(s.waiters, func(other *waiter) bool { return other == w })
}

func (s *Session) waitFor(ctx context.Context, w *waiter) (wire.Message, error) {
	select {
	case m := <-w.found:
		return m, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-s.done:
		if len(w.found) > 0 { // The session's last message was the answer.
			return <-w.found, nil
		}
		return nil, s.Err()
	}
}
