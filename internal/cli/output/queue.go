// Package output keeps a reader that has stalled, such as a pager or a paused terminal, from
// holding up a program that has others to serve.
package output

import (
	"bytes"
	"io"
	"log/slog"
	"sync"
	"time"
)

const (
	// maxQueued is in bytes. It holds some thousands of lines of a log.
	maxQueued = 1 << 20
	// gracePeriod is how long a program that is ending waits for a reader.
	gracePeriod = time.Second
)

// A Queue is a writer for a log that never waits and never fails. When its reader has fallen too
// far behind, it drops whole writes, and later tells the reader how many.
type Queue struct {
	out io.Writer

	mu      sync.Mutex
	pending [][]byte
	size    int           // of pending
	dropped int           // writes that came after pending, and found no room
	drained chan struct{} // closed when all is written; nil while nothing is being written
}

// NewQueue returns a Queue that writes to out.
func NewQueue(out io.Writer) *Queue { return &Queue{out: out} }

func (q *Queue) Write(b []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.size >= maxQueued {
		q.dropped++
		return len(b), nil
	}
	q.pending = append(q.pending, bytes.Clone(b))
	q.size += len(b)
	if q.drained == nil {
		q.drained = make(chan struct{})
		go q.drain()
	}
	return len(b), nil
}

func (q *Queue) drain() {
	for lines, dropped := q.take(); len(lines) > 0; lines, dropped = q.take() {
		// Each line has a write of its own, so that nothing else that shares the pipe lands inside it.
		for _, line := range lines {
			_, _ = q.out.Write(line) // There is nowhere to report a log that fails.
		}
		if dropped > 0 {
			slog.New(slog.NewTextHandler(q.out, nil)).Warn("the log was not read in time", "lines_left_out", dropped)
		}
	}
}

func (q *Queue) take() (lines [][]byte, dropped int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	lines, dropped = q.pending, q.dropped
	q.pending, q.size, q.dropped = nil, 0, 0
	if len(lines) == 0 {
		close(q.drained)
		q.drained = nil
	}
	return lines, dropped
}

// Flush waits until all is written, but no longer than a second.
func (q *Queue) Flush() {
	q.mu.Lock()
	drained := q.drained
	q.mu.Unlock()
	if drained == nil {
		return
	}
	select {
	case <-drained:
	case <-time.After(gracePeriod):
	}
}
