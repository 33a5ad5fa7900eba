package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// loginsAtOnce keeps a server's password hashers busy, and its queue short.
	loginsAtOnce = 8
	// loginTimeouts is how many times the timeout a login may take, in that queue.
	loginTimeouts = 3
	// mostFailedLogins is where a server begins to take them for guesses.
	mostFailedLogins = 10
	// stagger spreads the first actions, which would otherwise stay in step.
	stagger = time.Second
	// pause is between two visits of a bot.
	pause = time.Second
)

// A run takes all its bots through the phases together.
type run struct {
	Options
	fleets []Fleet // one for each address
	tally  *tally
	logins *semaphore.Weighted
	online atomic.Int64

	joined, settled, stopped, checked barrier
	end                               time.Time // of play; set before settled opens
}

// Run plays until the duration is over or ctx ends, and reports what the bots saw.
func Run(ctx context.Context, script Script, options Options) Report {
	options.Count, options.Group = cmp.Or(options.Count, script.DefaultCount), cmp.Or(options.Group, script.DefaultGroupSize)
	r := &run{Options: options, tally: newTally(), logins: semaphore.NewWeighted(loginsAtOnce)}
	r.Dialer = meter{options.Dialer, &r.tally.counters}
	for range r.Addresses {
		r.fleets = append(r.fleets, script.NewFleet())
	}
	for _, b := range r.barriers() {
		b.init(r.Count)
	}
	var bots sync.WaitGroup
	bots.Go(func() { r.launch(ctx, &bots) })

	report := Report{Bots: r.Count}
	report.LoginSeconds = r.watch(LoggingIn, &r.joined).Seconds()
	r.watch(Settling, &r.settled)

	start, before := r.tally.begin(), r.tally.read()
	r.end = start.Add(r.Duration)
	r.settled.open()
	r.watch(Playing, &r.stopped)
	report.setRates(r.tally.read().since(before), time.Since(start))

	r.stopped.open()
	r.watch(Checking, &r.checked)
	r.checked.open()
	bots.Wait()
	r.tally.fill(&report)
	return report
}

func (r *run) barriers() []*barrier { return []*barrier{&r.joined, &r.settled, &r.stopped, &r.checked} }

// watch reports progress until every bot has come to the end of a phase.
func (r *run) watch(phase Phase, end *barrier) (took time.Duration) {
	start := time.Now()
	for ticks := time.Tick(time.Second); ; {
		if r.OnProgress != nil {
			r.OnProgress(Progress{phase, time.Since(start), int(r.online.Load()), r.Count, r.tally.count("")})
		}
		select {
		case <-ticks:
		case <-end.full:
			return time.Since(start)
		}
	}
}

// launch starts the bots in the order of their numbers, each with a turn to log in.
func (r *run) launch(ctx context.Context, bots *sync.WaitGroup) {
	for i := range r.Count {
		s := &seat{run: r, index: i}
		switch {
		case r.logins.Acquire(ctx, 1) != nil:
			s.retire()
		case r.tally.count(FailedLogin) >= mostFailedLogins:
			r.logins.Release(1)
			s.retire()
		default:
			bots.Go(func() { s.live(ctx) })
		}
	}
}

// A seat is one bot's part in a run, over all its visits.
type seat struct {
	*run
	index  int
	passed int // barriers
}

// reach arrives at a barrier, and at those before it, unless the seat has already.
func (s *seat) reach(b *barrier) {
	for i, each := range s.barriers() {
		if i == s.passed {
			s.passed++
			each.arrive()
		}
		if each == b {
			return
		}
	}
}

// pass waits at a barrier for all the others.
func (s *seat) pass(ctx context.Context, b *barrier) error {
	s.reach(b)
	select {
	case <-b.opened:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *seat) retire() { s.reach(&s.checked) }

func (s *seat) live(ctx context.Context) {
	defer s.retire()
	b, player := s.join(ctx)
	if player == nil {
		return
	}
	s.tally.connected.Add(1)
	s.reach(&s.joined)
	for player != nil {
		s.visit(ctx, b, player)
		if s.Stay == 0 || s.pass(ctx, &s.settled) != nil || time.Until(s.end) < pause ||
			sleep(ctx, pause) != nil || s.logins.Acquire(ctx, 1) != nil {
			return
		}
		b, player = s.join(ctx)
	}
}

// join uses up a turn to log in. It returns no player if that fails.
func (s *seat) join(ctx context.Context) (*Bot, Player) {
	defer s.logins.Release(1)
	server, number := s.index%len(s.Addresses), s.index/len(s.Addresses)
	b := &Bot{
		Name: fmt.Sprint(s.Name, s.index+1), Password: s.Password, Address: s.Addresses[server], Dialer: s.Dialer,
		Number: number, Group: number / s.Group, GroupSize: s.Group, run: s.run,
	}
	limit := loginTimeouts * s.Timeout
	limited, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %v", limit))
	defer cancel()
	start := time.Now()
	player, err := s.fleets[server].Join(limited, b)
	if err != nil {
		b.leaveAudiences()
		if ctx.Err() == nil {
			b.Fault(FailedLogin, "%w", err)
		}
		return b, nil
	}
	s.tally.record(Login, time.Since(start))
	return b, player
}

// visit plays from a login to its logout.
func (s *seat) visit(ctx context.Context, b *Bot, player Player) {
	s.online.Add(1)
	defer s.online.Add(-1)
	session, end := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { end(cmp.Or(player.Wait(), errors.New("the connection was closed"))) })

	if err := s.play(session, b, player); err != nil && ctx.Err() == nil {
		b.Fault(Dropped, "%w", cmp.Or(context.Cause(session), err))
	}
	b.leaveAudiences()
	_ = player.Close()
	watcher.Wait()
}

func (s *seat) play(ctx context.Context, b *Bot, player Player) error {
	if err := player.Settle(ctx); err != nil {
		return err
	} else if err := s.pass(ctx, &s.settled); err != nil {
		return err
	}
	leave := s.end
	if s.Stay > 0 && time.Until(s.end) > s.Stay+pause {
		leave = time.Now().Add(min(about(s.Stay), time.Until(s.end)))
	}
	if err := s.act(ctx, b, player, leave); err != nil {
		return err
	} else if leave.Before(s.end) {
		return b.awaitAll(ctx)
	}

	if err := s.pass(ctx, &s.stopped); err != nil {
		return err
	} else if err := b.awaitAll(ctx); err != nil {
		return err
	} else if err := player.Check(ctx); err != nil {
		return err
	} else if err := b.awaitAll(ctx); err != nil {
		return err
	}
	return s.pass(ctx, &s.checked) // The others may still be looking at this one.
}

// act keeps to the player's own timetable. An action that is late is not put off,
// so its wait counts towards its latency.
func (s *seat) act(ctx context.Context, b *Bot, player Player, until time.Time) (err error) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for due := time.Now().Add(rand.N(min(stagger, s.Duration/4) + 1)); err == nil; due, err = player.Act(ctx, due) {
		timer.Reset(min(time.Until(due), time.Until(until)))
		select {
		case now := <-timer.C:
			if !due.Before(until) || now.Sub(until) > s.Timeout {
				return nil
			}
			b.countOverdue()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return err
}

// A barrier is where the bots wait for each other between two phases.
type barrier struct {
	missing atomic.Int64
	full    chan struct{} // closed when all have arrived
	opened  chan struct{} // closed when they may go on
}

func (b *barrier) init(bots int) {
	b.missing.Store(int64(bots))
	b.full, b.opened = make(chan struct{}), make(chan struct{})
}

func (b *barrier) arrive() {
	if b.missing.Add(-1) == 0 {
		close(b.full)
	}
}

func (b *barrier) open() { close(b.opened) }
