-- name: Boards :many
SELECT * FROM zhelper_boards;

-- name: SaveBoard :exec
REPLACE INTO zhelper_boards (name, port, contents, edit_secret, view_secret, link_base, locked, game, private)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: DeleteBoard :exec
DELETE FROM zhelper_boards WHERE name = ?;
