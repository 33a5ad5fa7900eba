package inspector

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

func TestTapIsWatchedOnlyWhileAPageAsks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := ForTap(Tapped{Tap: new(tap.Tap), Protocols: func() ([]*traffic.Protocol, error) { return nil, nil }})
		expect := func(wait time.Duration, watching bool, when string) {
			t.Helper()
			time.Sleep(wait)
			in.live.mu.Lock()
			defer in.live.mu.Unlock()
			if got := in.live.stop != nil; got != watching {
				t.Fatalf("%s: watching is %v", when, got)
			}
		}
		expect(time.Hour, false, "before any page")
		for range 5 {
			_ = in.startWatching()
			expect(time.Minute+time.Second, true, "with a hidden tab")
		}
		in.history.add(&traffic.Message{Connection: &traffic.Connection{Protocol: payloads()}})
		expect(idleTimeout, false, "after the last page")
		if s := in.history.snapshot(); s.blocks != nil || s.newest != 1 {
			t.Errorf("asleep, it has %d blocks and the newest id %d", len(s.blocks), s.newest)
		}

		_ = in.WatchAlways()
		expect(time.Hour, true, "when told to watch always")
		in.Close()
		_ = in.startWatching()
		expect(0, false, "after Close")
	})
}
