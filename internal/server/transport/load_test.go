package transport

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestNewsWaitsOnlyWhileAPortIsBusy(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // The share of news is then a third of a core.
	synctest.Test(t, func(t *testing.T) {
		gauge := loadGauge{at: time.Now()}
		var worked, wait time.Duration
		for _, phase := range []struct{ percent, want time.Duration }{{10, 0}, {25, 35}, {90, 70}, {0, 0}} {
			for range 15 {
				time.Sleep(loadPeriod)
				worked += loadPeriod * phase.percent / 100
				wait = newsWait(gauge.read(worked))
			}
			if wait.Round(time.Millisecond) != phase.want*time.Millisecond {
				t.Errorf("at %d %% of a core, news waits for %v", phase.percent, wait)
			}
		}
	})
}
