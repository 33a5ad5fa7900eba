package account

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestNamesAreUniqueInAnySpelling(t *testing.T) {
	t.Parallel()
	r := open(t, quickOptions(), "Ann", "Zoë", "Straße")
	for _, name := range []string{"ann", "ANN", "Ａｎｎ", "ZOE\u0308", "STRASSE"} {
		is(t, failure(r.Add(t.Context(), Operator, name, password, false)), ErrTaken)
	}
}

func TestTheLimitsOfNamesAndPasswords(t *testing.T) {
	t.Parallel()
	r := open(t, quickOptions(), strings.Repeat("é", 32))
	for _, name := range []string{"", "..", " Ann", "Ann ", "A\nB", "\x1b[2J", "A\u200bB", "\xff", strings.Repeat("a", 33)} {
		is(t, failure(r.Add(t.Context(), Operator, name, password, false)), ErrBadName)
	}
	for _, bad := range []string{"", "12345", "ééééé", "two\nlines", strings.Repeat("x", 129)} {
		is(t, failure(r.Add(t.Context(), Operator, "Ann", bad, false)), ErrBadPassword)
	}
	equal(t, r.Count(), 1)
}

func TestIncompatibilitiesNameTheGame(t *testing.T) {
	upTo := func(most int) func(string) error {
		return func(text string) error {
			if len(text) > most {
				return errors.New("too long")
			}
			return nil
		}
	}
	r := &Registry{rules: []Rules{
		{Game: "a", Title: "A", Name: upTo(2), Password: upTo(6)},
		{Game: "b", Title: "B", Password: upTo(5)},
	}}
	equal(t, r.Incompatibilities("Ann", password),
		[]Incompatibility{{"a", "A", "name", "too long"}, {"b", "B", "password", "too long"}})
}

func TestSanctionsEndByThemselves(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := open(t, quickOptions(), "Ann", "Bob")
		ann := login(t, r, "Ann")
		hour := &Sanction{Until: time.Now().Add(time.Hour), Reason: "spam"}
		check(t, failure(r.SetMute(t.Context(), Operator, "Ann", hour)))
		check(t, failure(r.SetBan(t.Context(), Operator, "Bob", hour)))
		equal(t, ann.Account().Mute, hour)
		check(t, ann.Err())
		equal(t, fmt.Sprint(failure(r.Login(t.Context(), home, "Bob", password))),
			"the account is banned until 2000-01-01 01:00 UTC: spam")
		is(t, failure(r.Login(t.Context(), home, "Bob", "guessed")), ErrWrongPassword) // The reason is for its owner.

		time.Sleep(time.Hour)
		equal(t, ann.Account().Mute, nil)
		check(t, login(t, r, "Bob").Err())
		for _, bad := range []*Sanction{hour, {Reason: "two\nlines"}, {Reason: strings.Repeat("x", 201)}} {
			is(t, failure(r.SetBan(t.Context(), Operator, "Ann", bad)), ErrBadSanction)
		}
	})
}

func TestABanEndsEverySessionOfThatAccount(t *testing.T) {
	t.Parallel()
	r := open(t, quickOptions(), "Ann", "Bob")
	first, second, bob := login(t, r, "Ann"), login(t, r, "Ann"), login(t, r, "Bob")
	ended := make(chan error)
	first.OnEnd(func(reason error) { ended <- reason })
	check(t, failure(r.SetBan(t.Context(), Operator, "ann", new(Sanction))))
	is(t, <-ended, ErrBanned)
	is(t, failure(second.Change(t.Context(), "Anna", "")), ErrBanned)
	check(t, bob.Err())

	check(t, failure(r.SetBan(t.Context(), Operator, "ann", nil)))
	check(t, login(t, r, "Ann").Err())
	is(t, second.Err(), ErrBanned)
}

func TestARemovedAccountLeavesNothingToInherit(t *testing.T) {
	t.Parallel()
	r := open(t, quickOptions(), "Ann")
	ann := login(t, r, "Ann")
	var forgotten Account
	r.OnRemove(func(a Account) { forgotten = a })
	check(t, failure(r.Remove(t.Context(), Operator, "ANN")))
	is(t, ann.Err(), ErrRemoved)
	equal(t, forgotten, ann.Account())
	is(t, failure(r.Remove(t.Context(), Operator, "Ann")), ErrUnknown)

	heir, err := restart(t, r).Add(t.Context(), Operator, "Ann", password, false)
	check(t, err)
	equal(t, heir.ID, forgotten.ID+1)
}

func TestChangesAreSavedAndLogged(t *testing.T) {
	t.Parallel()
	r := open(t, quickOptions(), "Bob", "Ann")
	ctx := t.Context()
	check(t, errors.Join(
		failure(r.SetPassword(ctx, Operator, "ann", "changed")),
		failure(r.SetAdmin(ctx, Operator, "ann", true)),
		failure(r.SetMute(ctx, "Ann", "bob", &Sanction{Reason: "spam"})),
		failure(r.SetBan(ctx, "Ann", "bob", &Sanction{Until: time.Date(2999, 1, 2, 3, 4, 0, 0, time.UTC)}))))
	r.Record(AuditEntry{Admin: "Ann", Action: "uo kick", Target: "Bob"})

	again := restart(t, r)
	equal(t, again.List(), r.List())
	is(t, failure(again.Login(ctx, home, "Ann", password)), ErrWrongPassword)
	check(t, failure(again.Login(ctx, home, "Ann", "changed")))
	is(t, failure(again.Login(ctx, home, "Bob", password)), ErrBanned)

	entries, err := again.Log(ctx, 6)
	check(t, err)
	var lines []string
	for _, d := range entries {
		lines = append(lines, strings.Join([]string{d.Admin, d.Action, d.Target, d.Detail}, "|"))
	}
	equal(t, lines, []string{
		"operator|add|Ann|", "operator|passwd|Ann|", "operator|admin|Ann|",
		"Ann|mute|Bob|until further notice: spam", "Ann|ban|Bob|until 2999-01-02 03:04 UTC", "Ann|uo kick|Bob|",
	})
}

func TestAChangeThatCannotBeSavedIsNotMade(t *testing.T) {
	t.Parallel()
	r := open(t, quickOptions(), "Ann")
	ann, before := login(t, r, "Ann"), r.List()
	check(t, failure(r.store.DB.ExecContext(t.Context(), "DROP TABLE admin_log")))
	for _, err := range []error{
		failure(r.Add(t.Context(), Operator, "Bob", password, false)),
		failure(r.SetBan(t.Context(), Operator, "Ann", new(Sanction))),
		failure(r.Remove(t.Context(), Operator, "Ann")),
	} {
		if err == nil || !strings.Contains(err.Error(), "cannot save") {
			t.Errorf("got %v", err)
		}
	}
	check(t, ann.Err())
	equal(t, r.List(), before)
	equal(t, restart(t, r).List(), before)
}
