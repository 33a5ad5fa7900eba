package server

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/retrowire/retrowire/internal/server/store"
)

//go:embed migrations/*.sql
var embedded embed.FS

// Migrations returns the SQL files that make the server's tables.
func Migrations() fs.FS {
	migrations, _ := fs.Sub(embedded, "migrations") // Fails only for a malformed name.
	return migrations
}

// Save implements [host.Service].
func (s *Server) Save(ctx context.Context) error {
	if s.world == nil {
		return nil
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	changes := s.world.takeUnsaved()
	if len(changes) == 0 {
		return nil
	}
	if err := s.env.Store.Commit(ctx, func(ctx context.Context, tx *store.Tx) error { return write(ctx, tx, changes) }); err != nil {
		s.world.markUnsaved(changes)
		return fmt.Errorf("cannot save the state of the Worlds rooms: %w", err)
	}
	return nil
}

func (w *world) takeUnsaved() []storedValue {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.state.takeUnsaved()
}

func (w *world) markUnsaved(changes []storedValue) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, v := range changes {
		w.state.unsaved[stateKey{v.room, v.ID}] = struct{}{}
	}
}

func write(ctx context.Context, tx *store.Tx, changes []storedValue) (err error) {
	for _, v := range changes {
		if kept(v.Property) {
			const replace = "REPLACE INTO worlds_room_state (room, property, flags, access, value, author) VALUES (?, ?, ?, ?, ?, ?)"
			_, err = tx.ExecContext(ctx, replace, []byte(v.room), v.ID, v.Flags, v.Access, []byte(v.Value), v.author)
		} else {
			_, err = tx.ExecContext(ctx, "DELETE FROM worlds_room_state WHERE room = ? AND property = ?", []byte(v.room), v.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// load takes all that is stored, even if the limits have been lowered since.
func (s *Server) load(ctx context.Context) error {
	return s.env.Store.Each(ctx, func(row *sql.Rows) error {
		var v storedValue
		if err := row.Scan(&v.room, &v.ID, &v.Flags, &v.Access, &v.Value, &v.author); err != nil {
			return err
		}
		s.world.state.put(v)
		return nil
	}, "SELECT room, property, flags, access, value, author FROM worlds_room_state")
}
