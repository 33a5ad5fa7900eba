package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

func TestChatReachesTheRoomAndThoseWhoLookIn(t *testing.T) {
	t.Parallel()
	s := serve(t)
	users := s.gather(hall, "Ann", "Bob")
	looker, elsewhere := s.gather(yard, "Looker")[0], s.gather("Town#Cellar", "Cy")[0]
	looker.watch(hall)
	looker.drain()
	users[0].do(&worlds.Text{ObjID: self, Sender: named("Bob"), Text: "a\x00🐧"}, say("&|+action>wave"))
	for _, c := range append(users, looker) {
		c.expect("Ann> a\x00🐧", "Ann> &|+action>wave")
	}
	looker.do(say("out here"))
	users[0].expect()
	elsewhere.expect()
}

func TestWhispersReachTheAddresseeAlone(t *testing.T) {
	t.Parallel()
	s := serve(t)
	users, cy := s.gather(hall, "Ann", "Bob"), s.login("Cy")
	users[0].do(whisper("cY", "psst"), whisper("Cy", "&|+where?"), whisper("Dee", "hello?"),
		whisper("Dee", "&|+where?"), whisper("TRADE", "&|+inv>"))
	cy.expect("Ann whispers psst", "Ann whispers &|+where?")
	users[0].expect("retrowire> Dee is not online.")
	users[1].expect()
}

func TestLongLinesAreSplitBetweenCharacters(t *testing.T) {
	t.Parallel()
	const speaker = "Sixteen_letters_"
	users := serve(t).gather(hall, speaker, "Bo")
	texts := []string{strings.Repeat("x", 233) + "&|+action>wave"}
	for _, character := range []string{"x", "é", "語", "🐧", "\x00"} {
		for shift := range 6 {
			texts = append(texts, strings.Repeat("y", shift)+strings.Repeat(character,
				(246-shift)/wire.ModifiedUTF8.Units(character)))
		}
	}
	for _, text := range texts {
		for prefix, m := range map[string]wire.Message{speaker + "> ": say(text),
			speaker + " whispers ": whisper("Bo", text)} {
			if _, err := m.Append(nil, wire.Context{From: wire.Client}); err != nil {
				continue // A whisper has a little less room.
			}
			users[0].do(m)
			pieces := users[1].drain()
			for i := range pieces {
				pieces[i] = strings.TrimPrefix(pieces[i], prefix)
				if !utf8.ValidString(pieces[i]) || strings.HasPrefix(pieces[i], "&|+") {
					t.Errorf("one piece is %q", pieces[i])
				}
			}
			equal(t, len(pieces), 2)
			equal(t, strings.Join(pieces, ""), text)
		}
	}
	users[0].do(say("&|+" + strings.Repeat("x", 240))) // Half of it would be shown, and half obeyed.
	users[1].expect()
}

func TestBuddiesAreToldOfLoginsAndLogouts(t *testing.T) {
	t.Parallel()
	s := serve(t, "--worlds-max-buddies=2")
	ann, bob := s.login("Ann"), s.login("Bob")
	add, remove := worlds.BuddyActionAdd, worlds.BuddyActionRemove
	ann.do(buddy("BOB", add), buddy("cy", add), buddy("CY", add), buddy("Dee", add))
	s.awaitLog("--worlds-max-buddies")
	s.login("Cy").hangUp()
	s.login("Dee")
	ann.expect("Bob is online", "Cy is online", "Cy is offline")
	bob.expect() // The list is one-way.

	ann.do(buddy("bob", remove))
	bob.hangUp()
	ann.expect()
}

func TestAMutedUserIsToldSo(t *testing.T) {
	t.Parallel()
	s := serve(t)
	users := s.gather(hall, "Ann", "Bob")
	_, err := s.Accounts.SetMute(t.Context(), account.Operator, "Ann", &account.Sanction{Reason: "shouting"})
	check(t, err)
	users[0].do(say("HEY"), whisper("Bob", "HEY"), say("&|+action>wave"))
	const told = "retrowire> You are muted until further notice: shouting"
	users[0].expect(told, told)

	_, err = s.Accounts.SetMute(t.Context(), account.Operator, "Ann", nil)
	check(t, err)
	users[0].do(say("sorry"))
	users[1].expect("Ann> sorry")
}

func TestAdminsBootAndBroadcast(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.addAccount("Root", true)
	root, ann, bob := s.login("Root"), s.login("Ann"), s.gather(hall, "Bob")[0]
	ann.do(whisper("world", "!boot Bob"), whisper("world", "hear me"))
	ann.expect("retrowire> Only admins can whisper to the world.", "retrowire> Only admins can whisper to the world.")

	root.do(whisper("world", "Closing soon."), whisper("world", "!boot bob"), whisper("world", "!boot Cy"),
		whisper("world", "!kick Ann"))
	root.expect("Root> Closing soon.", "retrowire> Booted Bob.", "retrowire> !boot failed: nobody of that name is online.",
		"retrowire> There is no command !kick. Type !help for the list.")
	ann.expect("Root> Closing soon.")
	bob.expectEnd("Root> Closing soon.", "retrowire> You were booted by Root.")
	s.refuses("Bob", nil, 14, "retrowire> You were booted by Root.") // The client comes back by itself.
	s.login("Bob")

	audits, err := s.Accounts.Log(t.Context(), 2)
	check(t, err)
	equal(t, fmt.Sprint(audits[0].Admin, "|", audits[0].Detail, "|", audits[1].Action, "|", audits[1].Target),
		"Root|Closing soon.|worlds boot|Bob")
}

func TestAUserWhoDoesNotReadIsDroppedAlone(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	s := serve(t, "--worlds-queue-bytes=65536", "--worlds-flood-limit=67108864")
	ann, deaf := s.login("Ann"), s.login("Deaf")
	burst := make([]wire.Message, 200)
	for i := range burst {
		burst[i] = whisper("Deaf", "&|+"+strings.Repeat("x", 200))
	}
	testutil.Eventually(t, "the queue is full", func() bool {
		ann.do(burst...)
		return len(s.log.linesWith("fell too far behind")) > 0
	})
	_ = deaf.socket.Close()
	ann.expect()
}

func TestAFloodIsSlowedAndNotLost(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	s := serve(t, "--worlds-flood-limit=4096") // The first 64 KiB pass at once.
	ann, bob := s.login("Ann"), s.login("Bob")
	const lines, frameSize = 340, 200
	start := time.Now()
	ann.do(slices.Repeat([]wire.Message{whisper("Bob", strings.Repeat("x", frameSize-9))}, lines)...)
	if took, least := time.Since(start), (lines*frameSize-64<<10)*time.Second/4096; took < least {
		t.Errorf("the flood passed in %v, where the limit takes %v", took, least)
	}
	equal(t, len(bob.drain()), lines)
}

func TestUsersAreToldOfTheEnd(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann := s.login("Ann")
	s.stop()
	ann.expectEnd("retrowire> The server is stopping.")
}
