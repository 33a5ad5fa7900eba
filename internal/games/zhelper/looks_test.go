package zhelper_test

import (
	_ "embed"
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// midgame is a made-up run, three quarters of an hour in.
//
//go:embed testdata/midgame.json
var midgame string

func (s *site) reachMidgame() {
	s.operate(http.MethodPost, "import", midgame)
	tobi, juno := s.dial("Tobi", 0xffa855), s.dial("Juno", 0xc27aff)
	for _, err := range []error{
		tobi.SetOverworldIcon(0x27, zhelper.OverworldIconHeartShop),
		juno.SetHint(7, zhelper.RegionGraveyard),
		tobi.SetOverworldIcon(0x1c, zhelper.OverworldIconSecret100),
		tobi.SetItem(3, zhelper.ItemRedRing),
		tobi.SetOverworldMarker(0x5e, true),
		juno.SetItem(6, zhelper.ItemBook),
		tobi.SetDungeonMarker(4, 27, true),
		tobi.SetLocation(zhelper.Location{Screen: 0x1e, Area: zhelper.AreaOverworld}),
		juno.SetLocation(zhelper.Location{Screen: 0x45, Area: zhelper.AreaDungeon, Map: 4, Room: 36}),
	} {
		check(s.t, err)
	}
}

func (p tab) useTheme(theme string) {
	if browsertest.Eval[string](p.Page, "document.documentElement.dataset.theme") != theme {
		p.Press("Use the " + theme + " theme")
	}
	p.WaitFor("[data-theme=" + theme + "]")
}

// wantUncut checks that elements hold all their text, and that nothing hides a part of them.
func (p tab) wantUncut(t *testing.T, where, selector string) {
	t.Helper()
	const cut = `[...document.querySelectorAll(%s)].filter(e => {
		const box = e.getBoundingClientRect();
		const clips = frame => {
			const room = frame.getBoundingClientRect();
			return getComputedStyle(frame).overflowX !== "visible" && (box.left < room.left - 1 ||
				box.right > room.right + 1 || box.top < room.top - 1 || box.bottom > room.bottom + 1);
		};
		for (let frame = e.parentElement; frame; frame = frame.parentElement) if (clips(frame)) return true;
		return e.scrollWidth > e.clientWidth + 1;
	}).map(e => e.textContent)`
	p.WaitFor(selector)
	if texts := browsertest.Eval[[]string](p.Page, cut, selector); len(texts) > 0 {
		t.Errorf("%s: these of %s are cut off: %q", where, selector, texts)
	}
}

// With $SCREENSHOTS set, this also takes the pictures of the tracker.
func TestEachSizeHoldsABoardInMidgame(t *testing.T) {
	s := newSite(t)
	s.reachMidgame()
	p := s.play("Mira")
	p.Press("Start the timer")
	p.Press("Open Level 5")
	p.WaitFor(".room .pins")
	p.WaitGone(".flash")
	for _, size := range []struct {
		name     string
		viewport setup
		scrolls  bool
	}{
		{"tracker", chromedp.EmulateViewport(1920, 1080), false},
		{"tracker-laptop", chromedp.EmulateViewport(1366, 768), false},
		{"tracker-700", chromedp.EmulateViewport(700, 1750), true},
		{"tracker-phone", phone, true},
		{"tracker-small-phone", phoneOf(320), true},
	} {
		p.Do(size.viewport)
		for _, theme := range []string{"light", "dark"} {
			p.useTheme(theme)
			p.Hover("h1")
			p.Screenshot(size.name + "-" + theme)
		}
		const boxes = `JSON.stringify([...document.querySelectorAll(".panel")]
			.map(e => [e.offsetTop, e.offsetLeft, e.offsetWidth, e.offsetHeight]))`
		before := browsertest.Eval[string](p.Page, boxes)
		for _, view := range []string{"All nine", "Classic", "Map"} {
			p.Press(view)
			p.WaitText("[aria-pressed=true]", view)
			p.Screenshot(size.name + "-" + view)
			const overflows = `(e => e.scrollWidth > e.clientWidth || !%s && e.scrollHeight > e.clientHeight)(
				document.documentElement)`
			if browsertest.Eval[bool](p.Page, overflows, size.scrolls) {
				t.Errorf("%s: with %s, the page does not fit", size.name, view)
			}
			p.wantUncut(t, size.name, ".segments .button")
			if after := browsertest.Eval[string](p.Page, boxes); after != before {
				t.Errorf("%s: %s moved the panels from %s to %s", size.name, view, before, after)
			}
		}
		p.Click(at("screen/20"))
		p.Wait(`(box => box && box.top >= 0 && box.left >= 0 &&
			box.right <= innerWidth && box.bottom <= innerHeight + 1)(
			document.querySelector(".picker")?.getBoundingClientRect())`)
		p.Screenshot(size.name + "-picker")
		p.Type(kb.Escape)
		p.WaitGone(".picker")
	}

	p.Do(chromedp.EmulateViewport(1280, 1250))
	for _, window := range []string{"Help", "Settings", "Share"} {
		p.Press(window)
		p.WaitFor("dialog[open]")
		p.Screenshot("window-" + window)
		p.Press("Close")
	}
}

func TestACrowdedBoardCutsNoTextAndShowsTheNewestNote(t *testing.T) {
	s := newSite(t)
	s.reachMidgame()
	p := s.play("Mira", chromedp.EmulateViewport(1280, 800))
	for i := range 5 {
		s.dial(fmt.Sprint("Wanderer Wilma ", i), 0)
	}
	p.Wait(`document.querySelectorAll(".players li").length === 8`)
	p.pick("blocker/8/0", "Bow")
	p.pick("blocker/8/1", "Key")
	for i := range 6 {
		p.addNote(fmt.Sprint("Note ", i))
	}
	p.WaitText(".notes li:first-child", "Note 5")
	p.Screenshot("tracker-crowded")
	p.wantUncut(t, "the page", ".players li, .hint .truncate, .card .title, .notes li:first-child")
	const placeholderFits = `(field => (field.value = field.placeholder, field.scrollWidth <= field.clientWidth))(
		document.querySelector(".notes input"))`
	if !browsertest.Eval[bool](p.Page, placeholderFits) {
		t.Error("the note field cuts its placeholder")
	}

	overlay := s.open("?overlay=notes", "board_view", chromedp.EmulateViewport(300, 120))
	overlay.WaitText(".notes li:first-child", "Note 5")
	overlay.wantUncut(t, "the overlay", ".notes li:first-child")
}

// obsDefault is the size of a new Browser source.
var obsDefault = chromedp.EmulateViewport(800, 600)

func (s *site) showOverlay(p tab, query string) {
	p.Navigate(p.line.url + "/board?overlay=" + query + "#" + s.secret("board_view"))
}

// photograph takes a picture with a made-up game behind it.
func (p tab) photograph(name string) {
	const game = "linear-gradient(100deg, #1b6b2a, #fcd8a8 60%, #2038ec)"
	browsertest.Eval[string](p.Page, "document.body.style.background = %s", game)
	p.Screenshot("overlay-" + name)
}

func TestOverlaysAreTransparentAndCoverNoMoreThanTheyNeed(t *testing.T) {
	s := newSite(t)
	s.reachMidgame()
	p := s.open("?overlay=timer", "board_view", obsDefault)
	for panel, sign := range map[string]string{
		"overworld": at("screen/39") + ".marked", "items": ".box.have", "dungeon": at("room/4/27") + " .badge",
		"dungeons": ".minimap .icon", "classic": at("classic/0/0"), "timer": "[role=timer]", "timeline": "time",
		"players": ".badge", "notes": ".badge", "activity": "time",
	} {
		s.showOverlay(p, panel)
		p.WaitFor(sign)
		p.Wait(`[document.documentElement, document.body]
			.every(e => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)")`)
		const slabs = `[...document.querySelectorAll(".timer, .timeline ol")].some(e => e.offsetHeight > innerHeight / 3)`
		if browsertest.Eval[bool](p.Page, slabs) {
			t.Errorf("%s covers far more than it shows", panel)
		}
		p.photograph(panel)
	}
}

func TestTheItemsOverlayFitsAnySizeAndFindsItsPlayerByName(t *testing.T) {
	s := newSite(t)
	s.reachMidgame()
	p := s.open("?overlay=items&name=juno", "board_view")
	p.Wait(`[...document.querySelectorAll(".box.have")].map(e => e.dataset.cell).join() === "item/1,item/14"`)
	for _, size := range [][2]int64{{640, 200}, {300, 300}, {400, 400}, {200, 900}, {1920, 1080}} {
		p.Do(chromedp.EmulateViewport(size[0], size[1]))
		p.Wait("innerWidth === %s", size[0])
		p.awaitDrawn()
		name := fmt.Sprintf("items-%dx%d", size[0], size[1])
		p.wantUncut(t, name, ".card")
		p.photograph(name)
	}
	s.showOverlay(p, "items&player=1")
	p.WaitFor(at("item/15") + ".have")
	s.showOverlay(p, "items&name=Nobody")
	p.WaitFor(".box")
	p.WaitGone(".box.have")
}

func TestTheDungeonOverlayFindsTheLastMarkedMapBeyondTheFeed(t *testing.T) {
	s := newSite(t)
	c := s.dial("Cy", 0)
	check(t, c.SetDungeonIcon(2, 9, zhelper.DungeonIconKey))
	check(t, c.SetDungeonIcon(5, 9, zhelper.DungeonIconKey))
	for screen := range uint8(52) {
		check(t, c.SetOverworldIcon(screen, zhelper.OverworldIconCleared))
	}
	awaitBoard(t, c, "the last mark", hasScreen(51, zhelper.OverworldIconCleared))
	s.open("?overlay=dungeon", "board_view").shows("room/5/9", "Key")
}
