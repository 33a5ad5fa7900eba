//go:build unix

package main

import (
	"bytes"
	"context"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/testutil"
)

const (
	sesame = "sesame-1"
	brick  = 3 // its LOT
)

// A site is a data folder, and what a server needs beside it.
type site struct {
	t           *testing.T
	data, files string
}

// newSite has an admin's account for each workload and bad client, with a hash that is quick to check.
func newSite(t *testing.T) site {
	testutil.SkipIfShort(t)
	s := site{t, t.TempDir(), cdclienttest.Folder(t, cdclient.Tables{
		ComponentsRegistry: []cdclient.Component{{LOT: brick, Type: cdclient.ItemType}},
		ItemComponent:      []cdclient.Item{{Type: 1}},
	})}
	a := app.New()
	a.Network.RandomPorts, a.AccountOptions.WeakHashes = true, true
	defer func() { check(t, a.Close(t.Context())) }()
	check(t, a.Start(t.Context(), s.data, nil, slog.New(slog.DiscardHandler)))
	const names = "Maker Walker Miser Builder Earner Founder Buyer Seller Runner Painter Flooder Hoarder Chaos"
	for name := range strings.FieldsSeq(names) {
		_, err := a.Accounts.Add(t.Context(), account.Operator, name, sesame, true)
		check(t, err)
	}
	return s
}

// run runs a command on the data folder, and returns all that it printed.
func (s site) run(args ...string) (string, error) {
	cmd := exec.CommandContext(s.t.Context(), "retrowire", append(args, "--data", s.data)...)
	cmd.Stdin = strings.NewReader(sesame + "\n")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// A process is a server whose log can be read while it runs.
type process struct {
	cmd       *exec.Cmd
	readyFile string
	ready     map[string]string
	api       console.Access

	mu     sync.Mutex
	stderr bytes.Buffer
}

func (s site) launch(flags ...string) *process {
	s.t.Helper()
	p := &process{readyFile: filepath.Join(s.t.TempDir(), "ready.json")}
	p.cmd = exec.Command("retrowire", "serve", "--data", s.data, "--lu-files", s.files,
		"--random-ports", "--ready-file", p.readyFile)
	p.cmd.Args, p.cmd.Stderr = append(p.cmd.Args, flags...), p
	check(s.t, p.cmd.Start())
	s.t.Cleanup(func() {
		p.kill()
		if strings.Contains(p.log(), "DATA RACE") { // A killed process has no exit status to say so.
			s.t.Error(p.log())
		}
	})
	return p
}

func (s site) serve(flags ...string) *process {
	s.t.Helper()
	p := s.launch(flags...)
	var err error
	p.ready, err = awaitReady(p.readyFile)
	if err != nil {
		s.t.Fatalf("%v:\n%s", err, p.log())
	}
	p.api = console.Access{Address: p.ready["console"], Token: p.ready["console_token"]}
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.Write(b)
}

func (p *process) log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.String()
}

// closeOnEnd closes a client when ctx ends.
func closeOnEnd(ctx context.Context, client interface{ Close() error }) {
	context.AfterFunc(ctx, func() { _ = client.Close() })
}
