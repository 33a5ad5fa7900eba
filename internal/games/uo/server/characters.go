package server

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/uo"
)

// slotCount is the number that every client can show.
const slotCount = 5

var (
	errNoCharacter = errors.New("the slot holds no character")
	errNameTaken   = errors.New("the name is taken")
	errNoSlot      = fmt.Errorf("the account has %d characters already", slotCount)
)

//go:embed migrations/*.sql
var embedded embed.FS

// Migrations returns the SQL files that make the shard's tables.
func Migrations() fs.FS {
	migrations, _ := fs.Sub(embedded, "migrations") // Fails only for a malformed name.
	return migrations
}

// characters moves characters between the database and the world.
type characters struct {
	store *store.Store
	world *world.World

	// mu keeps a character from being loaded while its last changes are on their
	// way to the disk, and from being deleted as it enters. It is held over disk
	// writes, so no player in the world ever takes it.
	mu sync.Mutex
}

// slots returns an account's list of characters.
func (cs *characters) slots(ctx context.Context, accountID int64) ([]uo.CharacterSlot, error) {
	slots := make([]uo.CharacterSlot, slotCount)
	return slots, cs.store.Each(ctx, func(row *sql.Rows) error {
		var slot int
		var name string
		err := row.Scan(&slot, &name)
		slots[slot].Name = name
		return err
	}, "SELECT slot, name FROM uo_characters WHERE account_id = ? AND slot < ?", accountID, slotCount)
}

// add commits a new character to the slot that it asks for or, if that is not
// free, to the first that is.
func (cs *characters) add(ctx context.Context, accountID int64, slot int, c *world.Character) (int, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	slots, err := cs.slots(ctx, accountID)
	if err != nil {
		return 0, err
	}
	if slot >= slotCount || slots[slot].Name != "" {
		if slot = slices.Index(slots, uo.CharacterSlot{}); slot < 0 {
			return 0, errNoSlot
		}
	}
	// A removed account's character is in the world for a moment longer than on disk.
	if cs.world.Playing(c.Name) {
		return 0, errNameTaken
	}
	const insert = `INSERT INTO uo_characters (account_id, slot, name, name_key,
			race, female, skin_hue, hair_style, hair_hue, beard_style, beard_hue, shirt_hue, trousers_hue,
			strength, dexterity, intelligence, skills, map, x, y, z, facing, notoriety, speed_mode, skill_locks)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (name_key) DO NOTHING`
	l := &c.Look
	return slot, cs.store.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		result, err := tx.ExecContext(ctx, insert, accountID, slot, c.Name, world.NameKey(c.Name),
			l.Race, l.Female, l.SkinHue, l.HairStyle, l.HairHue, l.BeardStyle, l.BeardHue, l.ShirtHue, l.TrousersHue,
			c.Strength, c.Dexterity, c.Intelligence, c.Skills[:], c.Map, c.X, c.Y, c.Z, c.Facing, c.Notoriety, c.Speed, c.SkillLocks[:])
		if err != nil {
			return err
		}
		if added, _ := result.RowsAffected(); added == 0 { // SQLite always knows.
			return errNameTaken
		}
		return nil
	})
}

func (cs *characters) load(ctx context.Context, accountID, slot int64) (c world.Character, err error) {
	const query = `SELECT serial, name,
			race, female, skin_hue, hair_style, hair_hue, beard_style, beard_hue, shirt_hue, trousers_hue,
			strength, dexterity, intelligence, skills, map, x, y, z, facing, notoriety, speed_mode, skill_locks
		FROM uo_characters WHERE account_id = ? AND slot = ?`
	var skills, locks []byte
	l := &c.Look
	err = cs.store.DB.QueryRowContext(ctx, query, accountID, slot).Scan(&c.Serial, &c.Name,
		&l.Race, &l.Female, &l.SkinHue, &l.HairStyle, &l.HairHue, &l.BeardStyle, &l.BeardHue, &l.ShirtHue, &l.TrousersHue,
		&c.Strength, &c.Dexterity, &c.Intelligence, &skills, &c.Map, &c.X, &c.Y, &c.Z, &c.Facing, &c.Notoriety, &c.Speed, &locks)
	if errors.Is(err, sql.ErrNoRows) {
		return c, errNoCharacter
	}
	copy(c.Skills[:], skills)
	copy(c.SkillLocks[:], locks)
	return c, err
}

func (cs *characters) enter(ctx context.Context, accountID, slot int64, client world.Client, link world.Link) (*world.Player, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c, err := cs.load(ctx, accountID, slot)
	if err != nil {
		return nil, err
	}
	return cs.world.Enter(c, client, link)
}

func (cs *characters) remove(ctx context.Context, accountID, slot int64) (name string, err error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c, err := cs.load(ctx, accountID, slot)
	if err != nil {
		return "", err
	}
	if cs.world.Playing(c.Name) {
		return "", world.ErrInWorld
	}
	return c.Name, cs.store.Exec(ctx, "DELETE FROM uo_characters WHERE serial = ?", c.Serial)
}

// save writes all that play has changed, in one commit.
func (cs *characters) save(ctx context.Context) error {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if err := cs.world.Save(func(changed []world.Character) error { return cs.update(ctx, changed) }); err != nil {
		return fmt.Errorf("cannot save the UO characters: %w", err)
	}
	return nil
}

// update passes over a character that has been deleted since it changed.
func (cs *characters) update(ctx context.Context, changed []world.Character) error {
	return cs.store.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		update, err := tx.PrepareContext(ctx, `UPDATE uo_characters
		SET map = ?, x = ?, y = ?, z = ?, facing = ?, notoriety = ?, speed_mode = ?, skill_locks = ? WHERE serial = ?`)
		if err != nil {
			return err
		}
		for _, c := range changed {
			if _, err := update.ExecContext(ctx, c.Map, c.X, c.Y, c.Z, c.Facing, c.Notoriety, c.Speed, c.SkillLocks[:], c.Serial); err != nil {
				return err
			}
		}
		return nil
	})
}
