package console

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// listen returns a console that is not yet started.
func listen(t *testing.T, options Options) *Server {
	t.Helper()
	network := transport.NewNetwork()
	network.PublicURL, network.PublicAddress = "https://games.example/play", "home.example"
	s, err := Listen(t.Context(), network, options, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close(t.Context()) })
	return s
}

// ask hands the server a request with the token, as if from an address, and with no network.
func ask(t *testing.T, s *Server, path, from, header string) *httptest.ResponseRecorder {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://127.0.0.1:8420"+path, nil)
	request.RemoteAddr = from + ":1234"
	request.Header.Set("Authorization", "Bearer "+s.Token)
	if name, value, _ := strings.Cut(header, ": "); name == "Host" {
		request.Host = value
	} else if name != "" {
		request.Header.Set(name, value)
	}
	answer := httptest.NewRecorder()
	s.http.Handler.ServeHTTP(answer, request)
	return answer
}

func TestTheWayThatARequestCameCounts(t *testing.T) {
	const here, elsewhere = "127.0.0.1", "192.0.2.1"
	local, remote := listen(t, Options{}), listen(t, Options{Remote: true})
	for _, test := range []struct {
		from, header  string
		local, remote int
	}{
		{here, "", 200, 200},
		{"[::1]", "Host: [::1]:8420", 200, 200},
		{here, "Host: LocalHost:9000", 200, 200},
		{here, "Origin: http://127.0.0.1:8420", 200, 200},
		{here, "Sec-Fetch-Site: same-origin", 200, 200},

		{elsewhere, "", 403, 200},
		{elsewhere, "X-Forwarded-For: 127.0.0.1", 403, 200},
		{here, "X-Forwarded-For: 192.0.2.1", 403, 200},
		{here, "x-forwarded-proto: https", 403, 200},
		{here, "Forwarded: for=192.0.2.1", 403, 200},
		{here, "X-Real-IP: 192.0.2.1", 403, 200},
		{here, "CF-Connecting-IP: 192.0.2.1", 403, 200},
		{here, "Via: 1.1 proxy", 403, 200},
		{here, "Host: games.example", 403, 200},
		{here, "Host: home.example:8420", 403, 200},

		{here, "Host: rebound.example:8420", 403, 403},
		{here, "Host: 127.0.0.1.rebound.example", 403, 403},
		{here, "Host: ", 403, 403},
		{here, "Origin: https://other.example", 403, 403},
		{here, "Origin: http://127.0.0.1:8421", 403, 403},
		{here, "Origin: null", 403, 403},
		{here, "Sec-Fetch-Site: same-site", 403, 403},

		{here, "Authorization: Bearer ", 401, 401},
		{here, "Authorization: Basic " + local.Token, 401, 401},
	} {
		for s, want := range map[*Server]int{local: test.local, remote: test.remote} {
			if got := ask(t, s, "/api/pages", test.from, test.header); got.Code != want {
				t.Errorf("from %s with %q, remote %t: got %d %s, want %d",
					test.from, test.header, s.options.Remote, got.Code, got.Body, want)
			}
		}
		if got := ask(t, local, "/healthz", test.from, test.header); got.Code != http.StatusOK {
			t.Errorf("from %s with %q, /healthz gave %d", test.from, test.header, got.Code)
		}
	}
}

func TestABrowserThatIsTurnedAwayIsToldWhatToAskFor(t *testing.T) {
	s := listen(t, Options{})
	for accept, want := range map[string]string{"text/html,*/*": "This is a retrowire server. To play, ask", "*/*": "{"} {
		answer := ask(t, s, "/api/pages", "192.0.2.1", "Accept: "+accept)
		if answer.Code != http.StatusForbidden || !strings.HasPrefix(answer.Body.String(), want) {
			t.Errorf("a request for %s got %d %s", accept, answer.Code, answer.Body)
		}
	}
}

func TestAFloodOfRequestsIsRefusedToItsAddressAlone(t *testing.T) {
	s := listen(t, Options{Remote: true})
	s.network.WebRate = 2
	synctest.Test(t, func(t *testing.T) {
		const guess = "Authorization: Bearer guess"
		expect := func(times int, path, from, header string, want int) {
			t.Helper()
			for i := range times {
				if got := ask(t, s, path, from, header); got.Code != want {
					t.Fatalf("request %d for %s from %s: got %d %s, want %d", i+1, path, from, got.Code, got.Body, want)
				}
			}
		}
		expect(20, "/api/pages", "192.0.2.1", guess, 401)
		began := time.Now()
		got := ask(t, s, "/healthz", "192.0.2.1", guess)
		retry, took := got.Header().Get("Retry-After"), time.Since(began)
		if got.Code != 429 || retry != "10" || took != time.Second {
			t.Errorf("got %d after %v, with Retry-After %q", got.Code, took, retry)
		}
		expect(50, "/api/pages", "192.0.2.1", "", 200)
		expect(50, "/healthz", "127.0.0.1", guess, 200)
		expect(20, "/healthz", "[2001:db8::1]", guess, 200)
		expect(1, "/healthz", "[2001:db8::2]", guess, 429)

		time.Sleep(10 * time.Second)
		expect(20, "/healthz", "192.0.2.1", guess, 200)
	})
}

func TestHeadersHaveALimit(t *testing.T) {
	for limit, want := range map[int]int{16 << 10: http.StatusRequestHeaderFieldsTooLarge, 32 << 10: http.StatusUnauthorized} {
		s := listen(t, Options{})
		s.network.WebHeader = limit
		s.Start()
		err := Access{s.Address, strings.Repeat("x", 24<<10)}.Call(t.Context(), http.MethodGet, "/api/pages", nil, nil)
		if refusal, ok := errors.AsType[*httpapi.Error](err); !ok || refusal.Status != want {
			t.Errorf("with a limit of %d: got %v, want %d", limit, err, want)
		}
	}
}

func TestAFailingCheckIsNamedButNotExplained(t *testing.T) {
	s := listen(t, Options{})
	var failure error
	s.AddCheck("storage", func(context.Context) error { return failure })
	for _, want := range []int{http.StatusOK, http.StatusServiceUnavailable} {
		got := ask(t, s, "/healthz", "192.0.2.1", "")
		text := got.Body.String()
		if got.Code != want || strings.Contains(text, "storage") != (failure != nil) || strings.Contains(text, "/home") {
			t.Errorf("with %v: got %d %s", failure, got.Code, text)
		}
		failure = errors.New("/home/ann is full")
	}
}
