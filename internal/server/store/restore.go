package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/retrowire/retrowire/internal/files"
)

var errNotBackup = errors.New("it is damaged, or is no backup; " +
	"give a file from 'retrowire backup' or a .db from the data folder's backups")

// Restore makes the backup at path the folder's database, which must be closed.
// It returns where it kept the one before, or "" if there was none. A backup
// that this program could not run on changes nothing.
func (f *Folder) Restore(ctx context.Context, path string, migrations Migrations) (kept string, err error) {
	// SQLite must write beside a database that has a log, and the backup's folder may not allow that.
	work := f.backupPath("." + restoring)
	f.sweep()
	defer f.sweep()
	if err := copyWithLog(path, work); err != nil {
		return "", fmt.Errorf("cannot restore %s: %w", path, err)
	}
	backup, err := openDatabase(work, "mode=rw")
	if err != nil {
		return "", err
	}
	defer func() { _ = backup.Close() }()
	if err := checkBackup(ctx, backup, migrations); err != nil {
		return "", fmt.Errorf("cannot restore %s: %w", path, err)
	}

	err = files.Replace(f.databasePath(), func(next *os.File) error {
		if err := errors.Join(copyInto(ctx, backup, next), backup.Close()); err != nil {
			return err
		}
		kept, err = f.moveAside()
		return err
	})
	return kept, err
}

// copyWithLog copies a database, and its write-ahead log if it has one.
func copyWithLog(from, to string) error {
	from, err := filepath.EvalSymlinks(from) // The log is beside the file, and not beside a link to it.
	if err != nil {
		return files.Cause(err)
	}
	if err := copyFile(from, to); err != nil {
		return err
	}
	if err := copyFile(from+walSuffix, to+walSuffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func copyFile(from, to string) error {
	if info, err := os.Stat(from); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is a folder or a device; name a backup file")
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func checkBackup(ctx context.Context, db *sql.DB, migrations Migrations) error {
	if err := verify(ctx, db); isDamage(err) {
		return errNotBackup
	} else if err != nil {
		return err
	}
	started, err := ownersWithHistory(ctx, db)
	if err != nil {
		return err
	}
	if len(started) == 0 {
		return errNotBackup
	}
	_, err = pendingMigrations(ctx, db, started, migrations)
	return err
}

// moveAside works on files and not through SQLite, since damage is the usual
// reason for a restore. After a crash the log holds the latest commits, so it
// goes along, under the name by which SQLite will find it.
func (f *Folder) moveAside() (kept string, err error) {
	path := f.newBackupPath(beforeRestore, ".db")
	for _, suffix := range []string{"", walSuffix, shmSuffix} {
		switch err := os.Rename(f.databasePath()+suffix, path+suffix); {
		case err == nil:
			kept = path
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		}
	}
	return kept, nil
}
