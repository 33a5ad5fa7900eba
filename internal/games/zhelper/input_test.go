package zhelper_test

import (
	"context"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

func (p tab) focusOn(cell string) { p.WaitFor(at(cell) + ":focus") }

// tabTo presses Tab until an element has the focus.
func (p tab) tabTo(t *testing.T, selector string) {
	t.Helper()
	for range 30 {
		p.Type(kb.Tab)
		if browsertest.Eval[bool](p.Page, "document.activeElement.matches(%s)", selector) {
			return
		}
	}
	t.Fatalf("Tab does not reach %s", selector)
}

func TestTheKeyboardAloneCanMarkEverything(t *testing.T) {
	inBothBrowsers(t, func(t *testing.T, s *site) {
		p, tcp := s.play("Ann"), s.dial("Cy", 0)
		p.tabTo(t, at("screen/0"))
		p.Type(kb.ArrowRight + kb.ArrowDown + "bm" + kb.ArrowRight + kb.Enter)
		p.WaitFor(".picker [aria-label=Erase]:focus")
		p.Type(kb.ArrowDown + kb.ArrowRight + kb.ArrowRight + kb.Enter)
		p.shows("screen/18", "Level 2")
		p.focusOn("screen/18")

		p.tabTo(t, at("triforce/0/0"))
		p.Type(kb.Enter + kb.ArrowRight + "r=")
		p.shows("item/0", "Ann: have · Raft")
		p.WaitFor(at("triforce/0/0") + "[aria-pressed=true]")

		p.tabTo(t, at("room/1/0")) // Marking the entrance has opened that level.
		p.Type(kb.ArrowDown + "k")
		p.Type(kb.ArrowRight, kb.ModifierShift)
		p.focusOn("horizontal_door/1/7")
		p.Type("o" + kb.ArrowRight + "x")
		p.focusOn("room/1/9")
		p.Type("z", kb.ModifierCtrl)
		p.Type("]")
		p.focusOn("room/2/9")
		p.Type("t")
		awaitBoard(t, tcp, "the marks", func(b zhelper.Board) bool {
			return b.OverworldIcons[17] == zhelper.OverworldIconBombShop && b.OverworldMarkers[17][0] &&
				b.DungeonIcons[1][8] == zhelper.DungeonIconKey && b.HorizontalDoors[1][7] == zhelper.DoorPassage &&
				b.DungeonIcons[1][9] == zhelper.DungeonIconBlank && b.DungeonIcons[2][9] == zhelper.DungeonIconTriforce
		})
	})
}

func TestAHotkeyCanBeChanged(t *testing.T) {
	p := newSite(t).play("Ann")
	p.Type("?")
	p.Click(`[data-binding="screen.potion_shop"]`)
	p.Type("b")
	p.WaitText(".toasts", "Bomb shop no longer has a key.")
	p.Do(chromedp.Reload())
	p.WaitText(".status", "Live")
	p.Hover(at("screen/5"))
	p.Type("b")
	p.shows("screen/5", "Potion shop")
}

func (p tab) turnWheel(cell string, modifiers ...chromedp.Modifier) {
	p.Hover(at(cell))
	x, y := p.Center(at(cell))
	oneNotch := func(e *input.DispatchMouseEventParams) { e.DeltaX, e.DeltaY = 1, 100 }
	held := chromedp.ButtonModifiers(modifiers...)
	p.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, x, y, oneNotch, held))
}

func TestInAWindowThatScrollsTheWheelMarksOnlyWithShift(t *testing.T) {
	p := newSite(t).play("Ann", chromedp.EmulateViewport(900, 700))
	p.turnWheel("screen/100")
	p.Wait("scrollY > 0")
	p.turnWheel("screen/101", kb.ModifierShift)
	p.shows("screen/101", "Some level")
	p.Wait(`document.querySelectorAll(".screen.marked").length === 1`)
}

func TestTheFocusSurvivesWhatTakesItsElementAway(t *testing.T) {
	p := newSite(t).play("Ann")
	p.tabTo(t, at("room/0/0"))
	p.Type(kb.ArrowDown + kb.ArrowRight + `\`)
	p.WaitFor(".tabs.detailed .tab:focus")
	p.Type(`\`)
	p.focusOn("room/0/9")
	p.Type(`\`)
	p.WaitFor(".tabs.detailed .tab:focus")
	p.Type(kb.ArrowRight + kb.Enter)
	p.focusOn("room/1/9")

	p.addNote("First")
	p.addNote("Second")
	p.Type("z", kb.ModifierCtrl)
	p.Wait(`document.querySelector(".notes ul").textContent.endsWith("First") && !document.activeElement.value`)
	p.Wait(`document.querySelectorAll(".notes li").length === 1`)
	p.Type(kb.Tab, kb.ModifierShift)
	p.Type(kb.Enter)
	p.WaitFor(".notes .empty")
	p.WaitFor(".notes input:focus")
}

func TestEscapeGivesTheKeysBackToTheBoardAfterANote(t *testing.T) {
	p := newSite(t).play("Ann")
	p.addNote("First")
	p.Hover(at("screen/1"))
	p.Type(kb.Escape + "b")
	p.shows("screen/1", "Bomb shop")
}

func TestLevelsWithOneNumberAreFlaggedAndEveryLevelHasAMap(t *testing.T) {
	p := newSite(t).play("Ann")
	p.pick("number/0", "Level 5")
	p.Press("Level 1")
	p.WaitText(".heading", "Map 5 for Level 1")
	p.pick("number/4", "Level 5")
	p.WaitText(".heading .warning", "Maps 1 and 5 are each numbered Level 5.")
	p.Screenshot("tracker-same-number")
	p.Press("Level 1")
	p.WaitText(".toasts", "Give one of them to Level 1.")
}

func TestEachButtonOfTheMouseTheWheelAndADragMark(t *testing.T) {
	p := newSite(t).play("Ann")
	p.Click(at("screen/1"), chromedp.ButtonRight)
	p.shows("screen/1", "Cleared")
	p.Click(at("screen/1"), chromedp.ButtonMiddle)
	p.shows("screen/1", "Ann's marker")

	for _, label := range []string{"Some level", "Level 1"} {
		p.turnWheel("screen/34")
		p.shows("screen/34", label)
	}

	fromX, y := p.Center(at("screen/32"))
	toX, _ := p.Center(at("screen/37"))
	p.Do(chromedp.DragAndDropXY(fromX, y, toX, y, 2))
	const crossed = `document.querySelectorAll(".screen.crossed").length === %s`
	p.Wait(crossed, 1+5)
	p.shows("screen/34", "Level 1")
	p.Press("Undo")
	p.Wait(crossed, 1)
}

func (p tab) touch(kind input.DispatchTouchEventType, cells ...string) {
	points := []*input.TouchPoint{}
	for _, cell := range cells {
		x, y := p.Center(at(cell))
		points = append(points, &input.TouchPoint{X: x, Y: y})
	}
	p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		event := input.DispatchTouchEventParams{Type: kind, TouchPoints: points}
		_, err := chromedp.Call(ctx, input.DispatchTouchEvent, event)
		return err
	}))
}

func (p tab) tap(selector string) { p.tapAt(p.Center(selector)) }

// tapAt holds back the page's timers, since on a slow machine a tap's two events can be a long press apart.
func (p tab) tapAt(x, y float64) {
	browsertest.Eval[bool](p.Page, `(window.realTimeout = setTimeout,
		window.setTimeout = (act, delay) => realTimeout(act, 20 * delay), true)`)
	p.Do(chromedp.TapXY(x, y))
	browsertest.Eval[bool](p.Page, "(window.setTimeout = realTimeout, true)")
}

func TestTheSecondHalfOfADoubleTapPicksNothing(t *testing.T) {
	p := newSite(t).play("Ann", phone)
	// However slow the machine is, the page's events are 120 ms apart.
	browsertest.Eval[bool](p.Page, `Boolean(Object.defineProperty(Event.prototype, "timeStamp",
		{get: () => (window.stamp = (window.stamp ?? 0) + 120)}))`)
	x, y := p.Center(at("screen/104"))
	p.tapAt(x, y)
	p.Wait(`document.elementFromPoint(%s, %s).closest(".option")`, x, y)
	p.tapAt(x, y)
	p.awaitDrawn()
	p.WaitFor(".picker[open]")
	p.showsBlank("screen/104")

	p.tap(`.picker [aria-label="Cleared"]`) // A quick tap somewhere else is meant.
	p.shows("screen/104", "Cleared")
}

func TestTapsAndLongPressesMark(t *testing.T) {
	p := newSite(t).play("Ann", phone)
	p.tap(at("screen/20"))
	p.tap(`.picker [aria-label="Ring shop"]`)
	p.shows("screen/20", "Ring shop")
	p.WaitGone(".picker")

	p.touch(input.DispatchTouchEventTypeTouchStart, "screen/64")
	p.shows("screen/64", "Cleared")
	p.touch(input.DispatchTouchEventTypeTouchMove, "screen/96")
	p.shows("screen/80", "Cleared")
	p.shows("screen/96", "Cleared")
	p.touch(input.DispatchTouchEventTypeTouchEnd)
	p.tap(at("triforce/0/0"))
	p.WaitFor(at("triforce/0/0") + "[aria-pressed=true]")
	p.WaitGone(".picker")

	p.tap(`.dungeons [aria-label="Larger cells"]`)
	p.WaitFor(".zoomed")
	p.tap(at("vertical_door/0/51"))
	p.tap(`.picker [aria-label="Locked"]`)
	p.shows("vertical_door/0/51", "Locked")
	p.Screenshot("tracker-phone-zoomed")
}

func TestOverviewsQuestsAndTheRaceSwitch(t *testing.T) {
	p := newSite(t).play("Ann")
	const lit = `[...document.querySelectorAll(".lit:not(line)")]
		.map(e => e.dataset.cell ?? e.dataset.place).join() === %s`
	p.WaitText(".screens-left", "73 screens")
	p.pick("hint/2", "Lost hills")
	p.Hover(at("hint/2"))
	p.Wait(lit, "screen/11,screen/12,screen/13,screen/27,screen/28,screen/29")
	p.shows("screen/11", "may hold level 3")

	p.pick("number/0", "Level 7")
	p.pick("screen/3", "Level 7")
	p.WaitText(".screens-left", "72 screens")
	p.Hover(at("screen/3"))
	p.Wait(lit, "map/0")
	p.Hover(`.tab[data-place="map/0"]`)
	p.Wait(lit, "screen/3")
	p.pick("room/0/2", "Stair 4")
	p.pick("room/0/61", "Stair 4")
	p.Hover(at("room/0/2"))
	p.Wait(lit, "room/0/2,room/0/61")

	const firstRow = `[...document.querySelectorAll(".screen")].slice(0, 16)
		.map(e => e.matches(".barren") ? "X" : ".").join("") === %s`
	p.Wait(firstRow, "X.X...X.XX......")
	p.Press("Settings")
	p.Press("Mixed")
	p.Wait(firstRow, "........X.......")
	p.Press("Second")
	p.Wait(firstRow, ".....X..X..X....")
	p.Click(".switch")
	p.Wait(firstRow, "....X..X..X.....")
	p.Click(".switch + .switch")
	p.Press("Close")
	p.WaitGone(".screens-left, .suspects")
	p.Hover(at("hint/2"))
	p.Wait(lit, "")
}
