package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

// A worker takes one bot through a run, over all its visits.
type worker struct {
	*run
	index    int
	password string // the one that its account has taken
	passed   int    // how many barriers it has reached
}

// reach arrives at a barrier, and at those before it, unless the worker has already.
func (w *worker) reach(b *barrier) {
	for i, each := range w.barriers() {
		if i == w.passed {
			w.passed++
			each.arrive()
		}
		if each == b {
			return
		}
	}
}

// pass waits at a barrier for all the others.
func (w *worker) pass(ctx context.Context, b *barrier) error {
	w.reach(b)
	select {
	case <-b.opened:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (w *worker) finish() { w.reach(&w.checked) }

func (w *worker) work(ctx context.Context) {
	defer w.finish()
	b, player := w.join(ctx)
	if player == nil {
		return
	}
	w.tally.connected.Add(1)
	w.reach(&w.joined)
	for player != nil {
		w.visit(ctx, b, player)
		if !w.awaitNextVisit(ctx) {
			return
		}
		b, player = w.join(ctx)
	}
}

// awaitNextVisit reports whether the bot is to log in again. If so, it has a turn for that.
func (w *worker) awaitNextVisit(ctx context.Context) bool {
	if w.Stay == 0 || w.pass(ctx, &w.settled) != nil || time.Until(w.end) < pause {
		return false
	}
	return sleep(ctx, pause) == nil && w.logins.Acquire(ctx, 1) == nil
}

// join uses up a turn to log in. It returns no player if that fails.
func (w *worker) join(ctx context.Context) (*Bot, Player) {
	defer w.logins.Release(1)
	b, player, err := w.logIn(ctx, w.password)
	if errors.Is(err, ErrNoAccount) && w.FallbackPassword != "" && w.password != w.FallbackPassword {
		b, player, err = w.logIn(ctx, w.FallbackPassword)
		if err == nil {
			w.password = w.FallbackPassword
			w.tally.fallbacks.Add(1)
		}
	}
	if err != nil {
		if ctx.Err() == nil {
			b.Fault(FailedLogin, "%w", err)
		}
		return b, nil
	}
	return b, player
}

func (w *worker) logIn(ctx context.Context, password string) (*Bot, Player, error) {
	server, number := w.index%len(w.Addresses), w.index/len(w.Addresses)
	b := &Bot{
		Name: w.nameOf(w.index), Password: password, Address: w.Addresses[server], Dialer: w.Dialer,
		Number: number, Group: number / w.GroupSize, GroupSize: w.GroupSize, run: w.run,
	}
	limit := loginTimeouts * w.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %v", limit))
	defer cancel()
	start := time.Now()
	player, err := w.fleets[server].Join(ctx, b)
	if err != nil {
		b.leaveAudiences()
		return b, nil, err
	}
	w.tally.record(Login, time.Since(start))
	return b, player, nil
}

// visit plays from a login to its logout.
func (w *worker) visit(ctx context.Context, b *Bot, player Player) {
	w.online.Add(1)
	defer w.online.Add(-1)
	session, end := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { end(cmp.Or(player.Wait(), errors.New("the connection was closed"))) })

	if err := w.play(session, b, player); err != nil && ctx.Err() == nil {
		b.Fault(Dropped, "%w", cmp.Or(context.Cause(session), err))
	}
	b.leaveAudiences()
	_ = player.Close()
	watcher.Wait()
	b.recordMoves()
}

func (w *worker) play(ctx context.Context, b *Bot, player Player) error {
	if err := player.Settle(ctx); err != nil {
		return err
	}
	if err := w.pass(ctx, &w.settled); err != nil {
		return err
	}
	leave := w.end
	if w.Stay > 0 && time.Until(w.end) > w.Stay+pause {
		leave = time.Now().Add(min(about(w.Stay), time.Until(w.end)))
	}
	if err := w.act(ctx, b, player, leave); err != nil {
		return err
	}
	if leave.Before(w.end) {
		return b.awaitAll(ctx)
	}

	if err := w.pass(ctx, &w.stopped); err != nil {
		return err
	}
	if err := b.awaitAll(ctx); err != nil {
		return err
	}
	if err := player.Check(ctx); err != nil {
		return err
	}
	if err := b.awaitAll(ctx); err != nil {
		return err
	}
	return w.pass(ctx, &w.checked) // The others may still be looking at this one.
}

// act keeps to the player's own timetable. An action that is late is not put off,
// so its wait counts towards its latency.
func (w *worker) act(ctx context.Context, b *Bot, player Player, until time.Time) (err error) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	due := time.Now().Add(rand.N(min(stagger, w.Duration/4) + 1))
	for err == nil {
		timer.Reset(min(time.Until(due), time.Until(until)))
		select {
		case now := <-timer.C:
			if !due.Before(until) || now.Sub(until) > w.Timeout {
				return nil
			}
			b.countOverdue()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		due, err = player.Act(ctx, due)
	}
	return err
}
