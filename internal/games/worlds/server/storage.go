package server

import (
	"context"
	"embed"
	"io/fs"

	"github.com/retrowire/retrowire/internal/games/worlds/server/db"
	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/worlds"
)

//go:embed migrations/*.sql
var embedded embed.FS

// Migrations returns the SQL files that make the server's tables.
func Migrations() fs.FS {
	migrations, _ := fs.Sub(embedded, "migrations") // It fails only for a malformed name.
	return migrations
}

// loadValues returns the shared values on the disk, oldest first.
func (s *Server) loadValues(ctx context.Context) ([]world.Value, error) {
	rows, err := db.New(s.env.Store.DB).ListValues(ctx)
	values := make([]world.Value, len(rows))
	for i, row := range rows {
		values[i] = world.Value{
			Room: string(row.Room),
			Property: worlds.Property{
				ID:     worlds.PropertyID(row.Property),
				Flags:  worlds.PropertyFlags(row.Flags),
				Access: worlds.PropertyAccess(row.Access),
				Value:  string(row.Value),
			},
			Author:   row.Author.Int64,
			Sequence: row.Sequence,
		}
	}
	return values, err
}

func (s *Server) saveValues(changes world.Changes) {
	s.env.Journal.Append(journal.Entry{Write: func(ctx context.Context, tx *store.Tx) error {
		return writeValues(ctx, db.New(tx), changes)
	}})
}

func writeValues(ctx context.Context, queries *db.Queries, changes world.Changes) error {
	for _, key := range changes.Removed {
		err := queries.DeleteValue(ctx, db.DeleteValueParams{Room: []byte(key.Room), Property: int64(key.ID)})
		if err != nil {
			return err
		}
	}
	for _, v := range changes.Set {
		err := queries.PutValue(ctx, db.PutValueParams{
			Room:     []byte(v.Room),
			Property: int64(v.Property.ID),
			Flags:    int64(v.Property.Flags),
			Access:   int64(v.Property.Access),
			Value:    []byte(v.Property.Value),
			Author:   v.Author,
			Sequence: v.Sequence,
		})
		if err != nil {
			return err
		}
	}
	return nil
}
