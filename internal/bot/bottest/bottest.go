// Package bottest runs bots against a real server, or through a relay that makes
// that server seem to send wrong messages.
package bottest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/wire"
)

// Serve starts one game's server with open registration and any more flags, and returns
// options for a short run of three bots on it.
func Serve(t *testing.T, game string, args ...string) bot.Options {
	t.Helper()
	testutil.SkipIfShort(t)
	server := app.New()
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	server.Flags(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	server.Network.RandomPorts = true
	server.AccountOptions.OpenRegistration, server.AccountOptions.WeakHashes = true, true
	dir := t.TempDir()
	t.Cleanup(func() {
		if err := server.Close(t.Context()); err != nil {
			t.Error(err)
		}
	})
	if err := server.Start(t.Context(), dir, []string{game}, slog.New(slog.DiscardHandler)); err != nil {
		t.Fatal(err)
	}

	options := bot.DefaultOptions()
	options.Count, options.Duration, options.Timeout = 3, 1500*time.Millisecond, 30*time.Second
	for _, g := range server.Games {
		if g.Name == game {
			options.Addresses = []string{g.Endpoints()[0].Address.String()}
		}
	}
	return options
}

// WantClean runs the bots, who must all get in, find no fault, and have timed
// each of the named things.
func WantClean(t *testing.T, script bot.Script, options bot.Options, timed ...string) bot.Report {
	t.Helper()
	report := bot.Run(t.Context(), script, options)
	if report.Connected != options.Count || report.FaultCount > 0 {
		t.Fatalf("%d of %d connected, with the faults %+v", report.Connected, options.Count, report.Faults)
	}
	for _, name := range timed {
		if report.Latencies[name].Count == 0 {
			t.Errorf("no %s was timed, but only %+v", name, report.Latencies)
		}
	}
	return report
}

// WantFault runs the bots, who must count a fault of that cause with the text in
// the first one's description.
func WantFault(t *testing.T, script bot.Script, options bot.Options, cause bot.Cause, text string) {
	t.Helper()
	options.Timeout = 3 * time.Second // Some faults show only once it is over.
	report := bot.Run(t.Context(), script, options)
	if fault := report.Faults[cause]; fault.Count == 0 || !strings.Contains(fault.First, text) {
		t.Fatalf("want a fault %s with %q, got %+v", cause, text, report.Faults)
	}
}

// A Case is a change to the server's messages, and the fault that it must lead to.
type Case struct {
	Tamper Tamper
	Cause  bot.Cause
	Text   string
}

// WantFaults tries each case on a server of its own. They mostly wait, so they
// run all at once, whatever the limit on parallel tests.
func WantFaults(t *testing.T, game string, script bot.Script, tampering func(Tamper) bot.Dialer, cases map[string]Case) {
	var all sync.WaitGroup
	for name, c := range cases {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				options := Serve(t, game)
				options.Dialer = tampering(c.Tamper)
				WantFault(t, script, options, c.Cause, c.Text)
			})
		})
	}
	all.Wait()
}

// A Tamper changes a message from the server, or gives nil to lose it.
type Tamper func(wire.Message) wire.Message

// Alter returns a Tamper that changes each M.
func Alter[M wire.Message](change func(M)) Tamper {
	return func(m wire.Message) wire.Message {
		if m, ok := m.(M); ok {
			change(m)
		}
		return m
	}
}

// Drop returns a Tamper that drops each M.
func Drop[M wire.Message]() Tamper {
	return func(m wire.Message) wire.Message {
		if _, ok := m.(M); ok {
			return nil
		}
		return m
	}
}

// An End is a relay's connection to the bot, or to the server.
type End struct {
	Messages interface {
		ReadMessage() (wire.Message, error)
		WriteMessage(wire.Message) error
	}
	io.Closer
}

// Relay passes messages both ways until either end closes.
func Relay(client, server End, tamper Tamper) {
	pass := func(from, to End, tamper Tamper) {
		defer func() { _ = errors.Join(from.Close(), to.Close()) }()
		for {
			m, err := from.Messages.ReadMessage()
			if err != nil {
				return
			}
			m = tamper(m)
			if m != nil && to.Messages.WriteMessage(m) != nil {
				return
			}
		}
	}
	var both sync.WaitGroup
	both.Go(func() { pass(client, server, func(m wire.Message) wire.Message { return m }) })
	pass(server, client, tamper)
	both.Wait()
}

// A DialFunc is a [bot.Dialer].
type DialFunc func(ctx context.Context, address string) (net.Conn, error)

// DialContext calls f.
func (f DialFunc) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	return f(ctx, address)
}

// TamperingTCP makes dialers that put a relay into each connection.
func TamperingTCP(speak func(io.ReadWriter, wire.Side) *wire.Conn) func(Tamper) bot.Dialer {
	return func(tamper Tamper) bot.Dialer {
		return DialFunc(func(ctx context.Context, address string) (net.Conn, error) {
			server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return nil, err
			}
			near, far := net.Pipe()
			go Relay(End{speak(far, wire.Server), far}, End{speak(server, wire.Client), server}, tamper)
			return near, nil
		})
	}
}
