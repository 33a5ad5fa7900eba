// Package session has what the headless clients of all games share: how a session
// ends, and how a caller waits for a message or for a condition.
package session

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/wire"
)

// WriteTimeout is how long a client waits for a server that does not read.
const WriteTimeout = 10 * time.Second

// A Session is the life of one client. It is safe for concurrent use.
type Session struct {
	// Retain, if set before the first message, copies a message that the client will
	// reuse. It is called for those that are handed to a waiting caller.
	Retain func(wire.Message) wire.Message

	ctx    context.Context
	cancel context.CancelCauseFunc
	hangUp func()
	done   chan struct{}

	received atomic.Int64 // messages so far

	mu      sync.Mutex
	waiters []*waiter
}

// New returns a session. When that ends it calls hangUp, which must make the client's
// reader return.
func New(hangUp func()) *Session {
	s := &Session{hangUp: hangUp, done: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	return s
}

// Context ends with the session.
func (s *Session) Context() context.Context { return s.ctx }

// Err returns why the session has ended, or nil while it goes on.
func (s *Session) Err() error { return context.Cause(s.ctx) }

// End ends the session. Only the first reason counts.
func (s *Session) End(reason error) {
	s.cancel(reason)
	s.hangUp()
}

// Close ends the session at its owner's wish.
func (s *Session) Close() { s.End(net.ErrClosed) }

// Finish says that the session has ended and that its last callback has returned.
func (s *Session) Finish() { close(s.done) }

// Done returns a channel that [Session.Finish] closes.
func (s *Session) Done() <-chan struct{} { return s.done }

// Wait returns why the session ended, once it has finished. After [Session.Close] that
// is nil.
func (s *Session) Wait() error {
	<-s.done
	if reason := s.Err(); !errors.Is(reason, net.ErrClosed) {
		return reason
	}
	return nil
}

// Write sends a message over a stream. A message that cannot be encoded fails alone.
// Any other failure ends the session, since half a packet may have gone out.
func (s *Session) Write(socket net.Conn, messages *wire.Conn, m wire.Message) error {
	_ = socket.SetWriteDeadline(time.Now().Add(WriteTimeout)) // The write reports a closed socket.
	err := messages.WriteMessage(m)
	if err == nil || errors.As(err, new(*wire.Error)) {
		return err
	}
	s.End(err)
	return s.Err()
}

// A MessageReader is a connection with its stream layer, such as a [wire.Conn].
type MessageReader interface {
	ReadMessage() (wire.Message, error)
}

// Read returns the next message that can be decoded, and skips those that cannot.
func Read(messages MessageReader) (wire.Message, error) {
	for {
		m, err := messages.ReadMessage()
		if err == nil {
			return m, nil
		}
		if !errors.As(err, new(*wire.Error)) {
			return nil, fmt.Errorf("the connection was lost: %w", err)
		}
	}
}
