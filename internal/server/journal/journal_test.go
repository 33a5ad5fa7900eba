package journal_test

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, what string, got []T, wanted ...T) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

// A disk is a real store with one table of numbers. A test can hold it up or fill it.
type disk struct {
	*store.Store
	gate sync.Mutex // every commit passes it

	mu        sync.Mutex
	full      bool
	commits   int
	confirmed []int
}

func start(t *testing.T) (*journal.Journal, *disk, *strings.Builder) {
	folder, err := store.Lock(t.TempDir())
	check(t, err)
	const table = "-- +goose Up\nCREATE TABLE numbers (n INTEGER NOT NULL UNIQUE);"
	s, err := folder.Open(t.Context(), store.Migrations{"test": fstest.MapFS{"001_numbers.sql": {Data: []byte(table)}}})
	check(t, err)
	d, log := &disk{Store: s}, new(strings.Builder)
	j := journal.New(d, slog.New(slog.NewTextHandler(log, nil)))
	t.Cleanup(func() {
		_ = j.Close() // Some tests have closed it, and some leave the disk full.
		check(t, errors.Join(s.Close(), folder.Unlock()))
	})
	return j, d, log
}

func (d *disk) Commit(ctx context.Context, write store.WriteFunc) error {
	d.gate.Lock()
	defer d.gate.Unlock()
	d.mu.Lock()
	d.commits++
	full := d.full
	d.mu.Unlock()
	if full {
		return d.overfill(ctx)
	}
	return d.Store.Commit(ctx, write)
}

// overfill returns SQLite's own error for a full disk.
func (d *disk) overfill(ctx context.Context) error {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, "PRAGMA max_page_count = 2; CREATE TABLE filler AS SELECT zeroblob(100000)")
	return err
}

func (d *disk) setFull(full bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.full = full
}

func insert(numbers ...int) store.WriteFunc {
	return func(ctx context.Context, tx *store.Tx) error {
		for _, n := range numbers {
			if _, err := tx.ExecContext(ctx, "INSERT INTO numbers VALUES (?)", n); err != nil {
				return err
			}
		}
		return nil
	}
}

// entry stores numbers, and is confirmed under the first of them.
func (d *disk) entry(numbers ...int) journal.Entry {
	return journal.Entry{Write: insert(numbers...), Confirm: func() { d.confirmed = append(d.confirmed, numbers[0]) }}
}

func (d *disk) stored(t *testing.T) (numbers []int) {
	rows, err := d.DB.QueryContext(t.Context(), "SELECT n FROM numbers ORDER BY rowid")
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		var n int
		check(t, rows.Scan(&n))
		numbers = append(numbers, n)
	}
	check(t, rows.Err())
	return numbers
}

func TestEntriesThatGatherShareACommitAndAreConfirmedInOrder(t *testing.T) {
	j, d, _ := start(t)
	var all []int
	d.gate.Lock()
	for n := range 500 {
		j.Append(d.entry(n))
		all = append(all, n)
	}
	want(t, "confirmed before the commit", d.confirmed)
	d.gate.Unlock()
	check(t, j.Flush())
	want(t, "confirmed", d.confirmed, all...)
	want(t, "stored", d.stored(t), all...)
	if d.commits > 2 {
		t.Errorf("that took %d commits", d.commits)
	}
}

func TestAnEntryIsOnDiskWhenItIsConfirmed(t *testing.T) {
	j, d, _ := start(t)
	var seen []int
	j.Append(journal.Entry{Write: insert(7), Confirm: func() { seen = d.stored(t) }})
	check(t, j.Flush())
	want(t, "stored at the confirmation", seen, 7)
}

func TestAFaultyEntryIsDroppedWholeAndAlone(t *testing.T) {
	j, d, log := start(t)
	var failure error
	repeats := d.entry(2, 1)
	repeats.Failed = func(err error) { failure = err }
	d.gate.Lock()
	j.Append(d.entry(1))
	j.Append(repeats)
	j.Append(journal.Entry{Write: func(context.Context, *store.Tx) error { panic("a broken writer") }})
	j.Append(journal.Entry{Confirm: func() { panic("a broken rule") }})
	j.Append(d.entry(3))
	d.gate.Unlock()
	check(t, j.Flush())
	want(t, "stored", d.stored(t), 1, 3)
	want(t, "confirmed", d.confirmed, 1, 3)
	if failure == nil || j.Fault() != nil {
		t.Errorf("the entry failed with %v, and the journal with %v", failure, j.Fault())
	}
	for _, cause := range []string{"UNIQUE", "a broken writer", "a broken rule"} {
		if !strings.Contains(log.String(), cause) {
			t.Errorf("the log lacks %q:\n%s", cause, log)
		}
	}
}

func TestEntriesWaitOutAFullDisk(t *testing.T) {
	j, d, _ := start(t)
	d.setFull(true)
	delays, confirmed := 0, make(chan struct{})
	j.Append(journal.Entry{Write: insert(1), Delayed: func(error) { delays++ }, Confirm: func() { close(confirmed) }})
	if err := j.Do(insert(2)); !store.IsFault(err) {
		t.Errorf("a caller who waits got %v", err)
	}
	if err := j.Flush(); !store.IsFault(err) || !store.IsFault(j.Fault()) {
		t.Errorf("Flush gave %v, and Fault %v", err, j.Fault())
	}

	d.setFull(false)
	<-confirmed
	check(t, j.Flush())
	check(t, j.Fault())
	want(t, "stored", d.stored(t), 1)
	if delays != 1 {
		t.Errorf("the delay was reported %d times", delays)
	}
}

func TestCloseSavesOrSaysWhyNot(t *testing.T) {
	for _, full := range []bool{false, true} {
		j, d, _ := start(t)
		d.setFull(full)
		j.KeepSaved(time.Hour, func() { j.Append(d.entry(1)) })
		if err := j.Close(); store.IsFault(err) != full || (len(d.stored(t)) == 0) != full {
			t.Errorf("with a full disk %v: got %v, and stored %v", full, err, d.stored(t))
		}
		if j.Do(insert(2)) == nil {
			t.Error("a closed journal took an entry")
		}
	}
}

// A faultyStore has a fault that a test sets, and takes no commits.
type faultyStore struct {
	journal.Store
	sync.Mutex
	fault error
}

func (s *faultyStore) Fault() error {
	s.Lock()
	defer s.Unlock()
	return s.fault
}

func TestChangesAreCollectedInEachPeriodUnlessTheDiskFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, collected := new(faultyStore), 0
		j := journal.New(s, slog.New(slog.DiscardHandler))
		j.KeepSaved(time.Second, func() { collected++ })
		time.Sleep(3500 * time.Millisecond)
		s.Lock()
		s.fault = errors.New("the disk is full")
		s.Unlock()
		time.Sleep(time.Minute)
		synctest.Wait()
		if collected != 3 {
			t.Errorf("collected %d times", collected)
		}
		check(t, j.Close())
	})
}
