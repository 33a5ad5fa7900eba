//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	luclient "github.com/retrowire/retrowire/client/lu"
	uoclient "github.com/retrowire/retrowire/client/uo"
	worldsclient "github.com/retrowire/retrowire/client/worlds"
	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// A recorder is a process that runs with --record.
type recorder struct {
	*exec.Cmd
	ready          map[string]string
	recording      string
	stdout, stderr strings.Builder
}

func startRecorder(t *testing.T, args ...string) *recorder {
	t.Helper()
	testutil.SkipIfShort(t)
	dir := t.TempDir()
	r := &recorder{recording: filepath.Join(dir, "traffic.pcapng")}
	check(t, os.WriteFile(r.recording, []byte(strings.Repeat("an earlier file that all can read", 10_000)), 0o644))
	readyFile := filepath.Join(dir, "ready.json")
	r.Cmd = exec.CommandContext(t.Context(), "retrowire", append(args, "--record", r.recording, "--ready-file", readyFile)...)
	r.Stdout, r.Stderr = &r.stdout, &r.stderr
	check(t, r.Start())
	t.Cleanup(func() { _ = r.Wait() })
	var err error
	r.ready, err = awaitReady(readyFile)
	check(t, err)
	return r
}

// finish stops the process, and returns what decode makes of its recording.
func (r *recorder) finish(t *testing.T, decodeArgs ...string) string {
	t.Helper()
	check(t, r.Process.Signal(syscall.SIGTERM))
	if err := r.Wait(); err != nil || !strings.Contains(r.stderr.String(), "holds passwords") {
		t.Fatalf("%v, after:\n%s", err, &r.stderr)
	}
	if info, err := os.Stat(r.recording); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the recording is not private: %v, %v", info, err)
	}
	if earlier, _ := filepath.Glob(filepath.Join(filepath.Dir(r.recording), "traffic-*.pcapng")); len(earlier) != 1 {
		t.Errorf("the earlier file was not kept: %v", earlier)
	}
	decode := exec.Command("retrowire", append([]string{"decode", r.recording, "--format", "json", "--reveal"}, decodeArgs...)...)
	decode.Stderr = t.Output()
	lines, err := decode.Output()
	check(t, err)
	return string(lines)
}

// conversations sorts JSON lines by who sent them to whom, as a name and hex each.
func conversations(t *testing.T, lines string) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	for line := range strings.Lines(lines) {
		var m struct{ Protocol, Client, Server, From, Message, Hex, Error, Guessed string }
		check(t, json.Unmarshal([]byte(line), &m))
		if m.Error != "" || m.Guessed != "" || m.Message == "Unknown" {
			t.Errorf("not understood: %.300s", line)
		}
		key := fmt.Sprint(m.Protocol, " ", m.Client, " ", m.Server, " ", m.From)
		all[key] = append(all[key], m.Message+" "+m.Hex)
	}
	return all
}

// plays has a short visit to each game, and a message that the server sends near its end.
var plays = map[string]struct {
	play func(ctx context.Context, t *testing.T, address string) io.Closer
	last string
}{
	"zhelper": {last: "HandshakeResponse", play: func(ctx context.Context, t *testing.T, address string) io.Closer {
		c, err := tracker.Dial(ctx, address, tracker.Config{Name: "Link"})
		check(t, err)
		return c
	}},
	"worlds": {last: "RoomID", play: func(ctx context.Context, t *testing.T, address string) io.Closer {
		c, err := worldsclient.Dial(ctx, address, worldsclient.Config{Name: "Ann", Password: "secret"})
		check(t, err)
		check(t, c.Enter(ctx, "GroundZero#Reception", worlds.Place{}))
		return c
	}},
	"uo": {last: "LoginComplete", play: func(ctx context.Context, t *testing.T, address string) io.Closer {
		c, err := uoclient.Dial(ctx, address, uoclient.Config{Account: "Bob", Password: "secret", Encrypt: true})
		check(t, err)
		check(t, c.Create(ctx, uoclient.Character{Name: "Bob"}))
		return c
	}},
	"lu": {last: "ServerDoneLoadingAllObjects", play: func(ctx context.Context, t *testing.T, address string) io.Closer {
		c, err := luclient.Dial(ctx, address, luclient.Config{Account: "Cat", Password: "secret"})
		check(t, err)
		_, err = c.Create(ctx, "Cat", lu.Look{})
		check(t, err)
		check(t, c.Play(ctx, "Cat"))
		return c
	}},
}

func TestProxiesAndRecordings(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*testutil.Timeout)
	defer cancel()
	server := startRecorder(t, "serve", "--data", t.TempDir(), "--random-ports", "--open-registration")
	for game, p := range plays {
		t.Run(game, func(t *testing.T) {
			proxy := startRecorder(t, "proxy", game, "--listen", "0", "--upstream", server.ready[game], "--format", "json", "--reveal")
			_ = p.play(ctx, t, proxy.ready[game]).Close()
			awaitInspected(t, proxy.ready, p.last)
			recorded := proxy.finish(t)
			printed := proxy.stdout.String()
			if !strings.Contains(printed, `"message":"`+p.last+`"`) {
				t.Errorf("the proxy never saw %s:\n%s%s", p.last, printed, &proxy.stderr)
			}
			if diff := cmp.Diff(conversations(t, printed), conversations(t, recorded)); diff != "" {
				t.Errorf("printed (-) and recorded (+) differ:\n%s", diff)
			}
		})
	}
	recorded := server.finish(t)
	conversations(t, recorded)
	for game, p := range plays {
		if !strings.Contains(recorded, `"protocol":"`+game+`","from":"server","message":"`+p.last+`"`) {
			t.Errorf("the server's recording lacks %s's %s", game, p.last)
		}
	}
}

func TestProxyOfAUsersSchema(t *testing.T) {
	t.Parallel()
	schema := filepath.Join(t.TempDir(), "pong.wire")
	check(t, os.WriteFile(schema, []byte(`
		protocol pong {
			transport udp
			port 7000
			endian big
			framing datagram
		}
		group Packet {
			tag id: u8
		}
		message Ball = Packet(1) from both {
			speed: u8
			key:   u8 secret
		}`), 0o600))
	upstream, err := net.ListenPacket("udp4", "127.0.0.1:0")
	check(t, err)
	defer upstream.Close()
	proxy := startRecorder(t, "proxy", "--schema", schema, "--listen", "0", "--upstream", upstream.LocalAddr().String(), "--format", "json", "--filter", "speed > 5")
	client, err := net.Dial("udp4", proxy.ready["pong"])
	check(t, err)
	defer client.Close()
	check(t, upstream.SetDeadline(time.Now().Add(testutil.Timeout)))
	for _, datagram := range []string{"\x01\x02\x00", "\x09junk", "\x01\x07\x00"} {
		_, err := io.WriteString(client, datagram)
		check(t, err)
		got := make([]byte, 100)
		if n, _, err := upstream.ReadFrom(got); err != nil || string(got[:n]) != datagram {
			t.Fatalf("sent %q, and the server got %q, %v", datagram, got[:n], err)
		}
	}
	if recorded := proxy.finish(t, "--schema", schema); strings.Count(recorded, "\n") != 3 {
		t.Errorf("the recording holds:\n%s", recorded)
	}
	if printed := proxy.stdout.String(); strings.Count(printed, "\n") != 1 || !strings.Contains(printed, `{"speed":7,"key":"***"}`) {
		t.Errorf("the proxy printed:\n%s", printed)
	}
}
