-- +goose Up
-- A friendship is one row each way.
CREATE TABLE lu_ties (
    character INTEGER NOT NULL REFERENCES lu_characters ON DELETE CASCADE,
    other     INTEGER NOT NULL REFERENCES lu_characters ON DELETE CASCADE,
    kind      INTEGER NOT NULL,                    -- 1 is a friend, 2 is ignored
    best      INTEGER NOT NULL,
    PRIMARY KEY (character, other, kind)
) STRICT, WITHOUT ROWID;
CREATE INDEX lu_ties_by_other ON lu_ties (other);

CREATE TABLE lu_letters (
    id          INTEGER PRIMARY KEY,               -- from lu_last_id
    recipient   INTEGER NOT NULL REFERENCES lu_characters ON DELETE CASCADE,
    sender      INTEGER NOT NULL,                  -- 0 is the game; a letter outlasts its sender
    sender_name TEXT NOT NULL,
    title       TEXT NOT NULL,
    body        TEXT NOT NULL,
    sent        INTEGER NOT NULL,                  -- Unix time
    opened      INTEGER NOT NULL,
    lot         INTEGER NOT NULL,                  -- these three are the attachment
    count       INTEGER NOT NULL CHECK (count >= 0),
    parts       TEXT NOT NULL
) STRICT;
CREATE INDEX lu_letters_by_recipient ON lu_letters (recipient);
