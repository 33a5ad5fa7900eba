package filter

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// An expression works out the value that an [Assignment] gives to a field.
type expression func(*traffic.Message) (value, error)

func fixed(v value) expression { return func(*traffic.Message) (value, error) { return v, nil } }

// expression compiles n, in which a bare word may be one of the target's words.
func (c *compiler) expression(n ast.Node, target *Field) expression {
	switch n := n.(type) {
	case *ast.StringNode:
		return fixed(value{kinds: textual, text: n.Value})
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		v, _ := literal(n)
		return fixed(v)
	case *ast.IdentifierNode:
		if slices.Contains(target.words, n.Value) {
			return fixed(text(n.Value))
		}
		return c.read(n, target)
	case *ast.MemberNode:
		return c.read(n, target)
	case *ast.ConditionalNode:
		holds, yes, no := c.condition(n.Cond), c.expression(n.Exp1, target), c.expression(n.Exp2, target)
		return func(m *traffic.Message) (value, error) {
			if holds(m) {
				return yes(m)
			}
			return no(m)
		}
	case *ast.BuiltinNode:
		return c.call(n, n.Name, n.Arguments, target)
	case *ast.CallNode:
		return c.call(n, n.Callee.String(), n.Arguments, target)
	case *ast.UnaryNode:
		if !isNot(n) {
			return c.call(n, n.Operator, []ast.Node{&ast.IntegerNode{}, n.Node}, target)
		}
	case *ast.BinaryNode:
		if _, computes := functions[n.Operator]; computes || n.Operator == "^" || n.Operator == "**" {
			return c.call(n, n.Operator, []ast.Node{n.Left, n.Right}, target)
		}
	default:
		c.failf(n.Location(), "expected a number, text in quotes, true, false or the name of a field")
	}
	holds := c.condition(n)
	return func(m *traffic.Message) (value, error) { return truth(holds(m)), nil }
}

// read compiles the name of a field, which stands for the first of its values.
func (c *compiler) read(n ast.Node, target *Field) expression {
	if c.err != nil { // The operand would reword that error.
		return nil
	}
	field := c.operand(target, n)
	return func(m *traffic.Message) (first value, err error) {
		found := field.any(m, func(v value) bool {
			first = v
			return true
		})
		switch {
		case !found:
			return first, fmt.Errorf("the message has no %s", field.name)
		case first.node == nil && first.text == dynamic.Mask:
			return first, fmt.Errorf("%s is a secret, which a rule can read only with --reveal", field.name)
		case first.node != nil:
			if exact, isText := first.node.Value.(string); isText { // A comparison has its accents joined.
				first.text = exact
			}
		}
		return first, nil
	}
}

// A function is an operator too. Each of its arguments must be of one of the kinds in its place.
type function struct {
	takes []kinds
	apply func(args []value) (value, error)
}

func (c *compiler) call(n ast.Node, name string, arguments []ast.Node, target *Field) expression {
	f, known := functions[name]
	if !known {
		names := slices.Sorted(maps.Keys(functions))
		c.failf(n.Location(), "there is no %s; %s", name, schema.Suggest(name, names, "use one of "+strings.Join(names, " ")))
	} else if len(arguments) != len(f.takes) {
		c.failf(n.Location(), "%s takes %d in its brackets, not %d", name, len(f.takes), len(arguments))
	}
	var parts []expression
	for _, argument := range arguments {
		parts = append(parts, c.expression(argument, target))
	}
	return func(m *traffic.Message) (_ value, err error) {
		args := make([]value, len(parts))
		for i, part := range parts {
			args[i], err = part(m)
			if err != nil {
				return value{}, err
			}
			if args[i].kinds&f.takes[i] == 0 {
				return value{}, fmt.Errorf("%s takes %v, not %v", name, f.takes[i], args[i].kinds)
			}
		}
		return f.apply(args)
	}
}

var functions = map[string]function{
	"+": {[]kinds{numeric | textual, numeric | textual}, func(args []value) (value, error) {
		if args[0].kinds&args[1].kinds&numeric == 0 {
			return value{kinds: textual, text: args[0].spell() + args[1].spell()}, nil
		}
		return arithmetic((*big.Rat).Add).apply(args)
	}},
	"-": arithmetic((*big.Rat).Sub),
	"*": arithmetic((*big.Rat).Mul),
	"/": dividing(arithmetic((*big.Rat).Quo)),
	"%": dividing(onIntegers((*big.Int).Rem)),

	"bitand": onIntegers((*big.Int).And),
	"bitor":  onIntegers((*big.Int).Or),
	"bitxor": onIntegers((*big.Int).Xor),
	"min":    choosing(-1),
	"max":    choosing(+1),

	"upper": onText(1, func(args []value) string { return strings.ToUpper(args[0].text) }),
	"lower": onText(1, func(args []value) string { return strings.ToLower(args[0].text) }),
	"replace": onText(3, func(args []value) string {
		return strings.ReplaceAll(args[0].text, args[1].text, args[2].text)
	}),
	"len": {[]kinds{textual}, func(args []value) (value, error) {
		return signed(int64(utf8.RuneCountInString(args[0].text))), nil
	}},
}

var twoNumbers = []kinds{numeric, numeric}

// arithmetic is exact, so that no digit of a 64-bit id is lost and nothing wraps around.
func arithmetic(operate func(result, a, b *big.Rat) *big.Rat) function {
	return function{twoNumbers, func(args []value) (value, error) {
		a, b := args[0].exact(), args[1].exact()
		if a == nil || b == nil {
			return value{}, errors.New("there is no arithmetic on NaN or on an infinite number")
		}
		return fromExact(operate(new(big.Rat), a, b)), nil
	}}
}

func onIntegers(operate func(result, a, b *big.Int) *big.Int) function {
	f := arithmetic(func(result, a, b *big.Rat) *big.Rat { return result.SetInt(operate(new(big.Int), a.Num(), b.Num())) })
	return function{twoNumbers, func(args []value) (value, error) {
		if !args[0].integer || !args[1].integer {
			return value{}, errors.New("%, bitand, bitor and bitxor take whole numbers")
		}
		return f.apply(args)
	}}
}

func dividing(f function) function {
	return function{f.takes, func(args []value) (value, error) {
		if args[1].float == 0 {
			return value{}, errors.New("it divides by zero")
		}
		return f.apply(args)
	}}
}

func choosing(wanted int) function {
	return function{twoNumbers, func(args []value) (value, error) {
		if order, _ := args[0].compare(args[1]); order == wanted {
			return args[0], nil
		}
		return args[1], nil
	}}
}

func onText(count int, apply func(args []value) string) function {
	return function{slices.Repeat([]kinds{textual}, count), func(args []value) (value, error) {
		return value{kinds: textual, text: apply(args)}, nil
	}}
}

// exact returns a number with all of its digits, or nil if it is not finite.
func (v value) exact() *big.Rat {
	if !v.integer {
		return new(big.Rat).SetFloat64(v.float)
	}
	r := new(big.Rat).SetUint64(v.magnitude)
	if v.float < 0 {
		r.Neg(r)
	}
	return r
}

func fromExact(r *big.Rat) value {
	v := value{kinds: numeric}
	v.float, _ = r.Float64()
	if magnitude := new(big.Int).Abs(r.Num()); r.IsInt() && magnitude.IsUint64() {
		v.integer, v.magnitude = true, magnitude.Uint64()
	}
	return v
}

// spell returns text as it is, and a number in decimal.
func (v value) spell() string {
	if v.kinds&textual != 0 {
		return v.text
	}
	return v.digits()
}

func (v value) digits() string {
	switch {
	case v.integer && v.float < 0:
		return "-" + strconv.FormatUint(v.magnitude, 10)
	case v.integer:
		return strconv.FormatUint(v.magnitude, 10)
	}
	return strconv.FormatFloat(v.float, 'f', -1, 64)
}
