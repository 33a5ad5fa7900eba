package bot

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var ping = Event{"ping", NoAnswer}

// A fakeGame answers each bot's one request a second at once, in simulated time.
type fakeGame struct {
	refuse func(*Bot) error
	before func(*fakePlayer) // each request

	logins, online atomic.Int64
}

type fakePlayer struct {
	*fakeGame
	*Bot
	requests int
	ended    chan error
	closing  sync.Once
}

func (g *fakeGame) run(ctx context.Context, tune func(*Options)) Report {
	options := DefaultOptions()
	options.Addresses, options.Duration = []string{"server"}, 100*time.Second
	tune(&options)
	return Run(ctx, Script{DefaultCount: 4, DefaultGroupSize: 2, NewFleet: func() Fleet { return g }}, options)
}

func (g *fakeGame) Join(_ context.Context, b *Bot) (Player, error) {
	g.logins.Add(1)
	time.Sleep(50 * time.Millisecond)
	if g.refuse != nil {
		if err := g.refuse(b); err != nil {
			return nil, err
		}
	}
	g.online.Add(1)
	return &fakePlayer{fakeGame: g, Bot: b, ended: make(chan error, 2)}, nil
}

func (p *fakePlayer) Act(_ context.Context, due time.Time) (time.Time, error) {
	p.requests++
	if p.before != nil {
		p.before(p)
	}
	p.Expect(ping, p.requests, due)
	p.Sent()
	p.Got(p.requests)
	return due.Add(time.Second), nil
}

func (p *fakePlayer) Settle(context.Context) error { return nil }
func (p *fakePlayer) Check(context.Context) error  { return nil }
func (p *fakePlayer) Wait() error                  { return <-p.ended }

func (p *fakePlayer) Close() error {
	p.closing.Do(func() {
		p.online.Add(-1)
		p.ended <- nil
	})
	return nil
}

func TestRatesLeaveOutTheLogins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var phases []Phase
		report := new(fakeGame).run(t.Context(), func(o *Options) {
			o.Count = 80
			o.OnProgress = func(p Progress) {
				if p.Elapsed == 0 {
					phases = append(phases, p.Phase)
				}
			}
		})
		if report.Connected != 80 || report.LoginSeconds != 0.5 || report.Seconds != 100 ||
			report.Requests != 80 || report.FaultCount != 0 {
			t.Errorf("got %+v", report)
		}
		if !slices.Equal(phases, []Phase{LoggingIn, Settling, Playing, Checking}) {
			t.Errorf("the phases were %q", phases)
		}
	})
}

// A stall of 5 s delays five requests, though each is answered as it is sent.
func TestLatencyIsCountedFromWhenARequestWasDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game := &fakeGame{before: func(p *fakePlayer) {
			if p.requests == 10 {
				time.Sleep(5 * time.Second)
			}
		}}
		got := game.run(t.Context(), func(o *Options) { o.Count = 1 }).Latencies[ping.Name]
		if got.Count != 100 || got.P90 != 0 || math.Round(got.P99/100) != 40 || math.Round(got.Max/100) != 50 {
			t.Errorf("got %+v, want a 99th percentile of 4 s and a longest of 5 s", got)
		}
	})
}

func TestEachMissingAnswerIsOneFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game := &fakeGame{before: func(p *fakePlayer) {
			if p.requests%50 == 0 { // The second is the last of the run.
				p.Expect(ping, "a reply", time.Now())
			}
		}}
		report := game.run(t.Context(), func(*Options) {})
		if report.FaultCount != 8 || report.Faults[NoAnswer].Count != 8 {
			t.Errorf("got %+v", report.Faults)
		}
	})
}

func TestTheOthersPlayOnWhenOneIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game := &fakeGame{before: func(p *fakePlayer) {
			if p.Number == 2 && p.requests == 3 {
				p.ended <- errors.New("kicked")
			}
		}}
		report := game.run(t.Context(), func(*Options) {})
		f := report.Faults[Dropped]
		if report.FaultCount != 1 || f.First != "bot3: kicked" || report.Latencies[ping.Name].Count != 303 {
			t.Errorf("got %+v", report)
		}
	})
}

func TestRefusedLoginsStopTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game := &fakeGame{refuse: func(*Bot) error { return ErrNoAccount }}
		report := game.run(t.Context(), func(o *Options) { o.Count = 1000 })
		if tried := game.logins.Load(); tried >= maxFailedLogins+loginsAtOnce || report.Seconds > 0 || report.Connected > 0 {
			t.Errorf("%d logins were tried, with the report %+v", tried, report)
		}
		if !errors.Is(report.Faults[FailedLogin].Err, ErrNoAccount) {
			t.Errorf("got %+v", report.Faults)
		}
	})
}

func TestBotsComeAndGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game := new(fakeGame)
		report := game.run(t.Context(), func(o *Options) { o.Stay = 10 * time.Second })
		if logins := game.logins.Load(); logins < 4*6 || logins > 4*17 || report.Connected != 4 || report.FaultCount > 0 {
			t.Errorf("%d logins, with the report %+v", logins, report)
		}
	})
}

func TestTheContextEndsARunInAnyPhase(t *testing.T) {
	for _, after := range []time.Duration{0, 70 * time.Millisecond, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), after)
			defer cancel()
			game, start := new(fakeGame), time.Now()
			report := game.run(ctx, func(o *Options) { o.Count, o.Duration, o.Stay = 100, Forever, 20*time.Second })
			if took := time.Since(start); took > after+time.Second || report.FaultCount > 0 || game.online.Load() > 0 {
				t.Errorf("ended after %v, it took %v, left %d online and found %+v", after, took, game.online.Load(), report.Faults)
			}
		})
	}
}

func TestOnlyARefusedBotTriesTheFallbackPassword(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game := &fakeGame{refuse: func(b *Bot) error {
			if b.Password != map[string]string{"Ann": "new", "Bob": "old"}[b.Name] {
				return ErrNoAccount
			}
			return nil
		}}
		report := game.run(t.Context(), func(o *Options) {
			o.Names, o.Password, o.FallbackPassword = []string{"Ann", "Bob", "Cy"}, "new", "old"
		})
		if report.Connected != 2 || report.Fallbacks != 1 || report.FaultCount != 1 || game.logins.Load() != 5 {
			t.Errorf("%d logins, with the report %+v", game.logins.Load(), report)
		}
	})
}
