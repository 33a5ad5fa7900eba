package lsp

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/retrowire/retrowire/internal/schema"
)

// pathOf returns the path of a file's address. Any other address, as of a text that has never
// been saved, serves as its own name.
func pathOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	path := u.Path
	if u.Host != "" && u.Host != "localhost" {
		path = "//" + u.Host + path
	} else if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		path = drive
	}
	return filepath.Clean(path)
}

// uriOf returns the address of a source. For an open one it is spelt as the editor spells it.
func (s *Server) uriOf(source *schema.Source) string {
	if d := s.documents[source.Name]; d != nil {
		return d.uri
	}
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(source.Name), "/")}
	return u.String()
}

// A ruler converts between offsets in bytes and the protocol's positions, which count lines and
// units of UTF-16. It keeps where the lines of each source start.
type ruler map[*schema.Source][]int

func newRuler() ruler { return ruler{} }

func (r ruler) lines(source *schema.Source) []int {
	if r[source] == nil {
		starts := []int{0}
		for i := range len(source.Text) {
			if source.Text[i] == '\n' {
				starts = append(starts, i+1)
			}
		}
		r[source] = starts
	}
	return r[source]
}

func (r ruler) rangeOf(p schema.Pos) protocol.Range {
	return protocol.Range{Start: r.position(p.Source, p.Offset), End: r.position(p.Source, p.Offset+p.Len)}
}

func (r ruler) position(source *schema.Source, offset int) protocol.Position {
	offset = min(offset, len(source.Text))
	starts := r.lines(source)
	after, _ := slices.BinarySearch(starts, offset+1)
	p := protocol.Position{Line: uint32(after - 1)}
	for _, c := range source.Text[starts[after-1]:offset] {
		p.Character += uint32(utf16.RuneLen(c))
	}
	return p
}

// offset takes a position beyond its line, or beyond the text, for the end of that.
func (r ruler) offset(source *schema.Source, p protocol.Position) int {
	starts := r.lines(source)
	if uint64(p.Line) >= uint64(len(starts)) {
		return len(source.Text)
	}
	start, units := starts[p.Line], uint32(0)
	for i, c := range source.Text[start:] {
		if c == '\n' || units >= p.Character {
			return start + i
		}
		units += uint32(utf16.RuneLen(c))
	}
	return len(source.Text)
}
