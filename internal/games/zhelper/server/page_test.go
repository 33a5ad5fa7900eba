package server

// These tests send what the real page never would. The tests in a browser are in the
// package above.

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// A socket stands in for a page.
type socket struct {
	*testServer
	conn  *websocket.Conn
	pass  string
	heard *bytes.Buffer
	news  *[]world.News
}

func (s *testServer) dialPage(origin string) (socket, error) {
	front := httptest.NewServer(s.Public)
	s.t.Cleanup(front.Close)
	//nolint:bodyclose // Dial closes it.
	conn, _, err := websocket.Dial(s.t.Context(), front.URL+"/board/socket", &websocket.DialOptions{
		HTTPClient: front.Client(), HTTPHeader: http.Header{"Origin": {strings.ReplaceAll(origin, "OWN", front.URL)}},
	})
	if err == nil {
		conn.SetReadLimit(-1)
		s.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return socket{s, conn, rand.Text(), new(bytes.Buffer), new([]world.News)}, err
}

func (s *testServer) defaultBoard() api.Board {
	return operate[[]api.Board](s, http.MethodGet, "", "")[0]
}

func (s *testServer) openPage(link string, pass ...string) socket {
	s.t.Helper()
	p, err := s.dialPage("OWN")
	check(s.t, err)
	if len(pass) > 0 {
		p.pass = pass[0]
	}
	_, secret, _ := strings.Cut(link, "#")
	p.say(`{"hello": {"secret": %q, "pass": %q}}`, secret, p.pass)
	return p
}

func (p socket) say(format string, args ...any) {
	p.t.Helper()
	check(p.t, p.conn.Write(p.t.Context(), websocket.MessageText, fmt.Appendf(nil, format, args...)))
}

func (p socket) read() error {
	ctx, cancel := context.WithTimeout(p.t.Context(), testutil.Timeout)
	defer cancel()
	_, text, err := p.conn.Read(ctx)
	if err != nil {
		return err
	}
	p.heard.Write(text)
	*p.news = nil
	return json.Unmarshal(text, p.news)
}

func (p socket) await(wanted func(world.News) bool) world.News {
	p.t.Helper()
	for {
		for len(*p.news) == 0 {
			check(p.t, p.read())
		}
		next := (*p.news)[0]
		*p.news = (*p.news)[1:]
		if wanted(next) {
			return next
		}
	}
}

func (p socket) awaitSeat() world.Seat {
	return *p.await(func(n world.News) bool { return n.Seat != nil }).Seat
}

func (p socket) sit(name string) world.Seat {
	p.say(`{"join": {"name": %q}}`, name)
	return p.awaitSeat()
}

// mark returns the refusal, if there is one.
func (p socket) mark(cell, rest string) string {
	p.say(`{"mark": {"cell": %q, "value": %s}}`, cell, rest)
	return p.await(func(n world.News) bool { return n.Answer != nil }).Answer.Refusal
}

func (p socket) expectClose(want websocket.StatusCode) {
	p.t.Helper()
	var err error
	for err == nil {
		err = p.read()
	}
	if websocket.CloseStatus(err) != want {
		p.t.Errorf("got %v, want a close with %v", err, want)
	}
}

func (p socket) call(method, action string) int {
	body := firstReleaseFile(p.t)
	if action == "remove-player" {
		body = `{"name": "Link"}`
	}
	request := httptest.NewRequestWithContext(p.t.Context(), method, "/board/"+action, strings.NewReader(body))
	answer := httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+p.pass)
	p.Public.ServeHTTP(answer, request)
	return answer.Code
}

func (p socket) expectPowerless() {
	p.t.Helper()
	if refusal := p.mark("screen/1", "2"); refusal != world.ErrNotJoined.Error() {
		p.t.Errorf("a mark got %q", refusal)
	}
	routes := []string{"POST import", "POST reset", "POST restore", "POST remove-player", "PUT lock", "DELETE lock"}
	for _, route := range routes {
		if method, action, _ := strings.Cut(route, " "); p.call(method, action) != http.StatusForbidden {
			p.t.Errorf("%s was not forbidden", route)
		}
	}
}

func TestAViewLinkChangesNothingAndLeadsNowhere(t *testing.T) {
	t.Parallel()
	s := start(t)
	board := s.defaultBoard()
	viewer := s.openPage(board.ViewLink)
	if seat := viewer.sit("Eve"); seat.Slot != zhelper.Nobody {
		t.Errorf("a viewer got %+v", seat)
	}
	viewer.expectPowerless()
	_, exported := s.request(http.MethodGet, "/default/export", "")
	if _, secret, _ := strings.Cut(board.EditLink, "#"); strings.Contains(viewer.heard.String()+exported, secret) {
		t.Error("a viewer can learn the edit link")
	}
	viewer.pass = ""
	if status := viewer.call(http.MethodPost, "export"); status != http.StatusForbidden {
		t.Errorf("an export without a pass got %d", status)
	}
}

func TestAPagesMarksPassTheChecks(t *testing.T) {
	t.Parallel()
	s := start(t)
	p := s.openPage(s.defaultBoard().EditLink)
	p.sit("Ann")
	tcp := s.join("Link", 1)
	for _, test := range []struct{ cell, rest, want string }{
		{"screen/128", "1", "no cell"},
		{"screen/01", "1", "no cell"},
		{"screen/1/0", "1", "no cell"},
		{"room/0", "1", "no cell"},
		{"room/0/64", "1", "no cell"},
		{"nothing", "1", "no cell"},
		{"note/8/0", `"x"`, "no cell"},
		{"screen/1", "39", "out of range"},
		{"start/1", "64", "out of range"},
		{"screen/1", "257", "cannot be set"},
		{"screen/1", `"cleared"`, "cannot be set"},
		{"screen_marker/1/0", "2", "cannot be set"},
		{"auto_level/0", "1", "cannot be set"},
		{"box/0/0", `"lost"`, "cannot be set"},
		{"timer", "9007199254740993", "cannot be set"},
		{"note/0/0", `"a\nb"`, "one line"},
		{"note/0/0", `"` + strings.Repeat("é", 201) + `"`, "200 characters"},
		{"screen/1", `1, "if": 5`, "someone else"},
		{"screen/1", `1, "run": 7`, "reset or replaced"},
	} {
		if got := p.mark(test.cell, test.rest); !strings.Contains(got, test.want) {
			t.Errorf("%s = %.20s: got %q, want %q", test.cell, test.rest, got, test.want)
		}
	}
	if refusal := p.mark("note/0/0", `"hello"`) + p.mark("number/2", "-1"); refusal != "" {
		t.Error(refusal)
	}
	tcp.expect("6b 00 02 ff")
	tcp.expectNothing()
}

func TestTheSocketChecksItsOrigin(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.network.PublicURL = "https://Games.example:443/zelda"
	for origin, allowed := range map[string]bool{
		"OWN": true, "https://games.example": true,
		"http://games.example": false, "https://other.example": false, "null": false,
	} {
		if _, err := s.dialPage(origin); (err == nil) != allowed {
			t.Errorf("%s: %v", origin, err)
		}
	}
}

func TestAPageMaySendMoreIfTheOperatorAllows(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *Options) { o.MaxPageMessage = 8 << 10 })
	p := s.openPage(s.defaultBoard().ViewLink)
	p.say(`{"nonsense": %q}`, strings.Repeat("x", 6<<10))
	p.expectClose(websocket.StatusUnsupportedData) // So it was read whole.
}

func TestAPageThatBreaksALimitIsClosed(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.defaultBoard().ViewLink
	s.openPage("#guess").expectClose(api.StatusFinal)
	s.openPage("#").expectClose(api.StatusFinal)

	p := s.openPage(link)
	p.say("[")
	p.expectClose(websocket.StatusUnsupportedData)

	p = s.openPage(link)
	p.say(`{"join": {"name": %q}}`, strings.Repeat("x", 4<<10))
	p.expectClose(websocket.StatusMessageTooBig)

	p = s.openPage(link)
	for range 5 * requestBurst {
		if p.conn.Write(t.Context(), websocket.MessageText, []byte(`{"mark": {}}`)) != nil {
			break
		}
	}
	p.expectClose(websocket.StatusPolicyViolation)
}

func TestALockedBoardAdmitsOnlyItsOwnPlayers(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.defaultBoard().EditLink
	s.join("Link", 0)
	ann := s.openPage(link)
	ann.sit("Ann")
	if status := ann.call(http.MethodPut, "lock"); status != http.StatusOK {
		t.Fatalf("a player's lock got %d", status)
	}
	check(t, ann.conn.CloseNow())
	s.Stop()

	s = startIn(t, s.dir)
	eve := s.openPage(link)
	if seat := eve.sit("Eve"); !strings.Contains(seat.Refusal, "locked") {
		t.Errorf("a newcomer got %+v", seat)
	}
	eve.expectPowerless()
	stranger := s.connect()
	stranger.send("00 ff" + playerBytes("Eve"))
	stranger.expectEnd()
	if seat := s.openPage(link).sit("Ann"); seat.Slot != 1 {
		t.Errorf("Ann came back to %+v", seat)
	}
	operate[api.Board](s, http.MethodDelete, "/default/lock", "")
	if seat := eve.sit("Eve"); seat.Refusal != "" {
		t.Errorf("after the lock, a newcomer got %+v", seat)
	}
}

func TestAPageTakesOverFromItsDeadConnection(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.defaultBoard().EditLink
	dead := s.openPage(link)
	dead.sit("Ann")
	alive := s.openPage(link, dead.pass)
	if seat := alive.sit("Ann"); seat.Slot != 0 {
		t.Errorf("Ann came back to %+v", seat)
	}
	dead.expectClose(api.StatusFinal)

	operate[api.Player](s, http.MethodPost, "/default/kick", `{"name": "Ann"}`)
	if seat := alive.awaitSeat(); !strings.Contains(seat.Refusal, "kicked") {
		t.Errorf("a kick gave %+v", seat)
	}
	alive.expectPowerless()
}

func TestReplacingALinkClosesItsPagesAlone(t *testing.T) {
	t.Parallel()
	s := start(t)
	old := operate[api.Board](s, http.MethodPost, "", `{"name": "web", "no_port": true}`)
	if old.Port != 0 || old.Address != "" || len(s.Endpoints()) != 1 {
		t.Errorf("the board has a port: %+v", old)
	}
	player, viewer := s.openPage(old.EditLink), s.openPage(old.ViewLink)
	player.sit("Ann")
	viewer.sit("Eve")
	now := operate[api.Board](s, http.MethodPost, "/web/links", `{"view": true}`)
	viewer.expectClose(api.StatusFinal)
	s.openPage(old.ViewLink).expectClose(api.StatusFinal)
	told := player.await(func(n world.News) bool { return n.Welcome != nil }).Welcome
	if now.EditLink != old.EditLink || !strings.HasSuffix(now.ViewLink, "#"+told.ViewSecret) {
		t.Errorf("the links are %+v, and the player was told %+v", now, told)
	}
	s.Stop()
	player.expectClose(websocket.StatusGoingAway)
	if _, secret, _ := strings.Cut(old.EditLink, "#"); strings.Contains(s.FinalLog(), secret) {
		t.Error("a secret was logged")
	}
}

func TestAPlayerCanRemoveOnlyOneWhoIsAway(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	ann := s.openPage(s.defaultBoard().EditLink)
	ann.sit("Ann")
	link.expectID(13)
	if status := ann.call(http.MethodPost, "remove-player"); status != http.StatusConflict {
		t.Errorf("removing a player who is present got %d", status)
	}
	link.leave()
	if status := ann.call(http.MethodPost, "remove-player"); status != http.StatusOK || s.defaultBoard().Away != nil {
		t.Errorf("removing a player who is away got %d", status)
	}
}

func TestAPlayerCanReplaceTheBoardOnlySoOften(t *testing.T) {
	t.Parallel()
	s := start(t)
	p := s.openPage(s.defaultBoard().EditLink)
	p.sit("Ann")
	for i := range replacementBurst {
		if status := p.call(http.MethodPost, "reset"); status != http.StatusOK {
			t.Fatalf("reset %d got %d", i, status)
		}
	}
	if status := p.call(http.MethodPost, "import"); status != http.StatusTooManyRequests {
		t.Errorf("one more got %d", status)
	}
}
