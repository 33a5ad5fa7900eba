//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"syscall"
	"time"

	"github.com/retrowire/retrowire/internal/bot"
)

// A load is a number of players of one game.
type load struct {
	name, game     string
	players, group int
	udp, boards    bool
	adventure      bool // The bots fight.
	attacked       bool // Other clients flood, stall and send junk meanwhile.
	// answer and others are the latencies of a player's own request, and of its
	// effect as other players see it.
	answer, others string
}

var loads = []load{
	{name: "uo", game: "uo", players: 5000, group: 11, answer: "step", others: bot.MoveSeen},
	{name: "uo-crowd", game: "uo", players: 300, group: math.MaxInt16, answer: "step", others: bot.MoveSeen},
	{name: "worlds", game: "worlds", players: 5000, group: 25, answer: bot.ChatEcho.Name, others: bot.MoveSeen},
	{name: "lu", game: "lu", players: 1000, group: 10, udp: true, answer: bot.ChatEcho.Name, others: bot.MoveSeen},
	{name: "zhelper", game: "zhelper", players: 1600, group: 8, boards: true, answer: "mark_echo", others: "mark_seen"},
	{name: "uo-fight", game: "uo", players: 500, group: 11, adventure: true, answer: "step"},
	{
		name: "lu-smash", game: "lu", players: 1000, group: 10, udp: true, adventure: true,
		answer: "smash", others: bot.MoveSeen,
	},
	{name: "uo-attacked", game: "uo", players: 500, group: 11, attacked: true, answer: "step", others: bot.MoveSeen},
	{
		name: "worlds-attacked", game: "worlds", players: 500, group: 25, attacked: true,
		answer: bot.ChatEcho.Name, others: bot.MoveSeen,
	},
	{
		name: "lu-attacked", game: "lu", players: 100, group: 10, udp: true, attacked: true,
		answer: bot.ChatEcho.Name, others: bot.MoveSeen,
	},
}

func (l load) String() string { return fmt.Sprintf("%s with %d players", l.name, l.players) }

func (l load) scaled(by float64) load {
	l.players = max(int(math.Round(float64(l.players)*by)), 2)
	return l
}

// A loadResult is one row of the tables.
type loadResult struct {
	load
	report bot.Report

	serverCores, botCores, relayCores float64
	writes, relayWrites               float64 // a second
	live, resident                    int64   // bytes more than with no players
	goroutinesLeft                    int
}

func (h *harness) measureLoad(ctx context.Context, l load) (loadResult, error) {
	r, err := h.measureServer(ctx, l)
	if err != nil || l.attacked { // The relay could copy only the good clients.
		return r, err
	}
	t, err := trafficOf(l, r.report.Socket, r.writes)
	if err != nil {
		return r, err
	}
	h.logf("%v: the relay", l)
	r.relayCores, r.relayWrites, err = h.measureRelay(ctx, t)
	return r, err
}

func (h *harness) measureServer(ctx context.Context, l load) (r loadResult, _ error) {
	s, err := startServer(ctx, l)
	if err != nil {
		return r, err
	}
	defer s.stop()
	addresses, err := s.addresses(ctx, l)
	if err != nil {
		return r, err
	}
	empty := s.sampleAtRest()

	h.logf("%v: logging in", l)
	endAttack := func() error { return nil }
	if l.attacked { // They come first, or they would find LU's instances full, and get one of their own.
		attackers, err := startAttack(ctx, l, addresses[0])
		if err != nil {
			return r, err
		}
		defer attackers.stop()
		endAttack = func() error {
			attackers.ask(request{})
			attackers.stop()
			return attackers.err
		}
	}
	// The bots play on past the last sample, so that it still finds them there.
	const overtime = 2 * time.Second
	b, err := s.startBots(ctx, l, addresses, "--duration", (h.duration + overtime).String())
	if err != nil {
		return r, err
	}
	defer b.stop()
	b.await(bot.Playing)

	h.logf("%v: playing", l)
	writes := -s.tcpWrites(ctx)
	first := s.ask(request{CPUProfile: h.profile(l, "server.cpu")})
	botsFirst := b.ask(request{CPUProfile: h.profile(l, "bots.cpu")})
	if err := sleep(ctx, h.duration); err != nil {
		return r, err
	}
	writes += s.tcpWrites(ctx)
	botsLast := b.ask(request{HeapProfile: h.profile(l, "bots.heap")})
	last := s.ask(request{Collect: true, HeapProfile: h.profile(l, "server.heap")})

	r = loadResult{
		load: l, serverCores: last.cores(first), botCores: botsLast.cores(botsFirst),
		live: last.Live - empty.Live, resident: last.Resident - empty.Resident,
	}
	if b.err != nil { // They had ended, on a machine too busy to measure on.
		r.botCores = math.NaN()
	}
	r.report, err = b.report()
	if err == nil && r.report.Connected < l.players {
		err = fmt.Errorf("only %d got in: %s", r.report.Connected, r.report.Faults[bot.FailedLogin].First)
	}
	r.writes = float64(writes) / last.At.Sub(first.At).Seconds()
	if l.udp {
		r.writes = r.report.Socket.Reads // A datagram is read as it was written.
	}
	err = cmp.Or(err, endAttack())
	r.goroutinesLeft = s.goroutinesLeft(ctx, empty)
	if r.goroutinesLeft > 0 {
		s.ask(request{Stacks: h.profile(l, "goroutines.txt")})
	}
	return r, cmp.Or(s.err, err)
}

func (h *harness) profile(l load, kind string) string {
	if h.profiles == "" {
		return ""
	}
	return filepath.Join(h.profiles, fmt.Sprintf("%s-%d-%s", l.name, l.players, kind))
}

// A loginResult is a row of the table of logins.
type loginResult struct {
	load
	report   bot.Report
	cpu      time.Duration
	resident int64 // bytes, some time after the players have gone
}

// measureLogins has new players make their accounts, at the real cost of hashing.
func (h *harness) measureLogins(ctx context.Context, l load) (r loginResult, _ error) {
	h.logf("%v: logins", l)
	s, err := startServer(ctx)
	if err != nil {
		return r, err
	}
	defer s.stop()
	addresses, err := s.addresses(ctx, l)
	if err != nil {
		return r, err
	}
	empty := s.sampleAtRest()
	b, err := s.startBots(ctx, l, addresses, "--duration", "1s")
	if err != nil {
		return r, err
	}
	defer b.stop()
	b.await(bot.Settling)
	r = loginResult{load: l, cpu: s.ask(request{}).CPU - empty.CPU}
	r.report, err = b.report()
	if err == nil {
		err = sleep(ctx, h.duration/10)
	}
	r.resident = s.ask(request{}).Resident
	return r, cmp.Or(s.err, err)
}

type idleResult struct {
	resident int64
	cores    float64
}

func (h *harness) measureIdle(ctx context.Context) (*idleResult, error) {
	h.logf("idle")
	s, err := startServer(ctx)
	if err != nil {
		return nil, err
	}
	defer s.stop()
	first := s.ask(request{})
	err = sleep(ctx, h.duration)
	last := s.ask(request{})
	if err := cmp.Or(err, s.err); err != nil {
		return nil, err
	}
	return &idleResult{last.Resident, last.cores(first)}, nil
}

type churnResult struct {
	players        int
	duration       time.Duration
	reports        []bot.Report
	live           []int64 // bytes more than with no players, after each fifth of the time
	goroutinesLeft int
}

// measureChurn has a tenth of each game's load on one server.
func (h *harness) measureChurn(ctx context.Context) (*churnResult, error) {
	const visits, parts = 10, 5
	r := &churnResult{duration: h.churn}
	var games []load
	for _, l := range loads {
		if l.name == l.game {
			l = l.scaled(h.scale / 10)
			games, r.players = append(games, l), r.players+l.players
		}
	}
	s, err := startServer(ctx, games...)
	if err != nil {
		return nil, err
	}
	defer s.stop()
	addresses := make([][]string, len(games))
	for i, l := range games {
		addresses[i], err = s.addresses(ctx, l)
		if err != nil {
			return nil, err
		}
	}
	empty := s.sampleAtRest()

	h.logf("churn with %d players: logging in", r.players)
	var running []*bots
	for i, l := range games {
		// The bots are stopped by a signal below, since those of each game start at another time.
		duration, stay := h.churn+time.Hour, max(h.churn/visits, time.Second)
		b, err := s.startBots(ctx, l, addresses[i], "--duration", duration.String(), "--stay", stay.String())
		if err != nil {
			return nil, err
		}
		defer b.stop()
		b.await(bot.Playing)
		running = append(running, b)
	}
	h.logf("churn with %d players: playing", r.players)
	signal := func(sig syscall.Signal) {
		for _, b := range running {
			_ = b.Process.Signal(sig) // If they have ended, the report tells why.
		}
	}
	for range parts {
		if err := sleep(ctx, h.churn/parts); err != nil {
			return nil, err
		}
		signal(syscall.SIGSTOP) // No login is then under way.
		r.live = append(r.live, s.sampleAtRest().Live-empty.Live)
		signal(syscall.SIGCONT)
	}
	signal(syscall.SIGINT)
	for _, b := range running {
		report, err := b.report()
		if err != nil {
			return nil, err
		}
		r.reports = append(r.reports, report)
	}
	r.goroutinesLeft = s.goroutinesLeft(ctx, empty)
	return r, s.err
}
