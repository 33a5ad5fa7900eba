//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
)

func TestDemoFillsEveryGameAndLeavesNothing(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	home, temp := t.TempDir(), t.TempDir()
	server := exec.CommandContext(t.Context(), "retrowire", "serve", "--demo",
		"--random-ports", "--data", filepath.Join(home, "mine"))
	server.Env = append(os.Environ(), "XDG_DATA_HOME="+home, "TMPDIR="+temp)
	log, err := server.StderrPipe()
	check(t, err)
	check(t, server.Start())
	defer time.AfterFunc(2*testutil.Timeout, func() { _ = server.Process.Kill() }).Stop()

	joined, games := regexp.MustCompile(`msg=joined game=(\w+) .*=demo\d`), make(map[string]bool)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := joined.FindStringSubmatch(lines.Text()); match != nil && !games[match[1]] {
			games[match[1]] = true
			if len(games) == 4 {
				_ = server.Process.Signal(os.Interrupt)
			}
		}
	}
	if err := server.Wait(); err != nil || len(games) != 4 {
		t.Errorf("bots joined %v, and the server ended with %v", games, err)
	}
	for _, dir := range []string{home, temp} {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("%s holds %v (%v)", dir, left, err)
		}
	}
}
