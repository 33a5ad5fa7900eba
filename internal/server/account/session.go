package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/retrowire/retrowire/internal/server/names"
)

// A Session is a login that succeeded. It is safe anywhere, needs no closing,
// and may be kept for the same player's next connection.
type Session struct {
	registry *Registry
	entry    *entry
	ctx      context.Context // ends with the session
}

// Login checks a password, and makes the account if the name is new and
// registration is open. It can take seconds. It refuses with [ErrUnknown],
// [ErrWrongPassword] or [ErrBanned], and a new account also with [ErrBadName] or
// [ErrBadPassword].
func (r *Registry) Login(ctx context.Context, from netip.Addr, name, password string) (*Session, error) {
	if r.RegistrationOpen() && r.find(name) == nil {
		session, err := r.Register(ctx, from, name, password)
		if !errors.Is(err, ErrTaken) && !errors.Is(err, ErrClosed) { // Otherwise someone else has just registered.
			return session, err
		}
	}
	e, refusal := r.find(name), ErrUnknown
	var hash string
	err := r.gate.try(ctx, from, func() bool {
		if e != nil {
			hash = e.Load().hash
			refusal = verify(hash, password)
		}
		return refusal == nil
	})
	if err != nil {
		return nil, err
	}
	if refusal != nil {
		return nil, refusal
	}
	return r.admit(e, hash)
}

// Register is Login for a game that has a request of its own for a new account. It
// refuses with [ErrClosed], [ErrTaken], [ErrBadName] or [ErrBadPassword].
func (r *Registry) Register(ctx context.Context, from netip.Addr, name, password string) (*Session, error) {
	if !r.RegistrationOpen() {
		return nil, ErrClosed
	}
	if err := r.checkChosenName(name); err != nil {
		return nil, err
	}
	if r.find(name) != nil {
		return nil, ErrTaken
	}
	hash, err := r.hash(ctx, password)
	if err != nil {
		return nil, err
	}
	e, err := r.create(ctx, Account{Name: name}, hash, nil)
	if err != nil {
		return nil, err
	}
	r.log.Info("registered", "account", name, "client", from)
	return r.admit(e, hash)
}

// checkChosenName refuses a name that players may not give themselves.
func (r *Registry) checkChosenName(name string) error {
	reserves := func(rules Rules) bool { return rules.Reserved != nil && rules.Reserved(name) }
	if names.Fold(name) == Operator || slices.ContainsFunc(r.rules, reserves) {
		return fmt.Errorf("%w: it is reserved", ErrBadName)
	}
	return CheckName(name)
}

// admit begins a session for one whose password has matched hash. It reads the record once, so a
// ban or a new password that comes meanwhile either shows in that record or ends the session.
func (r *Registry) admit(e *entry, hash string) (*Session, error) {
	rec := e.Load()
	if rec.hash != hash {
		return nil, ErrWrongPassword
	}
	if ban := rec.Ban.ifInForce(); ban != nil {
		return nil, banError(ban)
	}
	if errors.Is(context.Cause(rec.sessions), ErrRemoved) {
		return nil, ErrUnknown
	}
	return &Session{r, e, rec.sessions}, nil
}

// Account returns the account as it is now. It is cheap enough to ask for each
// line of chat.
func (s *Session) Account() Account { return s.entry.Load().current() }

// Err returns nil until a ban, a removal or a new password ends the session, and then
// [ErrBanned], [ErrRemoved] or [ErrNewPassword].
func (s *Session) Err() error { return context.Cause(s.ctx) }

// OnEnd calls end with [Session.Err], on a goroutine of its own, once the session
// has ended. A connection does:
//
//	defer session.OnEnd(conn.Close)()
func (s *Session) OnEnd(end func(reason error)) (stop func() bool) {
	return context.AfterFunc(s.ctx, func() { end(s.Err()) })
}

// Change gives the account the name and the password that its owner asks for:
// both, or neither. One that is empty stays as it is. A new password ends all of the
// account's sessions, this one too, so the caller goes on with the one that is returned.
func (s *Session) Change(ctx context.Context, name, password string) (_ *Session, err error) {
	r := s.registry
	if name != "" && names.Fold(name) != names.Fold(s.Account().Name) {
		if err := r.checkChosenName(name); err != nil {
			return nil, err
		}
	}
	var hash string
	if password != "" {
		hash, err = r.hash(ctx, password)
		if err != nil {
			return nil, err
		}
	}

	r.changeMu.Lock()
	defer r.changeMu.Unlock()
	if err := s.Err(); err != nil {
		return nil, err
	}
	if other := r.find(name); other != nil && other != s.entry {
		return nil, ErrTaken
	}
	former := s.Account().Name
	err = r.update(ctx, s.entry, nil, func(rec *record) {
		rec.Name, rec.hash = cmp.Or(name, rec.Name), cmp.Or(hash, rec.hash)
	})
	if err != nil {
		return nil, err
	}
	r.log.Info("changed by its owner", "account", former, "name", s.Account().Name, "new_password", hash != "")
	return &Session{r, s.entry, s.entry.Load().sessions}, nil
}
