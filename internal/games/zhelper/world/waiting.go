package world

import (
	"errors"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

const (
	// waitTime is how long a ZHelper client may wait to be admitted, and how long a refusal holds.
	waitTime = 10 * time.Minute
	// Past maxWaiting, the client that has waited longest goes.
	maxWaiting           = 32
	maxWaitingPerAddress = zhelper.MaxPlayers
)

// ErrWaiting says that a ZHelper client has not joined yet. It joins when it is admitted.
var ErrWaiting = errors.New("its address has not been admitted")

var (
	errNotAdmitted    = errors.New("nobody admitted it")
	errRefused        = errors.New("its address was refused")
	errTooManyWaiting = errors.New("too many clients wait to be admitted")
)

// A Waiter is a ZHelper client that asks to be admitted.
type Waiter struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	// Address is kept from pages, which may be on a stream.
	Address netip.Addr `json:"-"`
}

type waiter struct {
	Waiter
	client  *Client
	color   zhelper.Color
	timeout *sched.Timer
}

// wait puts a client on the list, or changes the name under which it is there.
func (b *Board) wait(c *Client, name string, color zhelper.Color) error {
	if b.sched.Now().Before(b.refused[c.address]) {
		return errRefused
	}
	if err := b.checkLock(name, c.address); err != nil {
		return err
	}
	var own *waiter
	fromAddress := 0
	for _, w := range b.waiting {
		if w.client == c {
			own = w
		} else if w.Address == c.address {
			fromAddress++
		}
	}
	if own == nil {
		if fromAddress >= maxWaitingPerAddress {
			return errTooManyWaiting
		}
		own = b.addWaiter(c)
	}
	own.Name, own.color = name, color
	b.showWaiting()
	return ErrWaiting
}

func (b *Board) addWaiter(c *Client) *waiter {
	if len(b.waiting) == maxWaiting {
		b.turnAway(b.waiting[0].client, errTooManyWaiting)
	}
	b.nextWaiterID++
	w := &waiter{Waiter: Waiter{ID: b.nextWaiterID, Address: c.address}, client: c}
	w.timeout = b.sched.After(waitTime, func() { b.turnAway(c, errNotAdmitted) })
	b.waiting = append(b.waiting, w)
	return w
}

// stopWaiting takes a client off the list, if it is there.
func (b *Board) stopWaiting(c *Client) {
	if i := slices.IndexFunc(b.waiting, func(w *waiter) bool { return w.client == c }); i >= 0 {
		b.waiting[i].timeout.Stop()
		b.waiting = slices.Delete(b.waiting, i, i+1)
		b.showWaiting()
	}
}

// letIn has the chosen clients join, as far as the board has room.
func (b *Board) letIn(chosen func(*waiter) bool) {
	for _, w := range slices.Clone(b.waiting) {
		if !chosen(w) {
			continue
		}
		b.stopWaiting(w.client)
		if err := b.join(w.client, w.Name, &w.color); err != nil {
			b.turnAway(w.client, err)
		}
	}
}

// Refuse turns away the clients that wait at an address, and for a while those that follow.
func (b *Board) Refuse(address netip.Addr) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refuse(canonical(address))
}

func (b *Board) refuse(address netip.Addr) {
	now := b.sched.Now()
	maps.DeleteFunc(b.refused, func(_ netip.Addr, until time.Time) bool { return until.Before(now) })
	b.refused[address] = now.Add(waitTime)
	for _, w := range slices.Clone(b.waiting) {
		if w.Address == address {
			b.turnAway(w.client, errRefused)
		}
	}
}

// decide acts on a player's answer to a client that waits. One that has gone needs none.
func (b *Board) decide(d Decision) {
	i := slices.IndexFunc(b.waiting, func(w *waiter) bool { return w.ID == d.ID })
	switch {
	case i < 0:
	case d.Admit:
		b.admit(b.waiting[i].Address)
	default:
		b.refuse(b.waiting[i].Address)
	}
}

// Waiting returns the clients that ask to be admitted, in the order in which they came.
func (b *Board) Waiting() []Waiter {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.waitingNews().Waiting
}

func (b *Board) waitingNews() News {
	waiting := make([]Waiter, len(b.waiting))
	for i, w := range b.waiting {
		waiting[i] = w.Waiter
	}
	return News{Waiting: waiting}
}

// showWaiting tells only players, since a stranger's choice of name does not belong on an overlay.
func (b *Board) showWaiting() {
	news := b.waitingNews()
	for c := range b.clients {
		if c.kind == editorClient {
			c.tell(latestWaiting, news)
		}
	}
}
