package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func sqlFile(statement string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte("-- +goose Up\n" + statement + "\n")}
}

var (
	createNotes  = sqlFile("CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('first');")
	migrateNotes = sqlFile("UPDATE notes SET text = 'migrated';")

	version1    = Migrations{"game": fstest.MapFS{"1_notes.sql": createNotes}}
	version2    = Migrations{"game": fstest.MapFS{"1_notes.sql": createNotes, "2_up.sql": migrateNotes}}
	anotherGame = Migrations{"game": version1["game"], "other": fstest.MapFS{"1_a.sql": sqlFile("CREATE TABLE a (b TEXT);")}}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// newFolder has a name that would break a careless URI.
func newFolder(t *testing.T) *Folder {
	t.Helper()
	folder, err := Lock(filepath.Join(t.TempDir(), "my data #1 100%"))
	check(t, err)
	t.Cleanup(func() { check(t, folder.Unlock()) })
	return folder
}

func open(t *testing.T, folder *Folder, migrations Migrations) *Store {
	t.Helper()
	s, err := folder.Open(t.Context(), migrations)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func execute(t *testing.T, s *Store, statement string) error {
	return s.Commit(t.Context(), func(ctx context.Context, tx *Tx) error {
		_, err := tx.ExecContext(ctx, statement)
		return err
	})
}

func setNote(t *testing.T, s *Store, text string) {
	t.Helper()
	_, err := s.DB.ExecContext(t.Context(), "UPDATE notes SET text = ?", text)
	check(t, err)
}

func wantNote(t *testing.T, database, want string) {
	t.Helper()
	db, err := openDatabase(database, "mode=ro")
	check(t, err)
	defer func() { check(t, db.Close()) }()
	var got string
	check(t, db.QueryRowContext(t.Context(), "SELECT text FROM notes").Scan(&got))
	if got != want {
		t.Errorf("%s has the note %q, want %q", filepath.Base(database), got, want)
	}
}

func backups(t *testing.T, folder *Folder) []string {
	t.Helper()
	entries, err := os.ReadDir(folder.backupPath(""))
	check(t, err)
	var paths []string
	for _, entry := range entries {
		paths = append(paths, folder.backupPath(entry.Name()))
	}
	return paths
}

func TestOneHolderAtATime(t *testing.T) {
	folder := newFolder(t)
	if _, err := Lock(folder.dir); !errors.Is(err, ErrHeld) {
		t.Fatalf("a second Lock gave %v", err)
	}
	check(t, folder.Unlock())
	next, err := Lock(folder.dir)
	check(t, err)
	check(t, next.Unlock())
}

func TestAFolderThatCannotBeMade(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	_, err := Lock(file)
	wantError(t, err, "choose another with --data")
}

func TestDataIsCopiedAsideBeforeAMigrationOnly(t *testing.T) {
	folder := newFolder(t)
	check(t, open(t, folder, version1).Close())
	check(t, open(t, folder, version1).Close())
	if copies := backups(t, folder); len(copies) != 0 {
		t.Fatalf("copied %v with nothing to migrate", copies)
	}

	open(t, folder, version2)
	wantNote(t, folder.databasePath(), "migrated")
	copies := backups(t, folder)
	if len(copies) != 1 {
		t.Fatalf("got the copies %v", copies)
	}
	wantNote(t, copies[0], "first")
}

func TestNewerDataIsRefused(t *testing.T) {
	for _, newer := range []Migrations{version2, anotherGame} {
		folder := newFolder(t)
		check(t, open(t, folder, newer).Close())
		_, err := folder.Open(t.Context(), version1)
		wantError(t, err, "newer version")
	}
}

func TestDamagedDataPointsToRestore(t *testing.T) {
	folder := newFolder(t)
	check(t, os.WriteFile(folder.databasePath(), []byte(strings.Repeat("junk", 500)), 0o600))
	_, err := folder.Open(t.Context(), version1)
	wantError(t, err, "retrowire restore")
}

func TestEachDayHasOneCopyAndAWeekIsKept(t *testing.T) {
	s := open(t, newFolder(t), version1)
	other, err := s.Keep("board", ".json", nil)
	check(t, err)
	for day := 1; day <= 9; day++ {
		morning := time.Date(2030, 1, day, 8, 0, 0, 0, time.UTC)
		setNote(t, s, morning.Format("Jan 2"))
		check(t, s.copyForDay(t.Context(), morning))
		setNote(t, s, "evening")
		check(t, s.copyForDay(t.Context(), morning.Add(12*time.Hour)))
	}
	copies := backups(t, s.Folder)
	if len(copies) != 1+copiesKept || copies[0] != other {
		t.Fatalf("got the copies %v", copies)
	}
	wantNote(t, copies[1], "Jan 3")
	wantNote(t, copies[copiesKept], "Jan 9")
}

func TestKeepLeavesTheLastFilesOfEachLabel(t *testing.T) {
	folder := newFolder(t)
	keep := func(label string) string {
		path, err := folder.Keep(label, ".json", []byte("{}"))
		check(t, err)
		return path
	}
	other := keep("board-two")
	var paths []string
	for range filesKept + 5 {
		paths = append(paths, keep("board"))
	}
	if kept, want := backups(t, folder), append(paths[5:], other); !slices.Equal(kept, want) {
		t.Errorf("got %v\nwant %v", kept, want)
	}
}
