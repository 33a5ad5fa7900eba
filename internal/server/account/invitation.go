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

	"github.com/retrowire/retrowire/internal/server/account/db"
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
	r.changeMu.Lock()
	defer r.changeMu.Unlock()
	audit := AuditEntry{Admin: by, Action: "invite", Target: i.Account}
	secret = rand.Text()
	row := db.InsertInvitationParams{Digest: digest(secret), Admin: i.Admin, Note: i.Note, Expires: i.Expires.Unix()}
	if i.Account != "" {
		e, err := r.target(&audit)
		if err != nil {
			return i, "", err
		}
		i.Account, row.Account = audit.Target, new(e.Load().ID)
	}
	err := r.commit(ctx, &audit, func(ctx context.Context, q *db.Queries) (err error) {
		if err := q.DeleteExpiredInvitations(ctx, time.Now().Unix()); err != nil {
			return err
		}
		i.ID, err = q.InsertInvitation(ctx, row)
		audit.Detail = i.summary() // Only now does it have its number.
		return err
	})
	return i, secret, err
}

// Purpose completes "an invitation for".
func (i Invitation) Purpose() string {
	switch {
	case i.Account != "":
		return "a new password of " + i.Account
	case i.Admin:
		return "a new admin"
	}
	return "a new account"
}

// summary tells the admins' log which invitation is meant.
func (i Invitation) summary() string {
	text := fmt.Sprintf("invitation %d, for %s", i.ID, i.Purpose())
	if i.Note != "" {
		text += ": " + i.Note
	}
	return text
}

// Invitations returns those that are open, oldest first.
func (r *Registry) Invitations(ctx context.Context) ([]Invitation, error) {
	rows, err := db.New(r.store.DB).OpenInvitations(ctx, time.Now().Unix())
	open := make([]Invitation, len(rows))
	for i, row := range rows {
		open[i] = invitationFrom(row.Invitation, row.Name)
	}
	return open, err
}

// Invitation returns the open one with that secret.
func (r *Registry) Invitation(ctx context.Context, secret string) (Invitation, error) {
	return r.findInvitation(ctx, db.OpenInvitationParams{Digest: digest(secret)})
}

// Uninvite withdraws an invitation.
func (r *Registry) Uninvite(ctx context.Context, by string, id int64) (Invitation, error) {
	r.inviteMu.Lock()
	defer r.inviteMu.Unlock()
	i, err := r.findInvitation(ctx, db.OpenInvitationParams{ID: id})
	if err != nil {
		return i, err
	}
	return i, r.commit(ctx, &AuditEntry{Admin: by, Action: "uninvite", Target: i.Account, Detail: i.summary()}, i.delete)
}

// Accept uses up an invitation, unless it refuses the name or the password. One for
// a new password takes no notice of the name.
func (r *Registry) Accept(ctx context.Context, secret, name, password string) (Account, error) {
	r.inviteMu.Lock()
	defer r.inviteMu.Unlock()
	i, err := r.Invitation(ctx, secret)
	if err == nil && i.Account == "" {
		err = r.checkChosenName(name)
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
	e, err := r.create(ctx, Account{Name: name, Admin: i.Admin}, hash, &audit, i.delete)
	if err != nil {
		return Account{}, err
	}
	return e.Load().current(), nil
}

func (i Invitation) delete(ctx context.Context, q *db.Queries) error {
	return q.DeleteInvitation(ctx, i.ID)
}

// findInvitation returns the open one that has the key's id or its digest.
func (r *Registry) findInvitation(ctx context.Context, key db.OpenInvitationParams) (Invitation, error) {
	key.Now = time.Now().Unix()
	row, err := db.New(r.store.DB).OpenInvitation(ctx, key)
	if errors.Is(err, sql.ErrNoRows) {
		return Invitation{}, ErrNoInvitation
	}
	return invitationFrom(row.Invitation, row.Name), err
}

func invitationFrom(row db.Invitation, account *string) Invitation {
	i := Invitation{ID: row.ID, Admin: row.Admin, Note: row.Note, Expires: unixTime(row.Expires)}
	if account != nil {
		i.Account = *account
	}
	return i
}

// SetLinkBase notes where invitations lead, for as long as no server says otherwise.
func (r *Registry) SetLinkBase(ctx context.Context, url string) error {
	return r.commit(ctx, nil, func(ctx context.Context, q *db.Queries) error { return q.SetLinkBase(ctx, url) })
}

// LinkBase returns what was last noted, or "" if nothing was.
func (r *Registry) LinkBase(ctx context.Context) (string, error) {
	return db.New(r.store.DB).LinkBase(ctx)
}
