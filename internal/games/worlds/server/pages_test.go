package server_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/worlds/server"
	"github.com/retrowire/retrowire/protocol/worlds"
)

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	web := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := web.Get(url)
	check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, string(text)
}

func wantPages(t *testing.T, base string, pages map[string]string) {
	t.Helper()
	for path, want := range pages {
		status, body := get(t, base+path)
		if status != http.StatusOK {
			body = http.StatusText(status)
		}
		if !strings.HasPrefix(body, want) || want == "" && body != "" {
			t.Errorf("%s gave %q, want %q", path, body, want)
		}
	}
}

func TestTheServerPointsAtItself(t *testing.T) {
	t.Parallel()
	s := serve(t)
	web := "http://" + s.Console.Address
	c := s.dial("Ann")
	equal(t, c.askServer(), values{
		1: "retrowire", 3: "24", 8: "1000000", 15: "1",
		24: web + "/3DCDup", 25: web + "/cgi-bin", 26: "127.0.0.1:25", 27: "127.0.0.1",
	})
	equal(t, c.askServer(15, 29), values{15: "1", 29: web + "/3DCDup"})
}

func TestAPublicURLMustFitTheFirstPacket(t *testing.T) {
	t.Parallel()
	longest := "https://games.example.org/" + strings.Repeat("x", 57)
	told := serve(t, "--public-url="+longest).dial("Ann").askServer()
	equal(t, told[worlds.PropertyIDScriptServer], longest+"/cgi-bin")
	equal(t, told[worlds.PropertyIDMailDomain], "127.0.0.1")

	_, err := start(t, t.TempDir(), "--public-url="+longest+"x")
	if err == nil || !strings.Contains(err.Error(), "shorter --public-url") {
		t.Errorf("got %v", err)
	}
}

func TestTheScripts(t *testing.T) {
	t.Parallel()
	wantPages(t, "http://"+serve(t).Console.Address, map[string]string{
		"/3DCDup/upgrades.lst":                   "",
		"/3DCDup/Town/upgrades.lst":              "Not Found",
		"/cgi-bin/register.pl?id=1":              "Your codeword is: welcome\n",
		"/cgi-bin/codeword.pl?id=1&codeword=abc": "1,0,welcome\n",
		"/cgi-bin/getavlist.pl?u=Ann&s=1":        "Not Found",
		"/cgi-bin/profile.pl?Ann":                "This server keeps no profiles.",
		"/cgi-bin/emailback.pl":                  "This server sends no mail.",
	})
	wantPages(t, "http://"+serve(t, "--open-registration=false").Console.Address, map[string]string{
		"/cgi-bin/register.pl?id=1":              "Registration is closed.",
		"/cgi-bin/codeword.pl?id=1&codeword=abc": "0\n",
	})
}

func TestTheOperatorsFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	folder := filepath.Join(dir, "files")
	check(t, os.MkdirAll(filepath.Join(folder, "Town"), 0o700))
	for _, name := range []string{"outside", "files/upgrades.lst", "files/Town/upgrades.lst", "files/Town/index.html",
		"files/.hidden"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	_ = os.Symlink(filepath.Join(dir, "outside"), filepath.Join(folder, "link")) // Windows may not allow it.

	wantPages(t, "http://"+serve(t, "--worlds-files="+folder).Console.Address+"/3DCDup/", map[string]string{
		"upgrades.lst":      "files/upgrades.lst",
		"Town/upgrades.lst": "files/Town/upgrades.lst",
		"Town/index.html":   "files/Town/index.html",
		"":                  "Not Found",
		"Town/":             "Not Found",
		".hidden":           "Not Found",
		"link":              "Not Found",
		"%2e%2e/outside":    "Not Found",
		"..%5coutside":      "Not Found",
	})
	var report strings.Builder
	options := server.DefaultOptions()
	options.Files = folder
	check(t, server.New(options).Check(t.Context(), &report))
	if !strings.Contains(report.String(), "download 3 files") || !strings.Contains(report.String(), `".hidden"`) {
		t.Errorf("the check reports:\n%s", report.String())
	}
	options.Files = filepath.Join(dir, "absent")
	if err := server.New(options).Check(t.Context(), &report); err == nil {
		t.Error("the check passed a folder that is absent")
	}
	_, err := start(t, t.TempDir(), "--worlds-files="+filepath.Join(dir, "absent"))
	if err == nil || !strings.Contains(err.Error(), "--worlds-files") {
		t.Errorf("got %v", err)
	}
}
