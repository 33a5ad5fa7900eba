package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/store"
)

const backupRoute = "/api/backup"

// Backup writes a copy of all the data in the folder at the absolute path dir. If a server runs
// there, it also returns that server's problems, since the copy lacks what could not be saved.
func Backup(ctx context.Context, dir string, w io.Writer) ([]console.Problem, error) {
	folder, server, err := acquire(ctx, dir)
	if err != nil {
		return nil, err
	}
	if folder != nil { // No App is started, since that needs room on the disk.
		return nil, errors.Join(folder.Backup(ctx, w), folder.Unlock())
	}
	if err := server.Call(ctx, http.MethodGet, backupRoute, nil, w); err != nil {
		return nil, err
	}
	var now status
	_ = server.Call(ctx, http.MethodGet, statusRoute, nil, &now) // The backup is made, whatever this gives.
	return now.Problems, nil
}

func (a *App) serveBackup(w http.ResponseWriter, r *http.Request, data *store.Store) {
	// A failing disk is when a backup matters most, so it is made of whatever the disk has. The status
	// tells of the failure.
	_ = a.journal.Save()

	w.Header().Set("Content-Type", "application/vnd.sqlite3")
	body := &startedWriter{Writer: w}
	if err := data.Backup(r.Context(), body); err != nil {
		if body.started {
			panic(http.ErrAbortHandler) // Only a broken connection can now tell the client that the file is not whole.
		}
		httpapi.WriteError(w, err)
	}
}

// A startedWriter notes whether anything has been written.
type startedWriter struct {
	io.Writer
	started bool
}

func (w *startedWriter) Write(b []byte) (int, error) {
	w.started = true
	return w.Writer.Write(b)
}

// Restore puts a backup in the place of the folder's data, and returns where
// that was kept, if there was any.
func Restore(ctx context.Context, dir, backup string) (kept string, err error) {
	folder, _, err := acquire(ctx, dir)
	if err != nil {
		return "", err
	}
	if folder == nil {
		return "", fmt.Errorf("a server is running on the data folder %s; stop it, and then restore", dir)
	}
	kept, err = folder.Restore(ctx, backup, migrations())
	return kept, errors.Join(err, folder.Unlock())
}
