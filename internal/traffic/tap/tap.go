// Package tap shows what passes over the sockets of a server or a proxy to its watchers:
// a recording, a printer or an inspector. Without a watcher it costs next to nothing. A
// slow watcher loses traffic and is told so; it never holds up a socket.
package tap

import (
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/wire"
)

// A Tap joins sockets to watchers. The zero Tap is ready, and is safe for
// concurrent use.
type Tap struct {
	changing sync.Mutex
	watchers atomic.Pointer[[]*Watcher] // never changed in place

	datagramsTold atomic.Bool
}

// A Flow names a connection.
type Flow struct {
	Protocol       string
	UDP            bool
	Client, Server netip.AddrPort
}

// Watch returns a new watcher, which sees all that passes until it is closed.
func (t *Tap) Watch() *Watcher {
	w := newWatcher(t)
	t.change(func(watchers []*Watcher) []*Watcher { return append(watchers, w) })
	return w
}

func (t *Tap) change(edit func([]*Watcher) []*Watcher) {
	t.changing.Lock()
	defer t.changing.Unlock()
	edited := edit(slices.Clone(t.watching()))
	t.watchers.Store(&edited)
}

func (t *Tap) watching() []*Watcher {
	if watchers := t.watchers.Load(); watchers != nil {
		return *watchers
	}
	return nil
}

// show gives all watchers the same time, so that a recording agrees with what was printed.
func show(watchers []*Watcher, e Event, s *stream) {
	e.Time = time.Now()
	for _, w := range watchers {
		w.add(e, s)
	}
}

// keptOpening is how much of what a TCP client sends first is kept for watchers who
// come later. It has what the rest depends on: a cipher's seed, and a version.
const keptOpening = 512

// A stream counts the bytes that a TCP connection has carried. Each side's bytes come
// from one goroutine.
type stream struct {
	tap    *Tap
	flow   Flow
	passed [2]atomic.Int64 // by side

	opening struct {
		sync.Mutex
		bytes []byte
	}
}

// Index returns the place of a side in an array that has the client first, such as [Event.Passed].
func Index(from wire.Side) int { return int(from - wire.Client) }

func (s *stream) pass(from wire.Side, data []byte, told bool) {
	if len(data) == 0 {
		return
	}
	passed := &s.passed[Index(from)]
	offset := passed.Load()
	if watchers := s.tap.watching(); len(watchers) > 0 {
		show(watchers, Event{Flow: s.flow, From: from, Offset: offset, Data: data, Told: told}, s)
	}
	if from == wire.Client && offset < keptOpening {
		s.opening.Lock()
		s.opening.bytes = append(s.opening.bytes, data[:min(keptOpening-int(offset), len(data))]...)
		s.opening.Unlock()
	}
	passed.Add(int64(len(data)))
}

// past returns the event that tells a late watcher about the bytes so far.
func (s *stream) past() Event {
	e := Event{Flow: s.flow, From: wire.Client, Past: true, Passed: [2]int64{s.passed[0].Load(), s.passed[1].Load()}}
	s.opening.Lock()
	defer s.opening.Unlock()
	e.Data = s.opening.bytes[:min(e.Passed[0], keptOpening)]
	return e
}
