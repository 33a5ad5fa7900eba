package lua

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
)

// function wraps an expression over v, the values read so far, and d, the decoder.
func function(expression string) code { return code("function(v, d) return " + expression + " end") }

// widen makes a number of a type with over 32 bits exact, and comparable with others.
func widen(t *schema.Int, expression string) string {
	switch {
	case t == nil || t.Bits <= 32:
		return expression
	case t.Signed:
		return "Int64(" + expression + ")"
	}
	return "UInt64(" + expression + ")"
}

// number returns a constant. A nil type is a truth's.
func number(t *schema.Int, v uint64) code {
	switch {
	case t == nil:
		return code(fmt.Sprint(v))
	case t.Bits > 32:
		return code(widen(t, quote(t.Format(v))))
	}
	return code(t.Format(v))
}

// operand returns an expression as a number, in which true is 1.
func operand(e schema.Expr) string {
	switch e := e.(type) {
	case *schema.Ref:
		return widen(schema.IntOf(e.Type), "(v"+index(e.Name)+" or 0)")
	case *schema.Number:
		return string(number(schema.IntOf(e.Type), e.Value))
	default:
		return "(" + condition(e) + ") and 1 or 0"
	}
}

// condition returns an expression as a boolean.
func condition(e schema.Expr) string {
	switch e := e.(type) {
	case *schema.Ref:
		return compare(e, "!=", 0)
	case *schema.Number:
		return fmt.Sprint(e.Value != 0)
	case *schema.Feature:
		return "d:since(" + quote(e.Since.String()) + ")"
	case *schema.Compare:
		return compare(e.Ref, e.Op, e.Value)
	case *schema.In:
		var tests []string
		for _, r := range e.Values {
			if r.Low == r.High {
				tests = append(tests, compare(e.Ref, "==", r.Low))
			} else {
				tests = append(tests, compare(e.Ref, ">=", r.Low)+" and "+compare(e.Ref, "<=", r.High))
			}
		}
		return strings.Join(tests, " or ")
	case *schema.Not:
		return "not (" + condition(e.Cond) + ")"
	case *schema.Logic:
		if e.And {
			return "(" + condition(e.Left) + ") and (" + condition(e.Right) + ")"
		}
		return condition(e.Left) + " or " + condition(e.Right)
	}
	panic("lua: a condition is nil")
}

func compare(ref *schema.Ref, op string, v uint64) string {
	t := schema.IntOf(ref.Type)
	switch {
	case op == "has" && t.Bits > 32:
		return fmt.Sprintf("%s:band(%s) ~= %s", operand(ref), number(t, v), number(t, 0))
	case op == "has":
		return fmt.Sprintf("bit.band(%s, %s) ~= 0", operand(ref), number(t, v))
	}
	return fmt.Sprintf("%s %s %s", operand(ref), strings.Replace(op, "!", "~", 1), number(t, v))
}
