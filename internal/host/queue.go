package host

import (
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Writes are most of a busy server's work. So a port spends only so many on
// packets that can wait, and past that lets them gather.
const (
	promptWrites = 2000 // a second
	promptBurst  = 500
	gatherTime   = 100 * time.Millisecond
)

// A queue holds one client's unsent packets. Anyone pushes; the connection's
// writer alone waits and takes.
type queue struct {
	limit, byteLimit int           // 0 for none
	prompt           *rate.Limiter // shared by the port's queues
	filled           chan struct{} // wakes the writer; holds one signal
	gathered         *time.Timer   // wakes it for packets that were left to wait

	mu      sync.Mutex
	entries []entry
	bytes   int
	due     bool // there are entries, and they are to wait no longer
}

type entry struct {
	key    any
	packet []byte
}

func newQueue(limit, byteLimit int, prompt *rate.Limiter) *queue {
	q := &queue{limit: limit, byteLimit: byteLimit, prompt: prompt, filled: make(chan struct{}, 1), gathered: time.NewTimer(gatherTime)}
	q.gathered.Stop()
	return q
}

// push adds a packet at the back, and removes the one with an equal key. A
// queue that passes its limit is emptied.
func (q *queue) push(e entry, canWait bool) (replaced, overflowed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	first := len(q.entries) == 0
	if e.key != nil {
		if i := slices.IndexFunc(q.entries, func(old entry) bool { return old.key == e.key }); i >= 0 {
			q.bytes -= len(q.entries[i].packet)
			q.entries, replaced = slices.Delete(q.entries, i, i+1), true
		}
	}
	q.bytes += len(e.packet)
	if q.limit > 0 && len(q.entries) == q.limit || q.byteLimit > 0 && q.bytes > q.byteLimit {
		q.entries, q.bytes, q.due = nil, 0, false
		return false, true
	}
	q.entries = append(q.entries, e)

	switch {
	case q.due:
	case !canWait, first && q.prompt.Allow(), q.bytes >= keptWriteBuffer/2:
		q.due = true
		q.gathered.Stop()
		select {
		case q.filled <- struct{}{}:
		default:
		}
	case first:
		q.gathered.Reset(gatherTime)
	}
	return replaced, false
}

// take moves the oldest packet, or all of them, to the end of b.
func (q *queue) take(b []byte, all bool) []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := q.entries
	if !all {
		taken = taken[:min(len(taken), 1)]
	}
	for _, e := range taken {
		b = append(b, e.packet...)
		q.bytes -= len(e.packet)
	}
	q.entries = slices.Delete(q.entries, 0, len(taken)) // Keeps the array, so a steady flow allocates nothing.
	q.due = len(q.entries) > 0
	return b
}

// wait returns true when it is time to take. Once done is closed, it waits no
// more, and reports whether a packet is left.
func (q *queue) wait(done <-chan struct{}) bool {
	for {
		if _, due := q.state(); due {
			return true
		}
		select {
		case <-q.filled:
		case <-q.gathered.C:
			return true
		case <-done:
			held, _ := q.state()
			return held
		}
	}
}

func (q *queue) state() (held, due bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.entries) > 0, q.due
}
