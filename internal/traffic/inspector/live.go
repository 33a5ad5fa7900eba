package inspector

import (
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

// idleTimeout is how long the tap is watched after a page last asked. A browser lets a
// hidden tab ask only once a minute.
const idleTimeout = 3 * time.Minute

// A Tapped is where live traffic comes from.
type Tapped struct {
	Tap *tap.Tap
	// Protocols is called once, when they are first needed.
	Protocols func() ([]*traffic.Protocol, error)
	// WholeWrites and OnePort are as in [record.Decoder].
	WholeWrites, OnePort bool
	// Interceptor, if set, lets the page hold, edit and send messages.
	Interceptor *intercept.Interceptor
}

type live struct {
	Tapped

	mu     sync.Mutex
	stop   func() // nil while the tap is not watched
	idle   *time.Timer
	asked  time.Time
	always bool
	closed bool
}

// ForTap returns an Inspector of live traffic. Until a page is open, and from a few
// minutes after the last has closed, it watches nothing and holds nothing.
func ForTap(source Tapped) *Inspector {
	in, load := &Inspector{live: &live{Tapped: source}}, sync.OnceValues(source.Protocols)
	in.protocols = func() ([]*traffic.Protocol, error) {
		protocols, err := load()
		return traffic.Latest(protocols), err
	}
	in.history.limit, in.searches.workers = liveLimit, max(1, runtime.GOMAXPROCS(0)/2) // The other cores are left to the games.
	return in
}

// WatchAlways has an Inspector of live traffic watch from now on, with or without a page.
func (in *Inspector) WatchAlways() error {
	in.live.mu.Lock()
	in.live.always = true
	in.live.mu.Unlock()
	return in.startWatching()
}

// Close ends an Inspector of live traffic.
func (in *Inspector) Close() {
	in.live.mu.Lock()
	defer in.live.mu.Unlock()
	in.live.closed = true
	in.stopWatching()
}

func (in *Inspector) watching(next http.Handler) http.Handler {
	if in.live == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := in.startWatching(); err != nil {
			httpapi.WriteError(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (in *Inspector) startWatching() error {
	protocols, err := in.protocols()
	l := in.live
	l.mu.Lock()
	defer l.mu.Unlock()
	l.asked = time.Now()
	if err != nil || l.stop != nil || l.closed {
		return err
	}
	var running sync.WaitGroup
	watcher := l.Tap.Watch()
	running.Go(func() {
		decoder := record.Decoder{Protocols: protocols, Message: in.history.add, Notice: in.history.note,
			WholeWrites: l.WholeWrites, OnePort: l.OnePort, Numbers: l.Interceptor.Numbers()}
		decoder.Run(watcher)
	})
	l.idle = time.AfterFunc(idleTimeout, in.stopIfIdle)
	l.stop = func() {
		l.idle.Stop()
		watcher.Close()
		running.Wait()
	}
	return nil
}

func (in *Inspector) stopIfIdle() {
	l := in.live
	l.mu.Lock()
	defer l.mu.Unlock()
	if left := idleTimeout - time.Since(l.asked); left > 0 && l.stop != nil {
		l.idle.Reset(left)
	} else if !l.always {
		in.stopWatching()
	}
}

// stopWatching forgets all messages. The caller holds the lock.
func (in *Inspector) stopWatching() {
	if l := in.live; l.stop != nil {
		l.stop()
		l.stop = nil
		in.history.clear()
		in.searches.clear()
	}
}
