// Package store keeps the data folder: its lock, its SQLite database and the
// copies of that database. Each game brings its own tables and queries.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/retrowire/retrowire/internal/files"
)

// The contents of a data folder.
const (
	lockFile     = "retrowire.lock"
	databaseFile = "retrowire.db"
	backupsDir   = "backups"

	// SQLite keeps its write-ahead log and the index of that beside a database, under its name with these.
	walSuffix = "-wal"
	shmSuffix = "-shm"
)

// ErrHeld means that another process has the data folder's lock.
var ErrHeld = errors.New("the data folder is in use")

// A Folder is a data folder that this process alone may change. The system
// releases the lock however the process ends.
type Folder struct {
	dir  string
	lock *flock.Flock
}

// Lock takes the data folder at the absolute path dir, and makes it if need be.
// It does not wait: a folder that is in use gives [ErrHeld].
func Lock(dir string) (*Folder, error) {
	if err := checkWritable(dir); err != nil {
		return nil, unwritable(dir, err)
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, unwritable(dir, err)
	}
	if !locked {
		return nil, ErrHeld
	}
	return &Folder{dir: dir, lock: lock}, nil
}

// Exists reports whether dir is a data folder that has been used.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, databaseFile))
	return !errors.Is(err, os.ErrNotExist)
}

// IsDatabase reports whether a file is the database of the data folder dir.
func IsDatabase(dir string, file os.FileInfo) bool {
	database, err := os.Stat(filepath.Join(dir, databaseFile))
	return err == nil && os.SameFile(database, file)
}

// Unlock lets others have the folder. Close its [Store] first.
func (f *Folder) Unlock() error { return errors.Join(f.returnToOwner(), f.lock.Unlock()) }

func (f *Folder) databasePath() string { return filepath.Join(f.dir, databaseFile) }

func (f *Folder) backupPath(name string) string { return filepath.Join(f.dir, backupsDir, name) }

// newBackupPath returns a path that is not taken, and sorts after the earlier
// ones of its label.
func (f *Folder) newBackupPath(label, ext string) string {
	return files.Timestamped(f.backupPath(label), time.Now(), ext)
}

// checkWritable tries it, since SQLite would fail later and less clearly.
func checkWritable(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, backupsDir), 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".probe")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func unwritable(dir string, err error) error {
	return fmt.Errorf("cannot write to the data folder %s: %w; "+
		"check its owner and permissions, or choose another with --data",
		dir, files.Cause(err))
}
