//go:build unix

package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const (
	crowdSize = 1000
	playTime  = 10 * time.Second
	// serverFolder has a benchmark's process be its server, with the client's folder that it names.
	serverFolder = "RETROWIRE_LU_BENCH_FOLDER"
)

// A crowd is a thousand admins on real sockets, at a server in a process of its own.
type crowd struct {
	players []*client.Client
	ask     io.Writer // A line asks the server for the CPU time that it has used.
	answers *bufio.Reader
}

// serveCrowd is the server's process. It ends with its standard input.
func serveCrowd(b *testing.B, folder string, commitDelay time.Duration) {
	options := server.DefaultOptions()
	options.Files = folder
	s := server.New(options)
	h := servertest.Start(b, b.TempDir(), s, server.Migrations(), servertest.SlowCommits(commitDelay))
	for i := range crowdSize {
		_, err := h.Env.Accounts.Add(b.Context(), "test", fmt.Sprint("Root", i), password, true)
		check(b, err)
	}
	answers := os.NewFile(3, "answers")
	fmt.Fprintln(answers, s.Endpoints()[0].Address)
	for questions := bufio.NewScanner(os.Stdin); questions.Scan(); {
		var usage syscall.Rusage
		check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		fmt.Fprintln(answers, usage.Utime.Nano()+usage.Stime.Nano())
	}
	b.SkipNow()
}

// gather starts the server, and has each player enter the first zone with the config.
func gather(b *testing.B, commitDelay time.Duration, folder func() string, config func(i int) client.Config) *crowd {
	if folder, isServer := os.LookupEnv(serverFolder); isServer {
		serveCrowd(b, folder, commitDelay)
	}
	answers, toAnswers, err := os.Pipe()
	check(b, err)
	child := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^"+b.Name()+"$")
	child.Env, child.ExtraFiles, child.Stderr = append(os.Environ(), serverFolder+"="+folder()), []*os.File{toAnswers},
		os.Stderr
	ask, err := child.StdinPipe()
	check(b, err)
	check(b, child.Start())
	check(b, toAnswers.Close())
	c := &crowd{players: make([]*client.Client, crowdSize), ask: ask, answers: bufio.NewReader(answers)}
	b.Cleanup(func() {
		_ = ask.Close()
		_ = child.Wait()
		_ = answers.Close()
		_ = c.each(crowdSize, func(_ int, p *client.Client) error { return p.Close() })
	})

	var address string
	_, err = fmt.Fscanln(c.answers, &address)
	check(b, err)
	var logins errgroup.Group
	logins.SetLimit(16)
	for i := range c.players {
		logins.Go(func() (err error) {
			own := config(i)
			own.Account, own.Password, own.ReuseUpdates = fmt.Sprint("Root", i), password, true
			c.players[i], err = client.Dial(b.Context(), address, own)
			if err == nil {
				_, err = c.players[i].Create(b.Context(), own.Account, lu.Look{})
			}
			if err != nil {
				return err
			}
			return c.players[i].Play(b.Context(), own.Account)
		})
	}
	check(b, logins.Wait())
	return c
}

func (c *crowd) each(atOnce int, do func(i int, p *client.Client) error) error {
	var all errgroup.Group
	all.SetLimit(atOnce)
	for i, p := range c.players {
		if p != nil {
			all.Go(func() error { return do(i, p) })
		}
	}
	return all.Wait()
}

// play has each player act once in each period, evenly spread, and reports the server's load.
func (c *crowd) play(b *testing.B, period time.Duration, act func(i int, p *client.Client, step int, due time.Time) error) {
	cpu := func() (used time.Duration) {
		fmt.Fprintln(c.ask)
		_, err := fmt.Fscanln(c.answers, &used)
		check(b, err)
		return used
	}
	before, start := cpu(), time.Now()
	check(b, c.each(crowdSize, func(i int, p *client.Client) error {
		for step := range int(playTime / period) {
			due := start.Add(period*time.Duration(step) + period*time.Duration(i)/crowdSize)
			time.Sleep(time.Until(due))
			if err := act(i, p, step, due); err != nil {
				return err
			}
		}
		return p.Sync(b.Context())
	}))
	b.ReportMetric(float64(cpu()-before)/float64(playTime), "server-cores")
	b.ReportMetric(0, "ns/op")
}

type latencies struct {
	mu  sync.Mutex
	all []time.Duration
}

func (l *latencies) add(due time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = append(l.all, time.Since(due))
}

func (l *latencies) report(b *testing.B, name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	slices.Sort(l.all)
	for label, share := range map[string]float64{"p50": 0.5, "p99": 0.99, "max": 1} {
		b.ReportMetric(l.all[int(share*float64(len(l.all)-1))].Seconds()*1000, name+"-"+label+"-ms")
	}
}

// BenchmarkCoinsOnASlowDisk has each player pick up a coin once a second, while every commit takes
// 20 ms longer. One in fifty moves right after asking. Times count from when a request was due.
func BenchmarkCoinsOnASlowDisk(b *testing.B) {
	var confirmed, moveSeen latencies
	var dueAt [crowdSize]atomic.Pointer[time.Time]
	c := gather(b, 20*time.Millisecond, func() string { return "" }, func(int) client.Config {
		return client.Config{OnMessage: func(_ *client.Client, m wire.Message) {
			if m, ok := m.(*lu.ReplicaSerialization); ok && m.Player.Physics.Motion.Present {
				moveSeen.add(*dueAt[int(m.Player.Physics.Motion.Value.Frame.Position.X)].Load())
			}
		}}
	})
	check(b, c.each(16, func(_ int, p *client.Client) error {
		_, err := client.Expect[*lu.DropClientLoot](b.Context(), p,
			func() error { return p.Command("dropcoins 1000000") })
		return err
	}))
	for b.Loop() {
		c.play(b, time.Second, func(i int, p *client.Client, _ int, due time.Time) error {
			dueAt[i].Store(&due)
			_, err := client.Expect[*lu.SetCurrency](b.Context(), p, func() error {
				if err := p.Send(&lu.PickupCurrency{Currency: 1}); err != nil || i%50 != 0 {
					return err
				}
				return p.MoveTo(lu.Vec3{X: float32(i)})
			})
			confirmed.add(due)
			return err
		})
	}
	confirmed.report(b, "confirmed")
	moveSeen.report(b, "move")
}

// BenchmarkSmashAndLoot has each player, in a zone of 20,000 level objects with enemies, move five
// times a second, smash a crate each second, and pick up its brick, powerup and coins.
func BenchmarkSmashAndLoot(b *testing.B) {
	folder := sync.OnceValue(func() string { return miniature.Large(20_000).Loose(b) })
	files := sync.OnceValue(func() *client.Files {
		files, err := client.LoadFiles(folder())
		check(b, err)
		return files
	})
	var bricks, deaths atomic.Int64
	c := gather(b, 0, folder, func(int) client.Config {
		return client.Config{Files: files(), OnMessage: func(p *client.Client, m wire.Message) {
			switch m := m.(type) {
			case *lu.AddItemToInventoryClientSync:
				bricks.Add(1)
			case *lu.Die:
				if m.Subject == p.Self().ID {
					deaths.Add(1)
					_ = p.Send(new(lu.RequestResurrect)) // A lost connection fails the next step.
				}
			}
		}}
	})
	check(b, c.each(16, func(i int, p *client.Client) error {
		_, err := client.Expect[*lu.RestoreToPostLoadStats](b.Context(), p,
			func() error { return p.Command("zone 1100") })
		if err != nil {
			return err
		}
		// The fifty players of an instance stand 120 units apart, so that each has crates of their own.
		if err := p.MoveTo(lu.Vec3{X: float32(i%10*120 - 600), Y: 100, Z: float32(i%50/10*120 - 800)}); err != nil {
			return err
		}
		return p.Sync(b.Context())
	}))
	for b.Loop() {
		bricks.Store(0)
		c.play(b, 200*time.Millisecond, func(_ int, p *client.Client, step int, _ time.Time) error {
			return smashOrWalk(b.Context(), p, step%5 == 0)
		})
	}
	b.ReportMetric(float64(bricks.Load())/playTime.Seconds(), "bricks/s")
	b.ReportMetric(float64(deaths.Load()), "deaths")
}

func smashOrWalk(ctx context.Context, p *client.Client, smash bool) error {
	if smash {
		if crate, found := p.Nearest(miniature.Crate); found {
			if err := p.MoveTo(crate.Position); err != nil {
				return err
			}
			return p.Cast(ctx, skill.BareHand, crate.ID)
		}
	}
	for _, drop := range p.Drops() {
		if err := p.PickUp(drop); err != nil {
			return err
		}
	}
	at := p.Self().Position
	at.X++
	return p.MoveTo(at)
}
