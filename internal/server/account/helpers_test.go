package account

import (
	"errors"
	"log/slog"
	"net/netip"
	"reflect"
	"testing"

	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
)

const password = "sesame"

var (
	home   = netip.MustParseAddr("192.0.2.10")
	abroad = netip.MustParseAddr("198.51.100.10")
)

func check(t *testing.T, err error) {
	t.Helper()
	is(t, err, nil)
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v\nwant %+v", got, want)
	}
}

// failure drops the result of a call that is made for its error.
func failure[T any](_ T, err error) error { return err }

func quickOptions() Options {
	options := DefaultOptions()
	options.WeakHashes = true
	return options
}

// open returns a registry in a new data folder, with those accounts.
func open(t *testing.T, options Options, names ...string) *Registry {
	t.Helper()
	folder, err := store.Lock(t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, folder.Unlock()) })
	data, err := folder.Open(t.Context(), store.Migrations{Owner: Migrations()})
	check(t, err)
	t.Cleanup(func() { check(t, data.Close()) })
	log := slog.New(slog.DiscardHandler)
	j := journal.New(data, log)
	t.Cleanup(func() { check(t, j.Close()) })
	r, err := Open(t.Context(), data, j, options, log)
	check(t, err)
	for _, name := range names {
		check(t, failure(r.Add(t.Context(), Operator, name, password, false)))
	}
	return r
}

// restart returns a registry that knows only what r has put on disk.
func restart(t *testing.T, r *Registry) *Registry {
	t.Helper()
	r, err := Open(t.Context(), r.store, r.journal, r.options, r.log)
	check(t, err)
	return r
}

func login(t *testing.T, r *Registry, name string) *Session {
	t.Helper()
	session, err := r.Login(t.Context(), home, name, password)
	check(t, err)
	return session
}
