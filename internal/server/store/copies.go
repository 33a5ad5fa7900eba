package store

import (
	"context"
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/files"
)

// The labels of the database's copies.
const (
	daily           = "daily"
	beforeMigration = "before-migration"
	beforeRestore   = "before-restore" // Never pruned: it may be the only copy of its data.
)

// restoring labels the working copy of a backup that is being restored.
const restoring = "restoring"

const (
	copiesKept = 7  // of the database, for each label
	filesKept  = 20 // by [Folder.Keep], for each label
)

// Keep saves something that is about to be replaced as a new file among the backups, and returns
// its path. The file's name is label, the time and ext. Players can cause such files, so only the
// last 20 of a label are kept.
func (f *Folder) Keep(label, ext string, data []byte) (string, error) {
	path := f.newBackupPath(label, ext)
	if err := files.Write(path, data); err != nil {
		return "", err
	}
	f.prune(label, path, filesKept)
	return path, nil
}

// CopyDaily checks the database, and sees that each day has a copy of it. It returns when ctx ends or
// the database is found damaged, after which no copy may push out an older one.
func (s *Store) CopyDaily(ctx context.Context, log *slog.Logger) {
	if _, err := os.Stat(s.dailyPath(time.Now())); err == nil { // Otherwise the first copy checks it.
		_ = s.noteDamage(verify(ctx, s.DB))
	}
	for s.Damage() == nil {
		if err := s.copyForDay(ctx, time.Now()); err != nil && ctx.Err() == nil && !isDamage(err) {
			log.Error("cannot make the daily copy of the data; trying again in an hour", "err", err)
		}
		select {
		case <-time.After(time.Hour):
		case <-s.damage.found:
		case <-ctx.Done():
			return
		}
	}
}

func (f *Folder) dailyPath(day time.Time) string {
	return f.backupPath(daily + day.UTC().Format("-20060102") + ".db")
}

func (s *Store) copyForDay(ctx context.Context, day time.Time) error {
	if _, err := os.Stat(s.dailyPath(day)); err == nil {
		return nil
	}
	return s.rotate(ctx, daily, s.dailyPath(day))
}

// rotate copies the database to path if it is whole, and then removes the oldest copies with the
// same label.
func (s *Store) rotate(ctx context.Context, label, path string) error {
	err := verify(ctx, s.DB)
	if err == nil {
		err = files.Replace(path, func(f *os.File) error { return copyInto(ctx, s.DB, f) })
	}
	if err != nil {
		return s.noteDamage(err)
	}
	s.prune(label, path, copiesKept)
	return nil
}

// prune removes the oldest files of a label, until so many are left. It spares the one at latest,
// which after a change of the clock may not sort last.
func (f *Folder) prune(label, latest string, keep int) {
	ext := filepath.Ext(latest)
	ofLabel := regexp.MustCompile("^" + regexp.QuoteMeta(label) + `-[0-9.-]+` + regexp.QuoteMeta(ext) + "$")
	older, _ := os.ReadDir(f.backupPath("")) // They come by name, which is by age.
	older = slices.DeleteFunc(older, func(entry os.DirEntry) bool {
		return !ofLabel.MatchString(entry.Name()) || entry.Name() == filepath.Base(latest)
	})
	for _, old := range older[:max(len(older)+1-keep, 0)] {
		_ = os.Remove(f.backupPath(old.Name())) // It only takes up room, and the next call tries again.
	}
}

// sweep removes the halves of copies that a crash has left.
func (f *Folder) sweep() {
	entries, _ := os.ReadDir(f.backupPath("")) // They only take up room.
	for _, entry := range entries {
		for _, label := range []string{restoring, daily, beforeMigration} {
			if strings.HasPrefix(entry.Name(), "."+label) {
				_ = os.Remove(f.backupPath(entry.Name()))
			}
		}
	}
}

// copyInto fills an empty file with a database that needs no log beside it.
func copyInto(ctx context.Context, db *sql.DB, empty *os.File) error {
	_, err := db.ExecContext(ctx, "VACUUM INTO ?", empty.Name())
	return err
}
