package account

import (
	"context"
	"fmt"
	"time"
)

// Operator is who the admins' log names for what the operator API does.
const Operator = "operator"

// A Deed is one line of the admins' log.
type Deed struct {
	Time   time.Time `json:"time"`
	Admin  string    `json:"admin"`  // an account's name, or [Operator]
	Action string    `json:"action"` // a game's own begin with its name: "uo kick"
	Target string    `json:"target,omitempty"`
	Detail string    `json:"detail,omitempty"`
}

// Record adds to the admins' log what an admin did within a game, and sets its
// time. The methods below record themselves, under the name given as by.
func (r *Registry) Record(ctx context.Context, deed Deed) error {
	return r.commit(ctx, &deed)
}

// Add makes an account, whether or not registration is open.
func (r *Registry) Add(ctx context.Context, by, name, password string, admin bool) (Account, error) {
	if err := CheckName(name); err != nil {
		return Account{}, err
	}
	hash, err := r.hash(ctx, password)
	if err != nil {
		return Account{}, err
	}
	deed := Deed{Admin: by, Action: "add", Target: name}
	if admin {
		deed.Detail = "as an admin"
	}
	e, err := r.create(ctx, Account{Name: name, Admin: admin}, hash, &deed)
	if err != nil {
		return Account{}, err
	}
	return e.Load().current(), nil
}

// SetPassword replaces a password. Those who are logged in stay.
func (r *Registry) SetPassword(ctx context.Context, by, name, password string) (Account, error) {
	hash, err := r.hash(ctx, password)
	if err != nil {
		return Account{}, err
	}
	return r.administer(ctx, Deed{Admin: by, Action: "passwd", Target: name}, func(rec *record) { rec.hash = hash })
}

// SetAdmin gives an admin's rights, or takes them.
func (r *Registry) SetAdmin(ctx context.Context, by, name string, admin bool) (Account, error) {
	deed := Deed{Admin: by, Action: "admin", Target: name}
	if !admin {
		deed.Action = "revoke admin"
	}
	return r.administer(ctx, deed, func(rec *record) { rec.Admin = admin })
}

// SetMute mutes an account or, given nil, lifts its mute.
func (r *Registry) SetMute(ctx context.Context, by, name string, mute *Sanction) (Account, error) {
	return r.sanction(ctx, Deed{Admin: by, Action: "mute", Target: name}, mute, func(rec *record) { rec.Mute = mute })
}

// SetBan bans an account and ends its sessions or, given nil, lifts its ban.
func (r *Registry) SetBan(ctx context.Context, by, name string, ban *Sanction) (Account, error) {
	return r.sanction(ctx, Deed{Admin: by, Action: "ban", Target: name}, ban, func(rec *record) { rec.Ban = ban })
}

func (r *Registry) sanction(ctx context.Context, deed Deed, s *Sanction, edit func(*record)) (Account, error) {
	if s == nil {
		deed.Action = "un" + deed.Action
		return r.administer(ctx, deed, edit)
	}
	if err := s.check(); err != nil {
		return Account{}, err
	}
	deed.Detail = s.String()
	return r.administer(ctx, deed, edit)
}

// administer changes the account that is the deed's target.
func (r *Registry) administer(ctx context.Context, deed Deed, edit func(*record)) (Account, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	e, err := r.target(&deed)
	if err != nil {
		return Account{}, err
	}
	err = r.update(ctx, e, &deed, edit)
	return e.Load().current(), err
}

// Remove deletes an account with all that it owns, and ends its sessions.
func (r *Registry) Remove(ctx context.Context, by, name string) (Account, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	deed := Deed{Admin: by, Action: "remove", Target: name}
	e, err := r.target(&deed)
	if err != nil {
		return Account{}, err
	}
	rec := e.Load()
	if err := r.commit(ctx, &deed, rec.erase); err != nil {
		return Account{}, err
	}
	r.index.Lock()
	delete(r.index.byName, fold(rec.Name))
	r.index.Unlock()
	rec.expel(ErrRemoved)
	for _, forget := range r.onRemove {
		forget(rec.current())
	}
	return rec.current(), nil
}

// target finds the account that a deed is about, and gives the deed its spelling.
func (r *Registry) target(deed *Deed) (*entry, error) {
	e := r.find(deed.Target)
	if e == nil {
		return nil, fmt.Errorf("%w as %.40q", ErrUnknown, deed.Target)
	}
	deed.Target = e.Load().Name
	return e, nil
}
