package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	sqlite3 "modernc.org/sqlite/lib"
)

// Backup writes a consistent copy of the database while it is in use. It needs no room on the data's
// disk. It checks the database first, and writes nothing if that is damaged.
func (s *Store) Backup(ctx context.Context, w io.Writer) error {
	if err := s.noteDamage(verify(ctx, s.DB)); err != nil {
		return err
	}
	return writePages(ctx, s.DB, w)
}

// Backup is [Store.Backup] for a database that is closed. It leaves the data as it is, even if that
// is from an earlier version.
func (f *Folder) Backup(ctx context.Context, w io.Writer) error {
	if err := f.checkFile(); err != nil {
		return err
	}
	err := f.backUpWith(ctx, "mode=rw", w)
	if errors.Is(err, errNoRoomToRead) {
		// SQLite keeps the index of its log in a file, unless a connection has the database to itself.
		err = f.backUpWith(ctx, "mode=rw&_pragma=locking_mode(exclusive)", w)
	}
	if isDamage(err) {
		return f.explainDamage(err)
	}
	return err
}

var errNoRoomToRead = errors.New("the database cannot be read")

func (f *Folder) backUpWith(ctx context.Context, options string, w io.Writer) error {
	db, err := openDatabase(f.databasePath(), options)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // Nothing was changed.
	err = verify(ctx, db)
	switch resultCode(err) {
	case sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN:
		return fmt.Errorf("%w: %w", errNoRoomToRead, err)
	}
	if err != nil {
		return err
	}
	return writePages(ctx, db, w)
}

// writePages writes the database as one query sees it, with the commits that are still in its log.
func writePages(ctx context.Context, db *sql.DB, w io.Writer) error {
	// These two bytes of the header say that a file needs a log beside it, which the copy does not.
	const writeVersion, readVersion, rollbackJournal = 18, 19, 1
	return each(ctx, db, func(row *sql.Rows) error {
		var number int
		var page []byte
		if err := row.Scan(&number, &page); err != nil {
			return err
		}
		if number == 1 {
			page[writeVersion], page[readVersion] = rollbackJournal, rollbackJournal
		}
		_, err := w.Write(page)
		return err
	}, "SELECT pgno, data FROM sqlite_dbpage ORDER BY pgno")
}
