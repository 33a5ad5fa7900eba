package transport

import (
	"runtime"
	"sync"
	"time"
)

// loadPeriod is the least time over which a load is measured.
const loadPeriod = 200 * time.Millisecond

// newsWait returns how long news may wait for a datagram. That is no time up to half of the full load.
func newsWait(load float64) time.Duration {
	const longest = 70 * time.Millisecond
	return time.Duration(min(max(2*load-1, 0), 1) * float64(longest))
}

// A loadGauge turns the time that a writer has worked so far into its recent load.
type loadGauge struct {
	mu     sync.Mutex
	at     time.Time
	worked time.Duration
	load   float64
}

// read returns 1 for a writer that uses up the share of news.
func (g *loadGauge) read(worked time.Duration) float64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	if elapsed := time.Since(g.at); elapsed >= loadPeriod {
		share := min(newsShare*float64(runtime.GOMAXPROCS(0)), 0.5) // A socket has one writer.
		latest := float64(worked-g.worked) / float64(elapsed) / share
		g.load = (g.load + latest) / 2 // Without the mean, gathering and not gathering would take turns.
		g.at, g.worked = time.Now(), worked
	}
	return g.load
}
