-- +goose Up
-- What admins have placed in the zones.
CREATE TABLE lu_objects (
    number    INTEGER PRIMARY KEY AUTOINCREMENT,
    map       INTEGER NOT NULL,
    lot       INTEGER NOT NULL,
    placement TEXT NOT NULL -- JSON
) STRICT;
