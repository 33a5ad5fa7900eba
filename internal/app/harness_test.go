package app_test

// The tests of this package run whole servers, and drive the console in Chromium.

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	luclient "github.com/retrowire/retrowire/client/lu"
	uoclient "github.com/retrowire/retrowire/client/uo"
	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/lu"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

const (
	password = "sesame"
	// markup is what a player might type, and is a name in some games.
	markup = "<img src=x>"
)

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type server struct {
	*app.App
	t *testing.T
}

// serve starts the games, with open registration.
func serve(t *testing.T, games ...string) server {
	t.Helper()
	return serveIn(t, t.TempDir(), games...)
}

func serveIn(t *testing.T, dir string, games ...string) server {
	t.Helper()
	return serveWith(t, dir, func(*app.App) {}, games...)
}

func serveWith(t *testing.T, dir string, configure func(*app.App), games ...string) server {
	t.Helper()
	a := app.New()
	configure(a)
	a.Network.RandomPorts = true
	a.AccountOptions.OpenRegistration, a.AccountOptions.WeakHashes = true, true
	t.Cleanup(func() { check(t, a.Close(context.Background())) })
	check(t, a.Start(t.Context(), dir, games, quiet))
	return server{a, t}
}

// demo starts the games with the demo's bots in them.
func demo(t *testing.T, games ...string) server {
	t.Helper()
	s := serve(t, games...)
	s.StartBots(quiet)
	return s
}

func (s server) open(page string) *browsertest.Page {
	s.t.Helper()
	return browsertest.Open(s.t, s.Console.Link(page))
}

func (s server) address(game string) string {
	i := slices.IndexFunc(s.Games, func(g app.Game) bool { return g.Name == game })
	return s.Games[i].Endpoints()[0].Address.String()
}

func get[T any](s server, route string) (answer T) {
	s.t.Helper()
	check(s.t, s.Console.Call(s.t.Context(), http.MethodGet, route, nil, &answer))
	return answer
}

func (s server) post(route string, request any) error {
	return s.Console.Call(s.t.Context(), http.MethodPost, route, request, new(any))
}

// find returns the one of that name in a route's list of players or characters.
func (s server) find(route, name string) (_ host.Player, found bool) {
	s.t.Helper()
	for _, p := range get[[]host.Player](s, route) {
		if p.Name == name {
			return p, true
		}
	}
	return host.Player{}, false
}

func (s server) addAccount(name string, admin bool) {
	s.t.Helper()
	_, err := s.Accounts.Add(s.t.Context(), account.Operator, name, password, admin)
	check(s.t, err)
}

// lines are what a client has been told.
type lines chan string

func newLines() lines { return make(lines, 1000) }

func (l lines) await(t *testing.T, want string) {
	t.Helper()
	testutil.Eventually(t, "the player is told "+want, func() bool { return len(l) > 0 && strings.Contains(<-l, want) })
}

// playUO enters the world as Ann, who is made in Minoc if she is new.
func (s server) playUO(heard lines) *uoclient.Client {
	s.t.Helper()
	const name = "Ann"
	c, err := uoclient.Dial(s.t.Context(), s.address("uo"), uoclient.Config{
		Account: name, Password: password,
		OnSpeech: func(_ *uoclient.Client, speech uoclient.Speech) { heard <- speech.Text },
	})
	check(s.t, err)
	s.t.Cleanup(func() { _ = c.Close() })
	if len(c.Characters()) == 0 {
		check(s.t, c.Create(s.t.Context(), uoclient.Character{Name: name, City: 2}))
	} else {
		check(s.t, c.Play(s.t.Context(), name))
	}
	return c
}

func (s server) playLU(name string, config luclient.Config) *luclient.Client {
	s.t.Helper()
	config.Account, config.Password = name, password
	c, err := luclient.Dial(s.t.Context(), s.address("lu"), config)
	check(s.t, err)
	s.t.Cleanup(func() { _ = c.Close() })
	if len(c.Characters()) == 0 {
		_, err = c.Create(s.t.Context(), name, lu.Look{})
		check(s.t, err)
	}
	check(s.t, c.Play(s.t.Context(), name))
	return c
}

func panel(title string) string { return `section[aria-label="` + title + `"] ` }

// fill types into the field of that name, in the place of what it holds.
func fill(p *browsertest.Page, name, text string) {
	field := `input[name="` + name + `"]`
	p.WaitFor(field)
	p.Wait("(e => (e.focus(), e.select(), document.activeElement === e))(document.querySelector(%s))", field)
	p.Type(text)
}

// press is Press for a button that may be moving, as those in a live table are.
func press(p *browsertest.Page, label string) {
	p.Wait("(b => b && (b.click(), true))(document.querySelector(%s))", `button[aria-label="`+label+`"]`)
}

// awaitMove returns once a bot's dot is somewhere else than it was.
func awaitMove(p *browsertest.Page, within string) {
	dot := within + `.dot[title^="demo"]`
	p.WaitFor(dot)
	const place = "document.querySelector(%s)?.style.translate"
	p.Wait(place+" !== %s", dot, browsertest.Eval[string](p, place+` ?? ""`, dot))
}

// shownAsText waits for the markup, and checks that it made no element.
func shownAsText(t *testing.T, p *browsertest.Page, selector string) {
	t.Helper()
	p.WaitText(selector, markup)
	if browsertest.Eval[bool](p, "document.images.length > 0") {
		t.Error("a player's text became an element")
	}
}

var phone = chromedp.EmulateViewport(390, 844)

// doubleClick clicks where an element is, and again at that place, whatever is there by then.
func doubleClick(p *browsertest.Page, selector string) {
	x, y := p.Center(selector)
	p.Do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// wantInSight fails if any such element can be reached only by scrolling sideways.
func wantInSight(t *testing.T, p *browsertest.Page, selector string) {
	t.Helper()
	hidden := browsertest.Eval[[]string](p, `new Promise(painted => requestAnimationFrame(() => requestAnimationFrame(painted)))
		.then(() => [...document.querySelectorAll(%s)]
			.filter(e => e.getBoundingClientRect().right > 1 + (e.closest(".scroller") ?? document.body).getBoundingClientRect().right)
			.map(e => location.pathname + " at " + innerWidth + ": " + (e.ariaLabel ?? e.textContent)))`, selector)
	if len(hidden) > 0 {
		t.Errorf("out of sight: %q", hidden[:min(len(hidden), 3)])
	}
}
