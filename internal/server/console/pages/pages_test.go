package pages

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func get(t *testing.T, path string, header http.Header) *httptest.ResponseRecorder {
	routes := http.NewServeMux()
	routes.Handle(AssetRoute, Assets())
	routes.Handle("GET /page", Page("sample", "<Title>"))
	request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header = header
	routes.ServeHTTP(answer, request)
	return answer
}

func TestPageNamesItsBundleUnderThePolicy(t *testing.T) {
	answer := get(t, "/page", nil)
	for _, want := range []string{`src="assets/sample.js"`, `href="assets/sample.css"`, "&lt;Title&gt;"} {
		if !strings.Contains(answer.Body.String(), want) {
			t.Errorf("no %s in\n%s", want, answer.Body)
		}
	}
	got := answer.Header().Get("Content-Security-Policy")
	if !strings.HasPrefix(got, "default-src 'none'") || strings.Contains(got, "unsafe") {
		t.Errorf("the policy is %q", got)
	}
}

func TestAssetsAreCompressedAndRevalidated(t *testing.T) {
	plain := get(t, "/assets/icon.svg", nil)
	unpacker, err := gzip.NewReader(get(t, "/assets/icon.svg", http.Header{"Accept-Encoding": {"gzip, br"}}).Body)
	if err != nil {
		t.Fatal(err)
	}
	unpacked, _ := io.ReadAll(unpacker)
	if string(unpacked) != plain.Body.String() || !strings.HasPrefix(string(unpacked), "<svg") {
		t.Errorf("got %q, and without compression %q", unpacked, plain.Body)
	}
	cached := http.Header{"If-None-Match": {plain.Header().Get("ETag")}}
	if got := get(t, "/assets/icon.svg", cached).Code; got != http.StatusNotModified {
		t.Errorf("a current copy got %d", got)
	}
	if got := get(t, "/assets/missing.js", nil).Code; got != http.StatusNotFound {
		t.Errorf("a missing file got %d", got)
	}
}
