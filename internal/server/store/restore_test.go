package store

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func backupWithNote(t *testing.T, migrations Migrations, note string) []byte {
	t.Helper()
	s := open(t, newFolder(t), migrations)
	setNote(t, s, note)
	var backup bytes.Buffer
	check(t, s.Backup(t.Context(), &backup))
	return backup.Bytes()
}

func restore(t *testing.T, folder *Folder, backup []byte) (kept string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup")
	check(t, os.WriteFile(path, backup, 0o400))
	return folder.Restore(t.Context(), path, version1)
}

// copyAsCrashed returns a folder with the files that a kill of the store would leave.
func copyAsCrashed(t *testing.T, running *Store) *Folder {
	crashed := newFolder(t)
	check(t, copyWithLog(running.databasePath(), crashed.databasePath()))
	return crashed
}

func TestRestoreKeepsWhatACrashLeftInTheLog(t *testing.T) {
	running := open(t, newFolder(t), version1)
	setNote(t, running, "before the crash")
	crashed := copyAsCrashed(t, running)

	kept, err := restore(t, crashed, backupWithNote(t, version1, "backed up"))
	check(t, err)
	wantNote(t, crashed.databasePath(), "backed up")

	_, err = crashed.Restore(t.Context(), kept, version1)
	check(t, err)
	wantNote(t, crashed.databasePath(), "before the crash")
}

func TestRestoreOverDamagedData(t *testing.T) {
	folder := newFolder(t)
	check(t, os.WriteFile(folder.databasePath(), []byte("junk"), 0o600))
	kept, err := restore(t, folder, backupWithNote(t, version1, "backed up"))
	check(t, err)
	open(t, folder, version1)
	wantNote(t, folder.databasePath(), "backed up")
	if data, _ := os.ReadFile(kept); string(data) != "junk" {
		t.Errorf("kept %q", data)
	}
}

func TestABadBackupChangesNothing(t *testing.T) {
	good := backupWithNote(t, version1, "backed up")
	foreign := append([]byte(nil), good...)
	copy(foreign[68:], "else") // The application id.

	folder := newFolder(t)
	check(t, open(t, folder, version1).Close())
	for _, bad := range []struct {
		name, want string
		data       []byte
	}{
		{"empty", "no backup", nil},
		{"text", "no backup", []byte(`{"format": "something else"}`)},
		{"cut short", "damaged", good[:len(good)/2]},
		{"another program's", "no backup", foreign},
		{"newer", "newer version", backupWithNote(t, version2, "newer")},
	} {
		t.Run(bad.name, func(t *testing.T) {
			_, err := restore(t, folder, bad.data)
			wantError(t, err, bad.want)
			wantNote(t, folder.databasePath(), "first")
		})
	}
	if kept := backups(t, folder); len(kept) != 0 {
		t.Errorf("set aside %v", kept)
	}
}

func TestRestoreWritesNothingBesideTheBackup(t *testing.T) {
	closed := newFolder(t)
	check(t, open(t, closed, version1).Close())
	data, err := os.ReadFile(closed.databasePath()) // Like a before-restore copy, it asks for a log.
	check(t, err)
	dir := t.TempDir()
	path := filepath.Join(dir, "before-restore.db")
	// A folder in the place of the log's index stops root too, which permissions would not.
	check(t, errors.Join(os.WriteFile(path, data, 0o400), os.Mkdir(path+shmSuffix, 0o500), os.Chmod(dir, 0o500)))
	t.Cleanup(func() { check(t, os.Chmod(dir, 0o700)) })

	folder := newFolder(t)
	_, err = folder.Restore(t.Context(), path, version1)
	check(t, err)
	wantNote(t, folder.databasePath(), "first")
	if beside, _ := os.ReadDir(dir); len(beside) != 2 || len(backups(t, folder)) != 0 {
		t.Errorf("it left %v and %v", beside, backups(t, folder))
	}
}

func TestAClosedDatabaseIsBackedUpWithNoRoomForTheIndexOfItsLog(t *testing.T) {
	running := open(t, newFolder(t), version1)
	setNote(t, running, "before the crash")
	crashed := copyAsCrashed(t, running)
	check(t, os.Symlink(filepath.Join(crashed.dir, "no", "room"), crashed.databasePath()+shmSuffix))
	if err := crashed.backUpWith(t.Context(), "mode=rw", io.Discard); err == nil {
		t.Skip("this system can read the database without that file")
	}

	var backup bytes.Buffer
	check(t, crashed.Backup(t.Context(), &backup))
	restored := newFolder(t)
	_, err := restore(t, restored, backup.Bytes())
	check(t, err)
	wantNote(t, restored.databasePath(), "before the crash")
}
