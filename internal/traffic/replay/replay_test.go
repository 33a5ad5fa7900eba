package replay_test

import (
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/replay"
	"github.com/retrowire/retrowire/internal/traffic/rule"
)

type table = map[string]string

func TestPlay(t *testing.T) {
	for name, c := range map[string]struct {
		recording string
		table     table
		sent      string
		outcome   string
		waitsOut  bool
	}{
		"an answer is waited for, but not the recorded pause": {
			recording: "1>04 01, 1<04 0a, 5h, 1>04 02, 1<04 0b",
			table:     table{"0401": "50ms,040a", "0402": "040b"}, sent: "0401 paused 0402",
		},
		"the server speaks first": {
			recording: "1<04 0a, 1>04 01", table: table{"": "50ms,040a"}, sent: "paused 0401",
		},
		"one client waits for another's answer": {
			recording: "1>04 01, 1<04 0a, 2>04 02", table: table{"0401": "50ms,040a"}, sent: "0401 paused 0402",
		},
		"ids and tokens are carried over": {
			recording: "1>04 01, 1<02 05 70, 1>03 05 70, 1>03 00 70, 1>03 06 71",
			table:     table{"0401": "02 09 99"}, sent: "0401 030999 030099 030671",
		},
		"items are told apart by what they are": {
			recording: "1<02 01 70, 1<05 02 0a 01 01 0b 02 02, 1>03 0a 70, 1>03 0b 70",
			table:     table{"": "02 01 70,05 03 0a 02 07 0b 03 03 0c 01 08"}, sent: "030c70 030a70",
			outcome: "different Bag",
		},
		"an id that has no counterpart is not taken for another": {
			recording: "1<02 01 70, 1<05 01 0a 01 01, 1<08 0a, 1>03 0a 70",
			table:     table{"": "02 02 70,05 00,08 02"}, sent: "030a70", waitsOut: true,
			outcome: "connection 1: message 4, Use, has a recorded ID, since the server has given none in its place" +
				" | different Bag",
		},
		"only the pings that have come are answered": {
			recording: "1<0a 01, 1<04 0a, 1>0a 01, 1<0a 02, 1>0a 02, 1>04 01",
			table:     table{"": "0a 07,040a"}, sent: "0a07 0401",
		},
		"another answer": {
			recording: "1>04 01, 1<04 0a", table: table{"0401": "040b"}, sent: "0401", outcome: "different Say",
		},
		"an answer too many": {
			recording: "1>04 01, 1<04 0a, 1>04 02, 1<04 0b, 1.",
			table:     table{"0401": "040a,0801", "0402": "040b"}, sent: "0401 0402", outcome: "extra Gone",
		},
		"no answer": {
			recording: "1>04 01, 1<08 0a, 1>04 02, 1<04 0b",
			table:     table{"0402": "040b"}, sent: "0401 0402", outcome: "missing Gone", waitsOut: true,
		},
		"an answer for which the client did not stay": {
			recording: "1<0a 01, 1>04 01, 1.", table: table{"0401": "50ms,040a"}, sent: "0401 paused",
		},
		"an answer to the client's leaving": {
			recording: "1>04 01, 1., 1<04 0a", table: table{".": "040a"}, sent: "0401", waitsOut: true,
		},
		"the server hangs up": {
			recording: "1>04 01, 1<04 0a, 1>04 02, 1<04 0b", table: table{"0401": "."}, sent: "0401",
			outcome: "connection 1: the server hung up before message 3, Say | missing Say | missing Say",
		},
		"messages that do not decode": {
			recording: "1>63 01, 1<64 02, 1>03, 1<02", table: table{"6301": "6402", "03": "02"}, sent: "6301 03",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, c.table)
			o := patient(s.address)
			if c.waitsOut {
				testutil.SkipIfShort(t)
				o.Wait = 2 * time.Second
			}
			if got := play(t, record(toy, c.recording), replay.Changes{}, o); got != c.outcome {
				t.Errorf("got %q, want %q", got, c.outcome)
			}
			s.awaitLog(t, c.sent)
		})
	}
}

// Were each of these waited for, the test would run out of time.
func TestWhatAServerSaysUnaskedHoldsThingsUpOnce(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	r := record(toy, strings.Repeat("1>04 01, 1ms, 1<08 01, ", 300)+"1.")
	got := play(t, r, replay.Changes{}, impatient(s.address))
	if missing := strings.Count(got, "missing Gone"); missing != 300 {
		t.Errorf("%d are missing: %.200s", missing, got)
	}
}

func TestPaced(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	o, start := impatient(s.address), time.Now()
	o.Paced = true
	got := play(t, record(toy, "1>04 01, 400ms, 1>04 02, 400ms, 1>04 03, 1<0a 01"), replay.Changes{}, o)
	if took := time.Since(start); got != "" || took < 800*time.Millisecond {
		t.Errorf("%q after %v", got, took)
	}
	s.awaitLog(t, "0401 0402 0403")
}

func goTo(s *server, ticket string) string {
	return fmt.Sprintf("06 7f000001 %04x %s", netip.MustParseAddrPort(s.address).Port(), ticket)
}

func TestOnlyTheNewServersRedirectsAreFollowed(t *testing.T) {
	t.Parallel()
	recorded, world := serve(t, nil), serve(t, table{"0722": "040a"})
	recording := "1>04 01, 1<" + goTo(recorded, "11") + ", 1., 2>07 11, 2<04 0a"

	login := serve(t, table{"0401": goTo(world, "22")})
	if got := play(t, record(toy, recording), replay.Changes{}, patient(login.address)); got != "" {
		t.Error(got)
	}
	world.awaitLog(t, "0722")

	refusing := serve(t, table{"0401": "."})
	const want = "connection 2: it is not made, since the server has not sent connection 1 on to it" +
		" | missing GoTo | missing Say"
	if got := play(t, record(toy, recording), replay.Changes{}, patient(refusing.address)); got != want {
		t.Error(got)
	}
	refusing.awaitLog(t, "0401")
	recorded.awaitLog(t, "")
}

func sets(texts ...string) (all []*rule.Set) {
	for _, text := range texts {
		all = append(all, must(rule.ParseSet(filter.Scope{Protocols: []*traffic.Protocol{toy}, Reveal: true}, text)))
	}
	return all
}

func TestMaskedSecretsAreAskedForOnce(t *testing.T) {
	t.Parallel()
	var asked []string
	changes := replay.Changes{
		Sets: sets(`name == "A" => name = "C"`, `name == "D" => password = "z"`),
		Ask: func(account, field string) (string, error) {
			asked = append(asked, account+"'s "+field)
			return strings.ToLower(account), nil
		},
	}
	s := serve(t, table{"0101430163": "0400", "0101420162": "0400", "010144017a": "0400"})
	r := masked(record(toy, "1>01 0141 0178, 1<0400, 2>01 0142 0179, 2<0400,"+
		"3>01 0141 0178, 3<0400, 4>01 0144 0178, 4<0400"))
	got := play(t, r, changes, patient(s.address))
	if got != "" || strings.Join(asked, ", ") != "C's password, B's password" {
		t.Errorf("%q, after asking for %q", got, asked)
	}
	s.awaitLog(t, "0101430163 0101420162 0101430163 010144017a")
}

func TestStarsInACaptureAreNotSent(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	ask := func(string, string) (string, error) { return "x", nil }
	play(t, record(toy, "1>01 0141 04 2a2a2a2a"), replay.Changes{Ask: ask}, impatient(s.address))
	s.awaitLog(t, "0101410178")
}

func TestWhatCannotBePlayedFailsBeforeAnythingIsSent(t *testing.T) {
	for want, c := range map[string]struct {
		recording *replay.Recording
		sets      []*rule.Set
	}{
		"message 2, Unlock: its pin is masked": {recording: masked(record(toy, "1>04 01, 1>09 0102"))},
		"it has no message from a client":      {recording: record(toy, "1<04 01")},
		"message 1, Say: --set of what: ":      {record(toy, "1>04 ff"), sets("Say => what = what + 1")},
	} {
		_, err := replay.Prepare(c.recording, replay.Changes{Sets: c.sets})
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUDP(t *testing.T) {
	t.Parallel()
	socket := must(net.ListenPacket("udp4", "127.0.0.1:0"))
	defer socket.Close()
	go func() {
		answers := table{string(frame("0401")): "02 09 99", string(frame("030999")): "040a"}
		datagram := make([]byte, 100)
		for n, from, err := socket.ReadFrom(datagram); err == nil; n, from, err = socket.ReadFrom(datagram) {
			_, _ = socket.WriteTo(frame(answers[string(datagram[:n])]), from)
		}
	}()
	r := record(toyOver("udp"), "1>04 01, 1<02 05 70, 1>03 05 70, 1<04 0a")
	if got := play(t, r, replay.Changes{}, patient(socket.LocalAddr().String())); got != "" {
		t.Error(got)
	}
}
