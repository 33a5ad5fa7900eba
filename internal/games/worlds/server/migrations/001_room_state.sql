-- +goose Up
-- Names and values are blobs, since they may hold NULs and halves of surrogate pairs.
CREATE TABLE worlds_room_state (
    room     BLOB NOT NULL,
    property INTEGER NOT NULL,
    flags    INTEGER NOT NULL,
    access   INTEGER NOT NULL,
    value    BLOB NOT NULL,
    author   INTEGER NOT NULL, -- the account whose allowance it uses; it outlives that account
    PRIMARY KEY (room, property)
) STRICT, WITHOUT ROWID;
