package zhelper_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

func TestWhatTheWireLacksIsSharedAndOutlivesTheServer(t *testing.T) {
	inBothBrowsers(t, func(_ *testing.T, s *site) {
		ann := s.play("Ann")
		ann.Press("Start the timer")
		ann.pick("item/0", "Bow")
		ann.Click(at("item/0"), chromedp.ButtonRight)
		ann.pick("item/1", "Seen")
		ann.pick("item/2", "Skipped")
		ann.Click(at("triforce/4/0"))
		for i, blocker := range []string{"Bow", "Recorder", "Ladder", "Key", "Bombs", "Meat", "Rupees", "Combat"} {
			ann.pick(fmt.Sprintf("blocker/%d/0", i), blocker)
		}
		ann.Click(".notes input")
		ann.Type("Ring at D5" + kb.Enter)
		ann.Press("Stop the timer")
		viewer := s.watch()
		viewer.WaitText(".feed", "Stopped")

		s.Stop()
		viewer.WaitText(".status", "Offline")
		s.start()
		viewer.WaitText(".status", "Watching")
		viewer.shows("item/0", "Ann: have · Bow")
		viewer.shows("item/1", "Ann: seen")
		viewer.shows("item/2", "Ann: skipped")
		viewer.WaitFor(at("triforce/4/0") + "[aria-pressed=true]")
		viewer.Wait(`document.querySelectorAll(".blocker.marked").length === 8`)
		viewer.WaitText(".notes", "Ring at D5")
		viewer.Wait(`[...document.querySelectorAll(".timeline .icon")].map(e => e.ariaLabel).join() === %s`,
			"Level 1 item: Bow,Level 5 triforce")
		viewer.WaitGone(`.unfound [aria-label="Bow"]`)
		viewer.WaitFor(`.unfound [aria-label="Raft"]`)
	})
}

func hasScreen(screen int, icon zhelper.OverworldIcon) func(zhelper.Board) bool {
	return func(b zhelper.Board) bool { return b.OverworldIcons[screen] == icon }
}

func TestUndoYieldsToALaterChange(t *testing.T) {
	inBothBrowsers(t, func(t *testing.T, s *site) {
		ann, bob := s.play("Ann"), s.dial("Bob", 0)
		ann.pick("screen/1", "Key shop")
		ann.pick("screen/3", "Meat shop")
		awaitBoard(t, bob, "the marks", func(b zhelper.Board) bool { return b.OverworldIcons[3] != 0 })
		check(t, bob.SetOverworldIcon(3, zhelper.OverworldIconWarp1))
		ann.shows("screen/3", "Warp 1")

		ann.Press("Undo")
		ann.WaitText(".toasts", "Overworld A4 stays as it is: Bob has changed it since.")
		ann.Press("Undo")
		awaitBoard(t, bob, "the undo", func(b zhelper.Board) bool { return b.OverworldIcons[1] == 0 })
		ann.Press("Redo")
		awaitBoard(t, bob, "the redo", hasScreen(1, zhelper.OverworldIconKeyShop))
		if got := bob.Board().OverworldIcons[3]; got != zhelper.OverworldIconWarp1 {
			t.Errorf("Bob's mark became %v", got)
		}
	})
}

func TestAMarkMadeOfflineIsAppliedOrRefused(t *testing.T) {
	inBothBrowsers(t, func(t *testing.T, s *site) {
		ann, bob := s.play("Ann"), s.dial("Bob", 0)
		ann.cut()
		ann.pick("screen/1", "Key shop")
		ann.pick("screen/1", "Ring shop")
		ann.pick("screen/3", "Meat shop")
		ann.WaitText(".notices", "waiting to be sent: 3")
		check(t, bob.SetOverworldIcon(3, zhelper.OverworldIconWarp1))
		awaitBoard(t, bob, "his mark", func(b zhelper.Board) bool { return b.OverworldIcons[3] != 0 })

		ann.line.setDown(false)
		ann.WaitText(".refusals", "Overworld A4, Meat shop: someone else has changed it.")
		ann.shows("screen/3", "Warp 1")
		awaitBoard(t, bob, "the offline mark", hasScreen(1, zhelper.OverworldIconRingShop))
		ann.Press("Dismiss")

		s.Stop()
		ann.WaitText(".status", "Offline")
		ann.pick("screen/4", "My marker")
		s.start()
		awaitBoard(t, s.dial("Bob", 0), "the mark from before the restart", func(b zhelper.Board) bool {
			return b.OverworldMarkers[4] != [zhelper.MaxPlayers]bool{}
		})
		ann.shows("screen/4", "Ann's marker")

		ann.cut()
		ann.pick("screen/5", "Warp 2")
		s.operate(http.MethodPost, "reset", "")
		ann.line.setDown(false)
		ann.WaitText(".refusals", "Warp 2: the board has been reset or replaced.")
		ann.showsBlank("screen/5")
	})
}

// copied presses a button of the Share dialog, and returns the link.
func (p tab) copied(button string) string {
	browsertest.Eval[bool](p.Page, `(window.link = "",
		navigator.clipboard.writeText = async text => void (window.link = text), true)`)
	p.Press(button)
	p.Wait("window.link")
	return browsertest.Eval[string](p.Page, "window.link")
}

func TestLinksAreCopiedAndNeverShown(t *testing.T) {
	s := newSite(t)
	edit, view := s.secret("board_edit"), s.secret("board_view")
	p := s.play("Ann")
	p.Do(chromedp.Reload())
	p.WaitText(".status", "Live")
	p.Press("Share")
	for button, want := range map[string]string{
		"Copy the link to play":  "/board#" + edit,
		"Copy the link to watch": "/board#" + view,
		"Items":                  "/board?overlay=items&name=Ann#" + view,
	} {
		if got := p.copied(button); got != p.line.url+want {
			t.Errorf("%s gave %s", button, got)
		}
	}
	shown := browsertest.Eval[string](p.Page, "location.href + document.documentElement.outerHTML")
	p.Press("Close")
	p.Press("Help")
	p.WaitText(".help", "retrowire follow EDIT-LINK --name Ann")
	if got := p.copied("Copy it with the link"); got != `retrowire follow "`+p.line.url+"/board#"+edit+`" --name Ann` {
		t.Errorf("the help gave %s", got)
	}
	shown += browsertest.Eval[string](p.Page, "document.documentElement.outerHTML")
	if strings.Contains(shown, edit) || strings.Contains(shown, view) {
		t.Error("a secret is in the address bar or in the page")
	}
	s.operate(http.MethodPost, "links", `{"edit": true}`)
	p.WaitText("main", "The host has replaced this link.")
}

func TestAViewerSeesAllAndChangesNothing(t *testing.T) {
	s := newSite(t)
	tcp := s.dial("Cy", 0)
	p := s.watch()
	p.WaitText(".players", "Cy")
	p.Click(at("screen/1"))
	p.WaitText(".toasts", "This link is for watching.")
	p.Click(at("screen/1"), chromedp.ButtonRight)
	p.Type("b")
	p.Press("Share")
	p.WaitText(".share", "Copy the link to watch")
	p.Wait(`!document.body.textContent.includes("link to play") && !document.querySelector(".picker, input[name=name]")`)
	check(t, tcp.SetOverworldIcon(2, zhelper.OverworldIconCleared))
	p.shows("screen/2", "Cleared")
	p.showsBlank("screen/1")
	if b := tcp.Board(); b.OverworldIcons[1] != 0 || b.Players[1].Name != "" {
		t.Errorf("the viewer left %v on the board, and holds a slot as %q", b.OverworldIcons[1], b.Players[1].Name)
	}
}

func TestANinthPlayerIsToldAndWatches(t *testing.T) {
	s := newSite(t)
	first := s.dial("", 0)
	for range zhelper.MaxPlayers - 1 {
		s.dial("", 0)
	}
	p := s.giveName("Nina")
	p.WaitText(".notices", "The board is full. You can watch.")
	check(t, first.SetItem(0, zhelper.ItemBow))
	p.shows("item/0", "Bow")
	check(t, first.Close())
	p.Wait(`document.querySelectorAll(".players li").length === 7`)
	p.Press("Join")
	p.WaitFor("input[name=name]:focus")
	p.Type(kb.Enter)
	p.WaitText(".players .me", "Nina")
}

func TestNamesAndNotesAreText(t *testing.T) {
	const name, note = "<img src=x><b>", `<script>alert(1)</script><i id="made">`
	s := newSite(t)
	p := s.play(name)
	check(t, s.dial("<svg onload=a()>", 0).SetOverworldMarker(0, true))
	p.Click(".notes input")
	p.Type(note + kb.Enter)
	viewer := s.watch()
	viewer.WaitText(".players", name)
	viewer.WaitText(".notes", note)
	viewer.WaitText(".feed", "<svg onload=a()>'s marker")
	viewer.Wait(`!document.querySelector("img, #made, [onload], body script")`)
}

func TestImportAndResetKeepWhatWasThere(t *testing.T) {
	s := newSite(t)
	p, tcp := s.play("Ann"), s.dial("Cy", 0)
	p.pick("item/23", "Wand")
	upload := func(text string) {
		path := filepath.Join(t.TempDir(), "board.json")
		check(t, os.WriteFile(path, []byte(text), 0o600))
		p.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
	}
	p.Press("Settings")
	upload(strings.Replace(midgame, `"raft"`, `"boat"`, 1))
	p.WaitText(".toasts", `the board is as it was: items: "boat", at 1, is none of`)
	p.shows("item/23", "Wand")
	upload(midgame)
	p.shows("item/1", "Raft")
	p.WaitGone(".settings")
	awaitBoard(t, tcp, "the import", func(b zhelper.Board) bool { return b.Items[1] == zhelper.ItemRaft })

	p.Press("Settings")
	browsertest.Eval[bool](p.Page, `(URL.createObjectURL = blob => (window.saved = blob, "#"),
		HTMLAnchorElement.prototype.click = () => {}, true)`)
	p.Press("Export")
	p.Wait("window.saved")
	if got := browsertest.Eval[string](p.Page, "saved.text()"); got != s.operate(http.MethodGet, "export", "") {
		t.Errorf("the page exported %s", got)
	}
	p.Press("Reset")
	p.Press("Reset for everyone")
	p.showsBlank("item/1")
	p.WaitText(".toasts", "Reset the board.")
	p.Press("Settings")
	p.Press("Bring back the old board")
	p.shows("item/1", "Raft")
	p.WaitText(".notes", "Cheap bombs")
}
