package server

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/plural"
)

func openFolder(dir string) (*os.Root, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("--worlds-files: cannot open the folder %s: %w", dir, files.Cause(err))
	}
	return root, nil
}

// Check implements [host.Checker].
func (s *Server) Check(_ context.Context, report io.Writer) error {
	if err := s.options.check(); err != nil || s.options.Files == "" {
		return err
	}
	root, err := openFolder(s.options.Files)
	if err != nil {
		return err
	}
	defer root.Close()
	served := 0
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && !isHidden(name) {
			return nil
		}
		if file, _ := openServed(root, name); file != nil {
			served++
			return file.Close()
		}
		fmt.Fprintf(report, "Not served, since it is hidden, unreadable or not a file within the folder: %q\n", name)
		if entry != nil && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	fmt.Fprintf(report, "Anyone may download %s from %s.\n", plural.Of(served, "file"), s.options.Files)
	return err
}

// serveFile gives out plain files, and neither listings nor hidden ones.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	// The files share an origin with the operator's API, so a page among them must not run as a part of it.
	w.Header().Set("Content-Security-Policy", "sandbox")
	name := r.PathValue("file")
	switch file, changed := openServed(s.files, name); {
	case file != nil:
		defer file.Close()
		http.ServeContent(w, r, name, changed, file)
	case name == "upgrades.lst": // An empty list says that there are no upgrades.
		http.ServeContent(w, r, name, time.Time{}, strings.NewReader(""))
	default:
		http.NotFound(w, r)
	}
}

func isHidden(name string) bool { return name != "." && strings.Contains("/"+name, "/.") }

// openServed returns nil for what is not to be given out. The root may be nil.
func openServed(root *os.Root, name string) (file *os.File, changed time.Time) {
	if root == nil || isHidden(name) || strings.Contains(name, `\`) {
		return nil, changed
	}
	info, err := root.Stat(name) // This comes first, since to open a pipe would wait.
	if err != nil || !info.Mode().IsRegular() {
		return nil, changed
	}
	file, _ = root.Open(name)
	return file, info.ModTime()
}
