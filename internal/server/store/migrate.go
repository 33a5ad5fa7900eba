package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// Migrations holds the numbered goose SQL files of each owner of tables, such
// as a game. Every owner has its own history, so none waits for another's
// numbers.
type Migrations map[string]fs.FS

// An owner's history is in the table of this name with the owner's after it.
const historyPrefix = "migrations_"

var errNewer = errors.New("it was written by a newer version of retrowire; upgrade to that version")

func (s *Store) migrate(ctx context.Context, migrations Migrations) error {
	started, err := ownersWithHistory(ctx, s.DB)
	if err != nil {
		return err
	}
	if len(started) == 0 && len(s.copies()) > 0 {
		return corruption("it has no tables, though this folder has held data")
	}
	pending, err := pendingMigrations(ctx, s.DB, started, migrations)
	if err != nil || len(pending) == 0 {
		return err
	}
	if len(started) > 0 {
		if err := s.rotate(ctx, beforeMigration, s.newBackupPath(beforeMigration, ".db")); err != nil {
			return fmt.Errorf("copying the data aside before upgrading it: %w", err)
		}
	}
	if _, err := s.DB.ExecContext(ctx, fmt.Sprint("PRAGMA application_id = ", applicationID)); err != nil {
		return err
	}
	for _, provider := range pending {
		if _, err := provider.Up(ctx); err != nil {
			return err
		}
	}
	return nil
}

// pendingMigrations returns a provider for each owner that is behind, and
// errNewer if any is ahead of this program or unknown to it. Those in started have a history.
func pendingMigrations(
	ctx context.Context, db *sql.DB, started []string, migrations Migrations,
) ([]*goose.Provider, error) {
	if slices.ContainsFunc(started, func(owner string) bool { return migrations[owner] == nil }) {
		return nil, errNewer
	}

	var pending []*goose.Provider
	for _, owner := range slices.Sorted(maps.Keys(migrations)) {
		provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations[owner],
			goose.WithTableName(historyPrefix+owner), goose.WithDisableGlobalRegistry(true))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(started, owner) {
			pending = append(pending, provider) // Asking goose would write the table.
			continue
		}
		switch current, target, err := provider.GetVersions(ctx); {
		case err != nil:
			return nil, err
		case current > target:
			return nil, errNewer
		case current < target:
			pending = append(pending, provider)
		}
	}
	return pending, nil
}

func ownersWithHistory(ctx context.Context, db *sql.DB) ([]string, error) {
	var owners []string
	err := each(ctx, db, func(row *sql.Rows) error {
		var table string
		err := row.Scan(&table)
		if owner, ok := strings.CutPrefix(table, historyPrefix); ok {
			owners = append(owners, owner)
		}
		return err
	}, "SELECT name FROM sqlite_schema WHERE type = 'table'")
	return owners, err
}
