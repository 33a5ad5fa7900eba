-- +goose Up
CREATE TABLE uo_characters (
    -- Never given again. The limit leaves room for the serials of what it wears.
    serial       INTEGER PRIMARY KEY AUTOINCREMENT CHECK (serial < 0x8000000),
    account_id   INTEGER NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    slot         INTEGER NOT NULL CHECK (slot >= 0),
    name         TEXT NOT NULL,
    name_key     TEXT NOT NULL UNIQUE, -- the name in lower case

    race         INTEGER NOT NULL,
    female       INTEGER NOT NULL,
    skin_hue     INTEGER NOT NULL,
    hair_style   INTEGER NOT NULL,
    hair_hue     INTEGER NOT NULL,
    beard_style  INTEGER NOT NULL,
    beard_hue    INTEGER NOT NULL,
    shirt_hue    INTEGER NOT NULL,
    trousers_hue INTEGER NOT NULL,

    strength     INTEGER NOT NULL,
    dexterity    INTEGER NOT NULL,
    intelligence INTEGER NOT NULL,
    skills       BLOB NOT NULL, -- a byte of whole points for each skill, by id

    map          INTEGER NOT NULL,
    x            INTEGER NOT NULL,
    y            INTEGER NOT NULL,
    z            INTEGER NOT NULL,
    facing       INTEGER NOT NULL,
    notoriety    INTEGER NOT NULL,
    speed_mode   INTEGER NOT NULL,
    skill_locks  BLOB NOT NULL, -- a byte for each skill, by id

    UNIQUE (account_id, slot)
) STRICT;
