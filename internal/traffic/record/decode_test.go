package record_test

import (
	"encoding/hex"
	"fmt"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/internal/traffic/tap/taptest"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// decoded returns a line for each message and notice of a watcher, which it closes.
func decoded(t *testing.T, w *tap.Watcher, wholeWrites bool) (lines []string) {
	protocols, err := games.Protocols()
	check(t, err)
	w.Close()
	record.Decoder{
		Protocols: protocols, WholeWrites: wholeWrites,
		Message: func(m *traffic.Message) {
			line := fmt.Sprint(m.Connection.ID, " ", m.From, " ", m.Name)
			if m.Extras().Guessed != "" {
				line += "?"
			}
			lines = append(lines, line)
		},
		Notice: func(n traffic.Notice) { lines = append(lines, n.Text) },
	}.Run(w)
	return lines
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestALateWatcherReadsAnEncryptedConnection(t *testing.T) {
	var on tap.Tap
	pair, stream := taptest.TCP(t, &on, "uo"), uo.NewStream(uo.StreamConfig{Encrypt: true})
	say := func(from wire.Side, m wire.Message, times int) {
		packet, err := m.Append(nil, stream.Context(from))
		check(t, err)
		var data []byte
		for range times {
			data, err = stream.Wrap(data, from, packet)
			check(t, err)
		}
		pair.Send(t, from, data)
	}
	exchange := func(times int) {
		say(wire.Client, &uo.PingRequest{}, times)
		say(wire.Server, &uo.PingAck{}, times)
	}
	say(wire.Client, &uo.GameLogin{Key: 0x01020304, Account: "ann", Password: "secret"}, 1)
	exchange(10)
	soon := on.Watch()
	exchange(1)
	wantLines(t, decoded(t, soon, true), "1 client PingRequest", "1 server PingAck")

	exchange(1000)
	late, atAProxy := on.Watch(), on.Watch()
	exchange(1)
	wantLines(t, decoded(t, late, true), "1 client PingRequest?", "1 server PingAck")
	wantLines(t, decoded(t, atAProxy, false), "1 client PingRequest?", "1 server PingAck?")
}

func TestAClientMayComeBackFromTheSamePort(t *testing.T) {
	var on tap.Tap
	w := on.Watch()
	client, port := taptest.UDP(t, &on, "lu")
	const (
		open    = "0900"
		request = "4a40000000000000124804332e3235204e4431"
		frame   = "4a400000004000001218250100" // frame 1, reliable
	)
	for _, text := range []string{open, open, request, frame, request, frame, frame, open, request} {
		datagram, err := hex.DecodeString(text)
		check(t, err)
		_, err = client.Write(datagram)
		check(t, err)
		_, _, err = port.ReadFrom(make([]byte, 100))
		check(t, err)
	}
	wantLines(t, decoded(t, w, false),
		"1 client OpenConnectionRequest", "1 client OpenConnectionRequest", "1 client ConnectionRequest", "1 client Unknown",
		"2 client OpenConnectionRequest", "2 client ConnectionRequest")
}
