// Package world has the rules of a shared ZHelper board: its cells, its players and who
// may join them. It knows no socket, no database and no clock but the one it is given.
package world

import (
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// Config is what a [Board] runs on.
type Config struct {
	Sched sched.Config
	// IsLocal picks the addresses of the server's own machine, which need no admission.
	IsLocal func(netip.Addr) bool
	// UpdateGap is the time between two updates that a ZHelper client's queue can keep up with.
	UpdateGap      time.Duration
	PositionPeriod time.Duration
	PingPeriod     time.Duration
}

// A Board is one shared board. It is safe for concurrent use.
//
// Each action holds mu from its first check to its last message. That gives all players
// one order of events, and makes a sync a true snapshot. Nothing waits under mu, since
// sending only queues.
type Board struct {
	config Config

	mu    sync.Mutex
	sched *sched.Scheduler

	// These are saved.
	state  Contents
	access access
	// run counts the replacements of state, so that a mark that was made offline does not
	// land on another run's board.
	run int64
	// latestMap is the dungeon map that was marked last, which overlays show.
	latestMap uint8
	unsaved   bool

	pages    []*Client
	waiting  []*waiter
	refused  map[netip.Addr]time.Time // until when each address may not ask again
	feed     []change
	previous *Contents // what the last replacement did away with
	pace     pace

	nextPlayerID, nextWaiterID int
	shownLocations             [zhelper.MaxPlayers]zhelper.Location
	// These run only while somebody plays.
	positionTimer, pingTimer *sched.Timer
}

// New returns an empty board.
func New(config Config) *Board {
	b := &Board{
		config:    config,
		state:     emptyContents(),
		latestMap: zhelper.None,
		refused:   make(map[netip.Addr]time.Time),
		pace:      pace{gap: config.UpdateGap},
	}
	b.sched = sched.New(&b.mu, config.Sched)
	b.shownLocations = b.state.Locations
	return b
}

// Close stops the board's timers. Its clients are the server's to close.
func (b *Board) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sched.Close()
}

// updateTimers lets a board on which nobody plays cost nothing.
func (b *Board) updateTimers() {
	switch playing := slices.ContainsFunc(b.state.players, (*player).present); {
	case !playing:
		b.positionTimer.Stop()
		b.pingTimer.Stop()
	case !b.pingTimer.Pending():
		b.positionTimer = b.sched.Every(b.config.PositionPeriod, b.sendPositions)
		b.pingTimer = b.sched.Every(b.config.PingPeriod, func() { b.broadcast(nil, zhelper.NewPing()) })
	}
}
