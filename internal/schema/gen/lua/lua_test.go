package lua_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen/lua"
	"github.com/retrowire/retrowire/internal/schema/gen/lua/luatest"
	"github.com/retrowire/retrowire/wire"
)

func TestEveryFeatureOfTheLanguage(t *testing.T) {
	for _, dir := range []string{"everything", "everything/datagram", "everything/stream", "everything/summed"} {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			p, err := schema.LoadFS(os.DirFS("../../enginetest/" + dir))
			if err != nil {
				t.Fatal(err)
			}
			p.Name = "everything" // Wireshark has its own use for the name stream.
			luatest.Check(t, &dynamic.Codec{Protocol: p}, lua.Generate(p, lua.Prelude{}), nil)
		})
	}
}

const pong = `protocol pong {
	transport tcp
	port 4000
	endian big
	framing length
}
group Packet {
	length: u16 = size(rest) + 2
	tag id: u8
}
enum Side: u8 { left = 0, right = 1 }
// Join has "quotes", a \ and ]] in its comment.
message Join = Packet(1) from client {
	side: Side
	end:  [u8]utf8
}
message Bye = Packet(2) {}
`

func pongDissector(t *testing.T) []byte {
	t.Helper()
	p, err := schema.Parse(schema.NewSource("pong.wire", pong))
	if err != nil {
		t.Fatal(err)
	}
	return lua.Generate(p, lua.Prelude{})
}

func TestMessagesAreFoundHoweverTCPCutsThem(t *testing.T) {
	t.Parallel()
	stream := bytes.Repeat([]byte("\x00\x08\x01\x01\x03Ann\x00\x03\x02"), 3)
	var connections []luatest.Connection
	var want []string
	for size := 1; size <= len(stream); size++ {
		c := luatest.Connection{Port: 4000}
		for segment := range slices.Chunk(stream, size) {
			c.Packets = append(c.Packets, luatest.Packet{From: wire.Client, Data: segment})
		}
		connections = append(connections, c)
		want = append(want, slices.Repeat([]string{"client Join", "client Bye"}, 3)...)
	}
	capture := luatest.Capture(t, "tcp", connections...)
	for _, flags := range [][]string{nil, {"-2"}} {
		if got := luatest.Messages("pong", luatest.Dissect(t, pongDissector(t), "pong", capture, flags...)); !slices.Equal(got, want) {
			t.Errorf("with flags %q: %d messages, want %d: %q", flags, len(got), len(want), got)
		}
	}
}

func TestFiltersKnowEnumNamesOnAnyPort(t *testing.T) {
	t.Parallel()
	capture := luatest.Capture(t, "tcp", luatest.Connection{Port: 4567, Packets: []luatest.Packet{
		{From: wire.Client, Data: []byte("\x00\x08\x01\x00\x03Ann")},
		{From: wire.Client, Data: []byte("\x00\x08\x01\x01\x03Bob")},
	}})
	frames := luatest.Dissect(t, pongDissector(t), "pong", capture, "-d", "tcp.port==4567,pong", "-Y", `pong.join.side == "right"`)
	if len(frames) != 1 || !slices.Equal(frames[0].Get("pong.join.end"), []string{"Bob"}) {
		t.Errorf("got %q", frames)
	}
}

func TestANameThatWiresharkHasGetsASuffix(t *testing.T) {
	capture := luatest.Capture(t, "tcp", luatest.Connection{Port: 4000, Packets: []luatest.Packet{
		{From: wire.Client, Data: []byte("\x00\x08\x01\x01\x03Bob")},
	}})
	for _, name := range []string{"wow", "raknet", "capture", "any"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, err := schema.Parse(schema.NewSource("t.wire", strings.Replace(pong, "pong", name, 1)))
			if err != nil {
				t.Fatal(err)
			}
			name += "_wire"
			frames := luatest.Dissect(t, lua.Generate(p, lua.Prelude{}), name, capture, "-Y", name+`.join.end == "Bob"`)
			if got := luatest.Messages(name, frames); !slices.Equal(got, []string{"client Join"}) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestFilterNames(t *testing.T) {
	for name, want := range map[string]string{
		"MovementRejection": "uo.movement_rejection",
		"RoomIDRq":          "uo.room_id_rq",
		"OPLInfo":           "uo.opl_info",
		"IsAFriend":         "uo.is_a_friend",
		"Item3D":            "uo.item3d",
	} {
		if got := lua.Filter("uo", name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
