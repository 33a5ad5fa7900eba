-- +goose Up
CREATE TABLE zhelper_boards (
    name     TEXT PRIMARY KEY,
    port     INTEGER NOT NULL,
    contents TEXT NOT NULL -- the JSON of 'retrowire board export'
) STRICT;
