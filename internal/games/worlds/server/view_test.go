package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
)

func TestUsersAppearToEachOther(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ann, bob := s.login("Ann"), s.loginWith("Bob", with{worlds.SessionIDClient: "2004080500"})
	ann.do(set(self, own(worlds.PropertyIDBitmap, "avatar:pengo.mov")))
	room := ann.enter(hall, worlds.Place{X: 1, Y: -2, Z: 3, Direction: 4})

	equal(t, bob.watch(hall), room)
	bob.expect("RegObjID Ann", "ApprActr Ann", "PropUpd Ann 5=avatar:pengo.mov 23=")
	equal(t, bob.drones["Ann"].place, worlds.Place{X: 1, Y: -2, Z: 3, Direction: 4})
	ann.expect() // To look is not to enter.

	bob.enter(hall, worlds.Place{})
	bob.expect()
	ann.expect("RegObjID Bob", "ApprActr Bob", "PropUpd Bob 9=2004080500 23=")
	bob.hangUp()
	ann.expect("Disappr Bob")
}

func TestSmallMovesAreShort(t *testing.T) {
	t.Parallel()
	users := serve(t).gather(hall, "Ann", "Bob")
	ann, bob := users[0], users[1]
	for _, step := range []struct {
		to   worlds.Place
		want string
	}{
		{worlds.Place{X: 127, Y: -128, Direction: 127}, "ShortLoc"},
		{worlds.Place{X: 255, Y: -128, Direction: 127}, "LongLoc"},
		{worlds.Place{X: 255, Y: -128, Z: 1, Direction: 127}, "LongLoc"},
		{worlds.Place{X: 255, Y: -128, Z: 1, Direction: 359}, "LongLoc"},
		{worlds.Place{X: 32767, Z: 1, Direction: 359}, "LongLoc"},
		{worlds.Place{X: -32768, Z: 1, Direction: 359}, "LongLoc"},
		{worlds.Place{X: -32760, Z: 1, Direction: 350}, "ShortLoc"},
	} {
		ann.do(&worlds.LongLoc{ObjID: self, Place: step.to})
		bob.expect(step.want + " Ann")
		equal(t, bob.drones["Ann"].place, step.to)
	}
	ann.expect()
}

func TestRoomChangesAndTeleports(t *testing.T) {
	t.Parallel()
	s := serve(t)
	users := s.gather(hall, "Ann", "Both", "HallOnly")
	ann, both, hallOnly := users[0], users[1], users[2]
	yardOnly := s.login("YardOnly")
	inHall, inYard := ann.number(hall), yardOnly.watch(yard)
	both.watch(yard)

	ann.do(&worlds.RoomChng{ObjID: self, Room: inYard, Place: worlds.Place{X: 9}})
	both.expect("RoomChng Ann")
	equal(t, both.drones["Ann"].room, inYard)
	hallOnly.expect("Disappr Ann")
	yardOnly.expect("RegObjID Ann", "ApprActr Ann", "PropUpd Ann 23=")

	ann.do(&worlds.Teleport{ObjID: self, Room: inHall, Entry: 1})
	both.expect("Teleport Ann")
	yardOnly.expect("Disappr Ann")
	hallOnly.sees("Ann", "Both")

	ann.do(&worlds.Teleport{ObjID: self, Exit: 1}, move(1, 1, 1, 1))
	both.expect("Disappr Ann")
	ann.do(&worlds.RoomChng{ObjID: self, Room: inHall}, &worlds.RoomChng{ObjID: self})
	both.expect("RegObjID Ann", "ApprActr Ann", "PropUpd Ann 23=", "Disappr Ann")

	both.do(&worlds.Subscrib{ObjID: self, Room: inHall}, &worlds.Unsubscr{ObjID: self, Room: inHall})
	both.expect("Disappr HallOnly")
	both.do(&worlds.SubDist{ObjID: self, Room: inHall}) // This subscribes to nothing.
	hallOnly.do(move(5, 5, 0, 0), say("anyone?"))
	both.expect("HallOnly> anyone?") // To stand in a room is enough to hear it.
}

func TestChannelsAreRoomsOfTheirOwn(t *testing.T) {
	t.Parallel()
	users := serve(t).gather(hall, "Ann", "Bob")
	ann, bob := users[0], users[1]
	ann.do(&worlds.Teleport{ObjID: self, Exit: 1}, &worlds.Unsubscr{ObjID: self, Room: ann.number(hall)},
		&worlds.Channel{ObjID: self, Channel: "quiet"})
	ann.enter("Town#Hall<quiet>", worlds.Place{})
	ann.do(say("hush"), whisper("Bob", "over here"))
	ann.expect("Disappr Bob", "Ann> hush")
	bob.expect("Disappr Ann", "Ann whispers over here")
}

func TestOnlyTheNearestAreShown(t *testing.T) {
	t.Parallel()
	s := serve(t)
	near, far, outside := s.login("Near"), s.login("Far"), s.login("Outside")
	near.enter(hall, worlds.Place{X: 1100})
	far.enter(hall, worlds.Place{X: 1500})
	inYard := outside.enter(yard, worlds.Place{X: 5000, Y: 300})

	ann := s.loginWith("Ann", with{worlds.SessionIDAvatars: "2"})
	ann.enter(hall, worlds.Place{X: 1000})
	ann.do(&worlds.Subscrib{ObjID: self, Room: inYard, X: 5000, Distance: 101}) // 101 + 100 + 300
	ann.sees("Near", "Far")
	ann.do(&worlds.SubDist{ObjID: self, Room: inYard, Distance: 99})
	ann.sees("Near", "Outside")
	near.do(move(9000, 0, 0, 0))
	ann.sees("Far", "Outside")
	far.hangUp()
	ann.sees("Near", "Outside")

	none := s.loginWith("None", with{worlds.SessionIDAvatars: "0"})
	none.enter(hall, worlds.Place{})
	none.expect()
}

func TestACrowdSharesFramesAndOutgrowsShortIDs(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	s := serve(t)
	ann := s.login("Ann")
	room := ann.number(hall)
	var names []string
	var crowd []*client
	for i := range 130 {
		names = append(names, fmt.Sprint("user", i))
		crowd = append(crowd, s.login(names[i]))
		crowd[i].do(&worlds.Teleport{ObjID: self, Room: room, Entry: 1})
	}
	ann.watch(hall)
	equal(t, len(ann.names), 126)
	if arrivals := ann.frames - 126 - 130; arrivals > 7 {
		t.Errorf("130 arrivals took %d frames", arrivals)
	}
	ann.sees(slices.Clone(names)...)

	for i, c := range crowd {
		c.send(move(int16(i+1), 0, 0, 0))
	}
	ann.hear(len(crowd))
	for i, name := range names {
		equal(t, ann.drones[name].place.X, int16(i+1))
	}

	leaver := ann.names[worlds.FirstShortID]
	crowd[slices.Index(names, leaver)].hangUp()
	s.login("Newcomer").enter(hall, worlds.Place{})
	ann.drain()
	equal(t, ann.names[worlds.FirstShortID], "Newcomer")
}

func TestRoomRequestsPastALimitAreDroppedAndLogged(t *testing.T) {
	t.Parallel()
	s := serve(t, "--worlds-max-subscriptions=16")
	s.gather(hall, "Bob")
	ann := s.login("Ann")
	ann.number(strings.Repeat("x", 249))
	ann.do(&worlds.RoomIDRq{ObjID: self, RoomName: strings.Repeat("x", 250)}, &worlds.RoomIDRq{ObjID: self},
		&worlds.Subscrib{ObjID: self, Room: 999})
	equal(t, len(s.awaitLog("1 to 249 bytes")), 2)

	var last worlds.Room
	for i := range 16 {
		last = ann.watch(fmt.Sprint("Town#", i))
	}
	ann.watch(hall)
	ann.expect()
	s.awaitLog("--worlds-max-subscriptions")
	ann.do(&worlds.Unsubscr{ObjID: self, Room: last})
	ann.watch(hall)
	ann.sees("Bob")
}
