//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// returnToOwner gives what root has made in another user's folder to that user,
// whose server could otherwise not start after a command under sudo.
func (f *Folder) returnToOwner() error {
	uid, gid := ownerOf(os.Stat(f.dir))
	if os.Geteuid() != 0 || uid <= 0 {
		return nil
	}
	root, err := os.OpenRoot(f.dir) // The owner's links must not lead out of it.
	if err != nil {
		return err
	}
	for _, pattern := range []string{lockFile, databaseFile + "*", backupsDir, backupsDir + "/*"} {
		names, _ := fs.Glob(root.FS(), pattern) // Only a bad pattern fails.
		for _, name := range names {
			if maker, _ := ownerOf(root.Lstat(name)); maker == 0 {
				err = errors.Join(err, root.Lchown(name, uid, gid))
			}
		}
	}
	return errors.Join(err, root.Close())
}

// ownerOf takes what Stat gives. A file that is gone belongs to -1.
func ownerOf(info fs.FileInfo, err error) (uid, gid int) {
	if err == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			return int(stat.Uid), int(stat.Gid)
		}
	}
	return -1, -1
}
