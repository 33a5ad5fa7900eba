package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
)

func day(number int) time.Time { return time.Date(2030, 1, number, 8, 0, 0, 0, time.UTC) }

// usedFolder returns a closed folder with many notes, a good daily copy, and a newer copy that is junk.
func usedFolder(t *testing.T) (folder *Folder, goodCopy string) {
	t.Helper()
	folder = newFolder(t)
	s := open(t, folder, version1)
	check(t, execute(t, s, "INSERT INTO notes SELECT hex(zeroblob(1000)) FROM json_each('[1,2,3,4,5,6,7,8,9]')"))
	check(t, errors.Join(s.copyForDay(t.Context(), day(1)), s.copyForDay(t.Context(), day(2)), s.Close()))
	check(t, os.WriteFile(folder.backupPath("daily-20300103.db"), []byte("junk"), 0o600))
	return folder, folder.backupPath("daily-20300102.db")
}

func TestADatabaseThatIsCutShortOrLostIsRefused(t *testing.T) {
	spoilers := map[string]func(path string) error{"deleted": os.Remove}
	for _, size := range []int64{0, 1, 100, 512, 4096, 8192} {
		spoilers[fmt.Sprint("cut to ", size)] = func(path string) error { return os.Truncate(path, size) }
	}
	for name, spoil := range spoilers {
		t.Run(name, func(t *testing.T) {
			folder, goodCopy := usedFolder(t)
			before := backups(t, folder)
			check(t, spoil(folder.databasePath()))
			for range 2 { // The first refusal must not make it look new.
				_, err := folder.Open(t.Context(), version1)
				wantError(t, err, `retrowire restore "`+goodCopy)
			}
			wantError(t, folder.Backup(t.Context(), io.Discard), goodCopy)
			if after := backups(t, folder); !slices.Equal(after, before) {
				t.Errorf("the backups were %v, and are %v", before, after)
			}

			_, err := folder.Restore(t.Context(), goodCopy, version1)
			check(t, err)
			open(t, folder, version1)
			wantNote(t, folder.databasePath(), "first")
		})
	}
}

func TestAnEmptyDatabaseWithNoCopyIsRefusedToo(t *testing.T) {
	folder := newFolder(t)
	check(t, os.WriteFile(folder.databasePath(), nil, 0o600))
	_, err := folder.Open(t.Context(), version1)
	wantError(t, err, "has no good copy")
}

func TestDamageIsRememberedWhateverMeetsIt(t *testing.T) {
	for name, meet := range map[string]func(*testing.T, *Store) error{
		"a read of many rows": func(t *testing.T, s *Store) error {
			return each(t.Context(), s.DB, func(*sql.Rows) error { return nil }, "SELECT text FROM notes")
		},
		"a read of one row": func(t *testing.T, s *Store) error {
			return s.DB.QueryRowContext(t.Context(), "SELECT max(text) FROM notes").Scan(new(string))
		},
		"a commit":       func(t *testing.T, s *Store) error { return execute(t, s, "UPDATE notes SET text = ''") },
		"the daily copy": func(t *testing.T, s *Store) error { return s.copyForDay(t.Context(), day(4)) },
		"a backup":       func(t *testing.T, s *Store) error { return s.Backup(t.Context(), io.Discard) },
	} {
		t.Run(name, func(t *testing.T) {
			s, goodCopy := openWithLastPageSpoilt(t)
			before := backups(t, s.Folder)
			check(t, s.Damage())
			wantError(t, meet(t, s), "retrowire restore")
			wantError(t, s.Damage(), goodCopy)
			if s.Fault() != nil && s.probe(t.Context()) {
				t.Error("the damage counts as mended")
			}
			if after := backups(t, s.Folder); !slices.Equal(after, before) {
				t.Errorf("the backups were %v, and are %v", before, after)
			}
		})
	}
}

func TestDamageIsFoundAtTheStartEvenIfTheDayHasItsCopy(t *testing.T) {
	s, _ := openWithLastPageSpoilt(t)
	check(t, os.WriteFile(s.dailyPath(time.Now()), nil, 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel()
	s.CopyDaily(ctx, slog.New(slog.DiscardHandler)) // It returns once it has met damage.
	wantError(t, s.Damage(), "is damaged")
}

func openWithLastPageSpoilt(t *testing.T) (_ *Store, goodCopy string) {
	t.Helper()
	folder, goodCopy := usedFolder(t)
	data, err := os.ReadFile(folder.databasePath())
	check(t, err)
	clear(data[len(data)-4096:])
	check(t, os.WriteFile(folder.databasePath(), data, 0o600))
	return open(t, folder, version1), goodCopy
}
