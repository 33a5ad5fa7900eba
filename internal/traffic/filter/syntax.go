package filter

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"
)

func (c *compiler) parse() ast.Node {
	if len(c.text) > MaxLength {
		c.err = &Error{Message: fmt.Sprintf("it is longer than the limit of %d KiB", MaxLength>>10)}
		return nil
	}
	text := protectPatterns(c.text)
	tree, err := parser.Parse(text)
	if syntax, failed := errors.AsType[*file.Error](err); failed {
		c.failf(syntax.Location, "%s", explain(text, syntax.Message))
		return nil
	}
	return tree.Node
}

var (
	// quoted is text in any of the three kinds of quotes, with any "matches" before it.
	quoted = regexp.MustCompile(`(matches\s*)?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`)")
	escape = regexp.MustCompile(`\\.`)
)

// patternBackslash stands for a backslash that is meant for the regular expression, and
// that the parser must not see. Being one character too, it moves no error's place.
const patternBackslash = "\uf8ff"

// protectPatterns lets a regular expression be written "\d" as well as "\\d".
func protectPatterns(filter string) string {
	return quoted.ReplaceAllStringFunc(filter, func(text string) string {
		if !strings.HasPrefix(text, "matches") || strings.HasSuffix(text, "`") {
			return text
		}
		return escape.ReplaceAllStringFunc(text, func(escaped string) string {
			if strings.ContainsAny(escaped[1:], `\"'uU`) {
				return escaped
			}
			return patternBackslash + escaped[1:]
		})
	})
}

// explain names the commonest slips, from the text itself. For any other it returns
// what the parser has said.
func explain(text, parserMessage string) string {
	tokens, err := lexer.Lex(file.NewSource(text))
	switch {
	case err == nil:
	case strings.ContainsAny(quoted.ReplaceAllString(text, ""), "\"'`"):
		return "a quote is not closed"
	case strings.Contains(text, `\`):
		return `a backslash starts an escape such as \n; for a backslash itself, write \\ within quotes`
	default:
		return parserMessage
	}
	openBrackets, endsInOperator := 0, false
	for _, token := range tokens {
		switch {
		case token.Kind == lexer.EOF:
			continue
		case token.Is(lexer.Operator, "="):
			return "compare with ==, not ="
		case token.Kind == lexer.Number && overflows(token.Value):
			return "put a number as large as this in quotes"
		case token.Is(lexer.Bracket, "(", "["):
			openBrackets++
		case token.Is(lexer.Bracket, ")", "]"):
			openBrackets--
		}
		endsInOperator = token.Kind == lexer.Operator
	}
	if openBrackets > 0 || endsInOperator {
		return "it ends too soon"
	}
	return parserMessage
}

func overflows(number string) bool {
	_, err := strconv.ParseInt(number, 0, 64)
	return errors.Is(err, strconv.ErrRange)
}
