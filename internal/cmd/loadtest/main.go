//go:build linux

// Loadtest measures the servers under bots, each beside a bare relay that makes
// the same reads and writes, and prints the tables of docs/figures.md.
//
//	go run ./internal/cmd/loadtest --help
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

// These parts are run besides the loads.
const loginsPart, idlePart, churnPart = "logins", "idle", "churn"

// loginSample is how many players of each game log in at the real cost.
const loginSample = 100

// A harness is one run of the command.
type harness struct {
	scale           float64
	duration, churn time.Duration
	only            []string
	tenth           bool
	profiles        string // a folder, or ""

	out, progress io.Writer
}

func main() {
	runIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "loadtest:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out, progress io.Writer) error {
	var parts []string
	for _, l := range loads {
		parts = append(parts, l.name)
	}
	parts = append(parts, loginsPart, idlePart, churnPart)

	h := &harness{out: out, progress: progress}
	flags := pflag.NewFlagSet("loadtest", pflag.ContinueOnError)
	flags.Float64Var(&h.scale, "scale", 1, "share of each load's players")
	flags.DurationVar(&h.duration, "duration", time.Minute, "how long each load is held")
	flags.DurationVar(&h.churn, "churn", 10*time.Minute, "how long players come and go")
	flags.StringSliceVar(&h.only, "only", parts, "the parts to run")
	flags.BoolVar(&h.tenth, "tenth", true, "run each plain load at a tenth too")
	flags.StringVar(&h.profiles, "profiles", "", "`folder` for CPU and heap profiles of the server and the bots")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 || !(h.scale > 0 && h.scale <= 10) || h.duration < time.Second || h.churn < time.Second {
		return errors.New("give flags alone, a scale above 0 and up to 10, and times of at least 1s")
	}
	for _, part := range h.only {
		if !slices.Contains(parts, part) {
			return fmt.Errorf("there is no part %q; choose from %s", part, strings.Join(parts, ", "))
		}
	}
	if h.profiles != "" {
		if err := os.MkdirAll(h.profiles, 0o755); err != nil {
			return err
		}
	}

	var all results
	err := h.measure(ctx, &all)
	return errors.Join(err, all.write(h.out), all.faults()) // What was measured is printed even after an error.
}

func (h *harness) measure(ctx context.Context, all *results) (err error) {
	for _, l := range loads {
		if !slices.Contains(h.only, l.name) {
			continue
		}
		sizes := []load{l.scaled(h.scale)}
		if h.tenth && !l.attacked && !l.adventure {
			sizes = append(sizes, l.scaled(h.scale/10))
		}
		for _, l := range sizes {
			row, err := h.measureLoad(ctx, l)
			if err != nil {
				return fmt.Errorf("%v: %w", l, err)
			}
			all.loads = append(all.loads, row)
		}
	}
	for _, l := range loads {
		if !slices.Contains(h.only, loginsPart) || l.name != l.game {
			continue
		}
		l.players = loginSample
		row, err := h.measureLogins(ctx, l.scaled(h.scale))
		if err != nil {
			return fmt.Errorf("logins to %s: %w", l.game, err)
		}
		all.logins = append(all.logins, row)
	}
	if slices.Contains(h.only, idlePart) {
		all.idle, err = h.measureIdle(ctx)
		if err != nil {
			return fmt.Errorf("idle: %w", err)
		}
	}
	if slices.Contains(h.only, churnPart) {
		all.churn, err = h.measureChurn(ctx)
		if err != nil {
			return fmt.Errorf("churn: %w", err)
		}
	}
	return nil
}

func (h *harness) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(h.progress, time.Now().Format(time.TimeOnly)+" "+format+"\n", args...)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
