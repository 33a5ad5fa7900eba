package console

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/server/httpapi"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type greeting struct {
	Name string `json:"name"`
}

func serveGreetings(t *testing.T) *Server {
	t.Helper()
	s := listen(t, Options{})
	s.Operator.Handle("POST /api/greet", httpapi.Action(func(r *http.Request) (any, error) {
		var g greeting
		if err := httpapi.ReadJSON(r, &g); err != nil {
			return nil, err
		}
		if g.Name == "" {
			return nil, errors.New("the disk is full")
		}
		return greeting{"hello " + g.Name}, nil
	}))
	s.Start()
	return s
}

func TestCallCarriesARequestAndItsResult(t *testing.T) {
	var got greeting
	err := serveGreetings(t).Call(t.Context(), http.MethodPost, "/api/greet", greeting{"Link"}, &got)
	if err != nil || got.Name != "hello Link" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	s := serveGreetings(t)
	for _, test := range []struct {
		token, path, body string
		status            int
		want              string
	}{
		{"", "/api/greet", `{"name":"Link"}`, 401, "send the token"},
		{s.Token[1:], "/api/greet", `{"name":"Link"}`, 401, "send the token"},
		{"", "/api/missing", "", 401, "send the token"},
		{s.Token, "/api/missing", "", 404, "same version"},
		{s.Token, "/api/greet", `{"nmae":"Link"}`, 400, "nmae"},
		{s.Token, "/api/greet", `{"name":"` + strings.Repeat("x", 64<<10) + `"}`, 400, "too large"},
		{s.Token, "/api/greet", `{}`, 500, "the disk is full"},
	} {
		err := Access{s.Address, test.token}.Call(t.Context(), http.MethodPost, test.path,
			strings.NewReader(test.body), new(greeting))
		refusal, ok := errors.AsType[*httpapi.Error](err)
		if !ok || refusal.Status != test.status || !strings.Contains(refusal.Message, test.want) {
			t.Errorf("%s %.20s: got %v, want %d and %q", test.path, test.body, err, test.status, test.want)
		}
	}
}
