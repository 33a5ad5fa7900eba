package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// applicationID marks a database as ours, in its header. It spells "RtWr".
const applicationID = 0x52745772

// WAL lets a backup read while games write. With FULL, a commit that has
// returned survives a power cut. Immediate transactions wait for their turn,
// where deferred ones would fail on meeting another writer.
const readWrite = "_busy_timeout=5000&_journal_mode=WAL&_synchronous=FULL&_foreign_keys=1&_txlock=immediate"

// A Store is a locked data folder with its database open and up to date.
type Store struct {
	*Folder
	DB *sql.DB
}

// Open opens the folder's database, which it makes on first use. Before it
// migrates one that exists, it copies that aside.
func (f *Folder) Open(ctx context.Context, migrations Migrations) (*Store, error) {
	fresh, err := f.touchDatabase()
	if err != nil {
		return nil, unwritable(f.dir, err)
	}
	db, err := openDatabase(f.databasePath(), readWrite)
	if err != nil {
		return nil, err
	}
	s := &Store{Folder: f, DB: db}
	if err := s.migrate(ctx, migrations, fresh); err != nil {
		_ = db.Close()
		if isDamage(err) {
			return nil, fmt.Errorf("%s is damaged: %w; put back a copy from %s with 'retrowire restore'",
				f.databasePath(), err, f.backupPath(""))
		}
		return nil, fmt.Errorf("cannot open %s: %w", f.databasePath(), err)
	}
	return s, nil
}

// Close closes the database. The folder stays locked.
func (s *Store) Close() error { return s.DB.Close() }

// touchDatabase makes the file, because SQLite would let anyone read it.
func (f *Folder) touchDatabase() (fresh bool, err error) {
	file, err := os.OpenFile(f.databasePath(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return false, err
	}
	info, err := file.Stat()
	return err == nil && info.Size() == 0, errors.Join(err, file.Close())
}

// openDatabase goes by URI, so that a ? or a # in the path means nothing.
func openDatabase(path, options string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), // Also before a drive letter.
		RawQuery: options,
	}
	return sql.Open("sqlite", uri.String())
}

func isDamage(err error) bool {
	const primaryCode = 0xff
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && (failure.Code()&primaryCode == sqlite3.SQLITE_CORRUPT || failure.Code()&primaryCode == sqlite3.SQLITE_NOTADB)
}
