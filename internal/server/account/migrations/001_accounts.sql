-- +goose Up
CREATE TABLE accounts (
    id          INTEGER PRIMARY KEY AUTOINCREMENT, -- so that a new account inherits nothing
    name        TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    password    TEXT NOT NULL,                     -- argon2id, in the PHC string format
    admin       INTEGER NOT NULL,
    created     INTEGER NOT NULL,                  -- Unix time
    mute        TEXT NOT NULL,                     -- JSON: null, or {"until", "reason"}
    ban         TEXT NOT NULL
) STRICT;

CREATE TABLE admin_log (
    id     INTEGER PRIMARY KEY,
    time   INTEGER NOT NULL,
    admin  TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    detail TEXT NOT NULL
) STRICT;
