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
	ann.do(set(self, own(worlds.PropertyIDBitmap, "avatar:a.mov")),
		set(named("Ann"), own(worlds.PropertyIDAsleep, "asleep")),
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
	ann.do(set(self, own(100, long)), set(self, own(101, long)), set(self, own(102, "one too many")),
		set(self, own(worlds.PropertyIDBitmap, long)))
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

func TestSharedValuesGoToAllSubscribersAsText(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann, looker, elsewhere := s.gather(hall, "Ann")[0], s.login("Looker"), s.gather(yard, "Cy")[0]
	looker.watch(hall)
	looker.drain()

	tooLong := strings.Repeat("\xff", 200) // As text it takes 400 bytes.
	ann.do(set(here, shared(100, "old")), set(named(hall), shared(100, "\x00\x7f\x80\xff")),
		set(here, shared(101, "b")), set(here, shared(102, tooLong)))
	for _, c := range []*client{ann, looker} {
		c.expect("PropUpd "+hall+" 100=old", "PropUpd "+hall+" 100=\x00\x7f\u0080ÿ", "PropUpd "+hall+" 101=b")
	}
	elsewhere.expect()

	elsewhere.send(&worlds.PropReq{ObjID: named(hall), IDs: []worlds.PropertyID{101}})
	equal(t, next[*worlds.PropUpd](elsewhere).Properties, []worlds.Property{{ID: 101, Flags: 0xc0, Value: "b"}})
	elsewhere.watch(hall)
	equal(t, elsewhere.state[hall], values{100: "\x00\x7f\u0080ÿ", 101: "b"})
}

func TestARoomNeedsNoNumberToHaveValues(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann := s.login("Ann")
	ann.do(&worlds.PropReq{ObjID: named(yard)}, set(named(hall), shared(100, "early")),
		set(named("Offline"), shared(100, "x")), &worlds.PropReq{ObjID: named("Offline")})
	ann.expect("PropUpd "+yard, "PropUpd "+hall+" 100=early")
	equal(t, s.gather(hall, "Bob")[0].state[hall], values{100: "early"})
}

func TestARoomNamedAfterAUserDoesNotBreakThatUser(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.gather("Ann", "Bob")[0].do(set(here, shared(100, "x")))
	ann := s.gather("Ann", "Ann")[0]
	ann.do(set(here, shared(100, "y")), &worlds.PropReq{ObjID: here})
	ann.expect()
}
