package filter_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/wire"
)

const game = `
protocol game {
	transport udp
	port 9
	endian big
	framing datagram
}
enum Way: u8 {
	north = 0
	east = 2
}
struct Spot {
	x: i8
}
group Packet {
	tag id: u8
}
message Walk = Packet(1) from both {
	direction: Way
	path: [u8]Spot
}
message Login = Packet(2) from client {
	name: [3]utf8
	password: [2]utf8 secret
	who: u64
	speed: f32
	admin: bool
}
message Routed = Packet(3) from server {
	inner: Packet
}
`

// sample returns the messages that the tests call a to f.
func sample(t testing.TB) (scope filter.Scope, messages []traffic.Message) {
	p, err := schema.Parse(&schema.Source{Text: game})
	if err != nil {
		t.Fatal(err)
	}
	protocol := &traffic.Protocol{Codec: &dynamic.Codec{Protocol: p}}
	handler := &traffic.Handler{Message: func(m *traffic.Message) { messages = append(messages, m.Clone()) }}
	for i, sent := range []string{
		"c 01 02 02 05 ff", "s 01 00 00", "c 02 416e6e 7077 fffffffffffffffe 3dcccccd 01", "s 03 01 02 01 07", "c 09 ab", "c 01",
	} {
		data, _ := hex.DecodeString(strings.ReplaceAll(sent[1:], " ", ""))
		c := &traffic.Connection{ID: 1 + i/3, Protocol: protocol, Client: netip.MustParseAddrPort("192.0.2.1:5")}
		traffic.NewReader(c, handler).Feed(time.Unix(int64(i), 0),
			map[byte]wire.Side{'c': wire.Client, 's': wire.Server}[sent[0]], data)
	}
	return filter.Scope{Protocols: []*traffic.Protocol{protocol}}, messages
}

func selected(t *testing.T, scope filter.Scope, messages []traffic.Message, text string) (letters string) {
	f, err := scope.Compile(text)
	if err != nil {
		t.Fatal(err)
	}
	for i := range messages {
		if f.Match(&messages[i]) {
			letters += string(rune('a' + i))
		}
	}
	return letters
}

func TestMatch(t *testing.T) {
	scope, messages := sample(t)
	for text, want := range map[string]string{
		` `:                                    "abcdef",
		`message == "Walk"`:                    "abf",
		`message == Walk && from == server`:    "b",
		`Walk`:                                 "abdf",
		`Unknown or error`:                     "ef",
		`not message == "Walk"`:                "cde",
		`message not in ["Walk", Login]`:       "de",
		`connection == 2 and size < 3`:         "ef",
		`direction == "east"`:                  "ad",
		`fields.direction == 2`:                "ad",
		`direction != east`:                    "b",
		`Routed.inner == "Walk"`:               "d",
		`path.x < 0`:                           "a",
		`0 > path.x`:                           "a",
		`path.x != 5`:                          "d",
		`path[1].x == -1`:                      "a",
		`path[0].x in 6..9`:                    "d",
		`path.x == size`:                       "a",
		`path`:                                 "ad",
		`who == "18446744073709551614"`:        "c",
		`who == "18446744073709551615"`:        "",
		`who > 0x7fffffffffffffff`:             "c",
		`speed == 0.1`:                         "c",
		`admin`:                                "c",
		`admin == false`:                       "",
		`name startsWith "An"`:                 "c",
		`name matches "(?i)^ann$"`:             "c",
		`password == "pw"`:                     "",
		`Unknown and id == 0x09`:               "e",
		`id == 1`:                              "",
		`data contains "ab"`:                   "e",
		`client startsWith "192.0.2.1:"`:       "abcdef",
		`server`:                               "",
		`time >= "1970-01-01T00:00:04"`:        "ef",
		`direction not in [2]`:                 "b",
		`not (direction in [2])`:               "bcef",
		`not direction not in [2]`:             "acdef",
		`name not contains "x"`:                "c",
		`name not matches "^A"`:                "",
		`name matches "^\w\w\w\b"`:             "c",
		`name matches "^\\w+$"`:                "c",
		`name matches "\d"`:                    "",
		`time >= "00:00:04"`:                   "ef",
		`time < "0:00:01.5"`:                   "ab",
		`time >= "1970-01-01 00:00:04"`:        "ef",
		`time >= "1970-01-01T01:00:04+01:00"`:  "ef",
		`time == "00:00:02"`:                   "c",
		`time != "00:00:02.000"`:               "abdef",
		`time in "00:00:01".."00:00:02"`:       "bc",
		`time startsWith "1970-01-01 00:00"`:   "abcdef",
		`time > "1970-01-02"`:                  "",
		`protocol == "game" and not transport`: "abcdef",
	} {
		if got := selected(t, scope, messages, text); got != want {
			t.Errorf("%s selects %q, want %q", text, got, want)
		}
	}
	scope.Reveal = true
	if got := selected(t, scope, messages, `password == "pw"`); got != "c" {
		t.Errorf("a revealed password selects %q", got)
	}
}

func TestTimesWithoutADateAreComparedByTheClock(t *testing.T) {
	scope, messages := sample(t)
	for i := range messages {
		messages[i].Time = traffic.Dateless(time.Duration(i) * time.Hour)
	}
	for _, text := range []string{`time >= "04:00"`, `time >= "2026-12-30 04:00:00"`} {
		if got := selected(t, scope, messages, text); got != "ef" {
			t.Errorf("%s selects %q", text, got)
		}
	}
}

func TestAnAccentMatchesHoweverItIsTyped(t *testing.T) {
	scope, messages := sample(t)
	copy(messages[2].Bytes[1:], "Z\u00eb")
	for _, text := range []string{"name == 'Ze\u0308'", "name contains 'e\u0308'", "name == 'Z\u00eb'"} {
		if got := selected(t, scope, messages, text); got != "c" {
			t.Errorf("%+q selects %q", text, got)
		}
	}
}

func TestMistakesAreNamedAndPlaced(t *testing.T) {
	scope, _ := sample(t)
	for _, c := range []struct{ text, at, says string }{
		{`message = "Walk"`, `=`, "=="},
		{`message == "Wakl"`, `"Wakl"`, `did you mean Walk`},
		{`message == Wakl`, `Wakl`, `did you mean Walk`},
		{`mesage == "Walk"`, `mesage`, `did you mean message`},
		{`name == "é" and path.y > 1`, `y`, `field "y"`},
		{`Login.direction == 1`, `direction`, "Login has no field"},
		{`direction == "server"`, `"server"`, `from == "server"`},
		{`direction == "up"`, `"up"`, "north, east"},
		{`size == "big"`, `"big"`, "a number, not text"},
		{`size + 1`, `+`, "not a comparison"},
		{`name[0] == 1`, `0`, "only a list"},
		{`name matches "("`, `"("`, "missing closing"},
		{`size in 5`, `5`, "a list"},
		{`who == 18446744073709551614`, ``, "in quotes"},
		{`(size > 1`, ``, "ends too soon"},
		{`name == "Ann`, ``, "not closed"},
		{`name == "C:\dir"`, ``, `write \\`},
		{`time > "noon"`, `"noon"`, `"03:44:25"`},
		{`time > 5`, `5`, `"03:44:25"`},
		{`name matches "\d" or nmae`, `nmae`, "did you mean name"},
		{`name matches "(.*){1000}(.?){1000}z"`, `"(.*){1000}(.?){1000}z"`, "the limit is 1000"},
		{`size >`, ``, "ends too soon"},
		{strings.Repeat("(", filter.MaxLength+1), ``, "limit"},
	} {
		_, err := scope.Compile(c.text)
		mistake, ok := errors.AsType[*filter.Error](err)
		if !ok || !strings.Contains(mistake.Message, c.says) || c.at != "" &&
			string([]rune(c.text)[mistake.From:mistake.To]) != c.at {
			t.Errorf("%.40s: got %v, want %q at %s", c.text, err, c.says, c.at)
		}
	}
}

func TestComplete(t *testing.T) {
	scope, _ := sample(t)
	for typed, want := range map[string]string{
		`mes`:                      `0 [message]`,
		`name == "é" and Lo`:       `16 [Login]`,
		`Walk.`:                    `5 [direction path]`,
		`fields.path[0].`:          `15 [x]`,
		`direction == "e`:          `13 ["east"]`,
		`from in ["client", `:      `19 ["client" "server"]`,
		`name contains "some text`: `24 []`,
	} {
		from, found := scope.Complete(typed)
		var texts []string
		for _, c := range found {
			texts = append(texts, c.Text)
		}
		if got := fmt.Sprint(from, " ", texts); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	scope, messages := sample(f)
	for _, seed := range []string{`not Walk.path[0].x in -1..2 or name matches "a" and from != server`, `a.b["c"][1] == size`, `fields[0] > -"1"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scope.Complete(text)
		compiled, err := scope.Compile(text)
		if err != nil && err.Error() == "" {
			t.Error("the error says nothing")
		}
		for i := range messages {
			compiled.Match(&messages[i])
		}
	})
}

func TestBytesAreSearchedAsText(t *testing.T) {
	scope, _ := sample(t)
	var messages []traffic.Message
	handler := &traffic.Handler{Message: func(m *traffic.Message) { messages = append(messages, m.Clone()) }}
	reader := traffic.NewReader(&traffic.Connection{Protocol: scope.Protocols[0]}, handler)
	for _, datagram := range []string{"\x09\xffHello", "\x09H\x00e\x00l\x00l\x00o\x00", "\x09Help"} {
		reader.Feed(time.Time{}, wire.Client, []byte(datagram))
	}
	for text, want := range map[string]string{
		`data contains "Hello"`:     "ab",
		`data contains "48656c"`:    "ac",
		`data matches "(?i)help$"`:  "c",
		`data not contains "Hello"`: "c",
	} {
		if got := selected(t, scope, messages, text); got != want {
			t.Errorf("%s selects %q, want %q", text, got, want)
		}
	}
}

func TestAFieldWinsOverTheProxysMarkOfItsName(t *testing.T) {
	scope, messages := sample(t)
	messages[0].Amend().Change = &traffic.Change{Kind: traffic.Changed}
	if got := selected(t, scope, messages, "changed"); got != "a" {
		t.Errorf("the mark selects %q", got)
	}
	p, err := schema.Parse(&schema.Source{Text: strings.Replace(game, "admin:", "changed:", 1)})
	if err != nil {
		t.Fatal(err)
	}
	scope.Protocols[0].Codec.Protocol = p
	for text, want := range map[string]string{"changed": "c", `change == "changed"`: "a"} {
		if got := selected(t, scope, messages, text); got != want {
			t.Errorf("%s selects %q, want %q", text, got, want)
		}
	}
}
