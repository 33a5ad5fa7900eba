//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	zhelper "github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/transport"
)

const (
	pollPeriod = 50 * time.Millisecond
	// waitLimit is for a server to start, and for its goroutines to end.
	waitLimit = 30 * time.Second
)

// A server is retrowire serve, with every game, in a folder of its own.
type server struct {
	*child
	dir       string
	ready     map[string]string
	fileFlags []string // that name a game's files, to the server and to its bots
}

// startServer gives the server the accounts that the bots of those loads need.
func startServer(ctx context.Context, prepared ...load) (*server, error) {
	dir, err := os.MkdirTemp("", "retrowire-load-")
	if err != nil {
		return nil, err
	}
	if err := addAccounts(ctx, dir, prepared); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	readyFile := filepath.Join(dir, "ready.json")
	s := &server{dir: dir}
	if slices.ContainsFunc(prepared, func(l load) bool { return l.adventure && l.game == "lu" }) {
		files := filepath.Join(dir, "arena")
		if err := miniature.Arena().Write(filepath.Join(files, "res")); err != nil {
			return nil, errors.Join(err, os.RemoveAll(dir))
		}
		s.fileFlags = []string{"--lu-files", files}
	}
	args := []string{"serve", "--data", dir, "--random-ports", "--open-registration", "--ready-file", readyFile}
	s.child = newChild(ctx, retrowireRole, append(args, s.fileFlags...)...)
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	s.Stderr = log
	if err := s.start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(waitLimit); time.Now().Before(deadline) && s.err == nil; time.Sleep(pollPeriod) {
		if data, err := os.ReadFile(readyFile); err == nil && json.Unmarshal(data, &s.ready) == nil {
			return s, nil
		}
		s.ask(request{})
	}
	defer s.stop()
	said, _ := os.ReadFile(log.Name())
	return nil, fmt.Errorf("the server did not start: %s", said)
}

// botPassword is that of all the bots, whose data folder is temporary.
var botPassword = bot.NewPassword()

// addAccounts hashes their passwords cheaply. A server checks each hash at the cost
// that it was made with, so a crowd is in within seconds.
func addAccounts(ctx context.Context, dir string, loads []load) (err error) {
	if len(loads) == 0 {
		return nil
	}
	in := app.New()
	in.Network.RandomPorts, in.AccountOptions.WeakHashes = true, true
	defer func() { err = errors.Join(err, in.Close(ctx)) }()
	err = in.Start(ctx, dir, nil, slog.New(slog.DiscardHandler))
	add := func(name string, count int) {
		for i := 0; err == nil && i < count; i++ {
			_, err = in.Accounts.Add(ctx, "loadtest", fmt.Sprint(name, i+1), botPassword, false)
		}
	}
	for _, l := range loads {
		if !l.boards {
			add(l.game, l.players)
			add(attackerName, 2*l.attackers())
		}
	}
	return err
}

func (s *server) stop() {
	s.child.stop()
	_ = os.RemoveAll(s.dir)
}

func (s *server) api() console.Access {
	return console.Access{Address: s.ready["console"], Token: s.ready["console_token"]}
}

// tcpWrites returns how many all games have made so far.
func (s *server) tcpWrites(ctx context.Context) (writes int64) {
	var status struct {
		Games []struct{ Traffic transport.Traffic }
	}
	s.err = cmp.Or(s.err, s.api().Call(ctx, http.MethodGet, "/api/status", nil, &status))
	for _, game := range status.Games {
		writes += game.Traffic.TCPWrites
	}
	return writes
}

// addresses returns where a load's bots go, and adds the boards that they need.
func (s *server) addresses(ctx context.Context, l load) ([]string, error) {
	addresses := []string{s.ready[l.game]}
	for l.boards && len(addresses)*l.group < l.players {
		var board zhelper.Board
		request := zhelper.AddRequest{Name: fmt.Sprint("board", len(addresses))}
		if err := s.api().Call(ctx, http.MethodPost, zhelper.Route, request, &board); err != nil {
			return nil, err
		}
		addresses = append(addresses, board.Address)
	}
	return addresses, nil
}

// sampleAtRest samples the server once it has next to nothing to do, or has had long
// enough. That leaves out what passes, such as a save.
func (s *server) sampleAtRest() sample {
	const quiet, window, longest = 0.02, 200 * time.Millisecond, 4 * time.Second // cores
	for deadline := time.Now().Add(longest); time.Now().Before(deadline) && s.err == nil; {
		before := s.ask(request{})
		time.Sleep(window)
		if s.ask(request{}).cores(before) < quiet {
			break
		}
	}
	return s.ask(request{Collect: true})
}

// goroutinesLeft gives those of the players who have gone the time to end.
func (s *server) goroutinesLeft(ctx context.Context, before sample) int {
	for deadline := time.Now().Add(waitLimit); ; {
		left := max(s.ask(request{}).Goroutines-before.Goroutines, 0)
		if left == 0 || time.Now().After(deadline) || sleep(ctx, pollPeriod) != nil {
			return left
		}
	}
}

// bots are retrowire bot.
type bots struct {
	*child
	progress *bufio.Scanner
	output   bytes.Buffer
}

func (s *server) startBots(ctx context.Context, l load, addresses []string, flags ...string) (*bots, error) {
	args := append([]string{"bot", l.game, "--format", "json", "--name", l.game,
		"--count", fmt.Sprint(l.players), "--group", fmt.Sprint(l.group)}, flags...)
	args = slices.Concat(args, s.fileFlags, []string{"--password-stdin", fmt.Sprint("--adventure=", l.adventure)})
	b := &bots{child: newChild(ctx, botsRole, append(args, addresses...)...)}
	b.Stdin, b.Stdout = strings.NewReader(botPassword), &b.output
	progress, err := b.StderrPipe()
	if err != nil {
		return nil, err
	}
	b.progress = bufio.NewScanner(progress)
	return b, b.start()
}

// await returns as a phase begins, or as the bots end.
func (b *bots) await(phase bot.Phase) {
	for b.progress.Scan() {
		if strings.HasPrefix(b.progress.Text(), string(phase)+":") {
			return
		}
	}
}

func (b *bots) report() (report bot.Report, _ error) {
	var last string
	for b.progress.Scan() {
		last = b.progress.Text()
	}
	status := b.Wait() // After faults there is still a report.
	if json.Unmarshal(b.output.Bytes(), &report) != nil {
		return report, fmt.Errorf("the bots gave no report (%w): %s", status, last)
	}
	return report, nil
}
