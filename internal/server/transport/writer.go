package transport

import (
	"bytes"
	"crypto/cipher"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Writes are most of a busy server's work. So a port spends only so many on
// packets that can wait, and past that lets them gather.
const (
	promptWrites = 2000 // a second
	promptBurst  = 500
	gatherTime   = 120 * time.Millisecond
	gatherBytes  = 4 << 10 // are worth a write at once
)

// An outlet is the writing half of a socket, as a [tap.Conn] has it.
type outlet interface {
	TryWrite(b []byte) (rest []byte)
	WriteRest(rest []byte) error
}

// A writer decides when one client's packets go out. The courier writes them, and
// only a client whose socket is full has a goroutine for that.
//
// A failed write closes nothing: the reader meets the same fault, after it has
// handled what the client sent before.
type writer struct {
	socket   outlet
	protocol *Protocol
	courier  *courier
	prompt   *rate.Limiter // shared by the port's writers
	meter    *meter
	keys     atomic.Pointer[cipher.Stream]

	turn sync.Mutex // held from taking packets until they are written

	mu      sync.Mutex
	closed  bool // to new packets
	urgent  bool // so nothing can bring the queue's time forward
	queue   queue
	due     time.Time // of the queue, unless that is empty
	gapEnds time.Time
}

// push is [queue.push], and sees to it that the packet is written.
func (w *writer) push(key any, packet []byte, canWait bool) (replaced, overflowed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return false, false
	}
	first := w.queue.empty()
	replaced, overflowed = w.queue.push(key, packet)
	switch {
	case w.urgent && !first:
	case !canWait, first && w.prompt.Allow(), len(w.queue.data) >= gatherBytes:
		w.due, w.urgent = time.Now(), true
		w.plan()
	case first:
		w.due, w.urgent = time.Now().Add(gatherTime), false
		w.plan()
	}
	return replaced, overflowed
}

func (w *writer) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
}

// next returns when to write. A packet is taken only once the gap has passed, so
// that a newer one can replace it until then.
func (w *writer) next() time.Time { return later(w.due, w.gapEnds) }

func (w *writer) plan() {
	if !w.queue.empty() {
		w.courier.add(errand{w, w.next()})
	}
}

// deliver makes one write, by way of the buffer, if that is due.
func (w *writer) deliver(now time.Time, buffer *[]byte) (wrote bool) {
	b := (*buffer)[:0]
	w.mu.Lock()
	if !w.queue.empty() && !w.next().After(now) && w.turn.TryLock() {
		b = w.queue.take(b, w.protocol.Gather)
	}
	w.mu.Unlock()
	if *buffer = b; len(b) == 0 {
		return false
	}
	if rest := w.tryWrite(b); len(rest) > 0 {
		go w.writeRest(bytes.Clone(rest))
	} else {
		w.endTurn()
	}
	return true
}

// tryWrite may overwrite b.
func (w *writer) tryWrite(b []byte) (rest []byte) {
	if keys := w.keys.Load(); keys != nil {
		(*keys).XORKeyStream(b, b)
	}
	w.meter.writes.Add(1)
	w.meter.sent.Add(int64(len(b)))
	return w.socket.TryWrite(b)
}

func (w *writer) writeRest(rest []byte) {
	_ = w.socket.WriteRest(rest)
	w.endTurn()
}

func (w *writer) endTurn() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if gap := w.protocol.WriteGap; gap > 0 {
		w.gapEnds = time.Now().Add(gap)
	}
	w.turn.Unlock()
	w.plan()
}

// finish writes what is queued, for as long as a close lingers, and then the
// farewell. It keeps the turn, so nothing is written after that.
func (w *writer) finish() {
	giveUp := time.Now().Add(linger)
	w.turn.Lock()
	for wait := time.Until(w.gapEnds); ; wait = w.protocol.WriteGap {
		time.Sleep(wait)
		w.mu.Lock()
		b := w.queue.take(nil, w.protocol.Gather)
		w.mu.Unlock()
		if len(b) == 0 || time.Now().After(giveUp) {
			break
		} else if w.write(b) != nil {
			return
		}
	}
	if w.protocol.Farewell != nil {
		_ = w.write(bytes.Clone(w.protocol.Farewell))
	}
}

func (w *writer) write(b []byte) error {
	if rest := w.tryWrite(b); len(rest) > 0 {
		return w.socket.WriteRest(rest)
	}
	return nil
}
