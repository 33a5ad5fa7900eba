package server

import (
	"sync"
	"sync/atomic"

	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// A player is whoever holds a slot, as a board sees it. No method may wait.
type player interface {
	// SendLatest queues a packet, and reports whether that took an unsent one
	// with the same key out of the queue. A nil key is the same as no other.
	SendLatest(key any, packet []byte) (replaced bool)
	// Close tells the player to leave.
	Close(reason error)
}

// A board holds the rules of one shared board, and knows no socket and no disk.
//
// Each action holds mu from its first check to its last packet. That gives all
// players one order of events, and makes a sync a true snapshot. Nothing waits
// under mu, since sending only queues.
type board struct {
	unsaved atomic.Bool

	mu      sync.Mutex
	state   contents
	players [zhelper.MaxPlayers]player // nil in a free slot
	locked  bool                       // against names that hold no slot
	// game counts the replacements of state, so that a mark made offline does not
	// land on another run's board.
	game int64

	// These are for pages, and are not saved.
	pages          []*page
	feed           []change
	previous       *contents // what the last replacement did away with
	lastColors     [zhelper.MaxPlayers]zhelper.Color
	shownLocations [zhelper.MaxPlayers]zhelper.Location
}

// contents is a board as a value. All of it is saved, but for the Board's
// Players and Locations.
type contents struct {
	zhelper.Board
	// entrances completes each key whose first part is in AutoPalettes. It is not
	// DungeonStarts, which players can move.
	entrances [zhelper.Dungeons]uint8
	// lastNames says who last held each slot, and so whose its markers are.
	lastNames [zhelper.MaxPlayers]string
	extras    extras
}

func emptyContents() contents { return contents{Board: zhelper.NewBoard()} }

func newBoard(c contents) *board { return &board{state: c, shownLocations: c.Locations} }

func (b *board) snapshot() contents {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state
}

// handle acts on a message from p, and ignores one who holds no slot. It reports
// whether that made any queue longer by an update. An error means that a value
// was out of range, and changed nothing.
func (b *board) handle(p player, m zhelper.Packet) (queued bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	slot, seated := b.slotOf(p)
	if !seated {
		return false, nil
	}
	switch m := m.(type) {
	case *zhelper.SyncRequest:
		for _, packet := range b.state.Sync() {
			send(p, packet)
		}
	case *zhelper.SetPlayerLocation:
		b.state.Locations[slot] = m.Location.Normalized()
	case *zhelper.SetAutoLevel:
		return false, b.setAutoLevel(p, m)
	case *zhelper.DungeonMapRequest:
		return false, b.answerMapRequest(p, m)
	default:
		return b.relay(slot, m)
	}
	return false, nil
}

// relay applies an update and sends it to everyone, even if it changes nothing.
// The sender gets it too (unconfirmed): otherwise two players who set one cell
// at the same time would each end with the other's value.
func (b *board) relay(slot int, update zhelper.Packet) (queued bool, err error) {
	name, number := markOf(update)
	if name == "" {
		return false, nil
	}
	was, now := b.state.valueOf(name), value{number: number}
	if err := b.apply(update); err != nil {
		return false, err
	}
	update.SetSender(int8(slot))
	queued = b.broadcast(name, update)
	if was != now && b.showChange(slot, change{Cell: name, Value: now, Was: was}, map[cell]value{name: now}) {
		queued = true
	}
	return queued, nil
}

func (b *board) setAutoLevel(p player, m *zhelper.SetAutoLevel) error {
	err := b.apply(m)
	levels := zhelper.NewSyncAutoLevels()
	levels.Levels = b.state.AutoLevels
	if err != nil {
		p.SendLatest(latestLevels, encode(levels))
	} else {
		b.broadcast(latestLevels, levels)
		level := cellAt("auto_level", m.Map)
		b.showCells(level, level)
	}
	return err
}

func (b *board) apply(m zhelper.Packet) error {
	if err := b.state.Apply(m); err != nil {
		return err
	}
	b.unsaved.Store(true)
	return nil
}

// reset empties the board. Its players and its settings stay.
func (b *board) reset(by person) {
	b.mu.Lock()
	defer b.mu.Unlock()
	empty := emptyContents()
	empty.lastNames, empty.extras = b.state.lastNames, b.state.extras.settings()
	b.adopt(empty, "reset", by)
	b.broadcast(nil, zhelper.NewReset())
	b.tellPlayers()
}

// replace takes on other contents, and tells of them by a sync: an update must
// come from a player.
func (b *board) replace(c contents, event string, by person) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.adopt(c, event, by)
	for _, packet := range b.state.Sync() {
		b.broadcast(nil, packet)
	}
}

func (b *board) adopt(c contents, event string, by person) {
	c.Players, c.Locations = b.state.Players, b.state.Locations
	b.previous, b.state = new(b.state), c
	for slot, p := range b.players {
		if p != nil {
			b.remember(slot)
		}
	}
	b.game++
	b.unsaved.Store(true)
	b.feed = nil
	b.record(change{Event: event, By: by})
	b.show(latestBoard, news{Board: b.whole(), Players: b.people()})
}

func (b *board) superseded() *contents {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.previous
}

func (b *board) tellPositions() {
	b.mu.Lock()
	defer b.mu.Unlock()
	positions := zhelper.NewPlayerPositions()
	positions.Locations = b.state.Locations
	b.broadcast(latestPositions, positions)
	if b.shownLocations != b.state.Locations {
		b.shownLocations = b.state.Locations
		b.show(latestPositions, news{Locations: b.locations()})
	}
}

func (b *board) ping() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.broadcast(nil, zhelper.NewPing())
}

// broadcast encodes m once, and reports whether it made any queue longer.
func (b *board) broadcast(key any, m zhelper.Packet) (queued bool) {
	packet := encode(m)
	for _, p := range b.players {
		if p != nil && !p.SendLatest(key, packet) {
			queued = true
		}
	}
	return queued
}

func send(p player, m zhelper.Packet) { p.SendLatest(nil, encode(m)) }

// encode can fail only on a name, and those are cleaned as they come in.
func encode(m zhelper.Packet) []byte {
	packet, err := m.Append(nil, wire.Context{From: wire.Server})
	if err != nil {
		panic(err)
	}
	return packet
}
