// Package pages serves the browser's side of retrowire, which web/ builds into
// dist. The bundle is committed, so that building needs Go alone.
package pages

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"html"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// AssetRoute is the pattern under which [Assets] must be served.
const AssetRoute = "GET /assets/{name}"

// policy lets a page load its own files and talk to its own server, and no more.
// Trusted types take away every way of turning text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// shell has relative addresses, since a proxy may put the server under a path.
const shell = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%[2]s</title>
<link rel="icon" href="assets/icon.svg">
<link rel="stylesheet" href="assets/%[1]s.css">
<script type="module" src="assets/%[1]s.js"></script>
<body><noscript>This page needs JavaScript.</noscript></body>
</html>
`

//go:embed dist
var dist embed.FS

// mediaTypes is not left to package mime, which on Windows believes the registry.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Page serves the page whose code starts at web/src/NAME/main.tsx. Its route
// must be at the top level, as /board is.
func Page(name, title string) http.Handler {
	return newFile(name+".html", fmt.Appendf(nil, shell, name, html.EscapeString(title)))
}

// Assets serves the scripts and styles of all pages. They hold no secret.
func Assets() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f := assets()[r.PathValue("name")]; f != nil {
			f.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	})
}

var assets = sync.OnceValue(func() map[string]*file {
	files := make(map[string]*file)
	entries, _ := dist.ReadDir("dist") // What is embedded can be read.
	for _, entry := range entries {
		plain, _ := dist.ReadFile("dist/" + entry.Name())
		files[entry.Name()] = newFile(entry.Name(), plain)
	}
	return files
})

type file struct {
	mediaType, tag string
	plain          []byte
	gzipped        func() []byte
}

func newFile(name string, plain []byte) *file {
	sum := sha256.Sum256(plain)
	return &file{
		mediaType: mediaTypes[path.Ext(name)],
		tag:       fmt.Sprintf(`W/"%x"`, sum[:12]),
		plain:     plain,
		gzipped: sync.OnceValue(func() []byte {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(plain) // A Buffer does not fail.
			_ = w.Close()
			return packed.Bytes()
		}),
	}
}

func (f *file) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Type", f.mediaType)
	header.Set("Content-Security-Policy", policy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache") // An upgrade shows at the next load.
	header.Set("ETag", f.tag)
	header.Set("Vary", "Accept-Encoding")
	body := f.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		body = f.gzipped()
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
