-- name: LastID :one
SELECT id FROM lu_last_id;

-- name: RaiseLastID :exec
UPDATE lu_last_id SET id = sqlc.arg(id) WHERE id < sqlc.arg(id);

-- name: CharactersOf :many
SELECT * FROM lu_characters WHERE account = ? ORDER BY id;

-- name: CountCharactersOf :one
SELECT count(*) FROM lu_characters WHERE account = ?;

-- name: AllCharacters :many
SELECT c.id, c.name, c.folded_name, c.place, a.name AS account
FROM lu_characters c JOIN accounts a ON a.id = c.account ORDER BY c.id;

-- name: CharactersByKeys :many
SELECT id, name, folded_name FROM lu_characters WHERE folded_name = sqlc.arg(folded) OR folded_name = sqlc.arg(lowered);

-- name: CreateCharacter :execrows
INSERT INTO lu_characters (id, account, name, folded_name, look, coins, place, progress)
VALUES (?, ?, ?, ?, ?, 0, '{}', '{}') ON CONFLICT (folded_name) DO NOTHING;

-- name: SaveCharacter :execrows
UPDATE lu_characters SET coins = ?, place = ?, progress = ? WHERE id = ?;

-- name: NameOf :one
SELECT name FROM lu_characters WHERE id = ?;

-- name: SetPlace :exec
UPDATE lu_characters SET place = ? WHERE id = ?;

-- name: SetName :execrows
UPDATE lu_characters SET name = ? WHERE id = ? AND account = ?;

-- name: SetNameKey :execrows
UPDATE OR IGNORE lu_characters SET folded_name = ? WHERE id = ?;

-- name: DeleteCharacter :execrows
DELETE FROM lu_characters WHERE id = ? AND account = ?;

-- name: ItemsOf :many
SELECT * FROM lu_items WHERE owner = ? ORDER BY id;

-- name: PutItem :exec
INSERT OR REPLACE INTO lu_items (id, owner, lot, bag, slot, count, worn, bound, parts) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: DeleteItem :exec
DELETE FROM lu_items WHERE id = ?;

-- name: MissionsOf :many
SELECT * FROM lu_missions WHERE character = ?;

-- name: PutMission :exec
INSERT OR REPLACE INTO lu_missions (character, mission, record) VALUES (?, ?, ?);

-- name: PlacedObjects :many
SELECT * FROM lu_objects ORDER BY number;

-- name: PlaceObject :exec
INSERT INTO lu_objects (number, map, lot, placement) VALUES (?, ?, ?, ?);

-- name: RemoveObject :exec
DELETE FROM lu_objects WHERE number = ?;

-- name: BugReports :many
SELECT * FROM lu_bug_reports ORDER BY id;

-- name: CountBugReportsOf :one
SELECT count(*) FROM lu_bug_reports WHERE account = ?;

-- name: AddBugReport :exec
INSERT INTO lu_bug_reports (account, report) VALUES (?, ?);

-- name: DeleteBugReport :execrows
DELETE FROM lu_bug_reports WHERE id = ?;

-- name: GuildOf :one
SELECT guild FROM lu_guild_members WHERE character = ?;

-- name: GuildMembers :many
SELECT g.id AS guild, g.name AS guild_name, g.founded, c.id, c.name, m.rank, m.joined
FROM lu_guilds g JOIN lu_guild_members m ON m.guild = g.id JOIN lu_characters c ON c.id = m.character
WHERE g.id = ? ORDER BY m.seniority;

-- name: AllGuildMembers :many
SELECT g.id AS guild, g.name AS guild_name, g.founded, c.id, c.name, m.rank, m.joined
FROM lu_guilds g JOIN lu_guild_members m ON m.guild = g.id JOIN lu_characters c ON c.id = m.character
ORDER BY g.name, m.rank, m.seniority;

-- name: FoundGuild :execrows
INSERT INTO lu_guilds (id, name, founded) VALUES (?, ?, ?) ON CONFLICT (name) DO NOTHING;

-- name: PutGuildMember :exec
INSERT INTO lu_guild_members (character, guild, rank, joined) VALUES (?, ?, ?, ?)
ON CONFLICT (character) DO UPDATE SET rank = excluded.rank;

-- name: RemoveGuildMember :exec
DELETE FROM lu_guild_members WHERE character = ?;

-- name: CharacterNames :many
SELECT id, account, name FROM lu_characters ORDER BY id;

-- name: CharacterExists :one
SELECT count(*) FROM lu_characters WHERE id = ?;

-- name: AllTies :many
SELECT * FROM lu_ties;

-- name: PutTie :exec
INSERT OR REPLACE INTO lu_ties (character, other, kind, best) VALUES (?, ?, ?, ?);

-- name: DeleteTie :exec
DELETE FROM lu_ties WHERE character = ? AND other = ? AND kind = ?;

-- name: AllLetters :many
SELECT * FROM lu_letters ORDER BY id;

-- name: PutLetter :exec
INSERT OR REPLACE INTO lu_letters (id, recipient, sender, sender_name, title, body, sent, opened, lot, count, parts)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: DeleteLetter :exec
DELETE FROM lu_letters WHERE id = ?;
