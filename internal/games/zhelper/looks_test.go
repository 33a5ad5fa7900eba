package zhelper_test

import (
	_ "embed"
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
		tobi.SetLocation(zhelper.Location{Screen: 0x1e, Area: zhelper.AreaOverworld, Map: zhelper.None, Room: zhelper.None}),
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

// With $SCREENSHOTS set, this also takes the pictures of the tracker.
func TestEachSizeHoldsABoardInMidgame(t *testing.T) {
	s := newSite(t)
	s.reachMidgame()
	p := s.play("Mira")
	p.Press("Start the timer")
	p.Press("Open Level 5")
	p.WaitFor(".room .visitors")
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
	} {
		p.Do(size.viewport)
		for _, theme := range []string{"light", "dark"} {
			p.useTheme(theme)
			p.Hover("h1")
			p.Screenshot(size.name + "-" + theme)
		}
		if browsertest.Eval[bool](p.Page, `(e => e.scrollWidth > e.clientWidth || !%s && e.scrollHeight > e.clientHeight)(document.documentElement)`, size.scrolls) {
			t.Errorf("%s: the page does not fit", size.name)
		}
		const boxes = `JSON.stringify([...document.querySelectorAll(".panel")].map(e => [e.offsetTop, e.offsetLeft, e.offsetWidth, e.offsetHeight]))`
		before := browsertest.Eval[string](p.Page, boxes)
		for _, view := range []string{"All nine", "Classic", "Map"} {
			p.Press(view)
			p.WaitText("[aria-pressed=true]", view)
			p.Screenshot(size.name + "-" + view)
			if after := browsertest.Eval[string](p.Page, boxes); after != before {
				t.Errorf("%s: %s moved the panels from %s to %s", size.name, view, before, after)
			}
		}
		p.Click(at("screen/20"))
		p.Wait(`(box => box && box.top >= 0 && box.left >= 0 && box.right <= innerWidth && box.bottom <= innerHeight + 1)(
			document.querySelector(".picker")?.getBoundingClientRect())`)
		p.Screenshot(size.name + "-picker")
		p.Type(kb.Escape)
		p.WaitGone(".picker")
	}

	p.Do(chromedp.EmulateViewport(1280, 1250))
	for _, window := range []string{"Mouse, touch and keys", "Settings", "Share"} {
		p.Press(window)
		p.WaitFor("dialog[open]")
		p.Screenshot("window-" + window)
		p.Press("Close")
	}
}

func TestOverlaysAreTransparentAndFollowTheBoard(t *testing.T) {
	s := newSite(t)
	s.reachMidgame()
	p := s.open("?overlay=timer", "board_view")
	p.WaitText("[role=timer]", "0:47:12")
	for panel, sign := range map[string]string{
		"overworld": at("screen/39") + ".marked", "items": ".box.have", "dungeon": at("room/4/27") + " .badge", "dungeons": ".minimap .icon",
		"classic": at("classic/0/0"), "timeline": "time", "players": ".badge", "notes": ".badge", "activity": "time",
	} {
		p.Do(chromedp.EmulateViewport(800, 420), chromedp.Navigate(p.line.url+"/board?overlay="+panel+"#"+s.secret("board_view")))
		p.WaitFor(sign)
		p.Wait(`[document.documentElement, document.body].every(e => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)")`)
		browsertest.Eval[string](p.Page, `document.body.style.background = "linear-gradient(100deg, #1b6b2a, #fcd8a8 60%, #2038ec)"`)
		p.Screenshot("overlay-" + panel)
	}
}
