package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/server/db"
	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/lu"
)

var (
	errNotOwned  = errors.New("the account has no such character")
	errNameTaken = errors.New("the name is taken")
	errNoRoom    = errors.New("the account has all the characters that it can")
)

// characters returns an account's, oldest first.
func (s *storage) characters(ctx context.Context, account int64) (own []*world.Character, err error) {
	rows, err := s.read.CharactersOf(ctx, account)
	for _, row := range rows {
		ch := &world.Character{ID: lu.ObjectID(row.ID), Account: account, Name: row.Name, Coins: row.Coins}
		err = errors.Join(err, fromJSON(row.Look, &ch.Look), fromJSON(row.Place, &ch.Place),
			fromJSON(row.Progress, &ch.Progress), s.loadItems(ctx, ch), s.loadMissions(ctx, ch))
		own = append(own, ch)
		s.diverged.Delete(ch.ID)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load the account's characters: %w", err)
	}
	return own, nil
}

func (s *storage) loadItems(ctx context.Context, ch *world.Character) error {
	rows, err := s.read.ItemsOf(ctx, int64(ch.ID))
	for _, row := range rows {
		ch.Items = append(ch.Items, world.Item{
			ID: lu.ObjectID(row.ID), LOT: lu.LOT(row.Lot), Bag: lu.Bag(row.Bag), Slot: uint16(row.Slot),
			Count: int32(row.Count), Worn: row.Worn, Bound: row.Bound, Parts: row.Parts,
		})
	}
	return err
}

func (s *storage) loadMissions(ctx context.Context, ch *world.Character) error {
	rows, err := s.read.MissionsOf(ctx, int64(ch.ID))
	ch.Missions = make(map[int32]world.MissionRecord, len(rows))
	for _, row := range rows {
		var record world.MissionRecord
		err = errors.Join(err, fromJSON(row.Record, &record))
		ch.Missions[int32(row.Mission)] = record
	}
	return err
}

// create makes a character that wears the clothes. If name is empty, it is given one.
func (s *storage) create(account int64, name string, look lu.Look, clothes ...lu.LOT) error {
	id := s.NewID()
	if name == "" {
		name = givenName(id)
	}
	var items []world.Item
	for slot, lot := range clothes {
		items = append(items, world.Item{ID: s.NewID(), LOT: lot, Slot: uint16(slot), Count: 1, Worn: true})
	}
	return s.commitOrRefuse(func(ctx context.Context, q *db.Queries) error {
		count, err := q.CountCharactersOf(ctx, account)
		if err != nil {
			return err
		}
		if count >= lu.MaxCharacters {
			return errNoRoom
		}
		rows, err := q.CreateCharacter(ctx, db.CreateCharacterParams{
			ID: int64(id), Account: account, Name: name, FoldedName: names.Fold(name), Look: toJSON(look),
		})
		if err := ifNoRows(rows, err, errNameTaken); err != nil {
			return err
		}
		return s.writeItems(ctx, q, id, nil, items)
	})
}

func (s *storage) rename(account int64, id lu.ObjectID, name string) error {
	return s.commitOrRefuse(func(ctx context.Context, q *db.Queries) error {
		rows, err := q.SetName(ctx, db.SetNameParams{Name: name, ID: int64(id), Account: account})
		if err := ifNoRows(rows, err, errNotOwned); err != nil {
			return err
		}
		rows, err = q.SetNameKey(ctx, db.SetNameKeyParams{FoldedName: names.Fold(name), ID: int64(id)})
		return ifNoRows(rows, err, errNameTaken)
	})
}

func (s *storage) delete(account int64, id lu.ObjectID) error {
	return s.commitOrRefuse(func(ctx context.Context, q *db.Queries) error {
		rows, err := q.DeleteCharacter(ctx, db.DeleteCharacterParams{ID: int64(id), Account: account})
		return ifNoRows(rows, err, errNotOwned)
	})
}

// refoldNames gives each character whose key is only its name in lower case, as in data folders
// of the first release, the key of [names.Fold]. One whose new key is another's keeps the old.
func (s *storage) refoldNames(ctx context.Context) error {
	rows, err := s.read.AllCharacters(ctx)
	if err != nil {
		return err
	}
	for _, row := range rows {
		key := names.Fold(row.Name)
		if key == row.FoldedName {
			continue
		}
		err := s.commitOrRefuse(func(ctx context.Context, q *db.Queries) error {
			_, err := q.SetNameKey(ctx, db.SetNameKeyParams{FoldedName: key, ID: row.ID})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// FindCharacter returns the character that a typed name means, or 0. That is the one whose name
// counts as the same, unless one that has kept an old key is spelt exactly so.
func (s *storage) FindCharacter(ctx context.Context, name string) (id lu.ObjectID, err error) {
	key := names.Fold(name)
	rows, err := s.read.CharactersByKeys(ctx, db.CharactersByKeysParams{Folded: key, Lowered: strings.ToLower(name)})
	for _, row := range rows {
		if row.Name == name {
			return lu.ObjectID(row.ID), nil
		}
		if row.FoldedName == key {
			id = lu.ObjectID(row.ID)
		}
	}
	return id, err
}
