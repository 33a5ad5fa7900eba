//go:build unix

package main

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/gopacket/gopacket/layers"

	"github.com/retrowire/retrowire/examples/battlenet"
	"github.com/retrowire/retrowire/examples/minecraft"
	"github.com/retrowire/retrowire/examples/raknet4"
	"github.com/retrowire/retrowire/internal/schema/gen/lua/luatest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
	"github.com/retrowire/retrowire/wire"
)

// An example is a folder of examples, with a schema, its generated code and a conversation.
type example struct {
	name, network string
	port          int
	newStream     func() wire.Stream
	decode        wire.DecodeFunc
	// rule is for the proxy, and change does the same to a generated message.
	rule   string
	change func(wire.Message)
}

var (
	minecraftExample = example{
		name: "minecraft", network: "tcp", port: minecraft.DefaultPort, decode: minecraft.Decode,
		newStream: func() wire.Stream { return minecraft.NewStream() },
		rule:      `ServerPluginMessage => channel = "my:other"`, // This one is compressed.
		change: func(m wire.Message) {
			if plugin, ok := m.(*minecraft.ServerPluginMessage); ok {
				plugin.Channel = "my:other"
			}
		},
	}
	battlenetExample = example{
		name: "battlenet", network: "tcp", port: 6113, decode: battlenet.Decode,
		newStream: func() wire.Stream { return battlenet.NewStream() },
		rule:      `Action => orders = "0102"`, // Generated code would refuse a stale checksum.
		change: func(m wire.Message) {
			if action, ok := m.(*battlenet.Action); ok {
				action.Orders = []byte{1, 2}
			}
		},
	}
	raknetExample = example{
		name: "raknet4", network: "udp", port: 60030, decode: raknet4.Decode,
		newStream: func() wire.Stream { return new(wire.DatagramStream) },
		rule:      "OpenReply2 => mtu = 576",
		change: func(m wire.Message) {
			if reply, ok := m.(*raknet4.OpenReply2); ok {
				reply.MTU = 576
			}
		},
	}
)

func eachExample(t *testing.T, test func(*testing.T, example)) {
	testutil.SkipIfShort(t)
	t.Parallel()
	for _, e := range []example{minecraftExample, battlenetExample, raknetExample} {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			test(t, e)
		})
	}
}

func (e example) schema() string { return filepath.Join("../../examples", e.name, e.name+".wire") }

// A turn is one message of a conversation.
type turn struct {
	from         wire.Side
	label        string // the sender and the message's name
	frame, plain []byte
	message      wire.Message
}

// conversation reads the example's conversation with its generated code.
func (e example) conversation(t *testing.T) (turns []turn) {
	text, err := os.ReadFile(filepath.Join("../../examples", e.name, "testdata/conversation.txt"))
	check(t, err)
	stream := e.newStream()
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		words := strings.Fields(line)
		next := turn{from: wire.Client, label: words[0] + " " + words[1]}
		if words[0] == "server" {
			next.from = wire.Server
		}
		next.frame, err = hex.DecodeString(words[2])
		check(t, err)
		stream.Feed(next.from, next.frame)
		plain, err := stream.Next(next.from)
		check(t, err)
		next.plain = slices.Clone(plain)
		next.message, err = e.decode(next.plain, stream.Context(next.from))
		check(t, err)
		if name := next.message.WireInfo().Name; name != words[1] {
			t.Fatalf("generated code reads %s as %s", line, name)
		}
		turns = append(turns, next)
	}
	return turns
}

func labels(turns []turn) (all []string) {
	for _, each := range turns {
		all = append(all, each.label)
	}
	return all
}

// capture saves turns in TCP segments of at most size bytes. A late one lacks the handshake.
func (e example) capture(t *testing.T, turns []turn, size int, late bool) string {
	var file bytes.Buffer
	c := capturetest.NewConn("192.0.2.2:50000", fmt.Sprint("192.0.2.1:", e.port))
	w := capturetest.NewWriter(&file, layers.LinkTypeRaw)
	if e.network == "tcp" && !late {
		w.Write(c.Open()...)
	}
	for _, each := range turns {
		if e.network == "udp" {
			w.Write(c.Datagram(each.from, each.frame))
			continue
		}
		for segment := range slices.Chunk(each.frame, size) {
			w.Write(c.Send(each.from, segment))
		}
	}
	path := filepath.Join(t.TempDir(), "capture.pcap")
	check(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

// run returns a command's output, whatever its exit status.
func (e example) run(t *testing.T, input string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "retrowire", append(args, "--schema", e.schema())...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), t.Output()
	out, _ := cmd.Output()
	return string(out)
}

// expectLabels compares decode's JSON lines with the senders and names that they should have.
func expectLabels(t *testing.T, lines string, want []string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(lines) {
		var m struct{ From, Message, Error string }
		check(t, json.Unmarshal([]byte(line), &m))
		got = append(got, m.From+" "+m.Message+m.Error)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func (e example) dissect(t *testing.T, capture string, flags ...string) []luatest.Frame {
	script, err := exec.CommandContext(t.Context(), "retrowire", "schema",
		"gen", "--target", "lua", e.schema()).Output()
	check(t, err)
	return luatest.Dissect(t, script, e.name, capture, flags...)
}

func TestExamplesDecodeAndEncode(t *testing.T) {
	eachExample(t, func(t *testing.T, e example) {
		turns := e.conversation(t)
		lines := e.run(t, "", "decode", e.capture(t, turns, 3, false), "--format", "json", "--reveal")
		expectLabels(t, lines, labels(turns))
		want := ""
		for _, each := range turns {
			want += fmt.Sprintf("%x\n", each.plain)
		}
		if diff := cmp.Diff(want, e.run(t, lines, "encode")); diff != "" {
			t.Error(diff)
		}
	})
}

func TestExamplesInWireshark(t *testing.T) {
	eachExample(t, func(t *testing.T, e example) {
		turns := e.conversation(t)
		for size, flags := range map[int][]string{1000: nil, 7: nil, 3: {"-2"}} {
			frames := e.dissect(t, e.capture(t, turns, size, false), flags...)
			got := luatest.Messages(e.name, frames)
			if diff := cmp.Diff(labels(turns), got); diff != "" {
				t.Errorf("in segments of %d bytes: %s", size, diff)
			}
			for _, frame := range frames {
				if frame.Get(e.name+"._malformed") != nil || frame.Get(e.name+"._wrong_checksum") != nil {
					t.Errorf("in segments of %d bytes: %q", size, frame)
				}
			}
		}
	})
}

// A replier is a server's UDP socket, which writes to whoever it has last read from.
type replier struct {
	net.PacketConn
	peer net.Addr
}

func (r *replier) Read(b []byte) (n int, err error) {
	n, r.peer, err = r.ReadFrom(b)
	return n, err
}

func (r *replier) Write(b []byte) (int, error) { return r.WriteTo(b, r.peer) }

// listen returns a server's address, and a function that waits for its one client.
func (e example) listen(t *testing.T, deadline time.Time) (string, func() io.ReadWriter) {
	if e.network == "udp" {
		socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
		check(t, err)
		t.Cleanup(func() { _ = socket.Close() })
		check(t, socket.SetDeadline(deadline))
		return socket.LocalAddr().String(), func() io.ReadWriter { return &replier{PacketConn: socket} }
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	check(t, listener.SetDeadline(deadline))
	return listener.Addr().String(), func() io.ReadWriter {
		socket, err := listener.Accept()
		check(t, err)
		t.Cleanup(func() { _ = socket.Close() })
		check(t, socket.SetDeadline(deadline))
		return socket
	}
}

func TestGeneratedExamplesTalkThroughTheProxy(t *testing.T) {
	eachExample(t, func(t *testing.T, e example) {
		deadline := time.Now().Add(testutil.Timeout)
		upstream, accept := e.listen(t, deadline)
		proxy := startRecorder(t, "proxy", "--schema", e.schema(), "--listen",
			"0", "--upstream", upstream, "--set", e.rule)
		socket, err := new(net.Dialer).DialContext(t.Context(), e.network, proxy.ready[e.name])
		check(t, err)
		defer socket.Close()
		check(t, socket.SetDeadline(deadline))
		ends := map[wire.Side]*wire.Conn{
			wire.Client: wire.NewConn(socket, wire.Client, e.newStream(), e.decode),
			wire.Server: wire.NewConn(accept(), wire.Server, e.newStream(), e.decode),
		}
		turns := e.conversation(t)
		for _, each := range turns {
			check(t, ends[each.from].WriteMessage(each.message))
			e.change(each.message)
			if got, err := ends[each.from.Peer()].ReadMessage(); !reflect.DeepEqual(got, each.message) {
				t.Fatalf("%s arrives as %+v (%v), want %+v", each.label, got, err, each.message)
			}
		}
		awaitInspected(t, proxy.ready, turns[len(turns)-1].message.WireInfo().Name)
		expectLabels(t, proxy.finish(t, "--schema", e.schema()), labels(turns))
	})
}

func TestMinecraftIsJoinedInMidGame(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	e := minecraftExample
	turns := e.conversation(t)
	for start := range turns {
		if start > 1 && start < 7 { // A lone acknowledgement fits several states.
			continue
		}
		late := e.capture(t, turns[start:], 1000, true)
		expectLabels(t, e.run(t, "", "decode", late, "--format", "json"), labels(turns[start:]))
	}
	late := e.capture(t, turns[7:], 1000, true)
	frames := e.dissect(t, late, "-o", "minecraft.state:Play", "-o", "minecraft.compressed:true")
	if diff := cmp.Diff(labels(turns[7:]), luatest.Messages(e.name, frames)); diff != "" {
		t.Error(diff)
	}
}

func TestBattleNetSurvivesDamage(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	e := battlenetExample
	turns := e.conversation(t)

	stray := slices.Insert(slices.Clone(turns), 3, turn{from: wire.Client, frame: []byte{0x99}})
	expectLabels(t, e.run(t, "", "decode", e.capture(t, stray, 1000, false), "--format", "json"), labels(turns))

	action := turns[5].frame
	action[len(action)-1]++
	damaged := e.capture(t, turns, 1000, false)
	line := e.run(t, "", "decode", damaged, "--format", "json", "--filter", "Action")
	if !strings.Contains(line, `"crc":"wrong checksum: it should be 0x`) {
		t.Errorf("the checksum is not marked in %s", line)
	}
	if got := e.run(t, line, "encode"); got != fmt.Sprintf("%x\n", action) {
		t.Errorf("unedited, it is encoded as %s", got)
	}
	edited := strings.Replace(line, `"orders":"160101004142434445464749"`, `"orders":"313233343536373839"`, 1)
	if got := e.run(t, edited, "encode"); got != "f72611002639f4cb313233343536373839\n" { // CRC-32's check value
		t.Errorf("edited, it is encoded as %s", got)
	}
	frames := e.dissect(t, damaged, "-Y", "battlenet._wrong_checksum")
	if got := luatest.Messages(e.name, frames); !slices.Equal(got, []string{"client Action"}) {
		t.Errorf("Wireshark marks %q", got)
	}
}

func TestAFileTransferOfBattleNetIsLeftUnread(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	e := battlenetExample
	likeAPing := []byte("\xff\x25\x08\x00abcd")
	transfer := e.capture(t, []turn{{from: wire.Client, frame: []byte{2}}, {from: wire.Server, frame: likeAPing}},
		1000, false)
	expectLabels(t, e.run(t, "", "decode", transfer, "--format", "json"),
		[]string{"client FileService", "server Unknown"})
	if frames := e.dissect(t, transfer, "-Y", "battlenet._unread"); len(frames) != 1 {
		t.Errorf("Wireshark leaves %d frames unread", len(frames))
	}
}
