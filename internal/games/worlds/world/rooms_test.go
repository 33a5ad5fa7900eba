package world_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/worlds"
)

func TestAQuietRoomsFirstMoveGoesAtOnceAndLaterOnesWaitForTheBatch(t *testing.T) {
	w := newWorld(t, nil)
	users := w.gather("Ann", "Bob")
	ann, bob := users[0], users[1]
	ann.do(moveTo(1))
	w.clock.Advance(0)
	bob.expect("ShortLoc 1")

	ann.do(moveTo(2), moveTo(5))
	w.clock.Advance(249 * time.Millisecond)
	bob.expect()
	w.clock.Advance(64 * time.Millisecond) // The period gains up to a quarter by chance.
	bob.expect("ShortLoc 4")
	w.clock.Advance(time.Hour)
	bob.expect()
}

func TestALineOfChatBringsTheBatchForward(t *testing.T) {
	users := newWorld(t, nil).gather("Ann", "Bob")
	users[0].do(moveTo(3), &worlds.Text{ObjID: self, Text: "over here"})
	users[1].expect("ShortLoc 3", "Ann> over here")
}

func TestACrowdsMovesShareOneWriteAndFewFrames(t *testing.T) {
	w := newWorld(t, nil)
	names := make([]string, 121)
	for i := range names {
		names[i] = fmt.Sprint("user", i)
	}
	users := w.gather(names...)
	for _, c := range users[1:] {
		c.do(moveTo(1))
	}
	w.clock.Advance(0)
	writes, frames, moves := len(users[0].writes), users[0].frames(), 0
	for _, frame := range frames {
		moves += len(frame.(*worlds.Combined).Entries)
	}
	if writes != 1 || len(frames) != 2 || moves != 120 {
		t.Errorf("%d moves came in %d frames and %d writes", moves, len(frames), writes)
	}
}

func TestOneUserCannotUseUpTheRoomNumbers(t *testing.T) {
	users := newWorld(t, nil).gather("Ann", "Greedy")
	ann, greedy := users[0], users[1]
	number := func(c *client, room string) worlds.Room {
		c.do(&worlds.RoomIDRq{ObjID: self, RoomName: room})
		return c.frames()[0].(*worlds.RoomID).Room
	}
	inHall, inYard := number(ann, hall), number(ann, yard)
	for i := range 66_000 {
		if got := number(greedy, fmt.Sprint("Town#", i)); got == inHall || got == inYard {
			t.Fatalf("number %d was given twice", got)
		}
	}
	if number(ann, "Town#New") == 0 || number(greedy, hall) != inHall || number(greedy, yard) != inYard {
		t.Error("a room lost its number, or got none")
	}
}

func TestARoomThatEmptiesBeforeItsBatchCanBeUsedAgain(t *testing.T) {
	w := newWorld(t, nil)
	ann := w.gather("Ann")[0]
	ann.do(moveTo(1))
	ann.Leave()
	w.clock.Advance(time.Minute)
	users := w.gather("Ann", "Bob")
	users[0].do(moveTo(2))
	w.clock.Advance(0)
	users[1].expect("ShortLoc 2")
}
