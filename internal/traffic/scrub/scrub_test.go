package scrub_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/scrub"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// A scrubbed is one connection of a game, as it comes out of a Scrubber.
type scrubbed struct {
	scrub.Scrubber
	reader *traffic.Reader
	line   string
	err    error
}

func newScrubbed(t *testing.T, name string) *scrubbed {
	game, _ := games.Find(name)
	protocol, err := games.Protocol(game)
	if err != nil {
		t.Fatal(err)
	}
	return scrubbedBy(protocol)
}

func scrubbedBy(protocol *traffic.Protocol) *scrubbed {
	s := new(scrubbed)
	c := &traffic.Connection{
		ID: 1, Protocol: protocol,
		Client: netip.MustParseAddrPort("[2001:db8::7]:5"), Server: netip.MustParseAddrPort("192.0.2.2:6"),
	}
	s.reader = traffic.NewReader(c, &traffic.Handler{Message: func(m *traffic.Message) {
		var clean traffic.Message
		clean, s.err = s.Scrub(m)
		if s.err == nil {
			s.line = string(clean.AppendJSON(nil, dynamic.Options{Reveal: true}))
		}
	}})
	return s
}

func (s *scrubbed) take(from wire.Side, message []byte) string {
	s.line = ""
	s.reader.Split(time.Time{}, from, message)
	return s.line
}

func unhex(text string) []byte {
	b, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	return b
}

func padded(text string) string {
	return hex.EncodeToString(append([]byte(text), make([]byte, 30-len(text))...))
}

func TestSecretsAndAddressesGetStandInsWhenTextIsKept(t *testing.T) {
	s := newScrubbed(t, "uo")
	s.KeepText = true
	for _, c := range []struct {
		from       wire.Side
		hex, wants string
	}{
		{wire.Client, "ef c0000209 00000007 00000000 0000005f 00000001", `"client":"[3fff::1]:5","server":"198.18.0.2:6"`},
		{wire.Client, "80" + padded("Ann\x00old junk") + padded("hunter2\x00junk") + "ff",
			`"hex":"80` + padded("Ann") + padded("redacted1") + `ff"`},
		{wire.Server, "8c c0000202 0a21 01020304", `{"address":"198.18.0.2","port":2593,"key":2}`},
		{wire.Client, "91 01020304" + padded("hunter2") + padded("hunter2"),
			`{"key":2,"account":"redacted1","password":"redacted1"}`},
		{wire.Client, "91 01020304" + padded("hunter234") + padded("hunter234"), `"account":"redacted2"`},
		{wire.Client, "91 01020304" + padded("dact hunter2") + padded("dact"), `"account":"redacted3 redacted1"`},
		{wire.Client, "bd 000c 372e302e39352e3100", `"version":"7.0.95.1"`},
	} {
		if got := s.take(c.from, unhex(c.hex)); !strings.Contains(got, c.wants) || strings.Contains(got, "c00002") {
			t.Errorf("got %s (%v)\nwant %s", got, s.err, c.wants)
		}
	}
}

func TestNamesAndChatGetStandInsInEveryGame(t *testing.T) {
	const name, chat = "Rosalind", "meet me at the mill"
	for game, messages := range map[string][]wire.Message{
		"uo": {&uo.AccountLogin{Account: name}, &uo.PlayCharacter{Name: name}, &uo.ASCIISpeech{Text: chat}},
		"lu": {&lu.ClientValidation{Username: name}, &lu.StringCheck{Recipient: name, Text: chat}},
		"worlds": {
			&worlds.SessInit{Properties: []worlds.SessionProperty{{ID: worlds.SessionIDUsername, Value: name}}},
			&worlds.Whisper{ObjID: worlds.ObjID{Name: name}, Text: chat},
		},
	} {
		s := newScrubbed(t, game)
		for _, m := range messages {
			data, err := m.Append(nil, wire.Context{From: wire.Client})
			if err != nil {
				t.Fatal(err)
			}
			got := s.take(wire.Client, data)
			if !strings.Contains(got, `"text1"`) && !strings.Contains(got, `"text2"`) || strings.Contains(got, name) ||
				strings.Contains(got, chat) {
				t.Errorf("%s: got %s (%v)", game, got, s.err)
			}
		}
	}
}

func TestOnlyPublicFieldsOfAUsersSchemaStay(t *testing.T) {
	p, err := schema.Parse(schema.NewSource("t.wire", `
		protocol t { transport udp; port 1; endian big; framing datagram }
		group Packet { tag id: u8 }
		struct Map { name: [u8]utf8; sum: [2]byte }
		message Join = Packet(1) { who: [u8]utf8; initials: [2]utf8; again: [u8]utf8; photo: [u8]byte; map: Map public }
		message Set = Packet(2) { key: u8; value: [u8]utf8 public(key == 1) }
		message Many = Packet(4) { size: u8 = size(rest); names: [..][u8]utf8 }`))
	if err != nil {
		t.Fatal(err)
	}
	s := scrubbedBy(&traffic.Protocol{Codec: &dynamic.Codec{Protocol: p}})
	for _, c := range []struct{ hex, want string }{
		{"01 03416e6e 4142 03416e6e 02cafe 0241 31 beef",
			`{"who":"text1","initials":"t2","again":"text1","photo":"","map":{"name":"A1","sum":"beef"}}`},
		{"02 01 024f6e", `"value":"On"`},
		{"02 02 024f6e", `"value":"text3"`},
		{"04 ff" + strings.Repeat("02426f", 85), `"names":["t4","t4",`},
	} {
		if got := s.take(wire.Client, unhex(c.hex)); !strings.Contains(got, c.want) {
			t.Errorf("got %s (%v)\nwant %s", got, s.err, c.want)
		}
	}
}

func TestAddressesInText(t *testing.T) {
	for text, want := range map[string]string{
		"join 192.0.2.2:6650 or 203.0.113.9.":       "join 198.18.0.2:6650 or 198.18.0.3.",
		"http://ann:pw@home.example.net/a.world":    "http://host1.example/a.world",
		"http://[2001:db8::7]:80/ ::ffff:10.0.0.1":  "http://[3fff::1]:80/ 3fff::3",
		"at 12:30:05, version 1.10.64 :: 1.2.3.456": "at 12:30:05, version 1.10.64 :: 1.2.3.456",
	} {
		message, err := (&worlds.Text{ObjID: worlds.ObjID{Short: 1}, Text: text}).Append(nil, wire.Context{From: wire.Client})
		s := newScrubbed(t, "worlds")
		s.KeepText = true
		if got := s.take(wire.Client, message); err != nil || !strings.Contains(got, `"text":"`+want+`"`) {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}

func TestAddressesInProperties(t *testing.T) {
	entry := func(id, text string) string { return fmt.Sprintf("%s 80 01 %02x %x", id, len(text), text) }
	body := unhex("ff 10" + entry("1a", "mail.home.net:25") + entry("1b", "home.net") + entry("01", "Home") + entry("03", "24"))
	got := newScrubbed(t, "worlds").take(wire.Server, append([]byte{byte(len(body) + 1)}, body...))
	for _, want := range []string{`"host1.example:25"`, `"host2.example"`, `"text1"`, `"24"`} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatCannotBeScrubbedIsLeftOut(t *testing.T) {
	s := newScrubbed(t, "worlds")
	for message, want := range map[string]error{"05 01 63 7077": scrub.ErrUnknown, "09 01 06 06 09 70617373": scrub.ErrUndecoded} {
		s.take(wire.Client, unhex(message))
		if !errors.Is(s.err, want) {
			t.Errorf("%s: got %v, want %v", message, s.err, want)
		}
	}
	if got := s.take(wire.Client, unhex("05 01 02 7077")); !strings.Contains(got, `"hex":"030102"`) || s.Emptied != 1 {
		t.Errorf("bytes of unknown meaning give %s", got)
	}
	guess := traffic.Message{From: wire.Client, Bytes: unhex("03ff0a")}
	guess.Amend().Guessed = "why not"
	s.reader.Take(guess)
	if !errors.Is(s.err, scrub.ErrGuessed) {
		t.Errorf("a guess gives %v", s.err)
	}
	s.KeepGuessed = true
	s.reader.Take(guess)
	if !strings.Contains(s.line, `"guessed":"why not"`) {
		t.Errorf("a kept guess gives %s", s.line)
	}
}

// TestStandInsFitEveryVector holds that stand-ins fit all the messages that other programs wrote.
func TestStandInsFitEveryVector(t *testing.T) {
	address := regexp.MustCompile(`"\d+\.\d+\.\d+\.\d+"`)
	playerName := regexp.MustCompile(`"name":"[^t"]`)
	for file, game := range map[string]string{"zhelper": "zhelper", "worlds": "worlds", "uo": "uo", "lu-session": "lu", "lu-messages": "lu"} {
		s := newScrubbed(t, game)
		for _, v := range vectors.Lines[vectors.Vector](t, "vectors/"+file+".jsonl") {
			s.line = ""
			s.reader.Take(traffic.Message{From: v.Context().From, Version: v.Context().Version, Bytes: v.Hex})
			if s.err != nil && !errors.Is(s.err, scrub.ErrUnknown) {
				t.Errorf("%s %s is left out, as one %v", game, v.Message, s.err)
			}
			if game == "zhelper" && playerName.MatchString(s.line) {
				t.Errorf("%s keeps a player's name: %s", v.Message, s.line)
			}
			line := regexp.MustCompile(`version":"[^"]*"|"(198\.18\.|0\.0\.0\.0|255\.255\.)`).ReplaceAllString(s.line, "")
			if found := address.FindString(line); found != "" {
				t.Errorf("%s %s keeps %s", game, v.Message, found)
			}
		}
	}
}
