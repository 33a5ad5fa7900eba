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
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/scrub"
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
	s := new(scrubbed)
	c := &traffic.Connection{ID: 1, Protocol: protocol, Client: netip.MustParseAddrPort("[2001:db8::7]:5"), Server: netip.MustParseAddrPort("192.0.2.2:6")}
	s.reader = traffic.NewReader(c, &traffic.Handler{Message: func(m *traffic.Message) {
		var clean traffic.Message
		if clean, s.err = s.Scrub(m); s.err == nil {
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

func TestStandIns(t *testing.T) {
	s := newScrubbed(t, "uo")
	for _, c := range []struct {
		from       wire.Side
		hex, wants string
	}{
		{wire.Client, "ef c0000209 00000007 00000000 0000005f 00000001", `"client":"[3fff::1]:5","server":"198.18.0.2:6"`},
		{wire.Client, "80" + padded("Ann\x00old junk") + padded("hunter2\x00junk") + "ff", `"hex":"80` + padded("Ann") + padded("redacted1") + `ff"`},
		{wire.Server, "8c c0000202 0a21 01020304", `{"address":"198.18.0.2","port":2593,"key":2}`},
		{wire.Client, "91 01020304" + padded("hunter2") + padded("hunter2"), `{"key":2,"account":"redacted1","password":"redacted1"}`},
		{wire.Client, "91 01020304" + padded("hunter234") + padded("hunter234"), `"account":"redacted2"`},
		{wire.Client, "91 01020304" + padded("dact hunter2") + padded("dact"), `"account":"redacted3 redacted1"`},
		{wire.Client, "bd 000c 372e302e39352e3100", `"version":"7.0.95.1"`},
	} {
		if got := s.take(c.from, unhex(c.hex)); !strings.Contains(got, c.wants) || strings.Contains(got, "c00002") {
			t.Errorf("got %s (%v)\nwant %s", got, s.err, c.wants)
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
		if got := newScrubbed(t, "worlds").take(wire.Client, message); err != nil || !strings.Contains(got, `"text":"`+want+`"`) {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}

func TestAddressesInProperties(t *testing.T) {
	entry := func(id, text string) string { return fmt.Sprintf("%s 80 01 %02x %x", id, len(text), text) }
	body := unhex("ff 10" + entry("1a", "mail.home.net:25") + entry("1b", "home.net") + entry("01", "Home"))
	got := newScrubbed(t, "worlds").take(wire.Server, append([]byte{byte(len(body) + 1)}, body...))
	for _, want := range []string{`"host1.example:25"`, `"host2.example"`, `"Home"`} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLeftOut(t *testing.T) {
	s := newScrubbed(t, "worlds")
	for message, want := range map[string]error{"05 01 63 7077": scrub.ErrUnknown, "09 01 06 06 09 70617373": scrub.ErrUndecoded} {
		if s.take(wire.Client, unhex(message)); !errors.Is(s.err, want) {
			t.Errorf("%s: got %v, want %v", message, s.err, want)
		}
	}
	if got := s.take(wire.Client, unhex("05 01 02 7077")); !strings.Contains(got, `"hex":"030102"`) || s.Emptied != 1 {
		t.Errorf("bytes of unknown meaning give %s", got)
	}
	guess := traffic.Message{From: wire.Client, Bytes: unhex("03ff0a")}
	guess.Amend().Guessed = "why not"
	if s.reader.Take(guess); !errors.Is(s.err, scrub.ErrGuessed) {
		t.Errorf("a guess gives %v", s.err)
	}
	s.KeepGuessed = true
	if s.reader.Take(guess); !strings.Contains(s.line, `"guessed":"why not"`) {
		t.Errorf("a kept guess gives %s", s.line)
	}
}

// TestEveryVector holds that stand-ins fit all the messages that other programs wrote.
func TestEveryVector(t *testing.T) {
	address := regexp.MustCompile(`"\d+\.\d+\.\d+\.\d+"`)
	for file, game := range map[string]string{"zhelper": "zhelper", "worlds": "worlds", "uo": "uo", "lu-session": "lu", "lu-messages": "lu"} {
		s := newScrubbed(t, game)
		for _, v := range vectors.Lines[vectors.Vector](t, "vectors/"+file+".jsonl") {
			s.line = ""
			s.reader.Take(traffic.Message{From: v.Context().From, Version: v.Context().Version, Bytes: v.Hex})
			if s.err != nil && !errors.Is(s.err, scrub.ErrUnknown) {
				t.Errorf("%s %s is left out, as one %v", game, v.Message, s.err)
			}
			line := regexp.MustCompile(`version":"[^"]*"|"(198\.18\.|0\.0\.0\.0|255\.255\.)`).ReplaceAllString(s.line, "")
			if found := address.FindString(line); found != "" {
				t.Errorf("%s %s keeps %s", game, v.Message, found)
			}
		}
	}
}
