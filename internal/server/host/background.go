package host

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Background runs work on a goroutine, which stop ends and waits for.
func Background(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// SavePeriod leaves a commit 300 ms of the one second that a crash may lose.
const SavePeriod = 700 * time.Millisecond

// KeepSaved has a service save once in each period, until stop. A save that is
// under way is never cut short.
func KeepSaved(service Service, period time.Duration, log *slog.Logger) (stop func()) {
	return Background(func(ctx context.Context) {
		complain := rate.Sometimes{Interval: time.Minute}
		for ticks := time.Tick(period); ; {
			select {
			case <-ticks:
				if err := service.Save(context.WithoutCancel(ctx)); err != nil {
					complain.Do(func() { log.Error("play goes on, and saving will be tried again", "err", err) })
				}
			case <-ctx.Done():
				return
			}
		}
	})
}
