package world

import (
	"errors"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// These are addresses that are set aside for documentation. Nothing is sent to them.
const home, elsewhere = "192.0.2.1", "198.51.100.7"

func (b *testBoard) wantDial(name, address string, want error) *tracker {
	b.t.Helper()
	c, err := b.dial(name, address)
	if !errors.Is(err, want) {
		b.t.Fatalf("%s at %s got %v, want %v", name, address, err, want)
	}
	return c
}

func (b *testBoard) kick(name string) {
	b.t.Helper()
	check(b.t, b.Kick(b.state.named(name).id))
}

func TestAStrangerIsSentNothingAndChangesNothingUntilAPlayerAdmitsThem(t *testing.T) {
	b := newTestBoard(t)
	ann, viewer := b.play("Ann"), b.open(elsewhere, false)
	c := b.wantDial("Link", elsewhere, ErrWaiting)
	check(t, c.Handle(&zhelper.SetOverworldIcon{Icon: 1}))
	ann.mark("screen/1", one)
	b.clock.Advance(time.Minute)
	if len(c.received) > 0 || ann.cells["screen/0"] == one || viewer.news.Waiting != nil {
		t.Fatalf("it was sent %v, its mark was made, or a viewer was told", c.received)
	}

	yes := Request{Decide: &Decision{ID: ann.news.Waiting[0].ID, Admit: true}}
	check(t, viewer.Request(yes))
	if len(c.received) > 0 {
		t.Fatal("a viewer admitted it")
	}
	check(t, ann.Request(yes))
	if c.slot != 1 || len(ann.news.Waiting) > 0 {
		t.Errorf("it has slot %d, and %v still wait", c.slot, ann.news.Waiting)
	}
}

func TestAnAdmissionEndsWhenItIsNotUsed(t *testing.T) {
	b := newTestBoard(t)
	b.open("::ffff:"+home, true).Leave()
	for range 3 {
		b.clock.Advance(admissionLife - time.Hour)
		b.wantDial("Link", home, nil).Leave()
	}
	b.clock.Advance(admissionLife)
	b.wantDial("Link", home, ErrWaiting)
}

func TestAClientThatIsIgnoredOrRefusedIsSentAway(t *testing.T) {
	b := newTestBoard(t)
	ignored := b.wantDial("Eve", elsewhere, ErrWaiting)
	b.clock.Advance(waitTime)
	refused := b.wantDial("Eve", elsewhere, ErrWaiting)
	b.Refuse(netip.MustParseAddr(elsewhere))
	if !errors.Is(ignored.closed, errNotAdmitted) || !errors.Is(refused.closed, errRefused) {
		t.Errorf("they were closed with %v and %v", ignored.closed, refused.closed)
	}
	b.wantDial("Eva", elsewhere, errRefused)
	b.clock.Advance(waitTime)
	b.wantDial("Eve", elsewhere, ErrWaiting).Leave()
	if len(b.Waiting()) > 0 {
		t.Error("one that has hung up still waits")
	}
}

func TestOneAddressCannotCrowdOthersOffTheWaitingList(t *testing.T) {
	b := newTestBoard(t)
	friend := b.wantDial("Link", home, ErrWaiting)
	for range 2 * maxWaiting {
		_, _ = b.dial("Eve", elsewhere)
	}
	if friend.closed != nil {
		t.Errorf("the friend was closed with %v", friend.closed)
	}
	for i := range 2 * maxWaiting {
		b.wantDial("Eve", fmt.Sprint("203.0.113.", i), ErrWaiting)
	}
	if count := len(b.Waiting()); count != maxWaiting {
		t.Errorf("%d wait", count)
	}
}

func TestAnOpenBoardLetsInEveryAddressOnlyWhileItIsOpen(t *testing.T) {
	b := newTestBoard(t)
	b.SetOpen(true)
	b.restart()
	b.wantDial("Link", elsewhere, nil).Leave()
	b.SetOpen(false)
	b.wantDial("Link", elsewhere, ErrWaiting)
}

func TestAKickedPlayerStaysOutOfALockedBoardUnderAnyName(t *testing.T) {
	b := newTestBoard(t)
	b.play("Ann").makeProgress().Leave()
	page := b.open(elsewhere, true)
	page.join("Eve")
	page.makeProgress()
	b.wantDial("Eve", elsewhere, nil)
	b.kick("Eve")
	waiting := b.wantDial("Eve", elsewhere, ErrWaiting) // A kick ends the admission.
	b.SetLocked(true)
	if waiting.closed == nil {
		t.Error("the lock left her waiting")
	}

	b.importFile(string(b.Export()))
	b.restart()
	b.wantDial("EVE", local, errKickedLocked)
	b.wantDial("Ann", elsewhere, errKickedLocked)
	if refusal := b.open(elsewhere, true).join("Ann"); refusal != errKickedLocked.Error() {
		t.Errorf("a page got %q", refusal)
	}
	b.play("Ann")

	b.SetLocked(false)
	b.play("Eve").wantProgress(progressOf("Eve"))
	b.SetLocked(true)
	b.play("Eve")
}

func TestAKickSparesATeammateAtTheSameAddress(t *testing.T) {
	b := newTestBoard(t)
	b.Admit(netip.MustParseAddr(home))
	ann := b.wantDial("Ann", home, nil)
	b.wantDial("Eve", home, nil)
	b.kick("Eve")
	b.SetLocked(true)
	ann.Leave()
	b.wantDial("Ann", home, nil)
	b.wantDial("Eve", home, errKickedLocked)
}

func TestALockedBoardTakesNoNameThatItMadeUp(t *testing.T) {
	b := newTestBoard(t)
	check(t, b.zhelper("Link").Handle(&zhelper.SetOverworldMarker{Slot: 4, Marked: true}))
	b.SetLocked(true)
	b.wantDial("Player 5", local, errLocked)
	b.wantDial("", local, errLocked)
}
