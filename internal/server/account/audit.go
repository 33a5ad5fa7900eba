package account

import (
	"context"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/account/db"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
)

// Operator is who the admins' log names for what the operator API does.
const Operator = "operator"

// An AuditEntry is one line of the admins' log.
type AuditEntry struct {
	Time   time.Time `json:"time"`   // set by the registry
	Admin  string    `json:"admin"`  // an account's name, or [Operator]
	Action string    `json:"action"` // a game's own begin with its name: "uo kick"
	Target string    `json:"target,omitempty"`
	Detail string    `json:"detail,omitempty"`
}

// Record adds to the admins' log what an admin has done within a game. It never waits, so it may
// be called under a world's lock. While the disk fails, the line waits in the journal.
//
// The methods that change an account record themselves, under the name given as by.
func (r *Registry) Record(audit AuditEntry) {
	audit.Time = time.Now()
	r.logAudit(audit)
	r.journal.Append(journal.Entry{Write: func(ctx context.Context, tx *store.Tx) error {
		return audit.insert(ctx, db.New(tx))
	}})
}

func (r *Registry) logAudit(e AuditEntry) {
	r.log.Info("admin action", "admin", e.Admin, "action", e.Action, "target", e.Target, "detail", e.Detail)
}

func (e AuditEntry) insert(ctx context.Context, q *db.Queries) error {
	return q.InsertAuditEntry(ctx, db.InsertAuditEntryParams{
		Time: e.Time.Unix(), Admin: e.Admin, Action: e.Action, Target: e.Target, Detail: e.Detail,
	})
}

// Log returns the last lines of the admins' log, oldest first.
func (r *Registry) Log(ctx context.Context, last int) ([]AuditEntry, error) {
	_ = r.journal.Flush() // If the disk refuses the newest lines, the others can still be read.
	rows, err := db.New(r.store.DB).LatestAuditEntries(ctx, int64(last))
	entries := make([]AuditEntry, 0, len(rows))
	for _, row := range slices.Backward(rows) {
		entries = append(entries, AuditEntry{unixTime(row.Time), row.Admin, row.Action, row.Target, row.Detail})
	}
	// A line that had to wait for the disk was stored after some that are newer.
	slices.SortStableFunc(entries, func(a, b AuditEntry) int { return a.Time.Compare(b.Time) })
	return entries, err
}
