-- +goose Up
CREATE TABLE lu_guilds (
    id      INTEGER PRIMARY KEY,                   -- from lu_last_id
    name    TEXT NOT NULL COLLATE NOCASE UNIQUE,   -- which is ASCII
    founded INTEGER NOT NULL                       -- Unix time, as is joined
) STRICT;

CREATE TABLE lu_guild_members (
    seniority INTEGER PRIMARY KEY,                 -- rises with each who joins
    character INTEGER NOT NULL UNIQUE REFERENCES lu_characters ON DELETE CASCADE,
    guild     INTEGER NOT NULL REFERENCES lu_guilds,
    rank      INTEGER NOT NULL,
    joined    INTEGER NOT NULL
) STRICT;
CREATE INDEX lu_guild_members_by_guild ON lu_guild_members (guild);

-- A guild goes with its last member, also when that is a character or an account being deleted.
-- +goose StatementBegin
CREATE TRIGGER lu_guild_emptied AFTER DELETE ON lu_guild_members
WHEN NOT EXISTS (SELECT 1 FROM lu_guild_members WHERE guild = old.guild)
BEGIN
    DELETE FROM lu_guilds WHERE id = old.guild;
END;
-- +goose StatementEnd
