package server_test

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"maps"
	"math"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	password = "sesame"
	hall     = "Town#Hall<dimension-1>"
	yard     = "Town#Yard<dimension-1>"
)

var (
	self      = worlds.ObjID{Short: worlds.SelfID}
	here      = worlds.ObjID{Short: worlds.CurrentRoomID}
	theServer = worlds.ObjID{Short: worlds.ServerID}
)

func named(name string) worlds.ObjID { return worlds.ObjID{Name: name} }

func raw(digits string) *wire.Unknown {
	data, err := hex.DecodeString(strings.ReplaceAll(digits, " ", ""))
	if err != nil {
		panic(err)
	}
	return &wire.Unknown{Data: data}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v\nwant %+v", got, want)
	}
}

// A testServer is all that serve runs, on loopback.
type testServer struct {
	*app.App
	t       testing.TB
	dir     string
	address string
	log     *logBuffer
}

// at returns the same server, to be reached at another of its ports.
func (s *testServer) at(address string) *testServer {
	other := *s
	other.address = address
	return &other
}

func (s *testServer) worlds() app.Game {
	return s.Games[slices.IndexFunc(s.Games, func(game app.Game) bool { return game.Name == "worlds" })]
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) linesWith(part string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	lines := slices.Collect(strings.Lines(b.text.String()))
	return slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, part) })
}

// serve starts with registration open and no greeting, unless flags say otherwise.
func serve(t testing.TB, flags ...string) *testServer {
	t.Helper()
	s, err := start(t, t.TempDir(), flags...)
	check(t, err)
	return s
}

func start(t testing.TB, dir string, flags ...string) (*testServer, error) {
	s := &testServer{App: app.New(), t: t, dir: dir, log: new(logBuffer)}
	s.AccountOptions.WeakHashes = true
	set := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	s.Flags(set)
	usual := []string{"--random-ports", "--open-registration", "--worlds-greeting=", "--worlds-move-period=1ms"}
	check(t, set.Parse(append(usual, flags...)))
	t.Cleanup(func() {
		s.stop()
		if lines := append(s.log.linesWith("level=ERROR"), s.log.linesWith(password)...); len(lines) > 0 {
			t.Errorf("the log has errors or a password: %q", lines)
		}
	})
	err := s.Start(t.Context(), dir, []string{"worlds"}, slog.New(slog.NewTextHandler(s.log, nil)))
	if err == nil {
		s.address = s.worlds().Endpoints()[0].Address.String()
	}
	return s, err
}

func (s *testServer) stop() { check(s.t, s.Close(s.t.Context())) }

func (s *testServer) addAccount(name string, admin bool) {
	_, err := s.Accounts.Add(s.t.Context(), account.Operator, name, password, admin)
	check(s.t, err)
}

// awaitLog returns the lines that have part in them, once there is one.
func (s *testServer) awaitLog(part string) []string {
	s.t.Helper()
	testutil.Eventually(s.t, "the log says "+part, func() bool { return len(s.log.linesWith(part)) > 0 })
	return s.log.linesWith(part)
}

// A client reads only when it is asked to, and at the end of its test. Each frame
// passes through its checker.
type client struct {
	*checker
	t      testing.TB
	socket net.Conn
	in     *bufio.Reader
	heard  []string // since the last expect
	frames int
	last   wire.Message
}

func (s *testServer) dial(name string) *client {
	socket, err := net.Dial("tcp", s.address)
	check(s.t, err)
	c := &client{checker: newChecker(name), t: s.t, socket: socket, in: bufio.NewReader(socket)}
	s.t.Cleanup(c.hangUp)
	return c
}

// attempt logs in as the original client does, with properties of its own added
// or in the place of the usual ones.
func (s *testServer) attempt(name string, extra with) (*client, *worlds.SessInit) {
	s.t.Helper()
	c := s.dial(name)
	c.askServer()
	all := with{worlds.SessionIDProtocol: "24", worlds.SessionIDUsername: name, worlds.SessionIDPassword: password}
	if _, registering := extra[worlds.SessionIDSerial]; !registering {
		all[worlds.SessionIDLogOnOff] = "1"
	}
	maps.Copy(all, extra)
	request := &worlds.SessInit{ObjID: self}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		request.Add(id, all[id])
	}
	c.send(request)
	return c, next[*worlds.SessInit](c)
}

type with = map[worlds.SessionID]string

func (s *testServer) loginWith(name string, extra with) *client {
	s.t.Helper()
	c, reply := s.attempt(name, extra)
	equal(s.t, codeIn(reply), worlds.ErrorCodeOK)
	return c
}

func (s *testServer) login(name string) *client {
	s.t.Helper()
	return s.loginWith(name, nil)
}

// refuses wants a login to be answered with that code alone, and then with the lines given.
func (s *testServer) refuses(name string, extra with, want worlds.ErrorCode, lines ...string) {
	s.t.Helper()
	c, reply := s.attempt(name, extra)
	equal(s.t, codeIn(reply), want)
	equal(s.t, len(reply.Properties), 1)
	c.expectEnd(lines...)
}

// gather has users enter a room, and forget how they met.
func (s *testServer) gather(room string, names ...string) (clients []*client) {
	for _, name := range names {
		clients = append(clients, s.login(name))
		clients[len(clients)-1].enter(room, worlds.Place{})
	}
	for _, c := range clients {
		c.drain()
	}
	return clients
}

func (c *client) send(messages ...wire.Message) {
	c.t.Helper()
	var frames []byte
	for _, m := range messages {
		var err error
		frames, err = m.Append(frames, wire.Context{From: wire.Client})
		check(c.t, err)
	}
	_, err := c.socket.Write(frames)
	check(c.t, err)
}

// do sends, and waits until the server has done it all.
func (c *client) do(messages ...wire.Message) {
	c.t.Helper()
	c.send(messages...)
	c.askServer()
}

// read takes in one frame, and reports whether there was one.
func (c *client) read() bool {
	c.t.Helper()
	_ = c.socket.SetReadDeadline(time.Now().Add(testutil.Timeout))
	length, err := c.in.Peek(1)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatalf("%s waited in vain, having heard %q", c.name, c.heard)
	} else if err != nil {
		return false
	}
	frame := make([]byte, length[0])
	if _, err := io.ReadFull(c.in, frame); err != nil {
		return false
	}
	packets, err := c.take(frame)
	if err != nil {
		c.t.Fatalf("%s was sent %x, which breaks the client: %v", c.name, frame, err)
	}
	c.frames++
	for _, c.last = range packets {
		c.heard = append(c.heard, c.describe(c.last))
	}
	return true
}

// hear reads until there are that many packets, or to the end.
func (c *client) hear(count int) {
	c.t.Helper()
	for open := true; open && len(c.heard) < count; {
		open = c.read()
	}
}

// until reads to the packet that a request waits for, and leaves that out of what was heard.
func (c *client) until(found func(wire.Message) bool) {
	c.t.Helper()
	for {
		if !c.read() {
			c.t.Fatalf("%s was disconnected, having heard %q", c.name, c.heard)
		}
		if found(c.last) {
			c.heard, c.frames = c.heard[:len(c.heard)-1], c.frames-1
			return
		}
	}
}

func next[M wire.Message](c *client) (m M) {
	c.t.Helper()
	c.until(func(last wire.Message) (ok bool) {
		m, ok = last.(M)
		return ok
	})
	return m
}

// askServer returns the server's own properties. The answer comes after all that was queued before.
func (c *client) askServer(ids ...worlds.PropertyID) values {
	c.t.Helper()
	delete(c.state, "")
	c.send(&worlds.PropReq{ObjID: theServer, IDs: ids})
	c.until(func(wire.Message) bool { return len(c.state[""]) > 0 })
	return c.state[""]
}

// drain returns all that the server has queued for the client so far.
func (c *client) drain() (heard []string) {
	c.t.Helper()
	c.askServer()
	heard, c.heard, c.frames = c.heard, nil, 0
	return heard
}

// expect waits for as many packets as it is given, and allows no others.
func (c *client) expect(want ...string) {
	c.t.Helper()
	c.hear(len(want))
	if got := c.drain(); !slices.Equal(got, want) {
		c.t.Fatalf("%s heard %q\nwant %q", c.name, got, want)
	}
}

// expectEnd is expect for the last packets before the server hangs up.
func (c *client) expectEnd(want ...string) {
	c.t.Helper()
	c.hear(math.MaxInt)
	_ = c.socket.Close()
	if !slices.Equal(c.heard, want) {
		c.t.Fatalf("%s heard %q\nwant %q", c.name, c.heard, want)
	}
}

// hangUp returns once the server has let the user go.
func (c *client) hangUp() {
	_ = c.socket.(*net.TCPConn).CloseWrite()
	if !c.t.Failed() {
		c.hear(math.MaxInt)
	}
	_ = c.socket.Close()
}

func (c *client) number(room string) worlds.Room {
	c.t.Helper()
	c.send(&worlds.RoomIDRq{ObjID: self, RoomName: room})
	reply := next[*worlds.RoomID](c)
	equal(c.t, reply.RoomName, room)
	return reply.Room
}

func (c *client) watch(room string) worlds.Room {
	c.t.Helper()
	number := c.number(room)
	c.do(&worlds.Subscrib{ObjID: self, Room: number, Distance: -100})
	return number
}

func (c *client) enter(room string, place worlds.Place) worlds.Room {
	c.t.Helper()
	number := c.watch(room)
	c.do(&worlds.Teleport{ObjID: self, Room: number, Entry: 1, Place: place})
	return number
}

// sees waits until exactly those users are shown.
func (c *client) sees(names ...string) {
	c.t.Helper()
	slices.Sort(names)
	testutil.Eventually(c.t, c.name+" sees "+strings.Join(names, ", "), func() bool {
		c.drain()
		return slices.Equal(slices.Sorted(maps.Keys(c.drones)), names)
	})
}

func move(x, y, z, direction int16) wire.Message {
	return &worlds.LongLoc{ObjID: self, Place: worlds.Place{X: x, Y: y, Z: z, Direction: direction}}
}

func say(text string) wire.Message { return &worlds.Text{ObjID: self, Text: text} }

func whisper(to, text string) wire.Message { return &worlds.Whisper{ObjID: named(to), Text: text} }

func buddy(name string, action worlds.BuddyAction) wire.Message {
	return &worlds.BuddyListUpdate{ObjID: self, Name: name, Action: action}
}

func set(about worlds.ObjID, list ...worlds.Property) wire.Message {
	return &worlds.PropSet{ObjID: about, Properties: list}
}

func own(id worlds.PropertyID, value string) worlds.Property {
	return worlds.Property{ID: id, Flags: worlds.PropertyFlagsAutoUpdate, Access: worlds.PropertyAccessPossess,
		Value: value}
}

// shared has the flags with which the original client sets a room's state.
func shared(id worlds.PropertyID, data string) worlds.Property {
	return worlds.Property{ID: id, Flags: 0xd0, Data: []byte(data)}
}
