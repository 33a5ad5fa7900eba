package account

import (
	"context"
	"fmt"

	"github.com/retrowire/retrowire/internal/server/names"
)

// Add makes an account, whether or not registration is open.
func (r *Registry) Add(ctx context.Context, by, name, password string, admin bool) (Account, error) {
	if err := CheckName(name); err != nil {
		return Account{}, err
	}
	hash, err := r.hash(ctx, password)
	if err != nil {
		return Account{}, err
	}
	audit := AuditEntry{Admin: by, Action: "add", Target: name}
	if admin {
		audit.Detail = "as an admin"
	}
	e, err := r.create(ctx, Account{Name: name, Admin: admin}, hash, &audit)
	if err != nil {
		return Account{}, err
	}
	return e.Load().current(), nil
}

// SetPassword replaces a password. It ends the account's sessions, since the usual reason for it
// is that somebody else knows the old one.
func (r *Registry) SetPassword(ctx context.Context, by, name, password string) (Account, error) {
	hash, err := r.hash(ctx, password)
	if err != nil {
		return Account{}, err
	}
	return r.administer(ctx, AuditEntry{Admin: by, Action: "passwd", Target: name}, func(rec *record) { rec.hash = hash })
}

// SetAdmin gives an admin's rights, or takes them.
func (r *Registry) SetAdmin(ctx context.Context, by, name string, admin bool) (Account, error) {
	audit := AuditEntry{Admin: by, Action: "admin", Target: name}
	if !admin {
		audit.Action = "revoke admin"
	}
	return r.administer(ctx, audit, func(rec *record) { rec.Admin = admin })
}

// SetMute mutes an account or, given nil, lifts its mute.
func (r *Registry) SetMute(ctx context.Context, by, name string, mute *Sanction) (Account, error) {
	return r.sanction(ctx, AuditEntry{Admin: by, Action: "mute", Target: name}, mute, func(rec *record) { rec.Mute = mute })
}

// SetBan bans an account and ends its sessions or, given nil, lifts its ban.
func (r *Registry) SetBan(ctx context.Context, by, name string, ban *Sanction) (Account, error) {
	return r.sanction(ctx, AuditEntry{Admin: by, Action: "ban", Target: name}, ban, func(rec *record) { rec.Ban = ban })
}

func (r *Registry) sanction(ctx context.Context, audit AuditEntry, s *Sanction, edit func(*record)) (Account, error) {
	if s == nil {
		audit.Action = "un" + audit.Action
		return r.administer(ctx, audit, edit)
	}
	if err := s.check(); err != nil {
		return Account{}, err
	}
	audit.Detail = s.String()
	return r.administer(ctx, audit, edit)
}

// administer changes the account that is the audit entry's target.
func (r *Registry) administer(ctx context.Context, audit AuditEntry, edit func(*record)) (Account, error) {
	r.changeMu.Lock()
	defer r.changeMu.Unlock()
	e, err := r.target(&audit)
	if err != nil {
		return Account{}, err
	}
	err = r.update(ctx, e, &audit, edit)
	return e.Load().current(), err
}

// Remove deletes an account with all that it owns, and ends its sessions.
func (r *Registry) Remove(ctx context.Context, by, name string) (Account, error) {
	r.changeMu.Lock()
	defer r.changeMu.Unlock()
	audit := AuditEntry{Admin: by, Action: "remove", Target: name}
	e, err := r.target(&audit)
	if err != nil {
		return Account{}, err
	}
	rec := e.Load()
	_ = r.journal.Flush() // Rows that refer to the account go first. A failing disk fails the commit too.
	if err := r.commit(ctx, &audit, rec.delete); err != nil {
		return Account{}, err
	}
	r.index.Lock()
	delete(r.index.byName, names.Fold(rec.Name))
	r.index.Unlock()
	rec.endSessions(ErrRemoved)
	for _, forget := range r.onRemove {
		forget(rec.current())
	}
	return rec.current(), nil
}

// target finds the account that an audit entry is about, and gives the entry its spelling.
func (r *Registry) target(audit *AuditEntry) (*entry, error) {
	e := r.find(audit.Target)
	if e == nil {
		return nil, fmt.Errorf("%w as %.40q", ErrUnknown, audit.Target)
	}
	audit.Target = e.Load().Name
	return e, nil
}
