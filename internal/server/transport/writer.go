package transport

import (
	"bytes"
	"crypto/cipher"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Writes are most of a busy server's work. So a port makes only so many at once for packets
// that can wait, and past that it lets them gather.
const (
	promptWrites = 2000 // in a second
	promptBurst  = 500
	gatherTime   = 120 * time.Millisecond
	gatherBytes  = 4 << 10 // A queue of this size is written without waiting any longer.
)

// A socketWriter is the writing half of a socket, as a [tap.Conn] has it.
type socketWriter interface {
	TryWrite(b []byte) (rest []byte)
	WriteRest(rest []byte) error
}

// A writer decides when one client's packets go out. The flusher writes them, and
// only a client whose socket is full has a goroutine for that.
//
// A failed write closes nothing: the reader meets the same fault, after it has
// handled what the client sent before.
type writer struct {
	socket   socketWriter
	protocol *Protocol
	flusher  *flusher
	prompt   *rate.Limiter // shared by the port's writers
	meter    *meter
	farewell []byte
	keys     atomic.Pointer[cipher.Stream]

	writing sync.Mutex // held from taking packets until they are written

	mu      sync.Mutex
	closed  bool // It takes no more packets.
	urgent  bool // The queue is due at once, so a further packet needs no scheduling.
	queue   queue
	due     time.Time // when the queue is to be written, unless it is empty
	gapEnds time.Time // when the [Protocol.WriteGap] after the last write is over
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
		w.schedule()
	case first:
		w.due, w.urgent = time.Now().Add(gatherTime), false
		w.schedule()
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

func (w *writer) schedule() {
	if !w.queue.empty() {
		w.flusher.add(pendingWrite{w, w.next()})
	}
}

// flush makes one write, if one is due, and uses the buffer for it.
func (w *writer) flush(now time.Time, buffer *[]byte) (wrote bool) {
	b := (*buffer)[:0]
	w.mu.Lock()
	if !w.queue.empty() && !w.next().After(now) && w.writing.TryLock() {
		b = w.queue.take(b, w.protocol.Gather)
	}
	w.mu.Unlock()
	*buffer = b
	if len(b) == 0 {
		return false
	}
	if rest := w.tryWrite(b); len(rest) > 0 {
		go w.writeRest(bytes.Clone(rest))
	} else {
		w.endWrite()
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
	w.endWrite()
}

func (w *writer) endWrite() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if gap := w.protocol.WriteGap; gap > 0 {
		w.gapEnds = time.Now().Add(gap)
	}
	w.writing.Unlock()
	w.schedule()
}

// finish writes what is queued, for as long as a close lingers, and then the
// farewell. It never unlocks w.writing, so nothing is written after that.
func (w *writer) finish() {
	giveUp := time.Now().Add(linger)
	w.writing.Lock()
	for wait := time.Until(w.gapEnds); ; wait = w.protocol.WriteGap {
		time.Sleep(wait)
		w.mu.Lock()
		b := w.queue.take(nil, w.protocol.Gather)
		w.mu.Unlock()
		if len(b) == 0 || time.Now().After(giveUp) {
			break
		}
		if w.write(b) != nil {
			return
		}
	}
	if w.farewell != nil {
		_ = w.write(bytes.Clone(w.farewell))
	}
}

func (w *writer) write(b []byte) error {
	if rest := w.tryWrite(b); len(rest) > 0 {
		return w.socket.WriteRest(rest)
	}
	return nil
}
