package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// lockTimeout is how long a write waits for another program to let go of the
// database.
const lockTimeout = 5 * time.Second

const probePeriod = time.Second

// Commit makes all of write's changes and has them on disk, or makes none. Every
// change to the database comes this way, and so takes its turn: SQLite's own wait
// is a series of sleeps, in which a writer can be passed over again and again.
// The end of ctx does not cut the commit short.
func (s *Store) Commit(ctx context.Context, write WriteFunc) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	return s.commit(context.WithoutCancel(ctx), write)
}

// commit is for a caller who holds writeMu.
func (s *Store) commit(ctx context.Context, write WriteFunc) (err error) {
	defer func() { err = s.noteFault(err) }()
	conn, err := s.DB.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if s.Fault() != nil { // Otherwise every writer in the line would wait out the same lock in turn.
		if err := setBusyTimeout(ctx, conn, 0); err != nil {
			return err
		}
		defer func() { _ = setBusyTimeout(ctx, conn, lockTimeout) }()
	}

	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := write(ctx, &Tx{tx, make(map[string]*sql.Stmt)}); err != nil {
		return err
	}
	return tx.Commit()
}

// noteFault remembers a failure that is the disk's, and puts its cause in words. Players may be told
// those words, so they name no path.
func (s *Store) noteFault(err error) error {
	cause := diskFault(err)
	if cause == "" {
		return err
	}
	_ = s.noteDamage(err)
	failure, _ := errors.AsType[*sqlite.Error](err)
	fault := fmt.Errorf("%s: %w", cause, failure)
	s.fault.Store(&fault)
	select {
	case s.failed <- struct{}{}:
	default:
	}
	return fault
}

func setBusyTimeout(ctx context.Context, conn *sql.Conn, d time.Duration) error {
	_, err := conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", d.Milliseconds()))
	return err
}

// diskFault words an error that is not the fault of what was to be written.
func diskFault(err error) string {
	switch resultCode(err) {
	case sqlite3.SQLITE_BUSY:
		return "another program has locked the database"
	case sqlite3.SQLITE_FULL:
		return "the disk is full"
	case sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN:
		return "the disk refuses to write"
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return "the database is damaged, and needs 'retrowire restore'"
	}
	return ""
}

// IsFault reports whether a commit failed because of the disk, and not because of what
// was to be written. Such a commit may succeed later.
func IsFault(err error) bool { return diskFault(err) != "" }

// Fault returns why the disk last refused a commit, until [Store.Watch] has seen
// it take writes again.
func (s *Store) Fault() error {
	if fault := s.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// Watch logs when saving begins to fail and when it works again, and when the database is found
// damaged, until ctx ends.
func (s *Store) Watch(ctx context.Context, log *slog.Logger) {
	var probes <-chan time.Time // only while saving fails
	failed, damaged := s.failed, s.damage.found
	for {
		select {
		case <-failed:
			log.Error("nothing can be saved, so lasting changes are refused for now", "folder", s.dir, "err", s.Fault())
			failed, probes = nil, time.Tick(probePeriod)
		case <-probes:
			if s.probe(context.WithoutCancel(ctx)) {
				log.Info("saving works again")
				failed, probes = s.failed, nil
			}
		case <-damaged:
			log.Error("the database is damaged", "err", s.Damage())
			damaged = nil
		case <-ctx.Done():
			return
		}
	}
}

// probe ends the fault if there is room for a large write. A small one proves
// nothing, since it fits where a failed one has made the log longer.
func (s *Store) probe(ctx context.Context) (mended bool) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if isDamage(s.Fault()) { // The write that met it would only fail again.
		return false
	}
	run := func(statements string) error {
		return s.commit(ctx, func(ctx context.Context, tx *Tx) error {
			_, err := tx.ExecContext(ctx, statements)
			return err
		})
	}
	const drop = "DROP TABLE IF EXISTS write_probe;"
	if errors.Join(run(drop+"CREATE TABLE write_probe AS SELECT zeroblob(256 << 10) AS filler"), run(drop)) != nil {
		return false
	}
	s.fault.Store(nil)
	select {
	case <-s.failed: // That was a part of this fault.
	default:
	}
	return true
}
