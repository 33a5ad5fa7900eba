package app_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	luclient "github.com/retrowire/retrowire/client/lu"
	worldsclient "github.com/retrowire/retrowire/client/worlds"
	zhelperclient "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/games"
	boards "github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

func broadcast(t *testing.T, p *browsertest.Page, heard lines) {
	t.Helper()
	const text = "Supper at eight"
	p.Press("Broadcast")
	fill(p, "text", text)
	p.Press("Send")
	p.WaitText(".toasts", "Sent to")
	heard.await(t, text)
}

func kick(p *browsertest.Page, name string) {
	press(p, "Kick: "+name)
	p.Press("Kick")
	p.WaitText(".toasts", "Kicked "+name)
	p.WaitGone(`button[aria-label="Kick: ` + name + `"]`)
}

func TestOverview(t *testing.T) {
	s := demo(t, games.Names()...)
	heard := newLines()
	s.playUO(heard)
	p := s.open("")
	for _, game := range s.Games {
		p.WaitText(panel(game.Title)+".address", s.address(game.Name))
		p.Wait("/^[1-9]/.test(document.querySelector(%s).textContent)", panel(game.Title)+"header > .muted")
	}
	p.WaitText(panel("Worlds")+"pre", "WorldServer=worldserver://"+s.address("worlds"))
	p.WaitText(panel("LEGO Universe")+"pre", "AUTHSERVERIP=0:127.0.0.1,")
	p.Wait("document.querySelectorAll(%s).length === 4", panel("Traffic")+"polygon")
	p.Wait("location.hash === ''")

	broadcast(t, p, heard)

	// The browser's own saving is replaced, to see what it would be given.
	p.Wait(`URL.createObjectURL = (blob) => (blob.slice(0, 15).text().then((text) => (window.saved = text)), 'javascript:')`)
	p.Wait("HTMLAnchorElement.prototype.click = () => {}")
	p.Press("Download a backup")
	p.Wait("window.saved === 'SQLite format 3'")

	check(t, s.Close(t.Context()))
	p.WaitText(".alarm", "cannot be reached")
}

func TestAPageNeedsTheLink(t *testing.T) {
	s := serve(t, "zhelper")
	p := browsertest.Open(t, "http://"+s.Console.Address+"/accounts")
	p.WaitText("h1", "needs the console's link")
	p.Wait("location.hash = %s", s.Console.Token)
	p.WaitText("h1", "Accounts")
	p.Click(`nav a[href="./zhelper"]`)
	p.WaitText("h1", "ZHelper")
}

func TestAPageOfAnotherOriginCannotActEvenWithTheToken(t *testing.T) {
	s := serve(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("<!doctype html>"))
	}))
	t.Cleanup(other.Close)
	outcomes := browsertest.Eval[[]string](browsertest.Open(t, other.URL), `Promise.all(["cors", "no-cors"].map((mode) =>
		fetch(%s, {mode, method: "POST", headers: {Authorization: %s}, body: '{"name": "Eve", "password": "sesame"}'})
			.then((answer) => answer.type, () => "refused")))`,
		"http://"+s.Console.Address+"/api/accounts", "Bearer "+s.Console.Token)
	if !slices.Equal(outcomes, []string{"refused", "opaque"}) || s.Accounts.Count() != 0 {
		t.Errorf("got %q, and %d accounts", outcomes, s.Accounts.Count())
	}
}

func TestZHelperPage(t *testing.T) {
	s := demo(t, "zhelper")
	c, err := zhelperclient.Dial(t.Context(), s.address("zhelper"), zhelperclient.Config{Name: markup})
	check(t, err)
	p := s.open("zhelper")
	awaitMove(p, panel("Board default"))
	shownAsText(t, p, ".seats")
	kick(p, markup)
	if err := c.Wait(); !errors.Is(err, zhelperclient.ErrDisconnected) {
		t.Errorf("the player got %v", err)
	}

	p.Press("Add a board")
	fill(p, "name", "no spaces")
	p.Press("Add")
	p.WaitText("dialog .refusal", "cannot name a board")
	fill(p, "name", "race")
	p.Click(`input[name="no_port"]`)
	p.Press("Add")
	race := func() boards.Board { return get[[]boards.Board](s, boards.Route)[1] }
	p.WaitGone("dialog")
	p.Click(panel("Board race") + ".switch")
	testutil.Eventually(t, "the board is locked", func() bool { return race().Locked })

	old := race()
	press(p, "New links: race")
	p.Click(`input[name="view"]`)
	p.Press("Replace")
	p.WaitText(".toasts", "Made new links")
	if now := race(); now.EditLink == old.EditLink || now.ViewLink != old.ViewLink {
		t.Errorf("the links went from %+v to %+v", old, now)
	}
	p.WaitFor(`a[href="board#` + secretOf(race().EditLink) + `"]`)

	var exported strings.Builder
	check(t, s.Console.Call(t.Context(), http.MethodGet, boards.Route+"/default/export", nil, &exported))
	press(p, "Import: race")
	p.Wait(`(input => {
		const chosen = new DataTransfer();
		chosen.items.add(new File([%s], "default.json"));
		input.files = chosen.files;
		return input.dispatchEvent(new Event("change"));
	})(document.querySelector("input[type=file]"))`, exported.String())
	p.Press("Import")
	p.WaitText(".toasts", "Imported race")

	press(p, "Reset: race")
	p.Press("Reset")
	p.WaitText(".toasts", "Reset race")
	press(p, "Remove: race")
	p.Press("Remove")
	p.WaitGone(panel("Board race"))
}

func TestWorldsPage(t *testing.T) {
	s := demo(t, "worlds")
	heard := newLines()
	c, err := worldsclient.Dial(t.Context(), s.address("worlds"), worldsclient.Config{
		Name: "Ann", Password: password, OnLine: func(_ *worldsclient.Client, line worldsclient.Line) { heard <- line.Text },
	})
	check(t, err)
	check(t, c.Enter(t.Context(), markup, worlds.Place{X: 10, Y: 20, Z: 30}))
	p := s.open("worlds")
	awaitMove(p, "")
	shownAsText(t, p, ".scene h2")
	p.WaitFor(panel(markup) + `.dot[title="Ann"]`)
	p.WaitText(panel("Players online")+"td", "10, 20, 30")

	broadcast(t, p, heard)
	kick(p, "Ann")
	heard.await(t, "booted by the operator")
}

func TestUOPage(t *testing.T) {
	s := demo(t, "uo")
	heard := newLines()
	c := s.playUO(heard)
	p := s.open("uo")
	awaitMove(p, panel("Felucca, near Britain"))
	p.WaitText(panel("Britannia")+".city", "Skara Brae")
	p.WaitFor(panel("Felucca, near Minoc") + `.dot[title="Ann"]`)

	press(p, "Send to the start: Ann")
	p.Press("Send back")
	p.WaitFor(panel("Felucca, near Britain") + `.dot[title="Ann"]`)
	heard.await(t, "sent you to Britain")
	if at := c.Self(); at.X != 1496 || at.Y != 1628 {
		t.Errorf("her client has her at %+v", at.Position)
	}
	broadcast(t, p, heard)
	kick(p, "Ann")
	heard.await(t, "has disconnected you")

	p.Click(`nav a[href="./log"]`)
	for _, action := range []string{"uo send to startAnn", "uo broadcastSupper at eight", "uo kickAnn"} {
		p.WaitText(panel("Entries")+"tr", "operator"+action)
	}
}

func TestLUPage(t *testing.T) {
	s := demo(t, "lu")
	heard := newLines()
	c := s.playLU(markup, luclient.Config{OnMessage: func(_ *luclient.Client, m wire.Message) {
		if announcement, ok := m.(*lu.LocalizedAnnouncementServerToSingleClient); ok {
			heard <- announcement.Body
		}
	}})
	start := c.Self().Position
	check(t, c.MoveTo(lu.Vec3{X: -600, Y: 600, Z: 1}))
	check(t, c.Send(&lu.ReportBug{Subject: c.Self().ID, Body: "I am stuck in " + markup}))
	p := s.open("lu")
	awaitMove(p, panel("Venture Explorer"))
	p.WaitText(panel("Guilds")+"li", "demo1 leader")
	p.WaitText(panel("Guilds")+"li", "demo2 recruit")
	p.WaitText(panel("Players online")+"td", "-600, 600, 1")
	shownAsText(t, p, panel("Bug reports")+".typed")

	press(p, "Send to the start: "+markup)
	p.Press("Send back")
	testutil.Eventually(t, "the client is back at the start", func() bool { return c.Self().Position == start })
	press(p, "Delete: report 1")
	p.Press("Delete")
	p.WaitText(panel("Bug reports"), "None")

	broadcast(t, p, heard)
	kick(p, markup)
	if err, ok := errors.AsType[*luclient.DisconnectedError](c.Wait()); !ok || err.Reason != lu.DisconnectReasonKicked {
		t.Errorf("the player got %v", err)
	}
}
