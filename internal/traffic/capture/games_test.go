package capture_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

func sharedFile(t *testing.T, name string) []byte {
	data, err := os.ReadFile(vectors.Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRakNetCaptures(t *testing.T) {
	for _, name := range []string{"login", "world", "loss", "split", "secure", "wrong-password"} {
		var listed struct {
			Messages []struct{ From, SHA256 string }
		}
		if err := json.Unmarshal(sharedFile(t, "captures/lu-raknet-"+name+".json"), &listed); err != nil {
			t.Fatal(err)
		}
		r := read(t, sharedFile(t, "captures/lu-raknet-"+name+".pcap"))
		want, got := map[string][]string{}, map[string][]string{}
		for _, m := range listed.Messages {
			want[m.From] = append(want[m.From], m.SHA256)
		}
		for _, from := range []wire.Side{client, server} {
			for _, message := range r.sent(from) {
				got[from.String()] = append(got[from.String()], fmt.Sprintf("%x", sha256.Sum256(message)))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" || r.err != nil || r.lost != (name == "secure") ||
			strings.Contains(r.names(), "!") {
			t.Errorf("%s: %v\n%s%s", name, r.err, r.notices, diff)
		}
		if name == "secure" {
			contains(t, r.notices, "is encrypted", "retrowire proxy lu --listen 127.0.0.1:1002 --upstream 127.0.0.1:1001")
		}
		for _, o := range []dynamic.Options{{}, {Reveal: true}} {
			if lines := r.json(o); read(t, []byte(lines)).json(o) != lines {
				t.Errorf("%s is read back differently: %s", name, cmp.Diff(lines, read(t, []byte(lines)).json(o)))
			}
		}
	}
}

// moved returns a shared capture's datagrams, sent to another port.
func moved(t *testing.T, name string, port int) (all packets) {
	file, err := pcapgo.NewReader(bytes.NewReader(sharedFile(t, "captures/lu-raknet-"+name+".pcap")))
	if err != nil {
		t.Fatal(err)
	}
	for p := range gopacket.NewPacketSource(file, file.LinkType()).Packets() {
		udp, from := p.TransportLayer().(*layers.UDP), server
		if udp.SrcPort > udp.DstPort {
			from = client
		}
		all = append(all, conn(port).Datagram(from, udp.Payload))
	}
	return all
}

func TestRakNetLosses(t *testing.T) {
	world := moved(t, "world", 3000)
	whole := read(t, pcap(world))
	if twice := read(t, pcap(world, world)); twice.names() != whole.names()+" "+strings.ReplaceAll(strings.ReplaceAll(whole.names(), "1>", "2>"), "1<", "2<") {
		t.Errorf("a second visit from the same port gives %s", twice.names())
	}
	late := read(t, pcap(world[len(world)/2:]))
	contains(t, late.notices, "begins after")
	contains(t, late.names(), "1<DisconnectNotify", "1>PositionUpdate")

	split := moved(t, "split", 3000)
	part := slices.IndexFunc(split, func(p capturetest.Packet) bool { return len(p) > 1000 })
	gap := read(t, pcap(split[:part+1], split[part+2:]))
	contains(t, gap.notices, "missing 1 of the server's messages")
	if names := gap.names(); strings.Contains(names, "CreateCharacter") ||
		!strings.Contains(names, "ServerDoneLoadingAllObjects") {
		t.Errorf("around a lost part: %s", names)
	}
	contains(t, read(t, snapped(200, split)).notices, "snap length")
	secure := moved(t, "secure", 1001)
	read(t, pcap(secure[len(secure)-8:])).expect("", "seems to be encrypted")
}

func TestLURedirect(t *testing.T) {
	r := read(t, pcap(moved(t, "login", 4000)), 4000)
	at := slices.IndexFunc(r.messages, func(m traffic.Message) bool { return m.Name == "LoginResponse" })
	world := moved(t, "world", int(r.messages[at].Extras().Redirect.Port()))
	contains(t, read(t, pcap(moved(t, "login", 4000), world), 4000).names(), "1<LoginResponse", "2<CreateCharacter")
}

func TestWorldsNames(t *testing.T) {
	c := conn(4000)
	r := read(t, pcap(c.Open(), talk(c, "> 03ff0a", "< 07 ff 0d 02 416c 09",
		"< 0b 09 01 0064 ff9c 0000 00b4"))).expect("1>PropReq 1<RegObjID 1<LongLoc")
	contains(t, r.json(dynamic.Options{}), `"names":{"obj_id.short":"Al"}`)
	contains(t, string(r.messages[2].AppendText(nil, dynamic.Options{})), `9  "Al"`)
}

var uoLogin = "416e6e" + strings.Repeat("00", 27) + "68756e74657232" + strings.Repeat("00", 23)

const uoOpening = "1>LoginServerSeed 1>AccountLogin 1<PlayServerAck 2>GameLogin"

// uoSession logs in on port 2593 and is relayed to 7000, where the server sends a
// segment for each of the packets. Those come last.
func uoSession(t testing.TB, version string, encrypt bool, sent ...string) (all packets) {
	v, _ := wire.ParseVersion(version)
	parts := make([]int, 4)
	_, _ = fmt.Sscanf(version, "%d.%d.%d.%d", &parts[0], &parts[1], &parts[2], &parts[3])
	for port, lines := range map[int][]string{
		2593: {fmt.Sprintf("> ef 0100007f %08x %08x %08x %08x", parts[0], parts[1], parts[2], parts[3]),
			"> 80" + uoLogin + "ff", "< 8c c0000202 1b58 01020304"},
		7000: append([]string{"> 91 01020304" + uoLogin}, sent...),
	} {
		c, stream := conn(port), uo.NewStream(uo.StreamConfig{Version: v, Encrypt: encrypt})
		segments := c.Open()
		for _, line := range lines {
			from := map[bool]wire.Side{true: client, false: server}[line[0] == '>']
			data, err := stream.Wrap(nil, from, unhex(strings.TrimLeft(line, "<>")))
			if err != nil {
				t.Fatal(err)
			}
			segments = append(segments, c.Send(from, data))
		}
		if port == 2593 {
			all = append(segments, all...)
		} else {
			all = append(all, segments...)
		}
	}
	return all
}

const uoAck, uoOldItem = "220501", "25 40000005 0eed 00 0064 0020 0040 40000009 0021"

func TestUOAcrossTheRelay(t *testing.T) {
	for _, encrypt := range []bool{false, true} {
		r := read(t, pcap(uoSession(t, "5.0.9.1", encrypt, "b90003", uoOldItem, uoAck)), 2593)
		r.expect(uoOpening + " 2<SupportedFeatures 2<ContainerContentUpdate 2<MovementAcknowledgment")
		contains(t, r.json(dynamic.Options{}), `"size":3,"client_version":"5.0.9.1","fields":{"old_features":3}`)

		all := uoSession(t, "7.0.95.0", encrypt, uoAck, uoAck, uoAck)
		read(t, pcap(all[:len(all)-2], all[len(all)-1:])).expect(uoOpening+" 2<MovementAcknowledgment 2<MovementAcknowledgment?", "missing")
	}
	all := uoSession(t, "7.0.95.0", false, uoAck, uoAck)
	read(t, pcap(all[len(all)-2:]), 7000).expect("1<Payload 1<Payload")
	o := everyGame(t)
	o.Protocols, o.Chosen, o.Ports = o.Protocols[2:3], true, []uint16{7000}
	readWith(t, pcap(all[len(all)-2:]), o).expect("1<MovementAcknowledgment? 1<MovementAcknowledgment?", "mid-stream")
}

// TestUOCiphers reads what ClassicUO's own ciphers wrote.
func TestUOCiphers(t *testing.T) {
	for _, v := range vectors.Lines[struct {
		Layer            string
		Seed             uint32
		Plain, Encrypted vectors.Hex
	}](t, "vectors/uo-encryption.jsonl") {
		if strings.HasSuffix(v.Layer, "client to server") {
			c := conn(4000)
			r := read(t, pcap(c.Open(), talk(c, fmt.Sprintf("> %08x", v.Seed), fmt.Sprintf("> %x", []byte(v.Encrypted)))))
			if got := bytes.Join(r.sent(client), nil); !bytes.Equal(got, v.Plain) {
				t.Errorf("%s: got %x, want %x", v.Layer, got, v.Plain)
			}
		}
	}
}

func TestUOLosesItsFraming(t *testing.T) {
	for name, sent := range map[string][]string{
		"in one segment":   {uoAck + uoOldItem + uoAck + uoAck + uoAck},
		"a segment each":   {uoAck, uoOldItem, uoAck, uoAck, uoAck},
		"at the last":      {uoAck, uoOldItem},
		"before long ones": {uoAck, uoOldItem, "21 00 05d8 065c 02 fb", "21 00 05d8 065c 02 fb", uoAck},
	} {
		t.Run(name, func(t *testing.T) {
			r := read(t, pcap(uoSession(t, "7.0.95.0", false, sent...)))
			contains(t, r.notices, "the last good message is MovementAcknowledgment", "ContainerContentUpdate",
				"before 6.0.1.7", "--client-version")
			if sure := r.sent(server); len(sure) != 2 {
				t.Errorf("shown as sure: %s", r.names())
			}
		})
	}
	newItem := strings.Replace(uoOldItem, "0040", "0040 03", 1)
	r := read(t, pcap(uoSession(t, "5.0.9.1", false, uoAck, newItem, uoAck, uoAck)))
	r.expect(uoOpening+" 2<MovementAcknowledgment 2<MovementAcknowledgment? 2<MovementAcknowledgment?", "from 6.0.1.7 on")
}

// TestUOSplitAnywhere holds that no version is blamed for where a segment happens to end.
func TestUOSplitAnywhere(t *testing.T) {
	const item, lift = "08 40000005 0020 0040 00 03 40000009", "07 40000005 0001"
	stream := unhex(lift + item + item + lift + "7300" + item)
	for i := range stream {
		for j := i; j < len(stream); j += 5 {
			c := conn(2593)
			all := append(c.Open(), talk(c, "> 01020304 91 01020304"+uoLogin)...)
			read(t, pcap(all, packets{c.Send(client, stream[:i]), c.Send(client, stream[i:j]), c.Send(client, stream[j:])})).
				expect("1>GameLogin 1>LiftRequest 1>DropRequest 1>DropRequest 1>LiftRequest 1>PingRequest 1>DropRequest")
		}
	}
}

func TestUOLoginCutShort(t *testing.T) {
	all := uoSession(t, "7.0.95.0", false, uoAck)
	r := read(t, snapped(40+36, all)).expect("1>LoginServerSeed 1>AccountLogin! 1<PlayServerAck 2>GameLogin! 2<MovementAcknowledgment", "snap length")
	if lines := r.json(dynamic.Options{}); !strings.Contains(lines, `{"account":"Ann"}`) || strings.Contains(lines, "hunt") {
		t.Errorf("got %s", lines)
	}
}

func TestUOWithoutItsLogin(t *testing.T) {
	for _, encrypt := range []bool{false, true} {
		all := uoSession(t, "7.0.95.0", encrypt, uoAck)
		relay := len(conn(2593).Open()) + 2
		read(t, pcap(all[relay:])).expect("1>GameLogin 1<MovementAcknowledgment 2<PlayServerAck?", "mid-stream")

		all = uoSession(t, "7.0.95.0", encrypt, slices.Repeat([]string{uoAck}, 40)...)
		login := len(all) - 41
		r := read(t, pcap(all[:login], all[login+1:]))
		if sure := r.sent(server); len(sure) != 1 || !r.lost {
			t.Errorf("with no game login, the server's are sure: %s", r.names())
		} else if !encrypt && strings.Count(r.names(), "MovementAcknowledgment?") != 40 {
			t.Errorf("got %s", r.names())
		}
	}
}
