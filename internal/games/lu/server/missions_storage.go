package server

import (
	"context"
	"database/sql"

	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

func (s storage) missions(ctx context.Context, character lu.ObjectID) (map[int32]record, error) {
	all := make(map[int32]record)
	return all, s.Each(ctx, func(row *sql.Rows) error {
		var id int32
		var r record
		err := row.Scan(&id, asJSON{&r})
		all[id] = r
		return err
	}, "SELECT mission, record FROM lu_missions WHERE character = ?", character)
}

// note makes r the player's record of a mission.
func (t *transaction) note(p *player, mission int32, r record) {
	t.write(func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.ExecContext(ctx, "REPLACE INTO lu_missions (character, mission, record) VALUES (?, ?, ?)", p.id, mission, asJSON{r})
		return err
	})
	t.then(func() { p.missions[mission] = r })
}
