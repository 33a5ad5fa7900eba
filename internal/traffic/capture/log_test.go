package capture_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

const classicUO = `              Ticks: 100 | Client -> Server |  ID: 22   Length: 4
              0  1  2  3  4  5  6  7   8  9  A  B  C  D  E  F
              -- -- -- -- -- -- -- --  -- -- -- -- -- -- -- --
    00000000  22 02 03 04                                       "...

              Ticks: 101 | Client -> Server |  ID: 91   Length: 65
              [ACCOUNT CREDENTIALS HIDDEN]

              Ticks: 81234 | Server -> Client |  ID: 25   Length: 21
              0  1  2  3  4  5  6  7   8  9  A  B  C  D  E  F
              -- -- -- -- -- -- -- --  -- -- -- -- -- -- -- --
    00000000  25 40 00 00 05 0E ED 00  00 64 00 20 00 40 03 40  %@.......d. .@.@
    00000010  41 42 20 43 44                                    AB CD

              Ticks: 81240 | Server -> Client |  ID: 22   Length: 3
              0  1  2  3  4  5  6  7   8  9  A  B  C  D  E  F
              -- -- -- -- -- -- -- --  -- -- -- -- -- -- -- --
    00000000  22 05 01                                          "..
`

const classicNames = "1>GameLogin 1<ContainerContentUpdate 1<MovementAcknowledgment"

func TestClassicUOLog(t *testing.T) {
	want := read(t, []byte(classicUO)).expect(classicNames).json(dynamic.Options{Reveal: true})
	contains(t, want, `"size":65,"fields":{},"note":"the log hides its bytes"`, `{"time":"00:01:21.234",`, `4003404142204344"`)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(classicUO)
	for name, pasted := range map[string]string{
		"CRLF":           strings.ReplaceAll(classicUO, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(classicUO, "\n", "\r"),
		"UTF-16":         utf16,
		"double spacing": strings.ReplaceAll(classicUO, "\n", "\n\n"),
		"no blank lines": strings.TrimSpace(strings.ReplaceAll(classicUO, "\n\n", "\n")),
		"lower case":     strings.ToLower(classicUO),
		"single spaces":  regexp.MustCompile(` +`).ReplaceAllString(classicUO, " "),
		"tabs":           regexp.MustCompile(`  +`).ReplaceAllString(classicUO, "\t"),
		"no-break":       strings.ReplaceAll(classicUO, " ", "\u00a0"),
		"quoted":         "It crashes:\n```\n> " + strings.ReplaceAll(classicUO, "\n", "\n> ") + "```\nAny idea?",
		"remarks":        strings.NewReplacer("Length: 21", "Length: 21  <-- 0x99 here, Length: 5?", "Ticks: 81240", "(then) Ticks: 81240").Replace(classicUO),
		"ids in remarks": strings.NewReplacer("Client |", "Client (0x99, for client -> server) |", "Ticks: 81240", "after client -> server 0x02: Ticks: 81240").Replace(classicUO),
		"remark on rows": strings.Replace(classicUO, "Length: 21\n", "Length: 21\n(see the length: 0x25 had length: 20)\n", 1),
		"colors":         strings.ReplaceAll(classicUO, "25", "\x1b[01;31m\x1b[K25\x1b[m"),
		"arrows":         strings.ReplaceAll(classicUO, "->", "→"),
		"with settings":  "{\n  \"username\": \"Ann\"\n}\n" + classicUO + `{"port":2593}`,
		"our own lines":  want,
	} {
		t.Run(name, func(t *testing.T) {
			if got := read(t, []byte(pasted)).expect(classicNames).json(dynamic.Options{Reveal: true}); got != want {
				t.Errorf("got\n%s", got)
			}
		})
	}
}

func TestDamagedLog(t *testing.T) {
	const cut = "1>GameLogin 1<ContainerContentUpdate! 1<MovementAcknowledgment"
	const absent = "1>GameLogin 1<MovementAcknowledgment"
	for _, c := range []struct{ remove, names, says string }{
		{`(?m)^.*00000010.*\n`, cut, "line 9: packet 0x25 from the server has only the first 16 of its 21 bytes"},
		{`0E ED 00 .*`, cut, "only the first 5 of"},
		{` 43 44`, cut, "only the first 19 of"},
		{`(?m)^.*00000000  25.*\n`, absent, "line 9: packet 0x25 from the server lacks"},
		{`(?m)^.*81234.*\n`, absent, "line 11: these rows have no header"},
		{`Length: 21`, absent, "line 9: this header line is cut"},
		{`(?s)ID: 22   Length: 3.*`, "1>GameLogin 1<ContainerContentUpdate", "line 15: this header line is cut"},
		{`(?s)00000000  25.*81240[^\n]*`, "1>GameLogin", "has the rows of another"},
	} {
		r := read(t, []byte(regexp.MustCompile(c.remove).ReplaceAllString(classicUO, ""))).expect(c.names, c.says)
		for _, o := range []dynamic.Options{{}, {Reveal: true}} {
			if lines := r.json(o); read(t, []byte(lines)).json(o) != lines {
				t.Errorf("read back differently:\n%s%s", lines, read(t, []byte(lines)).json(o))
			}
		}
	}
}

const razor = `>>>>>>>>>> Logging started 26.12.2020 21:04:00 <<<<<<<<<<

21:04:05.1234: Client -> Server 0xEF (Length: 21)
        0  1  2  3  4  5  6  7   8  9  A  B  C  D  E  F
       -- -- -- -- -- -- -- --  -- -- -- -- -- -- -- --
0000   EF 01 00 00 7F 00 00 00  05 00 00 00 00 00 00 00   ................
0010   09 00 00 00 01                                     .....

21:04:05.2000: Client -> Server 0x01 (Length: 4)
0000   01 02 03 04
Macro stopped
21:04:06.0000: Server -> Client [BLOCKED] 0xB9 (Length: 3)
0000   B9 00 03
21:04:07.0000: Razor -> Server 0x02 (Length: 7)
0000   02 01 05 00 00 00 00
>>>>>>>>>> Logging started 12/27/2020 9:00:00 AM <<<<<<<<<<
09:00:01.0000: Razor -> Client 0xB9 (Length: 5)
0000   B9 00 01 00 03
09:00:02.0000: Server -> Client 0xB9 (Length: 3)
0000   B9 00 03
`

func TestRazorLog(t *testing.T) {
	r := read(t, []byte(razor)).expect("1>LoginServerSeed 1<SupportedFeatures 1>MovementRequest 2<SupportedFeatures 2<SupportedFeatures", "line 9: four bytes")
	contains(t, r.json(dynamic.Options{}), `{"time":"21:04:05.1234",`, `"note":"sent by Razor"`,
		`"client_version":"5.0.9.1","fields":{"old_features":3},"note":"blocked by Razor"`, `"note":"read as from a client before 6.0.14.2,`)
}

func TestLUZip(t *testing.T) {
	const construction = "24 808000008000000000001e84800000000000000080"
	r := read(t, zipped(
		"10_2005-2100_[27].bin", string(unhex("27 0100 00")),
		"9_2005-2100_[24]_(2365).bin", string(unhex(construction)),
		"1_2100-1001_[00].bin", string(unhex("00 01000000")),
		"11_2005-2100_(1of2).bin", "half",
		"12_40000-40001.bin", "\x00",
		"notes.txt", "",
	)).expect("1>InternalPing 2<ReplicaConstruction 2<ReplicaSerialization", "ports 40000 and 40001", "1 file with \"of\"")
	contains(t, r.json(dynamic.Options{}), `"message":"ReplicaSerialization","size":4,"fields":{"network_id":1,"lot":2365,`, `"transport":true`)
	contains(t, fmt.Sprint(read(t, zipped("a.txt", "", "b.txt", "")).err), "no messages")
}

func TestBadLines(t *testing.T) {
	const good = `{"protocol":"uo","from":"server","message":"MovementAcknowledgment","fields":{"sequence":5,"notoriety":1}}` + "\n"
	read(t, []byte("```json\n"+strings.Replace(good, "uo", "UO", 1)+"```\n")).expect("0<MovementAcknowledgment")
	read(t, []byte(good+good[:40]+"\n"+strings.Replace(good, "uo", "mine", 1)+strings.Replace(good, "5", "500", 1)+good)).
		expect("0<MovementAcknowledgment 0<MovementAcknowledgment", "line 2: it is not one JSON object",
			`line 3: there is no game "mine"`, "line 4: sequence")
}
