//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A server is a real process, with one player on its default board.
type server struct {
	*exec.Cmd
	ready   map[string]string
	log     strings.Builder
	player  *tracker.Client
	changes chan zhelper.Packet
}

func startServer(t *testing.T, data string, flags ...string) *server {
	t.Helper()
	testutil.SkipIfShort(t)
	readyFile := filepath.Join(t.TempDir(), "ready.json")
	s := &server{changes: make(chan zhelper.Packet, 100)}
	s.Cmd = exec.CommandContext(t.Context(), "retrowire", "serve", "--data", data,
		"--random-ports", "--ready-file", readyFile)
	s.Args = append(s.Args, flags...)
	s.Stderr = &s.log
	check(t, s.Start())
	t.Cleanup(func() { _ = s.Wait() })

	var err error
	s.ready, err = awaitReady(readyFile)
	check(t, err)
	for _, path := range []string{readyFile, filepath.Join(data, "console.json"), filepath.Join(data, "retrowire.db")} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
	s.player, err = tracker.Dial(t.Context(), s.ready["zhelper"], tracker.Config{
		Name:     "Link",
		OnChange: func(_ *tracker.Client, m zhelper.Packet) { s.changes <- m },
	})
	check(t, err)
	return s
}

func (s *server) markRaft(t *testing.T) {
	t.Helper()
	check(t, s.player.SetItem(3, zhelper.ItemRaft))
	<-s.changes
}

func wantRaft(t *testing.T, data string) {
	t.Helper()
	if item := startServer(t, data).player.Board().Items[3]; item != zhelper.ItemRaft {
		t.Errorf("after a restart the box holds %v", item)
	}
}

func TestASignalTellsTheClientsSavesAndExitsWell(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			data := t.TempDir()
			s := startServer(t, data)
			s.markRaft(t)
			check(t, s.Process.Signal(signal))
			if err := s.player.Wait(); !errors.Is(err, tracker.ErrDisconnected) {
				t.Errorf("the player got %v", err)
			}
			check(t, s.Wait())
			if log := s.log.String(); strings.Contains(log, s.ready["console_token"]) {
				t.Errorf("the token was logged:\n%s", log)
			}
			wantRaft(t, data)
		})
	}
}

func TestTheBoardSurvivesKill9(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	s := startServer(t, data)
	s.markRaft(t)
	awaitSaved(t, data, "/api/zhelper/boards/default/export", func(file json.RawMessage) bool {
		return bytes.Contains(bytes.ToLower(file), []byte(`"raft"`))
	})
	check(t, s.Process.Kill())
	_ = s.Wait()
	wantRaft(t, data)
}

func TestABackupHasTheLatestMark(t *testing.T) {
	t.Parallel()
	data, restored, backup := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "backup.db")
	startServer(t, data).markRaft(t)
	check(t, exec.CommandContext(t.Context(), "retrowire", "backup", backup, "--data", data).Run())
	check(t, exec.CommandContext(t.Context(), "retrowire", "restore", backup, "--data", restored).Run())
	wantRaft(t, restored)
}
