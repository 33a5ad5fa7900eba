package server

// These tests speak literal bytes over real sockets, so that a mistake in the
// codec cannot hide by being made twice.

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/internal/testutil"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var serverPacketSizes = map[byte]int{
	1: 3, 2: 2, 4: 178, 5: 90, 6: 130, 7: 1026, 8: 578, 9: 515, 10: 1010, 11: 514, 12: 1027,
	13: 178, 14: 34, 15: 38, 16: 11,
	101: 4, 102: 4, 103: 4, 104: 5, 105: 5, 106: 6, 107: 4, 108: 7, 109: 5, 110: 5, 111: 5, 112: 6, 113: 4,
	201: 3, 254: 2, 255: 2,
}

var syncOrder = []byte{4, 5, 6, 7, 8, 9, 9, 9, 9, 9, 9, 9, 9, 9, 10, 11, 12, 12, 12, 12, 14, 15, 16}

// oneOfEachUpdate has slot 0 set a cell of each kind.
var oneOfEachUpdate = []string{
	"65 00 00 77", "65 00 09 3f", "66 00 17 11", "67 00 34 26", "68 00 34 02 01", "69 00 01 02 21",
	"6a 00 08 3f 07 01", "6b 00 02 09", "6c 00 03 ffa04080", "6d 00 01 37 0b", "6e 00 01 00 07",
	"6f 00 03 7f 12", "70 00 02 01 03 01", "71 00 08 0a",
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bytesOf reads hex, in which "00*3" is three zeros.
func bytesOf(t testing.TB, text string) []byte {
	t.Helper()
	var b []byte
	for word := range strings.FieldsSeq(text) {
		digits, times, repeated := strings.Cut(word, "*")
		run, err := hex.DecodeString(digits)
		check(t, err)
		count := 1
		if repeated {
			count, err = strconv.Atoi(times)
			check(t, err)
		}
		b = append(b, bytes.Repeat(run, count)...)
	}
	return b
}

// playerBytes is an orange player's 22 bytes.
func playerBytes(name string) string {
	return fmt.Sprintf(" ffa04000 %02x %x 00*%d ", len(name), name, 17-len(name))
}

type testServer struct {
	*Server
	*servertest.Host
	t   *testing.T
	dir string
}

// start runs a server that sends nothing unasked and leaves no gaps, unless tune says otherwise.
func start(t *testing.T, tune ...func(*Options)) *testServer {
	t.Helper()
	return startIn(t, t.TempDir(), tune...)
}

func startIn(t *testing.T, dir string, tune ...func(*Options)) *testServer {
	t.Helper()
	options := DefaultOptions()
	options.WriteGap, options.PositionPeriod, options.PingPeriod = 0, time.Hour, time.Hour
	for _, f := range tune {
		f(&options)
	}
	s := New(options)
	return &testServer{s, servertest.Start(t, dir, s, Migrations()), t, dir}
}

func realGap(o *Options) { o.WriteGap = DefaultOptions().WriteGap }

// request calls the operator API, at a path below the boards.
func (s *testServer) request(method, path, body string) (status int, answer string) {
	recorder := httptest.NewRecorder()
	request := httptest.NewRequestWithContext(s.t.Context(), method, api.Route+path, strings.NewReader(body))
	s.API.ServeHTTP(recorder, request)
	return recorder.Code, recorder.Body.String()
}

func operate[T any](s *testServer, method, path, body string) (result T) {
	s.t.Helper()
	status, answer := s.request(method, path, body)
	if status != http.StatusOK {
		s.t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	check(s.t, json.Unmarshal([]byte(answer), &result))
	return result
}

// A tracker is a client of the default board, unless it is dialled elsewhere.
type tracker struct {
	t    *testing.T
	conn net.Conn
}

func (s *testServer) connect() tracker { return dial(s.t, s.Endpoints()[0].Address.String()) }

func dial(t *testing.T, address string) tracker {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	check(t, err)
	return newTracker(t, conn)
}

func newTracker(t *testing.T, conn net.Conn) tracker {
	t.Helper()
	t.Cleanup(func() { _ = conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(testutil.Timeout)))
	return tracker{t, conn}
}

// join connects, expects the slot, and reads the news of it everywhere.
func (s *testServer) join(name string, slot int, others ...tracker) tracker {
	s.t.Helper()
	return s.connect().join(name, slot, others...)
}

func (c tracker) join(name string, slot int, others ...tracker) tracker {
	c.t.Helper()
	c.send("00 ff" + playerBytes(name))
	c.expect(fmt.Sprintf("01 ff %02x", slot))
	for _, each := range append(others, c) {
		each.expectID(13)
	}
	return c
}

// leave hangs up, and reads the news of it at the others.
func (c tracker) leave(others ...tracker) {
	c.t.Helper()
	check(c.t, c.conn.(*net.TCPConn).CloseWrite())
	c.expectEnd()
	for _, other := range others {
		other.expectID(13)
	}
}

func (c tracker) send(text string) {
	c.t.Helper()
	_, err := c.conn.Write(bytesOf(c.t, text))
	check(c.t, err)
}

func (c tracker) next() []byte {
	c.t.Helper()
	packet := make([]byte, 2)
	_, err := io.ReadFull(c.conn, packet)
	check(c.t, err)
	size, known := serverPacketSizes[packet[0]]
	if !known {
		c.t.Fatalf("got the unknown id %d", packet[0])
	}
	packet = append(packet, make([]byte, size-2)...)
	_, err = io.ReadFull(c.conn, packet[2:])
	check(c.t, err)
	return packet
}

func (c tracker) expect(packets ...string) {
	c.t.Helper()
	for _, want := range packets {
		wantBytes(c.t, c.next(), want)
	}
}

func wantBytes(t *testing.T, got []byte, want string) {
	t.Helper()
	if !bytes.Equal(got, bytesOf(t, want)) {
		t.Fatalf("got  % x\nwant %s", got, want)
	}
}

func (c tracker) expectID(id byte) []byte {
	c.t.Helper()
	packet := c.next()
	if packet[0] != id {
		c.t.Fatalf("got packet %d, want %d: % .20x", packet[0], id, packet)
	}
	return packet
}

// skipTo returns the next packet with the id.
func (c tracker) skipTo(id byte) []byte {
	c.t.Helper()
	for {
		if packet := c.next(); packet[0] == id {
			return packet
		}
	}
}

// expectNothing asks what changes nothing, and expects the answer to come first.
func (c tracker) expectNothing() {
	c.t.Helper()
	c.send("c8 00 ff*5")
	c.expect("c9 ff ff")
}

func (c tracker) expectEnd() {
	c.t.Helper()
	rest, err := io.ReadAll(c.conn)
	check(c.t, err)
	wantBytes(c.t, rest, "ff ff")
	check(c.t, c.conn.Close())
}

// set sends updates one by one, and expects each back.
func (c tracker) set(updates ...string) {
	c.t.Helper()
	for _, update := range updates {
		c.send(update)
		c.expect(update)
	}
}

// A snapshot is the packets of a sync by id, with those of one id joined.
type snapshot map[byte][]byte

func (c tracker) sync() snapshot {
	c.t.Helper()
	c.send("03 00")
	return c.expectSync()
}

func (c tracker) expectSync() snapshot {
	c.t.Helper()
	s := snapshot{}
	for _, id := range syncOrder {
		s[id] = append(s[id], c.expectID(id)...)
	}
	return s
}

func wantSameBoard(t *testing.T, got, want snapshot) {
	t.Helper()
	for _, id := range syncOrder {
		if !bytes.Equal(got[id], want[id]) {
			t.Fatalf("packet %d is\n% x\nwant\n% x", id, got[id], want[id])
		}
	}
}
