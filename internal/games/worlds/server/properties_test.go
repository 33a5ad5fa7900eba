package server_test

import (
	"strings"
	"testing"

	"github.com/retrowire/retrowire/protocol/worlds"
)

func TestAvatarsAndSleepReachViewersAlone(t *testing.T) {
	t.Parallel()
	s := serve(t)
	users := s.gather(hall, "Ann", "Bob")
	ann, bob, cy := users[0], users[1], s.gather(yard, "Cy")[0]
	secret := worlds.Property{ID: 40, Access: worlds.PropertyAccessPrivate, Value: "diary"}
	ann.do(set(self, own(worlds.PropertyIDBitmap, "avatar:a.mov")), set(named("Ann"), own(worlds.PropertyIDAsleep, "asleep")),
		set(self, shared(100, "\x00\xff")), set(self, secret), set(self, own(worlds.PropertyIDBitmap, "\x00")))
	bob.expect("PropUpd Ann 5=avatar:a.mov", "PropUpd Ann 23=asleep", "PropUpd Ann 100=\x00ÿ")

	cy.do(set(named("Ann"), own(worlds.PropertyIDBitmap, "avatar:forged.mov")),
		&worlds.PropReq{ObjID: named("Ann")}, &worlds.PropReq{ObjID: named("Ann"), IDs: []worlds.PropertyID{23, 40}},
		&worlds.PropReq{ObjID: named("Nobody")}, &worlds.PropReq{ObjID: self}, &worlds.PropReq{ObjID: named("cY")})
	cy.expect("PropUpd Ann 5=avatar:a.mov 23=asleep 100=\x00ÿ", "PropUpd Ann 23=asleep")
	ann.expect()
	bob.expect()
}

func TestLongListsAreSplitAndLimited(t *testing.T) {
	t.Parallel()
	s := serve(t, "--worlds-max-properties=3")
	ann, bob := s.login("Ann"), s.login("Bob")
	long := strings.Repeat("x", 220)
	ann.do(set(self, own(100, long)), set(self, own(101, long)), set(self, own(102, "one too many")), set(self, own(worlds.PropertyIDBitmap, long)))
	s.awaitLog("--worlds-max-properties")
	bob.do(&worlds.PropReq{ObjID: named("Ann")})
	bob.expect("PropUpd Ann 5="+long+" 23=", "PropUpd Ann 100="+long, "PropUpd Ann 101="+long)
}

func TestFinger(t *testing.T) {
	t.Parallel()
	s := serve(t)
	plan := worlds.Property{ID: 16, Flags: worlds.PropertyFlagsFinger, Value: "plan"}
	s.login("Ann").do(set(self, plan, own(worlds.PropertyIDBitmap, "avatar:a.mov")))
	bob := s.login("Bob")
	bob.send(&worlds.FingReq{ObjID: self, Name: "Ann"})
	equal(t, next[*worlds.FingRep](bob).Properties, []worlds.Property{plan})
}

func TestSharedStateGoesToAllSubscribersAsText(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann, looker, elsewhere := s.gather(hall, "Ann")[0], s.login("Looker"), s.gather(yard, "Cy")[0]
	looker.watch(hall)
	looker.news()

	tooLong := strings.Repeat("\xff", 200) // As text it takes 400 bytes.
	ann.do(set(here, shared(100, "old")), set(named(hall), shared(100, "\x00\x7f\x80\xff")), set(here, shared(101, "b")), set(here, shared(102, tooLong)))
	for _, c := range []*client{ann, looker} {
		c.expect("PropUpd "+hall+" 100=old", "PropUpd "+hall+" 100=\x00\x7f\u0080ÿ", "PropUpd "+hall+" 101=b")
	}
	elsewhere.expect()

	elsewhere.send(&worlds.PropReq{ObjID: named(hall), IDs: []worlds.PropertyID{101}})
	equal(t, next[*worlds.PropUpd](elsewhere).Properties, []worlds.Property{{ID: 101, Flags: 0xc0, Value: "b"}})
	elsewhere.watch(hall)
	equal(t, elsewhere.state[hall], values{100: "\x00\x7f\u0080ÿ", 101: "b"})
}

func TestARoomNeedsNoNumberToHaveState(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann := s.login("Ann")
	ann.do(&worlds.PropReq{ObjID: named(yard)}, set(named(hall), shared(100, "early")),
		set(named("Offline"), shared(100, "x")), &worlds.PropReq{ObjID: named("Offline")})
	ann.expect("PropUpd "+yard, "PropUpd "+hall+" 100=early")
	equal(t, s.gather(hall, "Bob")[0].state[hall], values{100: "early"})
}

func TestStateOutlastsARestartWhereItIsFlaggedTo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s, err := start(t, dir)
	check(t, err)
	ann := s.gather(hall, "Ann")[0]
	ann.do(set(here, shared(100, "\x00door\xff"), own(101, "passing"), shared(102, "kept at first")))
	for _, game := range s.Games {
		check(t, game.Save(t.Context()))
	}
	ann.do(set(here, own(102, "now passing"), shared(103, "last")))
	ann.hangUp()
	s.stop()

	s, err = start(t, dir)
	check(t, err)
	s.gather(yard, "Bob") // It takes the number that the hall had.
	ann = s.gather(hall, "Ann")[0]
	equal(t, ann.state[hall], values{100: "\x00doorÿ", 103: "last"})
}

func TestStatePastItsLimitsIsRelayedAndNotKept(t *testing.T) {
	t.Parallel()
	s := serve(t, "--worlds-max-state=3", "--worlds-max-account-state=2")
	users := s.gather(hall, "Ann", "Bob")
	users[0].do(set(here, shared(100, "a"), shared(101, "a"), shared(102, "a")))
	users[1].do(set(here, shared(103, "b"), shared(104, "b"), shared(100, "b")))
	equal(t, len(users[1].state[hall]), 5)
	equal(t, s.gather(hall, "Cy")[0].state[hall], values{100: "b", 101: "a", 103: "b"})
	s.awaitLog("--worlds-max-state")
}

func TestARoomNamedAfterAUserDoesNotBreakThatUser(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.gather("Ann", "Bob")[0].do(set(here, shared(100, "x")))
	ann := s.gather("Ann", "Ann")[0]
	ann.do(set(here, shared(100, "y")), &worlds.PropReq{ObjID: here})
	ann.expect()
}
