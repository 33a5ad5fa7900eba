package replay_test

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/replay"
	"github.com/retrowire/retrowire/wire"
)

const toySchema = `
	protocol toy { transport tcp; port 1; endian big; framing length }
	type ID = u8 chosen
	group Packet { length: u8 = size(rest); tag id: u8 }
	struct Item { item: ID; kind: u8; hue: u8 }
	message Login = Packet(1) from client { name: [u8]utf8; password: [u8]utf8 secret }
	message Welcome = Packet(2) from server { you: ID; token: u8 chosen }
	message Use = Packet(3) from client { target: ID; token: u8 chosen }
	message Say = Packet(4) from both { what: u8 }
	message Bag = Packet(5) from server { items: [u8]Item }
	message GoTo = Packet(6) from server { address: ipv4; port: u16 chosen; ticket: u8 chosen }
	message Enter = Packet(7) from client { ticket: u8 chosen }
	message Gone = Packet(8) from server { thing: ID }
	message Unlock = Packet(9) from client { pin: [2]u8 secret }
	message Ping = Packet(10) from both varies { number: u8 chosen }`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toyOver(transport string) *traffic.Protocol {
	text := strings.Replace(toySchema, "tcp", transport, 1)
	return &traffic.Protocol{Codec: &dynamic.Codec{Protocol: must(schema.Parse(schema.NewSource("toy.wire", text)))}}
}

var toy = toyOver("tcp")

// frame takes hex without the length.
func frame(text string) []byte {
	body := must(hex.DecodeString(strings.ReplaceAll(text, " ", "")))
	return append([]byte{byte(len(body))}, body...)
}

// record takes events with commas between them. One is a pause, or a connection's digit and then > and the
// client's message, < and the server's, or a dot for its end.
func record(p *traffic.Protocol, events string) *replay.Recording {
	r, now := new(replay.Recording), time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	h := &traffic.Handler{Message: r.Add}
	for event := range strings.SplitSeq(events, ",") {
		event = strings.TrimSpace(event)
		if pause, err := time.ParseDuration(event); err == nil {
			now = now.Add(pause)
			continue
		}
		c := &traffic.Connection{ID: int(event[0] - '0'), Protocol: p, Server: netip.MustParseAddrPort("127.0.0.1:1")}
		if from, isMessage := map[byte]wire.Side{'>': wire.Client, '<': wire.Server}[event[1]]; isMessage {
			h.Deliver(&traffic.Message{Time: now, Connection: c, From: from, Bytes: frame(event[2:])})
		} else {
			r.Hangup(c, now)
		}
	}
	return r
}

// masked returns a recording as it is after a round trip through JSON lines.
func masked(r *replay.Recording) *replay.Recording {
	again := new(replay.Recording)
	h := &traffic.Handler{Message: again.Add}
	parser := traffic.LineParser{Protocol: func(string) (*traffic.Protocol, error) { return toy, nil }}
	for _, m := range r.Messages {
		h.Deliver(new(must(parser.Parse(m.AppendJSON(nil, dynamic.Options{})))))
	}
	return again
}

// A server answers by a table, whose keys are messages in hex. Its values have commas between the
// answers, of which one may be a pause, or a dot to hang up. The key "" is for a new connection, and "." for its end.
type server struct {
	address string
	table   map[string]string

	mu  sync.Mutex
	log []string // what it was sent, and the answers that it paused before
}

func serve(t *testing.T, table map[string]string) *server {
	listener := must(net.Listen("tcp4", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	s := &server{address: listener.Addr().String(), table: table}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.talk(conn)
		}
	}()
	return s
}

func (s *server) talk(conn net.Conn) {
	requests := make(chan string, 100)
	defer close(requests)
	go func() {
		defer conn.Close()
		s.answer(conn, "")
		for request := range requests {
			s.answer(conn, request)
		}
		s.answer(conn, ".")
	}()
	in := bufio.NewReader(conn)
	for size, err := in.ReadByte(); err == nil; size, err = in.ReadByte() {
		body := make([]byte, size)
		_, _ = io.ReadFull(in, body)
		s.note(hex.EncodeToString(body))
		requests <- hex.EncodeToString(body)
	}
}

func (s *server) answer(conn net.Conn, request string) {
	for answer := range strings.FieldsFuncSeq(s.table[request], func(r rune) bool { return r == ',' }) {
		if pause, err := time.ParseDuration(answer); err == nil {
			time.Sleep(pause)
			s.note("paused")
		} else if answer == "." {
			_ = conn.Close()
		} else {
			_, _ = conn.Write(frame(answer))
		}
	}
}

func (s *server) note(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, event)
}

// awaitLog waits until the events are these, with spaces between.
func (s *server) awaitLog(t *testing.T, want string) {
	t.Helper()
	log := func() []string {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.log
	}
	testutil.Eventually(t, "the server has had "+want, func() bool { return len(log()) >= len(strings.Fields(want)) })
	if got := strings.Join(log(), " "); got != want {
		t.Errorf("the server has had %q, want %q", got, want)
	}
}

// patient are options with which a wait for what never comes fails the test.
func patient(address string) replay.Options { return replay.Options{To: address, Wait: time.Hour} }

func impatient(address string) replay.Options {
	return replay.Options{To: address, Wait: 500 * time.Millisecond}
}

// play returns the differences, the notes and the error, with bars between them.
func play(t *testing.T, r *replay.Recording, changes replay.Changes, o replay.Options) string {
	t.Helper()
	script, err := replay.Prepare(r, changes)
	if err != nil {
		return err.Error()
	}
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel()
	var outcome []string
	o.Note = func(n traffic.Notice) { outcome = append(outcome, n.String()) }
	replayed, err := script.Play(ctx, o)
	if err != nil && !errors.Is(err, replay.ErrIncomplete) {
		return err.Error()
	}
	for _, c := range diff.Compare(&r.Recording, replayed, diff.Options{Replayed: true}).Connections {
		for _, p := range c.Pairs {
			if p.Outcome != diff.Same {
				outcome = append(outcome, p.Outcome.String()+" "+p.Name)
			}
		}
	}
	return strings.Join(outcome, " | ")
}
