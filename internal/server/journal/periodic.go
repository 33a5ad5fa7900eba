package journal

import (
	"slices"
	"sync"
	"time"
)

// SavePeriod leaves a commit 300 ms of the one second that a crash may lose.
const SavePeriod = 700 * time.Millisecond

// A saver is one caller of [Journal.KeepSaved].
type saver struct {
	collect func()
	stop    chan struct{}
	running sync.WaitGroup
}

// KeepSaved is for what changes all the time, such as a position. It calls collect once
// in each period until the journal closes, and for each [Journal.Save]. That function
// takes its world's lock, appends what has changed, and forgets that it has.
//
// No periodic call is made while the disk fails. The changes then wait in the world,
// where a newer one replaces an older, and do not pile up in the journal.
func (j *Journal) KeepSaved(period time.Duration, collect func()) {
	s := &saver{collect: collect, stop: make(chan struct{})}
	s.running.Go(func() {
		for ticks := time.Tick(period); ; {
			select {
			case <-ticks:
				if j.Fault() == nil {
					j.call(collect)
				}
			case <-s.stop:
				return
			}
		}
	})
	j.mu.Lock()
	defer j.mu.Unlock()
	j.savers = append(j.savers, s)
}

// Save collects what has changed in every world, and waits until it is on the disk.
func (j *Journal) Save() error {
	j.mu.Lock()
	savers := slices.Clone(j.savers)
	j.mu.Unlock()
	for _, s := range savers {
		j.call(s.collect)
	}
	return j.Flush()
}

func (j *Journal) stopSavers() {
	j.mu.Lock()
	savers := j.savers
	j.savers = nil
	j.mu.Unlock()
	for _, s := range savers {
		close(s.stop)
		s.running.Wait()
	}
}
