package hexdump

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
)

func TestPlainAndSource(t *testing.T) {
	want := []byte{0x21, 0x05, 0xd8, 0x00}
	for _, text := range []string{
		"2105d800", "2105D800\n", "21 05 d8 00", "21:05:D8:00", "21-05-d8-00", "21,05,d8,00,", "2105 d800", "2105  d800",
		"\ufeff21 05\r\n\r\nd8 00\r\n", "21\t05\rd8\u00a000", "0x2105d800", "0x21 0X05 0xd8 0x0", "0x210x050xd80x00",
		`\x21\x05\xd8\x00`, `"\x21\x05" \` + "\n" + `"\xd8\x00";`, `b'\x21\x05\xd8\x00'`, "21 05 # the id, and {5}\nd8 00 // rest",
		"{0x21, 0x5, 0xd8, 0}", "[0x21, 0x05, 0xd8, 0x00]", "[]byte{0x21, 0x05, 0xd8, 0x00}",
		"unsigned char dead_beef[] = {\n  0x21, 0x05, 0xd8, 0x00\n};\nunsigned int dead_beef_len = 4;\n",
		"/* Frame (4 bytes) */\nstatic const unsigned char pkt0x1[0x4] = {\n0x21, 0x05, /* !. */\n0xd8, 0x00 /* ab} */\n};",
	} {
		if got, err := Parse(text); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%q: got %x, %v", text, got, err)
		}
	}
}

func TestDumps(t *testing.T) {
	const long = "0123456789abcdef" + "ab cd |"
	for name, test := range map[string]struct{ text, want string }{
		"xxd": {`00000000: 3031 3233 3435 3637 3839 6162 6364 6566  0123456789abcdef
00000010: 6162 2063 6420 7c                        ab cd |`, long},
		"xxd, pasted through a web page": {"00000000: 3031 3233 3435 3637 3839 6162 6364 6566 0123456789abcdef\n00000010: 6162 2063 6420 7c ab cd |", long},
		"hexdump -C": {`00000000  30 31 32 33 34 35 36 37  38 39 61 62 63 64 65 66  |0123456789abcdef|
00000010  61 62 20 63 64 20 7c                              |ab cd ||
00000017`, long},
		"hexdump -C with repeats": {`00000000  00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |................|
*
00000030  41                                                |A|
00000031`, strings.Repeat("\x00", 48) + "A"},
		"Wireshark":              {"0000   30 31 32 33 34 35 36 37 38 39 61 62 63 64 65 66   0123456789abcdef\r\n\r\n0010   61 62 20 63 64 20 7c                              ab cd |\r\n", long},
		"Wireshark without text": {"0000   21 05 05 d8", "\x21\x05\x05\xd8"},
		"Wireshark, a later row": {"0030   21 05 05 d8   !...", "\x21\x05\x05\xd8"},
		"Wireshark's stream":     {"    00000000  30 31 32 33 34 35 36 37  38 39 61 62 63 64 65 66   01234567 89abcdef\n    00000010  00   .", long[:16] + "\x00"},
		"Wireshark's pane":       {"0000  21 05 d8   !··", "\x21\x05\xd8"},
		"text2pcap":              {"000000 21 05\n000002 d8", "\x21\x05\xd8"},
		"tcpdump":                {"\t0x0000:  4500 0028  E..(", "E\x00\x00("},
		"od":                     {"000000 61 62  >ab<\n000002", "ab"},
		"edited bytes":           {"00000000: 4142 4344                                abcd", "ABCD"},
		"a log's rows": {`        0  1  2  3  4  5  6  7   8  9  A  B  C  D  E  F
       -- -- -- -- -- -- -- --  -- -- -- -- -- -- -- --
0000   41 42 43                                           ABC`, "ABC"},
		"in a comment": {`// What the client sends:
//         0  1  2  3  4  5  6  7   8  9  A  B  C  D  E  F
//        -- -- -- -- -- -- -- --  -- -- -- -- -- -- -- --
// 0000   41 42 43                                           ABC`, "ABC"},
		"in a block comment":                 {"/*\n * 0000   41 42   AB\n */", "AB"},
		"in a Lua comment":                   {"-- 0000   41 42   AB\n--\n-- 0002   43   C", "ABC"},
		"quoted, with repeats":               {"> 0000  41  |A|\n> *\n> 0003", "AAA"},
		"fenced":                             {"```text\n0000   41 42   AB\n```\n", "AB"},
		"HxD":                                {"Offset(h) 00 01 02 03 04 05 06 07 08 09 0A 0B 0C 0D 0E 0F\n\n00000000  41 42    AB", "AB"},
		"an arrow before the text":           {"0000: 30 31 32 33 34 35 36 37 38 39 61 62 63 64 65 66 ->0123456789abcdef\n0010: 41 ->A", long[:16] + "A"},
		"POL":                                {"0000 09 00 00 41 42" + strings.Repeat(" ", 37) + "...AB... ........", "\x09\x00\x00AB"},
		"POL, through a web page":            {"0000 09 00 00 41 42 ...AB... ........", "\x09\x00\x00AB"},
		"SpyUO":                              {"0000: 41 42" + strings.Repeat(" --", 14) + "\tAB", "AB"},
		"bytes that count as a ruler does":   {"00 01 02 03 04 05 06 07 08 09 0a 0b 0c 0d 0e 0f", "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f"},
		"a dump in a comment above an array": {"// 0000   41   A\n{0x42}", "B"},
		"two packets":                        {"0000   41 42   AB\n\n0000   43   C", "ABC"},
		"groups that look like rows":         {"00000000 00000001\n00000002 00000003", "\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x03"},
	} {
		if got, err := Parse(test.text); err != nil || string(got) != test.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAmbiguousOrBrokenHexIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"21 05 d":          `line 1, column 7: the digit "d" is left over`,
		"210 5":            `line 1, column 3: the digit "0" is left over`,
		"21\r\n05 g8":      `line 2, column 4: 'g' is not a hex digit`,
		"21 0O":            `line 1, column 5: 'O' is not a hex digit`,
		"é 21":             `line 1, column 1: 'é' is not a hex digit`,
		"21 0x":            "line 1, column 4: no digits follow 0x",
		"\x21\x05\x05\xd8": "is not",
		"\x00\x01":         "read binary input with --raw",
		`b'\x21ab'`:        "could be text or hex",
		"{33, 5}":          "line 1, column 2: in an array 33 could be decimal",
		"{0x2105}":         "wider than a byte",
		"{0x21, 0x05,":     "not closed",
		"0x21, {0x05}":     "outside the braces",
		"0000 21 05":       "could be a dump's offset or bytes",

		"0000000 0521 d805\n0000004":                  "swap the bytes",
		"00000000: d8050521 fb025c06  !....\\..":      "xxd -e",
		"0000   21 05   !.\n0010   d8   .":            "line 2, column 1: this row starts at offset 0x10, and the rows before it end at 0x2",
		"0000   21 0g 05   !..":                       "line 1, column 12: 'g' is not a hex digit",
		"0000   21 5 05   !..":                        `line 1, column 11: the digit "5" is left over`,
		"0000   21   !\nsee above":                    "line 2, column 1: this line of the dump does not start with an offset",
		"00000000  00  |.|\n*":                        "no offset follows the *",
		"00000000  00  |.|\n*\nffffffff":              "more than 67108864 bytes",
		"00000000  21   !\n    00000000  22 05   \".": "one side at a time",
	} {
		if got, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %x, %v; want %q", text, got, err, want)
		}
	}
}

// Bytes that are hex digits, spaces and bars make text columns that pass for hex.
func TestRandomBytesComeBackFromEachDump(t *testing.T) {
	enginetest.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.SampledFrom([]byte("  0369abf|.\x00\xff")), 1, 40).Draw(t, "data")
		var xxd, wireshark strings.Builder
		for at := 0; at < len(data); at += 16 {
			row := data[at:min(at+16, len(data))]
			_, text, _ := strings.Cut(strings.TrimSuffix(hex.Dump(row), "|\n"), "  |")
			var pairs []string
			for i := 0; i < len(row); i += 2 {
				pairs = append(pairs, hex.EncodeToString(row[i:min(i+2, len(row))]))
			}
			fmt.Fprintf(&xxd, "%08x: %-39s  %s\n", at, strings.Join(pairs, " "), text)
			fmt.Fprintf(&wireshark, "%04x   %-47s   %s\n", at, fmt.Sprintf("% x", row), text)
		}
		for _, dump := range []string{hex.Dump(data), xxd.String(), wireshark.String()} {
			if got, err := Parse(dump); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("got %x, %v from\n%s", got, err, dump)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("21 05")
	f.Add("char a[] = { 0x21, /* x */ 0 };")
	f.Add(hex.Dump([]byte("ab cd ef 01 23 45 67 89")) + "*\n0000002e")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(text); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("%q has no place", err)
		}
		if got, err := Parse(hex.Dump([]byte(text))); err != nil || string(got) != text {
			t.Errorf("the dump of %q reads as %q, %v", text, got, err)
		}
	})
}
