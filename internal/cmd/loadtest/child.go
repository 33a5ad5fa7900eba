//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"runtime/pprof"
	"strings"
	"syscall"
	"time"

	"github.com/retrowire/retrowire/internal/cli"
)

// Each process that is measured is this program again, in a role. So it can report what only
// its own runtime knows, and the product needs no hook for that.
const (
	roleVariable  = "RETROWIRE_LOADTEST_ROLE"
	retrowireRole = "retrowire"
	relayRole     = "relay"
	driverRole    = "driver"
	botsRole      = "bots"
	attackerRole  = "attacker"
)

// A request asks a child for a sample.
type request struct {
	Collect     bool   // Collect garbage first.
	CPUProfile  string // Begin a CPU profile in this file.
	HeapProfile string // Write a heap profile to this file, and end the CPU profile.
	Stacks      string // Write those of all goroutines to this file.
}

// A sample is a process's use of the machine so far.
type sample struct {
	At          time.Time
	CPU         time.Duration
	Resident    int64 // bytes
	Live        int64 // bytes of heap and stacks, as of the last collection
	Goroutines  int
	RelayWrites int64
}

// cores returns how many were in use since an earlier sample.
func (s sample) cores(since sample) float64 {
	return (s.CPU - since.CPU).Seconds() / s.At.Sub(since.At).Seconds()
}

// runIfChild does not return if this process is a child.
func runIfChild() {
	role := os.Getenv(roleVariable)
	if role == "" {
		return
	}
	go func() { exit(serveSamples(os.NewFile(3, "requests"), os.NewFile(4, "samples"))) }()
	switch role {
	case retrowireRole:
		os.Exit(cli.Main())
	case botsRole:
		prepareForBots()
		os.Exit(cli.Main())
	case relayRole:
		exit(runWithArgument(traffic.relay))
	case driverRole:
		exit(runWithArgument(traffic.drive))
	case attackerRole:
		exit(runWithArgument(attack.run))
	}
}

// prepareForBots keeps the cost of the bots' memory out of the server's latency. They collect garbage only when
// their heap is full. The heap has huge pages if the system allows, since thousands of bots touch it all over.
func prepareForBots() {
	const heapSize = 2000 << 20
	_ = syscall.Madvise(make([]byte, heapSize), syscall.MADV_HUGEPAGE)
	runtime.GC() // The heap keeps those addresses, and hands them out again.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(heapSize)
}

// runWithArgument passes on what [startChild] was given.
func runWithArgument[T any](run func(T) error) error {
	var argument T
	if err := json.Unmarshal([]byte(os.Args[1]), &argument); err != nil {
		return err
	}
	return run(argument)
}

func exit(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// serveSamples fails when the parent has gone, so that no child outlives it.
func serveSamples(requests, samples *os.File) error {
	for in, out := json.NewDecoder(requests), json.NewEncoder(samples); ; {
		var q request
		if err := in.Decode(&q); err != nil {
			return err
		}
		s, err := takeSample(q.Collect)
		if err := errors.Join(err, q.profile(), out.Encode(s)); err != nil {
			return err
		}
	}
}

func takeSample(collect bool) (sample, error) {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return sample{}, err
	}
	cpu := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	s := sample{At: time.Now(), CPU: cpu, RelayWrites: relayWrites.Load()}
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return s, err
	}
	_, err = fmt.Sscan(string(statm), new(int64), &s.Resident)
	s.Resident *= int64(os.Getpagesize())

	if collect {
		runtime.GC()
	}
	memory := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(memory)
	s.Live, s.Goroutines = int64(memory[0].Value.Uint64()+memory[1].Value.Uint64()), runtime.NumGoroutine()
	return s, err
}

func (q request) profile() error {
	if q.CPUProfile != "" {
		file, err := os.Create(q.CPUProfile) // It is open until the process ends.
		if err != nil {
			return err
		}
		return pprof.StartCPUProfile(file)
	}
	if q.Stacks != "" {
		var text bytes.Buffer
		return errors.Join(pprof.Lookup("goroutine").WriteTo(&text, 1), os.WriteFile(q.Stacks, text.Bytes(), 0o644))
	}
	if q.HeapProfile == "" {
		return nil
	}
	pprof.StopCPUProfile()
	var heap bytes.Buffer
	return errors.Join(pprof.WriteHeapProfile(&heap), os.WriteFile(q.HeapProfile, heap.Bytes(), 0o644))
}

// A child is a process in a role.
type child struct {
	*exec.Cmd
	requests, samples *os.File
	// err is the first failure to get a sample. Those from then on are zero.
	err error
}

func newChild(ctx context.Context, role string, args ...string) *child {
	cmd := exec.CommandContext(ctx, "/proc/self/exe", args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return &child{Cmd: cmd}
}

func (c *child) start() error {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	samples, theirSamples, err := os.Pipe()
	if err != nil {
		return err
	}
	c.requests, c.samples, c.ExtraFiles = requests, samples, []*os.File{theirRequests, theirSamples}
	return errors.Join(c.Start(), theirRequests.Close(), theirSamples.Close())
}

// startChild returns once the child is ready, with the line by which it says so.
func startChild(ctx context.Context, role string, with any) (*child, string, error) {
	argument, err := json.Marshal(with)
	if err != nil {
		return nil, "", err
	}
	c := newChild(ctx, role, string(argument))
	var stderr strings.Builder
	c.Stderr = &stderr
	out, err := c.StdoutPipe()
	if err != nil {
		return nil, "", err
	}
	if err := c.start(); err != nil {
		return nil, "", err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		c.stop()
		return nil, "", fmt.Errorf("the %s did not start: %s", role, stderr.String())
	}
	return c, strings.TrimSpace(line), nil
}

func (c *child) ask(q request) (s sample) {
	if c.err != nil {
		return s
	}
	if err := errors.Join(json.NewEncoder(c.requests).Encode(q), json.NewDecoder(c.samples).Decode(&s)); err != nil {
		c.err = fmt.Errorf("%.20s ended early: %w", c.Args[1], err)
	}
	return s
}

// stop ends the process, if it has not ended.
func (c *child) stop() {
	_ = c.Process.Kill()
	_ = errors.Join(c.Wait(), c.requests.Close(), c.samples.Close())
}
