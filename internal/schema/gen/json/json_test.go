package json

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/retrowire/retrowire/internal/schema"
)

func TestGenerate(t *testing.T) {
	p, err := schema.Parse(schema.NewSource("t.wire", `
		protocol t { transport udp; port 7; endian little; framing datagram }
		const mask = 0x10
		const huge = 0x20000000000001
		enum Way: u8 { east = 2, flag running = 0x80 }
		group Packet { tag id: u8 }
		// Walk moves.
		message Walk = Packet(1) from client {
			way: Way
			if way has running { names: [u8]utf16 max(9) secret }
			example "01 02" { way = east }
		}`))
	if err != nil {
		t.Fatal(err)
	}
	const u8 = `{"kind":"int","bits":8,"endian":"big","coding":"fixed"}`
	const wantText = `{
		"protocol":"t","transport":"udp","port":7,"endian":"little","framing":"datagram","root":"Packet",
		"ports":[[7,7]],"initialisms":[],"states":["Packet"],"transitions":[],
		"features":[],"sessions":[],"types":[],"externs":[],"structs":[],
		"constants":[{"name":"mask","file":"t.wire","value":16},{"name":"huge","file":"t.wire","value":"9007199254740993"}],
		"enums":[{"name":"Way","file":"t.wire","type":` + u8 + `,
			"members":[{"name":"east","value":2},{"name":"running","value":128,"flag":true}]}],
		"groups":[{"name":"Packet","file":"t.wire","framing":{"kind":"datagram","magic":[]},
			"routes":[{"from":"both","steps":[]}],"header":[{"kind":"tag","name":"id","type":` + u8 + `}]}],
		"messages":[{
			"name":"Walk","file":"t.wire","doc":"Walk moves.","from":"client",
			"routes":[{"from":"client","steps":[{"group":"Packet","tag":1}]}],
			"body":[
				{"kind":"field","name":"way","type":{"kind":"enum","name":"Way"}},
				{"kind":"if","condition":{"op":"has","name":"way","value":128},"else":[],"then":[
					{"kind":"field","name":"names","secret":true,"type":
						{"kind":"text","encoding":"utf16le","extent":{"kind":"prefixed","max":9,"type":` + u8 + `}}}]}],
			"examples":[{"from":"client","hex":"0102","values":{"way":"east"}}]}]}`

	text, err := Generate(p)
	var got, want any
	if err := errors.Join(err, json.Unmarshal(text, &got), json.Unmarshal([]byte(wantText), &want)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestStreamsAreDescribed(t *testing.T) {
	p, err := schema.Parse(schema.NewSource("t.wire", `
		protocol t {
			transport tcp; port 7; endian little; framing id
			states Lobby, Game
			after Join: enter Game for client if ready
		}
		feature wide = client >= 2.0
		group Lobby { magic: [2]byte = "ca fe"; tag id: u8 }
		group Game { tag id: u8 }
		message Join = Lobby(1) { ready: bool; if wide { pad 4 } }
		message Say = Game(2) from client { length: u16 = size(rest) + 3; text: [..]utf8 }
		message Done = Game(2) from server {}`))
	if err != nil {
		t.Fatal(err)
	}
	const wantText = `{
		"states":["Lobby","Game"],
		"transitions":[{"kind":"enter","after":"Join","sides":"client","state":"Game",
			"condition":{"op":"value","name":"ready"}}],
		"groups":[
			{"framing":{"kind":"id","magic":[{"at":0,"hex":"cafe"}],"tag_at":2,"sizes":[
				{"tag":1,"from":"both","since":"2.0.0.0","size":8},
				{"tag":1,"from":"both","size":4}]}},
			{"framing":{"kind":"id","magic":[],"tag_at":0,"sizes":[
				{"tag":2,"from":"client","length":{"at":1,"width":2,"endian":"little","scale":1,"offset":3}},
				{"tag":2,"from":"server","size":1}]}}]}`

	text, err := Generate(p)
	var got, want struct {
		States, Transitions any
		Groups              []struct{ Framing any }
	}
	if err := errors.Join(err, json.Unmarshal(text, &got), json.Unmarshal([]byte(wantText), &want)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
