package files

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

// A TOMLMistake says what is wrong with a TOML text, and where. Its Line is 0 if the parser does not tell.
type TOMLMistake struct {
	Line, Column int
	LineText     string
	Cause        string
}

// TOMLSyntax explains an error of [toml.Unmarshal] about a text.
func TOMLSyntax(err error, text string) TOMLMistake {
	e := TOMLMistake{Cause: strings.TrimPrefix(err.Error(), "toml: ")}
	if strings.ContainsFunc(e.Cause, unicode.IsControl) { // The parser may have quoted a key unescaped.
		e.Cause = strconv.Quote(e.Cause)
	}
	syntax, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return e
	}
	e.Line, e.Column = syntax.Position()
	e.LineText = lineOf(text, e.Line)
	for _, r := range e.LineText { // The parser names a character by its first byte: a curly quote as 'â'.
		e.Cause = strings.Replace(e.Cause, fmt.Sprintf("%#U", string(r)[0]), fmt.Sprintf("%#U", r), 1)
	}
	return e
}

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			return line
		}
	}
	return ""
}
