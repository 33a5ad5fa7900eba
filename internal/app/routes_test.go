package app_test

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/server/console"
)

var wildcard = regexp.MustCompile(`\{[^$}]+\}`)

// visit asks for a route, with a word that names the default board and an account
// in the place of each wildcard.
func (s server) visit(route console.Route, header ...string) (status int, body string) {
	s.t.Helper()
	method, path, _ := strings.Cut(route.Pattern, " ")
	path = wildcard.ReplaceAllString(strings.TrimSuffix(path, "{$}"), "default")
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.Console.Address+path,
		strings.NewReader("{}"))
	check(s.t, err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	if name := request.Header.Get("Host"); name != "" {
		request.Host = name
	}
	answer, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer func() { _ = answer.Body.Close() }()
	text, err := io.ReadAll(answer.Body)
	check(s.t, err)
	if allowed := answer.Header.Get("Access-Control-Allow-Origin"); allowed != "" {
		s.t.Errorf("%s lets %s read it", route.Pattern, allowed)
	}
	return answer.StatusCode, string(text)
}

func secretOf(link string) string { return link[strings.Index(link, "#")+1:] }

func TestEveryRouteWithoutTheToken(t *testing.T) {
	s := serve(t, games.Names()...)
	s.addAccount("default", false)
	s.addAccount("Unlisted", false)
	var invitation console.MadeInvitation
	check(t, s.Console.Call(t.Context(), http.MethodPost, console.InvitationsRoute, struct{}{}, &invitation))
	board := get[[]map[string]any](s, "/api/zhelper/boards")[0]
	links := []string{secretOf(board["edit_link"].(string)), secretOf(board["view_link"].(string)), secretOf(invitation.Link)}
	logged := len(get[[]any](s, console.AdminLogRoute))

	// A new route for anyone must be added here, on purpose.
	forAnyone := regexp.MustCompile(`^\w+ /(healthz|assets/.*|(board|invite)(/.*)?|3DCDup/.*|cgi-bin/.*)$`)
	want := func(route console.Route, status int, header ...string) {
		t.Helper()
		if got, body := s.visit(route, header...); got != status {
			t.Errorf("%s with %q: got %d, want %d: %.100s", route.Pattern, header, got, status, body)
		}
	}
	token := "Bearer " + s.Console.Token
	for _, route := range s.Console.Routes() {
		if forAnyone.MatchString(route.Pattern) != (route.Audience == console.ForAnyone) {
			t.Errorf("%s is for %s", route.Pattern, route.Audience)
		}
		_, body := s.visit(route)
		for _, secret := range slices.Concat(links, []string{s.Console.Token, "Unlisted"}) {
			if strings.Contains(body, secret) {
				t.Errorf("%s gives away %s", route.Pattern, secret)
			}
		}
		if route.Audience == console.ForOperator {
			want(route, http.StatusUnauthorized)
			want(route, http.StatusUnauthorized, "Cookie", "token="+s.Console.Token)
			for _, link := range links {
				want(route, http.StatusUnauthorized, "Authorization", "Bearer "+link)
			}
			want(route, http.StatusForbidden, "Authorization", token, "Origin", "https://other.example")
		}
		if route.Audience != console.ForAnyone {
			want(route, http.StatusForbidden, "Authorization", token, "X-Forwarded-For", "192.0.2.1")
			want(route, http.StatusForbidden, "Authorization", token, "Host", "rebound.example")
		}
	}
	for _, pattern := range []string{"GET /healthz", "GET /board", "GET /invite", "GET /cgi-bin/codeword.pl"} {
		want(console.Route{Pattern: pattern}, http.StatusOK, "X-Forwarded-For", "192.0.2.1", "Host", "tunnel.example")
	}
	want(console.Route{Pattern: "POST /invite/accept"}, http.StatusForbidden, "Authorization", "Bearer "+links[0])
	if now := len(get[[]any](s, console.AdminLogRoute)); now != logged {
		t.Errorf("the walk did %d things", now-logged)
	}
}

func TestNoRouteFailsWhileNoGameRuns(t *testing.T) {
	s := serve(t)
	for _, route := range s.Console.Routes() {
		if status, body := s.visit(route, "Authorization", "Bearer "+s.Console.Token); status >= 500 || body == "null\n" {
			t.Errorf("%s: %d %s", route.Pattern, status, body)
		}
	}
}

func TestTheDocumentedRoutesAreTheServers(t *testing.T) {
	page, err := os.ReadFile("../../docs/hosting/api.md")
	check(t, err)
	documented := make(map[string]bool) // true once the server is seen to have it
	for _, match := range regexp.MustCompile("`((?:GET|PUT|POST|DELETE) /[^`?]*)").FindAllSubmatch(page, -1) {
		documented[string(match[1])] = false
	}
	anyGame := regexp.MustCompile(`/(` + strings.Join(games.Names(), "|") + `)\b`)
	for _, route := range serve(t, games.Names()...).Console.Routes() {
		pattern := strings.TrimSuffix(route.Pattern, "{$}")
		if _, found := documented[pattern]; !found {
			pattern = anyGame.ReplaceAllString(pattern, "/{game}")
		}
		if _, found := documented[pattern]; !found {
			t.Errorf("docs/hosting/api.md lacks `%s`", route.Pattern)
		}
		documented[pattern] = true
	}
	for pattern, served := range documented {
		if !served {
			t.Errorf("docs/hosting/api.md has `%s`, which the server lacks", pattern)
		}
	}
}
