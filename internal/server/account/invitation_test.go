package account

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func invite(t *testing.T, r *Registry, i Invitation) (Invitation, string) {
	t.Helper()
	made, secret, err := r.Invite(t.Context(), Operator, i)
	check(t, err)
	return made, secret
}

func TestAnInvitationOutlivesRefusalsAndARestartButNotItsUse(t *testing.T) {
	r := open(t, quickOptions(), "Ann")
	_, secret := invite(t, r, Invitation{Admin: true})
	is(t, failure(r.Accept(t.Context(), secret, "ANN", password)), ErrTaken)
	is(t, failure(r.Accept(t.Context(), secret, "Operator", password)), ErrBadName)
	is(t, failure(r.Accept(t.Context(), secret, "Bob", "short")), ErrBadPassword)
	is(t, failure(r.Accept(t.Context(), secret[1:], "Bob", password)), ErrNoInvitation)

	r = restart(t, r)
	check(t, failure(r.Accept(t.Context(), secret, "Bob", password)))
	equal(t, login(t, r, "Bob").Account().Admin, true)
	is(t, failure(r.Accept(t.Context(), secret, "Cy", password)), ErrNoInvitation)
}

func TestOfManyWhoAcceptAtOnceOneGetsIn(t *testing.T) {
	r := open(t, quickOptions())
	_, secret := invite(t, r, Invitation{})
	var guests sync.WaitGroup
	var admitted atomic.Int32
	for i := range 8 {
		guests.Go(func() {
			if _, err := r.Accept(t.Context(), secret, fmt.Sprint("guest", i), password); err == nil {
				admitted.Add(1)
			}
		})
	}
	guests.Wait()
	equal(t, []int{int(admitted.Load()), r.Count()}, []int{1, 1})
}

func TestAnInvitationForAPasswordTouchesThatAccountAlone(t *testing.T) {
	r := open(t, quickOptions(), "Ann", "Bob")
	_, older := invite(t, r, Invitation{Account: "ann"})
	_, secret := invite(t, r, Invitation{Account: "ann"})
	check(t, failure(r.Accept(t.Context(), secret, "Bob", "changed")))
	check(t, failure(r.Login(t.Context(), home, "Ann", "changed")))
	login(t, r, "Bob")
	for _, spent := range []string{secret, older} {
		is(t, failure(r.Invitation(t.Context(), spent)), ErrNoInvitation)
	}
}

func TestWhatElseEndsAnInvitation(t *testing.T) {
	r := open(t, quickOptions(), "Ann", "Bob")
	kept, _ := invite(t, r, Invitation{Note: "kept"})
	invite(t, r, Invitation{Account: "Ann"})
	invite(t, r, Invitation{Account: "Bob"})
	withdrawn, _ := invite(t, r, Invitation{})
	expired, secret := invite(t, r, Invitation{})

	check(t, failure(r.Remove(t.Context(), Operator, "Ann")))
	check(t, failure(r.SetPassword(t.Context(), Operator, "Bob", password)))
	check(t, failure(r.Uninvite(t.Context(), Operator, withdrawn.ID)))
	check(t, failure(r.store.DB.ExecContext(t.Context(), "UPDATE invitations SET expires = ? WHERE id = ?",
		time.Now().Unix(), expired.ID)))

	is(t, failure(r.Accept(t.Context(), secret, "Cy", password)), ErrNoInvitation)
	left, err := r.Invitations(t.Context())
	check(t, err)
	equal(t, left, []Invitation{kept})
}

func TestInvitationsThatCannotBeMade(t *testing.T) {
	r := open(t, quickOptions(), "Ann")
	for i, want := range map[Invitation]error{
		{Account: "Bob"}:                      ErrUnknown,
		{Account: "Ann", Admin: true}:         ErrBadInvitation,
		{Note: "two\nlines"}:                  ErrBadInvitation,
		{Expires: time.Now().Add(-time.Hour)}: ErrBadInvitation,
	} {
		_, _, err := r.Invite(t.Context(), Operator, i)
		is(t, err, want)
	}
}

func TestTheLogSaysWhichInvitationAndWhatFor(t *testing.T) {
	t.Parallel()
	r := open(t, quickOptions(), "Ann")
	for _, i := range []Invitation{{Admin: true, Note: "for Bob"}, {Account: "ann"}} {
		_, _, err := r.Invite(t.Context(), Operator, i)
		check(t, err)
	}
	check(t, failure(r.Uninvite(t.Context(), Operator, 1)))
	entries, err := r.Log(t.Context(), 3)
	check(t, err)
	var lines []string
	for _, e := range entries {
		lines = append(lines, e.Action+" "+e.Detail)
	}
	equal(t, lines, []string{
		"invite invitation 1, for a new admin: for Bob",
		"invite invitation 2, for a new password of Ann",
		"uninvite invitation 1, for a new admin: for Bob",
	})
}
