package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/retrowire/retrowire/internal/files"
)

var errNotBackup = errors.New("it is damaged, or is no backup; give a file from 'retrowire backup' or a .db from the data folder's backups")

// Restore makes the backup at path the folder's database, which must be closed.
// It returns where it kept the one before, or "" if there was none. A backup
// that this program could not run on changes nothing.
func (f *Folder) Restore(ctx context.Context, path string, migrations Migrations) (kept string, err error) {
	if err := checkReadable(path); err != nil {
		return "", fmt.Errorf("cannot restore %s: %w", path, files.Cause(err))
	}
	backup, err := openDatabase(path, "mode=ro")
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

// checkReadable names the causes that SQLite would call an I/O error.
func checkReadable(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is a folder or a device; name a backup file")
	}
	return errors.Join(err, f.Close())
}

func checkBackup(ctx context.Context, db *sql.DB, migrations Migrations) error {
	var id int
	var integrity string
	err := db.QueryRowContext(ctx, "SELECT * FROM pragma_application_id, pragma_integrity_check").Scan(&id, &integrity)
	if err != nil && !isDamage(err) {
		return err
	}
	if id != applicationID || integrity != "ok" {
		return errNotBackup
	}
	_, err = pendingMigrations(ctx, db, migrations)
	return err
}

// moveAside works on files and not through SQLite, since damage is the usual
// reason for a restore. After a crash the log holds the latest commits, so it
// goes along, under the name by which SQLite will find it.
func (f *Folder) moveAside() (kept string, err error) {
	path := f.newBackupPath(beforeRestore, ".db")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		switch err := os.Rename(f.databasePath()+suffix, path+suffix); {
		case err == nil:
			kept = path
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		}
	}
	return kept, nil
}
