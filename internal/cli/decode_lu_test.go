package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/wire"
)

// vendorTraffic returns, as lines of JSON, a vendor's construction and update whose components
// another project wrote, and then those of another LOT under the same network id.
func vendorTraffic(t *testing.T) (lines string) {
	type fragment struct {
		name string
		bits int
	}
	join := func(fragments ...fragment) string {
		w := wire.NewWriter(nil, wire.Context{})
		for _, f := range fragments {
			data, err := os.ReadFile(vectors.Path(t, "data/lu_packets/raknet/client/replica/"+f.name+".bin"))
			if err != nil {
				t.Fatal(err)
			}
			w.Bits(wire.Bits{Data: data, Len: f.bits}, f.name)
		}
		length := w.Pos()
		data, _ := w.Finish() // The lines would fail to encode.
		return fmt.Sprintf("%x/%d", data, length)
	}
	constructed := join(fragment{"SimplePhysicsConstruction", 484}, fragment{"VendorConstruction", 3}, fragment{"FxConstruction", 440})
	updated := join(fragment{"SimplePhysicsSerialization", 451}, fragment{"VendorConstruction", 3})
	const (
		line   = `{"protocol":"lu","from":"server","message":%q,"fields":{"network_id":5,"lot":%d,%s"family":null,"unknown_components":%q}}` + "\n"
		header = `"object_id":"1","name":"","age":0,"config":null,"trigger":false,"spawner":null,"spawner_node":null,"scale":null,"world_state":null,"gm_level":null,`
	)
	for _, lot := range []int{1867, 1868} {
		lines += fmt.Sprintf(line, "ReplicaConstruction", lot, header, constructed) + fmt.Sprintf(line, "ReplicaSerialization", lot, "", updated)
	}
	return lines
}

func TestDecodeReadsComponentsWithTheGamesFiles(t *testing.T) {
	files := cdclienttest.Folder(t, cdclient.Tables{ComponentsRegistry: []cdclient.Component{
		{LOT: 1867, Type: 2}, {LOT: 1867, Type: 3}, {LOT: 1867, Type: 16}, {LOT: 1867, Type: 35}, {LOT: 1868, Type: 3}, {LOT: 1868, Type: 48},
	}})
	run := func(input string, args ...string) string {
		t.Helper()
		var out strings.Builder
		root := NewRootCommand()
		root.SetArgs(args)
		root.SetIn(strings.NewReader(input))
		root.SetOut(&out)
		if err := root.ExecuteContext(t.Context()); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, &out)
		}
		return out.String()
	}
	plain := vendorTraffic(t)
	packets := run(plain, "encode")
	decoded := run(plain, "decode", "--lu-files", files, "--format", "json", "--reveal")
	lines := strings.Split(decoded, "\n")
	for i, wants := range [][]string{
		{`"position":{"x":6,"y":7,"z":8}`, `"has_multi_cost_items":true`, `"type":"effect_type"`},
		{`"motion_type":"fixed"`, `"has_coin_items":true`},
		{`"unknown_components":"`}, {`"unknown_components":"`},
	} {
		for _, want := range wants {
			if !strings.Contains(lines[i], want) {
				t.Errorf("want %s in %s", want, lines[i])
			}
		}
	}
	if got := run(decoded, "encode"); got != packets {
		t.Errorf("encoded again as\n%swant\n%s", got, packets)
	}
	first, _, _ := strings.Cut(packets, "\n")
	if got := run(first, "decode", "--protocol", "lu", "--from", "server", "--lu-files", files); !strings.Contains(got, "effect_name") {
		t.Errorf("from hex it is\n%s", got)
	}
}
