package tap

import (
	"slices"
	"sync"
	"time"

	"github.com/retrowire/retrowire/wire"
)

// An Event is bytes that have passed, or the end of a connection.
type Event struct {
	Time time.Time
	Flow Flow
	From wire.Side
	// Data is the next bytes of a TCP connection, or one datagram.
	Data []byte
	// Offset is how many bytes that side had sent before, over TCP. Where it skips
	// some, the watcher has lost them.
	Offset int64
	// Past marks the first event of a TCP connection whose start the watcher has
	// missed. Data is then the client's first bytes, and Passed how many each side
	// had sent in all, the client first.
	Past   bool
	Passed [2]int64
	// End says that a TCP connection is over.
	End bool
	// Told marks bytes whose messages come in events of their own.
	Told bool
	// Message is set in such an event, which has nothing else but its Time and Flow.
	Message Message
}

func (e *Event) size() int {
	if e.Message != nil {
		return e.Message.Size()
	}
	return len(e.Data)
}

const (
	// maxQueued bounds the memory of a watcher's queue, in which each event costs
	// its bytes and eventCost.
	maxQueued = 32 << 20
	eventCost = 192
	// gatherTime lets events pile up, so that a socket seldom has to wake a watcher.
	gatherTime = 10 * time.Millisecond
)

// A Watcher is a queue of events, for one goroutine to read.
type Watcher struct {
	tap *Tap

	mu     sync.Mutex
	filled sync.Cond
	events []Event
	data   []byte // holds the bytes of the latest events
	latest time.Time
	cost   int
	lost   int
	known  map[Flow]bool // the open TCP connections that it has had an event of
	closed bool
}

func newWatcher(t *Tap) *Watcher {
	w := &Watcher{tap: t, known: map[Flow]bool{}}
	w.filled.L = &w.mu
	return w
}

// add queues a copy of e if there is room. The stream is nil for a datagram.
func (w *Watcher) add(e Event, s *stream) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cost >= maxQueued {
		w.lost += e.size()
		return
	}
	if s != nil && !w.known[e.Flow] {
		w.known[e.Flow] = true
		if past := s.past(); past.Passed != [2]int64{} {
			past.Time = e.Time
			w.push(past)
		}
	}
	w.push(e)
}

// end queues the end of a known connection even if the queue is full. The watcher would
// otherwise keep that connection's state for ever.
func (w *Watcher) end(flow Flow) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.known[flow] {
		delete(w.known, flow)
		w.push(Event{Time: time.Now(), Flow: flow, From: wire.Server, End: true})
	}
}

func (w *Watcher) push(e Event) {
	const chunk = 16 << 10
	if len(e.Data) > cap(w.data)-len(w.data) {
		w.data = make([]byte, 0, max(chunk, len(e.Data)))
	}
	start := len(w.data)
	w.data = append(w.data, e.Data...)
	if e.Time.Before(w.latest) { // Another socket's event has overtaken it.
		e.Time = w.latest
	}
	w.latest, e.Data = e.Time, slices.Clip(w.data[start:])
	w.events = append(w.events, e)
	w.cost += e.size() + eventCost
	w.filled.Signal()
}

// Next waits for events, and returns them with the number of bytes that found no
// room behind them. Once the Watcher is closed and empty, it returns none.
func (w *Watcher) Next() (events []Event, lost int) {
	time.Sleep(gatherTime)
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.events) == 0 && !w.closed {
		w.filled.Wait()
	}
	events, lost = w.events, w.lost
	w.events, w.cost, w.lost = nil, 0, 0
	return events, lost
}

// Close ends the watching. What is queued can still be read.
func (w *Watcher) Close() {
	w.tap.change(func(watchers []*Watcher) []*Watcher {
		return slices.DeleteFunc(watchers, func(other *Watcher) bool { return other == w })
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	w.filled.Signal()
}
