package journal

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/store"
)

// retryPeriod is the time between two tries while the disk fails.
const retryPeriod = 500 * time.Millisecond

// run is the writer. It starts a commit as soon as there is an entry, so a batch is
// whatever was appended while the commit before it was under way.
func (j *Journal) run() {
	defer close(j.done)
	var waiting []*Entry
	var retry <-chan time.Time
	for {
		select {
		case <-j.wake:
		case <-retry:
		}
		j.mu.Lock()
		waiting = append(waiting, j.queue...)
		j.queue = nil
		closed := j.closed
		j.mu.Unlock()

		settled, fault := j.commit(waiting)
		j.mu.Lock()
		j.stalled = fault
		j.mu.Unlock()
		if fault == nil {
			waiting, retry = nil, nil
		} else {
			waiting, retry = j.delay(waiting[settled:], fault), time.After(retryPeriod)
		}
		if closed {
			return
		}
	}
}

// commit stores and confirms a batch. It returns how many entries it is done with,
// which is all of them unless the disk fails.
func (j *Journal) commit(batch []*Entry) (settled int, fault error) {
	err := j.write(batch)
	switch {
	case store.IsFault(err):
		return 0, err
	case err == nil || len(batch) == 1:
		for _, e := range batch {
			j.settle(e, err)
		}
		return len(batch), nil
	}
	// One entry has spoilt the transaction. Halving finds it in a few commits.
	half := len(batch) / 2
	settled, fault = j.commit(batch[:half])
	if fault != nil {
		return settled, fault
	}
	settled, fault = j.commit(batch[half:])
	return half + settled, fault
}

func (j *Journal) write(batch []*Entry) (err error) {
	if !slices.ContainsFunc(batch, func(e *Entry) bool { return e.Write != nil }) {
		return nil
	}
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return j.store.Commit(context.Background(), func(ctx context.Context, tx *store.Tx) error {
		for _, e := range batch {
			if e.Write == nil {
				continue
			}
			if err := e.Write(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// settle tells an entry's owner how it has ended.
func (j *Journal) settle(e *Entry, err error) {
	switch {
	case e.result != nil:
		e.result <- err
	case err != nil:
		j.log.Error("a change could not be stored, and is dropped; please report this", "err", err)
		if e.Failed != nil {
			j.call(func() { e.Failed(err) })
		}
	case e.Confirm != nil:
		j.call(e.Confirm)
	}
}

// delay tells the owners of entries that the disk has refused, and returns the entries
// that are to be tried again.
func (j *Journal) delay(refused []*Entry, fault error) (kept []*Entry) {
	for _, e := range refused {
		if e.result != nil {
			e.result <- fault
			continue
		}
		if e.Delayed != nil {
			j.call(func() { e.Delayed(fault) })
			e.Delayed = nil
		}
		kept = append(kept, e)
	}
	return kept
}

// call keeps a panic in one game's code from ending the writer of all games.
func (j *Journal) call(callback func()) {
	defer func() {
		if value := recover(); value != nil {
			j.log.Error("a callback of the journal panicked; please report this",
				"panic", value, "stack", string(debug.Stack()))
		}
	}()
	callback()
}
