package filter

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/traffic"
)

var operators = []string{"==", "!=", "<", "<=", ">", ">=", "in", "contains", "startsWith", "endsWith", "matches"}

var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// comparison holds if it does for any of a field's values. A negated one, such as != or
// "not in", holds if the message has the field and none of its values passes.
func (c *compiler) comparison(n *ast.BinaryNode, negated bool) test {
	left, operator, right := n.Left, n.Operator, n.Right
	if _, isLiteral := literal(left); isLiteral && mirrored[operator] != "" {
		left, operator, right = right, mirrored[operator], left
	}
	field := c.field(left)
	if c.err != nil {
		return nil
	}
	if operator == "!=" {
		operator, negated = "==", true
	}
	passes := c.compare(field, operator, right, n)
	if !negated {
		return passes
	}
	return func(m *traffic.Message) bool { return field.any(m, anything) && !passes(m) }
}

func anything(value) bool { return true }

func (c *compiler) compare(field *Field, operator string, right ast.Node, whole ast.Node) test {
	var accepts func(value) bool
	if operator == "startsWith" && field.kinds&temporal != 0 {
		operator = "=="
	}
	switch _, isLiteral := literal(right); {
	case operator == "in":
		accepts = c.set(field, right)
	case mirrored[operator] == "":
		accepts = c.search(field, operator, right)
	case isLiteral:
		wanted := c.constant(field, right)
		accepts = func(v value) bool { return holds(v, operator, wanted) }
	default:
		other := c.operand(field, right)
		if c.err == nil && field.kinds&other.kinds == 0 {
			c.failf(whole.Location(), "%s is %v, and %s is %v", field.name, field.kinds, other.name, other.kinds)
		}
		return func(m *traffic.Message) bool {
			return other.any(m, func(b value) bool {
				return field.any(m, func(a value) bool { return holds(a, operator, b) })
			})
		}
	}
	return func(m *traffic.Message) bool { return field.any(m, accepts) }
}

// operand is the field on the right. A bare word that the left one can hold is taken
// for text, because a shell has often removed its quotes.
func (c *compiler) operand(left *Field, n ast.Node) *Field {
	word, isWord := n.(*ast.IdentifierNode)
	if isWord && slices.Contains(left.words, word.Value) {
		return &Field{kinds: left.kinds, any: func(_ *traffic.Message, accepts func(value) bool) bool {
			return accepts(text(word.Value))
		}}
	}
	other := c.field(n)
	if c.err != nil && isWord && left.kinds&textual != 0 {
		c.err.Message = "there is no field " + word.Value + "; " + schema.Suggest(word.Value, left.words, "put text in quotes")
	}
	return other
}

func holds(a value, operator string, b value) bool {
	order, comparable := a.compare(b)
	switch operator {
	case "<":
		return comparable && order < 0
	case "<=":
		return comparable && order <= 0
	case ">":
		return comparable && order > 0
	case ">=":
		return comparable && order >= 0
	}
	if a.moment != nil && b.moment != nil {
		return b.moment.covers(a.moment.Time)
	}
	return comparable && order == 0
}

// constant reads a literal, and refuses one that the field can never be.
func (c *compiler) constant(field *Field, n ast.Node) value {
	v, ok := literal(n)
	if word, isWord := n.(*ast.IdentifierNode); isWord && slices.Contains(field.words, word.Value) {
		v, ok = text(word.Value), true
	}
	switch unknown := field.unknownWord(v); {
	case !ok:
		c.failf(n.Location(), "expected a number, text in quotes, true or false")
	case field.kinds&temporal != 0:
		v.moment, ok = parseMoment(v.text)
		if !ok {
			c.failf(n.Location(), "%s", timeAdvice)
		}
	case unknown == "client" || unknown == "server":
		c.failf(n.Location(), "%s is never %q; the sender is: from == %q", field.name, unknown, unknown)
	case unknown != "":
		c.failf(n.Location(), "%s is never %q; %s", field.name, unknown,
			schema.Suggest(unknown, field.words, choices(field.words)))
	case v.kinds&field.kinds == 0:
		c.failf(n.Location(), "%s is %v, not %v", field.name, field.kinds, v.kinds)
	}
	return v
}

func choices(words []string) string {
	const shown = 8
	if len(words) > shown {
		return "it is one of " + strings.Join(words[:shown], ", ") + ", ..."
	}
	return "it is one of " + strings.Join(words, ", ")
}

func (c *compiler) set(field *Field, n ast.Node) func(value) bool {
	if span, ok := n.(*ast.BinaryNode); ok && span.Operator == ".." {
		low, high := c.constant(field, span.Left), c.constant(field, span.Right)
		return func(v value) bool { return holds(v, ">=", low) && holds(v, "<=", high) }
	}
	list, ok := n.(*ast.ArrayNode)
	if !ok {
		c.failf(n.Location(), "expected a list such as [1, 2], or a range such as 1..9")
		return nil
	}
	members := make([]value, len(list.Nodes))
	for i, item := range list.Nodes {
		members[i] = c.constant(field, item)
	}
	return func(v value) bool {
		return slices.ContainsFunc(members, func(member value) bool { return holds(v, "==", member) })
	}
}

func (c *compiler) search(field *Field, operator string, n ast.Node) func(value) bool {
	sought, ok := n.(*ast.StringNode)
	if !ok {
		c.failf(n.Location(), "expected text in quotes after %s", operator)
		return nil
	} else if field.kinds&textual == 0 {
		c.failf(n.Location(), "%s is %v, not text", field.name, field.kinds)
	}
	part := text(sought.Value).text
	found := map[string]func(text, part string) bool{
		"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix,
	}[operator]
	if operator == "matches" {
		pattern, err := compilePattern(strings.ReplaceAll(part, patternBackslash, `\`))
		if err != nil {
			c.failf(n.Location(), "%v", err)
		}
		found = func(text, _ string) bool { return pattern.MatchString(text) }
	}
	return func(v value) bool {
		if v.kinds&textual == 0 {
			return false
		}
		return found(v.text, part) || slices.ContainsFunc(v.asText(), func(text string) bool { return found(text, part) })
	}
}

// maxPatternSteps bounds the work that a regular expression does for each character.
const maxPatternSteps = 1000

func compilePattern(text string) (*regexp.Regexp, error) {
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	if steps := len(program.Inst); steps > maxPatternSteps {
		return nil, fmt.Errorf("this regular expression has %d steps, where the limit is %d; use smaller counts in { }",
			steps, maxPatternSteps)
	}
	return regexp.Compile(text)
}
