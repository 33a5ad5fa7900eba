package vectors

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/wire"
)

// A Locator returns the path of the field that a vector calls key, or "" if the
// two names agree. They agree if the path ends in the key, but for letter case
// and underscores.
type Locator func(v Vector, decoded *dynamic.Node, key string) string

// Check decodes each vector with both engines, compares its values, and encodes
// it back to its bytes.
func Check(t *testing.T, engines enginetest.Engines, list []Vector, locate Locator) {
	if len(list) == 0 {
		t.Fatal("there are no vectors to check")
	}
	for _, v := range list {
		t.Run(v.Message, func(t *testing.T) {
			m := engines.Compare(t, v.Hex, v.Context())
			if m.Err != nil || m.Root.Value == dynamic.UnknownName {
				t.Fatalf("%x does not decode:\n%s", v.Hex, m.AppendText(nil, dynamic.Options{Reveal: true}))
			}
			for _, key := range slices.Sorted(maps.Keys(v.Values)) {
				n := find(m.Root, key, locate(v, m.Root, key))
				if n == nil {
					t.Errorf("%s has no field for %s", m.Root.Value, key)
				} else if !holds(n, v.Values[key]) {
					t.Errorf("%s is %v, want %v", key, n.Value, v.Values[key])
				}
			}
			if t.Failed() {
				t.Logf("%s", m.AppendText(nil, dynamic.Options{Reveal: true}))
			}
		})
	}
}

func find(root *dynamic.Node, key, path string) *dynamic.Node {
	fold := strings.NewReplacer("_", "", "[", ".", "]", "")
	suffix := "." + strings.ToLower(fold.Replace(key))
	for at, n := range root.All() {
		if n.HasValue() && (at == path || path == "" && strings.HasSuffix("."+fold.Replace(at), suffix)) {
			return n
		}
	}
	return nil
}

func holds(n *dynamic.Node, want any) bool {
	switch got := n.Value.(type) {
	case uint64:
		if truth, ok := want.(bool); ok {
			return got == uint64(wire.BoolByte(truth))
		}
		return schema.IntOf(n.Type).Format(got) == fmt.Sprint(want)
	case float64:
		f, err := strconv.ParseFloat(fmt.Sprint(want), n.Type.(*schema.Float).Bits)
		return err == nil && f == got
	case bool:
		return want == got || want == json.Number(strconv.Itoa(int(wire.BoolByte(got))))
	case []byte:
		var b Hex
		return b.UnmarshalText(fmt.Append(nil, want)) == nil && bytes.Equal(b, got)
	case []wire.Field: // an extern, of which a vector names one part
		return slices.ContainsFunc(got, func(f wire.Field) bool { return fmt.Sprint(f.Value) == fmt.Sprint(want) })
	}
	return n.Value != nil && fmt.Sprint(n.Value) == fmt.Sprint(want)
}
