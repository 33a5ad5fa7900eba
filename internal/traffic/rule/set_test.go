package rule_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var toy = &traffic.Protocol{Codec: &dynamic.Codec{Protocol: must(schema.Parse(schema.NewSource("toy.wire", `
protocol toy {
	transport tcp
	port 1
	endian big
	framing length
}

enum Color: u8 {
	red = 1
	green = 2
}

struct Item {
	kind: u8
	hue:  u8
}

struct Variable {
	id:    u8
	value: [u8]utf8 secret(id == 6)
}

group Packet {
	length: u8 = size(rest)
	tag id: u8
}

message Say = Packet(1) from both {
	color: Color
	text:  [u8]utf8
}

message Move = Packet(2) from client {
	object:  u64
	x:       i8
	speed:   f32
	running: bool
}

message Bag = Packet(3) from both {
	total: u8 = count(items)
	items: [total]Item
}

message Login = Packet(4) from client {
	name:     [4]latin1
	password: [4]latin1 secret
	pad 1
}

message Batch = Packet(5) from both {
	entries: [u8]Entry
}

message Session = Packet(6) from client {
	variables: [u8]Variable
}

message Shape = Packet(7) from both {
	kind: u8
	if kind == 1 {
		radius: u16
	} else {
		label: [u8]utf8
	}
}

group Entry = Packet(8) {
	tag entry: u8
}

message Shout = Entry(1) from both {
	text: [u8]utf8
}

message Whisper = Entry(2) from both {
	text: [u8]utf8
}
`)))}}

var scope = filter.Scope{Protocols: []*traffic.Protocol{toy}}

const (
	say     = "05 01 01 02 6869"
	move    = "0f 02 fffffffffffffffe 07 3fc00000 01"
	bag     = "06 03 02 0105 0206"
	login   = "0a 04 41004a4b 70777764 ee" // It has junk after the name, and in the padding.
	batch   = "08 05 02 01 01 61 02 01 62"
	session = "0b 06 02 02 01 41 06 04 70777764"
)

func unspaced(text string) string { return strings.ReplaceAll(text, " ", "") }

// message returns what the client has sent, as a reader hands it over.
func message(digits string) (m *traffic.Message) {
	handler := &traffic.Handler{Message: func(read *traffic.Message) { m = new(read.Clone()) }}
	reader := traffic.NewReader(&traffic.Connection{ID: 1, Protocol: toy}, handler)
	reader.Take(traffic.Message{From: wire.Client, Bytes: must(hex.DecodeString(unspaced(digits)))})
	return m
}

func wantHex(t *testing.T, got []byte, want string) {
	t.Helper()
	if hex.EncodeToString(got) != unspaced(want) {
		t.Errorf("got %x, want %s", got, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("the error is %v, and should say %q", err, part)
	}
}

func TestSet(t *testing.T) {
	for _, c := range []struct{ rule, in, out string }{
		{`Say => text = text + "!"`, say, "06 01 01 03 686921"},
		{`text != "=>" => text = "=" + 1 + color`, say, "08 01 01 05 3d31726564"},
		{`Say=>text=upper(replace(text, "h", ""))`, say, "04 01 01 01 49"},
		{`Say => color = green`, say, "05 01 02 02 6869"},
		{`Say => color = text contains "h" ? color + 4 * len(text) : red`, say, "05 01 09 02 6869"},
		{`Say => color = "red"`, say, ""},
		{`Say => text = "x"`, move, ""},
		{`Move => object = object + 1`, move, "0f 02 ffffffffffffffff 07 3fc00000 01"},
		{`Move => object = "18446744073709551613"`, move, "0f 02 fffffffffffffffd 07 3fc00000 01"},
		{`Move => x = -x / 2`, move, "0f 02 fffffffffffffffe fd 3fc00000 01"},
		{`Move => x = bitor(min(x, 100) % 4, 0x10)`, move, "0f 02 fffffffffffffffe 13 3fc00000 01"},
		{`Move => speed = speed * (1 / 2)`, move, "0f 02 fffffffffffffffe 07 3f400000 01"},
		{`Move => running = not running`, move, "0f 02 fffffffffffffffe 07 3fc00000 00"},
		{`Bag => items.hue = items.hue + items.kind`, bag, "06 03 02 0106 0208"},
		{`items.kind == 2 => items.hue = 0`, bag, "06 03 02 0105 0200"},
		{`Bag => items[0].hue = items[1].hue`, bag, "06 03 02 0106 0206"},
		{`Login => password = "new"`, login, "0a 04 41004a4b 6e657700 ee"},
		{`Login => name = "Bo"`, login, "0a 04 426f0000 70777764 ee"},
		{`Whisper => text = text + text`, batch, "09 05 02 01 01 61 02 02 6262"},
		{`Batch => text = upper(text)`, batch, "08 05 02 01 01 41 02 01 42"},
		{`variables.id == 2 => variables.value = "B"`, session, "0b 06 02 02 01 42 06 04 70777764"},
		{`Unknown => data = "0163"`, "02 63 00", "0163"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			m := message(c.in)
			got, err := must(rule.ParseSet(scope, c.rule)).Apply(m)
			if err != nil {
				t.Fatal(err)
			}
			wantHex(t, got, c.out)
			wantHex(t, m.Bytes, c.in)
		})
	}
}

func TestBadSetsAreRefusedAtTheStart(t *testing.T) {
	for text, want := range map[string]string{
		`Say`:                              "FILTER => FIELD = EXPRESSION",
		`Say => text`:                      "FILTER => FIELD = EXPRESSION",
		`Say => text == "a"`:               "FILTER => FIELD = EXPRESSION",
		`Say => text += "a"`:               "FILTER => FIELD = EXPRESSION",
		`Say => text = "a", color = 1`:     "sets one field",
		`Login => name = "Elizabeth"`:      "has room for 4 characters, not 9",
		`=> text = "a"`:                    "the filter is empty",
		`Sai => text = "a"`:                "did you mean Say",
		`Say => txt = "a"`:                 "did you mean text",
		`message == "Say" => x = 1`:        `Say has no field "x"`,
		`Say => 5 = 1`:                     "expected the name of a field",
		`Say => text = hello`:              "put text in quotes",
		`Say => text = 5`:                  "it is text, not a number",
		`Say => text = "a" +`:              "ends too soon",
		`Say => text = uper(text)`:         "did you mean upper",
		`Say => text = replace(text, "a")`: "takes 3",
		`Say => text = [1]`:                "expected a number",
		`Say => color = "blue"`:            `no member "blue"`,
		`Move => x = 100 + 28`:             "128 is outside",
		`Move => x = 1.5`:                  "not a whole number",
		`Move => x = 1 / 0`:                "divides by zero",
		`Move => x = 2 ^ 3`:                "there is no ^",
		`Move => running = 1`:              "true or false",
		`Bag => total = 1`:                 "worked out from other fields",
		`Bag => items = 1`:                 "a group of fields",
		`Bag => items.hue = items[0].hue`:  "by its index",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := rule.ParseSet(scope, text)
			wantError(t, err, want)
		})
	}
}

func TestASetThatFailsGivesItsCauseAndNoBytes(t *testing.T) {
	for _, c := range []struct{ rule, in, want string }{
		{`Move => x = x * 100`, move, "700 is outside"},
		{`Move => object = object + 2`, move, "more than 64 bits"},
		{`Move => x = x / (x - 7)`, move, "divides by zero"},
		{`Move => x = running * 2`, move, "takes a number"},
		{`Login => name = name + "long"`, login, "has room for 4"},
		{`Login => name = password`, login, "--reveal"},
		{`Say => text = x`, say, "has no x"},
		{`from == "client" => text = "a"`, move, "no such field"},
		{`Say => text = "a"`, "03 01 01 05", "does not decode"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			got, err := must(rule.ParseSet(scope, c.rule)).Apply(message(c.in))
			wantError(t, err, c.want)
			wantHex(t, got, "")
		})
	}
}

func TestDropTakesOnlyTheSelectedOfSeveralCarriedMessages(t *testing.T) {
	for _, c := range []struct {
		rule, in string
		selected bool
		rest     string
	}{
		{"Say", say, true, ""},
		{"Say", move, false, ""},
		{"Shout", batch, true, "05 05 01 02 01 62"},
		{"Shout or Whisper", batch, true, ""},
		{"Batch", batch, true, ""},
	} {
		selected, rest := must(rule.ParseDrop(scope, c.rule)).Apply(message(c.in))
		if selected != c.selected {
			t.Errorf("%s on %s: selected is %v", c.rule, c.in, selected)
		}
		wantHex(t, rest, c.rest)
	}
}

func TestBadDropsAndDelaysAreRefused(t *testing.T) {
	_, err := rule.ParseDrop(scope, " ")
	wantError(t, err, "the filter is empty")
	for _, text := range []string{"Say", "Say => 5", "Say => -1s"} {
		_, err = rule.ParseDelay(scope, text)
		wantError(t, err, "FILTER => DURATION")
	}
}

// FuzzSet holds that no rule panics, and that what one gives is a message again.
func FuzzSet(f *testing.F) {
	f.Add(`Say => text = text + "!"`, []byte("\x05\x01\x01\x02hi"))
	f.Add(`true => items[1].hue = max(total, 3) % 2`, []byte("\x06\x03\x02\x01\x05\x02\x06"))
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		set, err := rule.ParseSet(scope, text)
		if err != nil {
			return
		}
		m := message(hex.EncodeToString(data))
		if got, _ := set.Apply(m); got != nil && m.Name != dynamic.UnknownName && set.Field() != "data" {
			if err := message(hex.EncodeToString(got)).Tree().Err; err != nil {
				t.Errorf("%x became %x: %v", data, got, err)
			}
		}
	})
}
