package server

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"

	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

//go:embed migrations/*.sql
var embedded embed.FS

// Migrations returns the SQL files that make the server's tables.
func Migrations() fs.FS {
	migrations, _ := fs.Sub(embedded, "migrations") // Fails only for a malformed name.
	return migrations
}

// storage is the characters' SQL. Ids are passed as int64, since a client may name
// one with the top bit set, which package sql refuses.
type storage struct{ *store.Store }

// asJSON is a column that holds the JSON of what v points to.
type asJSON struct{ v any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.v)
	return string(text), err
}

func (j asJSON) Scan(column any) error {
	text, _ := column.(string) // The tables are strict.
	return json.Unmarshal([]byte(text), j.v)
}

// mustChange runs a statement, and fails with missing if that changes no row.
func mustChange(ctx context.Context, tx *store.Tx, missing error, statement string, args ...any) error {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n == 0 { // SQLite always knows.
		return missing
	}
	return nil
}

func newID(ctx context.Context, tx *store.Tx) (id lu.ObjectID, err error) {
	err = tx.QueryRowContext(ctx, "UPDATE lu_last_id SET id = id + 1 RETURNING id").Scan(&id)
	return id, err
}

func (s storage) characters(ctx context.Context, account int64) ([]*character, error) {
	var own []*character
	err := s.Each(ctx, func(row *sql.Rows) error {
		ch := &character{account: account}
		own = append(own, ch)
		return row.Scan(&ch.id, &ch.name, asJSON{&ch.look}, &ch.coins, asJSON{&ch.place}, asJSON{&ch.progress})
	}, "SELECT id, name, look, coins, place, progress FROM lu_characters WHERE account = ? ORDER BY id", account)
	for i := 0; err == nil && i < len(own); i++ {
		if own[i].items, err = s.items(ctx, own[i].id); err == nil {
			own[i].missions, err = s.missions(ctx, own[i].id)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load the account's characters: %w", err)
	}
	return own, nil
}

func (s storage) items(ctx context.Context, owner lu.ObjectID) (items []item, err error) {
	err = s.Each(ctx, func(row *sql.Rows) error {
		var it item
		err := row.Scan(&it.id, &it.lot, &it.bag, &it.slot, &it.count, &it.worn, &it.bound, &it.parts)
		items = append(items, it)
		return err
	}, "SELECT id, lot, bag, slot, count, worn, bound, parts FROM lu_items WHERE owner = ? ORDER BY id", owner)
	return items, err
}

// create makes a character in its first clothes, and names it if name is empty.
func (s storage) create(ctx context.Context, account int64, name string, look lu.Look) error {
	return s.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		var count int
		if err := tx.QueryRowContext(ctx, "SELECT count(*) FROM lu_characters WHERE account = ?", account).Scan(&count); err != nil {
			return err
		}
		if count >= lu.MaxCharacters {
			return errNoRoom
		}
		id, err := newID(ctx, tx)
		if err != nil {
			return err
		}
		if name == "" {
			name = givenName(id)
		}
		const insert = `INSERT INTO lu_characters (id, account, name, folded_name, look, coins, place, progress)
			VALUES (?, ?, ?, ?, ?, 0, '{}', '{}') ON CONFLICT (folded_name) DO NOTHING`
		if err := mustChange(ctx, tx, errNameTaken, insert, id, account, name, fold(name), asJSON{look}); err != nil {
			return err
		}
		clothes := []item{{lot: firstShirt, count: 1, worn: true}, {lot: firstPants, slot: 1, count: 1, worn: true}}
		for i := range clothes {
			if clothes[i].id, err = newID(ctx, tx); err != nil {
				return err
			}
		}
		return storeItems(ctx, tx, id, nil, clothes)
	})
}

// storeItems writes the difference between what an owner had and has.
func storeItems(ctx context.Context, tx *store.Tx, owner lu.ObjectID, before, after []item) error {
	gone := make(map[lu.ObjectID]item, len(before))
	for _, it := range before {
		gone[it.id] = it
	}
	for _, it := range after {
		if it != gone[it.id] {
			const replace = "REPLACE INTO lu_items (id, owner, lot, bag, slot, count, worn, bound, parts) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
			if _, err := tx.ExecContext(ctx, replace, it.id, owner, it.lot, it.bag, it.slot, it.count, it.worn, it.bound, it.parts); err != nil {
				return err
			}
		}
		delete(gone, it.id)
	}
	for id := range gone {
		if err := mustChange(ctx, tx, errGone, "DELETE FROM lu_items WHERE id = ?", id); err != nil {
			return err
		}
	}
	return nil
}

func (s storage) rename(ctx context.Context, account int64, id lu.ObjectID, name string) error {
	return s.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		err := mustChange(ctx, tx, errNotOwned, "UPDATE lu_characters SET name = ? WHERE id = ? AND account = ?", name, int64(id), account)
		if err != nil {
			return err
		}
		return mustChange(ctx, tx, errNameTaken, "UPDATE OR IGNORE lu_characters SET folded_name = ? WHERE id = ?", fold(name), id)
	})
}

func (s storage) delete(ctx context.Context, account int64, id lu.ObjectID) error {
	return s.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		return mustChange(ctx, tx, errNotOwned, "DELETE FROM lu_characters WHERE id = ? AND account = ?", int64(id), account)
	})
}
