package world

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

func TestANewcomerDoesNotGetTheProgressOfAPlayerWhoIsAway(t *testing.T) {
	b := newTestBoard(t)
	b.play("Alice").makeProgress().Leave()
	b.play("Bob").wantProgress(nil)
	b.restart()
	b.play("Cy").wantProgress(nil)
	b.play("alice").wantProgress(progressOf("Alice"))
}

func TestANewcomerTakesTheLowestSlotThatHoldsNobodysProgress(t *testing.T) {
	b := newTestBoard(t)
	ann, bob := b.play("Ann").makeProgress(), b.play("Bob")
	ann.Leave()
	bob.Leave()
	if slot := b.zhelper("Cy").slot; slot != 1 {
		t.Errorf("got slot %d", slot)
	}
}

func TestPagesAndZHelperWithOneNameAreOnePlayer(t *testing.T) {
	b := newTestBoard(t)
	first, program := b.play("Alice").makeProgress(), b.zhelper(" ALICE")
	second := b.play("Alice")
	second.wantProgress(progressOf("Alice"))
	first.Leave()
	if program.slot != second.slot() || b.PlayerCount() != 1 || program.copy.Players[0].Name != "Alice" {
		t.Errorf("ZHelper is in slot %d, among %+v", program.slot, program.copy.Players)
	}

	check(t, program.Handshake(zhelper.Player{Name: "Alicia"}))
	if seat := second.news.Seat; seat.Name != "Alicia" || seat.Slot != 0 || len(b.Players()) != 1 {
		t.Errorf("after a change of name, the page has %+v", seat)
	}
}

func TestTakingAnotherPlayersNameLeavesEachTheirProgress(t *testing.T) {
	b := newTestBoard(t)
	b.play("Ann").makeProgress().Leave()
	p := b.play("Bob").makeProgress()
	p.join("Ann")
	p.wantProgress(progressOf("Ann"))
	p.join("Bob")
	p.wantProgress(progressOf("Bob"))
}

func TestANinthNameTakesTheSlotOfThePlayerLongestAwayWhoLosesNothing(t *testing.T) {
	b := newTestBoard(t)
	var team []*tab
	for slot := range zhelper.MaxPlayers {
		team = append(team, b.play(fmt.Sprint("P", slot)).makeProgress())
	}
	if refusal := b.open(local, true).join("Ninth"); refusal != errBoardFull.Error() {
		t.Errorf("a full board said %q", refusal)
	}
	watcher := b.zhelper("P0")
	for _, slot := range []int{5, 2} {
		team[slot].Leave()
		b.clock.Advance(time.Minute)
	}
	ninth := b.play("Ninth")
	ninth.wantProgress(nil)
	if ninth.slot() != 5 || watcher.copy.OverworldMarkers[52][5] {
		t.Errorf("the newcomer has slot %d, and ZHelper shows %v", ninth.slot(), watcher.copy.OverworldMarkers[52])
	}

	other := newTestBoard(t)
	other.importFile(string(b.Export()))
	other.play("P5").wantProgress(progressOf("P5"))
	b.restart()
	b.play("P5").wantProgress(progressOf("P5"))
}

func TestABoardForgetsThoseWithoutProgressFirst(t *testing.T) {
	b := newTestBoard(t)
	for i := range zhelper.MaxPlayers + 1 {
		b.play(fmt.Sprint("P", i)).makeProgress().Leave()
		b.clock.Advance(time.Minute)
	}
	for i := range 2 * maxKnownPlayers {
		b.play(fmt.Sprint("Guest", i)).Leave()
	}
	if count := len(b.Players()); count != maxKnownPlayers {
		t.Errorf("the board has %d players", count)
	}
	b.play("P0").wantProgress(progressOf("P0"))
}

func TestRemovingAPlayerTakesTheirProgressOffEveryScreen(t *testing.T) {
	b := newTestBoard(t)
	ann, bob, program := b.play("Ann").makeProgress(), b.play("Bob"), b.zhelper("Bob")
	if err := b.Remove("ann", false, Person{}); !errors.Is(err, ErrPresent) {
		t.Errorf("a player who is present gave %v", err)
	}
	check(t, b.Remove("ann", true, Person{}))
	if _, shown := bob.cells["note/0/12"]; shown || program.copy.OverworldMarkers[52][0] || ann.slot() != zhelper.Nobody {
		t.Error("some of the player is left")
	}
	b.play("Ann").wantProgress(nil)
}

func TestAnImportGoesByName(t *testing.T) {
	source := newTestBoard(t)
	for _, name := range []string{"Ann", "Bob", "Cy"} {
		source.play(name).makeProgress()
	}
	b := newTestBoard(t)
	bob, dee, ann := b.play("Bob"), b.play("Dee").makeProgress(), b.play("ann")
	b.play("Eli").Leave()
	b.SetLocked(true)
	b.importFile(string(source.Export()))

	ann.wantProgress(progressOf("Ann"))
	bob.wantProgress(progressOf("Bob"))
	dee.wantProgress(nil)
	b.play("Cy").wantProgress(progressOf("Cy"))
	b.play("Eli").wantProgress(nil) // The lock still lets in the board's own team.

	previous, _ := b.Previous()
	b.Restore(previous, Person{})
	dee.wantProgress(progressOf("Dee"))
	ann.wantProgress(nil)
}

func TestAResetKeepsThePlayersAndTheSettings(t *testing.T) {
	b := newTestBoard(t)
	b.play("Ann").makeProgress().Leave()
	bob := b.play("Bob")
	bob.mark("quest", value{text: "mixed"})
	b.SetLocked(true)
	b.Reset(Person{})
	b.play("Ann").wantProgress(nil)
	if quest := bob.cells["quest"].text; quest != "mixed" {
		t.Errorf("the quest is %q", quest)
	}
}

func TestProgressThatTheFirstReleaseLeftUnderOneNameTwiceOrUnderNoneIsKept(t *testing.T) {
	b := newTestBoard(t)
	b.importFile(`{"format": "retrowire-zhelper-board", "version": 1, "slots": {"1": "Alice", "2": "alice"},
		"browser": {"note/0/0": "nameless", "note/1/0": "first", "note/2/0": "second"}}`)
	b.play("Bob").wantProgress(nil)
	b.restart()
	for name, note := range map[string]string{"Player 1": "nameless", "Alice": "first", "Alice 2": "second"} {
		b.play(name).wantProgress(cellValues{"note/0": {text: note}})
	}
}

func TestAnExportHasTheTimerStopped(t *testing.T) {
	b := newTestBoard(t)
	ann := b.play("Ann")
	started := value{number: b.clock.Now().UnixMilli()}
	ann.mark(timerCell, started)
	b.clock.Advance(90 * time.Second)
	if file := string(b.Export()); !strings.Contains(file, `"timer":-90000`) {
		t.Errorf("exported %s", file)
	}
	b.restart()
	if timer := b.play("Ann").cells[timerCell]; timer != started {
		t.Errorf("the board's own timer became %v", timer)
	}
}

func TestTheLatestMapOutlivesTheFeedAndTheServer(t *testing.T) {
	b := newTestBoard(t)
	ann := b.play("Ann")
	ann.mark("room/5/3", one)
	for screen := range uint8(feedLength + 2) {
		ann.mark(cellAt("screen", screen), one)
	}
	b.restart()
	if latest := b.open(local, false).news.Board.LatestMap; latest != 5 {
		t.Errorf("got map %d", latest)
	}
}

func TestABoardHasTimersOnlyWhileSomebodyPlays(t *testing.T) {
	b := newTestBoard(t)
	c := b.zhelper("Link")
	c.received = nil
	b.clock.Advance(10 * time.Second)
	counts := map[string]int{}
	for _, m := range c.received {
		counts[m.WireInfo().Name]++
	}
	c.Leave()
	if !maps.Equal(counts, map[string]int{"PlayerPositions": 20, "Ping": 2}) || b.sched.Len() != 0 {
		t.Errorf("got %v, and %d timers are left", counts, b.sched.Len())
	}
}

// Whoever comes and goes, and whatever is done to the board, each name finds its own
// progress, and every client has the server's board.
func TestProgressStaysWithItsName(t *testing.T) {
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 0))
		b := newTestBoard(t)
		present, hasProgress := map[string]*tab{}, map[string]bool{}
		watcher := b.zhelper("Watcher")
		saved, savedProgress := string(b.Export()), map[string]bool{}
		for step := range 80 {
			name := fmt.Sprint("P", r.IntN(12))
			switch action := r.IntN(12); {
			case action == 11:
				b.importFile(saved)
				hasProgress = maps.Clone(savedProgress)
			case action == 10:
				saved, savedProgress = string(b.Export()), maps.Clone(hasProgress)
			case action == 9:
				b.restart()
				clear(present)
				watcher = b.zhelper("Watcher")
			case present[name] != nil:
				present[name].Leave()
				delete(present, name)
			case len(present) < zhelper.MaxPlayers-1:
				present[name] = b.play(name)
				if !hasProgress[name] {
					present[name].wantProgress(nil)
					present[name].makeProgress()
					hasProgress[name] = true
				}
			}
			for name, p := range present {
				if hasProgress[name] {
					p.wantProgress(progressOf(name))
				} else {
					p.wantProgress(nil)
				}
			}
			if watcher.copy != b.state.Board || t.Failed() {
				t.Fatalf("with seed %d, a client's board is wrong after step %d", seed, step)
			}
		}
	}
}
