package transport

import "slices"

// An empty queue keeps its array, so that a steady flow allocates nothing. But a burst is not to be paid for ever
// after: an array over mostKept bytes goes, and so does one over alwaysKept that its last use has left nearly empty.
const alwaysKept, mostKept = 512, 2 * gatherBytes

// A queue holds copies of one client's unsent packets. It is not safe for concurrent
// use.
type queue struct {
	data             []byte
	limit, byteLimit int // 0 for none
	// unframed forgets where each packet ends, so none can be counted, replaced or
	// taken alone. That halves the work of a broadcast to many clients.
	unframed bool
	entries  []entry
}

type entry struct {
	key  any
	size int
}

func (q *queue) empty() bool { return len(q.data) == 0 }

// push adds a packet at the back, and removes the one with an equal key. A
// queue that passes its limit is emptied.
func (q *queue) push(key any, packet []byte) (replaced, overflowed bool) {
	replaced = key != nil && q.remove(key)
	if q.limit > 0 && len(q.entries) == q.limit || q.byteLimit > 0 && len(q.data)+len(packet) > q.byteLimit {
		q.data, q.entries = nil, nil
		return false, true
	}
	q.data = append(q.data, packet...)
	if !q.unframed {
		q.entries = append(q.entries, entry{key, len(packet)})
	}
	return replaced, false
}

func (q *queue) remove(key any) bool {
	start := 0
	for i, e := range q.entries {
		if e.key == key {
			q.data, q.entries = slices.Delete(q.data, start, start+e.size), slices.Delete(q.entries, i, i+1)
			return true
		}
		start += e.size
	}
	return false
}

// take moves the oldest packet, or all of them, to the end of b.
func (q *queue) take(b []byte, all bool) []byte {
	size, count := len(q.data), len(q.entries)
	if !all && count > 0 {
		size, count = q.entries[0].size, 1
	}
	b = append(b, q.data[:size]...)
	q.data, q.entries = q.data[:copy(q.data, q.data[size:])], slices.Delete(q.entries, 0, count)
	if q.empty() && cap(q.data) > min(max(alwaysKept, 16*size), mostKept) {
		q.data = nil
	}
	return b
}
