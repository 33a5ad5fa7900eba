package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

var errGone = errors.New("the character is gone")

// A transaction is the one way in which what characters own changes: on disk all at
// once, and only then in the world and before the players' eyes.
type transaction struct {
	server        *Server
	lastID        lu.ObjectID
	opened        map[*player]*bags
	writes        []func(context.Context, *store.Tx) error
	effects, last []func()
	refusal       error
}

// transact has plan draw up a transaction, and carries that out. No other runs
// from the start of the plan to the last effect, so what the plan saw of coins and
// items still holds then. After an error nothing has changed.
func (s *Server) transact(plan func(*transaction)) error {
	return s.withDisk(func(ctx context.Context) error {
		t := &transaction{server: s}
		err := s.storage.Commit(ctx, func(ctx context.Context, tx *store.Tx) error { return t.run(ctx, tx, plan) })
		if t.refusal != nil {
			return t.refusal
		} else if err != nil {
			return fmt.Errorf("it cannot be saved: %w", err)
		}
		s.locked(func() {
			for _, effect := range slices.Concat(t.effects, t.last) {
				effect()
			}
		})
		return nil
	})
}

func (t *transaction) run(ctx context.Context, tx *store.Tx, plan func(*transaction)) error {
	if err := tx.QueryRowContext(ctx, "SELECT id FROM lu_last_id").Scan(&t.lastID); err != nil {
		return err
	}
	t.server.locked(func() { plan(t) })
	if t.refusal != nil {
		return t.refusal
	}
	if _, err := tx.ExecContext(ctx, "UPDATE lu_last_id SET id = ?1 WHERE id < ?1", t.lastID); err != nil {
		return err
	}
	for _, write := range t.writes {
		if err := write(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// newID returns an object id that nothing saved has ever had.
func (t *transaction) newID() lu.ObjectID {
	t.lastID++
	return t.lastID
}

// refuse makes the whole transaction fail. The first reason counts, and nil is none.
func (t *transaction) refuse(reason error) {
	if t.refusal == nil {
		t.refusal = reason
	}
}

// involve refuses if the player has gone. They may be back, with things that this p
// knows nothing of.
func (t *transaction) involve(p *player) {
	if t.server.players[p.id] != p {
		t.refuse(errGone)
	}
}

// write adds a change to the disk. It runs without the world's lock.
func (t *transaction) write(change func(context.Context, *store.Tx) error) {
	t.writes = append(t.writes, change)
}

// then adds what happens after the commit. Effects keep their order.
func (t *transaction) then(effect func()) { t.effects = append(t.effects, effect) }

// finally adds an effect that follows all of then's.
func (t *transaction) finally(effect func()) { t.last = append(t.last, effect) }
