package bot

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// loginsAtOnce keeps a server's password hashers busy, and its queue short. It is for each
	// address, up to maxLoginsAtOnce, which is within what a server takes from one machine.
	loginsAtOnce, maxLoginsAtOnce = 8, 64
	// loginTimeouts is how many times the timeout a login may take, in that queue.
	loginTimeouts = 3
	// maxFailedLogins stops the logins where a server would begin to take them for guesses.
	maxFailedLogins = 10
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
	options.Count = cmp.Or(len(options.Names), options.Count, script.DefaultCount)
	options.GroupSize = cmp.Or(options.GroupSize, script.DefaultGroupSize)
	r := &run{Options: options, tally: newTally()}
	r.logins = semaphore.NewWeighted(int64(min(loginsAtOnce*len(r.Addresses), maxLoginsAtOnce)))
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
	runtime.GC() // Collecting what the logins have left would otherwise count as the server's latency.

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
		w := &worker{run: r, index: i, password: r.Password}
		switch {
		case r.logins.Acquire(ctx, 1) != nil:
			w.finish()
		case r.tally.count(FailedLogin) >= maxFailedLogins:
			r.logins.Release(1)
			w.finish()
		default:
			bots.Go(func() { w.work(ctx) })
		}
	}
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
