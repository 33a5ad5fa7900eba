package world_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/protocol/worlds"
)

func (w *testWorld) annJoinsFirstPort() *client {
	return w.joinWith(world.Login{Name: "Ann", RoomPort: roomPort})
}

func (w *testWorld) annJoinsRoomPort() *client {
	return w.joinWith(world.Login{Name: "Ann", RoomPort: roomPort, OnRoomPort: true})
}

func TestTheAvatarWaitsTwoMinutesForTheLoginOnTheRoomPort(t *testing.T) {
	for away, want := range map[time.Duration]string{2*time.Minute - 1: "PropUpd 5=a.mov 23=",
		2 * time.Minute: "PropUpd 23="} {
		w := newWorld(t, nil)
		bob := w.gather("Bob")[0]
		ann := w.annJoinsFirstPort()
		ann.do(&worlds.PropSet{ObjID: self, Properties: []worlds.Property{{ID: worlds.PropertyIDBitmap, Value: "a.mov"}}})
		ann.Leave()
		w.clock.Advance(away)
		w.annJoinsRoomPort().enterHall()
		bob.expect("RegObjID", "ApprActr", want)
	}
}

func TestASecondLoginOnTheRoomPortReplacesOnlyThatConnection(t *testing.T) {
	w := newWorld(t, nil)
	bob := w.gather("Bob")[0]
	first, lost := w.annJoinsFirstPort(), w.annJoinsRoomPort().enterHall()
	bob.frames()

	again := w.annJoinsRoomPort()
	lost.expect("retrowire> You have logged in from somewhere else.")
	lost.Leave()
	if first.closed != nil || lost.closed == nil || w.UserCount() != 2 {
		t.Errorf("the first closed with %v and the lost one with %v, leaving %d users", first.closed, lost.closed,
			w.UserCount())
	}
	bob.expect("Disappr")
	again.do(&worlds.Subscrib{ObjID: self, Room: 1})
	again.expect("RegObjID", "ApprActr", "PropUpd 23=", "PropUpd") // The new connection is told of Bob afresh.
}

func TestAUserWhoLosesTheRoomPortStaysOnlineInNoRoom(t *testing.T) {
	w := newWorld(t, nil)
	bob := w.gather("Bob")[0]
	first := w.annJoinsFirstPort()
	w.annJoinsRoomPort().enterHall().Leave()
	bob.expect("RegObjID", "ApprActr", "PropUpd 23=", "Disappr")
	bob.do(&worlds.Text{ObjID: self, Text: "unheard"}, &worlds.Whisper{ObjID: worlds.ObjID{Name: "ann"}, Text: "heard"})
	first.expect("Whisper")
}

func TestALoginOnTheFirstPortReplacesBothConnections(t *testing.T) {
	w := newWorld(t, nil)
	first, second := w.annJoinsFirstPort(), w.annJoinsRoomPort()
	w.annJoinsFirstPort()
	first.Leave()
	second.Leave()
	if first.closed == nil || second.closed == nil || w.UserCount() != 1 {
		t.Errorf("they closed with %v and %v, leaving %d users", first.closed, second.closed, w.UserCount())
	}
}

func TestABootRefusesOneLoginWithinTwoMinutes(t *testing.T) {
	w := newWorld(t, nil)
	root := w.join("Root")
	bootAnn := func() {
		ann := w.join("Ann")
		root.do(toWorld("!boot ann  no shouting"))
		ann.expect("retrowire> You were booted by Root: no shouting")
		ann.Leave()
	}
	refused := func() bool { return errors.As(w.CheckEntry(w.account("Ann")), new(*world.BootError)) }

	bootAnn()
	w.clock.Advance(2*time.Minute - 1)
	if !refused() || refused() {
		t.Error("not exactly one login was refused")
	}
	bootAnn()
	w.clock.Advance(2 * time.Minute)
	if refused() {
		t.Error("a login was refused after two minutes")
	}
	if want := "boot|Ann|no shouting"; !slices.Equal(root.audits, []string{want, want}) {
		t.Errorf("the admins' log has %q", root.audits)
	}
}

func TestALineCostsMoreForEachListener(t *testing.T) {
	costAmong := func(names ...string) int {
		cost, err := newWorld(t, nil).gather(names...)[0].Handle(&worlds.Text{ObjID: self, Text: "Hello"})
		if err != nil {
			t.Fatal(err)
		}
		return cost
	}
	if more := costAmong("Ann", "Bob", "Cat", "Dan") - costAmong("Ann"); more != 3*16 {
		t.Errorf("three listeners cost %d", more)
	}
}
