-- name: ListValues :many
SELECT * FROM worlds_values ORDER BY sequence;

-- name: PutValue :exec
-- PutValue looks the author up, since that account may have been removed a moment ago.
INSERT OR REPLACE INTO worlds_values (room, property, flags, access, value, sequence, author)
VALUES (@room, @property, @flags, @access, @value, @sequence, (SELECT id FROM accounts WHERE id = @author));

-- name: DeleteValue :exec
DELETE FROM worlds_values WHERE room = ? AND property = ?;
