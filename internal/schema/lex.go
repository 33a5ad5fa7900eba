package schema

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenNewline
	tokenComment
	tokenName
	tokenNumber // also a version, such as 7.0.9.0
	tokenString
	tokenSymbol
	tokenBad // reported already
)

type token struct {
	kind tokenKind
	text string
	pos  Pos
	line int
}

func (t token) is(text string) bool { return t.text == text && t.kind != tokenString }

// given tells a token from one that was left out.
func (t token) given() bool { return t.text != "" }

func (t token) describe() string {
	switch t.kind {
	case tokenEnd:
		return "the end of the file"
	case tokenNewline:
		return "the end of the line"
	case tokenString:
		return "a string"
	default:
		return fmt.Sprintf("%q", t.text)
	}
}

// NewSource returns a source with plain line ends, and no byte order mark.
func NewSource(name, text string) *Source {
	return &Source{Name: name,
		Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))}
}

// lex cuts a source into tokens, the last of which is a tokenEnd.
func lex(source *Source, ds *Diagnostics) []token {
	var tokens []token
	text, line := source.Text, 1
	if bad := strings.IndexFunc(text, func(r rune) bool { return r == 0 || r == '\ufeff' }); bad >= 0 ||
		!utf8.ValidString(text) {
		ds.Add(Pos{Source: source, Offset: max(bad, 0)}, "the file is not UTF-8 text", "save it as UTF-8")
		text = ""
	}
	for offset := 0; offset < len(text); {
		if text[offset] == ' ' || text[offset] == '\t' {
			offset++
			continue
		}
		kind, size := scan(text[offset:])
		t := token{kind, text[offset : offset+size], Pos{source, offset, size}, line}
		switch {
		case kind == tokenNewline:
			line++
		case kind == tokenBad && t.text[0] == '"':
			ds.Add(t.pos, "this string has no closing quote", `end it with " on the same line`)
		case kind == tokenBad:
			ds.Add(t.pos, fmt.Sprintf("unexpected character %+q", t.text), "remove it; a comment starts with //")
		}
		tokens = append(tokens, t)
		offset += size
	}
	return append(tokens,
		token{kind: tokenEnd, pos: Pos{Source: source, Offset: len(strings.TrimRight(text, "\n"))}, line: line})
}

func scan(text string) (kind tokenKind, size int) {
	switch first := text[0]; {
	case first == '\n':
		return tokenNewline, 1
	case strings.HasPrefix(text, "//"):
		comment, _, _ := strings.Cut(text, "\n")
		return tokenComment, len(comment)
	case first == '"':
		return scanString(text)
	case isDigit(first):
		for size < len(text) &&
			(isWordByte(text[size]) || text[size] == '.' && size+1 < len(text) && isDigit(text[size+1])) {
			size++
		}
		return tokenNumber, size
	case isWordByte(first) && first != '_':
		for size < len(text) && isWordByte(text[size]) {
			size++
		}
		return tokenName, size
	}
	for _, symbol := range [...]string{"..", "==", "!=", "<=", ">="} {
		if strings.HasPrefix(text, symbol) {
			return tokenSymbol, 2
		}
	}
	if strings.IndexByte("{}[]():;,.=<>+-*|", text[0]) >= 0 {
		return tokenSymbol, 1
	}
	_, size = utf8.DecodeRuneInString(text)
	return tokenBad, size
}

func scanString(text string) (kind tokenKind, size int) {
	for size = 1; size < len(text) && text[size] != '\n'; size++ {
		if text[size] == '"' {
			return tokenString, size + 1
		}
		if text[size] == '\\' && size+1 < len(text) && text[size+1] != '\n' {
			size++
		}
	}
	return tokenBad, size
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

func isWordByte(b byte) bool { return isDigit(b) || isUpper(b) || 'a' <= b && b <= 'z' || b == '_' }
