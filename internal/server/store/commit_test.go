package store

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
)

func TestARefusedWriteIsNoFault(t *testing.T) {
	s := open(t, newFolder(t), version1)
	refusal := errors.New("no")
	err := s.Commit(t.Context(), func(ctx context.Context, tx *Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE notes SET text = 'half'")
		return errors.Join(err, refusal)
	})
	if !errors.Is(err, refusal) || execute(t, s, "UPDATE nothing SET a = 1") == nil || s.Fault() != nil {
		t.Errorf("got %v, and the fault %v", err, s.Fault())
	}
	wantNote(t, s.databasePath(), "first")
}

func TestALineOfWritersWaitsOutALockOnce(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	s := open(t, newFolder(t), version1)
	other, err := openDatabase(s.databasePath(), readWrite)
	check(t, err)
	defer func() { check(t, other.Close()) }()
	lock, err := other.BeginTx(t.Context(), nil)
	check(t, err)

	const writers = 100
	start := time.Now()
	var line sync.WaitGroup
	for range writers {
		line.Go(func() { wantError(t, execute(t, s, "UPDATE notes SET text = 'lost'"), "locked the database") })
	}
	line.Wait()
	if took := time.Since(start); took < lockTimeout || took > writers/10*lockTimeout {
		t.Errorf("the refusals took %v", took)
	}
	if s.probe(t.Context()) || s.Fault() == nil {
		t.Error("the fault has ended before the lock")
	}

	check(t, lock.Rollback())
	check(t, execute(t, s, "UPDATE notes SET text = 'kept'"))
	wantNote(t, s.databasePath(), "kept")
	if !s.probe(t.Context()) || s.Fault() != nil {
		t.Errorf("the fault is still %v", s.Fault())
	}
}

func TestASmallWriteDoesNotEndAFullDisk(t *testing.T) {
	s := open(t, newFolder(t), version1)
	s.DB.SetMaxOpenConns(1) // The limit is a connection's.
	check(t, execute(t, s, "PRAGMA max_page_count = 10"))
	wantError(t, execute(t, s, "INSERT INTO notes VALUES (zeroblob(100000))"), "the disk is full")
	check(t, execute(t, s, "UPDATE notes SET text = 'small'"))
	if s.probe(t.Context()) || s.Fault() == nil {
		t.Error("the fault has ended with no room made")
	}
}

func TestACommitOutlastsItsContext(t *testing.T) {
	s := open(t, newFolder(t), version1)
	ctx, cancel := context.WithCancel(t.Context())
	check(t, s.Commit(ctx, func(ctx context.Context, tx *Tx) error {
		defer cancel()
		_, err := tx.ExecContext(ctx, "UPDATE notes SET text = 'whole'")
		return err
	}))
	wantNote(t, s.databasePath(), "whole")
}

func TestCommitsAreDurable(t *testing.T) {
	s := open(t, newFolder(t), version1)
	var mode string
	var synchronous, fullSync int
	check(t, s.DB.QueryRowContext(t.Context(), "SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_fullfsync").
		Scan(&mode, &synchronous, &fullSync))
	if mode != "wal" || synchronous != 2 || fullSync != 1 {
		t.Errorf("the mode is %s, with synchronous %d and fullfsync %d", mode, synchronous, fullSync)
	}
}

func TestHalfMadeCopiesAreSweptAway(t *testing.T) {
	folder := newFolder(t)
	for _, name := range []string{".restoring", ".restoring-wal", ".daily-20260101.db.34", ".mine", "daily-20260101.db"} {
		check(t, os.WriteFile(folder.backupPath(name), nil, 0o600))
	}
	open(t, folder, version1)
	want := []string{folder.backupPath(".mine"), folder.backupPath("daily-20260101.db")}
	if left := backups(t, folder); !slices.Equal(left, want) {
		t.Errorf("the backups are %q", left)
	}
}
