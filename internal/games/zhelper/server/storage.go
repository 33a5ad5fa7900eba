package server

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/retrowire/retrowire/internal/server/store"
)

//go:embed migrations/*.sql
var embedded embed.FS

const columns = "name, port, contents, edit_secret, view_secret, link_base, locked, game"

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
	var changed []*hostedBoard
	for _, b := range s.boards {
		if b.unsaved.Swap(false) {
			changed = append(changed, b)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	if err := s.write(ctx, changed...); err != nil {
		for _, b := range changed {
			b.unsaved.Store(true)
		}
		return fmt.Errorf("cannot save the ZHelper boards: %w", err)
	}
	return nil
}

func (s *Server) write(ctx context.Context, boards ...*hostedBoard) error {
	return s.env.Store.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		replace, err := tx.PrepareContext(ctx, "REPLACE INTO zhelper_boards ("+columns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
		if err != nil {
			return err
		}
		for _, b := range boards {
			b.mu.Lock()
			c, locked, game := b.state, b.locked, b.game
			b.mu.Unlock()
			if _, err := replace.ExecContext(ctx,
				b.name, b.port, string(formatFile(&c)), b.links.edit, b.links.view, b.links.base, locked, game); err != nil {
				return err
			}
		}
		return nil
	})
}

// prepare saves a board before an action, which is thus refused while the disk
// fails. Once players have seen it, it could not be taken back.
func (s *Server) prepare(ctx context.Context, b *hostedBoard) error {
	if err := s.write(ctx, b); err != nil {
		return fmt.Errorf("cannot save the board, so it is as it was: %w", err)
	}
	return nil
}

// keep copies a board into the backups before an action, and returns the path.
func (s *Server) keep(ctx context.Context, b *hostedBoard, action string) (string, error) {
	if err := s.prepare(ctx, b); err != nil {
		return "", err
	}
	old := b.snapshot()
	kept, err := s.env.Store.Keep("board-"+b.name+"-before-"+action, ".json", formatFile(&old))
	if err != nil {
		return "", fmt.Errorf("cannot keep a copy of the board, so it is as it was: %w", err)
	}
	return kept, nil
}

func (s *Server) erase(ctx context.Context, name string) error {
	return s.env.Store.Exec(ctx, "DELETE FROM zhelper_boards WHERE name = ?", name)
}

// load reads the boards, and makes the default one if it is missing. Its port
// is a setting, and is stored only for commands that run without a server.
func (s *Server) load(ctx context.Context) error {
	if err := s.read(ctx); err != nil {
		return fmt.Errorf("cannot load the ZHelper boards: %w; put back a copy with 'retrowire restore'", err)
	}
	b, stored := s.boards[DefaultBoard]
	if !stored {
		b = s.newHostedBoard(DefaultBoard, emptyContents())
		s.boards[DefaultBoard] = b
	}
	if !stored || s.network != nil {
		b.port = s.options.Port
	}
	for _, other := range s.boards {
		if other != b && other.port == b.port && b.port != 0 {
			return fmt.Errorf("port %d belongs to ZHelper board %s; choose another with --zhelper-port", b.port, other.name)
		}
		if other.links.edit == "" {
			other.links = newLinks(unservedBase)
			other.unsaved.Store(true)
		}
		if s.network != nil {
			other.links.base = s.network.LinkBase()
			other.unsaved.Store(true)
		}
	}
	return s.save(ctx) // A link is on disk before anyone is told of it.
}

func (s *Server) read(ctx context.Context) error {
	return s.env.Store.Each(ctx, func(row *sql.Rows) error {
		b := s.newHostedBoard("", emptyContents())
		var text string
		err := row.Scan(&b.name, &b.port, &text, &b.links.edit, &b.links.view, &b.links.base, &b.locked, &b.game)
		if err != nil {
			return err
		}
		b.state, err = parseFile(strings.NewReader(text))
		if err == nil {
			err = CheckName(b.name) // It will be part of a file's name.
		}
		if err != nil {
			return fmt.Errorf("board %q: %w", b.name, err)
		}
		s.boards[b.name] = b
		return nil
	}, "SELECT "+columns+" FROM zhelper_boards")
}
