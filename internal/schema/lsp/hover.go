package lsp

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/words"
)

func (s *Server) hover(_ *glsp.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	c := s.cursorAt(params.TextDocumentPositionParams)
	if c == nil {
		return nil, nil
	}
	text := c.describe()
	if text == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: markdown(text), Range: new(newRuler().rangeOf(c.word))}, nil
}

func markdown(text string) protocol.MarkupContent {
	return protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

// markup matches what would make a link, an image or a tag of a schema's comment.
var markup = regexp.MustCompile("[\\\\`*<\\[]")

func (c *cursor) describe() string {
	if symbol := c.resolve(); symbol != nil {
		parts := []string{fenced("wire", sourceLine(symbol.Pos)), markup.ReplaceAllString(symbol.Doc, `\$0`)}
		parts = append(parts, c.measure(symbol)...)
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
	}
	return words.Describe(c.text())
}

func fenced(language, text string) string { return "```" + language + "\n" + text + "\n```" }

// sourceLine returns the code on the line of a name.
func sourceLine(p schema.Pos) string {
	text := p.Source.Text
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:p.Offset], '\n')+1:], "\n")
	line = commentOrString.ReplaceAllStringFunc(line, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return ""
	})
	return strings.TrimLeft(strings.TrimRight(strings.Join(strings.Fields(line), " "), " {"), "`")
}

// measure gives the offsets and sizes of a layout, or of a field in the layout around the cursor.
// They are known only while the schema has no mistake.
func (c *cursor) measure(symbol *schema.Symbol) (paragraphs []string) {
	if symbol.Kind != "field" {
		for _, l := range layoutsOf(c.Protocol, symbol.Pos) {
			paragraphs = append(paragraphs, l.summary(), fenced("text", l.table()))
		}
		return paragraphs
	}
	owns := func(s *schema.Symbol) bool { return slices.Contains(s.Members, symbol) }
	owner := c.Symbols[slices.IndexFunc(c.Symbols, owns)]
	for _, around := range []*schema.Symbol{c.within, owner} {
		if around == nil || len(paragraphs) > 0 {
			continue
		}
		for _, l := range layoutsOf(c.Protocol, around.Pos) {
			if i := slices.IndexFunc(l.rows, func(r row) bool { return r.pos == symbol.Pos }); i >= 0 {
				paragraphs = append(paragraphs, fmt.Sprintf("In %s%s: %s.", around.Name, l.sender, l.rows[i].place()))
			}
		}
	}
	return paragraphs
}
