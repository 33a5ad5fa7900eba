-- name: ListCharacters :many
SELECT * FROM uo_characters ORDER BY serial;

-- name: ListCharacterPlaces :many
SELECT c.serial, c.name, a.name AS account, c.map, c.x, c.y, c.z
FROM uo_characters c JOIN accounts a ON a.id = c.account_id;

-- InsertCharacter stores what never changes. UpdateCharacter follows it, with the rest.
-- name: InsertCharacter :one
INSERT INTO uo_characters (
    account_id, slot, name, name_key, profession, race, female, skin_hue,
    hair_style, hair_hue, beard_style, beard_hue, shirt_hue, trousers_hue,
    strength, dexterity, intelligence, skills, skill_locks, map, x, y, z, facing, notoriety, speed_mode
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, x'', x'', 0, 0, 0, 0, 0, 0, 0)
RETURNING serial;

-- name: UpdateCharacter :exec
UPDATE uo_characters SET
    outfitted = ?, strength = ?, dexterity = ?, intelligence = ?, stat_locks = ?,
    skills = ?, skill_tenths = ?, skill_locks = ?, map = ?, x = ?, y = ?, z = ?, facing = ?,
    stranded = ?, stranded_map = ?, stranded_x = ?, stranded_y = ?, stranded_z = ?,
    dead = ?, murders = ?, last_murder = ?, notoriety = ?, speed_mode = ?
WHERE serial = ?;

-- name: MoveCharacter :exec
UPDATE uo_characters SET map = ?, x = ?, y = ?, z = ?, facing = ? WHERE serial = ?;

-- name: DeleteCharacter :exec
DELETE FROM uo_characters WHERE serial = ?;

-- name: ListItems :many
SELECT * FROM uo_items WHERE serial > sqlc.arg(after) ORDER BY serial LIMIT sqlc.arg(count);

-- name: CountItems :one
SELECT count(*) FROM uo_items;

-- name: SaveItem :exec
INSERT OR REPLACE INTO uo_items (serial, kind, graphic, hue, amount, parent, layer, map, x, y, z, fixed, starting, details)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: DeleteItem :exec
DELETE FROM uo_items WHERE serial = ?;

-- name: ListCreatures :many
SELECT * FROM uo_creatures ORDER BY serial;

-- name: SaveCreature :exec
INSERT OR REPLACE INTO uo_creatures (serial, kind, body, hue, owner, map, x, y, z) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: DeleteCreature :exec
DELETE FROM uo_creatures WHERE serial = ?;

-- name: GetSerials :one
SELECT * FROM uo_serials;

-- name: SaveSerials :exec
UPDATE uo_serials SET creature = ?, item = ?;
