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

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// A Host is what a service runs on: free ports on loopback, and accounts whose
// passwords are quick to check.
type Host struct {
	Env host.Env
	// API has the operator's routes, and Public those for anyone. Neither listens.
	API, Public *http.ServeMux
	// Stop closes the service and frees its folder, as the end of the test would.
	Stop func()

	log strings.Builder
}

// Start opens a service on the data folder dir.
func Start(t testing.TB, dir string, service host.Service, migrations fs.FS) *Host {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	h := &Host{API: http.NewServeMux(), Public: http.NewServeMux()}
	env := &h.Env
	env.Log, env.Network, env.Public = slog.New(slog.NewTextHandler(&h.log, nil)), transport.NewNetwork(), h.Public
	env.Network.RandomPorts = true

	folder, err := store.Lock(dir)
	check(err)
	env.Store, err = folder.Open(t.Context(), store.Migrations{account.Owner: account.Migrations(), "game": migrations})
	check(err)
	accounts := account.DefaultOptions()
	accounts.WeakHashes = true
	env.Accounts, err = account.Open(t.Context(), env.Store, accounts, env.Log)
	check(err)

	check(service.Open(t.Context(), *env))
	service.Routes(h.API)
	h.Stop = sync.OnceFunc(func() { check(errors.Join(service.Close(context.Background()), env.Store.Close(), folder.Unlock())) })
	t.Cleanup(h.Stop)
	return h
}

// FinalLog stops the service, and returns all that it has logged.
func (h *Host) FinalLog() string {
	h.Stop()
	return h.log.String()
}
