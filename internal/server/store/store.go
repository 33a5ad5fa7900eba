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
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// applicationID marks a database as ours, in its header. It spells "RtWr".
const applicationID = 0x52745772

// WAL lets a backup read while games write. With FULL, a commit that has
// returned survives a power cut; on macOS that takes fullfsync too. Immediate
// transactions wait for a lock, where deferred ones would fail on meeting it. The
// log grows for as long as anyone reads, and only its size limit shrinks it again.
var readWrite = fmt.Sprint("_busy_timeout=", lockPatience.Milliseconds(),
	"&_journal_mode=WAL&_synchronous=FULL&_pragma=fullfsync(1)&_pragma=journal_size_limit(8388608)&_foreign_keys=1&_txlock=immediate")

// maxConnections bounds the files and caches that a crowd's reads can open.
const maxConnections = 8

// A Store is a locked data folder with its database open and up to date.
type Store struct {
	*Folder
	// DB is for reading. Changes go through [Store.Commit].
	DB *sql.DB

	turn   sync.Mutex // to write
	fault  atomic.Pointer[error]
	failed chan struct{} // wakes Watch; holds one signal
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
	db.SetMaxOpenConns(maxConnections)
	f.sweep()
	s := &Store{Folder: f, DB: db, failed: make(chan struct{}, 1)}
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

// Each calls scan for every row of a query, until that fails.
func (s *Store) Each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	return each(ctx, s.DB, scan, query, args...)
}

func each(ctx context.Context, db *sql.DB, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Close closes the database. The folder stays locked.
func (s *Store) Close() error { return s.DB.Close() }

// touchDatabase makes the file, because SQLite would let anyone read it. It must
// come before SQLite has the file: to close any handle drops the process's locks.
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
	return resultCode(err) == sqlite3.SQLITE_CORRUPT || resultCode(err) == sqlite3.SQLITE_NOTADB
}

// resultCode returns SQLite's primary code, or 0 if the error is not SQLite's.
func resultCode(err error) int {
	const primary = 0xff
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & primary
	}
	return 0
}
