package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/retrowire/retrowire/internal/server/store"
)

// InvitationLife is how long an invitation lasts unless the operator says otherwise.
const InvitationLife = 7 * 24 * time.Hour

// The refusals of invitations.
var (
	ErrNoInvitation  = errors.New("the invitation has been used, has been withdrawn or has expired")
	ErrBadInvitation = errors.New("the invitation cannot be made")
)

// An Invitation lets whoever has its secret make one account, or set the password
// of one, whether or not registration is open.
type Invitation struct {
	ID      int64     `json:"id,string"`
	Account string    `json:"account,omitempty"` // whose password it sets, if anyone's
	Admin   bool      `json:"admin"`             // the new account will be one
	Note    string    `json:"note,omitempty"`    // for the operator alone
	Expires time.Time `json:"expires"`
}

func (i Invitation) check() error {
	switch {
	case !time.Now().Before(i.Expires):
		return fmt.Errorf("%w: its end has passed", ErrBadInvitation)
	case i.Account != "" && i.Admin:
		return fmt.Errorf("%w: one for a new password cannot make an admin", ErrBadInvitation)
	case utf8.RuneCountInString(i.Note) > MaxReason || !printable(i.Note):
		return fmt.Errorf("%w: give the note as one line of up to %d characters", ErrBadInvitation, MaxReason)
	}
	return nil
}

func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Invite makes an invitation like i. Its secret cannot be had again.
func (r *Registry) Invite(ctx context.Context, by string, i Invitation) (_ Invitation, secret string, _ error) {
	if i.Expires.IsZero() {
		i.Expires = time.Now().Add(InvitationLife)
	}
	if err := i.check(); err != nil {
		return i, "", err
	}
	i.Expires = i.Expires.UTC().Add(time.Second - 1).Truncate(time.Second)
	r.changing.Lock()
	defer r.changing.Unlock()
	audit := AuditEntry{Admin: by, Action: "invite", Target: i.Account, Detail: i.Note}
	var owner sql.NullInt64
	if i.Account != "" {
		e, err := r.target(&audit)
		if err != nil {
			return i, "", err
		}
		i.Account, owner = audit.Target, sql.NullInt64{Int64: e.Load().ID, Valid: true}
	}
	secret = rand.Text()
	err := r.commit(ctx, &audit, execute("DELETE FROM invitations WHERE expires <= ?", time.Now().Unix()),
		func(ctx context.Context, tx *store.Tx) error {
			const insert = "INSERT INTO invitations (digest, account, admin, note, expires) VALUES (?, ?, ?, ?, ?) RETURNING id"
			return tx.QueryRowContext(ctx, insert, digest(secret), owner, i.Admin, i.Note, i.Expires.Unix()).Scan(&i.ID)
		})
	return i, secret, err
}

// Invitations returns those that are open, oldest first.
func (r *Registry) Invitations(ctx context.Context) ([]Invitation, error) {
	return r.openInvitations(ctx, "true")
}

// Invitation returns the open one with that secret.
func (r *Registry) Invitation(ctx context.Context, secret string) (Invitation, error) {
	return r.openInvitation(ctx, "digest = ?", digest(secret))
}

// Uninvite withdraws an invitation.
func (r *Registry) Uninvite(ctx context.Context, by string, id int64) (Invitation, error) {
	r.spending.Lock()
	defer r.spending.Unlock()
	i, err := r.openInvitation(ctx, "i.id = ?", id)
	if err != nil {
		return i, err
	}
	return i, r.commit(ctx, &AuditEntry{Admin: by, Action: "uninvite", Target: i.Account, Detail: i.Note}, i.spend())
}

// Accept uses up an invitation, unless it refuses the name or the password. One for
// a new password takes no notice of the name.
func (r *Registry) Accept(ctx context.Context, secret, name, password string) (Account, error) {
	r.spending.Lock()
	defer r.spending.Unlock()
	i, err := r.Invitation(ctx, secret)
	if err == nil && i.Account == "" {
		err = r.checkOwnChoice(name)
	}
	if err != nil {
		return Account{}, err
	}
	hash, err := r.hash(ctx, password)
	if err != nil {
		return Account{}, err
	}
	audit := AuditEntry{Admin: Operator, Action: "add", Target: name, Detail: fmt.Sprint("by invitation ", i.ID)}
	if i.Account != "" {
		audit.Action, audit.Target = "passwd", i.Account
		return r.administer(ctx, audit, func(rec *record) { rec.hash = hash }) // That ends the account's invitations.
	}
	if i.Admin {
		audit.Detail += ", as an admin"
	}
	e, err := r.create(ctx, Account{Name: name, Admin: i.Admin}, hash, &audit, i.spend())
	if err != nil {
		return Account{}, err
	}
	return e.Load().current(), nil
}

func (i Invitation) spend() step { return execute("DELETE FROM invitations WHERE id = ?", i.ID) }

func (r *Registry) openInvitation(ctx context.Context, condition string, arg any) (Invitation, error) {
	found, err := r.openInvitations(ctx, condition, arg)
	if err != nil {
		return Invitation{}, err
	}
	if len(found) == 0 {
		return Invitation{}, ErrNoInvitation
	}
	return found[0], nil
}

func (r *Registry) openInvitations(ctx context.Context, condition string, args ...any) ([]Invitation, error) {
	found := []Invitation{}
	err := r.store.Each(ctx, func(row *sql.Rows) error {
		var i Invitation
		var expires int64
		err := row.Scan(&i.ID, &i.Account, &i.Admin, &i.Note, &expires)
		i.Expires = time.Unix(expires, 0).UTC()
		found = append(found, i)
		return err
	}, `SELECT i.id, coalesce(a.name, ''), i.admin, note, expires
		FROM invitations i LEFT JOIN accounts a ON a.id = i.account
		WHERE `+condition+` AND expires > ? ORDER BY i.id`, append(args, time.Now().Unix())...)
	return found, err
}

// SetLinkBase notes where invitations lead, for as long as no server says otherwise.
func (r *Registry) SetLinkBase(ctx context.Context, url string) error {
	return r.commit(ctx, nil, execute("UPDATE invitation_base SET url = ?1 WHERE url != ?1", url))
}

// LinkBase returns what was last noted, or "" if nothing was.
func (r *Registry) LinkBase(ctx context.Context) (url string, err error) {
	err = r.store.DB.QueryRowContext(ctx, "SELECT url FROM invitation_base").Scan(&url)
	return url, err
}
