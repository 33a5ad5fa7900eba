-- +goose Up
CREATE TABLE invitations (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    digest  BLOB NOT NULL UNIQUE,                          -- SHA-256 of the secret, so that a backup opens none
    account INTEGER REFERENCES accounts ON DELETE CASCADE, -- whose password it sets; null for a new account
    admin   INTEGER NOT NULL,
    note    TEXT NOT NULL,
    expires INTEGER NOT NULL                               -- Unix time
) STRICT;

-- Where the server was last reached, for links that are made while it is stopped.
CREATE TABLE invitation_base (url TEXT NOT NULL) STRICT;
INSERT INTO invitation_base VALUES ('');
