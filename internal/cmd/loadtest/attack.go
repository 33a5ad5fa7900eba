//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/games"
)

const (
	// attackerName is followed by a number in their accounts.
	attackerName = "attacker"
	// attackersEach is how many clients flood, how many stall, and how many send junk.
	attackersEach = 5
	junkPeriod    = 10 * time.Millisecond
	junkSize      = 1000
)

// An attack is what badly behaved clients do to the harness's own server, beside a load.
type attack struct {
	Game, Address, Password string
	UDP                     bool
	Each                    int
}

// attackers returns how many there are of each kind.
func (l load) attackers() int {
	if !l.attacked {
		return 0
	}
	return min(attackersEach, l.players)
}

// startAttack returns once the attackers are in the game.
func startAttack(ctx context.Context, l load, address string) (*child, error) {
	c, _, err := startChild(ctx, attackerRole, attack{l.game, address, botPassword, l.udp, l.attackers()})
	return c, err
}

// run has pairs of a flooder and a staller join the first groups of the good bots. One that is
// dropped comes back.
func (a attack) run() error {
	game, err := games.FindServed(a.Game)
	if err != nil {
		return err
	}
	for range a.Each {
		go a.sendJunk()
	}
	options := bot.DefaultOptions()
	options.Addresses, options.Name, options.Password = []string{a.Address}, attackerName, a.Password
	options.Count, options.GroupSize, options.Duration, options.Stay = 2*a.Each, 2, bot.Forever, time.Hour
	options.OnProgress = func(p bot.Progress) {
		if p.Phase == bot.Playing && p.Elapsed < time.Second {
			if p.Online < p.Bots {
				exit(fmt.Errorf("only %d of %d got in", p.Online, p.Bots))
			}
			fmt.Println("attacking")
		}
	}
	script := bot.Script{NewFleet: func() bot.Fleet { return attackingFleet{game.Bots().NewFleet()} }}
	report, _ := json.Marshal(bot.Run(context.Background(), script, options))
	return errors.New(string(report))
}

// sendJunk connects again whenever the server has hung up.
func (a attack) sendJunk() {
	network := "tcp4"
	if a.UDP {
		network = "udp4"
	}
	junk := make([]byte, junkSize)
	for ticks := time.Tick(junkPeriod); ; <-ticks {
		conn, err := net.Dial(network, a.Address)
		if err != nil {
			continue
		}
		for ; err == nil; <-ticks {
			rand.Read(junk)
			_, err = conn.Write(junk)
		}
		_ = conn.Close()
	}
}

type attackingFleet struct{ bot.Fleet }

func (f attackingFleet) Join(ctx context.Context, b *bot.Bot) (bot.Player, error) {
	dialer := &stallingDialer{Dialer: b.Dialer}
	b.Dialer = dialer
	player, err := f.Fleet.Join(ctx, b)
	switch {
	case err != nil:
		return nil, err
	case b.Number%2 == 0:
		return flooder{player}, nil
	}
	return staller{player, dialer}, nil
}

// A flooder speaks as fast as its socket takes the lines. Each reaches the good bots near it.
type flooder struct{ bot.Player }

func (f flooder) Act(ctx context.Context, due time.Time) (time.Time, error) {
	speaker := f.Player.(interface{ Say(string) error })
	for ctx.Err() == nil {
		if err := speaker.Say("Who wants to hear this again?"); err != nil {
			return due, err
		}
	}
	return due, context.Cause(ctx)
}

// A staller plays on, but reads nothing more.
type staller struct {
	bot.Player
	dialer *stallingDialer
}

func (s staller) Act(ctx context.Context, due time.Time) (time.Time, error) {
	s.dialer.stalled.Store(true)
	return s.Player.Act(ctx, due)
}

type stallingDialer struct {
	bot.Dialer
	stalled atomic.Bool
}

func (d *stallingDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.Dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	closed, markClosed := context.WithCancel(context.Background())
	return stallingConn{conn, &d.stalled, closed.Done(), markClosed}, nil
}

type stallingConn struct {
	net.Conn
	stalled    *atomic.Bool
	closed     <-chan struct{}
	markClosed func()
}

func (c stallingConn) Read(b []byte) (int, error) {
	if c.stalled.Load() {
		<-c.closed
	}
	return c.Conn.Read(b)
}

func (c stallingConn) Close() error {
	c.markClosed()
	return c.Conn.Close()
}
