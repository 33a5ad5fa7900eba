package world_test

import (
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

const hall, yard = "Town#Hall", "Town#Yard"

var (
	self     = worlds.ObjID{Short: worlds.SelfID}
	roomPort = netip.MustParseAddrPort("192.0.2.7:6651")
)

// A testWorld has a clock that stands still until the test advances it.
type testWorld struct {
	*world.World
	t        testing.TB
	clock    *sched.ManualClock
	accounts []string // each one's id is its place here, plus one
}

func newWorld(t testing.TB, change func(*world.Options), saved ...world.Value) *testWorld {
	options := world.DefaultOptions()
	options.Greeting = ""
	if change != nil {
		change(&options)
	}
	clock := sched.NewManualClock()
	timing := sched.Config{Clock: clock, Seed: 1, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	return &testWorld{World: world.New(options, timing, saved), t: t, clock: clock}
}

// account returns the account of that name. The one named Root is an admin.
func (w *testWorld) account(name string) world.Account {
	if !slices.Contains(w.accounts, name) {
		w.accounts = append(w.accounts, name)
	}
	return world.Account{ID: int64(slices.Index(w.accounts, name) + 1), Name: name, Admin: name == "Root"}
}

// A client keeps what the world does to it.
type client struct {
	*world.Session
	t       testing.TB
	account world.Account
	writes  [][]byte
	closed  error
	audits  []string
}

func (c *client) SendSoon(packet []byte) { c.Send(packet) }
func (c *client) Send(packet []byte)     { c.writes = append(c.writes, slices.Clone(packet)) }
func (c *client) Close(reason error)     { c.closed = reason }
func (c *client) Account() world.Account { return c.account }

func (c *client) Audit(action, target, detail string) {
	c.audits = append(c.audits, action+"|"+target+"|"+detail)
}

func (w *testWorld) join(name string) *client { return w.joinWith(world.Login{Name: name}) }

func (w *testWorld) joinWith(login world.Login) *client {
	c := &client{t: w.t, account: w.account(login.Name)}
	login.MaxInView = world.Unlimited
	c.Session = w.Join(c, login)
	return c
}

func (c *client) do(requests ...wire.Message) {
	c.t.Helper()
	for _, m := range requests {
		if _, err := c.Handle(m); err != nil {
			c.t.Fatal(err)
		}
	}
}

// frames returns what was sent since the last call.
func (c *client) frames() (frames []wire.Message) {
	c.t.Helper()
	for b := slices.Concat(c.writes...); len(b) > 0; b = b[b[0]:] {
		m, err := worlds.Decode(b[:b[0]], wire.Context{From: wire.Server})
		if err != nil {
			c.t.Fatal(err)
		}
		frames = append(frames, m)
	}
	c.writes = nil
	return frames
}

// expect checks all that was sent since the last call.
func (c *client) expect(want ...string) {
	c.t.Helper()
	var got []string
	for _, m := range c.frames() {
		got = append(got, describe(m))
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("%s was sent %q\nwant %q", c.account.Name, got, want)
	}
}

func describe(m wire.Message) string {
	switch m := m.(type) {
	case *worlds.Text:
		return m.Sender.Name + "> " + m.Text
	case *worlds.ShortLoc:
		return fmt.Sprint("ShortLoc ", m.Dx)
	case *worlds.PropUpd:
		text := "PropUpd"
		for _, p := range m.Properties {
			text += fmt.Sprintf(" %d=%s", p.ID, p.Value)
		}
		return text
	}
	return m.WireInfo().Name
}

// enterHall puts the client in the hall, and forgets what it is sent on the way.
func (c *client) enterHall() *client {
	c.t.Helper()
	c.frames()
	c.do(&worlds.RoomIDRq{ObjID: self, RoomName: hall})
	var room worlds.Room
	switch answer := c.frames()[0].(type) {
	case *worlds.RoomID:
		room = answer.Room
	case *worlds.RedirID:
		room = answer.Room
	}
	c.do(&worlds.Subscrib{ObjID: self, Room: room}, &worlds.Teleport{ObjID: self, Room: room, Entry: 1})
	c.frames()
	return c
}

// gather puts users in the hall, lets it grow quiet, and forgets how they met.
func (w *testWorld) gather(names ...string) (clients []*client) {
	for _, name := range names {
		clients = append(clients, w.join(name).enterHall())
	}
	w.clock.Advance(time.Minute)
	for _, c := range clients {
		c.frames()
	}
	return clients
}

func moveTo(x int16) wire.Message { return &worlds.LongLoc{ObjID: self, Place: worlds.Place{X: x}} }

func toWorld(text string) wire.Message {
	return &worlds.Whisper{ObjID: worlds.ObjID{Name: "World"}, Text: text}
}
