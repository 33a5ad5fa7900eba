package host

import (
	"slices"
	"sync"
)

// A queue holds one client's unsent packets. Anyone pushes; the connection's
// writer alone waits and takes.
type queue struct {
	limit, byteLimit int           // 0 for none
	filled           chan struct{} // wakes the writer; holds one signal

	mu      sync.Mutex
	entries []entry
	bytes   int
}

type entry struct {
	key    any
	packet []byte
}

// push adds a packet at the back, and removes the one with an equal key. A
// queue that passes its limit is emptied.
func (q *queue) push(key any, packet []byte) (replaced, overflowed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if key != nil {
		if i := slices.IndexFunc(q.entries, func(e entry) bool { return e.key == key }); i >= 0 {
			q.bytes -= len(q.entries[i].packet)
			q.entries, replaced = slices.Delete(q.entries, i, i+1), true
		}
	}
	q.bytes += len(packet)
	if q.limit > 0 && len(q.entries) == q.limit || q.byteLimit > 0 && q.bytes > q.byteLimit {
		q.entries, q.bytes = nil, 0
		return false, true
	}
	q.entries = append(q.entries, entry{key, packet})
	select {
	case q.filled <- struct{}{}:
	default:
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
	return b
}

// wait reports whether the queue holds a packet, once it does or done is closed.
func (q *queue) wait(done <-chan struct{}) bool {
	for q.empty() {
		select {
		case <-q.filled:
		case <-done:
			return !q.empty()
		}
	}
	return true
}

func (q *queue) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.entries) == 0
}
