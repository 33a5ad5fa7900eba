package server

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/server/db"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
)

//go:embed migrations/*.sql
var embedded embed.FS

// Migrations returns the SQL files that make the server's tables.
func Migrations() fs.FS {
	migrations, _ := fs.Sub(embedded, "migrations") // It fails only for a malformed name.
	return migrations
}

// load reads the boards. It makes the default one and any links that are missing, and
// stores them before anyone can be told of them.
func (s *Server) load(ctx context.Context) error {
	if err := s.read(ctx); err != nil {
		return fmt.Errorf("cannot load the ZHelper boards: %w; put back a copy with 'retrowire restore'", err)
	}
	if s.boards[api.DefaultBoard] == nil {
		b := newBoard(api.DefaultBoard, world.New(s.worldConfig()))
		b.port = s.options.defaultPort()
		s.boards[b.name] = b
	}
	for _, b := range s.boards {
		if b.links.edit != "" {
			continue
		}
		b.links = newLinks(unservedBase)
		if err := s.write(b); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) read(ctx context.Context) error {
	rows, err := db.New(s.env.Store.DB).Boards(ctx)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := api.CheckName(row.Name); err != nil { // It will be part of a file's name.
			return err
		}
		record := world.Record{
			Contents: []byte(row.Contents), Private: []byte(row.Private), Locked: row.Locked, Run: row.Game,
		}
		rules, err := world.Load(record, s.worldConfig())
		if err != nil {
			return fmt.Errorf("board %s: %w", row.Name, err)
		}
		b := newBoard(row.Name, rules)
		b.port, b.links = row.Port, links{edit: row.EditSecret, view: row.ViewSecret, base: row.LinkBase}
		s.boards[b.name] = b
	}
	return nil
}

func (b *board) row(r world.Record) db.SaveBoardParams {
	return db.SaveBoardParams{
		Name: b.name, Port: b.port, EditSecret: b.links.edit, ViewSecret: b.links.view, LinkBase: b.links.base,
		Contents: string(r.Contents), Private: string(r.Private), Locked: r.Locked, Game: r.Run,
	}
}

func saveRows(rows ...db.SaveBoardParams) store.WriteFunc {
	return func(ctx context.Context, tx *store.Tx) error {
		for _, row := range rows {
			if err := db.New(tx).SaveBoard(ctx, row); err != nil {
				return err
			}
		}
		return nil
	}
}

// write stores boards as they are, and waits for that. After an error nothing is tried again.
func (s *Server) write(boards ...*board) error {
	rows := make([]db.SaveBoardParams, len(boards))
	for i, b := range boards {
		rows[i] = b.row(b.Record())
	}
	if err := s.env.Journal.Do(saveRows(rows...)); err != nil {
		return fmt.Errorf("cannot save the ZHelper boards: %w", err)
	}
	return nil
}

// saveChanged is the journal's periodic call.
func (s *Server) saveChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.appendChanged()
}

func (s *Server) appendChanged() {
	for _, b := range s.boards {
		if b.Unsaved() {
			s.appendBoard(b)
		}
	}
}

func (s *Server) appendBoard(b *board) {
	s.env.Journal.Append(journal.Entry{Write: saveRows(b.row(b.TakeRecord()))})
}

// apply runs an action on a board, and returns once its result is on the disk. Players see
// an action at once, and it cannot be taken back. So a trial write comes first, and a
// disk that fails refuses the action before it has happened.
func (s *Server) apply(b *board, action func() error) error {
	if err := s.write(b); err != nil {
		return fmt.Errorf("nothing was done: %w", err)
	}
	if err := action(); err != nil {
		return err
	}
	s.appendBoard(b)
	_ = s.env.Journal.Flush() // The action has happened, and the journal goes on trying to store it.
	return nil
}

// applyDestructive is [Server.apply] for an action that does away with some of a board's
// contents. It first copies the board into the backups, and returns that file's path.
func (s *Server) applyDestructive(b *board, name string, action func() error) (kept string, err error) {
	err = s.apply(b, func() error {
		kept, err = s.keepCopy(b, name)
		if err != nil {
			return err
		}
		return action()
	})
	return kept, err
}

func (s *Server) keepCopy(b *board, action string) (path string, err error) {
	path, err = s.env.Store.Keep("board-"+b.name+"-before-"+action, ".json", b.Export())
	if err != nil {
		return "", fmt.Errorf("cannot keep a copy of the board, so it is as it was: %w", err)
	}
	return path, nil
}

func (s *Server) erase(name string) error {
	return s.env.Journal.Do(func(ctx context.Context, tx *store.Tx) error { return db.New(tx).DeleteBoard(ctx, name) })
}
