package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/internal/schema/gen/lua/luatest"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/protocol/lu"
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

func runWith(t *testing.T, input string, args ...string) string {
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

func TestDecodeReadsComponentsWithTheGamesFiles(t *testing.T) {
	files := cdclienttest.Folder(t, cdclient.Tables{ComponentsRegistry: []cdclient.Component{
		{LOT: 1867, Type: 2}, {LOT: 1867, Type: 3}, {LOT: 1867, Type: 16}, {LOT: 1867, Type: 35}, {LOT: 1868, Type: 3}, {LOT: 1868, Type: 71},
	}})
	plain := vendorTraffic(t)
	packets := runWith(t, plain, "encode")
	decoded := runWith(t, plain, "decode", "--lu-files", files, "--format", "json", "--reveal")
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
	if got := runWith(t, decoded, "encode"); got != packets {
		t.Errorf("encoded again as\n%swant\n%s", got, packets)
	}
	first, _, _ := strings.Cut(packets, "\n")
	if got := runWith(t, first, "decode", "--protocol", "lu", "--from", "server", "--lu-files", files); !strings.Contains(got, "effect_name") {
		t.Errorf("from hex it is\n%s", got)
	}
}

// decodeWithMiniature returns what decode prints for a capture of one side's messages.
func decodeWithMiniature(t *testing.T, from wire.Side, messages ...wire.Message) string {
	t.Helper()
	encode := func(m wire.Message) []byte {
		data, err := m.Append(nil, wire.Context{From: from})
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	datagram := raknetwire.Framed{HasStamp: true}
	datagram.Stamp.Time.Present = true
	for i, m := range messages {
		data := encode(m)
		datagram.Frames = append(datagram.Frames, raknetwire.Frame{Number: uint32(i), Payload: wire.Bits{Data: data, Len: 8 * len(data)}})
	}
	connection := luatest.Connection{Port: lu.DefaultPort, Packets: []luatest.Packet{{From: from, Data: encode(&datagram)}}}
	return runWith(t, "", "decode", "--lu-files", miniature.Folder(t), luatest.Capture(t, "udp", connection))
}

func TestDecodeTakesAnObjectsConfigFromItsSpawner(t *testing.T) {
	const set = lu.ComponentSetSimplePhysics | lu.ComponentSetRender | lu.ComponentSetSmashable | lu.ComponentSetTrigger
	withHealth := func(health int32) (c lu.Components) {
		c.SmashableDestroyable.Stats = wire.Some(lu.Stats{Health: health})
		return c
	}
	got := decodeWithMiniature(t, wire.Server,
		&lu.LoadStaticZone{Zone: lu.Zone{Map: miniature.FirstWorld}},
		&lu.ReplicaConstruction{
			NetworkID: 5, LOT: miniature.Barrel, Spawner: wire.Some[lu.ObjectID](3000), SpawnerNode: wire.Some[int32](1),
			ComponentSet: set, Components: withHealth(4321),
		},
		&lu.ReplicaSerialization{NetworkID: 5, LOT: miniature.Barrel, ComponentSet: set, Components: withHealth(8765)})
	if !strings.Contains(got, "4321") || !strings.Contains(got, "8765") {
		t.Errorf("the barrel's health is missing from\n%s", got)
	}
}

func TestDecodeReadsTheBitsOfSkills(t *testing.T) {
	start := lu.NewStartSkill()
	start.Subject, start.SkillID, start.SkillHandle, start.Behaviors = 1, miniature.SwordSkill, 4, []byte{9, 0, 0, 0}
	got := decodeWithMiniature(t, wire.Client, start,
		&lu.SyncSkill{Subject: 1, SkillHandle: 4, BehaviorHandle: 9, Behaviors: []byte{0}},
		&lu.SyncSkill{Subject: 1, SkillHandle: 4, BehaviorHandle: 9, Behaviors: []byte{0x80}})
	for _, want := range []string{"behaviors: handle=9", "behaviors: hit=false", "hit=true; the rest cannot be read"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
