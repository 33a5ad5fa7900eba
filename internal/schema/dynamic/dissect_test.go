package dynamic_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

var codec = func() *dynamic.Codec {
	p, err := schema.Parse(schema.NewSource("t.wire", `
		protocol t { transport udp; port 1; endian big; framing datagram }
		session kinds: u8 default(0)
		group Packet { tag id: u8 }
		enum Way: u8 { north = 0, east = 2, flag running = 0x80 }
		message Name = Packet(1) { length: u8 = untrusted count(name); name: [4]utf8; level: u8 in 1..9 }
		message Odd = Packet(2) { ok: bool; pad 1; ratio: f32; n: leb16; bonus: u8 default(7) }
		message Login = Packet(3) { user: [4]latin1; password: [4]latin1 secret; pad 1 }
		message Walk = Packet(4) from client { way: Way; id64: u64; fast: bool; if fast { speed: u8 } }
		message Zip = Packet(5) { n: u8; text: [..]utf8 compressed(zlib, 99) }
		message Tell = Packet(6) { key: u8; kind: u8; remember kinds[key] = kind }
		message Ask = Packet(7) { key: u8; kind: u8 = recall kinds[key]; if kind == 1 { extra: u8 } }
		message Wrap = Packet(8) { inner: Packet }
		message Many = Packet(9) { bits: [..]Eight }
		message Sign = Packet(10) { title: [4]latin1 terminated; text: [u8]utf16 terminated }
		struct Eight { a: bit; b: bit; c: bit; d: bit; e: bit; f: bit; g: bit; h: bit }`))
	if err != nil {
		panic(err)
	}
	return &dynamic.Codec{Protocol: p}
}()

var client = wire.Context{From: wire.Client}

func decode(text string, ctx wire.Context) *dynamic.Message {
	data, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	return codec.Decode(data, ctx)
}

func encode(text string) (string, error) {
	line, err := dynamic.ParseLine([]byte(text))
	if err != nil {
		return "", err
	}
	data, err := codec.Encode(line)
	return hex.EncodeToString(data), err
}

func TestJSON(t *testing.T) {
	for data, want := range map[string]string{
		"01 01 41000000 05": `"Name","size":7,"fields":{"length":1,"name":"A","level":5}}`,
		"01 03 1b00cdcd 00 ff": `"Name","size":8,"fields":{"length":3,"name":"\u001b","level":0},` +
			`"marks":{"length":"should be 1","level":"out of range: not in 1..9","_spare1":"1 spare byte after the last field"},` +
			`"raw":{"length":"03","length#measured":"01","name":"1b00cdcd","_spare1":"ff"}}`,
		"02 02 09 7fc00001 8100 8381": `"Odd","size":11,"fields":{"ok":true,"ratio":"NaN","n":1,"bonus":7},` +
			`"raw":{"ok":"02","_pad1":"09","ratio":"7fc00001","n":"8100","bonus#flag":"80/1","_fill1":"02/7"}}`,
		"03 4100cdcd 7000cdcd cd":   `"Login","size":10,"fields":{"user":"A","password":"***"}}`,
		"04 82 1000000000000001 00": `"Walk","size":11,"fields":{"way":"east|running","id64":"1152921504606846977","fast":false}}`,
		"08 04 05 00":               `"Wrap","size":4,"fields":{"inner":{"message":"Walk","fields":{"way":5}}},"error":"inner.id64 at offset 3: cut short: needs 8 bytes, has 1","error_path":"inner.id64","error_offset":3}`,
		"63 01":                     `"Unknown","size":2,"fields":{"id":99,"data":"6301"},"marks":{"data":"the schema has no layout for id 99 (0x63)"}}`,
	} {
		got := string(decode(data, client).AppendJSON(nil, dynamic.Options{}))
		want = `{"protocol":"t","from":"client","message":` + want
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", data, got, want)
		}
	}
}

func TestAnEditDropsOnlyWhatItOutdates(t *testing.T) {
	for _, test := range []struct{ data, old, new, want string }{
		{"01 03 4100cdcd 05 ff", `"level":5`, `"level":6`, "01034100cdcd06ff"},
		{"01 03 4100cdcd 05 ff", `"name":"A"`, `"name":"Bo"`, "0102426f000005ff"},
		{"01 03 4100cdcd 05", `"length":3`, `"length":1`, "01014100cdcd05"},
		{"02 02 09 7fc00001 8100 8380", `"ok":true,"ratio":"NaN","n":1`, `"ok":false,"ratio":1,"n":2`, "0200093f800000028380"},
		{"02 00 00 00000000 00 00", `"bonus":7`, `"bonus":8`, "02000000000000008400"},
		{"02 00 00 00000000 00 8400", `,"bonus":8`, ``, "020000000000000000"},
		{"05 01 780101010 0feff41 00420042", `"n":1`, `"n":2`, "05027801010100feff4100420042"},
	} {
		line := string(decode(test.data, client).AppendJSON(nil, dynamic.Options{Reveal: true}))
		if !strings.Contains(line, test.old) {
			t.Fatalf("%s has no %s", line, test.old)
		}
		if got, err := encode(strings.Replace(line, test.old, test.new, 1)); err != nil || got != test.want {
			t.Errorf("%s with %s: got %s, %v; want %s", test.data, test.new, got, err, test.want)
		}
	}
}

func TestSecrets(t *testing.T) {
	for _, data := range []string{"03 41000000 7077 00cd cd cd", "08 03 41000000 7077 00cd cd cd", "03 41000000 707700"} {
		m := decode(data, client)
		line := string(m.AppendJSON(nil, dynamic.Options{}))
		for _, shown := range []string{line, string(m.AppendText(nil, dynamic.Options{}))} {
			if strings.Contains(shown, "pw") || strings.Contains(shown, "77") || strings.Contains(shown, "cd") {
				t.Errorf("the secret or its junk shows in %s", shown)
			}
		}
		if _, err := encode(line); err == nil {
			t.Errorf("%s was encoded", line)
		}
	}
	line := decode("03 41000000 2a2a2a00 00", client).AppendJSON(nil, dynamic.Options{Reveal: true})
	if got, err := encode(string(line)); got != "03410000002a2a2a0000" {
		t.Errorf("a password of three stars gives %s, %v", got, err)
	}
}

func TestEncodeRefusals(t *testing.T) {
	const walk = `{"from":"client","message":"Walk","fields":`
	for line, want := range map[string]string{
		`[1]`:                                "it is a JSON array, not an object",
		`{"from":"client"`:                   "it is not one JSON object",
		`{"message":"Walk"}`:                 `"from" is ""`,
		`{"from":"client","message":"Wlak"}`: "did you mean Walk?",
		`{"from":"server","message":"Walk"}`: "only the client sends Walk",

		walk + `{"way":"est","id64":1,"fast":false}}`:                      `way: Way has no member "est"; did you mean east?`,
		walk + `{"way":256,"id64":1,"fast":false}}`:                        "way: 256 is outside 0..255",
		walk + `{"way":0,"id64":1.5,"fast":false}}`:                        `id64: "1.5" is not a whole number`,
		walk + `{"way":0,"id64":1,"fast":0}}`:                              "fast: expected true or false, found a number",
		walk + `{"way":0,"id64":1,"fast":true}}`:                           "speed: the field is missing",
		walk + `{"way":0,"id64":1,"fast":false,"speed":1}}`:                "speed: the other fields and the client version leave no place for it",
		walk + `{"wya":0,"id64":1,"fast":false}}`:                          "did you mean way?",
		walk + `{"way":0,"way":2,"id64":1,"fast":false}}`:                  "way: it is given twice",
		walk + `{"way":0},"error":"cut short"}`:                            "failed to decode",
		walk + strings.Repeat("[", 3000) + strings.Repeat("]", 3000) + "}": "nest more than",

		`{"from":"client","message":"Name","fields":{"name":"Alice","level":1}}`: "name: too long: 5, where the limit is 4",
	} {
		if got, err := encode(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %s, %v; want %s", line, got, err, want)
		}
	}
}

func TestTerminatedTextThatFillsItsFieldIsWholeAndMarked(t *testing.T) {
	line := string(decode("0a 41424344 02 00590 05a", client).AppendJSON(nil, dynamic.Options{}))
	want := `{"title":"ABCD","text":"YZ"},"marks":{"title":"` + dynamic.MarkUnterminated + `","text":"` + dynamic.MarkUnterminated
	if got, err := encode(line); !strings.Contains(line, want) || got != "0a41424344020059005a" {
		t.Errorf("%s gives %s, %v", line, got, err)
	}
	if m := decode("0a 41424300 00", client); m.Root.HoldsMark() {
		t.Errorf("text with its NUL, or none at all, is marked:\n%s", m.AppendText(nil, dynamic.Options{}))
	}
}

func TestAnAccentInTwoCodePointsIsJoinedOnlyForLatin1(t *testing.T) {
	got, err := encode(`{"from":"client","message":"Sign","fields":{"title":"Zoe\u0308","text":"e\u0308"}}`)
	if want := "0a5a6feb0003006503080000"; got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestALineCarriesWhatTheSessionKnew(t *testing.T) {
	ctx := wire.Context{From: wire.Client, Session: new(wire.Session)}
	decode("06 09 01", ctx)
	line := string(decode("07 09 2a", ctx).AppendJSON(nil, dynamic.Options{}))
	if got, err := encode(line); !strings.HasSuffix(line, `{"key":9,"kind":1,"extra":42}}`) || got != "07092a" {
		t.Errorf("%s gives %s, %v", line, got, err)
	}
}

func TestLimits(t *testing.T) {
	for data, want := range map[string]string{
		strings.Repeat("08", 8) + "63":     "",
		strings.Repeat("08", 9) + "63":     "nest more than 8 deep",
		"09" + strings.Repeat("00", 1<<17): "more than 1048576 fields",
	} {
		if m := decode(data, client); (m.Err == nil) != (want == "") ||
			m.Err != nil && !strings.Contains(m.Err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", data, m.Err, want)
		}
	}
}

func TestColor(t *testing.T) {
	m := decode("01 01 1b000000 05", client)
	if text := string(m.AppendText(nil, dynamic.Options{})); strings.Contains(text, "\x1b") ||
		!strings.Contains(text, `"\x1b"`) {
		t.Errorf("plain text is %q", text)
	}
	if text := string(m.AppendText(nil, dynamic.Options{Color: true})); !strings.Contains(text, "\x1b[32m\"\\x1b\"\x1b[0m") {
		t.Errorf("coloured text is %q", text)
	}
}

// Whatever the encoder accepts must decode again.
func FuzzEncode(f *testing.F) {
	for _, data := range []string{"01 03 1b00cdcd 00 ff", "02 02 09 7fc00001 8100 8381", "08 04 82 1000000000000001 00", "05 01 7801010100feff4100420042", "09 ff"} {
		f.Add(string(decode(data, client).AppendJSON(nil, dynamic.Options{Reveal: true})))
	}
	f.Fuzz(func(t *testing.T, line string) {
		data, err := encode(line)
		if err != nil || !strings.Contains(line, `"client"`) || strings.Contains(line, "Unknown") ||
			strings.Contains(line, "#message") {
			return
		}
		if m := decode(data, client); m.Err != nil {
			t.Errorf("%s gives %s: %v", line, data, m.Err)
		}
	})
}
