//go:build unix

package store

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRootLeavesTheDataToTheFoldersOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can write to another user's folder")
	}
	const user, group = 4242, 4343
	folder := newFolder(t)
	check(t, os.Chown(folder.dir, user, group))
	check(t, open(t, folder, version1).Close())
	unrelated := filepath.Join(folder.dir, "notes.txt")
	check(t, os.WriteFile(unrelated, nil, 0o600))
	kept, err := restore(t, folder, backupWithNote(t, version1, "backed up"))
	check(t, err)
	check(t, folder.Unlock())

	for _, path := range []string{folder.databasePath(), folder.lock.Path(), filepath.Dir(kept), kept} {
		if uid, gid := ownerOf(os.Stat(path)); uid != user || gid != group {
			t.Errorf("%s belongs to %d:%d", filepath.Base(path), uid, gid)
		}
	}
	if uid, _ := ownerOf(os.Stat(unrelated)); uid != 0 {
		t.Errorf("a file that is no part of the data went to %d", uid)
	}
}
