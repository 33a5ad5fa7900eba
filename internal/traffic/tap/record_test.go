package tap_test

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

	"github.com/retrowire/retrowire/internal/schema/gen/lua/luatest"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

func tshark(t *testing.T, path string, args ...string) string {
	t.Helper()
	out, err := exec.Command("tshark", append([]string{"-n", "-r", path, "-T", "fields",
		"-o", "ip.check_checksum:true", "-o", "tcp.check_checksum:true", "-o", "udp.check_checksum:true"}, args...)...).Output()
	check(t, err)
	return string(out)
}

func TestWiresharkOpensARecording(t *testing.T) {
	luatest.Require(t)
	var on tap.Tap
	w, l := on.Watch(), tcpLine(t, &on, "game")
	large := strings.Repeat("0123456789", 10_000)
	l.send(t, wire.Client, []byte("hello"))
	l.send(t, wire.Server, []byte(large))
	check(t, l.server.Close())

	client, port := udpPair(t, &on, "other")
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
	for row := range strings.Lines(tshark(t, path, "-E", "separator=|", "-e", "ip.src", "-e", "tcp.srcport", "-e", "udp.srcport", "-e", "tcp.payload", "-e", "udp.payload",
		"-e", "tcp.analysis.flags", "-e", "ip.checksum_bad.expert", "-e", "tcp.checksum_bad.expert", "-e", "udp.checksum.bad")) {
		f := strings.Split(strings.TrimSpace(row), "|")
		payload, err := hex.DecodeString(f[3] + f[4])
		check(t, err)
		if sent[fmt.Sprintf("%s:%s%s", f[0], f[1], f[2])] += string(payload); strings.Join(f[5:], "") != "" {
			t.Errorf("Wireshark finds fault with a packet: %q", f[5:])
		}
	}
	for address, want := range map[net.Addr]string{l.client.LocalAddr(): "hello", l.server.LocalAddr(): large, client.LocalAddr(): "ping", port.LocalAddr(): "pong"} {
		if got := sent[address.String()]; !strings.Contains(got, want) || len(got) > len(want)+len("ping") { // a number may be a port of both kinds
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
