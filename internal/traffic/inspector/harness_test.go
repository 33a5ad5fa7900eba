package inspector_test

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/hexdump"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

var builtIn = sync.OnceValues(games.Protocols)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const toySchema = `protocol toy {
	transport udp
	port 1
	endian big
	framing datagram
}

group Packet {
	tag id: u8
}

message Step = Packet(1) from client {
	running: bit
	facing:  u3 // Clockwise from north.
	x:       u12
	y:       u16
}

message Ping = Packet(2) from both {
	count: u32
}

message Say = Packet(3) from both {
	text: [u8]utf8
}

message Login = Packet(4) from client {
	name:     [4]latin1
	password: [8]latin1 secret
	pad 2
	lane: u8
}

struct Papers {
	name:     [u8]utf8
	password: [u8]utf8 secret
}

struct Pins {
	door: u8
	safe: u8 secret
}

message Unlock = Packet(6) from client {
	pins: Pins
	at:   [2]u8
}

message Packed = Packet(5) from client {
	papers: Papers compressed(zlib, 1000)
}
`

var toy = &traffic.Protocol{Codec: &dynamic.Codec{Protocol: must(schema.Parse(schema.NewSource("toy.wire", toySchema)))}}

// Messages of the toy protocol. The password is "hunter2", and the junk after it "JK".
const (
	step     = "01 d1f4 0007"
	ping     = "02 00000009"
	login    = "04 416e6e00 68756e7465723200 4a4b 03"
	cutLogin = "04 416e6e00 68756e746572"
	packed   = "05 7801 01 0c00 f3ff 03416e6e 0768756e74657232 172e03f0"
)

// A feed gives an inspector messages of the toy protocol.
type feed struct {
	handler *traffic.Handler
	readers map[int]*traffic.Reader
	now     time.Time
}

func (f *feed) send(connection int, hex string) { f.sendBytes(connection, must(hexdump.Parse(hex))) }

func (f *feed) sendBytes(connection int, message []byte) {
	if f.readers[connection] == nil {
		f.readers[connection] = traffic.NewReader(&traffic.Connection{ID: connection, Protocol: toy}, f.handler)
	}
	f.now = f.now.Add(time.Millisecond)
	f.readers[connection].Feed(f.now, wire.Client, message)
}

// A site is an inspector on a console.
type site struct {
	console.Access
	t testing.TB
}

func mount(t testing.TB, in interface{ Mount(*console.Server) }) site {
	t.Helper()
	c := must(console.Listen(t.Context(), transport.NewNetwork(), console.Options{}, slog.New(slog.DiscardHandler)))
	t.Cleanup(func() { c.Close(t.Context()) })
	in.Mount(c)
	c.Start()
	return site{c.Access, t}
}

// growing returns an inspector whose capture goes on until the test ends.
func growing(t testing.TB, in *inspector.Inspector) (site, *feed) {
	t.Helper()
	handlers := make(chan *traffic.Handler)
	in.Read("toy.pcap", func(h *traffic.Handler) error {
		handlers <- h
		<-t.Context().Done()
		return nil
	})
	return mount(t, in), &feed{<-handlers, map[int]*traffic.Reader{}, time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)}
}

func newToyInspector() *inspector.Inspector { return inspector.ForCapture([]*traffic.Protocol{toy}) }

// withMessages returns an inspector that has these, on connection 1.
func withMessages(t testing.TB, messages ...string) site {
	t.Helper()
	s, f := growing(t, newToyInspector())
	for _, hex := range messages {
		f.send(1, hex)
	}
	return s
}

func (s site) call(method, route, body string) (status int, answer string) {
	s.t.Helper()
	request := must(http.NewRequestWithContext(s.t.Context(), method, "http://"+s.Address+"/api/"+route, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

// text gets a route or, given a body, posts it as JSON.
func (s site) text(route string, body ...any) string {
	s.t.Helper()
	method, encoded := http.MethodGet, ""
	if body != nil {
		method, encoded = http.MethodPost, string(must(json.Marshal(body[0])))
	}
	status, answer := s.call(method, route, encoded)
	if status != http.StatusOK {
		s.t.Fatalf("%s: %d %s", route, status, answer)
	}
	return answer
}

func ask[T any](s site, route string, body ...any) (answer T) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.text(route, body...)), &answer); err != nil {
		s.t.Fatal(err)
	}
	return answer
}

// list asks until the search is complete.
func (s site) list(query string) inspector.Listing {
	s.t.Helper()
	for {
		if l := ask[inspector.Listing](s, "inspector/messages?"+query); l.Unsearched == 0 {
			return l
		}
	}
}

func idsOf(l inspector.Listing) (ids []int) {
	for _, row := range l.Rows {
		ids = append(ids, row.ID)
	}
	return ids
}
