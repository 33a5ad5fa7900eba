package account

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/internal/server/store"
)

// Options are what the operator, or a test, may tune.
type Options struct {
	OpenRegistration bool
	MaxAccounts      int // past this, only the operator adds any
	Hashers          int // passwords hashed at once
	FreeFailures     int // failed logins from one address in a minute before it is slowed
	// WeakHashes is for tests, which under the race detector would do little but
	// hash. No flag sets it.
	WeakHashes bool
}

// DefaultOptions returns the options that the documentation describes.
func DefaultOptions() Options { return Options{MaxAccounts: 100_000, Hashers: 2, FreeFailures: 10} }

// Flags declares the settings.
func (o *Options) Flags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.OpenRegistration, "open-registration", o.OpenRegistration,
		"in games that have accounts, the first login under a new name makes that account")
	flags.Var(config.Int(&o.MaxAccounts, 1, 10_000_000), "max-accounts", "accounts past which open registration closes")
	flags.Var(config.Int(&o.Hashers, 1, 64), "login-hashers", "passwords that are checked at once, in 19 MiB each")
	flags.Var(config.Int(&o.FreeFailures, 1, 1000), "login-free-failures",
		"failed logins from one address in a minute, after which its logins are slowed")
}

// A Registry is all the accounts of one data folder.
type Registry struct {
	options Options
	rules   []Rules
	store   *store.Store
	journal *journal.Journal
	log     *slog.Logger
	cost    cost
	gate    *gate

	// inviteMu is held from finding an invitation to using it up. It is taken before
	// changeMu.
	inviteMu sync.Mutex
	// changeMu puts all changes in one order, and is held over their disk writes.
	changeMu sync.Mutex
	onRemove []func(Account)

	index struct {
		sync.RWMutex
		byName map[string]*entry // folded
	}
}

// An entry always holds the latest record of one account.
type entry struct{ atomic.Pointer[record] }

// A record does not change once it is in an entry.
type record struct {
	Account
	hash string
	// sessions is shared by all logins since the last ban or new password. Cancelling it ends them.
	sessions    context.Context
	endSessions context.CancelCauseFunc
}

func (rec *record) renewSessions() {
	rec.sessions, rec.endSessions = context.WithCancelCause(context.Background())
}

func (rec *record) current() Account {
	a := rec.Account
	a.Mute, a.Ban = a.Mute.ifInForce(), a.Ban.ifInForce()
	return a
}

// Open loads the accounts from a database that has had [Migrations]. There is
// nothing to close.
func Open(
	ctx context.Context, data *store.Store, j *journal.Journal, options Options, log *slog.Logger, rules ...Rules,
) (*Registry, error) {
	r := &Registry{
		options: options, rules: rules, store: data, journal: j, log: log,
		cost: standardCost, gate: newGate(options.Hashers, options.FreeFailures),
	}
	if options.WeakHashes {
		r.cost.kibibytes = 8
	}
	r.index.byName = make(map[string]*entry)
	if err := r.load(ctx); err != nil {
		return nil, fmt.Errorf("cannot load the accounts: %w", err)
	}
	return r, nil
}

// RegistrationOpen reports whether players can make their own accounts.
func (r *Registry) RegistrationOpen() bool {
	return r.options.OpenRegistration && r.Count() < r.options.MaxAccounts
}

// Count returns the number of accounts.
func (r *Registry) Count() int {
	r.index.RLock()
	defer r.index.RUnlock()
	return len(r.index.byName)
}

// Find returns the account with a name, in any letter case.
func (r *Registry) Find(name string) (Account, bool) {
	if e := r.find(name); e != nil {
		return e.Load().current(), true
	}
	return Account{}, false
}

// List returns every account, by name.
func (r *Registry) List() []Account {
	r.index.RLock()
	entries := maps.Clone(r.index.byName)
	r.index.RUnlock()
	list := make([]Account, 0, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		list = append(list, entries[name].Load().current())
	}
	return list
}

// OnRemove has f called after each removal, for a game that holds an account's
// things in memory. On disk, REFERENCES accounts ON DELETE CASCADE is enough. f
// must not change an account.
func (r *Registry) OnRemove(f func(Account)) {
	r.changeMu.Lock()
	defer r.changeMu.Unlock()
	r.onRemove = append(r.onRemove, f)
}

// An Incompatibility is a name or a password that one game's client cannot send.
type Incompatibility struct {
	Game   string `json:"game"`
	Title  string `json:"title"` // the game as people spell it
	Field  string `json:"field"` // "name" or "password"
	Reason string `json:"reason"`
}

// Incompatibilities tells which games an account could not be used in.
func (r *Registry) Incompatibilities(name, password string) []Incompatibility {
	var found []Incompatibility
	for _, rules := range r.rules {
		try := func(field, value string, check func(string) error) {
			if check == nil {
				return
			}
			if err := check(value); err != nil {
				found = append(found, Incompatibility{rules.Game, rules.Title, field, err.Error()})
			}
		}
		try("name", name, rules.Name)
		try("password", password, rules.Password)
	}
	return found
}

func (r *Registry) find(name string) *entry {
	folded := names.Fold(name)
	r.index.RLock()
	defer r.index.RUnlock()
	return r.index.byName[folded]
}

// publish makes rec what e holds, and finds it under its name.
func (r *Registry) publish(e *entry, rec *record) {
	r.index.Lock()
	defer r.index.Unlock()
	if old := e.Swap(rec); old != nil {
		delete(r.index.byName, names.Fold(old.Name))
	}
	r.index.byName[names.Fold(rec.Name)] = e
}

func (r *Registry) hash(ctx context.Context, password string) (hash string, err error) {
	if err := checkPassword(password); err != nil {
		return "", err
	}
	err = r.gate.run(ctx, func() { hash = r.cost.hash(password) })
	return hash, err
}

// create makes an account. The audit entry is nil when players register themselves.
func (r *Registry) create(ctx context.Context, a Account, hash string, audit *AuditEntry, also ...step) (*entry, error) {
	r.changeMu.Lock()
	defer r.changeMu.Unlock()
	if other := r.find(a.Name); other != nil {
		return nil, fmt.Errorf("%w by the account %s", ErrTaken, other.Load().Name)
	}
	if audit == nil && !r.RegistrationOpen() {
		return nil, ErrClosed
	}
	a.Created = time.Now().UTC().Truncate(time.Second)
	rec := &record{Account: a, hash: hash}
	if err := r.commit(ctx, audit, append(also, rec.insert)...); err != nil {
		return nil, err
	}
	rec.renewSessions()
	e := new(entry)
	r.publish(e, rec)
	return e, nil
}

// update lets edit change a copy of an account's record, and commits that. The
// caller holds r.changeMu.
func (r *Registry) update(ctx context.Context, e *entry, audit *AuditEntry, edit func(*record)) error {
	old := e.Load()
	rec := *old
	edit(&rec)
	change := []step{rec.update}
	if rec.hash != old.hash { // An older link must not be able to undo the new password.
		change = append(change, rec.deleteInvitations)
	}
	if err := r.commit(ctx, audit, change...); err != nil {
		return err
	}
	if ban := rec.Ban.ifInForce(); ban != nil {
		rec.renewSessions()
		defer old.endSessions(banError(ban))
	} else if rec.hash != old.hash {
		rec.renewSessions()
		defer old.endSessions(ErrNewPassword)
	}
	r.publish(e, &rec)
	return nil
}
