package world

import (
	"encoding/json"
	"log/slog"
	"maps"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

const (
	local     = "127.0.0.1"
	updateGap = 33 * time.Millisecond
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type testBoard struct {
	*Board
	t     *testing.T
	clock *sched.ManualClock
}

func newTestBoard(t *testing.T) *testBoard {
	clock := sched.NewManualClock()
	return &testBoard{t: t, clock: clock, Board: New(Config{
		Sched:   sched.Config{Clock: clock, Log: slog.New(slog.DiscardHandler)},
		IsLocal: netip.Addr.IsLoopback, UpdateGap: updateGap, PositionPeriod: time.Second / 2, PingPeriod: 5 * time.Second,
	})}
}

// restart stores the board and loads it again, with nobody on it.
func (b *testBoard) restart() {
	b.t.Helper()
	loaded, err := Load(b.Record(), b.config)
	check(b.t, err)
	b.Close()
	b.Board = loaded
}

func (b *testBoard) importFile(text string) {
	b.t.Helper()
	c, err := ParseFile(strings.NewReader(text))
	check(b.t, err)
	b.Import(c, Person{})
}

// A tracker stands in for ZHelper, and applies all that it is sent to its copy of the board.
type tracker struct {
	*Client
	t        *testing.T
	copy     zhelper.Board
	received []wire.Message
	slot     int
	closed   error
}

func (c *tracker) Close(reason error) { c.closed = reason }

func (c *tracker) SendLatest(_ any, packet []byte) bool {
	m, err := zhelper.Decode(packet, wire.Context{From: wire.Server})
	check(c.t, err)
	check(c.t, c.copy.Apply(m))
	c.received = append(c.received, m)
	if response, ok := m.(*zhelper.HandshakeResponse); ok {
		c.slot = int(response.Slot)
	}
	return false
}

// dial sends a handshake from an address.
func (b *testBoard) dial(name, address string) (*tracker, error) {
	c := &tracker{t: b.t, slot: zhelper.Nobody}
	c.Client = b.ConnectZHelper(c, netip.MustParseAddr(address))
	err := c.Handshake(zhelper.Player{Name: name})
	check(b.t, c.Handle(zhelper.NewSyncRequest()))
	return c, err
}

func (b *testBoard) zhelper(name string) *tracker {
	b.t.Helper()
	c, err := b.dial(name, local)
	check(b.t, err)
	return c
}

// A tab stands in for a page or a follower, and keeps the latest of each kind of news.
type tab struct {
	*Client
	t     *testing.T
	cells cellValues
	news  News
	run   int64
}

func (p *tab) SendLatest(_ any, text []byte) bool {
	var n News
	check(p.t, json.Unmarshal(text[1:], &n))
	if n.Board != nil {
		p.cells, p.run = n.Board.Cells, n.Board.Run
	}
	for name, v := range n.Cells {
		p.cells[name] = v
		if v == (value{}) {
			delete(p.cells, name)
		}
	}
	if n.Seat != nil {
		p.news.Seat = nil
	}
	if n.Answer != nil {
		p.news.Answer = nil
	}
	check(p.t, json.Unmarshal(text[1:], &p.news))
	return false
}

func (b *testBoard) open(address string, editable bool) *tab {
	p := &tab{t: b.t}
	p.Client = b.ConnectPage(p, netip.MustParseAddr(address), Welcome{Editable: editable})
	return p
}

// join returns the refusal, if there is one.
func (p *tab) join(name string) string {
	check(p.t, p.Request(Request{Join: &Join{Name: name}}))
	return p.news.Seat.Refusal
}

func (b *testBoard) play(name string) *tab {
	b.t.Helper()
	p := b.open(local, true)
	if refusal := p.join(name); refusal != "" {
		b.t.Fatalf("%s cannot join: %s", name, refusal)
	}
	return p
}

func (p *tab) slot() int { return p.news.Seat.Slot }

// own returns the cell that the player's progress has under this name.
func (p *tab) own(name cell) cell { return name.inSlot(p.slot()) }

func (p *tab) mark(name cell, v value) {
	p.t.Helper()
	check(p.t, p.Request(Request{Mark: &Mark{Run: p.run, Cell: name, Value: v}}))
	if refusal := p.news.Answer.Refusal; refusal != "" {
		p.t.Fatalf("%s: %s", name, refusal)
	}
}

var one = value{number: 1}

// progressOf has every kind of progress, and differs from name to name.
func progressOf(name string) cellValues {
	return cellValues{
		"box/3": {text: "have"}, "box_time/3": {number: 8000}, "triforce/1": one, "triforce_time/1": one,
		"note/12": {text: "by " + name}, "note_time/12": one, "visited/2/59": one,
		"screen_marker/52": one, "room_marker/8/63": one, "classic_marker/3/127": one,
	}
}

func (p *tab) makeProgress() *tab {
	p.t.Helper()
	for name, v := range progressOf(p.news.Seat.Name) {
		p.mark(p.own(name), v)
	}
	return p
}

// wantProgress checks what the page shows in its player's slot.
func (p *tab) wantProgress(want cellValues) {
	p.t.Helper()
	got := cellValues{}
	for name, v := range p.cells {
		if !name.isProgress() {
			continue
		}
		if own, slot := name.withoutSlot(); slot == p.slot() {
			got[own] = v
		}
	}
	if !maps.Equal(got, want) {
		p.t.Errorf("%s has %v, want %v", p.news.Seat.Name, got, want)
	}
}
