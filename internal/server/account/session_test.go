package account

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func openToAll(t *testing.T, names ...string) *Registry {
	t.Helper()
	options := quickOptions()
	options.OpenRegistration, options.MaxAccounts = true, 3
	r := open(t, options, names...)
	r.rules = []Rules{{}, {Reserved: func(name string) bool { return name == "Staff" }}}
	return r
}

func TestRegistrationIsClosedByDefault(t *testing.T) {
	t.Parallel()
	r := open(t, quickOptions(), "Ann")
	equal(t, login(t, r, "aNN").Account().Name, "Ann")
	is(t, failure(r.Login(t.Context(), home, "Ann", "SESAME")), ErrWrongPassword)
	is(t, failure(r.Login(t.Context(), home, "Bob", password)), ErrUnknown)
	is(t, failure(r.Register(t.Context(), home, "Bob", password)), ErrClosed)
}

func TestOpenRegistration(t *testing.T) {
	t.Parallel()
	r := openToAll(t)
	equal(t, login(t, r, "Ann").Account().Admin, false)
	is(t, failure(r.Login(t.Context(), home, "ANN", "another")), ErrWrongPassword)
	is(t, failure(r.Register(t.Context(), home, "ANN", password)), ErrTaken)
	is(t, failure(r.Login(t.Context(), home, "Bob", "short")), ErrBadPassword)
	for _, name := range []string{"Staff", "Operator", ""} {
		is(t, failure(r.Login(t.Context(), home, name, password)), ErrBadName)
	}
	check(t, failure(r.Add(t.Context(), Operator, "Staff", password, true)))
	login(t, r, "Staff")

	login(t, r, "Bob")
	is(t, failure(r.Login(t.Context(), home, "Cy", password)), ErrUnknown) // It is full,
	check(t, failure(r.Add(t.Context(), Operator, "Cy", password, false))) // but not for the operator.
	equal(t, restart(t, r).Count(), 4)
}

func TestARaceForANameHasOneWinner(t *testing.T) {
	t.Parallel()
	r := openToAll(t)
	results := make([]error, 8)
	var race sync.WaitGroup
	for i := range results {
		race.Go(func() { _, results[i] = r.Login(t.Context(), home, "Ann", strings.Repeat("x", MinPassword+i)) })
	}
	race.Wait()
	var winners int
	for _, err := range results {
		if !errors.Is(err, ErrWrongPassword) {
			check(t, err)
			winners++
		}
	}
	equal(t, winners, 1)
}

func TestAStrangerCannotLockTheOwnerOut(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := open(t, quickOptions(), "Ann")
		start := time.Now()
		for range 15 {
			is(t, failure(r.Login(t.Context(), abroad, "Ann", "guessed")), ErrWrongPassword)
			is(t, failure(r.Login(t.Context(), abroad, "Nobody", "guessed")), ErrUnknown)
		}
		login(t, r, "Ann")
		equal(t, time.Since(start), 20*time.Second)
		check(t, failure(r.Login(t.Context(), abroad, "Ann", password))) // They may share a tunnel.
	})
}

func TestAnOwnersChangeIsWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	r := openToAll(t, "Ann", "Bob")
	ann := login(t, r, "Ann")
	is(t, failure(ann.Change(t.Context(), "BOB", "changed")), ErrTaken)
	is(t, failure(ann.Change(t.Context(), "Staff", "changed")), ErrBadName)
	is(t, failure(ann.Change(t.Context(), "Anna", "short")), ErrBadPassword)
	check(t, failure(ann.Change(t.Context(), "ANN", "")))
	equal(t, login(t, r, "Ann").Account().Name, "ANN")

	check(t, failure(ann.Change(t.Context(), "Anna", "changed")))
	for _, r := range []*Registry{r, restart(t, r)} {
		again, err := r.Login(t.Context(), home, "anna", "changed")
		check(t, err)
		equal(t, again.Account(), ann.Account())
		equal(t, r.Count(), 2)
	}
}

func TestANewPasswordEndsTheOldSessions(t *testing.T) {
	t.Parallel()
	const changed = "changed"
	for name, change := range map[string]func(*testing.T, *Registry){
		"set by the operator": func(t *testing.T, r *Registry) {
			check(t, failure(r.SetPassword(t.Context(), Operator, "ann", changed)))
		},
		"chosen on an invitation": func(t *testing.T, r *Registry) {
			_, secret, err := r.Invite(t.Context(), Operator, Invitation{Account: "ann"})
			check(t, err)
			check(t, failure(r.Accept(t.Context(), secret, "", changed)))
		},
		"chosen in a game": func(t *testing.T, r *Registry) {
			owner, err := login(t, r, "Ann").Change(t.Context(), "", changed)
			check(t, err)
			check(t, owner.Err())
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, quickOptions(), "Ann", "Bob")
			thief, bob := login(t, r, "Ann"), login(t, r, "Bob")
			oldHash := thief.entry.Load().hash
			change(t, r)
			is(t, thief.Err(), ErrNewPassword)
			is(t, failure(thief.Change(t.Context(), "", "stolen")), ErrNewPassword)
			check(t, bob.Err())

			// This is a login whose old password was still being hashed.
			is(t, failure(r.admit(thief.entry, oldHash)), ErrWrongPassword)
			owner, err := r.Login(t.Context(), home, "Ann", changed)
			check(t, err)
			check(t, owner.Err())
		})
	}
}
