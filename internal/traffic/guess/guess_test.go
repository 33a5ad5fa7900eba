package guess_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/guess"
	"github.com/retrowire/retrowire/wire"
)

const (
	datagrams = "protocol p { transport udp; port 1; endian big; framing datagram }\ngroup Packet { tag id: u8 }\n"
	sizedByID = "protocol p { transport tcp; port 1; endian little; framing id }\ngroup Packet { tag id: u8 }\n"
)

type failer interface{ Fatalf(string, ...any) }

func parse(t failer, text string) *dynamic.Codec {
	p, err := schema.Parse(schema.NewSource("p.wire", text))
	if err != nil {
		t.Fatalf("%v\nin\n%s", err, text)
	}
	return &dynamic.Codec{Protocol: p}
}

// report compares messages of id 0x46, and holds the draft to checking and to reading them all.
func report(t failer, header string, bodies []string) guess.Report {
	var samples guess.Samples
	handler := &traffic.Handler{Message: func(m *traffic.Message) {
		guess.Unknowns(m, func(subject guess.Subject, n *dynamic.Node) {
			samples.Subject = subject
			samples.Add(1, n)
		})
	}}
	reader := traffic.NewReader(&traffic.Connection{Protocol: &traffic.Protocol{Codec: parse(t, header)}}, handler)
	for _, body := range bodies {
		reader.Split(time.Time{}, wire.Server, []byte("\x46"+body))
	}
	r := samples.Report()
	drafted := parse(t, header+r.Draft)
	for _, body := range bodies {
		m := drafted.Decode([]byte("\x46"+body), wire.Context{From: wire.Server})
		if m.Err != nil || m.Root.Value != r.Name {
			t.Fatalf("%q is read as %v, %v, by\n%s", body, m.Root.Value, m.Err, r.Draft)
		}
	}
	return r
}

func TestFieldsAreRecognized(t *testing.T) {
	for _, test := range []struct {
		header string
		bodies []string
		want   string
	}{
		{datagrams, []string{"\xca\xfe\x00\x07\x03Ann\x90", "\xca\xfe\x00\x08\x05Bobby\x11",
			"\xca\xfe\x00\x09\x04Cleo\xf3"},
			"1 constant u16; 3 counter u16; 5 text [u8]utf8; -1 value u8"},
		{datagrams, []string{"\x00\x09Hello\x00", "\x00\x0cGood day\x00"},
			"1 length u16 = size(rest) + 3; 3 text [until 0]utf8"},
		{datagrams, []string{"Ann\x00\x00\x00\x00\x00\xf1", "Bobby\x00\x00\x00\xf9"}, "1 text [8]utf8; 9 value u8"},
		{datagrams, []string{"Bob\xffHello", "Cecilia\xffGood day"}, "1 text [until 0xff]utf8; -1 text [..]utf8"},
		{datagrams, []string{"Cleo\xff", "Dana\xff"}, "1 text [4]utf8; 5 constant u8"},
		{datagrams, []string{"\x03\x00A\x00n\x00n", "\x04\x00C\x00l\x00e\x00o"}, "1 text [u8]utf16be"},
		{datagrams, []string{"\x01\x91\x92\x93", "\x02\x81\x82\x83\x84\x85\x86"}, "1 list [u8][3]byte"},
		{datagrams, []string{"\x00\xff", "\x01\x00", "\x01\x01"}, "1 counter u16"},
		{datagrams, []string{"\x90", "\x90\xf0\xf1"}, "1 constant u8; 2 rest [..]byte opaque"},
		{datagrams, []string{"", ""}, ""},
		{sizedByID, []string{"\x07\x00\x03Ann", "\x09\x00\x05Bobby"}, "1 length u16 = size(rest) + 3; 3 text [u8]utf8"},
		{sizedByID, []string{"\x90\x91", "\x90\x81\x46\x90\x93"}, "1 constant u8; 2 value u8"},
	} {
		var fields []string
		for _, f := range report(t, test.header, test.bodies).Fields {
			fields = append(fields, fmt.Sprint(f.Offset, " ", f.Kind, " ", f.Type))
		}
		if got := strings.Join(fields, "; "); got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.bodies, got, test.want)
		}
	}
}

func TestADraftSaysWhatWasSeen(t *testing.T) {
	got := report(t, datagrams, []string{"\xca\x03Ann\x90", "\xca\x05Bobby\x11", "\xca\x03Ann\x20"}).Draft
	want := `// A guess from 3 messages. Bytes after the header: 6 (2x), 8 (1x).
message ServerPacket46 = Packet(0x46) from server {
	constant1: u8       // Always ca.
	text2:     [u8]utf8 // Such as "Ann", "Bobby".
	value3:    u8       // From 17 to 144.
}
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestEveryDraftChecksAndReadsItsMessages(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\x00", "\x00\x00", "\x01", "\x03", "\x04", "\xff", "Ann", "A\x00n\x00n\x00", "\"\n", "Cleo",
	})
	body := rapid.Map(rapid.SliceOfN(pieces, 0, 70), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		header := rapid.SampledFrom([]string{datagrams, sizedByID}).Draw(t, "header")
		report(t, header, rapid.SliceOfN(body, 1, 4).Draw(t, "bodies"))
	})
}
