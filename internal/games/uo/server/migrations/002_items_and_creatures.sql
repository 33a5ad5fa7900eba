-- +goose Up
-- A character of the first release is given its clothes and starting gear, as
-- rows of uo_items, when it next enters the world. That sets outfitted.
ALTER TABLE uo_characters ADD COLUMN outfitted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE uo_characters ADD COLUMN profession INTEGER NOT NULL DEFAULT 0;
-- A byte for each skill, by id, with the tenths that go with the whole points in skills.
ALTER TABLE uo_characters ADD COLUMN skill_tenths BLOB NOT NULL DEFAULT x'';
-- A byte each for strength, dexterity and intelligence.
ALTER TABLE uo_characters ADD COLUMN stat_locks BLOB NOT NULL DEFAULT x'';
ALTER TABLE uo_characters ADD COLUMN dead INTEGER NOT NULL DEFAULT 0;
-- The count at the time of the last one, which is in Unix seconds.
ALTER TABLE uo_characters ADD COLUMN murders INTEGER NOT NULL DEFAULT 0;
ALTER TABLE uo_characters ADD COLUMN last_murder INTEGER NOT NULL DEFAULT 0;
-- The place to return to, while the server runs without the files of its map.
ALTER TABLE uo_characters ADD COLUMN stranded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE uo_characters ADD COLUMN stranded_map INTEGER NOT NULL DEFAULT 0;
ALTER TABLE uo_characters ADD COLUMN stranded_x INTEGER NOT NULL DEFAULT 0;
ALTER TABLE uo_characters ADD COLUMN stranded_y INTEGER NOT NULL DEFAULT 0;
ALTER TABLE uo_characters ADD COLUMN stranded_z INTEGER NOT NULL DEFAULT 0;

-- The parent can be a character or an item, so it is no foreign key. What a removed
-- account leaves behind, here and in uo_creatures, is deleted when the shard starts.
CREATE TABLE uo_items (
    serial   INTEGER PRIMARY KEY,
    kind     TEXT NOT NULL, -- its name in the content
    graphic  INTEGER NOT NULL,
    hue      INTEGER NOT NULL,
    amount   INTEGER NOT NULL CHECK (amount BETWEEN 1 AND 60000),
    parent   INTEGER NOT NULL, -- the container or the wearer, or 0 on the ground
    layer    INTEGER NOT NULL, -- on its wearer; 254 is the cursor, and 253 a trade
    map      INTEGER NOT NULL,
    x        INTEGER NOT NULL, -- in a container, in pixels
    y        INTEGER NOT NULL,
    z        INTEGER NOT NULL,
    fixed    INTEGER NOT NULL, -- it cannot be lifted
    starting INTEGER NOT NULL, -- it is starting gear
    details  TEXT NOT NULL -- JSON, or empty: the spells of a book, the mark of a rune, and so on
) STRICT;

-- The creatures that admins have added, and those that players own.
CREATE TABLE uo_creatures (
    serial INTEGER PRIMARY KEY,
    kind   TEXT NOT NULL,
    body   INTEGER NOT NULL,
    hue    INTEGER NOT NULL,
    owner  INTEGER NOT NULL, -- a character, or 0
    map    INTEGER NOT NULL,
    x      INTEGER NOT NULL,
    y      INTEGER NOT NULL,
    z      INTEGER NOT NULL
) STRICT;

-- One row, with the last serials that were given out.
CREATE TABLE uo_serials (
    creature INTEGER NOT NULL,
    item     INTEGER NOT NULL
) STRICT;
INSERT INTO uo_serials (creature, item) VALUES (0, 0);
