package games_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen/lua/luatest"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func dissector(name string) (*dynamic.Codec, []byte) {
	codec := must(games.Codec(must(games.Find(name))))
	return codec, must(games.Dissector(codec.Protocol))
}

func TestDissectorsAgreeWithTheDecoder(t *testing.T) {
	t.Parallel()
	carriers := map[string]luatest.Carrier{"uo": afterUOLogin, "lu": inRakNetFrame}
	for _, name := range games.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			codec, script := dissector(name)
			luatest.Check(t, codec, script, carriers[name])
		})
	}
}

// inRakNetFrame splits a message that is too long for one frame, as a list of letters can be.
func inRakNetFrame(m *dynamic.Message) (packets []luatest.Packet) {
	parts := slices.Collect(slices.Chunk(m.Bytes, 8000))
	for i, part := range parts {
		frame := raknetwire.Frame{Number: uint32(i), Payload: wire.Bits{Data: part, Len: len(part) * 8}}
		if len(parts) > 1 {
			frame.Split = wire.Some(raknetwire.Split{Part: uint32(i), Parts: uint32(len(parts))})
		}
		datagram := raknetwire.Framed{HasStamp: true, Frames: []raknetwire.Frame{frame}}
		datagram.Stamp.Time.Present = true
		packets = append(packets, luatest.Packet{From: m.From, Data: must(datagram.Append(nil, wire.Context{From: m.From}))})
	}
	return packets
}

// A uoTalk gathers what passes over one connection.
type uoTalk struct {
	*uo.Stream
	packets []luatest.Packet
}

func (c *uoTalk) send(from wire.Side, plain []byte) *uoTalk {
	c.packets = append(c.packets, luatest.Packet{From: from, Data: must(c.Wrap(nil, from, plain))})
	return c
}

func (c *uoTalk) say(from wire.Side, m wire.Message) *uoTalk {
	return c.send(from, must(m.Append(nil, c.Context(from))))
}

func afterUOLogin(m *dynamic.Message) []luatest.Packet {
	seed := uo.LoginServerSeed{Major: 99}
	if v := uint64(m.Version); v != 0 {
		seed = uo.LoginServerSeed{Major: uint32(v >> 48), Minor: uint32(uint16(v >> 32)), Revision: uint32(uint16(v >> 16)), Patch: uint32(uint16(v))}
	}
	c := uoTalk{Stream: uo.NewStream(uo.StreamConfig{})}
	return c.say(wire.Client, &seed).say(wire.Client, &uo.GameLogin{}).send(m.From, m.Bytes).packets
}

// uoSession is an old client's login, and its game connection on another port.
func uoSession(encrypt bool) []luatest.Connection {
	config := uo.StreamConfig{Relays: new(uo.Relays), Encrypt: encrypt}
	login, game := uoTalk{Stream: uo.NewStream(config)}, uoTalk{Stream: uo.NewStream(config)}
	login.say(wire.Client, &uo.LoginServerSeed{Seed: 1, Major: 6, Patch: 6}).
		say(wire.Client, &uo.AccountLogin{Account: "Ann"}).
		say(wire.Server, &uo.PlayServerAck{Port: 7775, Key: 0xef010203})
	game.SetVersion(wire.NewVersion(6, 0, 0, 6), true)
	game.say(wire.Client, &uo.GameLogin{Key: 0xef010203}).
		say(wire.Server, &uo.SupportedFeatures{}). // shorter than a newer client's
		say(wire.Server, &uo.MovementRejection{X: 1496}).
		say(wire.Client, &uo.MovementRequest{})
	return []luatest.Connection{{Port: 7770, Packets: login.packets}, {Port: 7775, Packets: game.packets}}
}

func TestUOIsFollowedAcrossTheRelay(t *testing.T) {
	t.Parallel()
	_, script := dissector("uo")
	want := []string{
		"client LoginServerSeed", "client AccountLogin", "server PlayServerAck",
		"client GameLogin", "server SupportedFeatures", "server MovementRejection", "client MovementRequest",
	}
	for _, size := range []int{1, 3, 1000} {
		connections := uoSession(false)
		var cut []luatest.Packet
		for i, p := range connections[1].Packets {
			if i == 0 { // A real client sends its seed whole.
				cut, p.Data = append(cut, luatest.Packet{From: p.From, Data: p.Data[:4]}), p.Data[4:]
			}
			for piece := range slices.Chunk(p.Data, size) {
				cut = append(cut, luatest.Packet{From: p.From, Data: piece})
			}
		}
		connections[1].Packets = cut
		frames := luatest.Dissect(t, script, "uo", luatest.Capture(t, "tcp", connections...), "-2")
		if got := luatest.Messages("uo", frames); !slices.Equal(got, want) {
			t.Errorf("in segments of %d bytes: %q", size, got)
		}
	}
}

func TestUOOpeningsThatLookLikeOthers(t *testing.T) {
	t.Parallel()
	_, script := dissector("uo")
	fromClient := func(seed string, messages ...wire.Message) luatest.Connection {
		data := []byte(seed)
		for _, m := range messages {
			data = must(m.Append(data, wire.Context{From: wire.Client}))
		}
		return luatest.Connection{Port: uo.DefaultPort, Packets: []luatest.Packet{{From: wire.Client, Data: data}}}
	}
	capture := luatest.Capture(t, "tcp",
		fromClient("\xef\x00\x00\x7f", &uo.AccountLogin{Account: "Ann"}), // from the address 127.0.0.239
		fromClient("\x01\x02\x03\x04", &uo.SystemInfo{}, &uo.GameLogin{Key: 0x01020304}))
	want := []string{"client AccountLogin", "client SystemInfo", "client GameLogin"}
	if got := luatest.Messages("uo", luatest.Dissect(t, script, "uo", capture)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARedirectIsFollowedToAPortOfAnotherProtocol(t *testing.T) {
	t.Parallel()
	const amqpPort = 5672
	_, script := dissector("worlds")
	packet := func(from wire.Side, m wire.Message) []luatest.Packet {
		return []luatest.Packet{{From: from, Data: must(m.Append(nil, wire.Context{From: from}))}}
	}
	self := worlds.ObjID{Short: worlds.SelfID}
	capture := luatest.Capture(t, "tcp",
		luatest.Connection{Port: worlds.DefaultPort, Packets: packet(wire.Server, &worlds.RedirID{ObjID: self, Port: amqpPort})},
		luatest.Connection{Port: amqpPort, Packets: packet(wire.Client, &worlds.Text{ObjID: self, Text: "hello"})})
	if got := luatest.Messages("worlds", luatest.Dissect(t, script, "worlds", capture)); !slices.Equal(got, []string{"server RedirID", "client Text"}) {
		t.Errorf("got %q", got)
	}
}

func TestEncryptedUOIsNotGuessedAt(t *testing.T) {
	t.Parallel()
	_, script := dissector("uo")
	frames := luatest.Dissect(t, script, "uo", luatest.Capture(t, "tcp", uoSession(true)...))
	if got := luatest.Messages("uo", frames); !slices.Equal(got, []string{"client LoginServerSeed", "server PlayServerAck"}) {
		t.Errorf("got %q", got)
	}
	if last := frames[len(frames)-1]; last.Get("uo._unread") == nil {
		t.Errorf("the last frame is %q", last)
	}
}

func TestLUInRealRakNetTraffic(t *testing.T) {
	t.Parallel()
	codec, script := dissector("lu")
	for _, capture := range must(filepath.Glob(filepath.Join(vectors.Path(t, "captures"), "*.pcap"))) {
		var described struct {
			Messages []struct {
				From, Message string
				Hex           vectors.Hex
			}
		}
		if err := json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(capture, "pcap")+"json")), &described); err != nil {
			t.Fatal(err)
		}
		var want []string
		for _, m := range described.Messages {
			if m.Hex != nil { // The longest have only a digest.
				m.Message = codec.Decode(m.Hex, wire.Context{From: map[string]wire.Side{"client": wire.Client, "server": wire.Server}[m.From]}).Root.Value.(string)
			}
			want = append(want, m.From+" "+m.Message)
		}
		frames := luatest.Dissect(t, script, "lu", capture, "-2")
		got := slices.DeleteFunc(luatest.Messages("lu", frames), func(name string) bool {
			m := codec.Protocol.Message(strings.Fields(name)[1])
			return m != nil && m.Pos.Source.Name == "connection.wire"
		})
		// Wireshark shows messages as they arrive, not in the order of their delivery.
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s:\n got %q\nwant %q", capture, got, want)
		}
		if slices.ContainsFunc(frames, func(f luatest.Frame) bool { return f.Get("lu._malformed") != nil }) {
			t.Errorf("%s has a malformed frame", capture)
		}
	}
}
