//go:build unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
)

// A report is what replay and diff print as JSON.
type report struct {
	Same        bool
	Counts      map[string]int
	Differences []struct {
		Kind, Message string
		Fields        []struct{ Path string }
	}
}

// runReplay also returns the messages that were sent and answered, as JSON lines.
func runReplay(t *testing.T, password string, args ...string) (r report, saved string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved.jsonl")
	args = append([]string{"replay", "--format", "json", "--save", path, "--password-stdin"}, args...)
	cmd := exec.CommandContext(t.Context(), "retrowire", args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(password+"\n"), t.Output()
	out, _ := cmd.Output()
	check(t, json.Unmarshal(out, &r))
	if status := cmd.ProcessState.ExitCode(); status != map[bool]int{true: 0, false: 1}[r.Same] {
		t.Errorf("the exit status is %d after %s", status, out)
	}
	lines, err := os.ReadFile(path)
	check(t, err)
	return r, string(lines)
}

// openServer starts a server that has a new data folder, and makes an account at its first login.
func openServer(t *testing.T, args ...string) *recorder {
	t.Helper()
	serve := []string{"serve", "--data", t.TempDir(), "--random-ports", "--open-registration"}
	return startRecorder(t, append(serve, args...)...)
}

// The capture is of an earlier shard, which had no creatures and gave other serials.
func TestReplayOfClassicUO(t *testing.T) {
	t.Parallel()
	capture := vectors.Path(t, "captures/uo-classicuo.pcapng")
	server := openServer(t, "uo")
	r, saved := runReplay(t, "", capture, "--to", server.ready["uo"], "--wait", "20s", "--ignore", "UnicodeMessage",
		"--set", `text == " guild" => type = "say"`)
	for _, d := range r.Differences {
		if d.Kind == "missing" {
			t.Errorf("the shard has not sent a %s", d.Message)
		}
	}
	for text, want := range map[string]int{
		`"message":"LoginComplete"`:          2,
		`"message":"DisplayPaperdoll"`:       2, // They are asked for by serials that have the top bit set.
		`"message":"MovementAcknowledgment"`: 8,
		`"name":"Oldtimer","text":"*bows*"`:  2,
		`"message":"DisplayContainer"`:       2, // The bank box, and the backpack by its new serial.
		`"message":"LogoutAck"`:              2,
		"demo-pass":                          0,
	} {
		if got := strings.Count(saved, text); got != want {
			t.Errorf("%s comes %d times, want %d", text, got, want)
		}
	}
	server.finish(t)
	for _, want := range []string{"version=7.0.114.4 encrypted=false", "version=5.0.9.1 encrypted=true"} {
		if !strings.Contains(server.stderr.String(), want) {
			t.Errorf("the shard has had no client with %s:\n%s", want, &server.stderr)
		}
	}
}

// Each game's visit is recorded on one server, and then replayed against new ones on other ports.
func TestARecordingIsARegressionTest(t *testing.T) {
	t.Parallel()
	for game, p := range plays {
		t.Run(game, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
			defer cancel()
			flags := []string{game, "--worlds-room-port", "1"}
			first := startRecorder(t, "proxy", game, "--listen", "0", "--upstream", openServer(t, flags...).ready[game])
			_ = p.play(ctx, t, first.ready[game]).Close()
			first.finish(t)
			masked, err := exec.Command("retrowire", "decode", first.recording, "--format", "json").Output()
			check(t, err)
			lines := filepath.Join(t.TempDir(), "masked.jsonl")
			check(t, os.WriteFile(lines, masked, 0o600))

			for _, file := range []string{first.recording, lines} {
				server := openServer(t, flags...)
				r, saved := runReplay(t, "secret", file, "--to", server.ready[game], "--wait", "5s")
				// The recorded client may have left before the server had said all.
				if r.Counts["different"]+r.Counts["missing"]+r.Counts["moved"] > 0 || !strings.Contains(saved, p.last) {
					t.Errorf("%s: %+v", filepath.Base(file), r)
				}
				if seen := server.finish(t); strings.Contains(seen, "***") {
					t.Errorf("stars were sent:\n%s", seen)
				}
			}
		})
	}
}

// The lines lack all answers, and so the redirect and its key.
func TestReplayOfLinesThatWereTyped(t *testing.T) {
	t.Parallel()
	server, lines := openServer(t, "uo"), filepath.Join(t.TempDir(), "typed.jsonl")
	check(t, os.WriteFile(lines, []byte(`
		{"connection":1,"protocol":"uo","from":"client","message":"AccountLogin",
			"fields":{"account":"ann","password":"***","next_login_key":255}}
		{"connection":1,"protocol":"uo","from":"client","message":"PlayServer","fields":{"index":0}}
		{"connection":2,"protocol":"uo","from":"client","message":"GameLogin",
			"fields":{"key":1,"account":"ann","password":"***"}}`), 0o600))
	r, saved := runReplay(t, "secret", lines, "--to", server.ready["uo"], "--wait", "4s",
		"--set", `account => account = "bob"`)
	if r.Same || !strings.Contains(saved, `"account":"bob"`) || !strings.Contains(saved, "CharacterList") {
		t.Errorf("%+v, after:\n%s", r, saved)
	}
}
