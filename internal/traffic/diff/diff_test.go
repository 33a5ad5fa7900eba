package diff_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/hexdump"
	"github.com/retrowire/retrowire/wire"
)

const toySchema = `
	protocol toy { transport udp; port 1; endian big; framing datagram }
	type ID = u16 chosen
	group Packet { tag id: u8 }
	struct Item { item: ID; kind: u8; hue: u8 }
	message Login = Packet(1) from client { name: [u8]utf8; password: [u8]utf8 secret }
	message Welcome = Packet(2) from server { you: ID; clock: u8 varies; next: ipv4; pad 1; level: u8 }
	message Say = Packet(3) from both { text: [u8]utf8 }
	message Ping = Packet(4) from both varies { count: u8 }
	message Bag = Packet(5) from server { items: [u8]Item }
	message Batch = Packet(6) from server { entries: [u8]Packet }
	message Step = Packet(7) from both { x: u16; y: u16 }`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	toy   = &traffic.Protocol{Codec: &dynamic.Codec{Protocol: must(schema.Parse(schema.NewSource("toy.wire", toySchema)))}}
	scope = filter.Scope{Protocols: []*traffic.Protocol{toy}}
)

// recording takes messages with commas between them. Each is a connection's digit, > for the
// client or < for the server, and hex.
func recording(messages string) *diff.Recording {
	r := &diff.Recording{Name: "toy"}
	h := &traffic.Handler{Message: r.Add}
	for text := range strings.SplitSeq(messages, ",") {
		text = strings.TrimSpace(text)
		from := map[byte]wire.Side{'>': wire.Client, '<': wire.Server}[text[1]]
		connection := &traffic.Connection{ID: int(text[0] - '0'), Protocol: toy}
		h.Deliver(&traffic.Message{Connection: connection, From: from, Bytes: must(hexdump.Parse(text[2:]))})
	}
	return r
}

// differences returns the lines of the text that tell of messages and fields, with bars between them.
func differences(t *testing.T, a, b string, o diff.Options) string {
	t.Helper()
	var text strings.Builder
	result := diff.Compare(recording(a), recording(b), o)
	if err := result.WriteText(&text, false); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		if strings.HasPrefix(line, " ") {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	if (lines == nil) != (result.Differences() == 0) {
		t.Errorf("%d differences are told as:\n%s", result.Differences(), &text)
	}
	return strings.Join(lines, " | ")
}

func TestWhatCounts(t *testing.T) {
	for name, c := range map[string]struct{ a, b, want string }{
		"an id, a time, an address and padding": {"1<02 0001 10 7f000001 00 05", "1<02 0009 20 0a000002 ff 05", ""},
		"pings":                                 {"1>04 01, 1>03 01 41, 1<04 01", "1>03 01 41, 1<04 07, 1<04 08", ""},
		"one side's order against the other's":  {"1>03 01 41, 1<03 01 42", "1<03 01 42, 1>03 01 41", ""},
		"a password":                            {"1>01 01 41 01 78", "1>01 01 41 02 7979", ""},
		"how messages are packed":               {"1<06 02 03 01 41 03 01 42", "1<03 01 41, 1<06 01 03 01 42", ""},
		"the order in which clients connect": {
			"1>01 01 41 00, 2>01 01 42 00, 1<03 01 61, 2<03 01 62", "1>01 01 42 00, 2>01 01 41 00, 2<03 01 61, 1<03 01 62", "",
		},
		"a value": {"1<07 0001 0002", "1<07 0001 0003", "different A1 B1 server Step | y: 2 -> 3"},
		"a lost and an added message": {
			"1<03 01 41, 1<07 0001 0002", "1<07 0001 0002, 1<05 00",
			`missing A1 server Say {"text":"A"} | extra B2 server Bag {"items":[]}`,
		},
		"the order": {"1<03 01 41, 1<05 00, 1<07 0001 0002", "1<05 00, 1<07 0001 0002, 1<03 01 41", "moved A1 B3 server Say"},
		"an item of a list": {
			"1<05 02 0001 0a 00 0002 0b 00", "1<05 03 0007 09 09 0008 0a 00 0009 0b 00",
			`different A1 B1 server Bag | items[0]: only in B: {"item":7,"kind":9,"hue":9}`,
		},
		"a connection": {"1>03 01 41", "1>03 01 42, 2>03 01 41", `extra B1 client Say {"text":"B"}`},
		"spare bytes":  {"1<07 0001 0002", "1<07 0001 0002 ff", `different A1 B1 server Step | _spare1: only in B: "ff"`},
		"text that would steer a terminal": {
			"1<03 01 41", "1<03 02 1b 63", `different A1 B1 server Say | text: "A" -> "\u001bc"`,
		},
	} {
		if got := differences(t, c.a, c.b, diff.Options{}); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestWhatDoesNotDecodeIsComparedToo(t *testing.T) {
	for _, c := range [][2]string{
		{"1<63 01", "1<63 02"}, {"1<63 01", "1<64 01"}, {"1<07 0001 00", "1<07 0001 01"}, {"1<07 0001 00", "1<07 0001 0000"},
	} {
		if differences(t, c[0], c[1], diff.Options{}) == "" {
			t.Errorf("%s is taken for %s", c[0], c[1])
		}
		if got := differences(t, c[0], c[0], diff.Options{}); got != "" {
			t.Errorf("%s differs from itself: %s", c[0], got)
		}
	}
}

func TestSecretsAreShownOnlyOnRequest(t *testing.T) {
	const x, y, cut = "1>01 01 41 02 7878", "1>01 01 42 02 7979", "1>01 01 41 09 7a7a"
	for _, c := range [][2]string{{x, y}, {x, "1>03 00"}, {x, cut}, {cut, "1>01 01 41 09 7878"}} {
		got := differences(t, c[0], c[1], diff.Options{})
		for _, secret := range []string{"xx", "yy", "zz", "7878", "7a7a"} {
			if got == "" || strings.Contains(got, secret) {
				t.Errorf("%s against %s gave %q", c[0], c[1], got)
			}
		}
	}
	if got := differences(t, x, y, diff.Options{Reveal: true}); !strings.Contains(got, `password: "xx" -> "yy"`) {
		t.Errorf("with Reveal: %s", got)
	}
}

func TestIgnoreAndFilter(t *testing.T) {
	const a, b = "1<07 0001 0002, 1<05 01 0001 0a 00", "1<07 0009 0002, 1<05 01 0001 0a 01, 1>03 01 41"
	const x, hue = "different A1 B1 server Step | x: 1 -> 9", "different A2 B2 server Bag | items[0].hue: 0 -> 1"
	for ignore, want := range map[string]string{
		"Say":                    x + " | " + hue,
		"Say,fields.x":           hue,
		" Say , Bag.items.hue, ": x,
		"Say,items.hue":          x,
		"Say,Step.y,items":       x,
		`from == "client"`:       x + " | " + hue,
		"Say,Step,Bag":           "",
	} {
		var o diff.Options
		if err := o.Ignore.Add(scope, ignore); err != nil {
			t.Fatal(err)
		}
		if got := differences(t, a, b, o); got != want {
			t.Errorf("without %s: %s", ignore, got)
		}
	}
	if got := differences(t, a, b, diff.Options{Filter: must(scope.Compile("Step"))}); got != x {
		t.Errorf("of Step alone: %s", got)
	}
	for ignore, want := range map[string]string{"Stepp": "did you mean", "items[0].hue": "leave out the index"} {
		if err := new(diff.Ignore).Add(scope, ignore); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", ignore, err)
		}
	}
}

func TestReports(t *testing.T) {
	a, b := recording("1>03 01 41, 1<07 0001 0002, 1<05 00"), recording("2>03 01 41, 2<07 0001 0003")
	result := diff.Compare(a, b, diff.Options{})
	var got strings.Builder
	if result.WriteText(&got, false) != nil || result.WriteJSON(&got) != nil {
		t.Fatal("cannot write")
	}
	const want = `A: toy
B: toy

toy connection 1, which is 2 in B
  different  A2 B2          server Step
      y: 2 -> 3
  missing    A3             server Bag {"items":[]}

1 different, 1 missing; 1 the same.
By message: Bag 1, Step 1.
{"same":false,"a":"toy","b":"toy","counts":{"different":1,"extra":0,"missing":1,"moved":0,"same":1},"differences":[` +
		`{"kind":"different","protocol":"toy","from":"server","message":"Step",` +
		`"a":{"connection":1,"number":2},"b":{"connection":2,"number":2},"fields":[{"path":"y","a":2,"b":3}]},` +
		`{"kind":"missing","protocol":"toy","from":"server","message":"Bag",` +
		`"a":{"connection":1,"number":3,"fields":{"items":[]}}}]}` + "\n"
	if d := cmp.Diff(want, got.String()); d != "" {
		t.Error(d)
	}
}

// BenchmarkCompare lines up two recordings of 100,000 messages, and writes the report.
// Its baseline is to decode both and write them as JSON lines.
func BenchmarkCompare(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	generate := func(message func(i int) string) *diff.Recording {
		messages := make([]string, 100_000)
		for i := range messages {
			messages[i] = message(i)
		}
		return recording(strings.Join(messages, ","))
	}
	step := func(i int) string { return fmt.Sprintf("1<07 %08x", i) }
	few := func(int) string { return step(random.IntN(4)) }
	steps := generate(step)
	b.Run("baseline", func(b *testing.B) {
		for b.Loop() {
			printer, scratch := traffic.NewPrinter(io.Discard, true, dynamic.Options{}), new(traffic.Scratch)
			for i := range 2 * len(steps.Messages) {
				printer.Print(scratch.Load(&steps.Messages[i/2]))
			}
		}
	})
	for _, c := range []struct {
		name string
		a, b *diff.Recording
	}{
		{"same", steps, steps},
		{"1% changed", steps, generate(func(i int) string { return step(i + random.IntN(100)/99<<24) })},
		{"all changed", steps, generate(func(i int) string { return step(i + 1<<24) })},
		{"reversed", steps, generate(func(i int) string { return step(99_999 - i) })},
		{"other messages", steps, generate(func(int) string { return "1<03 01 41" })},
		{"four values at random", generate(few), generate(few)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				_ = diff.Compare(c.a, c.b, diff.Options{}).WriteText(io.Discard, false)
			}
		})
	}
}
