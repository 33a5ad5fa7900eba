//go:build !unix

package store

// returnToOwner has nothing to do where new files inherit their folder's rights.
func (f *Folder) returnToOwner() error { return nil }
