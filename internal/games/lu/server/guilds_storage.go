package server

import (
	"context"
	"database/sql"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/guild"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

// guildStorage implements [guild.Store].
type guildStorage struct{ storage }

func (s guildStorage) Guild(ctx context.Context, id guild.ID) (*guild.Guild, error) {
	return s.load(ctx, "?", id)
}

func (s guildStorage) GuildOf(ctx context.Context, character lu.ObjectID) (*guild.Guild, error) {
	return s.load(ctx, "(SELECT guild FROM lu_guild_members WHERE character = ?)", character)
}

// load reads the guild whose id an SQL expression gives.
func (s guildStorage) load(ctx context.Context, id string, arg lu.ObjectID) (*guild.Guild, error) {
	var g guild.Guild
	err := s.Each(ctx, func(row *sql.Rows) error {
		var m guild.Member
		var founded, joined int64
		err := row.Scan(&g.ID, &g.Name, &founded, &m.ID, &m.Name, &m.Rank, &joined)
		g.Founded, m.Joined = time.Unix(founded, 0), time.Unix(joined, 0)
		g.Members = append(g.Members, m)
		return err
	}, `SELECT g.id, g.name, g.founded, c.id, c.name, m.rank, m.joined
		FROM lu_guilds g JOIN lu_guild_members m ON m.guild = g.id JOIN lu_characters c ON c.id = m.character
		WHERE g.id = `+id+` ORDER BY m.seniority`, arg)
	if err != nil || g.Members == nil {
		return nil, err
	}
	return &g, nil
}

func (s guildStorage) HasCharacter(ctx context.Context, name string) (found bool, err error) {
	err = s.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM lu_characters WHERE folded_name = ?)", fold(name)).Scan(&found)
	return found, err
}

func (s guildStorage) Found(ctx context.Context, name string, leader guild.Member) (id guild.ID, err error) {
	err = s.storage.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		if id, err = newID(ctx, tx); err != nil {
			return err
		}
		const insert = "INSERT INTO lu_guilds (id, name, founded) VALUES (?, ?, ?) ON CONFLICT (name) DO NOTHING"
		if err := mustChange(ctx, tx, guild.ErrNameTaken, insert, id, name, leader.Joined.Unix()); err != nil {
			return err
		}
		return putMember(ctx, tx, id, leader)
	})
	return id, err
}

func (s guildStorage) Commit(ctx context.Context, id guild.ID, change guild.Change) error {
	return s.storage.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		for _, m := range change.Put {
			if err := putMember(ctx, tx, id, m); err != nil {
				return err
			}
		}
		for _, m := range change.Remove {
			if _, err := tx.ExecContext(ctx, "DELETE FROM lu_guild_members WHERE character = ?", m.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

func putMember(ctx context.Context, tx *store.Tx, id guild.ID, m guild.Member) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO lu_guild_members (character, guild, rank, joined) VALUES (?, ?, ?, ?)
		ON CONFLICT (character) DO UPDATE SET rank = excluded.rank`, m.ID, id, m.Rank, m.Joined.Unix())
	return err
}
