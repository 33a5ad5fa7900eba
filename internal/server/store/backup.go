package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/files"
)

// The labels of the database's copies.
const (
	snapshot        = "snapshot"
	daily           = "daily"
	beforeMigration = "before-migration"
	beforeRestore   = "before-restore" // Never pruned: it may be the only copy of its data.
)

const copiesKept = 7

// Snapshot makes a consistent copy of the database while it is in use. The copy
// exists until use returns.
func (s *Store) Snapshot(ctx context.Context, use func(*os.File)) error {
	f, err := os.CreateTemp(s.backupPath(""), "."+snapshot)
	if err != nil {
		return err
	}
	if err = copyInto(ctx, s.DB, f); err == nil {
		use(f)
	} else {
		err = fmt.Errorf("cannot make the copy in %s, where it needs room for a moment: %w", s.backupPath(""), err)
	}
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}

// CopyDaily sees that each day has a copy of the database, until ctx ends.
func (s *Store) CopyDaily(ctx context.Context, log *slog.Logger) {
	for {
		if err := s.copyForDay(ctx, time.Now()); err != nil && ctx.Err() == nil {
			log.Error("cannot make the daily copy of the data; trying again in an hour", "err", err)
		}
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Store) copyForDay(ctx context.Context, day time.Time) error {
	path := s.backupPath(daily + day.UTC().Format("-20060102") + ".db")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return s.rotate(ctx, daily, path)
}

// rotate copies the database to path, and then removes the oldest copies with
// the same label.
func (s *Store) rotate(ctx context.Context, label, path string) error {
	if err := copyTo(ctx, s.DB, path); err != nil {
		return err
	}
	copies, err := os.ReadDir(filepath.Dir(path)) // By name, which is by age.
	copies = slices.DeleteFunc(copies, func(entry os.DirEntry) bool {
		return !strings.HasPrefix(entry.Name(), label+"-") || filepath.Ext(entry.Name()) != ".db"
	})
	for _, old := range copies[:max(len(copies)-copiesKept, 0)] {
		err = errors.Join(err, os.Remove(s.backupPath(old.Name())))
	}
	return err
}

// sweep removes the halves of copies that a crash has left.
func (f *Folder) sweep() {
	entries, _ := os.ReadDir(f.backupPath("")) // They only take up room.
	for _, entry := range entries {
		for _, label := range []string{snapshot, daily, beforeMigration} {
			if strings.HasPrefix(entry.Name(), "."+label) {
				_ = os.Remove(f.backupPath(entry.Name()))
			}
		}
	}
}

func copyTo(ctx context.Context, db *sql.DB, path string) error {
	return files.Replace(path, func(f *os.File) error { return copyInto(ctx, db, f) })
}

// copyInto fills an empty file with a database that needs no log beside it.
func copyInto(ctx context.Context, db *sql.DB, empty *os.File) error {
	_, err := db.ExecContext(ctx, "VACUUM INTO ?", empty.Name())
	return err
}
