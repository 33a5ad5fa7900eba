// Package servertest runs one game's server for a test.
package servertest

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// A Host is what a service runs on: free ports on loopback, a fixed seed, and accounts
// whose passwords are quick to check.
type Host struct {
	Env     host.Env
	Network *transport.Network
	// API has the operator's routes, and Public those for anyone. Neither listens.
	API, Public *http.ServeMux
	// Stop closes the service and frees its folder, as the end of the test would.
	Stop func()

	beforeCommit func()
	log          strings.Builder
}

// An Option changes a [Host] before its service is opened.
type Option func(*Host)

// WithClock gives the world a clock, such as a [sched.ManualClock].
func WithClock(clock sched.Clock) Option { return func(h *Host) { h.Env.Clock = clock } }

// BeforeCommit has each of the journal's commits call wait first, so that a test can
// hold the disk up.
func BeforeCommit(wait func()) Option { return func(h *Host) { h.beforeCommit = wait } }

// SlowCommits adds d to each of the journal's commits, as a poor disk would.
func SlowCommits(d time.Duration) Option { return BeforeCommit(func() { time.Sleep(d) }) }

// Start opens a service on the data folder dir, and has it listen.
func Start(t testing.TB, dir string, service host.Service, migrations fs.FS, options ...Option) *Host {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	h := &Host{Network: transport.NewNetwork(), API: http.NewServeMux(), Public: http.NewServeMux(), beforeCommit: func() {}}
	h.Network.RandomPorts = true
	h.Env = host.Env{Log: slog.New(slog.NewTextHandler(&h.log, nil)), Clock: sched.WallClock{}, Seed: 1}
	for _, option := range options {
		option(h)
	}
	env := &h.Env

	folder, err := store.Lock(dir)
	check(err)
	env.Store, err = folder.Open(t.Context(), store.Migrations{account.Owner: account.Migrations(), "game": migrations})
	check(err)
	env.Journal = journal.New(heldStore{env.Store, h.beforeCommit}, env.Log)
	accounts := account.DefaultOptions()
	accounts.WeakHashes = true
	env.Accounts, err = account.Open(t.Context(), env.Store, env.Journal, accounts, env.Log)
	check(err)

	check(service.Open(t.Context(), *env))
	check(service.Listen(t.Context(), h.Network, h.Public))
	service.Routes(h.API)
	h.Stop = sync.OnceFunc(func() {
		check(errors.Join(service.Close(context.Background()), env.Journal.Close(), env.Store.Close(), folder.Unlock()))
	})
	t.Cleanup(h.Stop)
	return h
}

// FinalLog stops the service, and returns all that it has logged.
func (h *Host) FinalLog() string {
	h.Stop()
	return h.log.String()
}

// A heldStore waits before each commit.
type heldStore struct {
	*store.Store
	wait func()
}

func (s heldStore) Commit(ctx context.Context, write store.WriteFunc) error {
	s.wait()
	return s.Store.Commit(ctx, write)
}
