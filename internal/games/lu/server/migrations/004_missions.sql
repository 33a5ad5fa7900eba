-- +goose Up
CREATE TABLE lu_missions (
    character INTEGER NOT NULL REFERENCES lu_characters ON DELETE CASCADE,
    mission   INTEGER NOT NULL,
    record    TEXT NOT NULL, -- JSON
    PRIMARY KEY (character, mission)
) STRICT, WITHOUT ROWID;
