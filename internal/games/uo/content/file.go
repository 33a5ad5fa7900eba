package content

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/retrowire/retrowire/internal/files"
)

// mostMistakes bounds how many mistakes one error lists.
const mostMistakes = 30

// mistakes gathers what is wrong with the operator's files, so that one run shows it all.
type mistakes []error

func (m *mistakes) full() bool { return len(*m) > mostMistakes }

func (m *mistakes) add(err error) {
	switch {
	case len(*m) < mostMistakes:
		*m = append(*m, err)
	case !m.full():
		*m = append(*m, errors.New("and there are more mistakes"))
	}
}

// addAt records a mistake on the line of a file that holds an offset.
func (m *mistakes) addAt(path string, text []byte, offset int, cause string) {
	if !m.full() {
		m.add(fmt.Errorf("%s:%d: %s", path, 1+bytes.Count(text[:min(offset, len(text))], []byte("\n")), cause))
	}
}

// mostFileSize is some ten times the size of ModernUO's largest file of this kind.
const mostFileSize = 16 << 20

// readText returns a file's text as UTF-8, or records why it cannot.
func (m *mistakes) readText(path string) (text []byte, ok bool) {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		text, err = files.ReadText(f, mostFileSize)
	}
	if err != nil {
		m.add(fmt.Errorf("%s: %w", path, files.Cause(err)))
	}
	return text, err == nil
}

// A tableFile is a TOML file, with the places of its keys.
type tableFile struct {
	path     string
	text     []byte
	offsets  map[string]int  // of each key, by its path with dots
	faulty   map[string]bool // the paths at and above each mistake
	mistakes *mistakes
}

// parseTables returns the top of a TOML file, or records where its syntax is wrong.
func parseTables(path string, text []byte, m *mistakes) (top row, ok bool) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		mistake := files.TOMLSyntax(err, string(text))
		m.add(fmt.Errorf("%s:%d: %s", path, max(mistake.Line, 1), mistake.Cause))
		return row{}, false
	}
	f := &tableFile{path, text, make(map[string]int), make(map[string]bool), m}
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.Table, unstable.ArrayTable:
			table = f.locateKey(nil, expression)
		case unstable.KeyValue:
			f.locateKey(table, expression)
		default: // A comment has no key.
		}
	}
	return row{file: f, values: values, asked: make(map[string]bool)}, true
}

// locateKey records where a node's key stands, and those of an inline table that is its value.
func (f *tableFile) locateKey(parent []string, node *unstable.Node) (path []string) {
	path = slices.Clone(parent)
	for parts := node.Key(); parts.Next(); {
		path = append(path, string(parts.Node().Data))
		if _, seen := f.offsets[strings.Join(path, ".")]; !seen {
			f.offsets[strings.Join(path, ".")] = int(parts.Node().Raw.Offset)
		}
	}
	if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable && len(path) < mostDepth {
		for children := node.Value().Children(); children.Next(); {
			if child := children.Node(); child.Kind == unstable.KeyValue {
				f.locateKey(path, child)
			}
		}
	}
	return path
}

// mostDepth is the depth of the deepest key that means anything, such as items.Bow.weapon.speed.
const mostDepth = 4

func (f *tableFile) offset(path []string) int { return f.offsets[strings.Join(path, ".")] }

func (f *tableFile) mistake(path []string, cause string) {
	for i := range path {
		f.faulty[strings.Join(path[:i+1], ".")] = true
	}
	f.mistakes.addAt(f.path, f.text, f.offset(path), strings.Join(path, ".")+": "+cause)
}
