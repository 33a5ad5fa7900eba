package filter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// Cut is [strings.Cut] that passes over text in quotes. It trims the parts.
func Cut(rule, separator string) (before, after string, found bool) {
	blanked := quoted.ReplaceAllStringFunc(rule, func(text string) string { return strings.Repeat(" ", len(text)) })
	at := strings.Index(blanked, separator)
	if at < 0 {
		return rule, "", false
	}
	return strings.TrimSpace(rule[:at]), strings.TrimSpace(rule[at+len(separator):]), true
}

// An Assignment gives a field a new value in the messages that a filter selects. It is safe
// for concurrent use.
type Assignment struct {
	filter *Filter
	name   string
	only   string // the message that the field's name starts with, if any
	path   []step
	value  expression
}

// Assignment checks that the field can be in a message that the filter selects and, if the
// expression is a constant, that the field can hold it. A failure is an [*Error].
func (s Scope) Assignment(filter, field, expression string) (*Assignment, error) {
	selects, target, gives := compiler{Scope: s, text: filter}, compiler{Scope: s, text: field}, compiler{Scope: s, text: expression}
	condition, name, source := selects.parse(), target.parse(), gives.parse()
	if err := cmp.Or(selects.err, target.err, gives.err); err != nil {
		return nil, err
	}
	a := &Assignment{filter: s.newFilter(filter, selects.condition(condition)), name: field}
	if selects.err != nil {
		return nil, selects.err
	}
	members := target.assignable(a, name, selects.onlyMessages(condition))
	if target.err != nil {
		return nil, target.err
	}
	a.value = gives.expression(source, resolved{members: members}.field(field))
	selects.refuseIndexes(condition, a.path)
	gives.refuseIndexes(source, a.path)
	if gives.err == nil && ast.Find(source, gives.namesField(members)) == nil {
		gives.checkConstant(a, source, members)
	}
	if err := cmp.Or(selects.err, gives.err); err != nil {
		return nil, err
	}
	return a, nil
}

// onlyMessages returns the only messages that a condition can select, or nil if it does not say.
func (c *compiler) onlyMessages(n ast.Node) []string {
	switch n := n.(type) {
	case *ast.IdentifierNode, *ast.MemberNode:
		if first := c.path(n)[0].name; c.isMessage(first) {
			return []string{first}
		}
	case *ast.BinaryNode:
		switch {
		case n.Operator == "==" && n.Left.String() == "message":
			if name := strings.Trim(n.Right.String(), `"`); c.isMessage(name) && !c.isCarrier(name) {
				return []string{name}
			}
		case n.Operator == "and" || n.Operator == "&&":
			if left := c.onlyMessages(n.Left); left != nil {
				return left
			}
			return c.onlyMessages(n.Right)
		case n.Operator == "or" || n.Operator == "||":
			if left, right := c.onlyMessages(n.Left), c.onlyMessages(n.Right); left != nil && right != nil {
				return append(left, right...)
			}
		}
	}
	return nil
}

func (s Scope) isCarrier(message string) bool {
	return slices.ContainsFunc(s.topMembers(message), func(m member) bool { return carries(m.of, map[*schema.Struct]bool{}) })
}

// assignable gives a its path, and returns the fields that this names in the given messages.
func (c *compiler) assignable(a *Assignment, n ast.Node, messages []string) (members []member) {
	a.only, a.path = c.qualifier(c.path(n))
	if c.err != nil {
		return nil
	}
	if a.only != "" || messages == nil || slices.ContainsFunc(messages, c.isCarrier) {
		messages = []string{a.only}
	}
	var found resolved
	for _, message := range messages {
		found = c.resolve(message, a.path)
		if found.failedAt == len(a.path) {
			members = append(members, found.members...)
		}
	}
	switch {
	case members == nil:
		c.unknownStep(found, messages[len(messages)-1], a.path, nil)
	case !slices.ContainsFunc(members, func(m member) bool { return !m.computed }):
		c.failf(n.Location(), "%s is worked out from other fields; change those", a.name)
	case !slices.ContainsFunc(members, func(m member) bool { return kindsOf(m.of) != compound }):
		c.failf(n.Location(), "%s is a group of fields; name one of them", a.name)
	}
	return members
}

// refuseIndexes keeps a rule that changes a list item by item from naming one of those items,
// since it sees only the item that it is changing.
func (c *compiler) refuseIndexes(root ast.Node, target []step) {
	if c.err != nil {
		return
	}
	indexed := ast.Find(root, func(n ast.Node) bool {
		item, isMember := n.(*ast.MemberNode)
		if !isMember {
			return false
		}
		path := c.path(item)
		last := len(path) - 1
		if last < 1 || path[last].name != "" {
			return false
		}
		i := slices.IndexFunc(target, func(s step) bool { return s.name == path[last-1].name })
		return i >= 0 && (i == len(target)-1 || target[i+1].name != "")
	})
	if indexed != nil {
		c.failf(indexed.Location(), "a rule that changes every item of a list cannot name one of them by its index")
	}
}

// namesField returns a test for the nodes whose value depends on the message.
func (*compiler) namesField(members []member) func(ast.Node) bool {
	words := resolved{members: members}.field("").words
	return func(n ast.Node) bool {
		name, isName := n.(*ast.IdentifierNode)
		return isName && !slices.Contains(words, name.Value)
	}
}

func (c *compiler) checkConstant(a *Assignment, n ast.Node, members []member) {
	v, err := a.value(nil)
	if err != nil {
		c.failf(n.Location(), "%v", err)
		return
	}
	for _, m := range members {
		_, err = v.forType(schema.Innermost(m.of), false)
		if err == nil {
			return
		}
	}
	c.failf(n.Location(), "%s cannot hold this: %v", a.name, err)
}

// forType returns the value as a line of JSON gives it for a field of the type. If round is set,
// a number with a fraction is rounded towards zero where the type is an integer.
func (v value) forType(t schema.Type, round bool) (any, error) {
	wanted := kindsOf(t)
	if wanted == numeric {
		wanted |= textual // JSON has large numbers in quotes.
	}
	if v.kinds&wanted == 0 {
		return nil, fmt.Errorf("it is %v, not %v", kindsOf(t), v.kinds)
	}
	spelled := v.text
	if v.kinds&wanted&numeric != 0 {
		switch _, isFloat := t.(*schema.Float); {
		case isFloat || v.integer:
		case math.Abs(v.float) >= 1<<64:
			return nil, fmt.Errorf("%g takes more than 64 bits", v.float)
		case round:
			v.float = math.Trunc(v.float)
		}
		spelled = v.digits()
	}
	var err error
	switch t := t.(type) {
	case *schema.Int, *schema.Named:
		_, err = schema.IntOf(t).Parse(spelled)
	case *schema.Enum:
		_, err = t.Parse(spelled)
	case *schema.Float:
		if _, failure := strconv.ParseFloat(spelled, t.Bits); failure != nil {
			err = fmt.Errorf("%q is not a number that fits in %d bits", spelled, t.Bits)
		}
	case *schema.Extern:
		if v.kinds == numeric { // An extern may hold text too, so digits in quotes would stay text.
			return json.Number(spelled), nil
		}
	case *schema.Text: // A character takes at least one unit. The encoder finds what else does not fit.
		if count := utf8.RuneCountInString(spelled); t.Kind == schema.FixedCount && count > t.Longest(t.N) {
			err = fmt.Errorf("it has room for %d characters, not %d", t.Longest(t.N), count)
		}
	case *schema.IPv4:
		if address, _ := netip.ParseAddr(spelled); !address.Is4() {
			err = errors.New("expected an address such as 192.0.2.1")
		}
	default:
	}
	if v.kinds == logical {
		return v.isSet(), err
	}
	return spelled, err
}

// Field returns the name of the field that is assigned.
func (a *Assignment) Field() string { return a.name }

// Selects reports whether the assignment's filter selects m.
func (a *Assignment) Selects(m *traffic.Message) bool { return a.filter.Match(m) }

// Apply changes the tree of a selected message, which must be loaded into a [traffic.Scratch],
// and reports whether it has assigned anything. All the values are worked out before the first
// is assigned.
//
// Where the field is in each item of a list, or in several carried messages, the filter and the
// expression see one of them at a time.
func (a *Assignment) Apply(m *traffic.Message) (assigned bool, err error) {
	values, found := map[*dynamic.Node]any{}, false
	eachMessage(m.Tree().Root, func(message *dynamic.Node) {
		if a.only != "" && message.Value != a.only {
			return
		}
		eachBelow(message, a.path, func(n *dynamic.Node) {
			found = true
			if err == nil && a.filter.Match(m) {
				values[n], err = a.valueFor(n, m)
			}
		})
	})
	if !found {
		return false, errors.New("the message has no such field")
	} else if err != nil {
		return false, err
	}
	for n, v := range values {
		n.Kind, n.Value = dynamic.Leaf, v
	}
	return len(values) > 0, nil
}

func (a *Assignment) valueFor(n *dynamic.Node, m *traffic.Message) (any, error) {
	if n.Computed {
		return nil, errors.New("it is worked out from other fields")
	}
	v, err := a.value(m)
	if err != nil {
		return nil, err
	}
	assigned, err := v.forType(schema.Innermost(n.Type), true)
	if err != nil && n.Secret { // The cause would quote the value.
		err = errors.New("it cannot hold the new value")
	}
	return assigned, err
}
