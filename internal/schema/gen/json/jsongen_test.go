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
		"features":[],"sessions":[],"types":[],"externs":[],"structs":[],
		"constants":[{"name":"mask","value":16}],
		"enums":[{"name":"Way","type":` + u8 + `,"members":[{"name":"east","value":2},{"name":"running","value":128,"flag":true}]}],
		"groups":[{"name":"Packet","routes":[{"from":"both","steps":[]}],"header":[{"kind":"tag","name":"id","type":` + u8 + `}]}],
		"messages":[{
			"name":"Walk","doc":"Walk moves.","from":"client",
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
