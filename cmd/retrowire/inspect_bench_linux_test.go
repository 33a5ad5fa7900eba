package main

import (
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

// BenchmarkInspect opens a capture of a million messages and asks for what the page
// does. Each step is given in seconds on the clock, and of the process's CPU.
func BenchmarkInspect(b *testing.B) {
	const messages = 1_000_000
	path := writeCapture(b, 100, messages/100)
	for b.Loop() {
		readyFile, began, used := filepath.Join(b.TempDir(), "ready.json"), time.Now(), 0.0
		cmd := background(b, "inspect", path, "--open=false", "--ready-file", readyFile)
		ready, err := awaitReady(readyFile)
		if err != nil {
			b.Fatal(err)
		}
		step := func(name, filter string, done func(listing) bool) (l listing) {
			for !done(l) {
				l = listMessages(b, accessIn(ready), "start=0&filter="+url.QueryEscape(filter))
				if l.Unsearched == 0 && !done(l) {
					time.Sleep(pagePeriod)
				}
			}
			cpu := cpuSeconds(b, cmd.Process.Pid)
			b.ReportMetric(time.Since(began).Seconds(), name+"-s")
			b.ReportMetric(cpu-used, name+"-cpu-s")
			began, used = time.Now(), cpu
			return l
		}
		searched := func(l listing) bool { return l.Kept == messages && l.Unsearched == 0 }
		step("first-rows", "", func(l listing) bool { return len(l.Rows) > 0 })
		step("read-rest", "", searched)
		byKey := step("key-filter", `from == "server"`, searched)
		byField := step("field-filter", "place.x == 77", searched)
		if byKey.End != messages/2 || byField.End != 100 {
			b.Fatalf("the filters select %d and %d messages", byKey.End, byField.End)
		}
		b.ReportMetric(float64(peakKiB(cmd.Process.Pid))/1024, "peak-MiB")
		_ = cmd.Process.Kill()
	}
}

// pagePeriod is how long the page waits before it asks for new messages.
const pagePeriod = 200 * time.Millisecond

// background starts retrowire, and ends it with the benchmark.
func background(b *testing.B, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), "retrowire", args...)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func cpuSeconds(b *testing.B, pid int) float64 {
	const ticksPerSecond, userField = 100, 13
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		b.Fatal(err)
	}
	var user, system float64
	_, _ = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userField:], " "), &user, &system)
	return (user + system) / ticksPerSecond
}

// BenchmarkTap sets the tap beside the whole of a server, which runs in this process
// under bots in another. The tap cannot be taken out, and is too small to show as a
// difference. So its share is the number of its calls, times what one costs.
func BenchmarkTap(b *testing.B) {
	const bots, window = "100", 5 * time.Second
	for i, game := range games.Names() {
		b.Run(game, func(b *testing.B) {
			server := app.New()
			server.Network.RandomPorts = true
			server.AccountOptions.OpenRegistration, server.AccountOptions.WeakHashes = true, true
			defer server.Close(b.Context())
			if err := server.Start(b.Context(), b.TempDir(), []string{game}, slog.New(slog.DiscardHandler)); err != nil {
				b.Fatal(err)
			}
			count := map[bool]string{true: "8", false: bots}[game == "zhelper"] // A board holds no more.
			background(b, "bot", game, server.Games[i].Endpoints()[0].Address.String(), "--count", count, "--duration", "2m")
			time.Sleep(4 * window) // They log in, and go to their places.

			for b.Loop() {
				closed := cpuDuring(func() { time.Sleep(window) })
				calls := tapCalls(&server.Network.Tap, window)
				listMessages(b, server.Console.Access, "") // It loads the schemas.
				open := cpuDuring(func() {
					for end := time.Now().Add(window); time.Now().Before(end); time.Sleep(pagePeriod) {
						listMessages(b, server.Console.Access, "count=180")
					}
				})
				b.ReportMetric(float64(calls)/window.Seconds(), "calls/s")
				b.ReportMetric(100*float64(calls)*unwatchedCall(b)/closed, "tap-%")
				b.ReportMetric(closed/window.Seconds(), "closed-cores")
				b.ReportMetric(open/window.Seconds(), "open-cores")
			}
		})
	}
}

func cpuDuring(work func()) float64 {
	seconds := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	before := seconds()
	work()
	return seconds() - before
}

func tapCalls(t *tap.Tap, window time.Duration) (calls int) {
	w := t.Watch()
	time.AfterFunc(window, w.Close)
	for events, _ := w.Next(); events != nil; events, _ = w.Next() {
		calls += len(events)
	}
	return calls
}

type noSocket struct{ net.Conn }

func (noSocket) Write(b []byte) (int, error) { return len(b), nil }

// unwatchedCall returns the CPU seconds of a tapped write that has no socket behind it.
func unwatchedCall(b *testing.B) float64 {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer listener.Close()
	socket, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		b.Fatal(err)
	}
	defer socket.Close()
	conn, data := new(tap.Tap).TCP("", socket.(*net.TCPConn)), make([]byte, 64)
	conn.Conn = noSocket{}
	const calls = 20_000_000
	return cpuDuring(func() {
		for range calls {
			_, _ = conn.Write(data)
		}
	}) / calls
}
