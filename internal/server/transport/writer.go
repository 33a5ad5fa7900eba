package transport

import (
	"bytes"
	"crypto/cipher"
	"sync"
	"sync/atomic"
	"time"
)

// gatherBytes of news are worth a write of their own, and wait no longer.
const gatherBytes = 4 << 10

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
	// All that a push needs comes first and together, since each cache line is a miss in a broadcast.
	mu      sync.Mutex // guards these, and the gap
	closed  bool       // It takes no more packets.
	urgency urgency    // the highest in the queue
	queue   queue

	gapEnds  time.Time // when the [Protocol.WriteGap] after the last write is over
	gapTimer *time.Timer

	turn    turn
	writing sync.Mutex // held from taking packets until they are written

	socket   socketWriter
	protocol *Protocol
	flusher  *flusher
	batches  *atomic.Int32 // how many of its port's clients are within [Conn.Batch]
	meter    *meter
	farewell []byte
	keys     atomic.Pointer[cipher.Stream]
	failed   atomic.Bool // A write has, so the client is gone.
}

// push is [queue.push], and sees to it that the packet is written.
func (w *writer) push(key any, packet []byte, u urgency) (replaced, overflowed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return false, false
	}
	replaced, overflowed = w.queue.push(key, packet)
	if len(w.queue.data) >= gatherBytes {
		u = answer
	}
	if u > w.urgency {
		w.urgency = u
		w.schedule()
	}
	return replaced, overflowed
}

func (w *writer) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
}

// gapLeft returns how long the next write must wait. A packet is taken only after that, so that
// a newer one can replace it until then.
func (w *writer) gapLeft() time.Duration {
	if w.gapEnds.IsZero() {
		return 0
	}
	return time.Until(w.gapEnds)
}

func (w *writer) schedule() {
	switch wait := w.gapLeft(); {
	case w.urgency == none:
	case wait <= 0:
		w.flusher.add(w, w.urgency)
	case w.gapTimer == nil:
		w.gapTimer = time.AfterFunc(wait, w.endGap)
	default:
		w.gapTimer.Reset(wait)
	}
}

// endGap has a goroutine of its own, so it need not wake the flusher.
func (w *writer) endGap() {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	w.flush(buffer)
}

// flush makes one write, and uses the buffer for it. If another is under way, or its gap is
// not over, it leaves the packets to the end of that.
func (w *writer) flush(buffer *[]byte) {
	b := (*buffer)[:0]
	w.mu.Lock()
	if !w.queue.empty() && w.gapLeft() <= 0 && w.writing.TryLock() {
		b = w.queue.take(b, w.protocol.Gather)
	}
	if w.queue.empty() {
		w.urgency = none
	}
	w.mu.Unlock()
	*buffer = b
	if len(b) == 0 {
		return
	}
	if rest := w.tryWrite(b); len(rest) > 0 {
		go w.writeRest(bytes.Clone(rest))
	} else {
		w.endWrite()
	}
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
	if w.socket.WriteRest(rest) != nil {
		w.failed.Store(true)
	}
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
