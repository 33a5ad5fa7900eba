package inspector_test

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

// A page records what is copied and saved, in window.copied, window.saved and window.savedAs.
type page struct{ *browsertest.Page }

func (s site) open(name string, setup ...chromedp.Action[chromedp.Void]) page {
	s.t.Helper()
	p := page{browsertest.Open(s.t, s.Link(name), setup...)}
	p.WaitFor("main")
	browsertest.Eval[bool](p.Page, `(
		navigator.clipboard.writeText = async text => void (window.copied = text),
		URL.createObjectURL = blob => (blob.text().then(text => window.saved = text), "#"),
		HTMLAnchorElement.prototype.click = function () { window.savedAs = this.download },
		true)`)
	return p
}

const textsOf = `[...document.querySelectorAll(%s)].map(e => e.textContent).join(" ")`

// waitAll waits until the texts of all such elements are these, with spaces between.
func (p page) waitAll(selector, texts string) { p.Wait(textsOf+" === %s", selector, texts) }

func (p page) waitRows(ids string) { p.waitAll(".rows .id", ids) }

func (p page) choose(id int) {
	p.Click(fmt.Sprintf("#message-%d .name", id))
	p.WaitFor(fmt.Sprintf("#message-%d.current", id))
}

func (p page) retype(selector, text string) {
	p.Click(selector)
	browsertest.Eval[bool](p.Page, "(document.activeElement.select(), true)")
	p.Type(kb.Backspace + text)
}

// waitSaved waits until JSON lines of these messages are saved, with commas between the names.
func (p page) waitSaved(names string) {
	p.Wait(`window.saved?.trim().split("\n").map(line => JSON.parse(line).message).join() === %s`, names)
}

// waitNoPassword waits until the password is not shown or stored, as text or as hex.
func (p page) waitNoPassword() {
	p.Wait(`!/hunter2|68 ?75 ?6e/.test(JSON.stringify([
		document.body.textContent, document.querySelector("textarea")?.value, {...sessionStorage}, {...localStorage}]))`)
}

// cutOff makes the page's requests fail as they do when the server has stopped, or work again.
func (p page) cutOff(off bool) {
	browsertest.Eval[bool](p.Page, `(window.realFetch ??= fetch, window.fetch = %s ? () => Promise.reject() : realFetch, true)`, off)
}

// openInWorkbench keeps to this tab, since the test would not see another.
func (p page) openInWorkbench() {
	browsertest.Eval[bool](p.Page, `(window.open = page => location.assign(page), true)`)
	p.Press("Workbench")
	p.WaitFor(".workbench .detail")
}

// pointAt moves the mouse to one eighth of a byte in the hex.
func (p page) pointAt(bit int) {
	cell := fmt.Sprintf(`.bytes [data-bit="%d"]`, bit&^7)
	x, y := p.Center(cell)
	width := browsertest.Eval[float64](p.Page, "document.querySelector(%s).offsetWidth", cell)
	p.Do(chromedp.MouseEvent(chromedp.MouseMoved, x+(float64(bit%8)-3.5)*width/8, y))
}

func TestPageLightsUpBits(t *testing.T) {
	p := withMessages(t, step, "01 d1f4 00", "03 0c 3c696d67207372633d783e21").open(inspector.ListPage)
	p.choose(1)
	p.Hover(`[data-path="x"]`)
	p.waitAll(".bytes .partly-lit", "d1")
	p.waitAll(".bytes .lit", "f4")
	p.WaitText(".explanation", "12 bits at 1.4")

	for bit, name := range map[int]string{8: "running", 9: "facing", 11: "facing", 12: "x", 39: "y"} {
		p.pointAt(bit)
		p.waitAll(".field.lit .name", name)
	}
	p.Press("Bits")
	p.Hover(`[data-path="facing"]`)
	p.waitAll(".hex .lit", "1 0 1")
	p.WaitText(".explanation", "Clockwise from north.")
	p.Hover(`.hex [data-bit="8"]`)
	p.waitAll(".field.lit .name", "running")
	p.Press("Bits")

	p.choose(2)
	p.waitAll(".field .name", "id running facing x y")
	p.waitAll(".field.stopped .name", "y")
	p.waitAll(".bytes .unread", "00")
	p.WaitText(".explanation", "Reading stopped at byte 3, in y")
	p.Screenshot("inspector-failure")

	p.Type(kb.ArrowDown)
	p.WaitText(".field", `"<img src=x>!"`)
	p.WaitGone("main img")
}

func TestPageFiltersFollowsAndHides(t *testing.T) {
	s, f := growing(t, newToyInspector())
	for _, connection := range []int{1, 2, 1} {
		f.send(connection, step)
		f.send(connection, ping)
	}
	f.send(2, "01 a1f4 0007")
	p := s.open(inspector.ListPage)
	p.waitRows("1 2 3 4 5 6 7")

	p.retype(".filter input", "Ste")
	p.waitAll("#completions code", "Step")
	p.Type(kb.Tab)
	p.waitRows("1 3 5 7")
	p.Type(".fa")
	p.WaitText("#completions", "Clockwise from north.")
	p.Screenshot("inspector-completion")
	p.Type(kb.ArrowDown + kb.Enter + " = 2")
	p.WaitText(".mistake", "compare with ==")
	p.retype(".filter input", "facing == 2")
	p.waitRows("7")
	p.WaitText(".tally", "1 of 7 messages")
	p.Press("Clear the filter")

	p.Hover("#message-2")
	p.Click(`#message-2 [aria-label="Hide Ping"]`)
	p.waitRows("1 3 5 7")
	p.Hover("#message-3")
	p.Click(`#message-3 [aria-label="Follow connection 2"]`)
	p.waitRows("3 7")
	p.Press("Without Ping")
	p.waitRows("3 4 7")
	p.Press("Connection 2")
	p.waitRows("1 2 3 4 5 6 7")

	p.choose(1)
	p.Click(`[data-path="facing"]`)
	p.Press("Filter by this value")
	p.waitRows("1 3 5")

	p.Press("Pause")
	f.send(1, step)
	f.send(1, step)
	p.WaitText(".later", "2 since the pause")
	p.waitRows("1 3 5")
	p.Press("Resume")
	p.waitRows("1 3 5 8 9")
	p.Press("Clear")
	p.WaitText(".vacant", "Waiting for traffic")
	f.send(1, step)
	p.waitRows("10")
}

func TestPageMasksCopiesAndSaves(t *testing.T) {
	p := withMessages(t, ping, login, step, ping, packed).open(inspector.ListPage)
	copies := func(button, want string) {
		t.Helper()
		p.Press(button)
		p.Wait("window.copied?.includes(%s)", want)
	}
	p.choose(2)
	p.WaitText(`[data-path="password"]`, "***")
	p.WaitText(".bytes", "04416e6e00******")
	copies("Hex", "04 41 6e 6e 00 ** ** ** ** ** ** ** ** ** ** 03")
	copies("JSON", `"password":"***"`)
	copies("Example", "example from client \"04 41 6e 6e 00 00 00 00 00 00 00 00 00 00 00 03\" {\n\tname = \"Ann\",\n\tlane = 3,\n}")

	p.Press("Reveal")
	p.WaitText(`[data-path="password"]`, "hunter2")
	p.WaitText("#message-2", "hunter2")
	copies("Hex", "04 41 6e 6e 00 68 75 6e")
	p.choose(5)
	p.Hover(`[data-path="papers.name"]`)
	p.waitAll(".bytes .lit", "03 41 6e 6e")
	p.Screenshot("inspector-inflated")
	p.Press("Mask secrets")
	p.WaitText(`[data-path="papers.password"]`, "***")
	p.waitNoPassword()

	p.choose(2)
	p.Type(kb.ArrowDown, chromedp.ModifierShift)
	p.Press("Save selection")
	p.waitSaved("Login,Step")
}

func TestPageScrollsAMillion(t *testing.T) {
	testutil.SkipIfShort(t)
	s, f := growing(t, newToyInspector())
	message := []byte{2, 0, 0, 0, 9}
	for range 1_000_000 {
		f.sendBytes(1, message)
	}
	p := s.open(inspector.ListPage)
	p.WaitText(".tally", "1,000,000 messages")
	p.WaitGone("progress")
	p.choose(1)
	p.Type(kb.End)
	p.WaitFor("#message-1000000.current")
	p.Type(kb.ArrowUp)
	p.WaitFor("#message-999999.current")

	browsertest.Eval[float64](p.Page, `(rows => rows.scrollTop = (rows.scrollHeight - rows.clientHeight) / 2)(document.querySelector(".rows"))`)
	p.WaitFor("#message-500000")
	// The wheel moves as far as in a short list, though the scroll bar does not.
	const top = `Number(document.querySelector(".rows .id")?.textContent)`
	before := browsertest.Eval[int](p.Page, top)
	browsertest.Eval[bool](p.Page, `document.querySelector(".rows").dispatchEvent(new WheelEvent("wheel", {deltaY: 72, cancelable: true}))`)
	p.Wait(top+" === %s", before+3)
	if rows := browsertest.Eval[int](p.Page, `document.querySelectorAll(".entry").length`); rows > 40 {
		t.Errorf("the page holds %d rows", rows)
	}
}

func TestPageTellsWhatItHasLost(t *testing.T) {
	in := newToyInspector()
	in.SetLimit(1)
	s, f := growing(t, in)
	p := s.open(inspector.ListPage)
	for range 2050 {
		f.send(1, ping)
	}
	f.handler.Lost("9 bytes passed unseen")
	p.WaitText(".status", "2,048 older messages dropped")
	p.waitRows("2049 2050")
	p.WaitText(".notices", "9 bytes passed unseen")
}

func TestPageMasksWithoutTheServer(t *testing.T) {
	p := withMessages(t, ping, login).open(inspector.ListPage)
	p.choose(2)
	p.Press("Reveal secrets")
	p.WaitText("#message-2", "hunter2")
	p.WaitText(`[data-path="password"]`, "hunter2")
	p.cutOff(true)
	p.Press("Mask secrets")
	p.waitNoPassword()
}

func TestPageSavesOnlyWhatItShows(t *testing.T) {
	p := withMessages(t, ping, ping, step, login).open(inspector.ListPage)
	p.choose(1)
	p.Type(kb.ArrowDown, chromedp.ModifierShift)
	p.WaitText(".toolbar", "Save selection")
	p.retype(".filter input", "facing == 5")
	p.waitRows("3")
	p.Press("Save list")
	p.waitSaved("Step")

	p.Press("Clear the filter")
	p.waitRows("1 2 3 4")
	p.choose(4)
	p.WaitText(".detail h2", "Login")
	p.Press("Save")
	p.waitSaved("Login")

	p.retype(".filter input", "facing == 1")
	p.WaitText(".vacant", "No message matches")
	p.WaitText(".toolbar button:disabled", "Save list")
}

func TestPageKeepsItsPlaceForTheKeyboard(t *testing.T) {
	s, f := growing(t, newToyInspector())
	for _, hex := range []string{step, ping, ping, login, step} {
		f.send(1, hex)
	}
	f.send(2, step)
	p := s.open(inspector.ListPage)
	p.choose(2)
	p.WaitText(".detail h2", "Ping")
	p.Type("h")
	p.WaitFor("#message-4.current")
	p.WaitText(".detail h2", "Login")
	p.Type("f")
	p.waitRows("1 4 5")

	p.Do(chromedp.Reload())
	p.waitRows("1 4 5")
	p.Type(" ")
	p.WaitFor(".button.primary")
	p.WaitText(".toolbar", "Resume")

	p.retype(".filter input", `facing == "up" `)
	p.WaitText(".mistake p", "facing is a number")
	p.retype(".filter input", `time >= "04:05:06.004"`)
	p.waitRows("4 5")
}

func TestPagesFitAPhone(t *testing.T) {
	s := withMessages(t, ping, login, step, packed)
	p := s.open(inspector.ListPage, chromedp.EmulateViewport(390, 844))
	p.choose(2)
	p.WaitText(`[data-path="name"]`, "Ann")
	const fits = `[...document.querySelectorAll("main button, main select")].every(e => e.getBoundingClientRect().right <= innerWidth)`
	p.Wait(fits)
	p.Screenshot("inspector-phone")

	p = mount(t, inspector.ForCapture(must(builtIn()))).open(inspector.WorkbenchPage, chromedp.EmulateViewport(390, 844))
	p.WaitText(".diagnostics", "No mistakes")
	p.pickProtocol("uo")
	p.WaitText(".schema", "Only this file")
	p.Wait(fits)
	p.Screenshot("workbench-phone")
}

func TestPageShowsAServerWithBots(t *testing.T) {
	testutil.SkipIfShort(t)
	server, log := app.New(), slog.New(slog.DiscardHandler)
	server.Network.RandomPorts = true
	server.AccountOptions.OpenRegistration, server.AccountOptions.WeakHashes = true, true
	t.Cleanup(func() { _ = server.Close(t.Context()) })
	if err := server.Start(t.Context(), t.TempDir(), games.Names(), log); err != nil {
		t.Fatal(err)
	}
	p := site{server.Console.Access, t}.open(inspector.ListPage)
	p.WaitText(".vacant", "Waiting for traffic")
	server.StartBots(log)
	for _, game := range games.Names() {
		p.WaitText(".connections", game)
	}
	// The list keeps to its end.
	p.Wait(`Number(document.querySelector(".rows .id")?.textContent) > 200`)

	p.retype(".filter input", "AccountLogin"+kb.Escape)
	p.Wait(`(names => names.length > 0 && names.every(e => e.textContent === "AccountLogin"))([...document.querySelectorAll(".rows .name")])`)
	p.Click(".rows .name")
	p.WaitText(`[data-path="account"]`, "demo")
	p.WaitText(`[data-path="password"]`, "***")

	p.openInWorkbench()
	p.WaitText(".workbench .detail", "AccountLogin")
	p.Wait(activeLine + `?.startsWith("message AccountLogin ")`)
	p.Screenshot("workbench-game")
}
