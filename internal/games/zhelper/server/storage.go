package server

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"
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
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.save(ctx)
}

// save writes every board that has changed, in one commit.
func (s *Server) save(ctx context.Context) error {
	changed := make(map[*hostedBoard]contents)
	for _, b := range s.boards {
		if b.unsaved.Swap(false) {
			changed[b] = b.snapshot()
		}
	}
	if len(changed) == 0 {
		return nil
	}
	if err := s.write(ctx, changed); err != nil {
		for b := range changed {
			b.unsaved.Store(true)
		}
		return fmt.Errorf("cannot save the ZHelper boards: %w", err)
	}
	return nil
}

func (s *Server) write(ctx context.Context, boards map[*hostedBoard]contents) error {
	tx, err := s.env.Store.DB.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for b, c := range boards {
		const upsert = `INSERT INTO zhelper_boards (name, port, contents) VALUES (?, ?, ?)
			ON CONFLICT (name) DO UPDATE SET port = excluded.port, contents = excluded.contents`
		if _, err := tx.ExecContext(ctx, upsert, b.name, b.port, string(formatFile(&c))); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (s *Server) erase(ctx context.Context, name string) error {
	_, err := s.env.Store.DB.ExecContext(ctx, "DELETE FROM zhelper_boards WHERE name = ?", name)
	return err
}

// load reads the boards, and makes the default one if it is missing. Its port
// is a setting, and is stored only for commands that run without a server.
func (s *Server) load(ctx context.Context) error {
	if err := s.read(ctx); err != nil {
		return fmt.Errorf("cannot load the ZHelper boards: %w; put back a copy with 'retrowire restore'", err)
	}
	b, stored := s.boards[DefaultBoard]
	if !stored {
		b = &hostedBoard{board: newBoard(emptyContents()), name: DefaultBoard}
		s.boards[DefaultBoard] = b
	}
	if stored && s.env.Network == nil {
		return nil
	}
	b.port = s.options.Port
	b.unsaved.Store(true)
	for _, other := range s.boards {
		if other != b && other.port == b.port {
			return fmt.Errorf("port %d belongs to ZHelper board %s; choose another with --zhelper-port", b.port, other.name)
		}
	}
	return nil
}

func (s *Server) read(ctx context.Context) error {
	rows, err := s.env.Store.DB.QueryContext(ctx, "SELECT name, port, contents FROM zhelper_boards")
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var b hostedBoard
		var text string
		if err := rows.Scan(&b.name, &b.port, &text); err != nil {
			return err
		}
		c, err := parseFile(strings.NewReader(text))
		if err == nil {
			err = CheckName(b.name) // It will be part of a file's name.
		}
		if err != nil {
			return fmt.Errorf("board %q: %w", b.name, err)
		}
		b.board = newBoard(c)
		s.boards[b.name] = &b
	}
	return rows.Err()
}
