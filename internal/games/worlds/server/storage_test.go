package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/server/account"
)

// restart stops the server, and starts another on its data folder.
func (s *testServer) restart(flags ...string) *testServer {
	s.t.Helper()
	s.stop()
	again, err := start(s.t, s.dir, flags...)
	check(s.t, err)
	return again
}

// hallValues returns what a newcomer to the hall is told.
func (s *testServer) hallValues() values {
	s.t.Helper()
	visitor := s.gather(hall, "Visitor")[0]
	defer visitor.hangUp()
	return visitor.state[hall]
}

func TestValuesOutlastARestartWhereTheyAreFlaggedTo(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann := s.gather(hall, "Ann")[0]
	ann.do(set(here, shared(100, "\x00door\xff"), own(101, "passing"), shared(102, "kept at first"), shared(104, "")))
	ann.hangUp()

	s = s.restart()
	ann = s.gather(hall, "Ann")[0]
	ann.do(set(here, own(102, "now passing"), shared(103, "last")))
	ann.hangUp()

	s = s.restart()
	s.gather(yard, "Bob") // The yard takes the number that the hall had.
	equal(t, s.hallValues(), values{100: "\x00doorÿ", 103: "last", 104: ""})
}

func TestTheOldestValueMakesRoomAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	const limit = "--worlds-max-account-state=3"
	s := serve(t, limit)
	ann := s.gather(hall, "Ann")[0]
	ann.do(set(here, shared(103, "a"), shared(102, "a"), shared(101, "a"), shared(100, "a")))
	ann.hangUp()
	s.awaitLog("--worlds-max-account-state")

	s = s.restart(limit)
	s.gather(hall, "Ann")[0].do(set(here, shared(110, "new")))
	equal(t, s.hallValues(), values{100: "a", 101: "a", 110: "new"})
}

func TestARemovedAccountsValuesGoWithIt(t *testing.T) {
	t.Parallel()
	s := serve(t)
	users := s.gather(hall, "Ann", "Bob")
	users[0].do(set(here, shared(100, "saved"), shared(101, "a")))
	users[1].do(set(here, shared(101, "b")))
	users[0].hangUp()
	users[1].hangUp()

	s = s.restart()
	s.gather(hall, "Ann")[0].do(set(here, shared(102, "perhaps not yet saved")))
	_, err := s.Accounts.Remove(t.Context(), account.Operator, "Ann")
	check(t, err)
	equal(t, s.hallValues(), values{101: "b"})
	equal(t, s.restart().hallValues(), values{101: "b"})
}

func TestTheOperatorCountsAndClearsValues(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann, bob := s.login("Ann"), s.login("Bob")
	ann.do(set(named(hall), shared(100, "a"), shared(101, "a")), set(named(yard), shared(100, "a")))
	bob.do(set(named(hall), shared(102, "b")), set(named(yard), shared(101, "b")))
	call := func(method, query string) string {
		var result any
		if err := s.Console.Call(t.Context(), method, "/api/worlds/shared-values"+query, nil, &result); err != nil {
			return err.Error()
		}
		return fmt.Sprint(result)
	}
	equal(t, call(http.MethodGet, ""), "map[accounts:map[Ann:3 Bob:2] rooms:map["+hall+":3 "+yard+":2]]")
	equal(t, call(http.MethodDelete, "?room="+url.QueryEscape(hall)), "map[cleared:3]")
	equal(t, call(http.MethodDelete, "?account=ann"), "map[cleared:1]")
	for query, want := range map[string]string{"": "either", "?room=a&account=Bob": "either", "?account=Cy": "no account"} {
		if got := call(http.MethodDelete, query); !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", query, got, want)
		}
	}
	ann.hangUp()
	bob.hangUp()
	s = s.restart()
	equal(t, call(http.MethodGet, ""), "map[accounts:map[Bob:1] rooms:map["+yard+":1]]")
}
