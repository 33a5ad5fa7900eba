-- name: Accounts :many
SELECT * FROM accounts;

-- name: InsertAccount :one
INSERT INTO accounts (name, folded_name, password, admin, created, mute, ban)
VALUES (?, ?, ?, ?, ?, 'null', 'null')
RETURNING id;

-- name: UpdateAccount :exec
UPDATE accounts SET name = ?, folded_name = ?, password = ?, admin = ?, mute = ?, ban = ? WHERE id = ?;

-- name: DeleteAccount :exec
DELETE FROM accounts WHERE id = ?;

-- name: InsertAuditEntry :exec
INSERT INTO admin_log (time, admin, action, target, detail) VALUES (?, ?, ?, ?, ?);

-- name: LatestAuditEntries :many
SELECT * FROM admin_log ORDER BY id DESC LIMIT ?;

-- name: InsertInvitation :one
INSERT INTO invitations (digest, account, admin, note, expires) VALUES (?, ?, ?, ?, ?) RETURNING id;

-- name: OpenInvitations :many
SELECT sqlc.embed(invitations), accounts.name
FROM invitations LEFT JOIN accounts ON accounts.id = invitations.account
WHERE expires > sqlc.arg(now)
ORDER BY invitations.id;

-- name: OpenInvitation :one
SELECT sqlc.embed(invitations), accounts.name
FROM invitations LEFT JOIN accounts ON accounts.id = invitations.account
WHERE expires > sqlc.arg(now) AND (invitations.id = sqlc.arg(id) OR digest = sqlc.arg(digest));

-- name: DeleteInvitation :exec
DELETE FROM invitations WHERE id = ?;

-- name: DeleteInvitationsOfAccount :exec
DELETE FROM invitations WHERE account = ?;

-- name: DeleteExpiredInvitations :exec
DELETE FROM invitations WHERE expires <= sqlc.arg(now);

-- name: LinkBase :one
SELECT url FROM invitation_base;

-- name: SetLinkBase :exec
UPDATE invitation_base SET url = sqlc.arg(url) WHERE url != sqlc.arg(url);
