package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"

	"github.com/retrowire/retrowire/internal/files"
)

// applicationID marks a database as ours, in its header. It spells "RtWr".
const applicationID = 0x52745772

// WAL lets a backup read while games write. With FULL, a commit that has
// returned survives a power cut; on macOS that takes fullfsync too. Immediate
// transactions wait for a lock, where deferred ones would fail on meeting it. The
// log grows for as long as anyone reads, and only its size limit shrinks it again.
var readWrite = fmt.Sprint("_busy_timeout=", lockTimeout.Milliseconds(),
	"&_journal_mode=WAL&_synchronous=FULL&_pragma=fullfsync(1)"+
		"&_pragma=journal_size_limit(8388608)&_foreign_keys=1&_txlock=immediate")

// maxConnections bounds the files and caches that a crowd's reads can open.
const maxConnections = 8

// A Store is a locked data folder with its database open and up to date.
type Store struct {
	*Folder
	// DB is for reading. Changes go through [Store.Commit].
	DB *sql.DB

	writeMu sync.Mutex // held for each commit
	fault   atomic.Pointer[error]
	failed  chan struct{} // wakes Watch; holds one signal

	damage struct {
		once  sync.Once
		err   error
		found chan struct{} // closed once err is set
	}
}

// Open opens the folder's database, which it makes on first use. Before it
// migrates one that exists, it copies that aside.
func (f *Folder) Open(ctx context.Context, migrations Migrations) (*Store, error) {
	err := f.checkFile()
	if errors.Is(err, fs.ErrNotExist) {
		err = f.createDatabase(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := f.checkDatabaseWritable(); err != nil {
		return nil, unwritable(f.dir, err)
	}
	connector, err := newConnector(f.databasePath(), readWrite)
	if err != nil {
		return nil, err
	}
	s := &Store{Folder: f, failed: make(chan struct{}, 1)}
	s.damage.found = make(chan struct{})
	s.DB = sql.OpenDB(watchedConnector{connector, s.noteDamage})
	s.DB.SetMaxOpenConns(maxConnections)
	f.sweep()
	if err := s.migrate(ctx, migrations); err != nil {
		_ = s.Close()
		if isDamage(err) {
			return nil, s.noteDamage(err)
		}
		return nil, fmt.Errorf("cannot open %s: %w", f.databasePath(), err)
	}
	return s, nil
}

// each calls scan for every row of a query, until that fails.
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

// createDatabase makes the file whole or not at all, so that an empty one always means damage. It is
// also private, where SQLite would let anyone read it.
func (f *Folder) createDatabase(ctx context.Context) error {
	return files.Replace(f.databasePath(), func(empty *os.File) error {
		db, err := openDatabase(empty.Name(), "_journal_mode=OFF")
		if err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, fmt.Sprint("PRAGMA application_id = ", applicationID))
		if err := errors.Join(err, db.Close()); err != nil {
			return fmt.Errorf("cannot make %s: %w", f.databasePath(), err)
		}
		return nil
	})
}

// checkDatabaseWritable tries it, since SQLite would open the file for reading alone. It must come
// before SQLite has the file: to close any handle drops the process's locks.
func (f *Folder) checkDatabaseWritable() error {
	file, err := os.OpenFile(f.databasePath(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func openDatabase(path, options string) (*sql.DB, error) {
	connector, err := newConnector(path, options)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// newConnector goes by URI, so that a ? or a # in the path means nothing.
func newConnector(path, options string) (driver.Connector, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), // Also before a drive letter.
		RawQuery: options,
	}
	return sqlite.NewConnector(uri.String())
}

// resultCode returns SQLite's primary code, or 0 if the error is not SQLite's.
func resultCode(err error) int {
	const primary = 0xff
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & primary
	}
	return 0
}
