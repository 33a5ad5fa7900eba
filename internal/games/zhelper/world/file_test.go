package world

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// boardV1 is a file of the first release. Every later one must read it.
//
//go:embed testdata/board_v1.json
var boardV1 string

func sameContents(a, b Contents) bool {
	a.Players, a.Locations = b.Players, b.Locations
	return a.Board == b.Board && a.entrances == b.entrances && bytes.Equal(marshal(fileOf(&a)), marshal(fileOf(&b)))
}

func wantStoredWhole(t *testing.T, c *Contents) {
	t.Helper()
	stored, err := ParseFile(bytes.NewReader(marshal(fileOf(c))))
	if err != nil || !sameContents(stored, *c) {
		t.Errorf("it came back as another board, or with %v", err)
	}
}

func TestAFileOfTheFirstReleaseComesBackAsItWas(t *testing.T) {
	b := newTestBoard(t)
	b.importFile(boardV1)
	b.restart()
	var want bytes.Buffer
	check(t, json.Compact(&want, []byte(boardV1)))
	if got := string(b.Export()); got != want.String() {
		t.Errorf("got  %s\nwant %s", got, &want)
	}
}

func TestTheFullestBoardFitsInAFile(t *testing.T) {
	c := emptyContents()
	for name, kind := range extraKinds {
		for at := range kind.shape.all() {
			v := value{number: maxMilliseconds}
			if name == "note" {
				v = value{text: strings.Repeat("<", maxNoteLength)} // JSON takes six bytes for each.
			}
			c.extras[cellAt(name, at[:len(kind.shape)]...)] = v
		}
	}
	for _, name := range markerKinds {
		for at := range wireKinds[name].shape.all() {
			check(t, c.set(cellAt(name, at[:len(wireKinds[name].shape)]...), one))
		}
	}
	progress := c.progressBySlot()[0]
	for range maxKnownPlayers {
		c.players = append(c.players, &player{name: c.unusedName("Player"), slot: zhelper.Nobody, progress: progress})
	}
	text, err := json.MarshalIndent(fileOf(&c), "", "  ")
	if err != nil || len(text) > api.MaxFileSize {
		t.Errorf("it takes %d bytes (%v)", len(text), err)
	}
}

func TestAFileAsEditorsSaveIt(t *testing.T) {
	want, err := ParseFile(strings.NewReader(boardV1))
	check(t, err)
	for name, text := range map[string]string{
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(boardV1, "\n", "\r\n\r\n"),
		"letter case":  strings.NewReplacer("dead_woods", "Dead_Woods", "overworld", "OVERWORLD").Replace(boardV1),
		"UTF-16":       "\xff\xfe" + strings.Join(strings.Split(boardV1, ""), "\x00") + "\x00",
	} {
		if got, err := ParseFile(strings.NewReader(text)); !sameContents(got, want) || err != nil {
			t.Errorf("%s: got another board, or %v", name, err)
		}
	}
}

func TestABadFileIsExplained(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{boardV1, "", "line 1 is not JSON"},
		{boardV1, "{}", "not an exported board"},
		{boardV1, boardV1 + boardV1, "line 21"},
		{boardV1, boardV1 + strings.Repeat(" ", api.MaxFileSize), "limit"},
		{`"version": 1`, `"version": "1"`, "line 3: the string does not fit there"},
		{`"slots": {`, `"slots": {"remarks": "none", `, `: "remarks" does not fit there`},
		{`"version": 1`, `"version": 2, "quest": 1`, "newer version"},
		{`"hints"`, `"hint"`, `unknown field "hint"`},
		{`"slots"`, `"browser": {"box/0/8": "have"}, "slots"`, `browser: a board has no cell "box/0/8"`},
		{`"slots"`, `"browser": {"quest": "third"}, "slots"`, `browser: quest cannot be set to "third"`},
		{`"slots"`, `"browser": {"race": true}, "slots"`, "neither a whole number nor a string"},
		{`"slots"`, `"browser": {"screen/1": 1}, "slots"`, `browser: a board has no cell "screen/1"`},
		{`"slots"`, `"without_slot": {"Ann": {"timer": 1}}, "slots"`, `without_slot["Ann"]: "timer" is not`},
		{`"slots"`, `"without_slot": {"Ann": {"box/24": "have"}}, "slots"`, `"box/24" is not`},
		{`"slots"`, `"without_slot": {"link": {}}, "slots"`, "a name of their own"},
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
		_, err := ParseFile(strings.NewReader(strings.Replace(boardV1, test.old, test.new, 1)))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.40s: got %v, want %q", test.new, err, test.want)
		}
	}
}

// What is accepted must be safe to send, and be stored without loss.
func FuzzParseFile(f *testing.F) {
	f.Add(boardV1)
	f.Add(`{"format":"retrowire-zhelper-board","version":1,"without_slot":{"Ann":{"note/3":"x","screen_marker/1":1}}}`)
	f.Add(`{"format":"retrowire-zhelper-board","version":1,"slots":{"7":"\u001b[2Jé"},"\n":0}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := ParseFile(strings.NewReader(text))
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Errorf("the error is not one line of text: %q", err)
			}
			return
		}
		for _, packet := range c.Sync() {
			check(t, packet.Validate(wire.Context{}))
		}
		wantStoredWhole(t, &c)
	})
}

// Whatever one client sends, another ends with the server's board, and so does the disk.
func FuzzPlay(f *testing.F) {
	f.Add([]byte("\x67\x00\x34\x26\x68\x00\x34\x02\x01\xc8\x00\x2c\x1c\x0c\x12\x3b\x73\x00\x01\x02"))
	f.Add([]byte("\x72\x00\x80\x02\x02\x03\x00\xff\x00\x00\x00\x00\x01A" + strings.Repeat("\x00", 16)))
	f.Fuzz(func(t *testing.T, input []byte) {
		b := newTestBoard(t)
		watcher, sender := b.zhelper("Watcher"), b.zhelper("")
		messages := zhelper.NewConn(bytes.NewBuffer(input), wire.Server)
		for m, err := messages.ReadMessage(); err == nil; m, err = messages.ReadMessage() {
			switch m := m.(type) {
			case *zhelper.Handshake:
				_ = sender.Handshake(m.Player)
			case zhelper.Packet:
				_ = sender.Handle(m)
			}
		}
		b.wantMirrored(watcher)
	})
}

// Whatever a page asks for, ZHelper ends with the server's board, and so does the disk.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		`{"mark": {"cell": "room/8/63", "value": 33}}`,
		`{"mark": {"cell": "color/1", "value": 4294967295}}`,
		`{"mark": {"cell": "note/7/23", "value": "é"}}`,
		`{"join": {"name": "watcher", "color": 1}}`,
		`{"sighting": {"screen": 200, "dungeon": {"palette": [1, 2, 3, 4], "start": 59, "level": 9, "room": 64}}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var r Request
		if json.Unmarshal(text, &r) != nil {
			return
		}
		b := newTestBoard(t)
		watcher, page := b.zhelper("Watcher"), b.play("Ann")
		_ = page.Request(r)
		if answer := page.news.Answer; answer != nil && answer.Refusal == "" && page.cells[r.Mark.Cell] != r.Mark.Value {
			t.Error("the mark was accepted, and is not on the board")
		}
		b.wantMirrored(watcher)
	})
}

func (b *testBoard) wantMirrored(watcher *tracker) {
	b.t.Helper()
	b.clock.Advance(b.config.PositionPeriod)
	if watcher.copy != b.state.Board {
		b.t.Error("the watcher has another board")
	}
	wantStoredWhole(b.t, &b.state)
}
