package enginetest

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// compareValues walks a tree and a generated struct side by side.
func compareValues(root *dynamic.Node, m wire.Message) error {
	if name := m.WireInfo().Name; name != root.Value {
		return fmt.Errorf("generated code reads it as %s", name)
	}
	return compareFields(root, reflect.ValueOf(m).Elem())
}

func compareFields(parent *dynamic.Node, v reflect.Value) error {
	for _, n := range parent.Children {
		if !n.HasValue() || n.Computed || parent.Unknown != nil && n.Name != dynamic.UnknownData {
			continue
		}
		name := strings.ReplaceAll(n.Name, "_", "")
		field := v.FieldByNameFunc(func(goName string) bool { return strings.EqualFold(goName, name) })
		if !field.IsValid() {
			return fmt.Errorf("%s has no field for %s", v.Type(), n.Name)
		}
		if err := compareValue(n, field); err != nil {
			return fmt.Errorf("%s: %w", n.Name, err)
		}
	}
	return nil
}

func compareValue(n *dynamic.Node, v reflect.Value) error {
	if strings.HasPrefix(v.Type().Name(), "Optional[") {
		if present := v.FieldByName("Present").Bool(); present == (n.Kind == dynamic.Absent) {
			return fmt.Errorf("generated code has Present %t", present)
		}
		v = v.FieldByName("Value")
	}
	switch n.Kind {
	case dynamic.Absent:
	case dynamic.Struct:
		return compareFields(n, v)
	case dynamic.Nested:
		return compareValues(n, v.Interface().(wire.Message))
	case dynamic.List:
		if v.Len() != len(n.Children) {
			return fmt.Errorf("generated code has %d items", v.Len())
		}
		for i, item := range n.Children {
			if err := compareValue(item, v.Index(i)); err != nil {
				return fmt.Errorf("item %d: %w", i, err)
			}
		}
	default:
		if !sameLeaf(n, v) {
			return fmt.Errorf("generated code has %#v", v)
		}
	}
	return nil
}

func sameLeaf(n *dynamic.Node, v reflect.Value) bool {
	if extern, ok := v.Addr().Interface().(wire.Extern); ok {
		return reflect.DeepEqual(dynamic.Report(extern), n.Value)
	}
	switch want := n.Value.(type) {
	case uint64:
		return v.CanInt() && uint64(v.Int()) == want || v.CanUint() && v.Uint() == want
	case float64:
		return math.Float64bits(v.Float()) == math.Float64bits(want) || math.IsNaN(v.Float()) && math.IsNaN(want)
	case string:
		return strings.ToValidUTF8(v.String(), "\ufffd") == want
	case []byte:
		return bytes.Equal(v.Bytes(), want)
	}
	return reflect.DeepEqual(v.Interface(), n.Value)
}

// inexact reports whether a Go struct may hold more than JSON's fields can: bad
// text, a NaN's bits, an extern's finer points, or a secret that looks masked.
func inexact(root *dynamic.Node) bool {
	for _, n := range root.All() {
		number, _ := n.Value.(float64)
		_, isExtern := n.Type.(*schema.Extern)
		if math.IsNaN(number) || isOddText(n.Mark) || isExtern && n.Irregular() || n.Secret && n.Value == "***" {
			return true
		}
	}
	return false
}

func isOddText(mark string) bool {
	return mark == dynamic.MarkBadText || mark == dynamic.MarkUnterminated
}

// checkAllocations holds generated code to its promise: none to encode, and one
// for each string or list to decode. An inflated block and a nested message are
// one more each, and what an extern does is its own affair.
func (e Engines) checkAllocations(t *testing.T, example *schema.Example, ctx wire.Context) {
	m, err := e.Decode(example.Bytes, ctx)
	if err != nil {
		t.Fatalf("%s: %v", example.Pos, err)
	}
	allowed, pooled := 0, false
	for _, n := range e.Codec.Decode(example.Bytes, ctx).Root.All() {
		switch n.Type.(type) {
		case *schema.Extern:
			return
		case schema.Sequence, *schema.GroupRef:
			allowed++
		}
		pooled = pooled || n.Inflated
	}
	if pooled {
		return // zlib's coders come from a pool, which the runtime may empty at any time
	}
	buffer := make([]byte, 0, 2*len(example.Bytes)+64)
	if n := testing.AllocsPerRun(10, func() { _, _ = m.Append(buffer, ctx) }); n > 0 {
		t.Errorf("%s: encoding allocates %.0f times", example.Pos, n)
	}
	if n := testing.AllocsPerRun(10, func() { _ = m.Decode(example.Bytes, ctx) }); int(n) > allowed {
		t.Errorf("%s: decoding allocates %.0f times, for %d strings and lists", example.Pos, n, allowed)
	}
}
