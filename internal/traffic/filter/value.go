package filter

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

// kinds says what a value can be compared with. An enum is a number and text.
type kinds uint8

const (
	numeric kinds = 1 << iota
	textual
	logical
	compound
	temporal // Only the key "time" is, and it is text too.
)

func (k kinds) String() string {
	var names []string
	for i, name := range []string{"a number", "text", "true or false", "a group of fields"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

type value struct {
	kinds kinds
	text  string
	// float is the number, or 1 for true. If that is an integer, which a float may
	// round, magnitude has all of its digits.
	float     float64
	magnitude uint64
	integer   bool

	moment *moment       // nil unless it is a time
	node   *dynamic.Node // nil unless it is a field's
}

// text joins accents with their letters, so that it does not matter how either side was typed.
func text(s string) value { return value{kinds: textual, text: norm.NFC.String(s)} }

func unsigned(n uint64) value {
	return value{kinds: numeric, float: float64(n), magnitude: n, integer: true}
}

func signed(n int64) value {
	if n < 0 {
		return unsigned(-uint64(n)).negated()
	}
	return unsigned(uint64(n))
}

func (v value) negated() value {
	v.float = -v.float
	return v
}

func truth(b bool) value {
	if b {
		return value{kinds: logical, float: 1}
	}
	return value{kinds: logical}
}

func (v value) isSet() bool { return v.kinds != logical || v.float != 0 }

// asText returns the ways in which bytes may be read as text: as they are, and without their
// zeros, which finds ASCII within UTF-16 of either byte order. Other values have none.
func (v value) asText() []string {
	if v.node == nil {
		return nil
	}
	data, isBytes := v.node.Value.([]byte)
	if !isBytes {
		return nil
	}
	return []string{string(data), strings.ReplaceAll(string(data), "\x00", "")}
}

func literal(n ast.Node) (v value, ok bool) {
	switch n := n.(type) {
	case *ast.IntegerNode:
		return signed(int64(n.Value)), true
	case *ast.FloatNode:
		return value{kinds: numeric, float: n.Value}, true
	case *ast.BoolNode:
		return truth(n.Value), true
	case *ast.UnaryNode:
		v, ok = literal(n.Node)
		return v.negated(), ok && n.Operator == "-" && v.kinds == numeric
	case *ast.StringNode: // Our JSON has large integers as strings, and people paste those.
		if number, err := strconv.ParseUint(n.Value, 10, 64); err == nil {
			v = unsigned(number)
		} else if number, err := strconv.ParseInt(n.Value, 10, 64); err == nil {
			v = signed(number)
		}
		v.kinds, v.text = v.kinds|textual, text(n.Value).text
		return v, true
	}
	return v, false
}

func valueOf(n *dynamic.Node, reveal bool) (v value) {
	if n.Secret && !reveal {
		return text(dynamic.Mask)
	}
	switch held := n.Value.(type) {
	case nil:
		v.kinds = compound
	case uint64:
		v = unsigned(held)
		if schema.IntOf(n.Type).Signed {
			v = signed(int64(held))
		}
		if enum, ok := n.Type.(*schema.Enum); ok {
			v.kinds, v.text = numeric|textual, enum.Names.Format(held)
		} else if n.Label != "" {
			v.kinds, v.text = numeric|textual, text(n.Label).text
		}
	case float64:
		v = value{kinds: numeric, float: held}
	case json.Number:
		v.kinds = numeric
		v.float, _ = held.Float64()
	case bool:
		v = truth(held)
	case string:
		v = text(held)
	case []byte:
		v = text(cmp.Or(n.UUID(), hex.EncodeToString(held)))
	case netip.Addr:
		v = text(held.String())
	default:
		v = text(strings.Trim(string(dynamic.Options{Reveal: true}.AppendNode(nil, n)), `"`))
	}
	v.node = n
	return v
}

func kindsOf(t schema.Type) kinds {
	switch schema.Innermost(t).(type) {
	case *schema.Int, *schema.Named, *schema.Float:
		return numeric
	case *schema.Enum:
		return numeric | textual
	case *schema.Bool:
		return logical
	case *schema.StructRef:
		return compound
	case *schema.Extern:
		return numeric | textual | logical
	default:
		return textual
	}
}

func (v value) compare(w value) (order int, comparable bool) {
	switch shared := v.kinds & w.kinds; {
	case v.moment != nil && w.moment != nil:
		return cmp.Compare(w.moment.since(v.moment.Time), 0), true
	case shared&(numeric|logical) == 0:
		return strings.Compare(v.text, w.text), shared&textual != 0
	case v.integer && w.integer && v.float == w.float && v.float < 0:
		return cmp.Compare(w.magnitude, v.magnitude), true
	case v.integer && w.integer && v.float == w.float:
		return cmp.Compare(v.magnitude, w.magnitude), true
	case v.isSingle(): // Nobody types all the digits of 0.1 as a float32.
		w.float = float64(float32(w.float))
	}
	return cmp.Compare(v.float, w.float), !math.IsNaN(v.float) && !math.IsNaN(w.float)
}

func (v value) isSingle() bool {
	if v.node == nil {
		return false
	}
	t, isFloat := v.node.Type.(*schema.Float)
	return isFloat && t.Bits == 32
}
