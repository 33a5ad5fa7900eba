package zhelper_test

// The tests of this package drive the tracker in Chromium, and the main ones in Firefox too.

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	client "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/server"
	"github.com/retrowire/retrowire/internal/server/console/pages"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a server that can be restarted behind the same addresses.
type site struct {
	*servertest.Host
	t      testing.TB
	dir    string
	server *server.Server
	public atomic.Pointer[http.ServeMux]

	options   server.Options
	inFirefox bool
}

func newSite(t testing.TB, tune ...func(*server.Options)) *site {
	testutil.SkipIfShort(t)
	s := &site{t: t, dir: t.TempDir(), options: server.DefaultOptions()}
	s.options.WriteGap = 0
	for _, f := range tune {
		f(&s.options)
	}
	s.start()
	return s
}

// inBothBrowsers runs a test that needs none of chromedp's actions.
func inBothBrowsers(t *testing.T, test func(*testing.T, *site)) {
	for _, browser := range []string{"Chromium", "Firefox"} {
		t.Run(browser, func(t *testing.T) {
			s := newSite(t)
			s.inFirefox = browser == "Firefox"
			test(t, s)
		})
	}
}

func (s *site) start() {
	s.server = server.New(s.options)
	s.Host = servertest.Start(s.t, s.dir, s.server, server.Migrations())
	s.Public.Handle(pages.AssetRoute, pages.Assets())
	s.public.Store(s.Public)
}

// operate calls the operator API on the default board.
func (s *site) operate(method, action, body string) string {
	s.t.Helper()
	answer, route := httptest.NewRecorder(), api.Route+"/default/"+action
	s.API.ServeHTTP(answer, httptest.NewRequestWithContext(s.t.Context(), method, route, strings.NewReader(body)))
	if answer.Code != http.StatusOK {
		s.t.Fatalf("%s: %s", action, answer.Body)
	}
	return answer.Body.String()
}

// secret returns that of the link with this key in the ready file.
func (s *site) secret(key string) string {
	for _, link := range s.server.Endpoints()[0].Links {
		if u, err := url.Parse(link.URL); err == nil && link.Key == key {
			return u.Fragment
		}
	}
	s.t.Fatalf("there is no link %s", key)
	return ""
}

// A line is one page's way to the site, which can be cut.
type line struct {
	url string

	mu      sync.Mutex
	sockets []net.Conn
	down    bool
}

func (s *site) newLine() *line {
	l := new(line)
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		refused := l.down && r.Header.Get("Upgrade") != ""
		l.mu.Unlock()
		if refused {
			http.Error(w, "the line is down", http.StatusBadGateway)
		} else {
			s.public.Load().ServeHTTP(w, r)
		}
	}))
	front.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if state == http.StateHijacked {
			l.sockets = append(l.sockets, conn)
		}
	}
	front.Start()
	s.t.Cleanup(front.Close)
	l.url = front.URL
	return l
}

func (l *line) setDown(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = down
	if down {
		for _, socket := range l.sockets {
			_ = socket.Close()
		}
	}
}

// A tab is the tracker in a browser.
type tab struct {
	*browsertest.Page
	line *line
}

type setup = chromedp.Action[chromedp.Void]

func phoneOf(width int64) setup {
	return chromedp.EmulateViewport(width, 844, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateScale(2))
}

var phone = phoneOf(390)

func (s *site) open(query, key string, setups ...setup) tab {
	s.t.Helper()
	l := s.newLine()
	link := l.url + api.PageRoute + query + "#" + s.secret(key)
	if s.inFirefox {
		return tab{browsertest.OpenFirefox(s.t, link), l}
	}
	return tab{browsertest.Open(s.t, link, setups...), l}
}

// giveName opens the edit link and asks to join, by the keyboard alone.
func (s *site) giveName(name string, setups ...setup) tab {
	s.t.Helper()
	p := s.open("", "board_edit", setups...)
	p.WaitFor("input[name=name]:focus")
	p.Type(name + kb.Enter)
	return p
}

func (s *site) play(name string, setups ...setup) tab {
	s.t.Helper()
	p := s.giveName(name, setups...)
	p.WaitText(".status", "Live")
	return p
}

func (s *site) watch(setups ...setup) tab {
	s.t.Helper()
	p := s.open("", "board_view", setups...)
	p.WaitText(".status", "Watching")
	return p
}

func (s *site) address() string { return s.server.Endpoints()[0].Address.String() }

// dial joins as ZHelper does.
func (s *site) dial(name string, color zhelper.Color) *client.Client {
	s.t.Helper()
	c, err := client.Dial(s.t.Context(), s.address(), client.Config{Name: name, Color: color})
	check(s.t, err)
	s.t.Cleanup(func() { _ = c.Close() })
	return c
}

func at(cell string) string { return fmt.Sprintf("[data-cell=%q]", cell) }

// pick sets a cell in two clicks.
func (p tab) pick(cell, label string) {
	p.Click(at(cell))
	p.WaitFor(".picker[open]")
	p.Press(label)
	p.WaitGone(".picker")
}

// shows waits until a cell's accessible name has the words.
func (p tab) shows(cell, words string) {
	p.WaitFor(fmt.Sprintf("%s[aria-label*=%q]", at(cell), words))
}

func (p tab) showsBlank(cell string) { p.WaitFor(at(cell) + ".blank") }

func awaitBoard(t testing.TB, c *client.Client, what string, holds func(zhelper.Board) bool) {
	t.Helper()
	testutil.Eventually(t, "ZHelper sees "+what, func() bool { return holds(c.Board()) })
}

// cut takes the page offline.
func (p tab) cut() {
	p.line.setDown(true)
	p.WaitText(".status", "Offline")
}

// leave closes the board in this window, as if the player had gone.
func (p tab) leave() { p.Navigate("about:blank") }

// awaitDrawn returns once the page has drawn what the input so far has caused.
func (p tab) awaitDrawn() {
	browsertest.Eval[bool](p.Page, "new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))")
}
