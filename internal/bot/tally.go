package bot

import (
	"context"
	"maps"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/retrowire/retrowire/internal/server/rawsock"
)

// A tally is all that the bots of a run have counted.
type tally struct {
	counters
	connected, fallbacks atomic.Int64
	start                atomic.Pointer[time.Time] // of play

	mu        sync.Mutex
	latencies map[string]*hdrhistogram.Histogram // in microseconds
	faults    map[Cause]Fault
}

type counters struct {
	requests, received                     atomic.Int64
	writes, reads, bytesWritten, bytesRead atomic.Int64
}

// A reading is the counters at one moment.
type reading struct{ requests, received, writes, reads, bytesWritten, bytesRead int64 }

func (c *counters) read() reading {
	return reading{
		c.requests.Load(), c.received.Load(), c.writes.Load(),
		c.reads.Load(), c.bytesWritten.Load(), c.bytesRead.Load(),
	}
}

func (r reading) since(old reading) reading {
	return reading{
		r.requests - old.requests, r.received - old.received, r.writes - old.writes,
		r.reads - old.reads, r.bytesWritten - old.bytesWritten, r.bytesRead - old.bytesRead,
	}
}

func newTally() *tally {
	return &tally{latencies: make(map[string]*hdrhistogram.Histogram), faults: make(map[Cause]Fault)}
}

// begin marks the start of play.
func (t *tally) begin() time.Time {
	now := time.Now()
	t.start.Store(&now)
	return now
}

// measure records the time since something was due, if that was during play.
func (t *tally) measure(name string, due time.Time) {
	if t.inPlay(due) {
		t.record(name, time.Since(due))
	}
}

func (t *tally) inPlay(due time.Time) bool {
	start := t.start.Load()
	return start != nil && !due.Before(*start)
}

func (t *tally) record(name string, latencies ...time.Duration) {
	const longest, digits = time.Hour, 3
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.latencies[name]
	if h == nil {
		h = hdrhistogram.New(1, longest.Microseconds(), digits)
		t.latencies[name] = h
	}
	for _, latency := range latencies {
		_ = h.RecordValue(min(max(latency, 0), longest).Microseconds()) // It is in range.
	}
}

func (t *tally) fault(cause Cause, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f, known := t.faults[cause]
	if !known {
		f = Fault{First: err.Error(), Err: err}
	}
	f.Count++
	t.faults[cause] = f
}

// count returns the number of faults with a cause or, for "", with any.
func (t *tally) count(cause Cause) (n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for each, f := range t.faults {
		if cause == "" || each == cause {
			n += f.Count
		}
	}
	return n
}

func (t *tally) fill(report *Report) {
	report.Connected, report.FaultCount = int(t.connected.Load()), t.count("")
	report.Fallbacks = int(t.fallbacks.Load())
	t.mu.Lock()
	defer t.mu.Unlock()
	report.Faults, report.Latencies = maps.Clone(t.faults), make(map[string]Latency)
	for name, h := range t.latencies {
		ms := func(percentile float64) float64 { return float64(h.ValueAtPercentile(percentile)) / 1000 }
		report.Latencies[name] = Latency{h.TotalCount(), ms(50), ms(90), ms(99), ms(100)}
	}
}

// A meter counts what passes through the connections that it opens.
type meter struct {
	Dialer
	*counters
}

func (m meter) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := m.Dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return meteredConn{rawsock.New(conn), m.counters}, nil
}

type meteredConn struct {
	net.Conn
	*counters
}

func (c meteredConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	c.reads.Add(1)
	c.bytesRead.Add(int64(n))
	return n, err
}

func (c meteredConn) Write(b []byte) (int, error) {
	n, err := c.Conn.Write(b)
	c.writes.Add(1)
	c.bytesWritten.Add(int64(n))
	return n, err
}
