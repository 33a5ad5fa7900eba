-- +goose Up
-- Values gain an order, so that the oldest can make room, and now go with their account.
-- Names and values are blobs, since they may hold NULs and halves of surrogate pairs.
CREATE TABLE worlds_values (
    room     BLOB NOT NULL,
    property INTEGER NOT NULL,
    flags    INTEGER NOT NULL,
    access   INTEGER NOT NULL,
    value    BLOB NOT NULL,
    author   INTEGER REFERENCES accounts ON DELETE CASCADE, -- who set it last; null if that account was gone by then
    sequence INTEGER NOT NULL,                              -- higher for a value that was set later
    PRIMARY KEY (room, property)
) STRICT, WITHOUT ROWID;

CREATE INDEX worlds_values_by_author ON worlds_values (author);

INSERT INTO worlds_values (room, property, flags, access, value, author, sequence)
SELECT room, property, flags, access, value, (SELECT id FROM accounts WHERE id = author), 0 FROM worlds_room_state;

DROP TABLE worlds_room_state;
