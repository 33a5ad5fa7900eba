// Package rule changes messages. A [Set], a [Drop] and a [Hook] each take a decoded message,
// and say which bytes are to be sent in its place.
package rule

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
)

// errNoFilter keeps an empty variable in a script from selecting every message.
var errNoFilter = errors.New("the filter is empty; to select every message, write true")

// ParseFilter compiles the filter of a rule, which may not be blank.
func ParseFilter(scope filter.Scope, text string) (*filter.Filter, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errNoFilter
	}
	return scope.Compile(text)
}

// A Set gives a field a new value. It is safe for concurrent use.
type Set struct{ assignment *filter.Assignment }

// ParseSet reads "FILTER => FIELD = EXPRESSION".
func ParseSet(scope filter.Scope, text string) (*Set, error) {
	selects, action, _ := filter.Cut(text, "=>")
	field, expression, _ := filter.Cut(action, "=")
	switch {
	case field == "" || strings.ContainsAny(field, "+-*/") || expression == "" || expression[0] == '=':
		return nil, errors.New(`write it as FILTER => FIELD = EXPRESSION, such as 'Say => text = text + "!"'`)
	case selects == "":
		return nil, errNoFilter
	case hasAssignment(expression):
		return nil, errors.New("a rule sets one field; give another rule for the next")
	}
	assignment, err := scope.Assignment(selects, field, expression)
	if err != nil {
		return nil, err
	}
	return &Set{assignment}, nil
}

// hasAssignment reports whether an expression goes on as in "1, y = 2".
func hasAssignment(expression string) bool {
	_, rest, _ := filter.Cut(strings.ReplaceAll(expression, ";", ","), ",")
	return assignmentStart.MatchString(rest)
}

var assignmentStart = regexp.MustCompile(`^[\w.\[\]]+ *=[^=]`)

// Field returns the name of the field that the rule sets. The rest of its text may hold a password.
func (s *Set) Field() string { return s.assignment.Field() }

// Selects reports whether the rule's filter selects m.
func (s *Set) Selects(m *traffic.Message) bool { return s.assignment.Selects(m) }

// Apply returns the new bytes of m, with its lengths and checksums worked out again. They are nil
// if the rule leaves m as it is, and on an error. It does not change m.
func (s *Set) Apply(m *traffic.Message) ([]byte, error) {
	if !s.Selects(m) {
		return nil, nil
	}
	return Rewrite(m, s.assignment.Apply)
}

// A Drop keeps messages from being sent on. It is safe for concurrent use.
type Drop struct{ filter *filter.Filter }

// ParseDrop reads a filter.
func ParseDrop(scope filter.Scope, text string) (*Drop, error) {
	f, err := ParseFilter(scope, text)
	if err != nil {
		return nil, err
	}
	return &Drop{f}, nil
}

// Apply reports whether the rule selects m. If that is only for the sake of some of the messages
// that m carries, rest is m without them.
func (d *Drop) Apply(m *traffic.Message) (selected bool, rest []byte) {
	if !d.filter.Match(m) {
		return false, nil
	}
	// A message that cannot be rewritten is dropped whole.
	rest, _ = Rewrite(m, func(m *traffic.Message) (bool, error) { return d.filter.RemoveCarried(m), nil })
	return true, rest
}

// A Delay makes messages late.
type Delay struct {
	Filter   *filter.Filter
	Duration time.Duration
}

// ParseDelay reads "FILTER => DURATION".
func ParseDelay(scope filter.Scope, text string) (*Delay, error) {
	selects, span, _ := filter.Cut(text, "=>")
	duration, err := time.ParseDuration(strings.ReplaceAll(span, " ", ""))
	if err != nil || duration < 0 {
		return nil, errors.New("write it as FILTER => DURATION, with a unit, such as 'Say => 250ms' or 'Say => 2s'")
	}
	f, err := ParseFilter(scope, selects)
	if err != nil {
		return nil, err
	}
	return &Delay{f, duration}, nil
}

var scratches = sync.Pool{New: func() any { return new(traffic.Scratch) }}

// Rewrite has edit change a copy of m's tree, and returns the bytes of that. They are nil if
// nothing has changed.
func Rewrite(m *traffic.Message, edit func(*traffic.Message) (edited bool, err error)) ([]byte, error) {
	scratch := scratches.Get().(*traffic.Scratch)
	defer scratches.Put(scratch)
	m = scratch.Load(m)
	if err := m.Tree().Err; err != nil {
		return nil, fmt.Errorf("the message does not decode: %w", err)
	}
	if edited, err := edit(m); !edited {
		return nil, err
	}
	line, err := m.Tree().Line()
	if err != nil {
		return nil, err
	}
	data, err := m.Connection.Protocol.Codec.Encode(line)
	if err != nil || bytes.Equal(data, m.Bytes) {
		return nil, err
	}
	return data, nil
}
