package proxy_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/wire"
)

func example(name string) *traffic.Protocol {
	loaded := must(schema.LoadFS(os.DirFS("../../../examples/" + name)))
	return &traffic.Protocol{Codec: &dynamic.Codec{Protocol: loaded}}
}

func prefixed(body []byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(body))), body...)
}

// small returns the frame of a Minecraft message that is below the threshold of compression.
func small(body []byte) []byte { return prefixed(append([]byte{0}, body...)) }

// deflated returns the frame of a larger one, in bytes that the proxy's compressor would not choose.
func deflated(body []byte) []byte {
	frame := bytes.NewBuffer(binary.AppendUvarint(nil, uint64(len(body))))
	w := must(zlib.NewWriterLevel(frame, zlib.NoCompression))
	must(w.Write(body))
	_ = w.Close()
	return prefixed(frame.Bytes())
}

func command(text string) []byte { return append([]byte{0x04}, prefixed([]byte(text))...) }

// startLogin connects, and leaves both sides in Minecraft's state Login.
func startLogin(t *testing.T, rules ...string) (p changing, client, server *net.TCPConn) {
	upstream := listen(t)
	p = startChanging(t, example("minecraft"), upstream.Addr(), rules...)
	client, server = connect(t, port(p.Addr()), upstream)
	passUnchanged(t, client, server, unhex("08 00 ff05 0161 63dd 02  15 00 03416e6e %s", strings.Repeat("00", 16)))
	return p, client, server
}

var loginSuccess = unhex("02 %s 03416e6e 00 00", strings.Repeat("00", 16))

// startPlay goes on to the state Play, with compression from 64 bytes on.
func startPlay(t *testing.T, rules ...string) (p changing, client, server *net.TCPConn) {
	p, client, server = startLogin(t, rules...)
	passUnchanged(t, server, client, slices.Concat(unhex("02 03 40"), small(loginSuccess), small([]byte{3})))
	passUnchanged(t, client, server, slices.Concat(small([]byte{3}), small([]byte{3})))
	return p, client, server
}

func TestRulesFollowStatesAndCompression(t *testing.T) {
	_, client, server := startPlay(t, `drop command == "gold"`, `set command contains "cat" => command = "dog"`)
	long, broken := deflated(command(strings.Repeat("a", 99))), unhex("04 50 010203")
	write(t, client, slices.Concat(
		long, small(command("gold")), broken, deflated(command(strings.Repeat("cat", 40))), small(command("cats"))))
	expect(t, server, slices.Concat(long, broken, small(command("dog")), small(command("dog"))))
}

func TestEachSideKeepsTheCompressionThatItWasTold(t *testing.T) {
	for text, told := range map[string]struct {
		setCompression string
		frame          func([]byte) []byte
	}{
		"drop SetCompression":                   {"", prefixed},
		"set SetCompression => threshold = 999": {"03 03 e707", small},
	} {
		_, client, server := startLogin(t, text)
		write(t, server, slices.Concat(unhex("02 03 10"), deflated(loginSuccess)))
		expect(t, client, slices.Concat(unhex("%s", told.setCompression), told.frame(loginSuccess)))
		write(t, client, told.frame([]byte{3}))
		expect(t, server, small([]byte{3}))
	}
}

func TestAMessageIsComposedInThePresentState(t *testing.T) {
	p, client, server := startPlay(t)
	template := must(p.Interceptor.Template(1, wire.Client))
	names := slices.Collect(rule.Composable(template))
	if !slices.Contains(names, "ChatCommand") || slices.Contains(names, "Handshake") {
		t.Errorf("the client can send %v", names)
	}
	if _, err := rule.Compose(template, "LoginStart"); err == nil || !strings.Contains(err.Error(), "in the state Play") {
		t.Errorf("a message of another state gives %v", err)
	}
	m := must(rule.Edit{Path: "command", Action: "set", Value: "hi"}.Apply(must(rule.Compose(template, "ChatCommand"))))
	check(t, p.Interceptor.Send(1, wire.Client, m.Bytes))
	expect(t, server, small(command("hi")))
	passUnchanged(t, client, server, deflated(command(strings.Repeat("a", 99))))
}

func TestRulesGoOnAfterACompressedMessageHasStalled(t *testing.T) {
	usual := *proxy.RestTimeout
	*proxy.RestTimeout = 200 * time.Millisecond
	t.Cleanup(func() { *proxy.RestTimeout = usual })
	_, client, server := startPlay(t, `set ChatCommand => command = "dog"`)
	long := deflated(command(strings.Repeat("a", 99)))
	passUnchanged(t, client, server, long[:50])
	passUnchanged(t, client, server, long[50:])
	write(t, client, long)
	expect(t, server, small(command("dog")))
}

func TestEncryptedBytesPassTheRules(t *testing.T) {
	_, client, server := startLogin(t, "drop LoginDisconnect")
	passUnchanged(t, client, server, unhex("05 01 01aa 01bb  7f 00"))
	for range 2 {
		passUnchanged(t, server, client, unhex("03 00 0161  7f"))
	}
}

func TestAChangedMessageGetsAFreshChecksum(t *testing.T) {
	upstream := listen(t)
	p := startChanging(t, example("battlenet"), upstream.Addr(), "set Turn => actions.player = 7")
	client, server := connect(t, port(p.Addr()), upstream)
	turn := func(player int) []byte {
		actions := unhex("%02x 0100 01", player)
		return slices.Concat(binary.LittleEndian.AppendUint16(unhex("f7 0c 0c00 6400"), uint16(crc32.ChecksumIEEE(actions))), actions)
	}
	passUnchanged(t, client, server, unhex("f7 26 0900 00000000 31")) // A wrong checksum that no rule touches stays.
	write(t, server, turn(2))
	expect(t, client, turn(7))
}
