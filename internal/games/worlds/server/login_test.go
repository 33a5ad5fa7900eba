package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
)

func TestALoginIsAnsweredAndGreeted(t *testing.T) {
	t.Parallel()
	s := serve(t, "--open-registration=false", "--worlds-greeting=Hello.\r\n\r\nBe kind.")
	s.addAccount("Ann", false)
	s.addAccount("HostBob", true)
	for typed, want := range map[string]string{
		"aNN":     "[{error 0} {app_name retrowire} {protocol 24} {server_type 1} {username Ann} {privileges 24} {channel dimension-1}]",
		"hostbob": "[{error 0} {app_name retrowire} {protocol 24} {server_type 1} {username HostBob} {privileges 26} {channel dimension-1}]",
	} {
		c, reply := s.attempt(typed, nil)
		equal(t, fmt.Sprint(reply.Properties), want)
		c.expect("retrowire> Hello.", "retrowire> Be kind.")
	}
}

func TestRefusalsWithRegistrationClosed(t *testing.T) {
	t.Parallel()
	s := serve(t, "--open-registration=false")
	s.addAccount("Ann", false)
	s.refuses("Ann", with{worlds.SessionIDPassword: "wrong-one"}, 13)
	s.refuses("Ann", with{worlds.SessionIDPassword: ""}, 13)
	s.refuses("Bob", nil, 12)
	s.refuses("Bob", with{worlds.SessionIDSerial: "welcome"}, 9)
	s.refuses("Ann", with{worlds.SessionIDProtocol: "17"}, 6)
	for _, name := range []string{"", "A", "Ann Lee", "Änn", strings.Repeat("a", 17)} {
		s.refuses(name, nil, 1)
	}
	s.loginWith("Ann", with{worlds.SessionIDSerial: "welcome", worlds.SessionIDLogOnOff: "1"}) // This is no registration.
	equal(t, s.Accounts.Count(), 1)
}

func TestRegistration(t *testing.T) {
	t.Parallel()
	s := serve(t)
	serial := with{worlds.SessionIDSerial: "welcome"}
	_, reply := s.attempt("Ann", serial)
	echoed, _ := reply.Lookup(worlds.SessionIDSerial)
	equal(t, echoed, "welcome")
	s.login("Bob")

	s.refuses("ANN", serial, 11)
	s.refuses("BOB", with{worlds.SessionIDPassword: "another"}, 13)
	s.refuses("Cy", with{worlds.SessionIDSerial: ""}, 9)
	s.refuses("Cy", with{worlds.SessionIDSerial: strings.Repeat("x", 200)}, 9)
	s.refuses("Cy", with{worlds.SessionIDPassword: "short"}, 13)
	for _, reserved := range []string{"Hostess", "GUEST-1", "World", "TRADE", "retrowire"} {
		s.refuses(reserved, serial, 1)
		s.refuses(reserved, nil, 1)
	}
	equal(t, s.Accounts.Count(), 2)
}

func TestAChangeOfNameAndPassword(t *testing.T) {
	t.Parallel()
	s := serve(t, "--open-registration=false")
	s.addAccount("Ann", false)
	s.addAccount("Bob", false)
	ann, bob := s.login("Ann"), s.login("Bob")
	bob.do(buddy("Ann", worlds.BuddyActionAdd), buddy("Anna", worlds.BuddyActionAdd))

	s.refuses("Ann", with{worlds.SessionIDNewUsername: "BOB", worlds.SessionIDNewPassword: "changed"}, 11)
	s.refuses("Ann", with{worlds.SessionIDNewUsername: "hostAnn"}, 1)
	s.refuses("Ann", with{worlds.SessionIDNewUsername: "Anna", worlds.SessionIDNewPassword: "short"}, 13)
	s.refuses("Ann", with{worlds.SessionIDNewPassword: "changed", worlds.SessionIDPassword: "wrong-one"}, 13)
	ann.expect()

	anna, reply := s.attempt("Ann", with{worlds.SessionIDNewUsername: "Anna", worlds.SessionIDNewPassword: "changed"})
	confirmed, _ := reply.Lookup(worlds.SessionIDPassword)
	equal(t, anna.name+" "+confirmed, "Anna changed")
	bob.expect("Ann is online", "Ann is offline", "Anna is online")
	s.refuses("Ann", nil, 12)
	s.refuses("Anna", nil, 13)
	s.loginWith("Anna", with{worlds.SessionIDPassword: "changed"})
}

func TestASecondLoginReplacesTheFirst(t *testing.T) {
	t.Parallel()
	s := serve(t)
	users := s.gather(hall, "Ann", "Bob")
	ann, bob := users[0], users[1]
	bob.do(buddy("Ann", worlds.BuddyActionAdd))
	s.refuses("Ann", with{worlds.SessionIDPassword: "wrong-one"}, 13)
	ann.expect()

	again := s.login("ann")
	ann.expectEnd("retrowire> You have logged in from somewhere else.")
	s.awaitLog("logged in again")
	bob.expect("Ann is online", "Disappr Ann")
	bob.do(whisper("Ann", "still there?"))
	again.expect("Bob whispers still there?")
}

func TestALogoutIsAnswered(t *testing.T) {
	t.Parallel()
	users := serve(t).gather(hall, "Ann", "Bob")
	ann, bob := users[0], users[1]
	ann.loggingOut = true
	ann.send(&worlds.SessExit{ObjID: self})
	equal(t, fmt.Sprint(next[*worlds.SessExit](ann).Properties), "[{error 0}]")
	ann.expectEnd()
	bob.expect("Disappr Ann")
}

func TestNothingIsDoneBeforeTheLogin(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann := s.login("Ann")
	room := ann.enter(hall, worlds.Place{})
	stranger := s.dial("nobody")
	stranger.do(&worlds.RoomIDRq{ObjID: self, RoomName: hall}, &worlds.Subscrib{ObjID: self, Room: room},
		&worlds.Teleport{ObjID: self, Room: room, Entry: 1}, say("hi"), whisper("Ann", "hi"), whisper("world", "!boot Ann"),
		&worlds.PropReq{ObjID: named("Ann")}, set(named(hall), shared(100, "x")))
	stranger.expect()
	ann.expect()
}

func TestASilentClientIsDroppedAtEachStage(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	for flag, begin := range map[string]func(*testServer) *client{
		"--worlds-hello-timeout":   func(s *testServer) *client { return s.dial("Ann") },
		"--worlds-silence-timeout": func(s *testServer) *client { return s.login("Ann") },
		"--worlds-login-timeout": func(s *testServer) *client {
			c := s.dial("Ann")
			c.askServer()
			return c
		},
	} {
		s := serve(t, flag+"=1s")
		defer begin(s).expectEnd() // They all wait out the same second.
	}
}

func TestABanOrARemovalEndsTheConnection(t *testing.T) {
	t.Parallel()
	s := serve(t)
	users := s.gather(hall, "Ann", "Bob", "Cy")
	ann, bob, cy := users[0], users[1], users[2]
	_, err := s.Accounts.SetBan(t.Context(), account.Operator, "ann", &account.Sanction{Reason: "spam"})
	check(t, err)
	ann.expectEnd("retrowire> You are logged out: the account is banned until further notice: spam")
	s.refuses("Ann", nil, 14, "retrowire> You cannot log in: the account is banned until further notice: spam")
	bob.sees("Cy")

	_, err = s.Accounts.Remove(t.Context(), account.Operator, "Bob")
	check(t, err)
	bob.expectEnd("retrowire> You are logged out: the account was removed")
	cy.sees()

	_, err = s.Accounts.SetBan(t.Context(), account.Operator, "Ann", nil)
	check(t, err)
	s.login("Ann")
}

func TestAFullServerStillTakesAdmins(t *testing.T) {
	t.Parallel()
	s := serve(t, "--worlds-max-users=1")
	s.addAccount("Root", true)
	s.login("Ann")
	s.refuses("Bob", nil, 2)
	s.login("Ann")
	s.login("Root")
}

func TestAMalformedFrameEndsThatConnectionAlone(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann := s.gather(hall, "Ann")[0]
	for frame, field := range map[string]string{
		"00":                           "length",
		"01":                           "short",
		"02 01":                        "type",
		"05 00 09 41 42":               "obj_id.name",
		"06 01 01 0000 00":             "place.y",
		"07 01 0e 0000 05 41":          "text",
		"07 01 0e 0000 01 c3":          "text",
		"0a 01 0e 0000 04 f09f90a7":    "text",
		"0a 01 0f 00 05 40 01 09 4142": "properties[0].value",
		"0b 01 06 06 09 736573616d65":  "properties[0].value",
	} {
		for _, c := range []*client{s.dial("nobody"), s.login("Bob")} {
			c.send(raw(frame), say("unheard"))
			c.expectEnd()
			lines := s.log.linesWith("client=" + c.socket.LocalAddr().String() + " ")
			if strings.Contains(lines[0], "registered") || strings.Contains(lines[0], "joined") {
				lines = lines[1:]
			}
			if len(lines) != 1 || !strings.Contains(lines[0], field) {
				t.Errorf("%s: the log has %q, want one line with %s", frame, lines, field)
			}
		}
	}
	ann.expect()
}

func TestSpareBytesArePassedOver(t *testing.T) {
	t.Parallel()
	ann := serve(t).gather(hall, "Ann")[0]
	ann.do(raw("0a 01 0e 0000 02 6869 cafe"), say("again"))
	ann.expect("Ann> hi", "Ann> again")
}

func TestUnknownTypesAreSkipped(t *testing.T) {
	t.Parallel()
	ann := serve(t).gather(hall, "Ann")[0]
	ann.do(raw("03 01 09"), raw("05 01 13 cafe"), raw("04 01 f0 00"), raw("05 01 02 cafe"), raw("03 01 0b"),
		raw("06 01 04 010101"),
		raw("06 01 08 01 01 57"), raw("04 fe 0b 02"), say("still here"))
	ann.expect("Ann> still here")
}

func TestFramesMayArriveAByteAtATime(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann := s.gather(hall, "Ann")[0]
	for digits := range strings.FieldsSeq("08 01 0e 00 00 02 68 69") {
		before := s.Network.Traffic("worlds").BytesReceived
		ann.send(raw(digits))
		testutil.Eventually(t, "the byte has been read", func() bool {
			return s.Network.Traffic("worlds").BytesReceived > before
		})
	}
	ann.expect("Ann> hi")
}
