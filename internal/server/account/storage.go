package account

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/retrowire/retrowire/internal/server/account/db"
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
type step func(context.Context, *db.Queries) error

// commit writes a change together with its line of the admins' log, if it has
// one. It finishes even if ctx ends, so that memory and disk stay in step.
func (r *Registry) commit(ctx context.Context, audit *AuditEntry, change ...step) error {
	if audit != nil {
		audit.Time = time.Now()
		// The steps before it may still fill in the entry, so it is read only in its turn.
		change = append(change, func(ctx context.Context, q *db.Queries) error { return audit.insert(ctx, q) })
	}
	err := r.store.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		for _, write := range change {
			if err := write(ctx, db.New(tx)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot save the accounts: %w", err)
	}
	if audit != nil {
		r.logAudit(*audit)
	}
	return nil
}

// insert stores a new record, and gives it its id.
func (rec *record) insert(ctx context.Context, q *db.Queries) (err error) {
	rec.ID, err = q.InsertAccount(ctx, db.InsertAccountParams{
		Name: rec.Name, FoldedName: names.Fold(rec.Name), Password: rec.hash, Admin: rec.Admin, Created: rec.Created.Unix(),
	})
	return err
}

func (rec *record) update(ctx context.Context, q *db.Queries) error {
	mute, muteErr := json.Marshal(rec.Mute)
	ban, banErr := json.Marshal(rec.Ban)
	if err := errors.Join(muteErr, banErr); err != nil {
		return err
	}
	return q.UpdateAccount(ctx, db.UpdateAccountParams{
		ID: rec.ID, Name: rec.Name, FoldedName: names.Fold(rec.Name), Password: rec.hash, Admin: rec.Admin,
		Mute: string(mute), Ban: string(ban),
	})
}

func (rec *record) delete(ctx context.Context, q *db.Queries) error {
	return q.DeleteAccount(ctx, rec.ID)
}

func (rec *record) deleteInvitations(ctx context.Context, q *db.Queries) error {
	return q.DeleteInvitationsOfAccount(ctx, &rec.ID)
}

func (r *Registry) load(ctx context.Context) error {
	rows, err := db.New(r.store.DB).Accounts(ctx)
	if err != nil {
		return err
	}
	for _, row := range rows {
		rec := &record{
			Account: Account{ID: row.ID, Name: row.Name, Admin: row.Admin, Created: unixTime(row.Created)},
			hash:    row.Password,
		}
		err := errors.Join(json.Unmarshal([]byte(row.Mute), &rec.Mute), json.Unmarshal([]byte(row.Ban), &rec.Ban))
		if err != nil {
			return fmt.Errorf("account %q is damaged: %w; put back a copy with 'retrowire restore'", rec.Name, err)
		}
		rec.renewSessions()
		r.publish(new(entry), rec)
	}
	return nil
}

func unixTime(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }
