package zhelper_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	client "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/games/zhelper/server"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

const firstTriforce = `[data-cell^="triforce/0/"]`

func (p tab) addNote(text string) {
	p.Click(".notes input")
	p.Type(text + kb.Enter)
	p.WaitText(".notes li", text)
}

func (p tab) hasTriforce(want bool) {
	p.Wait(`document.querySelector(%s).getAttribute("aria-pressed") === String(%s)`, firstTriforce, want)
}

func TestProgressBelongsToAName(t *testing.T) {
	inBothBrowsers(t, func(t *testing.T, s *site) {
		alice := s.play("Alice")
		alice.Click(firstTriforce)
		alice.pick("screen/7", "My marker")
		alice.addNote("Mine")
		alice.WaitText(".feed", "Mine")
		alice.leave()

		bob := s.play("Bob")
		bob.shows("screen/7", "Alice's marker")
		bob.hasTriforce(false)
		bob.Click(`[data-cell^="triforce/1/"]`)
		bob.WaitText(".feed", "Level 2 triforce")
		exported := s.operate(http.MethodGet, "export", "")

		program, again := s.dial("alice", 0), s.play("ALICE")
		again.hasTriforce(true)
		again.Wait(`[...document.querySelectorAll(".players li")].map(e => e.lastChild.data).join() === "Alice,Bob"`)

		// The file has the same two players the other way round.
		s.operate(http.MethodPost, "import", strings.NewReplacer("Alice", "Bob", "Bob", "Alice").Replace(exported))
		bob.hasTriforce(true)
		again.hasTriforce(false)
		again.shows("screen/7", "Bob's marker")

		check(t, program.Close())
		again.leave()
		bob.Press("Settings")
		bob.Press("Remove Alice")
		bob.Press("Remove")
		bob.WaitText(".feed", "Removed Alice")
		bob.WaitGone(`[aria-label="Alice has it"]`)
	})
}

func TestMarksMadeOfflineFollowAPlayerWhoseSlotWasTaken(t *testing.T) {
	s := newSite(t)
	ann, watcher := s.play("Ann"), s.dial("Cy", 0)
	ann.cut()
	ann.Click(firstTriforce)
	awaitBoard(t, watcher, "her leave", func(b zhelper.Board) bool { return b.Players[0].Name == "" })
	if slot := s.dial("Bob", 0).Slot(); slot != 0 {
		t.Fatalf("Bob has slot %d", slot)
	}
	ann.line.setDown(false)
	ann.WaitFor(at("triforce/0/2") + "[aria-pressed=true]")
	ann.WaitText(".feed", "Level 1 triforce")
	ann.WaitGone(`.refusals, [aria-label="Bob has it"]`)
}

// setTimer stops the timer at a reading, by importing a board that has nothing else.
func (s *site) setTimer(milliseconds string) {
	s.operate(http.MethodPost, "import",
		`{"format": "retrowire-zhelper-board", "version": 1, "browser": {"timer": -`+milliseconds+`}}`)
}

func TestAPickUpKeepsItsTimeAndTheTimeCanBeCorrected(t *testing.T) {
	s := newSite(t)
	ann, bob := s.play("Ann"), s.play("Bob")
	s.setTimer("8000")
	ann.WaitText("[role=timer]", "0:00:08")
	const times = `[...document.querySelectorAll(".timeline time")].map(e => e.textContent).join() === %s`
	ann.Click(firstTriforce)
	bob.Wait(times, "00:08")

	ann.cut()
	ann.pick("item/1", "Have")
	ann.WaitText(".notices", "waiting to be sent: 1.")
	bob.Press("Reset the timer")
	bob.WaitText(".feed", "Reset")
	ann.line.setDown(false)
	bob.Wait(times, "00:08,00:08")

	ann.WaitText("[role=timer]", "0:00:00")
	ann.Click(firstTriforce)
	bob.Wait(times, "00:08")
	ann.Press("Undo")
	bob.Wait(times, "00:08,00:08")

	ann.Click(".timeline button")
	ann.WaitFor("input[name=time]:focus")
	ann.Type("1:02:30" + kb.Enter)
	bob.Wait(times, "00:08,1:02:30")
	bob.WaitText(".feed", "1:02:30 · Ann's time of Level 1 triforce")
}

func TestAPlayerIsAskedToAdmitZHelper(t *testing.T) {
	s := newSite(t, func(o *server.Options) { o.IsLocal = func(netip.Addr) bool { return false } })
	ann := s.play("Ann")
	ask := func(name string, lastByte byte) <-chan error {
		from := &net.TCPAddr{IP: net.IPv4(127, 0, 0, lastByte)}
		probe, err := new(net.ListenConfig).Listen(t.Context(), "tcp", from.String())
		if err != nil {
			t.Skipf("this machine has no second loopback address: %v", err)
		}
		check(t, probe.Close())
		result := make(chan error, 1)
		go func() {
			c, err := client.Dial(t.Context(), s.address(), client.Config{Name: name, Dialer: &net.Dialer{LocalAddr: from}})
			if err == nil {
				context.AfterFunc(t.Context(), func() { _ = c.Close() })
			}
			result <- err
		}()
		ann.WaitText(".notices", name+" asks to join")
		return result
	}

	eve := ask("<b>Eve", 2)
	if strings.Contains(browsertest.Eval[string](ann.Page, "document.body.innerHTML"), "127.0.0.2") {
		t.Error("the page, which may be on a stream, shows an address")
	}
	ann.Press("Refuse")
	if err := <-eve; !errors.Is(err, client.ErrFull) {
		t.Errorf("a refusal gave %v", err)
	}
	link := ask("Link", 3)
	ann.Do(phone)
	ann.Screenshot("tracker-phone-waiting")
	ann.Press("Admit")
	check(t, <-link)
	ann.WaitText(".players", "Link")
	ann.WaitGone(".waiter")
}

func TestAPlayersPageTurnsToTheirDungeonAndShowsTheRoomsVisited(t *testing.T) {
	s := newSite(t)
	page, program, other := s.play("Link", chromedp.EmulateViewport(1366, 768)), s.dial("Link", 0), s.dial("Zelda", 0)
	visit := func(c *client.Client, dungeon uint8, rooms ...uint8) {
		for _, room := range rooms {
			check(t, c.SetLocation(zhelper.Location{Area: zhelper.AreaDungeon, Map: dungeon, Room: room}))
		}
	}
	visit(program, 3, 59, 51, 43)
	page.WaitFor(at("room/3/51") + ".visited")
	visit(other, 3, 58)
	visit(other, 6, 60)
	page.WaitFor(`[data-place="map/6"] .pins`)
	page.WaitFor(at("room/3/58") + `.explored:not(.visited)[aria-label*="visited by Zelda"]`)
	page.Screenshot("tracker-visited")

	page.Press("Open Map 1") // It stays there until the player enters another dungeon.
	visit(program, 3, 35)
	visit(other, 0, 0)
	page.WaitFor(at("room/0/0") + " .pins")
}
