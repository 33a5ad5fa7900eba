package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

const header = `protocol pong {
	transport tcp
	port 4000
	endian big
	framing length
}

const max_players = 8

group Packet {
	length: u16 = size(rest) + 2
	tag id: u8
}

enum Hand: u8 { left = 7 }

// Side is a half of the ![table](x).
enum Side: u8 { left = 0, right = 1 }

struct Place {
	x: u8
	y: u4
	z: u4
}
`

const messages = `protocol pong

// Join asks for a paddle.
message Join = Packet(1) from client {
	hand: Hand
	side: Side // Where to stand.
	if side == left {
		at: Place
	}
	x: [u8]utf8
}
`

// An editor has a server to itself, and a folder with pong.wire and join.wire.
type editor struct {
	*testing.T
	conn     *jsonrpc2.Conn
	dir      string
	mistakes map[string][]protocol.Diagnostic // by file name
	served   chan error
}

func checkExamples(p *schema.Protocol) error { return (&dynamic.Codec{Protocol: p}).CheckExamples() }

func connect(t *testing.T) *editor {
	e := &editor{T: t, mistakes: map[string][]protocol.Diagnostic{}, served: make(chan error, 1)}
	e.dir = filepath.Join(t.TempDir(), "my 100% schémas")
	e.must(os.Mkdir(e.dir, 0o700))
	e.must(os.WriteFile(filepath.Join(e.dir, "pong.wire"), []byte(header), 0o600))
	e.must(os.WriteFile(filepath.Join(e.dir, "join.wire"), []byte(messages), 0o600))
	ours, theirs := net.Pipe()
	go func() { e.served <- (&Server{Check: checkExamples}).Serve(t.Context(), theirs) }()
	e.conn = jsonrpc2.NewConn(t.Context(), jsonrpc2.NewBufferedStream(ours, jsonrpc2.VSCodeObjectCodec{}), e)
	return e
}

func start(t *testing.T) *editor {
	e := connect(t)
	e.call("initialize", struct{}{}, nil)
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params protocol.PublishDiagnosticsParams
	if err := json.Unmarshal(*request.Params, &params); err != nil || params.Diagnostics == nil {
		e.Errorf("%s: %v", *request.Params, err)
	}
	e.mistakes[filepath.Base(params.URI)] = params.Diagnostics
}

func (e *editor) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *editor) call(method string, params, result any) {
	e.Helper()
	e.must(e.conn.Call(e.Context(), method, params, result))
}

func (e *editor) file(name string) protocol.TextDocumentIdentifier {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(e.dir, name)), "/")
	return protocol.TextDocumentIdentifier{URI: (&url.URL{Scheme: "file", Path: path}).String()}
}

// tell sends a notification about a file, and waits until the server has dealt with it.
func (e *editor) tell(method, name, text string) {
	document := map[string]any{"uri": e.file(name).URI, "text": text}
	e.must(e.conn.Notify(e.Context(), "textDocument/"+method,
		map[string]any{"textDocument": document, "contentChanges": []any{document}}))
	e.call("textDocument/documentSymbol", map[string]any{"textDocument": document}, nil)
}

// ask opens a text as join.wire, and makes a request at its ‸.
func (e *editor) ask(method, text string, result any) {
	before, after, _ := strings.Cut(text, "‸")
	e.tell("didOpen", "join.wire", before+after)
	lines := strings.Split(before, "\n")
	at := protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(lines[len(lines)-1]))}
	e.call("textDocument/"+method,
		protocol.TextDocumentPositionParams{TextDocument: e.file("join.wire"), Position: at}, result)
}

// pointAt returns messages with the ‸ of a part of it.
func pointAt(part string) string {
	return strings.Replace(messages, strings.Replace(part, "‸", "", 1), part, 1)
}

func TestMistakesFollowTheTextOfEveryFile(t *testing.T) {
	e := start(t)
	e.tell("didOpen", "pong.wire", strings.Replace(header, "struct Place", "struct Plaice", 1))
	got := e.mistakes["join.wire"]
	if len(got) != 1 || !strings.Contains(got[0].Message, "did you mean Plaice?") || got[0].Range.Start.Line != 7 {
		t.Errorf("a file that is not open has %+v", got)
	}
	e.tell("didClose", "pong.wire", "")
	if got := e.mistakes["join.wire"]; len(got) != 0 {
		t.Errorf("an edit that was not saved has left %+v", got)
	}

	e.tell("didOpen", "join.wire", messages)
	e.tell("didChange", "join.wire", "\ufeffprotocol pong\r\n"+
		"message A = Packet(2) { a: [2]utf8; example \"0005 02 4142\" { a = \"😀\", b = 1 } }\r\n")
	want := protocol.Range{
		Start: protocol.Position{Line: 1, Character: 71},
		End:   protocol.Position{Line: 1, Character: 72},
	}
	got = e.mistakes["join.wire"]
	if !slices.ContainsFunc(got, func(d protocol.Diagnostic) bool { return d.Range == want }) {
		t.Errorf("a wrong example has %+v, want one at %v", got, want)
	}

	e.tell("didChange", "join.wire", strings.Repeat("\n", schema.MaxSourceSize+1))
	if got := e.mistakes["join.wire"]; len(got) != 1 || !strings.Contains(got[0].Message, "larger than") {
		t.Errorf("a huge file has %+v", got)
	}
}

func TestHover(t *testing.T) {
	e := start(t)
	for text, want := range map[string]string{
		pointAt("si‸de: Side"): "```wire\nside: Side\n```\n\nWhere to stand.\n\nIn Join: 1 byte, at byte 4.",
		pointAt("‸x: [u8]"):    "In Join: 1 byte or more, at byte 5 or later.",
		pointAt("Join‸ ="): "Size: 6 bytes or more.\n\n```text\noffset  size  field\n" +
			"0       2     length\n2       1     id\n" +
			"3       1     hand\n4       1     side\n              if side == left\n" +
			"5       2       at\n5+      1+    x\n```",
		pointAt("at: Pl‸ace"):                "1.4     0.4   z",
		pointAt("side: S‸ide"):               `!\[table]`,
		messages + "struct S { n: ‸u24le }":  "An unsigned integer of 24 bits, with its low byte first.",
		pointAt("[u8]‸utf8"):                 "Text in this encoding",
		pointAt("side == left‸ {") + "junk{": "enum Side",
		pointAt("// Jo‸in"):                  "",
	} {
		var got struct{ Contents protocol.MarkupContent }
		e.ask("hover", text, &got)
		if !strings.Contains(got.Contents.Value, want) || want == "" && got.Contents.Value != "" {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", text, got.Contents.Value, want)
		}
	}
}

func TestDefinition(t *testing.T) {
	e := start(t)
	example := strings.TrimSuffix(messages, "}\n") + "\texample \"00\" { "
	for text, want := range map[string]string{
		pointAt("= Pac‸ket"):     "Packet {",
		pointAt("if s‸ide"):      "side: Side",
		pointAt("side == l‸eft"): "left = 0",
		example + "hand = ‸left": "left = 7",
		example + "at.‸x = 1 }":  "x: u8",
		example + "‸x = 1 }":     "x: [u8]",
		example + "‸id = 1 }":    "id: u8",
	} {
		var got protocol.Location
		e.ask("definition", text, &got)
		source := map[string]string{e.file("pong.wire").URI: header, e.file("join.wire").URI: messages}[got.URI]
		if at := got.Range.Start; !strings.HasPrefix(strings.Split(source, "\n")[at.Line][at.Character:], want) {
			t.Errorf("%s\nleads to %+v, want %s", text, got, want)
		}
	}
}

func TestCompletion(t *testing.T) {
	e := start(t)
	const in = "protocol pong\nmessage Join = Packet(1) {\n\tside: Side // Not {this: one.\n\tat: Place\n\t"
	const settings = "protocol pong {\n\t"
	const rest = "\n}\ngroup Play { tag id: u8 }\nmessage Hi = Play(1) { next: u8 }"
	for _, c := range []struct{ text, wanted, unwanted string }{
		{messages + "me‸", "message", "switch"},
		{messages + "message Leave = ‸", "Packet", "Place"},
		{messages + "message Leave = Packet(2) ‸", "from", "Packet"},
		{messages + "message Leave = Packet(2) from ‸", "client", "Packet"},
		{messages + "message Leave = Packet(2) from client ‸", "varies", "client"},
		{messages + "message Leave = Packet(‸", "else", "and"},
		{messages + "group Play ‸", "from", "Packet"},
		{messages + "enum Magic: u8 ‸", "checked", "secret"},
		{messages + "type string = [‸", "leb32", "secret"},
		{in + "pad 3 ‸", "bits", "secret"},
		{in + "example \"01\"\n\t\t\"02\" { ‸", "side", "switch"},
		{settings + "‸", "states", "message"},
		{settings + "endian ‸", "little", "tcp"},
		{settings + "after ‸" + rest, "Hi", "Play"},
		{settings + "after Hi: ‸" + rest, "enter", "u8"},
		{settings + "after Hi: enter ‸" + rest, "Play", "Hi"},
		{settings + "after Hi: enter Play if ‸" + rest, "next", "Hi"},
		{in + "‸", "switch", "message"},
		{in + "to: Pl‸", "Place", "secret"},
		{in + "name: [‸", "max_players", "this"},
		{in + "name: [u8]‸", "utf8", "secret"},
		{in + "name: [u8]utf8 ‸", "secret", "utf8"},
		{in + "when: u32 as ‸", "time", "secret"},
		{in + "sum: u32 = ‸", "crc32", "secret"},
		{in + "n: u8 = size(‸", "rest", "secret"},
		{in + "include ‸", "Place", "Side"},
		{in + "if ‸", "id", "x"},
		{in + "if side == ‸", "right", "side"},
		{in + "if side == left ‸", "and", "right"},
		{in + "switch side {\n‸", "case", "pad"},
		{in + "switch side {\ncase ‸", "right", "side"},
		{in + `example "01" { side = left, ‸`, "at", "right"},
		{in + `example "01" { at.‸`, "z", "side"},
		{in + "// at: ‸", "", "Place"},
		{in + `example "at: ‸`, "", "Place"},
	} {
		var got []struct{ Label string }
		e.ask("completion", c.text, &got)
		has := func(label string) bool { return slices.Contains(got, struct{ Label string }{label}) }
		if c.wanted != "" && !has(c.wanted) || has(c.unwanted) {
			t.Errorf("%s\ngives %v, want %s and not %s", c.text, got, c.wanted, c.unwanted)
		}
	}
}

func TestFormatting(t *testing.T) {
	e := start(t)
	var edits []protocol.TextEdit
	e.ask("formatting", "‸protocol   pong\nconst a=1", &edits)
	want := protocol.TextEdit{
		Range:   protocol.Range{End: protocol.Position{Line: 1, Character: 9}},
		NewText: "protocol pong\nconst a = 1\n",
	}
	if !slices.Equal(edits, []protocol.TextEdit{want}) {
		t.Errorf("got %+v", edits)
	}
	e.ask("formatting", "‸protocol   pong\nconst a=", &edits)
	if len(edits) != 0 {
		t.Errorf("a text that does not parse gets %+v", edits)
	}
}

func TestRequestsOutOfTurnAreRefused(t *testing.T) {
	e := connect(t)
	refused := func(method string, params any, code int64) {
		err := e.conn.Call(t.Context(), method, params, nil)
		if got, ok := errors.AsType[*jsonrpc2.Error](err); !ok || got.Code != code {
			t.Errorf("%s: %v, want code %d", method, err, code)
		}
	}
	refused("textDocument/hover", struct{}{}, codeNotInitialized)
	e.call("initialize", struct{}{}, nil)
	refused("textDocument/rename", struct{}{}, jsonrpc2.CodeMethodNotFound)
	refused("textDocument/hover", []int{1}, jsonrpc2.CodeInvalidParams)
	e.call("shutdown", nil, nil)
	refused("textDocument/hover", struct{}{}, jsonrpc2.CodeInvalidRequest)
	e.must(e.conn.Notify(t.Context(), "exit", nil))
	e.must(<-e.served)
}

func FuzzRequests(f *testing.F) {
	for line := range uint32(len(strings.Split(header+messages, "\n"))) {
		f.Add(header+strings.TrimPrefix(messages, "protocol pong"), line, line%13)
	}
	f.Fuzz(func(t *testing.T, text string, line, character uint32) {
		s := &Server{Check: checkExamples, documents: map[string]*document{}}
		at := protocol.TextDocumentPositionParams{
			TextDocument: protocol.TextDocumentIdentifier{URI: "untitled:1"},
			Position:     protocol.Position{Line: line, Character: character},
		}
		s.setText(at.TextDocument.URI, text)
		checkErr := s.checkAll(&glsp.Context{Notify: func(string, any) {}})
		_, hoverErr := s.hover(nil, &protocol.HoverParams{TextDocumentPositionParams: at})
		_, completeErr := s.complete(nil, &protocol.CompletionParams{TextDocumentPositionParams: at})
		_, definitionErr := s.definition(nil, &protocol.DefinitionParams{TextDocumentPositionParams: at})
		if err := errors.Join(checkErr, hoverErr, completeErr, definitionErr); err != nil {
			t.Fatal(err)
		}
	})
}
