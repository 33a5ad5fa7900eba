package uo

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/retrowire/retrowire/client/internal/session"
)

// A pacer keeps requests of one kind as far apart as servers demand.
type pacer struct {
	session *session.Session
	turn    *semaphore.Weighted
	next    time.Time // guarded by turn
}

func newPacer(s *session.Session) *pacer { return &pacer{session: s, turn: semaphore.NewWeighted(1)} }

// do runs act once the pause that the last one asked for is over.
func (p *pacer) do(ctx context.Context, act func() (pause time.Duration, err error)) error {
	if err := p.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.turn.Release(1)
	if wait := time.Until(p.next); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		case <-p.session.Context().Done():
		}
	}
	if err := cmp.Or(context.Cause(ctx), p.session.Err()); err != nil {
		return err
	}
	pause, err := act()
	p.next = time.Now().Add(pause)
	return err
}
