package server

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/guild"
	"github.com/retrowire/retrowire/internal/games/lu/server/db"
	"github.com/retrowire/retrowire/protocol/lu"
)

// guildStorage implements [guild.Store].
type guildStorage struct{ *storage }

func (s guildStorage) Guild(ctx context.Context, id guild.ID) (*guild.Guild, error) {
	rows, err := s.read.GuildMembers(ctx, int64(id))
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	g := &guild.Guild{ID: id, Name: rows[0].GuildName, Founded: time.Unix(rows[0].Founded, 0)}
	for _, row := range rows {
		g.Members = append(g.Members, guild.Member{
			ID: lu.ObjectID(row.ID), Name: row.Name, Rank: lu.GuildRank(row.Rank), Joined: time.Unix(row.Joined, 0),
		})
	}
	return g, nil
}

func (s guildStorage) GuildOf(ctx context.Context, character lu.ObjectID) (*guild.Guild, error) {
	id, err := s.read.GuildOf(ctx, int64(character))
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return s.Guild(ctx, guild.ID(id))
}

func (s guildStorage) Found(_ context.Context, name string, leader guild.Member) (guild.ID, error) {
	id := s.NewID()
	return id, s.commitOrRefuse(func(ctx context.Context, q *db.Queries) error {
		rows, err := q.FoundGuild(ctx, db.FoundGuildParams{ID: int64(id), Name: name, Founded: leader.Joined.Unix()})
		if err := ifNoRows(rows, err, guild.ErrNameTaken); err != nil {
			return err
		}
		if err := putMember(ctx, q, id, leader); err != nil {
			return err
		}
		return s.saveLastID(ctx, q)
	})
}

func (s guildStorage) Commit(_ context.Context, id guild.ID, change guild.Change) error {
	return s.commitOrRefuse(func(ctx context.Context, q *db.Queries) error {
		for _, m := range change.Put {
			if err := putMember(ctx, q, id, m); err != nil {
				return err
			}
		}
		for _, m := range change.Remove {
			if err := q.RemoveGuildMember(ctx, int64(m.ID)); err != nil {
				return err
			}
		}
		return nil
	})
}

func putMember(ctx context.Context, q *db.Queries, id guild.ID, m guild.Member) error {
	return q.PutGuildMember(ctx, db.PutGuildMemberParams{
		Character: int64(m.ID), Guild: int64(id), Rank: int64(m.Rank), Joined: m.Joined.Unix(),
	})
}
