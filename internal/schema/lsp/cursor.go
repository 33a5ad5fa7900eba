package lsp

import (
	"cmp"
	"regexp"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/retrowire/retrowire/internal/schema"
)

// A cursor is a place in the code of a document. It goes by the text before it, since the
// statement that is being typed has no syntax tree yet.
type cursor struct {
	*schema.Draft
	word      schema.Pos     // the word that it touches, which may be empty
	statement string         // what the word's statement has before it
	blocks    []string       // the statements that have opened the blocks around it, the outermost first
	within    *schema.Symbol // the latest declaration that is named before it, or nil
}

var commentOrString = regexp.MustCompile(`//.*|"(?:[^"\\\n]|\\.)*"?`)

// cursorAt returns nil within a comment or a string, and for a document that is not open.
func (s *Server) cursorAt(at protocol.TextDocumentPositionParams) *cursor {
	d := s.documents[pathOf(at.TextDocument.URI)]
	if d == nil || d.tooLarge() {
		return nil
	}
	text, offset := d.source.Text, newRuler().offset(d.source, at.Position)
	start := len(strings.TrimRightFunc(text[:offset], isWordRune))
	end := len(text) - len(strings.TrimLeftFunc(text[offset:], isWordRune))
	// A NUL marks the cursor. It goes with a comment or a string that is still open there.
	code, inCode := strings.CutSuffix(commentOrString.ReplaceAllString(text[:start]+"\x00", ""), "\x00")
	if !inCode {
		return nil
	}
	c := &cursor{Draft: d.draft, word: schema.Pos{Source: d.source, Offset: start, Len: end - start}}
	c.follow(code)
	for _, symbol := range c.Symbols {
		if symbol.Pos.Source == d.source && symbol.Pos.Offset <= start {
			c.within = symbol
		}
	}
	return c
}

func isWordRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func (c *cursor) follow(code string) {
	start := 0
	for i := range len(code) {
		switch code[i] {
		case '{':
			// With its strings taken out, the last line of a long example is blank.
			c.blocks = append(c.blocks, cmp.Or(strings.TrimSpace(code[start:i]), "example"))
		case '}':
			c.blocks = c.blocks[:max(len(c.blocks)-1, 0)]
		case '\n', ';':
		default:
			continue
		}
		start = i + 1
	}
	c.statement = strings.TrimLeft(code[start:], " \t")
}

func (c *cursor) text() string { return c.word.Source.Text[c.word.Offset:][:c.word.Len] }

func wordsOf(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return !isWordRune(r) })
}

// block returns the first word of the statement that has opened the innermost block, or "".
func (c *cursor) block() string {
	if len(c.blocks) == 0 {
		return ""
	}
	return append(wordsOf(c.blocks[len(c.blocks)-1]), "{")[0]
}

var beforeType = regexp.MustCompile(
	`^((tag\s+|(enum|flags|session)\s+|struct\s.*[(,]\s*)?\w+\s*:|type\s+\w+\s*=)\s*(optional\s+|\[[^\]]*\]\s*)*$`)

// atType reports whether a type belongs here.
func (c *cursor) atType() bool { return beforeType.MatchString(c.statement) }
