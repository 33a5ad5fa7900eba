// Package filter is the language that selects messages, on the command line and in
// the inspector. It has the syntax of expr-lang, and gives it a meaning that suits
// messages: names are checked against the schemas, a field may be missing or occur
// many times, and an enum equals both its name and its number.
package filter

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/retrowire/retrowire/internal/traffic"
)

// MaxLength is the size of the longest filter, in bytes.
const MaxLength = 16 << 10

// A Scope is the names that a filter may use. It is safe for concurrent use.
type Scope struct {
	Protocols []*traffic.Protocol
	// Reveal lets filters see secrets. Without it each is "***".
	Reveal bool
}

// A Filter selects messages. It is safe for concurrent use, and nil selects all.
type Filter struct {
	text     string
	compiled atomic.Pointer[compiled]
}

// compiled is a filter's test, and the schemas that it was made for.
type compiled struct {
	Scope
	test test
}

type test func(*traffic.Message) bool

func (s Scope) newFilter(text string, t test) *Filter {
	f := &Filter{text: text}
	f.compiled.Store(&compiled{s, t})
	return f
}

// Match reports whether the filter selects m.
func (f *Filter) Match(m *traffic.Message) bool { return f == nil || f.current().test(m) }

// current compiles the filter again if a schema has been reloaded. If that has lost one of the
// filter's names, the old test stays, and finds the name in no message.
func (f *Filter) current() *compiled {
	old := f.compiled.Load()
	if !slices.ContainsFunc(old.Protocols, func(p *traffic.Protocol) bool { return p.Latest() != p }) {
		return old
	}
	fresh := &compiled{old.Scope, old.test}
	fresh.Protocols = traffic.Latest(old.Protocols)
	if again, err := fresh.Compile(f.text); err == nil {
		fresh = again.compiled.Load()
	}
	f.compiled.Store(fresh)
	return fresh
}

// Compile checks a filter. A blank one is nil, and a failure is an [*Error].
func (s Scope) Compile(text string) (*Filter, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	c := compiler{Scope: s, text: text}
	root := c.parse()
	if c.err != nil {
		return nil, c.err
	}
	if test := c.condition(root); c.err == nil {
		return s.newFilter(text, test), nil
	}
	return nil, c.err
}

// An Error is a mistake in a filter.
type Error struct {
	Text     string
	From, To int // in runes
	Message  string
}

// Error returns the message, and below it the filter with the mistake underlined.
func (e *Error) Error() string {
	if e.Text == "" {
		return e.Message
	}
	line := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, e.Text)
	return fmt.Sprintf("%s\n  %s\n  %*s%s", e.Message, line, e.From, "", strings.Repeat("^", max(e.To-e.From, 1)))
}

// A compiler keeps its first error. What it returns after that is not to be run.
type compiler struct {
	Scope
	text string
	err  *Error
}

func (c *compiler) failf(at file.Location, format string, args ...any) {
	if c.err == nil {
		c.err = &Error{Text: c.text, From: at.From, To: at.To, Message: fmt.Sprintf(format, args...)}
	}
}

func (c *compiler) condition(n ast.Node) test {
	switch n := n.(type) {
	case *ast.BoolNode:
		return func(*traffic.Message) bool { return n.Value }
	case *ast.UnaryNode:
		// The parser makes "a not in b" a not around "a in b", and puts both at the same place.
		if inner, ok := n.Node.(*ast.BinaryNode); ok && isNot(n) && inner.Location() == n.Location() {
			return c.binary(inner, true)
		} else if isNot(n) {
			return not(c.condition(n.Node))
		}
	case *ast.BinaryNode:
		return c.binary(n, false)
	case *ast.IdentifierNode, *ast.MemberNode:
		return c.presence(n)
	}
	c.failf(n.Location(), `expected a condition, such as message == "Name" or x > 5`)
	return nil
}

func isNot(n *ast.UnaryNode) bool { return n.Operator == "not" || n.Operator == "!" }

func not(t test) test { return func(m *traffic.Message) bool { return !t(m) } }

// binary compiles an operator, which is negated if a "not" stands right before it.
func (c *compiler) binary(n *ast.BinaryNode, negated bool) test {
	switch n.Operator {
	case "and", "&&":
		left, right := c.condition(n.Left), c.condition(n.Right)
		return func(m *traffic.Message) bool { return left(m) && right(m) }
	case "or", "||":
		left, right := c.condition(n.Left), c.condition(n.Right)
		return func(m *traffic.Message) bool { return left(m) || right(m) }
	}
	// The parser reads "not a == b" as "(not a) == b", which nobody means.
	if left, ok := n.Left.(*ast.UnaryNode); ok && isNot(left) {
		inner := *n
		inner.Left = left.Node
		return not(c.binary(&inner, negated))
	}
	if !slices.Contains(operators, n.Operator) {
		c.failf(n.Location(), "%s is not a comparison; use one of %s", n.Operator, strings.Join(operators, " "))
		return nil
	}
	return c.comparison(n, negated)
}

// presence is a name by itself: a message, a field that is there, or a flag that is set.
func (c *compiler) presence(n ast.Node) test {
	if name, ok := n.(*ast.IdentifierNode); ok && c.isMessage(name.Value) {
		return c.kindOf(name.Value)
	}
	field := c.field(n)
	return func(m *traffic.Message) bool { return field.any(m, value.isSet) }
}
