package account

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/internal/server/store"
)

// Owner is the key of [Migrations] among the store's. It sorts before every
// game's, whose tables may thus refer to accounts.
const Owner = "accounts"

//go:embed migrations/*.sql
var embedded embed.FS

// Migrations returns the SQL files that make the tables.
func Migrations() fs.FS {
	migrations, _ := fs.Sub(embedded, "migrations") // Fails only for a malformed name.
	return migrations
}

// A step is a part of a commit.
type step func(context.Context, *store.Tx) error

func execute(statement string, args ...any) step {
	return func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	}
}

// commit writes a change together with its line of the admins' log, if it has
// one. It finishes even if ctx ends, so that memory and disk stay in step.
func (r *Registry) commit(ctx context.Context, audit *AuditEntry, change ...step) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot save the accounts: %w", err)
		} else if audit != nil {
			r.log.Info("admin action", "admin", audit.Admin, "action", audit.Action, "target", audit.Target, "detail", audit.Detail)
		}
	}()
	ctx = context.WithoutCancel(ctx)
	if audit != nil {
		change = append(change, execute("INSERT INTO admin_log (time, admin, action, target, detail) VALUES (?, ?, ?, ?, ?)",
			time.Now().Unix(), audit.Admin, audit.Action, audit.Target, audit.Detail))
	}
	return r.store.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		for _, write := range change {
			if err := write(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// save gives a new record its id.
func (rec *record) save(ctx context.Context, tx *store.Tx) error {
	mute, muteErr := json.Marshal(rec.Mute)
	ban, banErr := json.Marshal(rec.Ban)
	if err := errors.Join(muteErr, banErr); err != nil {
		return err
	}
	const upsert = `INSERT INTO accounts (id, name, folded_name, password, admin, created, mute, ban)
		VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7, ?8)
		ON CONFLICT (id) DO UPDATE SET name = ?2, folded_name = ?3, password = ?4, admin = ?5, mute = ?7, ban = ?8
		RETURNING id`
	return tx.QueryRowContext(ctx, upsert,
		rec.ID, rec.Name, names.Fold(rec.Name), rec.hash, rec.Admin, rec.Created.Unix(), string(mute), string(ban)).Scan(&rec.ID)
}

func (rec *record) erase(ctx context.Context, tx *store.Tx) error {
	_, err := tx.ExecContext(ctx, "DELETE FROM accounts WHERE id = ?", rec.ID)
	return err
}

func (r *Registry) load(ctx context.Context) error {
	return r.store.Each(ctx, func(row *sql.Rows) error {
		var rec record
		var created int64
		var mute, ban []byte
		if err := row.Scan(&rec.ID, &rec.Name, &rec.hash, &rec.Admin, &created, &mute, &ban); err != nil {
			return err
		}
		if err := errors.Join(json.Unmarshal(mute, &rec.Mute), json.Unmarshal(ban, &rec.Ban)); err != nil {
			return fmt.Errorf("account %q: %w", rec.Name, err)
		}
		rec.Created = time.Unix(created, 0).UTC()
		rec.renewSessions()
		r.publish(new(entry), &rec)
		return nil
	}, "SELECT id, name, password, admin, created, mute, ban FROM accounts")
}

// Log returns the last lines of the admins' log, oldest first.
func (r *Registry) Log(ctx context.Context, last int) ([]AuditEntry, error) {
	entries := []AuditEntry{}
	err := r.store.Each(ctx, func(row *sql.Rows) error {
		var audit AuditEntry
		var at int64
		err := row.Scan(&at, &audit.Admin, &audit.Action, &audit.Target, &audit.Detail)
		audit.Time = time.Unix(at, 0).UTC()
		entries = append(entries, audit)
		return err
	}, "SELECT time, admin, action, target, detail FROM (SELECT * FROM admin_log ORDER BY id DESC LIMIT ?) ORDER BY id", last)
	return entries, err
}
