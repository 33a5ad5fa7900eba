package store

import (
	"context"
	"database/sql"
)

// A WriteFunc makes changes within a commit. Its context is never cancelled.
type WriteFunc = func(ctx context.Context, tx *Tx) error

// A Tx is the transaction of a commit. The queries that sqlc generates run on it.
type Tx struct {
	*sql.Tx
	prepared map[string]*sql.Stmt // closed with the transaction
}

// ExecContext parses each statement once for the whole transaction, in which a busy
// world runs the same few of them thousands of times.
func (tx *Tx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement := tx.prepared[query]
	if statement == nil {
		var err error
		statement, err = tx.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		tx.prepared[query] = statement
	}
	return statement.ExecContext(ctx, args...)
}
