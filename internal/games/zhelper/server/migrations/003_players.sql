-- +goose Up
-- JSON of what an export leaves out: the players' colours, who was kicked, and the admitted addresses.
ALTER TABLE zhelper_boards ADD COLUMN private TEXT NOT NULL DEFAULT '{}';
