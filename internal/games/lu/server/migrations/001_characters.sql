-- +goose Up
-- Characters and items take their object ids from this one counter.
CREATE TABLE lu_last_id (id INTEGER NOT NULL) STRICT;
INSERT INTO lu_last_id VALUES (0x1000000000000000);

CREATE TABLE lu_characters (
    id          INTEGER PRIMARY KEY,
    account     INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name        TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    look        TEXT NOT NULL,                      -- JSON, as are place and progress
    coins       INTEGER NOT NULL CHECK (coins >= 0),
    place       TEXT NOT NULL,
    progress    TEXT NOT NULL
) STRICT;
CREATE INDEX lu_characters_by_account ON lu_characters (account);

CREATE TABLE lu_items (
    id    INTEGER PRIMARY KEY,
    owner INTEGER NOT NULL REFERENCES lu_characters ON DELETE CASCADE,
    lot   INTEGER NOT NULL,
    bag   INTEGER NOT NULL,
    slot  INTEGER NOT NULL,
    count INTEGER NOT NULL CHECK (count > 0),
    worn  INTEGER NOT NULL,
    bound INTEGER NOT NULL,
    parts TEXT NOT NULL
) STRICT;
CREATE INDEX lu_items_by_owner ON lu_items (owner);

CREATE TABLE lu_bug_reports (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    report  TEXT NOT NULL                           -- JSON
) STRICT;
CREATE INDEX lu_bug_reports_by_account ON lu_bug_reports (account);
