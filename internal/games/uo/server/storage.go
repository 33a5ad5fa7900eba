package server

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/retrowire/retrowire/internal/games/uo/server/db"
	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/uo"
)

// itemsPerQuery keeps the rows of a large world from being in memory all at once, beside its records.
const itemsPerQuery = 4096

//go:embed migrations/*.sql
var embedded embed.FS

// Migrations returns the SQL files that make the shard's tables.
func Migrations() fs.FS {
	migrations, _ := fs.Sub(embedded, "migrations") // Fails only for a malformed name.
	return migrations
}

// loadRecords reads all that lasts of the world. After that the database is only written.
func loadRecords(ctx context.Context, q *db.Queries) (*world.Records, error) {
	serials, err := q.GetSerials(ctx)
	if err != nil {
		return nil, err
	}
	records := &world.Records{
		Serials: world.Serials{Creature: uo.Serial(serials.Creature), Item: uo.Serial(serials.Item)},
	}

	characters, err := q.ListCharacters(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range characters {
		records.Characters = append(records.Characters, characterOf(row))
	}
	creatures, err := q.ListCreatures(ctx)
	if err != nil {
		return nil, err
	}
	records.Creatures = make([]world.CreatureRecord, 0, len(creatures))
	for _, row := range creatures {
		records.Creatures = append(records.Creatures, creatureOf(row))
	}
	records.Items, err = loadItems(ctx, q)
	return records, err
}

func loadItems(ctx context.Context, q *db.Queries) ([]world.ItemRecord, error) {
	count, err := q.CountItems(ctx)
	if err != nil {
		return nil, err
	}
	items := make([]world.ItemRecord, 0, count)
	for page := (db.ListItemsParams{Count: itemsPerQuery}); ; {
		rows, err := q.ListItems(ctx, page)
		if err != nil || len(rows) == 0 {
			return items, err
		}
		for _, row := range rows {
			item, err := itemOf(row)
			if err != nil {
				return nil, fmt.Errorf("the details of item %d are damaged: %w", row.Serial, err)
			}
			items = append(items, item)
		}
		page.After = rows[len(rows)-1].Serial
	}
}

// A worldJournal writes the world's changes through the server's journal. It implements [world.Journal].
type worldJournal struct{ *journal.Journal }

func (j worldJournal) Append(change *world.Change, confirm func(), delayed func(error)) {
	j.Journal.Append(journal.Entry{
		Write:   func(ctx context.Context, tx *store.Tx) error { return writeChange(ctx, db.New(tx), change) },
		Confirm: confirm,
		Delayed: delayed,
		// The journal has logged the fault. The screens must go on to show what memory holds.
		Failed: func(error) { confirm() },
	})
}

// writeChange passes over a character whose account has been removed since it changed.
func writeChange(ctx context.Context, q *db.Queries, c *world.Change) error {
	deleteWith := func(query func(context.Context, int64) error) func(uo.Serial) error {
		return func(serial uo.Serial) error { return query(ctx, int64(serial)) }
	}
	var err error
	each(&err, c.Characters, func(r world.Character) error { return q.UpdateCharacter(ctx, characterRow(&r)) })
	each(&err, c.Moves, func(m world.Move) error { return q.MoveCharacter(ctx, moveRow(m)) })
	each(&err, c.Creatures, func(r world.CreatureRecord) error { return q.SaveCreature(ctx, creatureRow(r)) })
	each(&err, c.Items, func(r world.ItemRecord) error { return q.SaveItem(ctx, itemRow(r)) })
	each(&err, c.DeletedCharacters, deleteWith(q.DeleteCharacter))
	each(&err, c.DeletedCreatures, deleteWith(q.DeleteCreature))
	each(&err, c.DeletedItems, deleteWith(q.DeleteItem))
	if err != nil {
		return err
	}
	return q.SaveSerials(ctx, db.SaveSerialsParams{Creature: int64(c.Serials.Creature), Item: int64(c.Serials.Item)})
}

// each writes a list until there is an error, of its own or from before.
func each[T any](err *error, list []T, write func(T) error) {
	for i := 0; i < len(list) && *err == nil; i++ {
		*err = write(list[i])
	}
}

// createCharacter stores a new character, in the slot that it asks for if that is free, and then gives it to the world.
func (s *Server) createCharacter(c *world.Character) (err error) {
	s.creating.Lock()
	defer s.creating.Unlock()
	c.Slot, err = s.world.FindSlot(c.Account, c.Slot, c.Name)
	if err != nil {
		return err
	}
	err = s.env.Journal.Do(func(ctx context.Context, tx *store.Tx) error {
		q := db.New(tx)
		serial, err := q.InsertCharacter(ctx, newCharacterRow(c))
		if err != nil {
			return err
		}
		c.Serial = uo.Serial(serial)
		return q.UpdateCharacter(ctx, characterRow(c))
	})
	if err == nil {
		s.world.AddCharacter(*c)
	}
	return err
}
