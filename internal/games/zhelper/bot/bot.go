// Package bot plays ZHelper: it fills in a board, one mark a second.
package bot

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	client "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// Script puts all the bots that share an address on one board.
var Script = bot.Script{
	DefaultCount:     3,
	DefaultGroupSize: zhelper.MaxPlayers,
	NewFleet:         func() bot.Fleet { return new(fleet) },
}

const markPeriod = time.Second

var (
	markEcho = bot.Event{Name: "mark_echo", Missing: bot.LostMark}
	markSeen = bot.Event{Name: "mark_seen", Missing: bot.LostMark}
	fullSync = bot.Event{Name: "sync", Missing: bot.NoAnswer}
)

// wholeBoard is the key of a sync.
const wholeBoard = "the whole board"

// colors are in GameMaker's order: blue, green, red.
var colors = [zhelper.MaxPlayers]zhelper.Color{
	0x4040e0, 0xe09030, 0x50c040, 0x30d0f0, 0xd050c0, 0xd0d040, 0x3090f0, 0xc0c0c0,
}

type fleet struct{ board bot.Audience }

type player struct {
	*client.Client
	*bot.Bot
	audience *bot.Audience

	cells    []cell // this slot's share, in the order in which they are marked
	marks    int
	own      map[cell]uint8 // what the bot has put there
	checking atomic.Bool
}

func (f *fleet) Join(ctx context.Context, b *bot.Bot) (bot.Player, error) {
	p := &player{Bot: b, audience: &f.board, own: make(map[cell]uint8)}
	var err error
	p.Client, err = client.Dial(ctx, b.Address, client.Config{
		Name: b.Name, Color: colors[b.Number%len(colors)], Dialer: b.Dialer, OnMessage: p.receive, OnChange: p.changed,
	})
	if err != nil {
		return nil, err
	}
	p.cells = shareOf(p.Slot())
	return p, nil
}

func (p *player) Settle(context.Context) error {
	p.Enter(p.audience)
	return nil
}

// Act never changes what someone else has marked. On such a cell it sends the same mark again.
func (p *player) Act(_ context.Context, due time.Time) (time.Time, error) {
	c := p.cells[p.marks%len(p.cells)]
	board := p.Board()
	m := mark{c, c.on(&board)}
	if m.icon == 0 || m.icon == p.own[c] {
		m.icon = 1 + rand.N(c.lastIcon())
		p.own[c] = m.icon
	}
	p.ExpectInAll(p.audience, markEcho, markSeen, m, due)
	if err := p.Send(m.packet()); err != nil {
		return due, err
	}

	const marksInOnePlace = 5
	p.marks++
	if p.marks%marksInOnePlace != 1 {
		return due.Add(markPeriod), nil
	}
	p.Sent()
	return due.Add(markPeriod), p.SetLocation(c.location())
}

// Check asks for the whole board, which must change nothing in the bot's copy.
func (p *player) Check(context.Context) error {
	p.checking.Store(true)
	p.Expect(fullSync, wholeBoard, time.Now())
	return p.Send(zhelper.NewSyncRequest())
}

func (p *player) receive(_ *client.Client, m wire.Message) {
	p.Received()
	if _, last := m.(*zhelper.SyncAutoLevels); last {
		p.Got(wholeBoard)
	} else if mark, ok := markIn(m); ok {
		p.Got(mark)
	}
}

func (p *player) changed(_ *client.Client, change zhelper.Packet) {
	switch change.(type) {
	case *zhelper.SyncSummary, *zhelper.SyncOverworldIcons, *zhelper.SyncOverworldMarkers, *zhelper.SyncDungeonIcons,
		*zhelper.SyncDungeonMarkers, *zhelper.SyncDungeonDoors, *zhelper.SyncClassicIcons, *zhelper.SyncClassicMarkers:
		if p.checking.Swap(false) {
			p.Fault(bot.DifferentBoard, "its copy of the board differs from the server's %s", change.WireInfo().Name)
		}
	}
}
