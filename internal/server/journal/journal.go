// Package journal takes the changes of all worlds to the disk, so that no rule ever
// waits for it.
//
// A rule checks a request and changes memory. Then, still under its world's lock, it
// appends one [Entry] with the rows to write and the messages that confirm them. One
// writer commits all the entries that have gathered in one transaction, and then
// confirms them in order. After a crash the disk has every entry up to some point, each
// of them whole, and among them all that were confirmed.
package journal

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/retrowire/retrowire/internal/server/store"
)

// maxWaiting is the number of entries at which the journal counts the disk as failing.
// It is a minute of the changes of a full server.
const maxWaiting = 1 << 16

var (
	errBacklog = errors.New("the disk is too slow")
	errClosed  = errors.New("the server is closing")
)

// A Store is the part of a [store.Store] that a journal uses.
type Store interface {
	Commit(ctx context.Context, write store.WriteFunc) error
	Fault() error
}

// An Entry is one change, which is on the disk whole or not at all. Every field is
// optional. The functions run on the journal's goroutine, with no lock held. They may
// take a world's lock and append, but must not wait for the journal.
type Entry struct {
	// Write stores values that were copied when the entry was made. It may run more
	// than once. Without it, the entry only waits for those before it.
	Write store.WriteFunc
	// Confirm runs once the change is on the disk.
	Confirm func()
	// Delayed runs, at most once, if the disk refuses the change. The entry stays in
	// the journal, and is confirmed when the disk has been mended.
	Delayed func(error)
	// Failed runs in place of Confirm if Write fails while the disk is sound, as by
	// breaking a constraint. The journal logs that and drops the entry, since it would
	// otherwise block every later one for good.
	Failed func(error)

	// result takes the place of the three callbacks for a caller who waits.
	result chan<- error
}

// A Journal is safe for concurrent use.
type Journal struct {
	store Store
	log   *slog.Logger
	wake  chan struct{} // holds one signal for the writer
	done  chan struct{} // closed when the writer has stopped

	mu      sync.Mutex
	queue   []*Entry // not yet taken by the writer
	stalled error    // why the writer's last commit has to be tried again
	closed  bool
	savers  []*saver
}

// New starts a journal. [Journal.Close] stops it.
func New(s Store, log *slog.Logger) *Journal {
	j := &Journal{store: s, log: log, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go j.run()
	return j
}

// Fault returns why nothing can be saved now, or nil. A rule asks before it changes
// anything that must last, and refuses the request with that reason.
func (j *Journal) Fault() error {
	if err := j.store.Fault(); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.queue) >= maxWaiting {
		return errBacklog
	}
	return j.stalled
}

// Append adds an entry. It never waits and never refuses, since memory has changed
// already. Entries reach the disk in the order of the calls, so call it under the lock
// under which the change was made.
func (j *Journal) Append(e Entry) {
	if !j.add(&e) {
		j.log.Error("a change came after the journal was closed, and is lost; please report this")
	}
}

// Do runs write after all the entries so far, and waits for its commit. It is for a
// caller who holds no lock and changes memory only afterwards: after an error, the
// disk's too, nothing of write is stored or tried again.
func (j *Journal) Do(write store.WriteFunc) error {
	result := make(chan error, 1)
	if !j.add(&Entry{Write: write, result: result}) {
		return errClosed
	}
	return <-result
}

// Flush waits until all the entries so far are on the disk and confirmed, or returns
// why the disk refuses them. A read of the database that must see them calls it first.
func (j *Journal) Flush() error { return j.Do(nil) }

// Close saves as [Journal.Save] does, and stops the writer. After an error, the entries
// that were still waiting are lost. None of them had been confirmed.
func (j *Journal) Close() error {
	err := j.Save()
	j.stopSavers()
	j.mu.Lock()
	j.closed = true
	j.mu.Unlock()
	j.signal()
	<-j.done
	return err
}

func (j *Journal) add(e *Entry) (open bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return false
	}
	j.queue = append(j.queue, e)
	j.signal()
	return true
}

func (j *Journal) signal() {
	select {
	case j.wake <- struct{}{}:
	default:
	}
}
