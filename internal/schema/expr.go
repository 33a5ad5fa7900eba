package schema

import (
	"fmt"
	"strconv"
	"strings"
)

// An Expr is a condition or a struct's argument. String spells it as a schema does.
//
//sumtype:decl
type Expr interface {
	String() string
	isExpr()
}

func (*Ref) isExpr()     {}
func (*Feature) isExpr() {}
func (*Number) isExpr()  {}
func (*Compare) isExpr() {}
func (*In) isExpr()      {}
func (*Not) isExpr()     {}
func (*Logic) isExpr()   {}

// A Ref is a number or truth that a layout can test: an earlier field, a count
// (if Count is set) or a parameter.
type Ref struct {
	Name  string
	Type  Type
	Param bool
	Count *Measure
}

func (e *Ref) String() string { return e.Name }

func (e *Feature) String() string { return e.Name }

// A Number is a constant of a type. True is 1.
type Number struct {
	Type  Type
	Value uint64
}

// Always is the condition that always holds.
var Always = &Number{Type: &Bool{Bits: 1}, Value: 1}

func (e *Number) String() string {
	if enum, ok := e.Type.(*Enum); ok {
		if name, named := enum.Names.Spell(e.Value); named {
			return name
		}
	}
	if t := IntOf(e.Type); t != nil {
		return t.Format(e.Value)
	}
	return strconv.FormatBool(e.Value != 0)
}

// A Compare tests a value against a constant. Op is one of == != < <= > >=, or
// "has" for whether any of the constant's bits is set.
type Compare struct {
	Ref   *Ref
	Op    string
	Value uint64
}

func (e *Compare) String() string {
	return fmt.Sprintf("%s %s %s", e.Ref, e.Op, &Number{e.Ref.Type, e.Value})
}

// An In tests whether a value is in a set.
type In struct {
	Ref    *Ref
	Values Ranges
}

func (e *In) String() string {
	parts := make([]string, len(e.Values))
	for i, r := range e.Values {
		parts[i] = (&Number{e.Ref.Type, r.Low}).String()
		if r.High != r.Low {
			parts[i] += ".." + (&Number{e.Ref.Type, r.High}).String()
		}
	}
	return fmt.Sprintf("%s in %s", e.Ref, strings.Join(parts, ", "))
}

// A Not turns a condition around.
type Not struct{ Cond Expr }

func (e *Not) String() string { return "not " + e.Cond.String() }

// A Logic joins two conditions with "and", or else with "or".
type Logic struct {
	And         bool
	Left, Right Expr
}

func (e *Logic) String() string {
	if e.And {
		return fmt.Sprintf("(%s and %s)", e.Left, e.Right)
	}
	return fmt.Sprintf("(%s or %s)", e.Left, e.Right)
}

// An Env gives values to the names in an expression. While a message is coded
// all are known; when a size is inferred, few are.
type Env interface {
	Value(*Ref) (v uint64, known bool)
	Has(*Feature) (has, known bool)
}

// Eval returns an expression's value. True is 1.
func Eval(e Expr, env Env) (v uint64, known bool) {
	switch e := e.(type) {
	case *Ref:
		return env.Value(e)
	case *Number:
		return e.Value, true
	case *Feature:
		has, known := env.Has(e)
		return truth(has), known
	case *Compare:
		v, known = env.Value(e.Ref)
		return truth(e.holds(v)), known
	case *In:
		v, known = env.Value(e.Ref)
		return truth(e.Values.Contain(IntOf(e.Ref.Type), v)), known
	case *Not:
		v, known = Eval(e.Cond, env)
		return truth(v == 0), known
	case *Logic:
		left, leftKnown := Eval(e.Left, env)
		right, rightKnown := Eval(e.Right, env)
		if decisive := truth(!e.And); leftKnown && left == decisive || rightKnown && right == decisive {
			return decisive, true
		}
		return truth(e.And), leftKnown && rightKnown
	}
	panic(fmt.Sprintf("schema: unexpected expression %T", e))
}

func (e *Compare) holds(v uint64) bool {
	t := IntOf(e.Ref.Type)
	switch e.Op {
	case "==":
		return v == e.Value
	case "!=":
		return v != e.Value
	case "<":
		return t.Less(v, e.Value)
	case "<=":
		return !t.Less(e.Value, v)
	case ">":
		return t.Less(e.Value, v)
	case ">=":
		return !t.Less(v, e.Value)
	}
	return v&e.Value != 0
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
