package uo_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
)

func TestVectors(t *testing.T) {
	vectors.Check(t, engines, vectors.Lines[vectors.Vector](t, "vectors/uo.jsonl"), locate)
}

// The run-time engine keeps padding and junk. Generated code does not, and must
// still write just what ModernUO and ClassicUO wrote.
func TestGeneratedCodeWritesTheVectors(t *testing.T) {
	for _, v := range vectors.Lines[vectors.Vector](t, "vectors/uo.jsonl") {
		m, err := engines.Decode(v.Hex, v.Context())
		if err != nil {
			t.Fatalf("%s: %v", v.Message, err)
		}
		if got, want := m.WireInfo().Name, messageName(v.Message); got != want {
			t.Errorf("%x is a %s, want a %s", v.Hex, got, want)
		}
		if got, err := m.Append(nil, v.Context()); err != nil || !bytes.Equal(got, v.Hex) {
			t.Errorf("%s is written as %x (%v), want %x", v.Message, got, err, v.Hex)
		}
		if size, err := engines.FrameSize(v.Hex, v.Context()); size != len(v.Hex) {
			t.Errorf("%s is framed as %d bytes (%v), want %d", v.Message, size, err, len(v.Hex))
		}
	}
}

// paths has the fields that the vectors know by other names, by message and key.
var paths = map[string]string{
	"SpeedControl speed":                 "mode",
	"TimeSyncResponse tick_count":        "ticks[0]",
	"PlayServerAck auth_id":              "key",
	"GameLogin auth_id":                  "key",
	"CharacterList city":                 "cities[0].name",
	"CharacterDeleteResult result":       "reason",
	"MobileIncoming item_serial":         "items[0].serial",
	"MobileIncoming item_hue":            "items[0].hue",
	"MobileIncoming second_item_serial":  "items[1].serial",
	"EquipUpdate parent":                 "mobile",
	"MobileStatus hits_max":              "max_hits",
	"MobileAttributes hits":              "hits.current",
	"MobileAttributes mana":              "mana.current",
	"MobileAttributes stamina":           "stamina.current",
	"SkillsUpdate skill":                 "skill.id",
	"CreateCharacterOld pants_hue":       "character.trousers_hue",
	"CreateCharacterNew pants_hue":       "character.trousers_hue",
	"BatchQueryProperties serial":        "serials[0]",
	"BatchQueryProperties second_serial": "serials[1]",
}

func locate(v vectors.Vector, decoded *dynamic.Node, key string) string {
	switch key {
	case "second_name":
		return nonZero(decoded, "slots[%d].name", "", 1)
	case "base":
		return nonZero(decoded, "skills[%d].base", uint64(0), 0)
	}
	return paths[messageName(v.Message)+" "+key]
}

// nonZero returns the path of the first item of a list, from the one at index
// from, that is not zero. The vectors leave some slots and most skills empty.
func nonZero(decoded *dynamic.Node, format string, zero any, from int) string {
	values := map[string]any{}
	for path, n := range decoded.All() {
		if n.HasValue() {
			values[path] = n.Value
		}
	}
	for i := from; ; i++ {
		path := fmt.Sprintf(format, i)
		if value, ok := values[path]; !ok {
			return ""
		} else if value != zero {
			return path
		}
	}
}
