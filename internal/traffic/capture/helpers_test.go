package capture_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/gopacket/gopacket/layers"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
	"github.com/retrowire/retrowire/wire"
)

const client, server = wire.Client, wire.Server

type packets = []capturetest.Packet

var loadGames = sync.OnceValues(games.Protocols)

// everyGame shares the schemas, and gives each test its own trackers.
func everyGame(t testing.TB) (o capture.Options) {
	loaded, err := loadGames()
	if err != nil {
		t.Fatal(err)
	}
	for i, game := range games.All() {
		o.Protocols = append(o.Protocols, &traffic.Protocol{Codec: loaded[i].Codec, Tracker: game.NewTracker()})
	}
	return o
}

// A result is all that reading gave.
type result struct {
	t        testing.TB
	messages []traffic.Message
	notices  string
	lost     bool
	err      error
}

func read(t testing.TB, file []byte, ports ...uint16) *result {
	o := everyGame(t)
	o.Ports = ports
	return readWith(t, file, o)
}

func readWith(t testing.TB, file []byte, o capture.Options) *result {
	r := &result{t: t}
	r.err = capture.Read(bytes.NewReader(file), o, &traffic.Handler{
		Message: func(m *traffic.Message) { r.messages = append(r.messages, m.Clone()) },
		Notice:  func(n traffic.Notice) { r.notices, r.lost = r.notices+n.String()+"\n", r.lost || n.Lost },
	})
	return r
}

// names spells each message as its connection, > or < and its name, then ? if it is
// guessed and ! if it failed.
func (r *result) names() string {
	var names []string
	for _, m := range r.messages {
		name := fmt.Sprint(m.Connection.ID, map[wire.Side]string{client: ">", server: "<"}[m.From], m.Name)
		if m.Extras().Guessed != "" {
			name += "?"
		}
		if m.Tree().Err != nil {
			name += "!"
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

// expect wants those messages, and notices with each of the phrases or none at all.
func (r *result) expect(names string, phrases ...string) *result {
	r.t.Helper()
	if got := r.names(); got != names || r.err != nil {
		r.t.Errorf("got  %s\nwant %s\n%s%v", got, names, r.notices, r.err)
	}
	if phrases == nil && r.notices != "" {
		r.t.Errorf("unexpected notices:\n%s", r.notices)
	}
	contains(r.t, r.notices, phrases...)
	return r
}

func contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func (r *result) json(o dynamic.Options) string {
	var b []byte
	for _, m := range r.messages {
		b = append(m.AppendJSON(b, o), '\n')
	}
	return string(b)
}

// sent returns the bytes of the sure messages from one side.
func (r *result) sent(from wire.Side) (messages [][]byte) {
	for _, m := range r.messages {
		if m.From == from && !m.Transport && m.Extras().Guessed == "" {
			messages = append(messages, m.Bytes)
		}
	}
	return messages
}

func pcap(groups ...packets) []byte { return snapped(0, groups...) }

func snapped(snap int, groups ...packets) []byte {
	var file bytes.Buffer
	w := capturetest.NewWriter(&file, layers.LinkTypeRaw)
	w.Snap = snap
	for _, group := range groups {
		w.Write(group...)
	}
	return file.Bytes()
}

func unhex(text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

// talk returns a segment for each line of hex: the client's after ">", and the server's after "<".
func talk(c *capturetest.Conn, lines ...string) (segments packets) {
	for _, line := range lines {
		segments = append(segments, c.Send(map[byte]wire.Side{'>': client, '<': server}[line[0]], unhex(line[1:])))
	}
	return segments
}

func conn(port int) *capturetest.Conn {
	return capturetest.NewConn("192.0.2.1:50000", fmt.Sprint("192.0.2.2:", port))
}

const zhelperHello = "> 00 ff ffa04000 04 4c696e6b 00000000000000000000000000"
