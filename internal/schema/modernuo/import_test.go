package modernuo

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/wire"
)

func mustImport(t *testing.T, texts ...string) (*dynamic.Codec, []Note) {
	t.Helper()
	var catalogs []*Catalog
	for _, text := range texts {
		c, err := Read("test.json", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		catalogs = append(catalogs, c)
	}
	text, notes, err := Import(catalogs...)
	if err != nil {
		t.Fatal(err)
	}
	p, err := schema.Parse(schema.NewSource("test.wire", text))
	if err != nil {
		t.Fatal(err)
	}
	return &dynamic.Codec{Protocol: p}, notes
}

func readShared(t *testing.T, folder, pattern string) (texts []string) {
	paths, _ := filepath.Glob(filepath.Join(vectors.Path(t, folder), pattern))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(data))
	}
	return texts
}

// show decodes the first packet in b, as "Name path=value ...".
func show(codec *dynamic.Codec, b []byte, c wire.Context) string {
	for packet, cut := range codec.Split(b, c) {
		m := codec.Decode(packet, c)
		switch {
		case m.Err != nil:
			return m.Err.Error()
		case cut != nil:
			return cut.Error()
		case len(m.Bytes) != len(b):
			return fmt.Sprintf("framed as %d bytes", len(m.Bytes))
		}
		out := fmt.Sprint(m.Root.Value)
		for path, n := range m.Root.All() {
			if !n.HasValue() || n.Computed || n.Value == nil || n == m.Root {
				continue
			}
			value := n.Value
			if b, ok := value.([]byte); ok {
				value = hex.EncodeToString(b)
			} else if number, ok := value.(uint64); ok {
				value = int64(number)
			}
			out += fmt.Sprintf(" %s=%v", path, value)
		}
		return out
	}
	return ""
}

func TestMovement(t *testing.T) {
	codec, notes := mustImport(t, readShared(t, "spec", "uo-movement.json")...)
	if len(notes) > 0 {
		t.Errorf("notes: %v", notes)
	}
	for packet, want := range map[string]string{
		"210505d8065c02fb": "MovementRejection sequence=5 x=1496 y=1628 direction=2 z=-5",
		"222d01":           "MovementAcknowledgment sequence=45 notoriety=1",
		"9782":             "MovePlayer direction=130",
		"bf0006002602":     "SpeedControl speed_setting=2",
		"f2" + strings.Repeat("00000000000003e8", 3): "TimeSyncResponse tick_count1=1000 tick_count2=1000 tick_count3=1000",
	} {
		b, _ := hex.DecodeString(packet)
		if got := show(codec, b, wire.Context{From: wire.Server}); got != want {
			t.Errorf("%s is %q, want %q", packet, got, want)
		}
	}
}

func TestWholeCatalog(t *testing.T) {
	texts := readShared(t, "data/modernuo-packets", "*/*.json")
	for _, text := range texts {
		mustImport(t, text)
	}
	codec, _ := mustImport(t, texts...)
	// Of 242 entries, four head a group, and 0xB9 cannot be framed.
	if n := len(codec.Protocol.Messages); n != 237 {
		t.Errorf("%d messages, want 237", n)
	}

	compared := 0
	for _, v := range vectors.Lines[vectors.Vector](t, "vectors/uo.jsonl") {
		if v.Hex[0] == 0xb9 || v.Hex[0] == 0x3a && v.Hex[3] == 0xdf { // The catalog gives a single skill a terminator.
			continue
		}
		got := show(codec, v.Hex, v.Context()) + " "
		if name, _, _ := strings.Cut(v.Message, " ("); !strings.HasPrefix(got, typeName(text(name))) {
			t.Errorf("%s, %x, is %s", v.Message, []byte(v.Hex), got)
		}
		for _, key := range []string{"serial", "sequence", "x", "y", "z", "hue", "name", "text"} {
			if want, ok := v.Values[key]; ok && strings.Contains(got, " "+key+"=") {
				if n, ok := want.(float64); ok {
					want = int64(n)
				}
				compared++
				if !strings.Contains(got, fmt.Sprintf(" %s=%v ", key, want)) {
					t.Errorf("%s, %x, is %s; want %s=%v", v.Message, []byte(v.Hex), got, key, want)
				}
			}
		}
	}
	if compared < 200 {
		t.Errorf("only %d values were compared", compared)
	}
}

// expand writes out the tests' shorthand: ' for ", and the usual first fields.
func expand(packets string) string {
	return `{"packets": [` + strings.NewReplacer("'", `"`,
		"PACKET", `"id": "0x10", "name": "P", "direction": "outgoing"`,
		"ID,", `{"name": "Packet ID", "type": "byte", "value": "0x10"},`,
		"LENGTH,", `{"name": "Length", "type": "ushort"},`,
	).Replace(packets) + "]}"
}

var layouts = []struct{ name, packets, hex, version, want, note string }{
	{name: "text", packets: `{PACKET, 'fields': [ID, LENGTH, {'name': 'A', 'type': 'unicode-le', 'size': 4}, {'name': 'B', 'type': 'utf8-t'},
		{'name': 'C Length', 'type': 'byte'}, {'name': 'C', 'type': 'ascii'}, {'name': 'D', 'type': 'utf16be', 'size': 'var'}]}`,
		hex: "10000e 61000000 c3a900 0163 0064", want: "P a=a b=é c=c d=d"},
	{name: "a value is no constant", packets: `{PACKET, 'fields': [ID, {'name': 'A', 'type': 'short', 'value': '0xFFFF'}]}`,
		hex: "10 0007", want: "P a=7"},
	{name: "clashing names", packets: `{PACKET, 'fields': [ID, {'name': 'ID', 'type': 'byte'}, {'name': '2D', 'type': 'byte'}, {'name': 'a b', 'type': 'byte'},
		{'name': 'AB', 'type': 'byte'}, {'name': '\u001b\n}', 'type': 'byte', 'description': 'x\n}'}]}`,
		hex: "10 0102030405", want: "P id2=1 n2d=2 a_b=3 ab2=4 unnamed=5"},
	{name: "accents", packets: `{'id': '0x10', 'name': 'État du héros', 'direction': 'outgoing', 'fields': [ID, LENGTH, {'name': 'Größe', 'type': 'byte'},
		{'name': 'Cafe\u0301s', 'type': 'byte'}, {'name': 'Søren’s Œil', 'type': 'byte', 'condition': 'größe == 1'},
		{'name': 'Côte', 'type': 'byte'}, {'name': 'Cote', 'type': 'byte'},
		{'name': 'Años', 'type': 'loop', 'loop': {'countField': 'cafés', 'fields': [{'name': 'Łódź', 'type': 'byte'}]}}]}`,
		hex: "100009 01 01 03 04 05 06", want: "EtatDuHeros grosse=1 sorens_oeil=3 cote=4 cote2=5 anos[0].lodz=6"},
	{name: "lists", packets: `{PACKET, 'fields': [ID, LENGTH, {'name': 'Item Count', 'type': 'short'},
		{'name': 'A', 'type': 'loop', 'loop': {'countField': 'itemCount', 'fields': [{'name': 'N', 'type': 'byte'}]}},
		{'name': 'B', 'type': 'loop', 'loop': {'countField': 'variable', 'fields': [{'name': 'N', 'type': 'sbyte'}]}}, {'name': 'Terminator', 'type': 'sbyte', 'value': -1},
		{'name': 'C', 'type': 'loop', 'loop': {'until': 'n == 0', 'fields': [{'name': 'N', 'type': 'byte'}]}},
		{'name': 'D', 'type': 'loop', 'loop': {'countField': '1', 'fields': [{'name': 'N', 'type': 'byte'}]}},
		{'name': 'E', 'type': 'loop', 'loop': {'untilEnd': true, 'fields': [{'name': 'N', 'type': 'byte'}]}}]}`,
		hex: "10000c 0001 01 02ff 0300 04 05", want: "P a[0].n=1 b[0].n=2 c[0].n=3 d[0].n=4 e[0].n=5"},
	{name: "conditions", packets: `{PACKET, 'fields': [ID, LENGTH, {'name': 'X', 'type': 'short'}, {'name': 'A', 'type': 'byte', 'condition': 'x & 0x8000'},
		{'name': 'B', 'type': 'byte', 'condition': 'x == 1'}]}`,
		hex: "100006 8000 07", want: "P x=-32768 a=7"},
	{name: "an optional tail", packets: `{PACKET, 'fields': [ID, LENGTH, {'name': 'A', 'type': 'byte', 'condition': 'length > 3'}]}`,
		hex: "100003", want: "P"},
	{name: "variants by version", packets: `{PACKET, 'variants': [{'size': 2, 'fields': [ID, {'name': 'A', 'type': 'byte'}]},
		{'condition': 'Client version >= 6.0.1.7', 'size': 3, 'fields': [ID, {'name': 'B', 'type': 'ushort'}]}]}`,
		hex: "10 07", version: "6.0.1.6", want: "P a=7"},
	{name: "variants by value", packets: `{PACKET, 'variants': [
		{'fields': [ID, LENGTH, {'name': 'Mode', 'type': 'byte', 'value': '0'}, {'name': 'N', 'type': 'byte'}]},
		{'fields': [ID, LENGTH, {'name': 'Mode', 'type': 'byte', 'value': '1'}, {'name': 'N', 'type': 'byte'},
			{'name': 'A', 'type': 'loop', 'loop': {'countField': 'n', 'fields': [{'name': 'N', 'type': 'byte'}]}}]}]}`,
		hex: "100006 01 01 09", want: "P mode=1 a[0].n=9"},
	{name: "sub-commands", packets: `{'id': '0x10/0x02', 'name': 'Q', 'direction': 'both', 'fields': [ID, LENGTH, {'name': 'Who', 'type': 'byte'}, {'name': 'Command', 'type': 'byte', 'value': '2'}]},
		{PACKET, 'subId': '0x03', 'fields': [ID, LENGTH, {'name': 'Who', 'type': 'byte'}, {'name': 'Command', 'type': 'byte', 'value': '3'}, {'name': 'Who', 'type': 'bool'}]}`,
		hex: "100006 07 03 01", want: "P who=7 who2=true"},

	{name: "type against size", packets: `{PACKET, 'fields': [ID, {'name': 'A', 'type': 'bool', 'size': 2}, {'name': 'B', 'type': 'byte'}]}`,
		hex: "10 0001 02", want: "P a=0001 b=2", note: `field "A": its type, bool, does not agree with its size, 2`},
	{name: "size against fields", packets: `{PACKET, 'size': 3, 'fields': [ID, {'name': 'A', 'type': 'byte'}]}`,
		hex: "10 0102", want: "P data=0102", note: "its size is 3, but its fields add up to 2"},
	{name: "unknown type", packets: `{PACKET, 'fields': [ID, LENGTH, {'name': 'A', 'type': 'float'}, {'name': 'B', 'type': 'byte'}]}`,
		hex: "100005 0102", want: "P unparsed=0102", note: `field "A": its type, "float", does not say`},
	{name: "text with no end", packets: `{PACKET, 'fields': [ID, LENGTH, {'name': 'A', 'type': 'ascii'}, {'name': 'B', 'type': 'byte'}]}`,
		hex: "100005 0102", want: "P unparsed=0102", note: `field "A": it has no size, terminator or length`},
	{name: "a value twice", packets: `{PACKET, 'fields': [ID, {'name': 'A', 'type': 'enum', 'size': 1, 'values': [{'name': 'X', 'value': 1}, {'name': 'Y', 'value': '0x01'}]}]}`,
		hex: "10 01", want: "P a=1", note: `"Y" has the same value as "X"`},
	{name: "variants in prose", packets: `{PACKET, 'variants': [{'condition': 'by day', 'fields': [ID, LENGTH, {'name': 'A', 'type': 'byte'}]},
		{'condition': 'by night', 'fields': [ID, LENGTH, {'name': 'B', 'type': 'ushort'}]}]}`,
		hex: "100004 01", want: "P unparsed=01", note: "no field or client version chooses"},
	{name: "no length", packets: `{PACKET, 'fields': [ID, {'name': 'A', 'type': 'ascii-t'}]}`,
		hex: "10 00", want: "Unknown id=16 data=1000", note: "no Length follows its id; left out"},
	{name: "two descriptions", packets: `{PACKET, 'fields': [ID, {'name': 'A', 'type': 'byte'}]}, {PACKET, 'fields': [ID, {'name': 'A', 'type': 'byte'}]},
		{PACKET, 'fields': [ID, {'name': 'B', 'type': 'byte'}]}`,
		hex: "10 01", want: "P a=1", note: "describes it differently"},
}

func TestLayouts(t *testing.T) {
	for _, tt := range layouts {
		t.Run(tt.name, func(t *testing.T) {
			codec, notes := mustImport(t, expand(tt.packets))
			b, _ := hex.DecodeString(strings.ReplaceAll(tt.hex, " ", ""))
			version, _ := wire.ParseVersion(cmp.Or(tt.version, "7.0.95.0"))
			if got := show(codec, b, wire.Context{From: wire.Server, Version: version}); got != tt.want {
				t.Errorf("decodes as %q, want %q", got, tt.want)
			}
			if len(notes) != min(len(tt.note), 1) ||
				slices.ContainsFunc(notes, func(n Note) bool { return !strings.Contains(n.String(), tt.note) }) {
				t.Errorf("the notes are %q, want %q", notes, tt.note)
			}
		})
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"packets\": [,]}":              "test.json:2: this is not JSON",
		"":                                  "test.json:1: this is not JSON",
		"[]":                                "the whole file cannot be a JSON array",
		"{}":                                "describes no packets",
		expand(`{PACKET, 'size': []}`):      "Size cannot be a JSON array",
		expand(`{'id': '0x100'}`):           `packet 1 (no name): its id is "0x100"`,
		expand(`{'id': '1', 'name': 'P'}`):  `packet 1 (P): its direction is ""`,
		expand(`{'id': '1/2', 'subId': 3}`): "its id is 1/2, but its subId is 3",
		strings.Repeat(" ", maxFileSize+1):  "larger than the limit",
	} {
		if _, err := Read("test.json", strings.NewReader(text)); err == nil ||
			!strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want)) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

// Whatever can be read makes a schema that checks, which Import sees to.
func FuzzImport(f *testing.F) {
	for _, tt := range layouts {
		f.Add([]byte(expand(tt.packets)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Read("fuzz.json", bytes.NewReader(data))
		if err != nil {
			return
		}
		if _, _, err := Import(c); err != nil && len(data) < 1<<14 {
			t.Fatal(err)
		}
	})
}
