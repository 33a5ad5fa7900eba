package server_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// withRoomPort may name any number, since the tests' servers take free ports.
const withRoomPort = "--worlds-room-port=6651"

var setAvatar = set(self, own(worlds.PropertyIDBitmap, "avatar:pengo.mov"))

// tourbotRequest asks for the room "W#R" with the spare NUL that Tourbot adds.
var tourbotRequest = raw("08 01 14 03 572352 00")

// follow sends a request for a room, and returns the number and the port that the redirect gives.
func (c *client) follow(s *testServer, request wire.Message) (worlds.Room, *testServer) {
	c.t.Helper()
	c.send(request)
	redirect := next[*worlds.RedirID](c)
	return redirect.Room, s.at(netip.AddrPortFrom(redirect.IP, redirect.Port).String())
}

// visitAsAnn takes Ann through both ports into a room, and returns both connections.
func (s *testServer) visitAsAnn(roomName string) (first, second *client) {
	s.t.Helper()
	first = s.login("Ann")
	first.do(setAvatar)
	room, rooms := first.follow(s, &worlds.RoomIDRq{ObjID: self, RoomName: roomName})
	second = rooms.login("Ann")
	second.do(&worlds.Subscrib{ObjID: self, Room: room}, &worlds.Teleport{ObjID: self, Room: room, Entry: 1})
	first.drain()
	return first, second
}

func TestTheRoomPortIsARoomServerThatRedirectsToItself(t *testing.T) {
	t.Parallel()
	s := serve(t, withRoomPort)
	request := &worlds.RoomIDRq{ObjID: self, RoomName: hall}
	room, rooms := s.login("Ann").follow(s, request)
	if rooms.address == s.address {
		t.Fatal("the redirect names the first port")
	}
	second, reply := rooms.attempt("Ann", nil)
	equal(t, second.askServer()[worlds.PropertyIDServerType], "3")
	equal(t, fmt.Sprint(reply.Properties),
		"[{error 0} {app_name retrowire} {protocol 24} {server_type 3} {username Ann} {privileges 24}]")
	again, sameRooms := second.follow(s, request)
	equal(t, again, room)
	equal(t, sameRooms.address, rooms.address)
	rooms.refuses("Ann", with{worlds.SessionIDPassword: "wrong-one"}, worlds.ErrorCodeBadPassword)
}

func TestABotThatKeepsBothConnectionsIsOneUser(t *testing.T) {
	t.Parallel()
	s := serve(t, withRoomPort, "--worlds-greeting=Hello.")
	_, ann := s.visitAsAnn("W#R")
	ann.do(buddy("Tourbot", worlds.BuddyActionAdd))
	ann.drain()

	first := s.login("Tourbot")
	room, rooms := first.follow(s, tourbotRequest)
	second := rooms.login("Tourbot")
	second.do(setAvatar)
	first.do(&worlds.Teleport{ObjID: self, Room: room, Entry: 1}) // Tourbot enters through the first connection.
	ann.expect("Tourbot is online", "RegObjID Tourbot", "ApprActr Tourbot", "PropUpd Tourbot 5=avatar:pengo.mov 23=")

	ann.do(say("ping"), whisper("Tourbot", "psst"))
	second.expect("retrowire> Hello.", "Ann> ping", "Ann whispers psst")
	first.expect()

	first.hangUp()
	second.do(say("Pong!"))
	ann.expect("Ann> ping", "Tourbot> Pong!")
	second.hangUp()
	ann.expect("Disappr Tourbot", "Tourbot is offline")
}

func TestABotThatWaitsForAPacketAfterEachStepGetsOne(t *testing.T) {
	t.Parallel()
	for greeting, want := range map[string]string{"Hello.": "retrowire> Hello.", "": "PropUpd "} {
		s := serve(t, withRoomPort, "--worlds-greeting="+greeting)
		first := s.login("munch")
		first.expect()
		first.send(setAvatar)
		first.expect(want)
		room, rooms := first.follow(s, &worlds.RoomIDRq{ObjID: self, RoomName: hall})
		first.hangUp()

		second := rooms.login("munch")
		second.send(&worlds.Subscrib{ObjID: self, Room: room}, &worlds.Teleport{ObjID: self, Room: room, Entry: 1})
		second.expect("PropUpd " + hall)
		_, ann := s.visitAsAnn(hall)
		equal(t, ann.drones["munch"].values[worlds.PropertyIDBitmap], "avatar:pengo.mov")
	}
}

func TestTheFirstConnectionMayStaySilentAfterARedirect(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	s := serve(t, withRoomPort, "--worlds-silence-timeout=1s")
	first, second := s.visitAsAnn(hall)
	s.login("Bob").expectEnd() // By its end, Ann's first connection has been silent for longer than the limit.
	second.hangUp()
	first.expect()
}

func TestWithoutARoomPortTheLogNamesTheFlag(t *testing.T) {
	t.Parallel()
	t.Run("a request as Tourbot's is not answered", func(t *testing.T) {
		s := serve(t)
		bot := s.login("Tourbot")
		bot.send(tourbotRequest)
		bot.expectEnd()
		s.awaitLog("--worlds-room-port")
	})
	t.Run("a client gives up after setting its avatar", func(t *testing.T) {
		s := serve(t)
		ann := s.login("Ann")
		ann.do(setAvatar)
		ann.enter(hall, worlds.Place{})
		ann.hangUp()
		bot := s.login("munch")
		bot.send(setAvatar)
		bot.hangUp()
		if lines := s.awaitLog("--worlds-room-port"); len(lines) != 1 || !strings.Contains(lines[0], "user=munch") {
			t.Errorf("the log has %q", lines)
		}
	})
	t.Run("a client waits after setting its avatar", func(t *testing.T) {
		testutil.SkipIfShort(t)
		s := serve(t)
		s.login("munch").send(setAvatar)
		s.awaitLog("--worlds-room-port")
	})
}

func TestABootOrABanEndsBothConnections(t *testing.T) {
	t.Parallel()
	s := serve(t, withRoomPort)
	first, second := s.visitAsAnn(hall)
	second.drain()
	_, err := s.worlds().Kick("ann")
	check(t, err)
	const booted = "retrowire> You were booted by the operator."
	first.expectEnd()
	second.expectEnd(booted)
	s.refuses("Ann", nil, worlds.ErrorCodeBadAccount, booted) // The client comes back once for each connection.
	s.refuses("Ann", nil, worlds.ErrorCodeBadAccount, booted)

	first, second = s.visitAsAnn(hall)
	second.drain()
	_, err = s.Accounts.SetBan(t.Context(), account.Operator, "Ann", &account.Sanction{Reason: "spam"})
	check(t, err)
	const banned = "retrowire> You are logged out: the account is banned until further notice: spam"
	first.expectEnd(banned)
	second.expectEnd(banned)
}

func TestTheTwoPortsMustDiffer(t *testing.T) {
	t.Parallel()
	if _, err := start(t, t.TempDir(), "--worlds-room-port=6650"); err == nil || !strings.Contains(err.Error(), "differ") {
		t.Errorf("got %v", err)
	}
}
