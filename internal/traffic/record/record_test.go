package record_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/schema/gen/lua/luatest"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/internal/traffic/tap/taptest"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tshark returns some fields of each packet, with bars between them.
func tshark(t *testing.T, path string, fields ...string) string {
	t.Helper()
	args := []string{
		"-n", "-r", path, "-T", "fields", "-E", "separator=|",
		"-o", "ip.check_checksum:true", "-o", "tcp.check_checksum:true", "-o", "udp.check_checksum:true",
	}
	for _, field := range fields {
		args = append(args, "-e", field)
	}
	out, err := exec.Command("tshark", args...).Output()
	check(t, err)
	return string(out)
}

func TestWiresharkOpensARecording(t *testing.T) {
	luatest.Require(t)
	var on tap.Tap
	w, pair := on.Watch(), taptest.TCP(t, &on, "game")
	large := strings.Repeat("0123456789", 10_000)
	pair.Send(t, wire.Client, []byte("hello"))
	pair.Send(t, wire.Server, []byte(large))
	check(t, pair.Server.Close())

	client, port := taptest.UDP(t, &on, "other")
	_, err := client.Write([]byte("ping"))
	check(t, err)
	_, from, err := port.ReadFrom(make([]byte, 10))
	check(t, err)
	_, err = port.WriteTo([]byte("pong"), from)
	check(t, err)
	w.Close()

	path := filepath.Join(t.TempDir(), "recording.pcapng")
	file, err := os.Create(path)
	check(t, err)
	check(t, errors.Join(record.Write(file, w, func(n int) { t.Errorf("%d bytes were lost", n) }), file.Close()))

	// What each port sent, and what Wireshark finds wrong below the payload.
	sent := map[string]string{}
	rows := tshark(t, path, "ip.src", "tcp.srcport", "udp.srcport", "tcp.payload", "udp.payload",
		"tcp.analysis.flags", "ip.checksum_bad.expert", "tcp.checksum_bad.expert", "udp.checksum.bad")
	for row := range strings.Lines(rows) {
		f := strings.Split(strings.TrimSpace(row), "|")
		payload, err := hex.DecodeString(f[3] + f[4])
		check(t, err)
		sent[fmt.Sprintf("%s:%s%s", f[0], f[1], f[2])] += string(payload)
		if strings.Join(f[5:], "") != "" {
			t.Errorf("Wireshark finds fault with a packet: %q", f[5:])
		}
	}
	for address, want := range map[net.Addr]string{
		pair.Client.LocalAddr(): "hello", pair.Server.LocalAddr(): large, client.LocalAddr(): "ping", port.LocalAddr(): "pong",
	} {
		// A TCP port and a UDP port may have the same number.
		if got := sent[address.String()]; !strings.Contains(got, want) || len(got) > len(want)+len("ping") {
			t.Errorf("%v sent %.20q, %d bytes; want %.20q, %d", address, got, len(got), want, len(want))
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestRecordingEndsAtAFailedWrite(t *testing.T) {
	if err := record.Write(fullDisk{}, new(tap.Tap).Watch(), nil); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}
