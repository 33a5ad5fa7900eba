//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil"
)

// endlessLines is an input that only the reader's giving up can end.
type endlessLines struct{ rest string }

func (e *endlessLines) Read(b []byte) (int, error) {
	if e.rest == "" {
		e.rest = strings.Repeat(`{"protocol":"uo","from":"client","message":"PingRequest","fields":{"sequence":1}}`+"\n", 100)
	}
	n := copy(b, e.rest)
	e.rest = e.rest[n:]
	return n, nil
}

func TestScrubStopsReadingWhenItsOutputFails(t *testing.T) {
	testutil.SkipIfShort(t)
	readOnly, err := os.Open(os.DevNull)
	check(t, err)
	defer readOnly.Close()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "retrowire", "scrub", "-", "-")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = new(endlessLines), readOnly, &stderr
	if err := cmd.Run(); err == nil || !strings.HasPrefix(stderr.String(), "retrowire: cannot write the output") {
		t.Errorf("%v: %s", err, &stderr)
	}
}

func TestAStoppedScrubLeavesNoFile(t *testing.T) {
	testutil.SkipIfShort(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		// The input is a socket, because Ctrl-C ends a pipe and lets the command finish.
		sockets, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
		check(t, err)
		ours, theirs := os.NewFile(uintptr(sockets[0]), "ours"), os.NewFile(uintptr(sockets[1]), "theirs")
		t.Cleanup(func() { _, _ = ours.Close(), theirs.Close() })
		_, err = io.CopyN(ours, new(endlessLines), 1000)
		check(t, err)

		folder := t.TempDir()
		fileCount := func() int {
			entries, err := os.ReadDir(folder)
			check(t, err)
			return len(entries)
		}
		cmd := exec.CommandContext(t.Context(), "retrowire", "scrub", "-", filepath.Join(folder, "out.jsonl"))
		cmd.Stdin = theirs
		check(t, cmd.Start())
		testutil.Eventually(t, "the temporary file appears", func() bool { return fileCount() == 1 })
		check(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || fileCount() != 0 {
			t.Errorf("after %v: %v, and %d files", signal, err, fileCount())
		}
	}
}
