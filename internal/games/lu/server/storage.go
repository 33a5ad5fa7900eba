package server

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/retrowire/retrowire/internal/games/lu/server/db"
	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

//go:embed migrations/*.sql
var embedded embed.FS

// Migrations returns the SQL files that make the server's tables.
func Migrations() fs.FS {
	migrations, _ := fs.Sub(embedded, "migrations") // It fails only for a malformed name.
	return migrations
}

// storage reads the database, and writes to it through the journal. It implements [world.Journal].
type storage struct {
	store   *store.Store
	read    *db.Queries
	journal *journal.Journal
	// lastID is ahead of the stored one by the ids that no commit has used yet.
	lastID atomic.Int64
	// diverged has the ids of the characters of whom the journal has dropped a change. Until they
	// are loaded again nothing of them is stored, since it could hold half of that change.
	diverged sync.Map
}

var errDiverged = errors.New("an earlier change to the character was lost")

// Fault implements [world.Journal].
func (s *storage) Fault() error { return s.journal.Fault() }

// NewID implements [world.Journal]. Whoever stores the id calls [storage.saveLastID] too.
func (s *storage) NewID() lu.ObjectID { return lu.ObjectID(s.lastID.Add(1)) }

func (s *storage) saveLastID(ctx context.Context, q *db.Queries) error {
	return q.RaiseLastID(ctx, s.lastID.Load())
}

// commitOrRefuse makes a change in a commit of its own, and waits for it. It is for what the
// database may refuse, such as a name that is taken: in the journal, each such refusal would have
// the others' changes tried again. Its caller holds no lock of the server or the world.
func (s *storage) commitOrRefuse(write func(context.Context, *db.Queries) error) error {
	return s.store.Commit(context.Background(), func(ctx context.Context, tx *store.Tx) error {
		return write(ctx, db.New(tx))
	})
}

// Append implements [world.Journal].
func (s *storage) Append(change world.Change) {
	entry := journal.Entry{
		Write:   func(ctx context.Context, tx *store.Tx) error { return s.write(ctx, db.New(tx), &change) },
		Delayed: change.Delayed,
		Failed: func(err error) {
			for _, ch := range change.Characters {
				s.diverged.Store(ch.ID, true)
			}
			if change.Done != nil {
				change.Done(err)
			}
		},
	}
	if change.Done != nil {
		entry.Confirm = func() { change.Done(nil) }
	}
	s.journal.Append(entry)
}

func (s *storage) write(ctx context.Context, q *db.Queries, change *world.Change) error {
	for i := range change.Characters {
		ch := &change.Characters[i]
		if _, diverged := s.diverged.Load(ch.ID); diverged {
			if change.Done == nil { // A periodic save must not fail for all the others.
				continue
			}
			return errDiverged
		}
		if err := s.writeCharacter(ctx, q, ch); err != nil {
			return err
		}
	}
	if o := change.Removed; o != nil {
		return q.RemoveObject(ctx, o.Number)
	}
	if o := change.Placed; o != nil {
		return q.PlaceObject(ctx, db.PlaceObjectParams{
			Number: o.Number, Map: int64(o.Map), Lot: int64(o.LOT), Placement: toJSON(o.Placement),
		})
	}
	return s.writeLetters(ctx, q, change.Letters)
}

func (s *storage) writeCharacter(ctx context.Context, q *db.Queries, ch *world.CharacterChange) error {
	saved, err := q.SaveCharacter(ctx, db.SaveCharacterParams{
		ID: int64(ch.ID), Coins: ch.Coins, Place: toJSON(&ch.Place), Progress: toJSON(&ch.Progress),
	})
	if err != nil || saved == 0 { // Its account has been removed, which must not undo another's part in a trade.
		return err
	}
	for id, record := range ch.Missions {
		row := db.PutMissionParams{Character: int64(ch.ID), Mission: int64(id), Record: toJSON(record)}
		if err := q.PutMission(ctx, row); err != nil {
			return err
		}
	}
	return s.writeItems(ctx, q, ch.ID, ch.FormerItems, ch.Items)
}

// writeItems stores the difference between what an owner had and has. Both lists are in the
// order of their ids, and a new item's id is above all earlier ones.
func (s *storage) writeItems(ctx context.Context, q *db.Queries, owner lu.ObjectID, before, after []world.Item) error {
	for _, former := range before {
		var err error
		switch {
		case len(after) == 0 || after[0].ID != former.ID:
			err = q.DeleteItem(ctx, int64(former.ID))
		case after[0] != former:
			err, after = putItem(ctx, q, owner, after[0]), after[1:]
		default:
			after = after[1:]
		}
		if err != nil {
			return err
		}
	}
	if len(after) == 0 {
		return nil
	}
	for _, added := range after {
		if err := putItem(ctx, q, owner, added); err != nil {
			return err
		}
	}
	return s.saveLastID(ctx, q)
}

func putItem(ctx context.Context, q *db.Queries, owner lu.ObjectID, it world.Item) error {
	return q.PutItem(ctx, db.PutItemParams{
		ID: int64(it.ID), Owner: int64(owner), Lot: int64(it.LOT), Bag: int64(it.Bag), Slot: int64(it.Slot),
		Count: int64(it.Count), Worn: it.Worn, Bound: it.Bound, Parts: it.Parts,
	})
}

func (s *storage) placedObjects(ctx context.Context) (placed []world.PlacedObject, err error) {
	rows, err := s.read.PlacedObjects(ctx)
	for _, row := range rows {
		o := world.PlacedObject{Number: row.Number, Map: uint16(row.Map), LOT: lu.LOT(row.Lot)}
		err = errors.Join(err, fromJSON(row.Placement, &o.Placement))
		placed = append(placed, o)
	}
	return placed, err
}

// toJSON is for the values that are stored. Only a NaN could make it fail, and the world lets none in.
func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func fromJSON(text string, value any) error { return json.Unmarshal([]byte(text), value) }

// ifNoRows returns the error of a statement, or refusal if it changed no row.
func ifNoRows(rows int64, err, refusal error) error {
	if err == nil && rows == 0 {
		return refusal
	}
	return err
}
