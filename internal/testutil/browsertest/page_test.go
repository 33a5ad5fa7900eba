package browsertest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestPagesTakeInputAndShareNoStorage(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><input>
			<button onclick="localStorage.kept = document.querySelector('input').value">Keep</button>`)
	}))
	t.Cleanup(server.Close)
	first := Open(t, server.URL)
	first.Click("input")
	first.Type("typed")
	first.Press("Keep")
	first.Wait("localStorage.kept === %s", "typed")
	if got := Eval[int](Open(t, server.URL), "localStorage.length"); got != 0 {
		t.Errorf("a second page has %d stored values", got)
	}
}
