package server

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"
	"unicode"

	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// boardV1 is what [tracker.fill] makes. Every later version must read it.
//
//go:embed testdata/board_v1.json
var boardV1 string

func sameContents(a, b contents) bool {
	return a.Board == b.Board && a.entrances == b.entrances && a.lastNames == b.lastNames && maps.Equal(a.extras, b.extras)
}

func TestTheFileFormatHolds(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.join("Link", 0).fill()
	_, exported := s.request(http.MethodGet, "/default/export", "")
	var got, want bytes.Buffer
	check(t, json.Compact(&got, []byte(exported)))
	check(t, json.Compact(&want, []byte(boardV1)))
	if got.String() != want.String() {
		t.Errorf("got  %s\nwant %s", &got, &want)
	}
}

func TestAFileAsEditorsSaveIt(t *testing.T) {
	want, err := parseFile(strings.NewReader(boardV1))
	check(t, err)
	for name, text := range map[string]string{
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(boardV1, "\n", "\r\n\r\n"),
		"letter case":  strings.NewReplacer("dead_woods", "Dead_Woods", "overworld", "OVERWORLD").Replace(boardV1),
		"UTF-16":       "\xff\xfe" + strings.Join(strings.Split(boardV1, ""), "\x00") + "\x00",
	} {
		if got, err := parseFile(strings.NewReader(text)); !sameContents(got, want) || err != nil {
			t.Errorf("%s: got another board, or %v", name, err)
		}
	}
}

func TestABadFileIsExplained(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{boardV1, "", "line 1 is not JSON"},
		{boardV1, "{}", "not a board"},
		{boardV1, boardV1 + boardV1, "line 21"},
		{boardV1, boardV1 + strings.Repeat(" ", MaxFileSize), "limit"},
		{`"version": 1`, `"version": 2, "quest": 1`, "newer version"},
		{`"hints"`, `"hint"`, `unknown field "hint"`},
		{`"slots"`, `"browser": {"box/0/8": "have"}, "slots"`, `browser: a board has no cell "box/0/8"`},
		{`"slots"`, `"browser": {"quest": "third"}, "slots"`, `browser: quest cannot be set to "third"`},
		{`"slots"`, `"browser": {"race": true}, "slots"`, "neither a whole number nor a string"},
		{`"0": "Link"`, `"8": "Link"`, "no slot 8"},
		{`"23"`, `"24"`, "items: box: out of range: 24"},
		{`"23"`, `"256"`, "line 5"},
		{`"dead_woods"`, `"woods"`, `hints: "woods", at 8, is none of unknown, coast,`},
		{`"63": [7]`, `"64": [7]`, "dungeons[8].markers: room"},
		{`"63": [7]`, `"63": [8]`, "dungeons[8].markers: slot"},
		{`"start": 63`, `"start": 64`, "dungeons[8].start"},
		{`"number": 9`, `"number": "9"`, "line 11"},
		{`18, 123]`, `18]`, "four palette entries"},
		{`[44,`, `[64,`, "dungeons[0].auto_key: palette[0]"},
		{`{"number": 9},`, `{"number": 9}, {},`, "only 9 dungeons"},
	} {
		_, err := parseFile(strings.NewReader(strings.Replace(boardV1, test.old, test.new, 1)))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.40s: got %v, want %q", test.new, err, test.want)
		}
	}
}

// What is accepted must be safe to send, and be stored without loss.
func FuzzParseFile(f *testing.F) {
	f.Add(boardV1)
	f.Add(`{"format":"retrowire-zhelper-board","version":1,"slots":{"7":"\u001b[2Jé"},"\n":0}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseFile(strings.NewReader(text))
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Errorf("the error is not one line of text: %q", err)
			}
			return
		}
		for _, packet := range c.Sync() {
			check(t, packet.Validate(wire.Context{}))
		}
		if again, err := parseFile(bytes.NewReader(formatFile(&c))); !sameContents(again, c) || err != nil {
			t.Errorf("it came back as another board, or with %v", err)
		}
	})
}

// A mirror is a player who applies all that the board sends.
type mirror struct {
	t     *testing.T
	board zhelper.Board
}

func (m *mirror) Close(error) {}

func (m *mirror) SendLatest(_ any, packet []byte) bool {
	message, err := zhelper.Decode(packet, wire.Context{From: wire.Server})
	check(m.t, err)
	check(m.t, m.board.Apply(message))
	return false
}

// Whatever one client sends, another ends with the server's board, and so does
// the disk.
func FuzzPlay(f *testing.F) {
	f.Add(bytesOf(f, "00 ff"+playerBytes("Link")+strings.Join(oneOfEachUpdate, " ")+" c8 00 2c1c0c12 3b  73 00 01 02  72 00 80 01 02 03  03 00"))
	f.Fuzz(func(t *testing.T, input []byte) {
		b := newBoard(emptyContents())
		watcher, sender := &mirror{t: t}, &mirror{t: t}
		_, err := b.join(watcher, zhelper.Player{})
		check(t, err)
		messages := zhelper.NewConn(bytes.NewBuffer(input), wire.Server)
		for m, err := messages.ReadMessage(); err == nil; m, err = messages.ReadMessage() {
			switch m := m.(type) {
			case *zhelper.Handshake:
				_, _ = b.join(sender, m.Player)
			case zhelper.Packet:
				_, _ = b.handle(sender, m)
			}
		}
		b.tellPositions()
		if watcher.board != b.state.Board {
			t.Error("the watcher has another board")
		}
		b.leave(sender)
		b.leave(watcher)
		if stored, err := parseFile(bytes.NewReader(formatFile(&b.state))); !sameContents(stored, b.state) || err != nil {
			t.Errorf("the disk has another board, or %v", err)
		}
	})
}
