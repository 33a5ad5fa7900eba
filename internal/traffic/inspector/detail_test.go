package inspector_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
	"github.com/retrowire/retrowire/wire"
)

func layoutOf(d *inspector.Detail) string {
	var fields []string
	for _, f := range d.Fields {
		fields = append(fields, fmt.Sprintf("%s=%s@%d:%d-%d", f.Path, f.Value, f.Buffer, f.Start, f.End))
	}
	return strings.Join(fields, " ")
}

func TestDetailPlacesFieldsToTheBit(t *testing.T) {
	s := withMessages(t, step, "01 d1f4 00", packed)
	for id, want := range map[int]string{
		1: "id=1@0:0-8 running=true@0:8-9 facing=5@0:9-12 x=500@0:12-24 y=7@0:24-40",
		2: "id=1@0:0-8 running=true@0:8-9 facing=5@0:9-12 x=500@0:12-24",
		3: `id=5@0:0-8 papers=@0:8-192 papers.name="Ann"@1:0-32 papers.password="hunter2"@1:32-96`,
	} {
		if got := layoutOf(ask[*inspector.Detail](s, fmt.Sprintf("inspector/messages/%d?reveal=true", id))); got != want {
			t.Errorf("message %d:\ngot  %s\nwant %s", id, got, want)
		}
	}
	if f := ask[inspector.Detail](s, "inspector/messages/2").Failure; f == nil || f.Path != "y" || f.Bit != 24 {
		t.Errorf("the failure is %+v", f)
	}
}

func TestSecretsStayOnTheServer(t *testing.T) {
	cutPacked := packed[:len(packed)-4]
	s := withMessages(t, login, cutLogin, login+"4a4b", packed, cutPacked)
	for id, want := range map[int][]string{
		1: {"04416e6e00********************03"},
		2: {"04416e6e00************"},
		3: {"04416e6e00********************03****"},
		4: {"05" + strings.Repeat("**", 23), "03416e6e****************"},
		5: {"05" + strings.Repeat("**", 21)},
	} {
		var got []string
		for _, b := range ask[inspector.Detail](s, fmt.Sprint("inspector/messages/", id)).Buffers {
			got = append(got, b.Hex)
		}
		if !slices.Equal(got, want) {
			t.Errorf("message %d:\ngot  %v\nwant %v", id, got, want)
		}
	}

	routes := []string{"messages?", "export?", "messages/1?", "messages/2?", "messages/3?", "messages/4?", "messages/5?"}
	leaks := func(answer string) bool {
		return slices.ContainsFunc([]string{"hunt", "68756e74", "68 75 6e 74", "4a4b", "4a 4b"},
			func(s string) bool { return strings.Contains(answer, s) })
	}
	for _, route := range routes {
		if answer := s.text("inspector/" + route); leaks(answer) {
			t.Errorf("%s gives a secret away: %s", route, answer)
		}
		if answer := s.text("inspector/" + route + "reveal=true"); !leaks(answer) {
			t.Errorf("%s does not reveal: %s", route, answer)
		}
	}
	const guess = "filter=password+startsWith+'hun'"
	if masked, revealed := s.list(guess).End, s.list(guess+"&reveal=true").End; masked != 0 || revealed != 2 {
		t.Errorf("a filter on the password selects %d masked, and %d revealed", masked, revealed)
	}
}

func TestAFewNumbersShareALineUnlessOneIsSecret(t *testing.T) {
	d := ask[*inspector.Detail](withMessages(t, "06 01 63 0203"), "inspector/messages/1")
	if got := fmt.Sprint(d.Preview); got != "[[pins.door 1] [pins.safe ***] [at (2, 3)]]" || strings.Contains(layoutOf(d), "99") {
		t.Errorf("the preview is %s, and the fields are %s", got, layoutOf(d))
	}
}

func TestTheListShowsFieldsAsAFilterNamesThem(t *testing.T) {
	protocols := must(builtIn())
	worlds := protocols[slices.IndexFunc(protocols, func(p *traffic.Protocol) bool { return p.Name() == "worlds" })]
	s, f := growing(t, inspector.ForCapture(protocols))
	reader := traffic.NewReader(&traffic.Connection{ID: 1, Protocol: worlds}, f.handler)
	const registration, disappearance = "\x08\xff\x0d\x03Ann\x09", "\x03\x09\x0b"
	reader.Feed(f.now, wire.Server, []byte(registration+disappearance))

	pair := s.list("").Rows[1].Preview[0]
	offered := ask[inspector.Detail](s, "inspector/messages/2").Fields
	for _, text := range []string{pair[0] + " == " + pair[1], offered[len(offered)-2].Filter, "obj_id.short == 9"} {
		if got := idsOf(s.list("filter=" + url.QueryEscape(text))); !slices.Equal(got, []int{2}) {
			t.Errorf("%q selects %v", text, got)
		}
	}
}

func messageOf(p *traffic.Protocol, ctx wire.Context, b []byte) *traffic.Message {
	name, _ := new(dynamic.Decoder).Identify(p.Codec, b, ctx)
	return &traffic.Message{Connection: &traffic.Connection{Protocol: p}, From: ctx.From, Version: ctx.Version,
		Name: name, Bytes: b}
}

func eachExample(p *traffic.Protocol, visit func(*schema.Example, *traffic.Message)) {
	for _, declared := range p.Schema().Messages {
		for _, e := range declared.Examples {
			visit(e, messageOf(p, wire.Context{From: e.From, Version: e.Version}, e.Bytes))
		}
	}
}

// Wherever a message of the four games is cut, each byte of its secrets stays masked.
func TestCutMessagesKeepTheirSecrets(t *testing.T) {
	tried := 0
	for _, p := range must(builtIn()) {
		eachExample(p, func(_ *schema.Example, whole *traffic.Message) {
			for path, n := range whole.Tree().Root.All() {
				for size := n.Start/8 + 1; n.Secret && size <= len(whole.Bytes); size++ {
					tried++
					d := inspector.NewDetail(1, messageOf(p, whole.Context(), whole.Bytes[:size]), false)
					if shown := d.Buffers[0].Hex[n.Start/8*2 : min(size, n.End/8)*2]; strings.Trim(shown, "*") != "" {
						t.Errorf("%s cut to %d bytes shows %s of %s", whole.Name, size, shown, path)
					}
				}
			}
		})
	}
	if tried < 100 {
		t.Errorf("only %d cuts were tried", tried)
	}
}

// What is copied as an example checks when it is pasted beside the one that it came from.
func TestExamplesCanBePasted(t *testing.T) {
	for _, p := range must(builtIn()) {
		copies := map[*schema.Source]map[int]string{}
		eachExample(p, func(e *schema.Example, m *traffic.Message) {
			if copies[e.Pos.Source] == nil {
				copies[e.Pos.Source] = map[int]string{}
			}
			copies[e.Pos.Source][e.Pos.Offset] += inspector.NewDetail(1, m, true).Example + "\n"
		})
		var sources []*schema.Source
		for _, file := range p.Schema().Files {
			var text strings.Builder
			for i := range len(file.Source.Text) {
				text.WriteString(copies[file.Source][i])
				text.WriteByte(file.Source.Text[i])
			}
			sources = append(sources, schema.NewSource(file.Source.Name, text.String()))
		}
		edited, err := schema.Parse(sources...)
		if err == nil {
			err = (&dynamic.Codec{Protocol: edited, Externs: p.Codec.Externs}).CheckExamples()
		}
		if err != nil {
			t.Errorf("%s: %.3000v", p.Name(), err)
		}
	}
}

func TestAFieldsFilterSelectsItsMessage(t *testing.T) {
	for _, p := range must(builtIn()) {
		scope, seen := filter.Scope{Protocols: []*traffic.Protocol{p}}, 0
		eachExample(p, func(_ *schema.Example, m *traffic.Message) {
			for _, field := range inspector.NewDetail(1, m, false).Fields {
				seen++
				if field.Filter == "" || seen%13 != 0 { // Compiling them all is slow.
					continue
				}
				if f, err := scope.Compile(field.Filter); err != nil || !f.Match(m) {
					t.Errorf("%s does not select its message: %v", field.Filter, err)
				}
			}
		})
	}
}

func TestWorkbenchDecodesWithAnEditedSchema(t *testing.T) {
	s := withMessages(t)
	try := func(old, edited, hex string) inspector.DecodeResult {
		files := map[string]string{"toy.wire": strings.Replace(toySchema, old, edited, 1)}
		return ask[inspector.DecodeResult](s, "workbench/decode",
			inspector.DecodeRequest{Protocol: "toy", Files: files, Hex: hex, From: "client"})
	}
	if o := try("y:       u16", "y: u8\nz: u8", "0x01, 0xd1, 0xf4, 0x00, 0x07"); !strings.HasSuffix(layoutOf(o.Detail),
		"y=0@0:24-32 z=7@0:32-40") {
		t.Errorf("an edited layout gives %s", layoutOf(o.Detail))
	}
	if o := try("u12", "Wide", step); o.Checked || o.Detail != nil || len(o.Diagnostics) != 1 ||
		!strings.HasPrefix(fmt.Sprint(o.Diagnostics[0]), "{toy.wire 15 11 4 ") {
		t.Errorf("a mistake gives %+v", o)
	}
	if o := try("count: u32", "count: u32\nexample from client \"0200000001\" { count = 2 }",
		ping); len(o.Diagnostics) != 1 || o.Detail == nil {
		t.Errorf("a wrong example gives %+v", o)
	}
	if o := try("", "", "01 zz"); !strings.Contains(o.Mistake, "column 4") {
		t.Errorf("bad hex gives %+v", o)
	}
	if o := try("", "", ""); !o.Checked || o.Mistake != "" || o.Count != 0 {
		t.Errorf("no hex gives %+v", o)
	}
}

func TestWorkbenchSplitsMessages(t *testing.T) {
	s := mount(t, inspector.ForCapture(must(builtIn())))
	o := ask[inspector.DecodeResult](s, "workbench/decode",
		inspector.DecodeRequest{Protocol: "uo", From: "server", Hex: "7301 8203 7302", Index: 1})
	if o.Count != 3 || o.Detail.Message != "AccountLoginRejected" || o.Detail.File != "account.wire" {
		t.Errorf("got %d messages, and %+v", o.Count, o.Detail)
	}
}

func FuzzDetail(f *testing.F) {
	protocols := append(slices.Clone(must(builtIn())), toy)
	for i, p := range protocols {
		eachExample(p, func(e *schema.Example, m *traffic.Message) {
			if m.Tree().Root.HoldsSecret() {
				f.Add(uint8(i), e.From == wire.Client, e.Bytes)
			}
		})
	}
	f.Add(uint8(len(protocols)-1), true, must(hex.DecodeString(strings.ReplaceAll(packed, " ", ""))))
	f.Fuzz(func(t *testing.T, protocol uint8, fromClient bool, b []byte) {
		ctx := wire.Context{From: wire.Server}
		if fromClient {
			ctx.From = wire.Client
		}
		given := slices.Clone(b)
		d := inspector.NewDetail(1, messageOf(protocols[int(protocol)%len(protocols)], ctx, b), false)
		if !bytes.Equal(b, given) || !json.Valid([]byte(d.JSON)) {
			t.Fatalf("the bytes have changed, or this is no JSON: %s", d.JSON)
		}
		for _, field := range d.Fields {
			if field.End < field.Start || field.End > len(d.Buffers[field.Buffer].Hex)*4 {
				t.Errorf("%+v is outside %s", field, d.Buffers[field.Buffer].Hex)
			}
		}
	})
}
