//go:build unix

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// brokenOutputs each spoil where a command writes, before it starts.
var brokenOutputs = map[string]func(*testing.T, *exec.Cmd){
	"output and log have no reader": func(t *testing.T, cmd *exec.Cmd) {
		reader, writer := newPipe(t)
		check(t, reader.Close())
		cmd.Stdout, cmd.Stderr = writer, writer
	},
	"output and log are stalled": func(t *testing.T, cmd *exec.Cmd) {
		_, writer := newPipe(t)
		fill(t, writer)
		cmd.Stdout, cmd.Stderr = writer, writer
	},
	"the recording's pipe never gets a reader": func(t *testing.T, cmd *exec.Cmd) {
		recordToPipe(t, cmd)
	},
	"the recording's pipe is stalled": func(t *testing.T, cmd *exec.Cmd) {
		path := recordToPipe(t, cmd)
		reader, err := syscall.Open(path, syscall.O_RDWR|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
		check(t, err)
		t.Cleanup(func() { _ = syscall.Close(reader) })
		for err == nil {
			_, err = syscall.Write(reader, []byte{0})
		}
	},
}

func newPipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() { _ = errors.Join(reader.Close(), writer.Close()) })
	return reader, writer
}

func fill(t *testing.T, pipe *os.File) {
	for written := 0; written == 0; {
		check(t, pipe.SetWriteDeadline(time.Now().Add(50*time.Millisecond)))
		written, _ = pipe.Write(make([]byte, 1<<20))
	}
}

func recordToPipe(t *testing.T, cmd *exec.Cmd) (path string) {
	path = filepath.Join(t.TempDir(), "traffic")
	check(t, syscall.Mkfifo(path, 0o600))
	cmd.Args = append(cmd.Args, "--record", path)
	return path
}

// markAndStop starts a command that leads to a ZHelper board, and has a player make a mark there.
// The command must then end well on that one signal.
func markAndStop(t *testing.T, prepare func(*testing.T, *exec.Cmd), stop os.Signal, args ...string) {
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel()
	readyFile := filepath.Join(t.TempDir(), "ready.json")
	cmd := exec.CommandContext(ctx, "retrowire", append(args, "--ready-file", readyFile)...)
	prepare(t, cmd)
	check(t, cmd.Start())
	ready, err := awaitReady(readyFile)
	check(t, err)

	// The second player comes after the first one's lines could not be written.
	for _, item := range []zhelper.Item{zhelper.ItemLadder, zhelper.ItemRaft} {
		changes := make(chan zhelper.Packet, 100)
		player, err := tracker.Dial(ctx, ready["zhelper"], tracker.Config{
			OnChange: func(_ *tracker.Client, m zhelper.Packet) { changes <- m },
		})
		check(t, err)
		check(t, player.SetItem(3, item))
		_, err = next(ctx, changes)
		check(t, errors.Join(err, player.Close()))
	}
	check(t, cmd.Process.Signal(stop))
	check(t, cmd.Wait())
}

func TestABrokenOutputCostsOnlyItsOwnLines(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	for name, spoil := range brokenOutputs {
		t.Run("serve, when "+name, func(t *testing.T) {
			t.Parallel()
			data := t.TempDir()
			markAndStop(t, spoil, syscall.SIGTERM, "serve", "zhelper", "--data", data, "--random-ports")
			wantRaft(t, data)
		})
		t.Run("proxy, when "+name, func(t *testing.T) {
			t.Parallel()
			upstream := startServer(t, t.TempDir()).ready["zhelper"]
			markAndStop(t, spoil, syscall.SIGTERM, "proxy", "zhelper", "--listen", "0", "--upstream", upstream)
		})
	}
}

// A process inherits a signal that is ignored, and not one that is caught. So with this the tests
// of SIGHUP hold even when they themselves run under nohup.
func init() {
	if signal.Ignored(syscall.SIGHUP) && filepath.Base(os.Args[0]) != "retrowire" {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
}

func TestAServerUnderNohupOutlivesItsTerminal(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	data, readyFile := t.TempDir(), filepath.Join(t.TempDir(), "ready.json")
	cmd := exec.CommandContext(t.Context(), "nohup", "retrowire", "serve", "zhelper",
		"--data", data, "--random-ports", "--ready-file", readyFile)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	ready, err := awaitReady(readyFile)
	check(t, err)
	check(t, cmd.Process.Signal(syscall.SIGHUP))

	player, err := tracker.Dial(t.Context(), ready["zhelper"], tracker.Config{})
	check(t, err)
	defer player.Close()
	if _, err := os.Stat(readyFile); err != nil {
		t.Errorf("the server is stopping: %v", err)
	}
}
