package host

import "slices"

// A queue holds one client's unsent packets. It is not safe for concurrent use.
type queue struct {
	limit, byteLimit int // 0 for none

	entries []entry
	bytes   int
}

type entry struct {
	key    any
	packet []byte
}

func (q *queue) empty() bool { return len(q.entries) == 0 }

// push adds a packet at the back, and removes the one with an equal key. A
// queue that passes its limit is emptied.
func (q *queue) push(e entry) (replaced, overflowed bool) {
	if e.key != nil {
		if i := slices.IndexFunc(q.entries, func(old entry) bool { return old.key == e.key }); i >= 0 {
			q.bytes -= len(q.entries[i].packet)
			q.entries, replaced = slices.Delete(q.entries, i, i+1), true
		}
	}
	q.bytes += len(e.packet)
	if q.limit > 0 && len(q.entries) == q.limit || q.byteLimit > 0 && q.bytes > q.byteLimit {
		q.entries, q.bytes = nil, 0
		return false, true
	}
	q.entries = append(q.entries, e)
	return replaced, false
}

// take moves the oldest packet, or all of them, to the end of b.
func (q *queue) take(b []byte, all bool) []byte {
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
