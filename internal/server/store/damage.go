package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/retrowire/retrowire/internal/plural"
)

// smallestDatabase is the size of SQLite's smallest page.
const smallestDatabase = 512

// A corruption is damage that our own checks have found, where SQLite gives no error.
type corruption string

func (c corruption) Error() string { return string(c) }

func isDamage(err error) bool {
	code := resultCode(err)
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.As(err, new(corruption))
}

// Damage returns, with its remedy, the first damage that a read, a commit or a copy has met in the
// database. It lasts until the store is closed, since only a restore mends it.
func (s *Store) Damage() error {
	select {
	case <-s.damage.found:
		return s.damage.err
	default:
		return nil
	}
}

// noteDamage returns [Store.Damage] in the place of an error that shows damage, and any other as it is.
func (s *Store) noteDamage(err error) error {
	if !isDamage(err) {
		return err
	}
	s.damage.once.Do(func() {
		s.damage.err = s.explainDamage(err)
		close(s.damage.found)
	})
	return s.damage.err
}

func (f *Folder) explainDamage(cause error) error {
	return fmt.Errorf("%s is damaged: %w; %s", f.databasePath(), cause, f.remedy())
}

// remedy names the newest of the automatic copies that is whole.
func (f *Folder) remedy() string {
	for _, copied := range f.copies() {
		path := f.backupPath(copied.Name())
		if !strings.HasPrefix(copied.Name(), beforeRestore) && verifyFile(path) == nil {
			return fmt.Sprintf(`with the server stopped, put back the newest good copy: retrowire restore "%s" --data "%s"`,
				path, f.dir)
		}
	}
	return fmt.Sprintf("%s has no good copy, so put back a backup of your own with 'retrowire restore', "+
		"or start afresh in another folder with --data", f.backupPath(""))
}

// copies returns the databases among the backups, newest first.
func (f *Folder) copies() []fs.FileInfo {
	var found []fs.FileInfo
	entries, _ := os.ReadDir(f.backupPath("")) // A folder that cannot be read offers none.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(info.Name()) == ".db" && info.Size() > 0 {
			found = append(found, info)
		}
	}
	slices.Reverse(found) // Of two with the same time, the later name is the newer.
	slices.SortStableFunc(found, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return found
}

// checkFile refuses a database that has been cut short or lost. SQLite would take either for a new
// one and delete its write-ahead log, and the empty daily copies would push the good ones out.
// It returns [fs.ErrNotExist] for a folder that has never held data.
func (f *Folder) checkFile() error {
	info, err := os.Stat(f.databasePath())
	if errors.Is(err, fs.ErrNotExist) {
		if _, noLog := os.Stat(f.databasePath() + walSuffix); noLog == nil || len(f.copies()) > 0 {
			return fmt.Errorf("%s is missing, though this folder has held data; %s", f.databasePath(), f.remedy())
		}
	}
	if err == nil && info.Size() < smallestDatabase {
		return f.explainDamage(corruption("it has been cut to " + plural.Of(int(info.Size()), "byte")))
	}
	return err
}

// verify reads the whole of a database, and returns damage unless it is whole and ours.
func verify(ctx context.Context, db *sql.DB) error {
	var id int
	var integrity string
	err := db.QueryRowContext(ctx, "SELECT * FROM pragma_application_id, pragma_integrity_check").Scan(&id, &integrity)
	switch {
	case err != nil:
		return err
	case id != applicationID:
		return corruption("it is empty, or is another program's")
	case integrity != "ok":
		return corruption("it fails SQLite's integrity check")
	}
	return nil
}

func verifyFile(path string) error {
	db, err := openDatabase(path, "immutable=1")
	if err != nil {
		return err
	}
	return errors.Join(verify(context.Background(), db), db.Close())
}
