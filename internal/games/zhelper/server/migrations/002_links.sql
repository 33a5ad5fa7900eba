-- +goose Up
-- A port of 0 is none. Empty secrets are replaced as the board is loaded.
ALTER TABLE zhelper_boards ADD COLUMN edit_secret TEXT NOT NULL DEFAULT '';
ALTER TABLE zhelper_boards ADD COLUMN view_secret TEXT NOT NULL DEFAULT '';
ALTER TABLE zhelper_boards ADD COLUMN link_base TEXT NOT NULL DEFAULT '';
ALTER TABLE zhelper_boards ADD COLUMN locked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE zhelper_boards ADD COLUMN game INTEGER NOT NULL DEFAULT 0; -- counts resets and imports
